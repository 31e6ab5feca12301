//! Functions of dates and timestamps.

use arrow::datatypes::DataType;
use chrono::{Datelike, NaiveDate, NaiveDateTime, Timelike};

use super::{
    arithmetic::integer,
    call,
    definition::{Call, Function, Kind::*, by_row, custom},
    number_formats, time_patterns,
};
use crate::{
    Error, Result,
    columnar::{
        types::{timestamp, timestamp_ntz},
        zone::Zone,
    },
    sql::{
        run::Row,
        typed::Typed,
        values::{
            Value,
            calendar::{self, DAY, HOUR, MINUTE, SECOND, midnight, zone_of},
            types::{self, DAY_TIME, YEAR_MONTH},
        },
    },
};

const USUAL_PATTERN: &[&str] = &["yyyy-MM-dd HH:mm:ss"];

pub const FUNCTIONS: &[Function] = &[
    by_row("year", &[Date], Int, |row| Ok(date(row)?.year().into())),
    by_row("quarter", &[Date], Int, |row| Ok(date(row)?.quarter().into())),
    by_row("month", &[Date], Int, |row| Ok(date(row)?.month().into())),
    by_row("day, dayofmonth", &[Date], Int, |row| Ok(date(row)?.day().into())),
    by_row("dayofyear", &[Date], Int, |row| Ok(date(row)?.ordinal().into())),
    by_row("dayofweek", &[Date], Int, |row| Ok(date(row)?.weekday().number_from_sunday().into())),
    by_row("weekday", &[Date], Int, |row| Ok(date(row)?.weekday().num_days_from_monday().into())),
    by_row("weekofyear", &[Date], Int, |row| Ok(date(row)?.iso_week().week().into())),
    by_row("year of week", &[Date], Int, |row| Ok(date(row)?.iso_week().year().into())),
    by_row("dayname", &[Date], Text, |row| name_in_date(row, "E")),
    by_row("monthname", &[Date], Text, |row| name_in_date(row, "MMM")),
    by_row("hour", &[Time], Int, |row| Ok(time(row)?.hour().into())),
    by_row("minute", &[Time], Int, |row| Ok(time(row)?.minute().into())),
    by_row("second", &[Time], Int, |row| Ok(time(row)?.second().into())),
    custom("extract", &[Text, Any], extract).shown("extract({0} FROM {1})"),
    custom("date_part, datepart", &[Text, Any], extract),
    custom("date_add, dateadd", &[Date, Integer], |call| add_days(call, 1)).shown("date_add({*})"),
    custom("date_sub", &[Date, Integer], |call| add_days(call, -1)),
    by_row("datediff, date_diff", &[Date, Date], Int, |row| Ok((row.int(0) - row.int(1)).into())),
    by_row("add_months", &[Date, Int], Date, |row| {
        Ok((calendar::add_months(midnight(row.int(0))?, row.int(1))? / DAY).into())
    }),
    by_row("months_between", &[Time, Time, Bool], Double, months_between).defaults(&["true"]),
    by_row("last_day", &[Date], Date, |row| Ok((row.int(0) + days_left_in_month(date(row)?)).into())),
    by_row("next_day", &[Date, Text], Date, next_day),
    by_row("trunc", &[Date, Text], Date, |row| {
        let is_coarse = matches!(unit(row.text(1)), Some(Unit::Months(_) | Unit::Week));
        Ok(truncate(midnight(row.int(0))?, row.text(1))?.filter(|_| is_coarse).map(|start| start / DAY).into())
    }),
    by_row("date_trunc", &[Text, Time], Time, truncate_time),
    custom("timestampadd", &[Text, Long, Time], |call| {
        let returns = call.data_type(2).clone();
        call.by_row(returns, |row| add_units(row.int(2), known_unit(row.text(0))?, row.int(1), &zone_of(row.returns)))
    }),
    by_row("timestampdiff", &[Text, Time, Time], Long, units_between),
    by_row("date_format", &[Time, Text], Text, |row| {
        let zone = zone_of(row.data_type(0));
        time_patterns::format(row.int(0), &zone, row.text(1)).map(Value::Text)
    }),
    custom("to_char, to_varchar", &[Any, Text], |written| match types::is_datetime(written.data_type(0)) {
        true => call("date_format", written.arguments),
        false => number_formats::to_char(written),
    })
    .shown(""),
    custom("to_date", &[Any, Text], |call| read_time(call, DataType::Date32)).optional(1),
    custom("to_timestamp, to_timestamp_ltz, try_to_timestamp", &[Any, Text], |call| read_time(call, timestamp()))
        .optional(1),
    custom("to_timestamp_ntz", &[Any, Text], |call| read_time(call, timestamp_ntz())).optional(1),
    custom("unix_timestamp, to_unix_timestamp", &[Any, Text], |call| {
        read_time(call, timestamp())?.cast(&DataType::Int64)
    })
    .defaults(USUAL_PATTERN),
    by_row("from_unixtime", &[Long, Text], Text, |row| {
        time_patterns::format(row.int(0).saturating_mul(SECOND), &Zone::session(), row.text(1)).map(Value::Text)
    })
    .defaults(USUAL_PATTERN),
    by_row("unix_date", &[Date], Int, |row| Ok(row.int(0).into())),
    by_row("unix_seconds", &[Time], Long, |row| Ok(row.instant(0).div_euclid(SECOND).into())),
    by_row("unix_millis", &[Time], Long, |row| Ok(row.instant(0).div_euclid(1000).into())),
    by_row("unix_micros", &[Time], Long, |row| Ok(row.instant(0).into())),
    by_row("date_from_unix_date", &[Int], Date, |row| date(row).map(|_| row.int(0).into())),
    custom("timestamp_seconds", &[Number], |call| call.argument(0)?.cast(&timestamp())),
    by_row("timestamp_millis", &[Integer], Time, |row| add_units(0, Unit::Micros(1000), row.int(0), &Zone::UTC)),
    by_row("timestamp_micros", &[Integer], Time, |row| add_units(0, Unit::Micros(1), row.int(0), &Zone::UTC)),
    by_row("from_utc_timestamp", &[Time, Text], Time, |row| Ok(zone(row.text(1))?.local(row.instant(0)).into())),
    by_row("to_utc_timestamp", &[Time, Text], Time, |row| Ok(zone(row.text(1))?.instant(row.instant(0)).into())),
    custom("convert_timezone", &[Text, Any, Any], convert_timezone).optional(1).shown(""),
    by_row("make_date", &[Int, Int, Int], Date, |row| make_date(row).map(|date| calendar::days(date).into())),
    by_row(
        "make_timestamp, try_make_timestamp, make_timestamp_ltz, try_make_timestamp_ltz",
        &[Int, Int, Int, Int, Int, Double, Text],
        Time,
        make_timestamp,
    )
    .optional(1),
    custom("make_timestamp_ntz, try_make_timestamp_ntz", &[Int, Int, Int, Int, Int, Double], |call| {
        call.by_row(timestamp_ntz(), make_timestamp)
    }),
    custom("make_ym_interval", &[Int, Int], |call| {
        call.by_row(YEAR_MONTH, |row| integer((12 * row.int(0) + row.int(1)).into(), row.returns))
    })
    .defaults(&["0", "0"]),
    custom("make_dt_interval", &[Int, Int, Int, Double], |call| {
        call.by_row(DAY_TIME, |row| {
            let whole: i128 = [DAY, HOUR, MINUTE]
                .iter()
                .zip(&row.values)
                .map(|(size, count)| i128::from(*size) * count.exact())
                .sum();
            integer(whole + i128::from((row.float(3) * 1e6).round() as i64), row.returns)
        })
    })
    .defaults(&["0", "0", "0", "0.000000"]),
];

