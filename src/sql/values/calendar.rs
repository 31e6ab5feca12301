//! Dates in days and timestamps in microseconds, both since 1970.

use arrow::datatypes::DataType;
use chrono::{DateTime, Datelike, Months, NaiveDate, NaiveDateTime, Timelike};

use crate::{Error, Result, columnar::zone::Zone};

pub const SECOND: i64 = 1_000_000;
pub const MINUTE: i64 = 60 * SECOND;
pub const HOUR: i64 = 60 * MINUTE;
pub const DAY: i64 = 24 * HOUR;

pub fn overflow() -> Error {
    Error::new("DATETIME_OVERFLOW", "This date or time is too far from the present to hold.")
}

pub fn time(micros: i64) -> Result<NaiveDateTime> {
    DateTime::from_timestamp_micros(micros).map(|time| time.naive_utc()).ok_or_else(overflow)
}

pub fn midnight(days: i64) -> Result<i64> {
    days.checked_mul(DAY).ok_or_else(overflow)
}

pub fn date(days: i64) -> Result<NaiveDate> {
    Ok(time(midnight(days)?)?.date())
}

pub fn micros(time: NaiveDateTime) -> i64 {
    time.and_utc().timestamp_micros()
}

pub fn days(date: NaiveDate) -> i64 {
    micros(date.into()) / DAY
}

/// A day that the later month lacks becomes its last.
pub fn add_months(start: i64, months: i64) -> Result<i64> {
    let (start, step) = (time(start)?, Months::new(u32::try_from(months.unsigned_abs()).map_err(|_| overflow())?));
    let end = if months < 0 { start.checked_sub_months(step) } else { start.checked_add_months(step) };
    end.map(micros).ok_or_else(overflow)
}

pub fn date_text(days: i64) -> Result<String> {
    let date = date(days)?;
    let year =
        if (0..=9999).contains(&date.year()) { format!("{:04}", date.year()) } else { format!("{:+05}", date.year()) };
    Ok(format!("{year}-{:02}-{:02}", date.month(), date.day()))
}

pub fn timestamp_text(micros: i64) -> Result<String> {
    let (time, day) = (time(micros)?, date_text(micros.div_euclid(DAY))?);
    Ok(format!("{day} {:02}:{:02}:{:02}{}", time.hour(), time.minute(), time.second(), fraction_text(micros)))
}

/// The part of a second, with its point and no trailing zeros.
pub fn fraction_text(micros: i64) -> String {
    format!(".{:06}", micros.rem_euclid(SECOND)).trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// Reads the digits after a point as microseconds.
pub fn parse_fraction(digits: &str) -> Option<i64> {
    let padded: String = digits.chars().chain(std::iter::repeat('0')).take(6).collect();
    digits.bytes().all(|byte| byte.is_ascii_digit()).then(|| padded.parse().ok())?
}

fn field(digits: &str, lengths: std::ops::RangeInclusive<usize>) -> Option<u32> {
    (lengths.contains(&digits.len()) && digits.bytes().all(|byte| byte.is_ascii_digit()))
        .then(|| digits.parse().ok())?
}

/// Reads `2026`, `2026-1` or `2026-01-05`. A whole date may be followed by a space or a `T`, and the rest.
fn split_date(text: &str) -> Option<(NaiveDate, Option<&str>)> {
    let (day, rest) = text.split_once([' ', 'T']).map_or((text, None), |(day, rest)| (day, Some(rest)));
    let mut fields = day.strip_prefix(['-', '+']).unwrap_or(day).splitn(3, '-');
    let year = field(fields.next()?, 4..=7)? as i32 * if day.starts_with('-') { -1 } else { 1 };
    let mut next = || fields.next().map_or(rest.is_none().then_some(1), |digits| field(digits, 1..=2));
    Some((NaiveDate::from_ymd_opt(year, next()?, next()?)?, rest))
}

pub fn parse_date(text: &str) -> Option<i64> {
    split_date(text.trim()).map(|(date, _)| days(date))
}

/// The time on the clock, and the zone that the text names, if any.
pub fn parse_timestamp(text: &str) -> Option<(i64, Option<Zone>)> {
    let (date, rest) = split_date(text.trim())?;
    let rest = rest.unwrap_or("0");
    let end =
        rest.find(|character: char| !character.is_ascii_digit() && !":.".contains(character)).unwrap_or(rest.len());
    let (clock, zone_name) = rest.split_at_checked(end)?;
    let (clock, fraction) = clock.split_once('.').unwrap_or((clock, ""));
    if clock.split(':').count() < 3 && !(zone_name.is_empty() && fraction.is_empty()) {
        return None;
    }
    let mut fields = clock.splitn(3, ':');
    let mut next = || fields.next().map_or(Some(0), |digits| field(digits, 1..=2));
    let local = micros(date.and_hms_opt(next()?, next()?, next()?)?) + parse_fraction(fraction)?;
    Some((local, if zone_name.is_empty() { None } else { Some(Zone::named(zone_name.trim())?) }))
}

/// The zone in which a value of this type has its date and time. A `TIMESTAMP_NTZ` holds them as they are.
pub fn zone_of(data_type: &DataType) -> Zone {
    if matches!(data_type, DataType::Timestamp(_, Some(_))) { Zone::session() } else { Zone::UTC }
}

/// Moves a timestamp by months, and keeps its time of day.
pub fn shift_months(start: i64, months: i64, zone: &Zone) -> Result<i64> {
    Ok(zone.instant_near(add_months(zone.local(start), months)?, start))
}

/// Whole days keep the time of day, even when the clocks change. The rest is time that passes.
pub fn shift_micros(start: i64, amount: i64, zone: &Zone) -> Result<i64> {
    let same_time = zone.instant_near(zone.local(start).saturating_add(amount - amount % DAY), start);
    time(same_time.saturating_add(amount % DAY)).map(micros)
}

/// Such as `+05:30`, with `separator` in place of the colon.
pub fn offset_text(offset: i64, separator: &str) -> String {
    let (sign, minutes) = (if offset < 0 { '-' } else { '+' }, offset.abs() / MINUTE);
    format!("{sign}{:02}{separator}{:02}", minutes / 60, minutes % 60)
}
