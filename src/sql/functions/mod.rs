//! Spark's built-in functions and operators, each file a table of them.

pub mod aggregates;
mod arithmetic;
mod borrowed;
mod casts;
mod collections;
mod conditions;
mod dates;
mod definition;
mod fields;
pub mod generators;
mod hashes;
mod json;
mod json_schema;
mod maths;
mod missing;
pub mod nullability;
mod number_formats;
mod padding;
mod patterns;
pub mod random;
mod strings;
mod structures;
mod time_patterns;
pub mod time_windows;
mod variants;

use self::definition::Function;
pub use self::{
    conditions::among_rows,
    definition::wrong_type,
    hashes::unhex,
    structures::{field, field_at, make_map},
};
use super::typed::Typed;
use crate::{Error, Result, words};

const TABLES: &[&[Function]] = &[
    conditions::FUNCTIONS,
    casts::FUNCTIONS,
    arithmetic::FUNCTIONS,
    structures::FUNCTIONS,
    fields::FUNCTIONS,
    strings::FUNCTIONS,
    dates::FUNCTIONS,
    time_windows::FUNCTIONS,
    number_formats::FUNCTIONS,
    json_schema::FUNCTIONS,
    maths::FUNCTIONS,
    patterns::FUNCTIONS,
    collections::FUNCTIONS,
    hashes::FUNCTIONS,
    json::FUNCTIONS,
    variants::FUNCTIONS,
    borrowed::FUNCTIONS,
];

/// Applies a function whose result depends on its arguments alone. `name` is in lower case.
pub fn call(name: &str, arguments: Vec<Typed>) -> Result<Typed> {
    match TABLES.iter().copied().flatten().find(|function| function.is_called(name)) {
        Some(function) => function.apply(name, arguments),
        None => Err(missing::error(name)),
    }
}

pub fn names(values: &[Typed]) -> String {
    values.iter().map(|value| value.name.as_str()).collect::<Vec<_>>().join(", ")
}

pub fn check_count(name: &str, given: usize, least: usize, most: usize) -> Result<()> {
    let wanted = match most {
        _ if (least..=most).contains(&given) => return Ok(()),
        _ if missing::FORMS.contains(&(name, given)) => {
            return Err(Error::unsupported(format!("{name} with {given} arguments")));
        }
        usize::MAX => format!("at least {}", words::count(least, "argument")),
        _ if least == most => words::count(least, "argument"),
        _ => format!("{least} to {most} arguments"),
    };
    Err(wrong_count(format!("{name} takes {wanted}, not {given}.")))
}

fn wrong_count(message: impl Into<String>) -> Error {
    Error::new("WRONG_NUM_ARGS.WITHOUT_SUGGESTION", message)
}

fn mismatch(kind: &str, message: impl Into<String>) -> Error {
    Error::new(&format!("DATATYPE_MISMATCH.{kind}"), message)
}