fn date(row: &Row) -> Result<NaiveDate> {
    calendar::date(row.int(0))
}

fn time(row: &Row) -> Result<NaiveDateTime> {
    calendar::time(row.local(0))
}

fn name_in_date(row: &Row, pattern: &str) -> Result<Value> {
    time_patterns::format(midnight(row.int(0))?, &Zone::UTC, pattern).map(Value::Text)
}

/// Takes the zone to convert from, which is the session's if it is left out, the zone to convert to, and the time.
fn convert_timezone(mut call: Call) -> Result<Typed> {
    if call.arguments.len() == 2 {
        call.arguments.insert(0, Typed::scalar(Zone::session().name()).named("current_timezone()"));
    }
    let name = format!("convert_timezone({})", super::names(&call.arguments));
    call.coerce(1, Text)?;
    call.cast(2, &timestamp_ntz())?;
    let converted =
        call.by_row(timestamp_ntz(), |row| Ok(zone(row.text(1))?.local(zone(row.text(0))?.instant(row.int(2))).into()));
    Ok(converted?.named(name))
}

fn zone(name: &str) -> Result<Zone> {
    Zone::named(name).ok_or_else(|| {
        Error::new("INVALID_TIMEZONE", format!("'{name}' is not a time zone."))
            .help("Write a place, as in Europe/Oslo, or an offset, as in +01:00.")
    })
}

fn days_left_in_month(date: NaiveDate) -> i64 {
    i64::from(date.num_days_in_month()) - i64::from(date.day())
}

