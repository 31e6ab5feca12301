//! Literals and their types: `1` is an INT, `1.0` a DECIMAL and `1e0` a DOUBLE.

use arrow::datatypes::DataType;
use datafusion_common::ScalarValue;
use sqlparser::ast;

use super::Binder;
use crate::{
    Error, Result,
    columnar::{
        types::{timestamp, timestamp_ntz},
        zone::Zone,
    },
    sql::{
        functions,
        syntax::tree,
        typed::Typed,
        values::{
            Value,
            calendar::{self, DAY},
            cast,
            interval::Interval,
            number::{Exact, Rounding},
            types,
        },
    },
};

pub fn literal(value: &ast::ValueWithSpan) -> Result<Typed> {
    match &value.value {
        ast::Value::Number(digits, _) => number(digits),
        ast::Value::SingleQuotedString(text) => Ok(Typed::scalar(text.as_str()).named(text)),
        ast::Value::Boolean(truth) => Ok(Typed::scalar(*truth).named(truth.to_string())),
        ast::Value::HexStringLiteral(digits) => match functions::unhex(digits) {
            Some(bytes) => {
                Ok(Typed::scalar(ScalarValue::Binary(Some(bytes))).named(format!("X'{}'", digits.to_uppercase())))
            }
            None => Err(invalid("X", digits)),
        },
        _ => Ok(Typed::scalar(ScalarValue::Null).named("NULL")),
    }
    .map_err(|error| error.at(tree::span(value.span)))
}

fn number(text: &str) -> Result<Typed> {
    let digits = text.trim_end_matches(|character: char| character.is_ascii_alphabetic());
    let scalar: Option<ScalarValue> = match text.get(digits.len()..).unwrap_or_default() {
        "L" => digits.parse::<i64>().ok().map(Into::into),
        "S" => digits.parse::<i16>().ok().map(Into::into),
        "Y" => digits.parse::<i8>().ok().map(Into::into),
        "F" => digits.parse::<f32>().ok().filter(|float| float.is_finite()).map(Into::into),
        suffix if suffix == "D" || (suffix.is_empty() && digits.contains('E')) => {
            digits.parse::<f64>().ok().filter(|float| float.is_finite()).map(Into::into)
        }
        _ => match (text.parse::<i32>(), text.parse::<i64>()) {
            (Ok(int), _) => return Ok(Typed::scalar(int).named(int.to_string())),
            (_, Ok(long)) => Some(long.into()),
            _ => Some(decimal(digits)?),
        },
    };
    let out_of_range =
        || Error::new("INVALID_NUMERIC_LITERAL_RANGE", format!("The number {text} is outside its type's range."));
    let typed = Typed::scalar(scalar.ok_or_else(out_of_range)?);
    let name = cast::text(&typed.value()?.unwrap_or_default(), &typed.data_type)?;
    Ok(typed.named(name))
}

fn decimal(text: &str) -> Result<ScalarValue> {
    let exact = Exact::parse(text).and_then(|exact| exact.rescale(exact.scale.max(0), Rounding::HalfUp));
    let scalar = exact.and_then(|Exact { digits, scale }| {
        let digits = digits.to_i128()?;
        let precision = (digits.unsigned_abs().checked_ilog10().unwrap_or(0) as i32 + 1).max(scale);
        (precision <= 38).then_some(ScalarValue::Decimal128(Some(digits), precision as u8, scale as i8))
    });
    scalar.ok_or_else(|| {
        Error::new("DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION", "This number has more than a decimal's 38 digits.")
    })
}

impl Binder<'_> {
    /// Such as `DATE '2026-01-05'`.
    pub(super) fn typed_literal(&self, kind: &str, text: &str) -> Result<Typed> {
        let kind = kind.to_uppercase();
        let data_type = match kind.as_str() {
            "DATE" => DataType::Date32,
            "TIMESTAMP" | "TIMESTAMP_LTZ" => timestamp(),
            "TIMESTAMP_NTZ" => timestamp_ntz(),
            _ if kind == "INTERVAL" || kind.contains(" TO ") => {
                let interval = Interval::parse(&kind, text)?;
                let value = Typed::literal(&interval.amount.into(), &interval.data_type())?.named(interval.text());
                return Ok(Typed { interval: Some(interval), ..value });
            }
            _ => {
                return Err(Error::new("UNSUPPORTED_TYPED_LITERAL", format!("{kind} cannot come before a string."))
                    .help(
                        "Only DATE, TIMESTAMP, TIMESTAMP_NTZ, INTERVAL and X can. Is a comma or an operator missing?",
                    ));
            }
        };
        let value = match self.named_instant(text, &data_type) {
            Some(instant) => cast::convert(&instant.into(), &timestamp(), &data_type)?,
            None => cast::convert(&Value::from(text), &DataType::Utf8, &data_type).map_err(|_| invalid(&kind, text))?,
        };
        let name = format!("{} '{}'", types::sql_name(&data_type), cast::text(&value, &data_type)?);
        Ok(Typed::literal(&value, &data_type)?.named(name))
    }

    pub(super) fn now(&self) -> i64 {
        self.outside.now.saturating_mul(calendar::SECOND / 1000)
    }

    fn named_instant(&self, name: &str, data_type: &DataType) -> Option<i64> {
        let zone = Zone::session();
        let midnight = |days_ahead: i64| zone.instant((zone.local(self.now()).div_euclid(DAY) + days_ahead) * DAY);
        match name.trim().to_lowercase().as_str() {
            "epoch" => Some(if *data_type == timestamp() { 0 } else { zone.instant(0) }),
            "now" => Some(self.now()),
            "today" => Some(midnight(0)),
            "yesterday" => Some(midnight(-1)),
            "tomorrow" => Some(midnight(1)),
            _ => None,
        }
    }
}

fn invalid(kind: &str, text: &str) -> Error {
    Error::new("INVALID_TYPED_LITERAL", format!("'{text}' is not a valid {kind} literal."))
}
