//! A table in saved work. Its rows are Parquet, in base 64.

use arrow::{array::RecordBatch, compute::cast, datatypes::SchemaRef};
use base64::{Engine, engine::general_purpose::STANDARD};
use serde::{Deserialize, Deserializer, Serializer, de, ser};

use super::{SortKey, Table, settings::MAX_BLOCK_ROWS, table::MAX_ROWS};
use crate::columnar::{ParquetFile, parquet_file};

pub fn serialize<S: Serializer>(rows: &RecordBatch, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&STANDARD.encode(parquet_file::encode(rows).map_err(ser::Error::custom)?))
}

pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<RecordBatch, D::Error> {
    let bytes = STANDARD.decode(String::deserialize(deserializer)?).map_err(de::Error::custom)?;
    let rows = ParquetFile::open("a table's rows", bytes.into()).and_then(|file| file.read_all());
    rows.map_err(|error| de::Error::custom(error.message))
}

/// Parquet does not keep a time zone's spelling.
fn conform(rows: &RecordBatch, schema: SchemaRef) -> Option<RecordBatch> {
    let columns =
        rows.columns().iter().zip(schema.fields()).map(|(values, field)| cast(values, field.data_type()).ok());
    RecordBatch::try_new(schema.clone(), columns.collect::<Option<_>>()?).ok()
}

impl Table {
    /// The table as it was loaded, if its parts agree with each other.
    pub fn checked(mut self) -> Option<Self> {
        let (schema, count) = (self.schema.arrow(), self.rows.num_rows());
        self.rows = conform(&self.rows, schema.clone())?;
        let key_columns = schema.project(&self.key.columns).ok()?;
        if let Some(index) = &mut self.index {
            index.cuts = conform(&index.cuts, key_columns.into())?;
            let is_sound = (1..=MAX_ROWS).contains(&index.cuts.num_rows())
                && self.key.columns.len() <= SortKey::MAX_INTERLEAVED
                && index.fullest.iter().all(|share| *share * MAX_ROWS as f64 >= 0.5);
            is_sound.then_some(())?;
        }
        let is_sound = count <= MAX_ROWS
            && !schema.fields().is_empty()
            && schema.fields().iter().all(|field| !field.data_type().is_nested())
            && (1..=MAX_BLOCK_ROWS).contains(&self.block_rows)
            && self.lengths.iter().all(|length| (1..=self.block_rows).contains(length))
            && [self.marked.len(), self.lengths.iter().sum()] == [count; 2]
            && self.sorted_blocks <= self.lengths.len();
        is_sound.then_some(self)
    }
}
