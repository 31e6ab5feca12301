//! A message, either way: one line of JSON, then any bytes that go with it.

use arrow::{array::RecordBatch, datatypes::FieldRef};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{
    Error, Result,
    columnar::{Type, ipc, types::VARIANT},
};

#[derive(Default)]
pub struct Reply {
    pub value: Value,
    pub bytes: Vec<u8>,
    /// The result, for `lab.runs`.
    pub rows: Option<RecordBatch>,
}

impl From<Value> for Reply {
    fn from(value: Value) -> Self {
        Self { value, bytes: Vec::new(), rows: None }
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
        Ok(Self { value, bytes: ipc::encode(rows)?, rows: Some(rows.clone()) })
    }
}

/// Python does not check types, so an argument of the wrong one is first noticed here.
pub fn decode<T: DeserializeOwned>(message: &[u8]) -> Result<(T, &[u8])> {
    let mut parts = message.splitn(2, |byte| *byte == b'\n');
    let request = serde_json::from_slice(parts.next().unwrap_or_default())
        .map_err(|cause| Error::new("LAB_INVALID_ARGUMENT", format!("An argument does not fit: {cause}.")))?;
    Ok((request, parts.next().unwrap_or_default()))
}
