//! `schema_of_json`: the type that Spark infers for a JSON text.

use std::collections::BTreeMap;

use arrow::datatypes::DataType::{self, *};
use serde_json::Value as Json;

use super::{
    definition::{Function, Kind, custom},
    mismatch,
};
use crate::{
    Error,
    columnar::types::array,
    sql::{
        typed::Typed,
        values::{
            size, spelling,
            types::{self, Strings},
        },
    },
};

pub const FUNCTIONS: &[Function] = &[custom("schema_of_json", &[Kind::Text, Kind::Map], |call| {
    let text = call.constant(0)?;
    if text.is_null() {
        return Err(mismatch("UNEXPECTED_NULL", "schema_of_json needs a text, and not NULL."));
    }
    // The parser reads such a number as a double, where Spark infers a decimal.
    let has_long_number = text.text().split(|letter: char| !letter.is_ascii_digit()).any(|digits| digits.len() > 19);
    if call.arguments.len() > 1 || has_long_number {
        return Err(Error::unsupported("schema_of_json with options, or with a number of 20 digits"));
    }
    let json = serde_json::from_str(text.text())
        .map_err(|cause| Error::new("LAB_INVALID_ARGUMENT", format!("This text is not JSON: {cause}.")))?;
    let inferred = merge(&[&json]);
    size::count_fields(&inferred)?;
    let empty = || Struct(Default::default());
    let data_type = tidy(&inferred).unwrap_or_else(|| if json.is_array() { array(empty()) } else { empty() });
    Ok(Typed::scalar(spelling::data_type(&data_type)))
})
.optional(1)];

/// The type that holds all of `values`. Where they disagree, that is a string.
fn merge(values: &[&Json]) -> DataType {
    let values: Vec<_> = values.iter().filter(|value| !value.is_null() && value.as_str() != Some("")).collect();
    match values.first() {
        None => Null,
        _ if values.iter().all(|value| value.is_boolean()) => Boolean,
        _ if values.iter().all(|value| value.is_array()) => {
            array(merge(&values.iter().filter_map(|value| value.as_array()).flatten().collect::<Vec<_>>()))
        }
        _ if values.iter().all(|value| value.is_object()) => {
            let mut fields = BTreeMap::<_, Vec<_>>::new();
            for (name, member) in values.iter().filter_map(|value| value.as_object()).flatten() {
                fields.entry(name).or_default().push(member);
            }
            types::structure(fields.into_iter().map(|(name, members)| (name, merge(&members))))
        }
        _ => {
            let numbers = values.iter().map(|value| match value.as_number() {
                Some(number) if number.is_i64() => Int64,
                Some(number) if number.is_u64() => Decimal128(19, 0),
                number => number.map_or(Utf8, |_| Float64),
            });
            types::common_of(&numbers.collect::<Vec<_>>(), Strings::Stay).unwrap_or(Utf8)
        }
    }
}

/// What is only ever null is a string, and a struct with no fields is left out.
fn tidy(data_type: &DataType) -> Option<DataType> {
    match data_type {
        Null => Some(Utf8),
        List(element) => tidy(element.data_type()).map(array),
        Struct(fields) => {
            let kept: Vec<_> =
                fields.iter().filter_map(|field| Some((field.name(), tidy(field.data_type())?))).collect();
            (!kept.is_empty()).then(|| types::structure(kept))
        }
        other => Some(other.clone()),
    }
}
