//! Sort keys. A compound key sorts by its first column, then its second. An interleaved key gives each an equal say.
//!
//! To interleave, each column's values are cut into ranges of equally many rows, and the bits of the ranges' numbers
//! are taken in turn. The cuts are made once. Values that come later and lie beyond them, as new dates do, all fall in
//! the last range, and no VACUUM but REINDEX makes new cuts.

use arrow::{
    array::{Array, DynComparator, RecordBatch, UInt32Array, make_comparator},
    compute::{SortOptions, take},
};
use serde::{Deserialize, Serialize};

use super::{Table, saved};
use crate::{Result, columnar, time::Millis};

/// A column has at most 2^10 ranges.
const BITS: u32 = 10;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SortKey {
    /// Positions in the schema. With none, rows stay in the order that they came.
    pub columns: Vec<usize>,
    pub is_interleaved: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Index {
    /// For each column of the key, the values at which it is cut, in order.
    #[serde(with = "saved")]
    pub(super) cuts: RecordBatch,
    /// For each, the share of the rows that its fullest range held.
    pub(super) fullest: Vec<f64>,
    analysed: Millis,
}

/// Redshift sorts NULL last.
pub(super) fn comparator(left: &dyn Array, right: &dyn Array) -> Result<DynComparator> {
    Ok(make_comparator(left, right, SortOptions { descending: false, nulls_first: false })?)
}

impl SortKey {
    pub const MAX_INTERLEAVED: usize = 8;
    #[deprecated = "use MAX_INTERLEAVED"]
    pub const MOST_INTERLEAVED: usize = Self::MAX_INTERLEAVED;

    /// These row numbers in the key's order. Rows that tie stay as they were.
    pub(super) fn sort(&self, index: Option<&Index>, rows: &RecordBatch, mut numbers: Vec<u32>) -> Result<Vec<u32>> {
        if let Some(index) = index {
            let axes = index.ranges(self, rows)?;
            let digits = |row: u32| {
                let axes = &axes;
                (0..BITS).rev().flat_map(move |bit| axes.iter().map(move |axis| axis[row as usize] >> bit & 1))
            };
            numbers.sort_by_cached_key(|row| digits(*row).fold(0_u128, |key, digit| key << 1 | digit as u128));
            return Ok(numbers);
        }
        let columns = self.columns.iter().map(|at| comparator(rows.column(*at), rows.column(*at)));
        let columns = columns.collect::<Result<Vec<_>>>()?;
        numbers.sort_by(|left, right| {
            let mut orderings = columns.iter().map(|compare| compare(*left as usize, *right as usize));
            orderings.find(|ordering| ordering.is_ne()).unwrap_or(std::cmp::Ordering::Equal)
        });
        Ok(numbers)
    }
}

impl Index {
    /// `rows` is not empty.
    pub(super) fn analyse(key: &SortKey, rows: &RecordBatch, now: Millis) -> Result<Self> {
        let (count, mut columns) = (rows.num_rows(), Vec::new());
        let ranges = count.min(1 << BITS);
        for at in &key.columns {
            let alone = SortKey { columns: vec![*at], is_interleaved: false };
            let order = alone.sort(None, rows, (0..count as u32).collect())?;
            let tops = UInt32Array::from_iter_values((1..=ranges).map(|range| order[range * count / ranges - 1]));
            columns.push(take(rows.column(*at), &tops, None)?);
        }
        let cuts = columnar::batch(rows.project(&key.columns)?.schema(), columns, ranges)?;
        let mut index = Self { cuts, fullest: Vec::new(), analysed: now };
        index.fullest = index.fullest_shares(key, rows)?;
        Ok(index)
    }

    /// For each column of the key, each row's range, spread over all the bits.
    fn ranges(&self, key: &SortKey, rows: &RecordBatch) -> Result<Vec<Vec<usize>>> {
        let positions: Vec<usize> = (0..self.cuts.num_rows()).collect();
        let mut axes = Vec::new();
        for (at, cuts) in key.columns.iter().zip(self.cuts.columns()) {
            let compare = comparator(cuts, rows.column(*at))?;
            let range = |row| positions.partition_point(|cut| compare(*cut, row).is_lt()).min(positions.len() - 1);
            axes.push((0..rows.num_rows()).map(|row| (range(row) << BITS) / positions.len()).collect());
        }
        Ok(axes)
    }

    fn fullest_shares(&self, key: &SortKey, rows: &RecordBatch) -> Result<Vec<f64>> {
        let share = |axis: Vec<usize>| {
            let mut counts = vec![0_u32; 1 << BITS];
            axis.iter().for_each(|range| counts[*range] += 1);
            f64::from(counts.into_iter().max().unwrap_or(0)) / axis.len().max(1) as f64
        };
        Ok(self.ranges(key, rows)?.into_iter().map(share).collect())
    }
}

impl Table {
    /// For each column of an interleaved key, how many times its share of the rows the fullest range has come to hold.
    pub fn skew(&self) -> Result<Vec<f64>> {
        let Some(index) = &self.index else { return Ok(Vec::new()) };
        let now = index.fullest_shares(&self.key, &self.rows)?;
        Ok(now.into_iter().zip(&index.fullest).map(|(now, then)| (now / then).max(1.0)).collect())
    }

    pub fn last_analysed(&self) -> Option<Millis> {
        self.index.as_ref().map(|index| index.analysed)
    }
}
