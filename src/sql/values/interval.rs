//! Intervals as text.

use arrow::datatypes::DataType;

use super::{
    calendar::{DAY, HOUR, MINUTE, SECOND, fraction_text, parse_fraction},
    types::{DAY_TIME, DAYS, YEAR_MONTH},
};
use crate::{Error, Result};

const MONTH_UNITS: [(&str, i64); 2] = [("YEAR", 12), ("MONTH", 1)];
const TIME_UNITS: [(&str, i64); 4] = [("DAY", DAY), ("HOUR", HOUR), ("MINUTE", MINUTE), ("SECOND", SECOND)];

/// An amount of months or microseconds, with the range of units that it was written in.
#[derive(Clone, Copy)]
pub struct Interval {
    pub amount: i64,
    units: &'static [(&'static str, i64)],
}

impl Interval {
    pub fn of(amount: i64, data_type: &DataType) -> Self {
        let units: &[_] = match *data_type {
            YEAR_MONTH => &MONTH_UNITS,
            DAYS => &[("DAY", DAY)],
            _ => &TIME_UNITS,
        };
        Self { amount, units }
    }

    /// `kind` is `INTERVAL` for a list of units, or else a range of them.
    pub fn parse(kind: &str, text: &str) -> Result<Self> {
        if kind == "INTERVAL" { Self::parse_units(text) } else { Self::parse_range(text, kind) }
    }

    /// Reads a list such as `1 day 2 hours`.
    pub fn parse_units(text: &str) -> Result<Self> {
        let invalid = || {
            Error::new("INVALID_TYPED_LITERAL", format!("'{text}' is not an interval."))
                .help("Write INTERVAL 7 DAYS, say.")
        };
        let upper = text.to_uppercase();
        let words: Vec<_> = upper.split_whitespace().skip_while(|word| *word == "INTERVAL").collect();
        let (mut amount, mut named) = (0_i64, Vec::new());
        for pair in words.chunks(2) {
            let [count, unit] = pair else { return Err(invalid()) };
            let (name, size) = match unit.trim_end_matches('S') {
                "WEEK" => ("DAY", 7 * DAY),
                "MILLISECOND" => ("SECOND", 1000),
                "MICROSECOND" => ("SECOND", 1),
                unit => *MONTH_UNITS.iter().chain(&TIME_UNITS).find(|(name, _)| *name == unit).ok_or_else(invalid)?,
            };
            amount = scaled(count, size).and_then(|part| amount.checked_add(part)).ok_or_else(invalid)?;
            named.push(name);
        }
        if named.is_empty() {
            return Err(invalid());
        }
        let units = range(&named).ok_or_else(|| {
            Error::new(
                "LAB_MIXED_INTERVAL",
                "One interval cannot hold both months and days, as months differ in length.",
            )
            .help("Add two intervals in turn.")
        })?;
        Self { amount, units }.checked().ok_or_else(invalid)
    }

    /// Reads `1 02:03` as `DAY TO MINUTE`, or `1-6` as `YEAR TO MONTH`.
    pub fn parse_range(text: &str, names: &str) -> Result<Self> {
        let read = || {
            let units = range(&names.split(" TO ").collect::<Vec<_>>())?;
            let fields: Vec<_> = text.trim().trim_start_matches(['-', '+']).split([' ', ':', '-']).collect();
            let parts = fields.iter().zip(units).map(|(count, (_, size))| scaled(count, *size));
            let amount = parts.into_iter().try_fold(0_i64, |sum, part| sum.checked_add(part?))?;
            let amount = if text.trim().starts_with('-') { -amount } else { amount };
            Self { amount, units }.checked().filter(|_| fields.len() == units.len())
        };
        read().ok_or_else(|| {
            let class = "INVALID_INTERVAL_FORMAT.UNMATCHED_FORMAT_STRING_WITH_NOTICE";
            Error::new(class, format!("'{text}' does not have the form of an INTERVAL {names}."))
        })
    }

    fn checked(self) -> Option<Self> {
        (self.data_type() != YEAR_MONTH || i32::try_from(self.amount).is_ok()).then_some(self)
    }

    /// As in `interval day to hour`.
    pub fn type_name(&self) -> String {
        let ends = self.units.first().into_iter().chain(self.units.last().filter(|_| self.units.len() > 1));
        format!("interval {}", ends.map(|(name, _)| name.to_lowercase()).collect::<Vec<_>>().join(" to "))
    }

    pub fn data_type(&self) -> DataType {
        match self.units.last() {
            Some(("YEAR" | "MONTH", _)) => YEAR_MONTH,
            Some(("DAY", _)) => DAYS,
            _ => DAY_TIME,
        }
    }

    /// How many of its last unit it holds, unless that is the second, which can have a fraction.
    pub fn count(&self) -> Option<i64> {
        self.units.last().filter(|(_, size)| *size != SECOND).map(|(_, size)| self.amount / size)
    }

    /// Such as `INTERVAL '1 02' DAY TO HOUR`.
    pub fn text(&self) -> String {
        let (mut text, mut rest) = (if self.amount < 0 { "-" } else { "" }.to_owned(), self.amount.unsigned_abs());
        for (position, (name, size)) in self.units.iter().enumerate() {
            let count = rest / size.unsigned_abs();
            rest %= size.unsigned_abs();
            text += &match (position, *name) {
                (0, "YEAR" | "MONTH" | "DAY") => count.to_string(),
                (0, _) => format!("{count:02}"),
                (_, "MONTH") => format!("-{count}"),
                (_, "HOUR") => format!(" {count:02}"),
                _ => format!(":{count:02}"),
            };
        }
        let names = match self.units {
            [(first, _), .., (last, _)] => format!("{first} TO {last}"),
            other => other.iter().map(|(name, _)| *name).collect(),
        };
        format!("INTERVAL '{text}{}' {names}", fraction_text(rest as i64))
    }
}

/// The units from the largest of `names` to the smallest, if they are of one family.
fn range(names: &[&str]) -> Option<&'static [(&'static str, i64)]> {
    [MONTH_UNITS.as_slice(), TIME_UNITS.as_slice()].into_iter().find_map(|family| {
        let positions = names.iter().map(|name| family.iter().position(|(unit, _)| unit == name));
        let positions = positions.collect::<Option<Vec<_>>>()?;
        family.get(*positions.iter().min()?..=*positions.iter().max()?)
    })
}

/// Only seconds may have a fraction.
fn scaled(count: &str, size: i64) -> Option<i64> {
    let (whole, fraction) = count.split_once('.').filter(|_| size == SECOND).unwrap_or((count, ""));
    let fraction = parse_fraction(fraction)? * if whole.starts_with('-') { -1 } else { 1 };
    whole.parse::<i64>().ok()?.checked_mul(size)?.checked_add(fraction)
}
