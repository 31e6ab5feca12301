//! Rows as comparable bytes, for sorting, grouping and joining.

use std::{collections::HashMap, sync::Arc};

use arrow::{
    array::{Array, ArrayRef, BinaryArray, RecordBatch, UInt32Array},
    compute::SortOptions,
    row::{RowConverter, SortField},
};
use datafusion_expr::{Sort, SortExpr};

use super::{Context, batch};
use crate::{
    Result,
    columnar::floats::with_normal_floats,
    sql::{limits, values::size},
};

/// The values in a form that Arrow's comparisons order as Spark does.
pub fn comparable(array: &ArrayRef) -> Result<ArrayRef> {
    if !array.data_type().is_nested() && !array.data_type().is_null() {
        return Ok(with_normal_floats(array));
    }
    let (offsets, bytes, _) = encode(std::slice::from_ref(array), &[], array.len())?.into_parts();
    Ok(Arc::new(BinaryArray::try_new(offsets, bytes, array.logical_nulls())?))
}

/// One key for each row. Keys sort as the rows do; a column without an entry in `orders` ascends.
pub fn encode(columns: &[ArrayRef], orders: &[SortOptions], rows: usize) -> Result<BinaryArray> {
    if columns.is_empty() {
        return Ok(BinaryArray::from_iter_values(std::iter::repeat_n([], rows)));
    }
    // A key spends several bytes on each element of an array, however small.
    let nested = columns.iter().filter(|column| column.data_type().is_nested());
    limits::check_held_bytes(nested.map(|column| size::unpacked(column)).fold(0, usize::saturating_add))?;
    let fields = columns.iter().enumerate().map(|(at, column)| {
        SortField::new_with_options(column.data_type().clone(), orders.get(at).copied().unwrap_or_default())
    });
    let columns: Vec<_> = columns.iter().map(with_normal_floats).collect();
    Ok(RowConverter::new(fields.collect())?.convert_columns(&columns)?.try_into_binary()?)
}

pub fn order(key: &SortExpr) -> SortOptions {
    SortOptions { descending: !key.asc, nulls_first: key.nulls_first }
}

/// Numbers the distinct keys as they first appear. Gives each row's number, and each number's first row.
pub fn groups(keys: &BinaryArray) -> (Vec<usize>, Vec<u32>) {
    let (mut numbers, mut firsts) = (HashMap::new(), Vec::new());
    let rows = (0..).zip(keys).map(|(row, key)| {
        *numbers.entry(key).or_insert_with(|| {
            firsts.push(row);
            firsts.len() - 1
        })
    });
    (rows.collect(), firsts)
}

impl Context<'_> {
    /// Rows that tie keep their order.
    pub(super) fn sort(self, sort: &Sort) -> Result<RecordBatch> {
        let (rows, _held) = self.input(&sort.input)?;
        let orders: Vec<_> = sort.expr.iter().map(order).collect();
        let keys = encode(&rows.columns(sort.expr.iter().map(|key| &key.expr))?, &orders, rows.count())?;
        let mut positions: Vec<u32> = (0..rows.count() as u32).collect();
        positions.sort_by_key(|row| keys.value(*row as usize));
        positions.truncate(sort.fetch.unwrap_or(usize::MAX));
        let positions = UInt32Array::from(positions);
        batch(rows.batch.schema_ref(), rows.pick(&positions)?, positions.len())
    }
}
