//! The one Arrow spelling of each of Spark's types. Batches that cross a layer use these and no others.
//!
//! Strings are `Utf8`, binary is `Binary`, dates are `Date32` and decimals are `Decimal128`. Every field that may be
//! null is marked so, whatever the table's `NOT NULL` constraints say: those are checked on writing.

use std::sync::Arc;

use arrow::datatypes::{DataType, Field, Fields, TimeUnit};

pub const UTC: &str = "+00:00";

/// A VARIANT is one binary, of a type that nothing else uses. `variant` says what it holds.
pub(crate) const VARIANT: DataType = DataType::LargeBinary;

pub fn timestamp() -> DataType {
    DataType::Timestamp(TimeUnit::Microsecond, Some(UTC.into()))
}

pub fn timestamp_ntz() -> DataType {
    DataType::Timestamp(TimeUnit::Microsecond, None)
}

pub fn array(element: DataType) -> DataType {
    DataType::List(Arc::new(Field::new_list_field(element, true)))
}

pub fn map(key: DataType, value: DataType) -> DataType {
    let entry = Fields::from(vec![Field::new("key", key, false), Field::new("value", value, true)]);
    DataType::Map(Arc::new(Field::new("entries", DataType::Struct(entry), false)), false)
}
