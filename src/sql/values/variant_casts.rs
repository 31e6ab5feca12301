//! A variant as a value of another type, and as JSON text.

use arrow::datatypes::DataType::{self, *};
use base64::{Engine, engine::general_purpose::STANDARD};

use super::{
    Value, calendar, cast,
    types::{entry_types, sql_name},
    variant::Variant,
};
use crate::{Error, Result, columnar::types::VARIANT, sql::limits};

impl Variant {
    /// Unless it `fails`, each part that does not fit its type is NULL.
    pub fn cast(&self, to: &DataType, fails: bool) -> Result<Value> {
        let cast = match (self, to, entry_types(to)) {
            (_, &VARIANT, _) => Some(self.encode()?),
            (Self::Scalar(Value::Null, _), ..) => Some(Value::Null),
            (Self::Scalar(value, from), ..) => cast::check(from, to).and_then(|()| cast::convert(value, from, to)).ok(),
            (_, Utf8, _) => Some(self.json()?.into()),
            (Self::Array(items), List(element), _) => {
                Some(items.iter().map(|item| item.cast(element.data_type(), fails)).collect::<Result<_>>()?)
            }
            (Self::Object(members), Struct(fields), _) => {
                let members = fields.iter().map(|field| match members.get(field.name()) {
                    Some(member) => member.cast(field.data_type(), fails),
                    None => Ok(Value::Null),
                });
                Some(members.collect::<Result<_>>()?)
            }
            (Self::Object(members), _, Some((_, values))) => {
                let entries = members
                    .iter()
                    .map(|(key, member)| Ok(Value::pair(key.as_str().into(), member.cast(values, fails)?)));
                Some(entries.collect::<Result<_>>()?)
            }
            _ => None,
        };
        match cast {
            None if fails => Err(Error::new(
                "INVALID_VARIANT_CAST",
                format!("The variant {:.200} cannot be read as {}.", self.json()?, sql_name(to)),
            )
            .help("Use try_variant_get to get NULL instead.")),
            cast => Ok(cast.into()),
        }
    }

    pub fn json(&self) -> Result<String> {
        let quoted = |text: &str| serde_json::Value::from(text).to_string();
        let text = match self {
            Self::Array(items) => format!("[{}]", items.iter().map(Self::json).collect::<Result<Vec<_>>>()?.join(",")),
            Self::Object(members) => {
                let members = members.iter().map(|(key, member)| Ok(format!("{}:{}", quoted(key), member.json()?)));
                format!("{{{}}}", members.collect::<Result<Vec<_>>>()?.join(","))
            }
            Self::Scalar(value, Binary) => quoted(&STANDARD.encode(value.bytes())),
            Self::Scalar(value, Timestamp(_, zone)) => {
                quoted(&(calendar::timestamp_text(value.int())? + if zone.is_some() { "+00:00" } else { "" }))
            }
            Self::Scalar(value, data_type) if matches!(data_type, Utf8 | Date32) || !value.float().is_finite() => {
                quoted(&cast::text(value, data_type)?)
            }
            Self::Scalar(value, data_type) => cast::text(value, data_type)?,
        };
        limits::check_value_bytes(text.len()).map(|()| text)
    }
}

/// A variant in a result, as JSON.
pub fn variant_text(bytes: &[u8]) -> Result<String> {
    Variant::decode(bytes)?.json()
}
