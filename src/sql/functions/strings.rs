//! Functions of strings. Positions count characters, from 1.

use arrow::datatypes::DataType;

use super::{
    collections,
    definition::{Call, Function, Kind::*, by_row, custom},
};
use crate::{
    Error, Result,
    sql::{
        limits,
        run::Row,
        typed::Typed,
        values::{
            Value, cast,
            number::{Exact, Rounding},
            types::{self, element_type},
        },
    },
};

pub const FUNCTIONS: &[Function] = &[
    by_row("upper, ucase", &[Text], Text, |row| Ok(row.text(0).to_uppercase().into())),
    by_row("lower, lcase", &[Text], Text, |row| Ok(row.text(0).to_lowercase().into())),
    by_row("initcap", &[Text], Text, |row| {
        Ok(row.text(0).split_inclusive(' ').map(capitalize).collect::<String>().into())
    }),
    by_row("length, len, char_length, character_length", &[Bytes], Int, |row| Ok(length(row.value(0)).into())),
    by_row("octet_length", &[Bytes], Int, |row| Ok(row.value(0).bytes().len().into())),
    by_row("bit_length", &[Bytes], Int, |row| Ok((8 * row.value(0).bytes().len()).into())),
    custom("concat", &[Any], concat).optional(1).repeating(),
    custom("concat_ws", &[Text, Any], concat_with_separator).optional(1).repeating().sees_nulls(),
    by_row("substring, substr", &[Bytes, Int, Int], Any, |row| Ok(substring(row.value(0), row.int(1), row.int(2))))
        .defaults(&["2147483647"]),
    by_row("left", &[Bytes, Int], Any, |row| Ok(substring(row.value(0), 1, row.int(1)))),
    by_row("right", &[Text, Int], Text, |row| Ok(substring(row.value(0), -row.int(1), row.int(1)))),
    custom("trim, ltrim, rtrim", &[Text, Text], trim).optional(1).shown(""),
    by_row("btrim", &[Text, Text], Text, |row| {
        row.spend_pairs(0, 1)?;
        Ok(row.text(0).trim_matches(|character| if row.has(1) { row.text(1) } else { " " }.contains(character)).into())
    })
    .optional(1),
    by_row("lpad", &[Text, Int, Text], Text, |row| pad(row).map(|(text, padding)| (padding + &text).into()))
        .defaults(&[" "]),
    by_row("rpad", &[Text, Int, Text], Text, |row| pad(row).map(|(text, padding)| (text + &padding).into()))
        .defaults(&[" "]),
    by_row("repeat", &[Text, Int], Text, |row| repeat(row.text(0), row.int(1))),
    by_row("space", &[Int], Text, |row| repeat(" ", row.int(0))),
    custom("reverse", &[Any], |mut call| {
        if element_type(call.data_type(0)).is_none() {
            call.coerce(0, Text)?;
        }
        let returns = call.data_type(0).clone();
        call.by_row(returns, |row| match row.value(0) {
            Value::List(items) => Ok(items.iter().rev().collect()),
            text => Ok(text.text().chars().rev().collect::<String>().into()),
        })
    }),
    by_row("replace", &[Text, Text, Text], Text, |row| match row.text(1) {
        "" => Ok(row.value(0).into()),
        search => join(row.text(0).split(search), row.text(2)),
    })
    .defaults(&[""]),
    by_row("translate", &[Text, Text, Text], Text, |row| {
        row.spend_pairs(0, 1)?;
        let position = |character| row.text(1).chars().position(|known| known == character);
        let translated = |character| position(character).map_or(Some(character), |at| row.text(2).chars().nth(at));
        Ok(row.text(0).chars().filter_map(translated).collect::<String>().into())
    }),
    by_row("overlay", &[Text, Text, Int, Int], Text, |row| {
        let replaced = if row.int(3) < 0 { length(row.value(1)) as i64 } else { row.int(3) };
        let (before, after) = (
            substring(row.value(0), 1, row.int(2) - 1),
            substring(row.value(0), row.int(2) + replaced, i32::MAX.into()),
        );
        Ok([before.text(), row.text(1), after.text()].concat().into())
    })
    .defaults(&["-1"]),
    by_row("instr", &[Text, Text], Int, |row| Ok(locate(row.text(1), row.text(0), 1).into())),
    by_row("locate, position", &[Text, Text, Int], Int, |row| Ok(locate(row.text(0), row.text(1), row.int(2)).into()))
        .defaults(&["1"]),
    by_row("find_in_set", &[Text, Text], Int, |row| {
        Ok(row.text(1).split(',').position(|item| item == row.text(0)).map_or(0, |at| at + 1).into())
    }),
    by_row("startswith", &[Text, Text], Bool, |row| Ok(row.text(0).starts_with(row.text(1)).into())),
    by_row("endswith", &[Text, Text], Bool, |row| Ok(row.text(0).ends_with(row.text(1)).into())),
    by_row("contains", &[Text, Text], Bool, |row| Ok(row.text(0).contains(row.text(1)).into())),
    by_row("split_part", &[Text, Text, Int], Text, split_part),
    by_row("substring_index", &[Text, Text, Int], Text, |row| {
        let (parts, count) = (row.text(0).split(row.text(1)), if row.text(1).is_empty() { 0 } else { row.int(2) });
        let skip = if count < 0 { parts.clone().count().saturating_sub(count.unsigned_abs() as usize) } else { 0 };
        join(parts.skip(skip).take(count.unsigned_abs() as usize), row.text(1))
    }),
    by_row("ascii", &[Text], Int, |row| Ok(row.text(0).chars().next().map_or(0, u32::from).into())),
    by_row("char, chr", &[Long], Text, |row| {
        Ok(if row.int(0) < 0 { String::new() } else { char::from(row.int(0) as u8).to_string() }.into())
    }),
    by_row("elt", &[Int, Text], Text, |row| match usize::try_from(row.int(0)) {
        Ok(index @ 1..) if row.has(index) => Ok(row.value(index).into()),
        _ if row.value(0).is_null() => Ok(Value::Null),
        _ => Err(Error::new("INVALID_ARRAY_INDEX", format!("elt has no choice number {}.", row.int(0)))),
    })
    .repeating()
    .sees_nulls(),
    by_row("levenshtein", &[Text, Text, Int], Int, |row| {
        row.spend_pairs(0, 1)?;
        let distance = strsim::levenshtein(row.text(0), row.text(1)) as i64;
        Ok(if row.has(2) && distance > row.int(2) { -1 } else { distance }.into())
    })
    .optional(1),
    by_row("mask", &[Text, Text, Text, Text, Text], Text, mask).defaults(&["X", "x", "n", "NULL"]).sees_nulls(),
    by_row("format_number", &[Number, Any], Text, format_number),
    custom("encode", &[Text, Text], |call| recode(call, DataType::Binary)),
    custom("decode", &[Any, Any], decode).repeating(),
];

