//! `repartition` and `coalesce`: which partition each row is in, and so which file it is written to.

use std::sync::Arc;

use arrow::{
    array::{AsArray, Int32Array, UInt32Array},
    datatypes::{DataType, Int32Type},
};

use super::{Framed, Settled, columns};
use crate::{
    Error, Result,
    sql::{
        bind::{Attribute, Binder, Bound, scope::Visibility},
        frame::{Column, Partitioning},
        functions, limits, run,
    },
};

impl Binder<'_> {
    pub(super) fn partition(&mut self, mut input: Framed, count: usize, by: &Partitioning) -> Result<Framed> {
        if count == 0 {
            return Err(Error::new("LAB_INVALID_PARTITION_COUNT", "The number of partitions must be at least 1."));
        }
        if matches!(by, Partitioning::Coalesce) && count >= input.partitions {
            return Ok(input);
        }
        limits::check(count, limits::PARTITIONS, "partitions in one DataFrame")?;
        if let Partitioning::Range(keys) = by {
            input = self.frame_sort(input, keys, false)?;
        }
        if let Partitioning::Hash(keys) | Partitioning::Range(keys) = by {
            input.bound = self.with_hash(input.bound, keys)?;
        }
        if count == 1 {
            input.bound.attributes.truncate(input.bound.attributes.len() - usize::from(has_keys(by)));
            return Ok(Framed::whole(input.bound));
        }
        input.bound.attributes.retain(|column| matches!(column.visibility, Visibility::Shown | Visibility::Partition));
        let mut settled = self.settle(input)?;
        let hashes = has_keys(by).then(|| settled.attributes.pop().and(settled.values.pop())).flatten();
        let numbers =
            deal(&settled, hashes.as_ref().map_or(&[], |it| it.as_primitive::<Int32Type>().values()), count, by);

        let mut order: Vec<u32> = (0..settled.rows as u32).collect();
        order.sort_by_key(|row| numbers[*row as usize]);
        if let Some(old) = settled.attributes.iter().position(|column| column.visibility == Visibility::Partition) {
            settled.attributes.remove(old);
            settled.values.drain(old.min(settled.values.len())..(old + 1).min(settled.values.len()));
        }
        settled.attributes.push(Arc::new(self.partition_column()));
        settled.values.push(Arc::new(Int32Array::from_iter_values(numbers.into_iter().map(|number| number as i32))));
        let order = UInt32Array::from(order);
        settled.values = settled.values.iter().map(|values| run::pick(values, &order)).collect::<Result<_>>()?;
        settled.partitions = count;
        self.resume(settled)
    }

    pub(super) fn partition_column(&mut self) -> Attribute {
        Attribute { visibility: Visibility::Partition, ..self.attribute("", DataType::Int32) }
    }

    /// Adds Spark's own hash of the keys as a last column, so that each row lands where it would there.
    fn with_hash(&mut self, input: Bound, keys: &[Column]) -> Result<Bound> {
        let keys = columns::read_all(keys)?;
        let hash = self.within(input.attributes.clone(), |binder| {
            functions::call("hash", binder.arguments(keys.iter().map(|key| &key.expr))?)
        })?;
        let extended = self.extend(input.plan, vec![hash])?;
        Ok(Bound { plan: extended.plan, attributes: [input.attributes, extended.attributes].concat() })
    }
}

fn has_keys(by: &Partitioning) -> bool {
    matches!(by, Partitioning::Hash(_) | Partitioning::Range(_))
}

/// Each row's new partition.
fn deal(input: &Settled, hashes: &[i32], count: usize, by: &Partitioning) -> Vec<usize> {
    // Which of `count` equal runs holds item `at` of `all`.
    let run_of = |at: usize, all: usize| (((at as u64 + 1) * count as u64 - 1) / all as u64) as usize;
    let rows = 0..input.rows;
    match by {
        Partitioning::RoundRobin => rows.map(|row| row % count).collect(),
        Partitioning::Slices => rows.map(|row| run_of(row, input.rows)).collect(),
        Partitioning::Hash(_) => hashes.iter().map(|hash| hash.rem_euclid(count as i32) as usize).collect(),
        Partitioning::Coalesce => {
            let old = input.partition_numbers().unwrap_or_default();
            old.iter().map(|number| run_of(*number as usize, input.partitions)).collect()
        }
        // Equal keys stay together, and a partition ends once it has its share of the rows.
        Partitioning::Range(_) => {
            let mut numbers = Vec::new();
            let mut partition = 0;
            for equal in hashes.chunk_by(|left, right| left == right) {
                numbers.extend(std::iter::repeat_n(partition, equal.len()));
                let has_share = numbers.len() as u64 * count as u64 >= (partition as u64 + 1) * input.rows as u64;
                partition = (partition + usize::from(has_share)).min(count - 1);
            }
            numbers
        }
    }
}
