//! A message, either way: one line of JSON, then any bytes that go with it.

use arrow::{
    array::RecordBatch,
    compute::concat_batches,
    datatypes::FieldRef,
    ipc::{reader::StreamReader, writer::StreamWriter},
};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{
    Error, Result,
    columnar::{Type, types::VARIANT},
};

#[derive(Default)]
pub struct Reply {
    pub value: Value,
    pub bytes: Vec<u8>,
}

impl From<Value> for Reply {
    fn from(value: Value) -> Self {
        Self { value, bytes: Vec::new() }
    }
}

impl Reply {
    pub fn with_rows(value: Value, rows: &RecordBatch) -> Result<Self> {
        let holds_variant =
            |field: &FieldRef| Type::from_arrow(field.data_type()).is_ok_and(|it| it.contains(&VARIANT));
        if rows.schema_ref().fields().iter().any(holds_variant) {
            return Err(
                Error::unsupported("VARIANT values in Python").help("Select to_json or variant_get of the column.")
            );
        }
        let mut writer = StreamWriter::try_new(Vec::new(), rows.schema_ref())?;
        writer.write(rows)?;
        Ok(Self { value, bytes: writer.into_inner()? })
    }
}

/// Python does not check types, so an argument of the wrong one is first noticed here.
pub fn decode<T: DeserializeOwned>(message: &[u8]) -> Result<(T, &[u8])> {
    let mut parts = message.splitn(2, |byte| *byte == b'\n');
    let request = serde_json::from_slice(parts.next().unwrap_or_default())
        .map_err(|cause| Error::new("LAB_INVALID_ARGUMENT", format!("An argument does not fit: {cause}.")))?;
    Ok((request, parts.next().unwrap_or_default()))
}

pub fn rows(bytes: &[u8]) -> Result<RecordBatch> {
    let reader = StreamReader::try_new(bytes, None)?;
    let schema = reader.schema();
    Ok(concat_batches(&schema, &reader.collect::<Result<Vec<_>, _>>()?)?)
}
