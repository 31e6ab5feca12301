//! `CAST`, as in Spark's ANSI mode: a value that does not fit is an error, and never a silent null.

use arrow::{
    array::{ArrayRef, new_null_array},
    datatypes::DataType::{self, *},
};

use super::{
    Value,
    calendar::{self, DAY, SECOND, zone_of},
    number::{self, Exact, Rounding},
    size,
    types::{self, DAYS, YEAR_MONTH, entry_types, is_datetime, is_interval, sql_name},
    variant::{self, Variant},
};
use crate::{Error, Result, columnar::types::VARIANT, error::ErrorKind, sql::limits};

/// Structs are matched by position.
pub fn cast(values: &ArrayRef, to: &DataType) -> Result<ArrayRef> {
    if values.data_type() == to {
        return Ok(values.clone());
    }
    let from = types::canonical(values.data_type());
    check(&from, to)?;
    if from == Null {
        limits::check_held_bytes(values.len().saturating_mul(size::of_null(to)))?;
        return Ok(new_null_array(to, values.len()));
    }
    let values = arrow::compute::cast(values, &from)?;
    if from.is_integer() && (to.is_integer() || to.is_floating()) && from.primitive_width() <= to.primitive_width() {
        return Ok(arrow::compute::cast(&values, to)?);
    }
    let converted = Value::read(&values)?.into_iter().map(|value| convert(&value, &from, to));
    Value::array(&converted.collect::<Result<Vec<_>>>()?, to)
}

/// The cast of a value on its way into a table.
pub fn cast_for_column(values: &ArrayRef, to: &DataType, column: &str) -> Result<ArrayRef> {
    cast(values, to).map_err(|error| {
        let is_overflow = matches!(error.kind(), ErrorKind::CastOverflow | ErrorKind::OutOfRange);
        if !is_overflow || !values.data_type().is_numeric() {
            return error;
        }
        Error::new(
            "CAST_OVERFLOW_IN_TABLE_INSERT",
            format!("The column `{column}` cannot take this value. {}", error.message),
        )
        .help("Give the column a wider type, or use try_cast to store NULL instead.")
    })
}

pub fn check(from: &DataType, to: &DataType) -> Result<()> {
    if is_possible(from, to) {
        return Ok(());
    }
    let message = format!("{} cannot be cast to {}.", sql_name(from), sql_name(to));
    let by_function = |help| Error::new("DATATYPE_MISMATCH.CAST_WITH_FUNC_SUGGESTION", &message).help(help);
    Err(match (from, to) {
        (Date32, _) if to.is_numeric() => by_function("unix_date gives the days since 1970."),
        (_, Date32) if from.is_numeric() => by_function("date_from_unix_date takes the days since 1970."),
        (Boolean, Timestamp(_, Some(_)))
        | (Timestamp(_, Some(_)) | Date32, Boolean)
        | (Int8 | Int16 | Int32 | Int64, Binary) => Error::new("DATATYPE_MISMATCH.CAST_WITH_CONF_SUGGESTION", message),
        _ => Error::new("DATATYPE_MISMATCH.CAST_WITHOUT_SUGGESTION", message),
    })
}

fn is_possible(from: &DataType, to: &DataType) -> bool {
    let is_exact = |data_type| types::digits(data_type).is_some();
    match (from, to) {
        _ if from == to => true,
        (Null, _) | (_, Utf8) => true,
        (&VARIANT, _) => *to != Null && variant::can_hold(to, true),
        (_, &VARIANT) => variant::can_hold(from, false),
        (Utf8, _) => !to.is_nested() && *to != Null,
        (Boolean | Timestamp(_, Some(_)), number) | (number, Boolean | Timestamp(_, Some(_)))
            if number.is_numeric() =>
        {
            true
        }
        (List(from), List(to)) => is_possible(from.data_type(), to.data_type()),
        (Struct(from), Struct(to)) => {
            from.len() == to.len()
                && from.iter().zip(to).all(|(from, to)| is_possible(from.data_type(), to.data_type()))
        }
        (Map(from, _), Map(to, _)) => is_possible(from.data_type(), to.data_type()),
        (Duration(_), Duration(_)) => true,
        _ if is_interval(from) || is_interval(to) => is_exact(from) || is_exact(to),
        _ => (from.is_numeric() && to.is_numeric()) || (is_datetime(from) && is_datetime(to)),
    }
}

