//! Data files: writing them, reading them, and knowing which need not be read.
//!
//! A data file is plain Parquet, and is only part of the story. Its `add` action holds the rest:
//!
//! ```text
//! path              the file              writer makes it, and scan reads it
//! partitionValues   day = mon             columns that the file leaves out
//! stats             id from 1 to 90       what skipping goes by
//! deletionVector    rows 2 and 7          rows that a reader passes over
//! ```
//!
//! So an engine that reads the folder as Parquet, without the log, also finds removed files and deleted rows.

pub mod change_data;
pub mod constraints;
pub mod deletion_vector;
pub mod floats;
pub mod parquet_file;
pub mod partition;
pub mod physical;
pub mod scan;
pub mod skipping;
pub mod stats;
pub mod writer;

use arrow::{
    array::{Array, ArrayRef, AsArray, BooleanArray, RecordBatch, RecordBatchOptions},
    buffer::BooleanBuffer,
    datatypes::SchemaRef,
};

use super::expression::Expression;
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

pub fn true_where(values: &BooleanArray) -> BooleanBuffer {
    values.nulls().map_or_else(|| values.values().clone(), |known| values.values() & known.inner())
}
