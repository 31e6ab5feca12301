//! Durations in table properties, such as `interval 7 days`.

use crate::{
    Error, Result,
    time::{DAY, HOUR, MINUTE, Millis, SECOND, WEEK},
};

const EXAMPLE: &str = "Write a number and a unit from seconds to weeks, such as 'interval 30 days'.";

/// As `deltalake` reads one: `interval`, one whole number and one unit, in lower case.
pub fn parse_strictly(text: &str) -> Option<Millis> {
    let ["interval", number, unit, ..] = text.split_whitespace().collect::<Vec<_>>()[..] else { return None };
    parse(&format!("{number} {unit}")).ok().filter(|_| number.parse::<u64>().is_ok() && unit == unit.to_lowercase())
}

/// The word `interval` is optional, case is free, and units add up.
pub fn parse(text: &str) -> Result<Millis> {
    let lower = text.trim().to_lowercase();
    if lower.is_empty() {
        return Err(Error::new("DELTA_INVALID_CALENDAR_INTERVAL_EMPTY", "A duration cannot be empty.").help(EXAMPLE));
    }
    let invalid = || Error::new("DELTA_INVALID_INTERVAL", format!("'{text}' is not a duration.")).help(EXAMPLE);
    let mut words = lower.strip_prefix("interval ").unwrap_or(&lower).split_whitespace();
    // Spark keeps months, days and the rest apart, and Delta checks the sign of each.
    let (mut months, mut days, mut rest) = (0.0, 0.0, 0.0);
    while let Some(first) = words.next() {
        let number = if matches!(first, "+" | "-") {
            format!("{first}{}", words.next().ok_or_else(invalid)?)
        } else {
            first.to_owned()
        };
        let unit = words.next().ok_or_else(invalid)?;
        let unit = unit.strip_suffix('s').unwrap_or(unit);
        let plain = number
            .chars()
            .all(|digit| digit.is_ascii_digit() || "+-".contains(digit) || (digit == '.' && unit == "second"));
        let amount = number.parse::<f64>().ok().filter(|_| plain).ok_or_else(invalid)?;
        match unit {
            "year" => months += amount * 12.0,
            "month" => months += amount,
            "week" => days += amount * (WEEK / DAY) as f64,
            "day" => days += amount,
            "hour" => rest += amount * HOUR as f64,
            "minute" => rest += amount * MINUTE as f64,
            "second" => rest += amount * SECOND as f64,
            "millisecond" => rest += amount,
            "microsecond" => rest += amount / 1000.0,
            _ => return Err(invalid()),
        }
    }
    if days.abs() > f64::from(i32::MAX) || rest.abs() > (i64::MAX / 1000) as f64 {
        return Err(invalid());
    }
    if months != 0.0 {
        let message = format!("'{text}' counts months or years, which have no fixed length.");
        return Err(
            Error::new("LAB_INVALID_PROPERTY_VALUE", message).help("Count days: a year is 'interval 365 days'.")
        );
    }
    if days < 0.0 || rest < 0.0 {
        return Err(Error::new("LAB_INVALID_PROPERTY_VALUE", format!("'{text}' is a negative duration.")).help(EXAMPLE));
    }
    Ok(days as Millis * DAY + rest as Millis)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_that_spark_takes() {
        for (text, length) in
            [("2 weeks", 14 * DAY), ("INTERVAL 1 DAY 12 HOURS", 36 * HOUR), ("1.5 seconds", 1500), ("0 months", 0)]
        {
            assert_eq!(parse(text), Ok(length), "{text}");
        }
    }

    #[test]
    fn spellings_that_it_cannot_read() {
        for text in ["30", "interval", "1.5 days", "7days", "1e3 days", "99999999999 weeks"] {
            assert_eq!(parse(text).unwrap_err().class, "DELTA_INVALID_INTERVAL", "{text}");
        }
    }
}