/// Casts one value between types that [`check`] allows.
pub fn convert(value: &Value, from: &DataType, to: &DataType) -> Result<Value> {
    Ok(match (from, to) {
        _ if value.is_null() || from == to => value.clone(),
        (&VARIANT, _) => Variant::decode(value.bytes())?.cast(to, true)?,
        (_, &VARIANT) => Variant::of(value, from)?.encode()?,
        (_, Utf8) => text(value, from)?.into(),
        (Utf8, _) => parse(value.text(), to)?,
        (List(from), List(to)) | (Map(from, _), Map(to, _)) => {
            value.list().iter().map(|item| convert(item, from.data_type(), to.data_type())).collect::<Result<_>>()?
        }
        (Struct(from), Struct(to)) => {
            let fields = value.list().iter().zip(from.iter().zip(to));
            fields.map(|(field, (from, to))| convert(field, from.data_type(), to.data_type())).collect::<Result<_>>()?
        }
        (Date32, Timestamp(..)) => zone_of(to).instant(calendar::midnight(value.int())?).into(),
        (Timestamp(..), Date32) => zone_of(from).local(value.int()).div_euclid(DAY).into(),
        (Timestamp(_, Some(_)), Timestamp(_, None)) => zone_of(from).local(value.int()).into(),
        (Timestamp(_, None), Timestamp(_, Some(_))) => zone_of(to).instant(value.int()).into(),
        (Duration(_), &DAYS) => (value.int() / DAY * DAY).into(),
        (Timestamp(..), Timestamp(..)) | (Duration(_), Duration(_)) => value.clone(),
        (Boolean, _) => convert(&i64::from(value.is_true()).into(), &Int32, to)?,
        (_, Boolean) => (value.exact() != 0 || value.float() != 0.0).into(),
        (Timestamp(..), _) if to.is_integer() => convert(&value.int().div_euclid(SECOND).into(), &Int64, to)?,
        (&DAYS, _) => convert(&(value.int() / DAY).into(), &Int64, to)?,
        (&YEAR_MONTH, _) => convert(value, &Int64, to)?,
        (Timestamp(..) | Duration(_), _) => convert(&Value::Decimal(value.exact()), &Decimal128(20, 6), to)?,
        _ => convert_number(value, from, to)?,
    })
}

fn convert_number(value: &Value, from: &DataType, to: &DataType) -> Result<Value> {
    let exact = || match value {
        Value::Float(float) => Exact::from_float(*float),
        _ => Some(Exact::new(value.exact(), types::scale(from))),
    };
    let whole = |scale| exact()?.rescale(scale, Rounding::TowardZero)?.digits.to_i128();
    let integer = match (value, to) {
        (_, Float32 | Float64) => {
            let float = if from.is_decimal() { exact().map_or(0.0, Exact::to_float) } else { value.float() };
            return Ok(if *to == Float32 { f64::from(float as f32) } else { float }.into());
        }
        (_, Decimal128(..)) => return Ok(exact().map(|exact| exact.fit(to)).transpose()?.map(Value::Decimal).into()),
        (_, &DAYS) => whole(0).and_then(|days| days.checked_mul(DAY.into())),
        (_, Timestamp(..) | Duration(_)) => whole(6),
        (Value::Int(int), _) => Some((*int).into()),
        (Value::Float(float), _) => float.is_finite().then_some(*float as i128),
        _ => whole(0),
    };
    integer.and_then(|integer| number::fit_integer(integer, to)).map(Value::Int).ok_or_else(|| {
        let number = text(value, from).unwrap_or_default();
        Error::new("CAST_OVERFLOW", format!("The {} {number} is out of the range of {}.", sql_name(from), sql_name(to)))
            .help("Cast to a wider type, or use try_cast to get NULL instead.")
    })
}

