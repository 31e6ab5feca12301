//! The windows of time that an instant is in. They are counted from 1970 in UTC, whatever the session's zone.

use arrow::datatypes::DataType;

use super::{
    definition::{Call, Function, Kind::*, coerce, custom},
    field, mismatch,
};
use crate::{
    Error, Result,
    columnar::types::array,
    sql::{
        limits,
        typed::Typed,
        values::{
            Value, calendar,
            interval::Interval,
            types::{YEAR_MONTH, structure},
        },
    },
};

pub const NAME: &str = "window";

pub const FUNCTIONS: &[Function] = &[custom("window_time", &[Any], |call| {
    if !matches!(call.data_type(0), DataType::Struct(_)) {
        return Err(call.wrong_type(0, "a window"));
    }
    let end = coerce(&call.name, field(call.argument(0)?, "end")?, Time)?;
    let returns = end.data_type.clone();
    end.map(&call.name, &returns, |row| Ok(row.int(0).saturating_sub(1).into()))
})];

/// An array of the windows. It takes a time, a length, a slide and an offset.
pub fn of(arguments: Vec<Typed>) -> Result<Typed> {
    custom(NAME, &[Time, Text, Text, Text], windows).optional(2).apply(NAME, arguments)
}

fn windows(call: Call) -> Result<Typed> {
    let length = duration(&call, 1)?.unwrap_or_default();
    let (slide, offset) = (duration(&call, 2)?.unwrap_or(length), duration(&call, 3)?.unwrap_or(0));
    if length <= 0 || slide <= 0 {
        return Err(mismatch("VALUE_OUT_OF_RANGE", "A window's length and its slide must be more than zero."));
    }
    if slide > length || offset.unsigned_abs() >= slide.unsigned_abs() {
        let message = "A window cannot slide by more than its length, and its offset must be less than its slide.";
        return Err(mismatch("PARAMETER_CONSTRAINT_VIOLATION", message));
    }
    limits::check_elements(usize::try_from(length / slide).unwrap_or(usize::MAX))?;
    let window = structure([("start", call.data_type(0).clone()), ("end", call.data_type(0).clone())]);
    call.by_row(array(window), move |row| {
        let time = row.int(0);
        let latest = time.checked_sub(time.saturating_sub(offset).rem_euclid(slide));
        let starts = std::iter::successors(latest, |start| start.checked_sub(slide));
        let spans = starts.map(|start| (start, start.saturating_add(length))).take_while(|(_, end)| *end > time);
        spans.map(|(start, end)| calendar::time(end).map(|_| Value::pair(start.into(), end.into()))).collect()
    })
}

fn duration(call: &Call, position: usize) -> Result<Option<i64>> {
    if position >= call.arguments.len() {
        return Ok(None);
    }
    let text = call.constant(position)?;
    match Interval::parse_units(text.text()) {
        Ok(interval) if interval.data_type() != YEAR_MONTH => Ok(Some(interval.amount)),
        _ => Err(Error::new("CANNOT_PARSE_INTERVAL", format!("'{:.200}' is not a fixed length of time.", text.text()))
            .help("Write '5 minutes' or '7 days', say. Months differ in length.")),
    }
}
