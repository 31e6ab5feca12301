//! The hidden `_metadata` column, which says what file a row came from.

use std::sync::Arc;

use arrow::{
    array::{ArrayRef, Int64Array, RecordBatch, StringArray, StructArray, TimestampMicrosecondArray},
    datatypes::{Field, Schema},
};

use crate::{
    Result,
    columnar::{self, types},
    lab::rows,
    storage::{Store, path},
};

/// Reads the columns that a file stores, and puts `_metadata` wherever position `width` is asked for.
pub fn with_file_metadata(
    store: &Store,
    path: &str,
    columns: &[usize],
    width: usize,
    read: impl FnOnce(&[usize]) -> Result<RecordBatch>,
) -> Result<RecordBatch> {
    let rows = read(&columns.iter().copied().filter(|&at| at < width).collect::<Vec<_>>())?;
    let Some(place) = columns.iter().position(|&at| at >= width) else { return Ok(rows) };
    let count = rows.num_rows();
    let (size, modified) =
        store.get(path).map(|file| (file.size as i64, rows::instant(file.modified))).unwrap_or_default();
    let facts: [(&str, ArrayRef); 4] = [
        ("file_path", Arc::new(StringArray::new_repeated(path, count))),
        ("file_name", Arc::new(StringArray::new_repeated(path::name(path), count))),
        ("file_size", Arc::new(Int64Array::from_value(size, count))),
        (
            "file_modification_time",
            Arc::new(TimestampMicrosecondArray::from_value(modified, count).with_timezone(types::UTC)),
        ),
    ];
    let field = |name: &str, values: &ArrayRef| Arc::new(Field::new(name, values.data_type().clone(), true));
    let metadata: ArrayRef =
        Arc::new(StructArray::from(facts.map(|(name, values)| (field(name, &values), values)).to_vec()));
    let (mut fields, mut values) = (rows.schema_ref().fields().to_vec(), rows.columns().to_vec());
    fields.insert(place, field("_metadata", &metadata));
    values.insert(place, metadata);
    columnar::batch(Arc::new(Schema::new(fields)), values, count)
}