fn add_days(call: Call, sign: i64) -> Result<Typed> {
    if *call.data_type(1) == DataType::Int64 {
        return Err(call.wrong_type(1, "an INT").help("Cast it: CAST(… AS INT)."));
    }
    call.by_row(DataType::Date32, move |row| {
        calendar::date(row.int(0) + sign * row.int(1)).map(|date| calendar::days(date).into())
    })
}

/// Counts a month as 31 days, unless both are the same day of their months, or the last.
fn months_between(row: &Row) -> Result<Value> {
    let (end, start) = (time(row)?, calendar::time(row.local(1))?);
    let months = f64::from((end.year() - start.year()) * 12 + end.month() as i32 - start.month() as i32);
    if end.day() == start.day() || [end, start].iter().all(|time| days_left_in_month(time.date()) == 0) {
        return Ok(months.into());
    }
    let seconds = |time: NaiveDateTime| f64::from(time.day() * 86_400 + time.num_seconds_from_midnight());
    let exact = months + (seconds(end) - seconds(start)) / (31.0 * 86_400.0);
    Ok(if row.value(2).is_true() { (exact * 1e8).round() / 1e8 } else { exact }.into())
}

fn next_day(row: &Row) -> Result<Value> {
    let asked = row.text(1).to_lowercase();
    let is_meant = |name: &&str| name.to_lowercase().starts_with(&asked) && [2, 3, name.len()].contains(&asked.len());
    let wanted = time_patterns::WEEKDAYS.iter().position(is_meant);
    let wanted = wanted
        .ok_or_else(|| Error::new("ILLEGAL_DAY_OF_WEEK", format!("'{}' is not a day of the week.", row.text(1))))?;
    Ok((row.int(0) + 1 + (wanted as i64 + 6 - i64::from(date(row)?.weekday().num_days_from_monday())) % 7).into())
}

#[derive(Clone, Copy)]
enum Unit {
    Months(i64),
    Week,
    Micros(i64),
}

fn unit(name: &str) -> Option<Unit> {
    Some(match name.to_uppercase().as_str() {
        "YEAR" | "YYYY" | "YY" => Unit::Months(12),
        "QUARTER" => Unit::Months(3),
        "MONTH" | "MON" | "MM" => Unit::Months(1),
        "WEEK" => Unit::Week,
        "DAY" | "DD" | "DAYOFYEAR" => Unit::Micros(DAY),
        "HOUR" => Unit::Micros(HOUR),
        "MINUTE" => Unit::Micros(MINUTE),
        "SECOND" => Unit::Micros(SECOND),
        "MILLISECOND" => Unit::Micros(1000),
        "MICROSECOND" => Unit::Micros(1),
        _ => return None,
    })
}

fn known_unit(name: &str) -> Result<Unit> {
    unit(name).ok_or_else(|| {
        Error::new("INVALID_PARAMETER_VALUE.DATETIME_UNIT", format!("{name} is not a unit of time here."))
            .help("Write it in the singular, as in DAY.")
    })
}

fn truncate(micros: i64, name: &str) -> Result<Option<i64>> {
    let date = calendar::time(micros)?.date();
    Ok(unit(name).and_then(|unit| match unit {
        Unit::Micros(size) => Some(micros - micros.rem_euclid(size)),
        Unit::Week => Some((calendar::days(date) - i64::from(date.weekday().num_days_from_monday())) * DAY),
        Unit::Months(size) => {
            Some(calendar::days(date.with_day(1)?.with_month0(date.month0() / size as u32 * size as u32)?) * DAY)
        }
    }))
}

fn truncate_time(row: &Row) -> Result<Value> {
    let (zone, start) = (Zone::session(), truncate(row.local(1), row.text(0))?);
    let is_fine = matches!(unit(row.text(0)), Some(Unit::Micros(_)));
    Ok(start.map(|start| if is_fine { zone.instant_near(start, row.instant(1)) } else { zone.instant(start) }).into())
}

fn add_units(start: i64, unit: Unit, count: i64, zone: &Zone) -> Result<Value> {
    match unit {
        Unit::Months(size) => calendar::shift_months(start, count.saturating_mul(size), zone),
        Unit::Week => calendar::shift_micros(start, count.saturating_mul(7 * DAY), zone),
        Unit::Micros(size) => calendar::shift_micros(start, count.saturating_mul(size), zone),
    }
    .map(Value::Int)
}

fn units_between(row: &Row) -> Result<Value> {
    let (start, end) = (calendar::time(row.local(1))?, calendar::time(row.local(2))?);
    let micros = row.local(2).saturating_sub(row.local(1));
    Ok(Value::Int(match known_unit(row.text(0))? {
        Unit::Micros(size) => micros / size,
        Unit::Week => micros / (7 * DAY),
        Unit::Months(size) => {
            let (early, late) = (start.min(end), start.max(end));
            let is_short = (late.day(), late.time()) < (early.day(), early.time());
            let months =
                (late.year() - early.year()) * 12 + late.month() as i32 - early.month() as i32 - i32::from(is_short);
            i64::from(months) / size * micros.signum()
        }
    }))
}

