//! The casts that a learner writes.

use arrow::datatypes::DataType;

use super::definition::{Call, Function, Kind::*, custom};
use crate::{
    Result,
    sql::{
        syntax::parse_type,
        typed::Typed,
        values::{
            cast,
            types::{self, sql_name},
        },
    },
};

pub const FUNCTIONS: &[Function] = &[
    custom("cast, try_cast", &[Any, Text, Int], written_cast).optional(1).shown(""),
    custom(
        "boolean, tinyint, smallint, int, bigint, float, double, decimal, string, binary, date, timestamp",
        &[Any],
        |call| {
            let to = parse_type(&call.name)?;
            cast_to(call, to)
        },
    )
    .shown(""),
    custom("typeof", &[Any], |call| Ok(Typed::scalar(types::type_name(call.data_type(0))))),
];

/// Only Redshift's casts have a third argument: the length that they cut text to.
fn written_cast(mut call: Call) -> Result<Typed> {
    let to = parse_type(call.constant(1)?.text())?;
    let length = call.arguments.split_off(1).into_iter().nth(1);
    let value = cast_to(call, to)?;
    let Some(length) = length else { return Ok(value) };
    let (name, label) = (value.name.clone(), value.label.clone());
    Ok(Typed { name, label, ..super::call("left", vec![value, length])? })
}

/// A cast of a column keeps the column's name.
fn cast_to(mut call: Call, to: DataType) -> Result<Typed> {
    let (value, tries) = (call.argument(0)?, call.name == "try_cast");
    let label = value.label.clone().filter(|label| *label == value.name);
    let name = match call.name.as_str() {
        "cast" | "try_cast" if !to.is_nested() => {
            format!("{}({} AS {})", call.name.to_uppercase(), value.name, sql_name(&to))
        }
        _ => value.name.clone(),
    };
    cast::check(&value.data_type, &to)?;
    let value = match tries {
        true => {
            call.arguments = vec![value.in_written_units(&to)];
            call.by_row(to, |row| cast::convert(row.value(0), row.data_type(0), row.returns))
        }
        false => value.cast(&to),
    };
    Ok(Typed { name, label, ..value? })
}
