//! Paths into nested types and values. A step is a struct's field, an array's `element`, or a map's `key` or `value`.

use arrow::{
    array::{Array, ArrayRef, AsArray},
    compute::{is_null, nullif},
    datatypes::DataType,
};

use super::schema::{Schema, Type, same_name};
use crate::Result;

pub(crate) const ELEMENT: &str = "element";
pub(crate) const KEY: &str = "key";
pub(crate) const VALUE: &str = "value";

/// Whether one path leads along the other, or both are the same.
pub(crate) fn overlap(left: &[String], right: &[String]) -> bool {
    left.iter().zip(right).all(|(left, right)| same_name(left, right))
}

pub(crate) fn is_same_path(left: &[String], right: &[String]) -> bool {
    left.len() == right.len() && overlap(left, right)
}

impl Type {
    /// The types one step inside this one.
    pub(crate) fn members(&self) -> Vec<(&str, &Self)> {
        match self {
            Self::Primitive(_) => Vec::new(),
            Self::Array { element, .. } => vec![(ELEMENT, element)],
            Self::Map { key, value, .. } => vec![(KEY, key), (VALUE, value)],
            Self::Struct(schema) => schema.fields.iter().map(|field| (&*field.name, &field.data_type)).collect(),
        }
    }

    pub(crate) fn members_mut(&mut self) -> Vec<(&str, &mut Self)> {
        match self {
            Self::Primitive(_) => Vec::new(),
            Self::Array { element, .. } => vec![(ELEMENT, element)],
            Self::Map { key, value, .. } => vec![(KEY, key), (VALUE, value)],
            Self::Struct(schema) => {
                schema.fields.iter_mut().map(|field| (&*field.name, &mut field.data_type)).collect()
            }
        }
    }

    pub(crate) fn member(&self, step: &str) -> Option<&Self> {
        self.members().into_iter().find(|(name, _)| same_name(name, step)).map(|(_, member)| member)
    }
}

impl Schema {
    pub(crate) fn type_at(&self, path: &[String]) -> Option<&Type> {
        let (first, rest) = path.split_first()?;
        rest.iter().try_fold(&self.field(first)?.data_type, |parent, step| parent.member(step))
    }

    pub(crate) fn type_at_mut(&mut self, path: &[String]) -> Option<&mut Type> {
        let (first, rest) = path.split_first()?;
        let at = self.position(first)?;
        rest.iter().try_fold(&mut self.fields[at].data_type, |parent, step| {
            parent.members_mut().into_iter().find(|(name, _)| same_name(name, step)).map(|(_, member)| member)
        })
    }
}

/// The arrays one step inside this one, as they are stored.
pub(crate) fn members(values: &ArrayRef) -> Vec<(&str, &ArrayRef)> {
    match values.data_type() {
        DataType::List(_) => vec![(ELEMENT, values.as_list::<i32>().values())],
        DataType::Map(..) => vec![(KEY, values.as_map().keys()), (VALUE, values.as_map().values())],
        DataType::Struct(fields) => {
            fields.iter().map(|field| field.name().as_str()).zip(values.as_struct().columns()).collect()
        }
        _ => Vec::new(),
    }
}

/// A struct's fields, each null where the struct is.
pub(crate) fn fields_of(values: &ArrayRef) -> Result<Vec<ArrayRef>> {
    let absent = is_null(values)?;
    let field = |(_, member): (&str, &ArrayRef)| match values.null_count() == 0 || member.data_type().is_null() {
        true => Ok(member.clone()),
        false => Ok(nullif(member, &absent)?),
    };
    members(values).into_iter().map(field).collect()
}
