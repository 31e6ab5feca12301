//! VARIANT: a value that carries its own type. This is its tree, and the casts to and from it.

mod binary;
mod json;

use std::collections::BTreeMap;

use arrow::datatypes::DataType::{self, *};

use super::{
    Value,
    types::{entry_types, is_interval},
};
use crate::{Error, Result, columnar::types::VARIANT};

/// Arrays and objects inside one another.
const MAX_DEPTH: usize = 100;

#[derive(Clone)]
pub enum Variant {
    /// JSON's `null` is a `Value::Null`, and every integer is a BIGINT.
    Scalar(Value, DataType),
    Array(Vec<Variant>),
    Object(BTreeMap<String, Variant>),
}

fn check_depth(depth: usize) -> Result<()> {
    crate::sql::limits::check(depth, MAX_DEPTH, "levels of arrays and objects in a variant")
}

/// Whether a variant can be read as this type. A cast to a variant makes no objects, and `to_variant_object` does.
pub fn can_hold(data_type: &DataType, with_objects: bool) -> bool {
    match (data_type, entry_types(data_type)) {
        (List(element), _) => can_hold(element.data_type(), with_objects),
        (Struct(fields), _) => with_objects && fields.iter().all(|field| can_hold(field.data_type(), true)),
        (_, Some((key, value))) => with_objects && *key == Utf8 && can_hold(value, true),
        _ => !is_interval(data_type),
    }
}

impl Variant {
    pub const NULL: Self = Self::Scalar(Value::Null, Null);

    pub fn of(value: &Value, data_type: &DataType) -> Result<Self> {
        Ok(match (data_type, entry_types(data_type)) {
            _ if value.is_null() => Self::NULL,
            (&VARIANT, _) => Self::decode(value.bytes())?,
            (List(element), _) => {
                Self::Array(value.list().iter().map(|item| Self::of(item, element.data_type())).collect::<Result<_>>()?)
            }
            (Struct(fields), _) => {
                let members = fields.iter().zip(value.list());
                Self::object(
                    members.map(|(field, member)| (field.name().as_str(), Self::of(member, field.data_type()))),
                )?
            }
            (_, Some((_, values))) => {
                Self::object(value.list().iter().map(|entry| (entry.item(0).text(), Self::of(entry.item(1), values))))?
            }
            _ => Self::Scalar(value.clone(), if data_type.is_integer() { Int64 } else { data_type.clone() }),
        })
    }

    fn object<'a>(members: impl Iterator<Item = (&'a str, Result<Self>)>) -> Result<Self> {
        let mut object = BTreeMap::new();
        for (key, member) in members {
            if object.insert(key.to_owned(), member?).is_some() {
                return Err(Error::new("VARIANT_DUPLICATE_KEY", format!("An object has the key `{key}` twice.")));
            }
        }
        Ok(Self::Object(object))
    }
}
