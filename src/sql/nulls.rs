//! Where a value may be null, as `printSchema` shows it. It never changes how a query runs.

use std::sync::Arc;

use arrow::datatypes::DataType;
use serde_json::{Value, json};

use super::values::types::{element_type, entry_types, type_name};
use crate::columnar::Type;

#[derive(Clone)]
pub struct Nulls {
    pub is_nullable: bool,
    /// For an array's element, a map's value, or each field of a struct. With none, all may be null.
    parts: Option<Arc<[Nulls]>>,
}

impl Nulls {
    pub const ANYWHERE: Self = Self::at_top(true);

    pub const fn at_top(is_nullable: bool) -> Self {
        Self { is_nullable, parts: None }
    }

    pub fn around(is_nullable: bool, parts: impl IntoIterator<Item = Self>) -> Self {
        Self { is_nullable, parts: Some(parts.into_iter().collect()) }
    }

    pub fn part(&self, index: usize) -> Self {
        self.parts.as_ref().and_then(|parts| parts.get(index)).cloned().unwrap_or(Self::ANYWHERE)
    }

    pub fn or_if(self, is_nullable: bool) -> Self {
        Self { is_nullable: self.is_nullable || is_nullable, ..self }
    }

    /// Of a value that is one or the other.
    pub fn or(self, other: &Self) -> Self {
        let both = |own: Arc<[Self]>| own.iter().enumerate().map(|(at, it)| it.clone().or(&other.part(at))).collect();
        Self { is_nullable: self.is_nullable || other.is_nullable, parts: self.parts.map(both) }
    }

    /// From a type as PySpark's `jsonValue()` spells it.
    pub fn declared(spelled: &Value, is_nullable: &Value) -> Self {
        let parts = match spelled["type"].as_str() {
            Some("array") => vec![Self::declared(&spelled["elementType"], &spelled["containsNull"])],
            Some("map") => vec![Self::declared(&spelled["valueType"], &spelled["valueContainsNull"])],
            _ => (spelled["fields"].as_array().into_iter().flatten())
                .map(|field| Self::declared(&field["type"], &field["nullable"]))
                .collect(),
        };
        Self::around(*is_nullable != false, parts)
    }

    /// The other way. A type that no table can hold, such as an interval, is spelled by its name.
    pub fn spell(&self, data_type: &DataType) -> Value {
        let first = self.part(0);
        match (data_type, Type::from_arrow(data_type)) {
            (_, Ok(plain @ Type::Primitive(_))) => plain.into(),
            _ if let Some((key, value)) = entry_types(data_type) => json!({
                "type": "map",
                "keyType": Self::ANYWHERE.spell(key),
                "valueType": first.spell(value),
                "valueContainsNull": first.is_nullable,
            }),
            _ if let Some(element) = element_type(data_type) => {
                json!({"type": "array", "elementType": first.spell(element), "containsNull": first.is_nullable})
            }
            (DataType::Struct(fields), _) => {
                let fields = fields.iter().enumerate().map(|(at, field)| {
                    let nulls = self.part(at);
                    json!({"name": field.name(), "type": nulls.spell(field.data_type()), "nullable": nulls.is_nullable})
                });
                json!({"type": "struct", "fields": fields.collect::<Value>()})
            }
            _ => type_name(data_type).into(),
        }
    }
}

/// Whether Spark marks a cast as one that may give null.
pub fn cast_may_give_null(from: &DataType, to: &DataType) -> bool {
    use DataType::*;
    match (from, to) {
        (Null, _) | (_, Utf8) | (Utf8, Binary) | (Timestamp(..), Date32) | (Date32, Timestamp(..)) => false,
        (Utf8 | Date32, _) | (_, Date32) => true,
        (_, Decimal128(..)) => !super::can_up_cast(from, to),
        (Float32 | Float64, Timestamp(..)) => true,
        (Float32 | Float64 | Decimal128(..), _) => to.is_integer(),
        _ => false,
    }
}