fn parse(typed: &str, to: &DataType) -> Result<Value> {
    let text = typed.trim_matches(|character: char| character <= ' ');
    let value = match to {
        Binary => Some(Value::Bytes(typed.as_bytes().to_vec())),
        Boolean => match text.to_lowercase().as_str() {
            "t" | "true" | "y" | "yes" | "1" => Some(true.into()),
            "f" | "false" | "n" | "no" | "0" => Some(false.into()),
            _ => None,
        },
        Float32 | Float64 => {
            let digits = text.strip_suffix(['d', 'D', 'f', 'F']).filter(|digits| Exact::parse(digits).is_some());
            let digits = digits.unwrap_or(text);
            if *to == Float32 { digits.parse::<f32>().map(f64::from) } else { digits.parse() }.ok().map(Value::Float)
        }
        Decimal128(..) => match Exact::parse(text) {
            Some(exact) if exact.fit(&Decimal128(38, 0)).is_err() => {
                return Err(Error::new(
                    "NUMERIC_OUT_OF_SUPPORTED_RANGE",
                    format!("{text:.200} has more than a decimal's 38 digits."),
                ));
            }
            exact => exact.map(|exact| exact.fit(to)).transpose()?.map(Value::Decimal),
        },
        Date32 => calendar::parse_date(text).map(Value::Int),
        Timestamp(_, zoned) => calendar::parse_timestamp(text).map(|(local, named)| {
            named.filter(|_| zoned.is_some()).unwrap_or_else(|| zone_of(to)).instant(local).into()
        }),
        _ if is_interval(to) => return Err(Error::unsupported("casting a string to an interval")),
        _ => text.parse().ok().and_then(|integer| number::fit_integer(integer, to)).map(Value::Int),
    };
    value.ok_or_else(|| {
        let shown: String = typed.chars().take(200).collect();
        Error::new("CAST_INVALID_INPUT", format!("The string '{shown}' cannot be read as {}.", sql_name(to))).help(
            match to {
                Date32 | Timestamp(..) => {
                    "Write it as 2026-01-05 or 2026-01-05 09:30:00, or use try_cast to get NULL instead."
                }
                _ => "Correct the value, or use try_cast to get NULL instead.",
            },
        )
    })
}

/// A value cast to a string.
pub fn text(value: &Value, data_type: &DataType) -> Result<String> {
    spell(value, data_type, false)
}

/// Each value as PySpark's `show` prints it.
pub(crate) fn shown(values: &ArrayRef) -> Result<Vec<String>> {
    let data_type = types::canonical(values.data_type());
    Value::read(&arrow::compute::cast(values, &data_type)?)?
        .iter()
        .map(|value| spell(value, &data_type, true))
        .collect()
}

fn spell(value: &Value, data_type: &DataType, is_shown: bool) -> Result<String> {
    let text = |value: &Value, data_type: &DataType| spell(value, data_type, is_shown);
    let joined = |item: &dyn Fn(usize, &Value) -> Result<String>| -> Result<String> {
        Ok(value.list().iter().enumerate().map(|(at, value)| item(at, value)).collect::<Result<Vec<_>>>()?.join(", "))
    };
    Ok(match (value, data_type) {
        (Value::Null, _) => if is_shown { "NULL" } else { "null" }.to_owned(),
        (Value::Bool(truth), _) => truth.to_string(),
        (Value::Int(days), Date32) => calendar::date_text(*days)?,
        (Value::Int(micros), Timestamp(..)) => calendar::timestamp_text(zone_of(data_type).local(*micros))?,
        (Value::Int(amount), _) if is_interval(data_type) => super::interval::Interval::of(*amount, data_type).text(),
        (Value::Int(int), _) => int.to_string(),
        (Value::Decimal(digits), _) => Exact::new(*digits, types::scale(data_type)).text(),
        (Value::Float(float), _) => number::float_text(*float, data_type),
        (_, &VARIANT) => super::variant_casts::variant_text(value.bytes())?,
        (Value::Bytes(bytes), _) if is_shown => {
            format!("[{}]", bytes.iter().map(|byte| format!("{byte:02X}")).collect::<Vec<_>>().join(" "))
        }
        (Value::Text(_) | Value::Bytes(_), _) => String::from_utf8_lossy(value.bytes()).into_owned(),
        (_, List(element)) => format!("[{}]", joined(&|_, item| text(item, element.data_type()))?),
        (_, Struct(fields)) => {
            format!("{{{}}}", joined(&|at, item| text(item, fields.get(at).map_or(&Null, |field| field.data_type())))?)
        }
        _ => {
            let (keys, values) = entry_types(data_type).unwrap_or((&Null, &Null));
            let entry =
                |_, entry: &Value| Ok(format!("{} -> {}", text(entry.item(0), keys)?, text(entry.item(1), values)?));
            format!("{{{}}}", joined(&entry)?)
        }
    })
}
