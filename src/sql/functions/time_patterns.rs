//! Spark's patterns for dates and times, such as `yyyy-MM-dd HH:mm:ss`.

use std::collections::HashMap;

use chrono::{Datelike, NaiveDate, Timelike};

use crate::{Error, Result, columnar::zone::Zone, sql::values::calendar};

#[rustfmt::skip]
const MONTHS: [&str; 12] = [
    "January", "February", "March", "April", "May", "June", "July", "August", "September", "October", "November",
    "December",
];
pub const WEEKDAYS: [&str; 7] = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

enum Part {
    /// A letter, and how many times it is written.
    Field(char, usize),
    Literal(char),
}

fn parts(pattern: &str) -> Result<Vec<Part>> {
    let (mut parts, mut is_quoted, mut characters) = (Vec::new(), false, pattern.chars().peekable());
    let invalid = |class: &str, letter: char| {
        Error::new(class, format!("Spark does not read {letter} as it stands in the pattern '{pattern}'."))
            .help("The usual letters are yyyy-MM-dd HH:mm:ss.SSS. Put other text in single quotes.")
    };
    while let Some(character) = characters.next() {
        match character {
            '\'' if characters.next_if_eq(&'\'').is_none() => is_quoted = !is_quoted,
            // Brackets mark what may be missing, and in a timestamp nothing is.
            '[' | ']' if !is_quoted => {}
            _ if is_quoted || !character.is_ascii_alphabetic() => parts.push(Part::Literal(character)),
            letter => {
                let width = 1 + std::iter::from_fn(|| characters.next_if_eq(&letter)).count();
                let widest = match letter {
                    'S' => 9,
                    'y' => 6,
                    'X' | 'x' | 'Z' => 5,
                    'M' | 'L' | 'E' | 'Q' | 'q' | 'z' => 4,
                    'D' | 'G' => 3,
                    'd' | 'H' | 'h' | 'k' | 'K' | 'm' | 's' | 'V' => 2,
                    'a' => 1,
                    'F' | 'O' => return Err(Error::unsupported(format!("{letter} in a date pattern"))),
                    'Y' | 'w' | 'W' | 'u' => 0,
                    _ => return Err(invalid("INVALID_DATETIME_PATTERN.ILLEGAL_CHARACTER", letter)),
                };
                if width > widest {
                    return Err(invalid("INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_PATTERN_RECOGNITION", letter));
                }
                parts.push(Part::Field(letter, width));
            }
        }
    }
    Ok(parts)
}