pub fn join<'a>(parts: impl Iterator<Item = &'a str>, separator: &str) -> Result<Value> {
    let mut text = String::new();
    for (position, part) in parts.enumerate() {
        text.extend([if position > 0 { separator } else { "" }, part]);
        limits::check_value_bytes(text.len())?;
    }
    Ok(text.into())
}

fn capitalize(word: &str) -> String {
    let mut characters = word.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters.flat_map(char::to_lowercase)).collect()
}

fn length(value: &Value) -> usize {
    if let Value::Text(text) = value { text.chars().count() } else { value.bytes().len() }
}

fn concat(mut call: Call) -> Result<Typed> {
    if call.arguments.iter().any(|argument| argument.data_type.is_nested()) {
        let returns = call.unify()?;
        call.coerce(0, Array)?;
        return call.by_row(returns, |row| Ok(collections::flatten(row.values.iter().copied())));
    }
    if !call.arguments.is_empty() && call.arguments.iter().all(|argument| argument.data_type == DataType::Binary) {
        return call.by_row(DataType::Binary, |row| {
            Ok(Value::Bytes(row.values.iter().flat_map(|value| value.bytes()).copied().collect()))
        });
    }
    (0..call.arguments.len()).try_for_each(|index| call.coerce(index, Text))?;
    call.by_row(DataType::Utf8, |row| join(row.values.iter().map(|value| value.text()), ""))
}

fn concat_with_separator(mut call: Call) -> Result<Typed> {
    for index in 1..call.arguments.len() {
        call.coerce(index, if call.data_type(index).is_nested() { Texts } else { Text })?;
    }
    call.by_row(DataType::Utf8, |row| {
        let parts = row.values.iter().skip(1).flat_map(|part| {
            if let Value::List(items) = part { items.as_slice() } else { std::slice::from_ref(*part) }
        });
        if row.value(0).is_null() {
            Ok(Value::Null)
        } else {
            join(parts.filter(|part| !part.is_null()).map(Value::text), row.text(0))
        }
    })
}

/// A negative position counts back from the end.
fn substring(value: &Value, position: i64, count: i64) -> Value {
    let start = if position < 0 { length(value) as i64 + position } else { (position - 1).max(0) };
    let (skip, take) = (start.max(0) as usize, (count + start.min(0)).max(0) as usize);
    match value {
        Value::Text(text) => text.chars().skip(skip).take(take).collect::<String>().into(),
        other => Value::Bytes(other.bytes().iter().skip(skip).take(take).copied().collect()),
    }
}

