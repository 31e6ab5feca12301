//! Joins: by a hash of the equal keys, then by whatever else the condition asks.

use std::{collections::HashMap, sync::Arc};

use arrow::{
    array::{Array, ArrayRef, AsArray, RecordBatch, UInt32Array},
    buffer::NullBuffer,
    datatypes::{FieldRef, Schema},
};
use datafusion_common::NullEquality;
use datafusion_expr::{Expr, Join, JoinType};

use super::{CHUNK, Context, Rows, batch, keys};
use crate::{Error, Result, sql::limits};

type Pair = (u32, u32);

/// What gathering and testing one pair costs, in rows.
const PAIR_WORK: usize = 8;

impl Context<'_> {
    /// Rows come in the left side's order, or the right side's for a right join.
    pub(super) fn join(self, join: &Join) -> Result<RecordBatch> {
        let ((left, _left_held), (right, _right_held)) = (self.input(&join.left)?, self.input(&join.right)?);
        let pairs = self.pairs(join, &left, &right)?;
        let (mut left_matched, mut right_matched) = (vec![false; left.count()], vec![false; right.count()]);
        for (left, right) in &pairs {
            left_matched
                .get_mut(*left as usize)
                .into_iter()
                .chain(right_matched.get_mut(*right as usize))
                .for_each(|matched| *matched = true);
        }
        let lefts = |wanted| {
            (0..).zip(&left_matched).filter(move |(_, matched)| **matched == wanted).map(|(row, _)| (Some(row), None))
        };
        let lone_rights = (0..).zip(&right_matched).filter(|(_, matched)| !**matched).map(|(row, _)| (None, Some(row)));
        let both = pairs.iter().map(|(left, right)| (Some(*left), Some(*right)));
        let mut rows: Vec<(Option<u32>, Option<u32>)> = match join.join_type {
            JoinType::Inner => both.collect(),
            JoinType::Left => both.chain(lefts(false)).collect(),
            JoinType::Right => both.chain(lone_rights).collect(),
            JoinType::Full => both.chain(lefts(false)).chain(lone_rights).collect(),
            JoinType::LeftSemi => lefts(true).collect(),
            JoinType::LeftAnti => lefts(false).collect(),
            other => return Err(Error::internal(format!("the binder never makes a {other} join"))),
        };
        rows.sort_by_key(|(left, right)| {
            if join.join_type == JoinType::Right { right } else { left }.unwrap_or(u32::MAX)
        });
        let mut columns = left.pick(&rows.iter().map(|(left, _)| *left).collect())?;
        if !matches!(join.join_type, JoinType::LeftSemi | JoinType::LeftAnti) {
            columns.extend(right.pick(&rows.iter().map(|(_, right)| *right).collect())?);
        }
        batch(join.schema.inner(), columns, rows.len())
    }

    fn pairs(self, join: &Join, left: &Rows, right: &Rows) -> Result<Vec<Pair>> {
        let left_columns = left.columns(join.on.iter().map(|(left, _)| left))?;
        let left_keys = keys::encode(&left_columns, &[], left.count())?;
        let right_keys = keys::encode(&right.columns(join.on.iter().map(|(_, right)| right))?, &[], right.count())?;
        let mut index: HashMap<_, Vec<u32>> = HashMap::new();
        (0..).zip(&right_keys).for_each(|(row, key)| index.entry(key).or_default().push(row));

        let nulls = any_null(&left_columns).filter(|_| join.null_equality == NullEquality::NullEqualsNothing);
        let needs_one = join.filter.is_none() && matches!(join.join_type, JoinType::LeftSemi | JoinType::LeftAnti);
        let candidates = || {
            let rows = (0_u32..)
                .zip(&left_keys)
                .filter(|(row, _)| nulls.as_ref().is_none_or(|nulls| nulls.is_valid(*row as usize)));
            let partners = rows.filter_map(|(row, key)| Some((row, index.get(&key)?)));
            partners.map(|(row, partners)| (row, partners.iter().take(if needs_one { 1 } else { usize::MAX })))
        };
        // Counted first, so that a huge join is refused at once.
        let count = candidates().map(|(_, partners)| partners.len()).fold(0, usize::saturating_add);
        self.budget.spend(count.saturating_mul(PAIR_WORK))?;
        let mut candidates = candidates().flat_map(|(row, partners)| partners.map(move |partner| (row, *partner)));
        let Some(filter) = &join.filter else { return limits::check_rows(count).map(|()| candidates.collect()) };
        let mut pairs = Vec::new();
        for _ in 0..count.div_ceil(CHUNK) {
            let chunk: Vec<_> = candidates.by_ref().take(CHUNK).collect();
            let holds = self.test(filter, &chunk, left, right)?;
            pairs.extend(
                chunk.iter().zip(holds.as_boolean()).filter(|(_, holds)| *holds == Some(true)).map(|(pair, _)| pair),
            );
            limits::check_rows(pairs.len())?;
        }
        Ok(pairs)
    }

    fn test(self, condition: &Expr, pairs: &[Pair], left: &Rows, right: &Rows) -> Result<ArrayRef> {
        let left = left.subset(condition, &UInt32Array::from_iter_values(pairs.iter().map(|pair| pair.0)))?.batch;
        let right = right.subset(condition, &UInt32Array::from_iter_values(pairs.iter().map(|pair| pair.1)))?.batch;
        let fields: Vec<FieldRef> =
            left.schema_ref().fields().iter().chain(right.schema_ref().fields()).cloned().collect();
        let side_by_side =
            batch(&Arc::new(Schema::new(fields)), [left.columns(), right.columns()].concat(), pairs.len())?;
        self.on(&side_by_side).column(condition)
    }
}

fn any_null(columns: &[ArrayRef]) -> Option<NullBuffer> {
    columns.iter().fold(None, |nulls, column| NullBuffer::union(nulls.as_ref(), column.logical_nulls().as_ref()))
}
