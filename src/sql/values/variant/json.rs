//! Variants to and from JSON. A number keeps its digits: it is a BIGINT or a DECIMAL where it can be, or else a DOUBLE.

use std::fmt;

use arrow::datatypes::DataType::*;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::{Variant, check_depth};
use crate::{
    Error, Result,
    sql::{
        limits,
        values::{Value, number::Exact, types::decimal},
    },
};

/// Reads an object's members, and keeps a key that comes twice.
struct Members;

impl<'a> Visitor<'a> for Members {
    type Value = Vec<(String, &'a RawValue)>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut object: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| object.next_entry().transpose()).collect()
    }
}

fn malformed(cause: impl fmt::Display) -> Error {
    Error::new("MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION", format!("The text cannot be read as JSON: {cause}."))
        .help("Use try_parse_json to get NULL instead.")
}

impl Variant {
    pub fn parse(text: &str) -> Result<Self> {
        Self::from_raw(serde_json::from_str(text).map_err(malformed)?, 0)
    }

    fn from_raw(raw: &RawValue, depth: usize) -> Result<Self> {
        check_depth(depth)?;
        let text = raw.get();
        Ok(match text.bytes().next() {
            Some(b'{') => {
                let members = serde_json::Deserializer::from_str(text).deserialize_map(Members).map_err(malformed)?;
                let members = members.iter().map(|(key, raw)| Ok((key.as_str(), Self::from_raw(raw, depth + 1)?)));
                let members = members.collect::<Result<Vec<_>>>()?.into_iter().map(|(key, member)| (key, Ok(member)));
                Self::object(members).map_err(|_| malformed("an object has a key twice"))?
            }
            Some(b'[') => {
                let items: Vec<&RawValue> = serde_json::from_str(text).map_err(malformed)?;
                limits::check_elements(items.len())?;
                Self::Array(items.into_iter().map(|raw| Self::from_raw(raw, depth + 1)).collect::<Result<_>>()?)
            }
            Some(b'"') => Self::Scalar(Value::Text(serde_json::from_str(text).map_err(malformed)?), Utf8),
            Some(b't' | b'f') => Self::Scalar((text == "true").into(), Boolean),
            Some(b'n') => Self::NULL,
            _ => match (text.parse::<i64>(), Exact::parse(text).filter(|_| !text.contains(['e', 'E']))) {
                (Ok(integer), _) => Self::Scalar(integer.into(), Int64),
                (_, Some(Exact { digits, scale: scale @ 0..=38 }))
                    if let Some(digits) = digits.to_i128().filter(|it| it.unsigned_abs() < 10_u128.pow(38)) =>
                {
                    Self::decimal(digits, scale)
                }
                _ => Self::Scalar(text.parse::<f64>().map_err(malformed)?.into(), Float64),
            },
        })
    }

    /// Spark drops the zeros at the end of a variant's fraction.
    pub(super) fn decimal(mut digits: i128, mut scale: i32) -> Self {
        while scale > 0 && digits % 10 == 0 {
            (digits, scale) = (digits / 10, scale - 1);
        }
        let precision = digits.unsigned_abs().checked_ilog10().map_or(1, |log| log as i32 + 1);
        Self::Scalar(Value::Decimal(digits), decimal(precision.max(scale), scale))
    }
}