/// With two arguments, the characters to trim come first.
fn trim(call: Call) -> Result<Typed> {
    let (from_start, from_end) = (call.name != "rtrim", call.name != "ltrim");
    let name = match call.arguments.as_slice() {
        [characters, text] => {
            let side = if from_start && from_end {
                "BOTH"
            } else if from_start {
                "LEADING"
            } else {
                "TRAILING"
            };
            format!("TRIM({side} {} FROM {})", characters.name, text.name)
        }
        only => format!("{}({})", call.name, super::names(only)),
    };
    let trimmed = call.by_row(DataType::Utf8, move |row| {
        row.spend_pairs(0, 1)?;
        let (characters, text) = if row.has(1) { (row.text(0), row.text(1)) } else { (" ", row.text(0)) };
        let text = text.trim_start_matches(|character| from_start && characters.contains(character));
        Ok(text.trim_end_matches(|character| from_end && characters.contains(character)).into())
    });
    Ok(trimmed?.named(name))
}

/// The text, cut to the width, and the padding that fills the rest.
fn pad(row: &Row) -> Result<(String, String)> {
    let width = row.int(1).max(0) as usize;
    limits::check_value_bytes(width)?;
    let padding = row.text(2).chars().cycle().take(width.saturating_sub(length(row.value(0))));
    Ok((row.text(0).chars().take(width).collect(), padding.collect()))
}

fn repeat(text: &str, times: i64) -> Result<Value> {
    limits::check_value_bytes(text.len().saturating_mul(times.max(0) as usize))?;
    Ok(text.repeat(times.max(0) as usize).into())
}

fn locate(wanted: &str, text: &str, start: i64) -> usize {
    let position = || {
        let offset = text.char_indices().map(|(at, _)| at).chain([text.len()]).nth(usize::try_from(start - 1).ok()?)?;
        Some(text.get(..offset + text.get(offset..)?.find(wanted)?)?.chars().count() + 1)
    };
    position().unwrap_or(0)
}

fn split_part(row: &Row) -> Result<Value> {
    let parts: Vec<_> =
        if row.text(1).is_empty() { vec![row.text(0)] } else { row.text(0).split(row.text(1)).collect() };
    let index = match row.int(2) {
        0 => return Err(Error::new("INVALID_INDEX_OF_ZERO", "Parts count from 1, or back from -1. There is no 0.")),
        number @ 1.. => number - 1,
        number => number + parts.len() as i64,
    };
    Ok(usize::try_from(index).ok().and_then(|index| parts.get(index)).copied().unwrap_or_default().into())
}

fn mask(row: &Row) -> Result<Value> {
    let masked = row.text(0).chars().map(|character| {
        let kinds = [character.is_uppercase(), character.is_lowercase(), character.is_numeric()];
        row.text(1 + kinds.iter().take_while(|is_kind| !**is_kind).count()).chars().next().unwrap_or(character)
    });
    Ok((!row.value(0).is_null()).then(|| masked.collect::<String>()).into())
}

fn format_number(row: &Row) -> Result<Value> {
    let Value::Int(places) = *row.value(1) else { return Err(Error::unsupported("format_number with a pattern")) };
    if places < 0 {
        return Ok(Value::Null);
    }
    limits::check(places as usize, 38, "decimal places")?;
    let text = match row.value(0) {
        Value::Float(float) if !float.is_finite() => cast::text(row.value(0), row.data_type(0))?,
        Value::Float(float) => format!("{float:.*}", places as usize),
        exact => {
            let number = Exact::new(exact.exact(), types::scale(row.data_type(0)));
            number.rescale(places as i32, Rounding::HalfEven).unwrap_or(number).text()
        }
    };
    let (mut grouped, point) = (String::new(), text.find('.').unwrap_or(text.len()));
    for (at, character) in text.char_indices() {
        if at < point && (point - at).is_multiple_of(3) && grouped.ends_with(|last: char| last.is_ascii_digit()) {
            grouped.push(',');
        }
        grouped.push(character);
    }
    Ok(grouped.into())
}

fn recode(call: Call, to: DataType) -> Result<Typed> {
    match call.constant(1)?.text().to_uppercase().as_str() {
        "UTF-8" => call.argument(0)?.cast(&to),
        other => Err(Error::unsupported(format!("the character set {other}"))),
    }
}

/// With more than two arguments, this is Oracle's kind of `CASE`, where a null matches a null.
fn decode(mut call: Call) -> Result<Typed> {
    if call.arguments.len() == 2 {
        call.coerce(0, Binary)?;
        return recode(call, DataType::Utf8);
    }
    let mut branches = call.arguments.split_off(1);
    let pairs = branches.len() / 2;
    call.argument(0)?.check_copies(pairs)?;
    for candidate in branches.iter_mut().step_by(2).take(pairs) {
        *candidate = super::call("<=>", vec![call.argument(0)?, candidate.clone()])?;
    }
    super::call("case when", branches)
}
