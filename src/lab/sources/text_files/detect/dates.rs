//! Dates and times. The order of day and month is taken only from a value that allows just one.

use arrow::datatypes::DataType;
use chrono::{NaiveDate, NaiveTime};

use super::{Cells, Reading, respell};
use crate::columnar::types;

#[derive(Clone, Copy)]
enum Order {
    Ymd,
    Dmy,
    Mdy,
}

const SEPARATORS: [char; 3] = ['-', '/', '.'];

pub fn read(sql_name: &str, cells: &Cells) -> Option<Reading> {
    let [year_first, day_first, month_first] =
        [Order::Ymd, Order::Dmy, Order::Mdy].map(|order| respell(cells, |value| iso(value, order)));
    let values = match (year_first, day_first, month_first) {
        (None, Some(day), Some(month)) if day != month => {
            let is_unclear = |value: &&&str| iso(value, Order::Dmy) != iso(value, Order::Mdy);
            return Some(Reading::Doubtful(ambiguity(sql_name, cells.iter().flatten().find(is_unclear)?)));
        }
        (None, None, None) => {
            let value =
                cells.iter().flatten().next().filter(|_| cells.iter().flatten().all(|it| parts(it).is_some()))?;
            return Some(Reading::Doubtful(format!(
                "values such as {value} look like dates, but fit no one date order with a year of four digits. Give \
                 to_date their pattern."
            )));
        }
        (year, day, month) => year.or(day).or(month)?,
    };
    let has_time = values.iter().flatten().any(|value| value.contains(' '));
    Some(Reading::Typed(if has_time { types::timestamp() } else { DataType::Date32 }, values))
}

fn ambiguity(sql_name: &str, value: &str) -> String {
    let mark = value.matches(SEPARATORS).next().unwrap_or("/");
    let (function, time) = match (value.matches(':').count(), value.ends_with(['M', 'm'])) {
        (0, _) => ("to_date", ""),
        (1, false) => ("to_timestamp", " H:mm"),
        (1, true) => ("to_timestamp", " h:mm a"),
        (_, false) => ("to_timestamp", " H:mm:ss"),
        (_, true) => ("to_timestamp", " h:mm:ss a"),
    };
    format!(
        "its date order is ambiguous: {value} could have the day or the month first. Say which, with \
         {function}({sql_name}, 'd{mark}M{mark}yyyy{time}') or {function}({sql_name}, 'M{mark}d{mark}yyyy{time}')."
    )
}

/// A date's three numbers, and whatever follows them.
fn parts(value: &str) -> Option<([&str; 3], &str)> {
    let (date, time) = value.split_once([' ', 'T']).unwrap_or((value, ""));
    let numbers: [&str; 3] = date.split(SEPARATORS).collect::<Vec<_>>().try_into().ok()?;
    let is_number = |text: &&str| matches!(text.len(), 1 | 2 | 4) && text.bytes().all(|byte| byte.is_ascii_digit());
    let has_year = numbers[0].len() == 4 || numbers[2].len() > 1;
    (has_year && numbers.iter().all(is_number)).then_some((numbers, time.trim()))
}

fn iso(value: &str, order: Order) -> Option<String> {
    let ([first, second, third], time) = parts(value)?;
    let (year, month, day) = match order {
        Order::Ymd => (first, second, third),
        Order::Dmy => (third, second, first),
        Order::Mdy => (third, first, second),
    };
    let date = NaiveDate::from_ymd_opt(
        year.parse().ok().filter(|_| year.len() == 4)?,
        month.parse().ok()?,
        day.parse().ok()?,
    )?;
    let layouts = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S %p", "%I:%M %p"];
    Some(match layouts.iter().find_map(|layout| NaiveTime::parse_from_str(time, layout).ok()) {
        Some(time) => format!("{date} {time}"),
        None if time.is_empty() => date.to_string(),
        // Arrow reads a time with a zone, and refuses anything else.
        None => format!("{date} {time}"),
    })
}
