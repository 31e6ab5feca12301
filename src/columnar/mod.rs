//! Rows in memory and in Parquet. Delta, Iceberg, the Redshift model and SQL share these, and they know none of them.

pub(crate) mod bounded;
pub mod constraints;
pub mod expression;
pub(crate) mod file_types;
pub mod floats;
pub(crate) mod ipc;
pub(crate) mod nested;
pub mod parquet_file;
pub mod physical;
pub mod schema;
pub mod types;
pub(crate) mod variant;
pub(crate) mod zone;

use arrow::{
    array::{Array, ArrayRef, AsArray, BooleanArray, RecordBatch, RecordBatchOptions},
    buffer::BooleanBuffer,
    datatypes::SchemaRef,
};

pub use self::{
    expression::{Bounds, ColumnPath, Comparison, Expression, ExpressionRef},
    parquet_file::ParquetFile,
    schema::{Field, Schema, Type, key, same_name},
};
use crate::{Error, Result};

/// A batch that keeps its row count even with no columns.
pub fn batch(schema: SchemaRef, columns: Vec<ArrayRef>, rows: usize) -> Result<RecordBatch> {
    Ok(RecordBatch::try_new_with_options(schema, columns, &RecordBatchOptions::new().with_row_count(Some(rows)))?)
}

/// The rows for which a condition is true, rather than false or null.
pub fn holds(condition: &dyn Expression, rows: &RecordBatch) -> Result<BooleanArray> {
    let values = condition.evaluate(rows)?;
    let values = values.as_boolean_opt().ok_or_else(|| Error::internal("a condition gave no boolean"))?;
    Ok(BooleanArray::new(true_where(values), None))
}

/// NULL counts as false.
pub fn true_where(values: &BooleanArray) -> BooleanBuffer {
    values.nulls().map_or_else(|| values.values().clone(), |known| values.values() & known.inner())
}