fn extract(mut asked: Call) -> Result<Typed> {
    let (field, source) = (asked.constant(0)?.text().to_uppercase(), asked.argument(1)?);
    let function = match field.as_str() {
        "YEAR" | "YEARS" | "Y" | "YR" | "YRS" => "year",
        "YEAROFWEEK" => "year of week",
        "QUARTER" | "QTR" => "quarter",
        "MONTH" | "MONTHS" | "MON" | "MONS" => "month",
        "WEEK" | "WEEKS" | "W" => "weekofyear",
        "DAY" | "DAYS" | "D" => "day",
        "DAYOFWEEK" | "DOW" => "dayofweek",
        "DAYOFWEEK_ISO" | "DOW_ISO" => return call("+", vec![call("weekday", vec![source])?, Typed::scalar(1)]),
        "DOY" => "dayofyear",
        "HOUR" | "HOURS" | "H" | "HR" | "HRS" => "hour",
        "MINUTE" | "MINUTES" | "M" | "MIN" | "MINS" => "minute",
        "SECOND" | "SECONDS" | "S" | "SEC" | "SECS" => "second",
        _ => "",
    };
    let invalid = || Error::new("INVALID_EXTRACT_FIELD", format!("`{}` has no part called {field}.", source.name));
    let (returns, size, cycle) = match (&source.data_type, function) {
        (_, "") => return Err(invalid()),
        (&YEAR_MONTH, "year") => (DataType::Int32, 12, i64::MAX),
        (&YEAR_MONTH, "month") => (DataType::Int8, 1, 12),
        (DataType::Duration(_), "day") => (DataType::Int32, DAY, i64::MAX),
        (DataType::Duration(_), "hour") => (DataType::Int8, HOUR, 24),
        (DataType::Duration(_), "minute") => (DataType::Int8, MINUTE, 60),
        (DataType::Duration(_), "second") => {
            return asked.by_row(types::decimal(8, 6), |row| Ok(Value::Decimal((row.int(1) % MINUTE).into())));
        }
        (DataType::Duration(_) | &YEAR_MONTH, _) => return Err(invalid()),
        (_, "second") => {
            asked.coerce(1, Time)?;
            return asked.by_row(types::decimal(8, 6), |row| Ok(Value::Decimal(row.int(1).rem_euclid(MINUTE).into())));
        }
        _ => return call(function, vec![source]),
    };
    asked.by_row(returns, move |row| Ok((row.int(1) / size % cycle).into()))
}

/// With a pattern this parses, and without one it casts.
fn read_time(mut asked: Call, to: DataType) -> Result<Typed> {
    if asked.arguments.len() == 1 || types::is_datetime(asked.data_type(0)) {
        let cast = if asked.name.starts_with("try_") { "try_cast" } else { "cast" };
        if to == DataType::Date32 && asked.data_type(0).is_numeric() {
            asked.coerce(0, Text)?;
        }
        return call(cast, vec![asked.argument(0)?, Typed::scalar(types::type_name(&to))]);
    }
    asked.coerce(0, Text)?;
    let read_as = if to == DataType::Date32 { timestamp() } else { to.clone() };
    let read = asked.by_row(read_as, |row| {
        let (local, named) = time_patterns::parse(row.text(0), row.text(1))?;
        let named = named.filter(|_| *row.returns != timestamp_ntz());
        Ok(named.unwrap_or_else(|| zone_of(row.returns)).instant(local).into())
    });
    read?.cast(&to)
}

fn no_such_time() -> Error {
    Error::new("DATETIME_FIELD_OUT_OF_BOUNDS", "These numbers do not make a date or a time on the calendar.")
}

fn make_date(row: &Row) -> Result<NaiveDate> {
    NaiveDate::from_ymd_opt(row.int(0) as i32, row.int(1) as u32, row.int(2) as u32).ok_or_else(no_such_time)
}

fn make_timestamp(row: &Row) -> Result<Value> {
    let minute = make_date(row)?
        .and_hms_opt(row.int(3) as u32, row.int(4) as u32, 0)
        .filter(|_| (0.0..=60.0).contains(&row.float(5)));
    let local = calendar::micros(minute.ok_or_else(no_such_time)?) + (row.float(5) * 1e6).round() as i64;
    Ok(if row.has(6) { zone(row.text(6))? } else { zone_of(row.returns) }.instant(local).into())
}