fn name(names: &[&'static str], index: usize, width: usize) -> &'static str {
    let whole = names.get(index).copied().unwrap_or_default();
    whole.get(..3).filter(|_| width < 4).unwrap_or(whole)
}

pub fn format(instant: i64, zone: &Zone, pattern: &str) -> Result<String> {
    let (time, offset, mut text) = (calendar::time(zone.local(instant))?, zone.offset(instant), String::new());
    for part in parts(pattern)? {
        let (letter, width) = match part {
            Part::Field(letter, width) => (letter, width),
            Part::Literal(character) => {
                text.push(character);
                continue;
            }
        };
        let padded = |number: u32| format!("{number:0width$}");
        text += &match (letter, width) {
            ('y', 2) => padded(time.year().unsigned_abs() % 100),
            ('y', _) => format!("{:0width$}", time.year()),
            ('M' | 'L', 3..) => name(&MONTHS, time.month0() as usize, width).to_owned(),
            ('M' | 'L', _) => padded(time.month()),
            ('Q' | 'q', 3) => format!("Q{}", time.quarter()),
            ('Q' | 'q', 4) => format!("{} quarter", name(&["1st", "2nd", "3rd", "4th"], time.month0() as usize / 3, 3)),
            ('Q' | 'q', _) => padded(time.quarter()),
            ('E', _) => name(&WEEKDAYS, time.weekday().num_days_from_monday() as usize, width).to_owned(),
            ('d', _) => padded(time.day()),
            ('D', _) => padded(time.ordinal()),
            ('H', _) => padded(time.hour()),
            ('k', _) => padded((time.hour() + 23) % 24 + 1),
            ('K', _) => padded(time.hour() % 12),
            ('h', _) => padded(time.hour12().1),
            ('m', _) => padded(time.minute()),
            ('s', _) => padded(time.second()),
            ('S', _) => format!("{:09}", time.nanosecond()).chars().take(width).collect(),
            ('a', _) => if time.hour12().0 { "PM" } else { "AM" }.to_owned(),
            ('G', _) => if time.year() > 0 { "AD" } else { "BC" }.to_owned(),
            ('X', _) | ('Z', 5) if offset == 0 => "Z".to_owned(),
            ('Z', 4) if offset == 0 => "GMT".to_owned(),
            ('Z', 4) => format!("GMT{}", calendar::offset_text(offset, ":")),
            ('X' | 'x', 1) => calendar::offset_text(offset, ":").trim_end_matches(":00").replace(':', ""),
            ('X' | 'x', 3 | 5) | ('Z', 5) => calendar::offset_text(offset, ":"),
            ('X' | 'x' | 'Z', _) => calendar::offset_text(offset, ""),
            ('z', _) if zone.name() != "UTC" => return Err(Error::unsupported("z in a date pattern, except in UTC")),
            _ => zone.name().to_owned(),
        };
    }
    Ok(text)
}

/// The time on the clock, and the zone that the text names, if any.
pub fn parse(text: &str, pattern: &str) -> Result<(i64, Option<Zone>)> {
    if pattern.contains('[') {
        return Err(Error::unsupported("reading a date by a pattern with optional sections"));
    }
    let parts = parts(pattern)?;
    let mut scanner = TimeScanner { rest: text, fields: HashMap::new(), zone: None };
    let time = parts.iter().try_for_each(|part| scanner.read(part)).and_then(|()| scanner.time());
    time.ok_or_else(|| {
        Error::new("CANNOT_PARSE_TIMESTAMP", format!("'{text}' does not fit the pattern '{pattern}'."))
            .help("try_to_timestamp gives NULL there instead.")
    })
}

struct TimeScanner<'a> {
    rest: &'a str,
    fields: HashMap<char, u32>,
    zone: Option<&'a str>,
}

impl<'a> TimeScanner<'a> {
    fn read(&mut self, part: &Part) -> Option<()> {
        let (letter, width) = match *part {
            Part::Field(letter, width) => (if letter == 'L' { 'M' } else { letter }, width),
            Part::Literal(character) => return self.rest.strip_prefix(character).map(|rest| self.rest = rest),
        };
        let value = match (letter, width) {
            ('M', 3..) => self.one_of(&MONTHS, width)? + 1,
            ('E', _) => self.one_of(&WEEKDAYS, width)?,
            ('a', _) => self.one_of(&["AM", "PM"], 4)?,
            ('S', _) => calendar::parse_fraction(self.digits(1, width)?)? as u32,
            ('y', 2) => 2000 + self.digits(2, 2)?.parse::<u32>().ok()?,
            ('X' | 'x' | 'Z' | 'z' | 'V', _) => {
                self.zone = self.take(self.rest.find(' ').unwrap_or(self.rest.len()));
                0
            }
            ('y' | 'D', _) => self.digits(width, width.max(if letter == 'y' { 4 } else { 3 }))?.parse().ok()?,
            _ => self.digits(width, 2)?.parse().ok()?,
        };
        self.fields.insert(letter, value);
        Some(())
    }

    fn take(&mut self, length: usize) -> Option<&'a str> {
        let (taken, rest) = self.rest.split_at_checked(length)?;
        self.rest = rest;
        Some(taken)
    }

    fn digits(&mut self, least: usize, most: usize) -> Option<&'a str> {
        self.take(
            Some(self.rest.bytes().take(most).take_while(u8::is_ascii_digit).count())
                .filter(|count| *count >= least)?,
        )
    }

    fn one_of(&mut self, names: &[&'static str], width: usize) -> Option<u32> {
        let is_next = |name: &str| self.rest.get(..name.len()).is_some_and(|next| next.eq_ignore_ascii_case(name));
        let index = (0..names.len()).find(|index| is_next(name(names, *index, width)))?;
        self.take(name(names, index, width).len()).map(|_| index as u32)
    }

    fn time(&self) -> Option<(i64, Option<Zone>)> {
        let field = |letter, default| self.fields.get(&letter).copied().unwrap_or(default);
        let date = match self.fields.get(&'D') {
            Some(ordinal) => NaiveDate::from_yo_opt(field('y', 1970) as i32, *ordinal),
            None => NaiveDate::from_ymd_opt(field('y', 1970) as i32, field('M', 1), field('d', 1)),
        };
        let half_day = Some(field('h', field('K', 0))).filter(|hour| *hour <= 12)? % 12 + 12 * field('a', 0);
        let time = date?.and_hms_micro_opt(
            field('H', field('k', half_day) % 24),
            field('m', 0),
            field('s', 0),
            field('S', 0),
        )?;
        let local = self.rest.is_empty().then(|| calendar::micros(time))?;
        Some((local, self.zone.map_or(Some(None), |name| Zone::named(name).map(Some))?))
    }
}
