//! Numbers with a decimal point or a decimal comma, and with or without marks between their thousands.

use arrow::datatypes::DataType;

use super::{Cells, Reading, respell};
use crate::lab::sources::text_files::infer::fits_double;

const CURRENCIES: [char; 5] = ['$', '€', '£', '¥', '₹'];

/// What comes before a number's fraction.
#[derive(Clone, Copy, PartialEq)]
pub enum Mark {
    Point,
    Comma,
}

impl Mark {
    fn sign(self) -> char {
        if self == Self::Point { '.' } else { ',' }
    }
}

/// The mark that the file's unmistakable numbers use. With none, only commas between values vouch for the point.
pub fn mark_of_file(columns: &[Vec<Option<&str>>], separator: char) -> Option<Mark> {
    let fits = |cells: &Cells, mark| cells.iter().flatten().all(|value| plain(value, mark).is_some());
    let needs = |mark, other| columns.iter().any(|cells| fits(cells, mark) && !fits(cells, other));
    match (needs(Mark::Point, Mark::Comma), needs(Mark::Comma, Mark::Point)) {
        (true, false) => Some(Mark::Point),
        (false, true) => Some(Mark::Comma),
        (false, false) if separator == ',' => {
            let has_comma =
                |cells: &Vec<_>| fits(cells, Mark::Comma) && cells.iter().flatten().any(|it: &&str| it.contains(','));
            (!columns.iter().any(has_comma)).then_some(Mark::Point)
        }
        _ => None,
    }
}

/// Groups of three digits may be a list, an address or a phone number. They are thousands only in a column that also
/// has a fraction.
pub fn read(sql_name: &str, cells: &Cells, mark: Option<Mark>) -> Option<Reading> {
    let marked = cells.iter().flatten().find(|value| value.contains(is_mark));
    let has_fraction = |mark: Mark| cells.iter().flatten().any(|value| value.contains(mark.sign()));
    let reading = |mark| Some((mark, respell(cells, |value| plain(value, mark))?));
    let values = match (reading(Mark::Point), reading(Mark::Comma), marked) {
        (Some((_, values)), _, None) => values,
        (Some(point), Some(comma), Some(value)) if point.1 != comma.1 => {
            let (decimal, values) = if has_fraction(Mark::Point) { point } else { comma };
            if mark != Some(decimal) {
                let sign = decimal.sign();
                return Some(Reading::Doubtful(format!(
                    "the '{sign}' in {value} could mark decimals or thousands. For decimals use \
                     double(replace({sql_name}, ',', '.')), and for thousands bigint(replace({sql_name}, '{sign}', ''))."
                )));
            }
            values
        }
        (point, comma, marked) => match point.or(comma)? {
            (mark, values) if has_fraction(mark) => values,
            _ => {
                return Some(Reading::Doubtful(format!(
                    "{} could be a code or a list. If it is one number, use \
                     try_cast(regexp_replace(replace({sql_name}, '−', '-'), '[^0-9-]', '') AS BIGINT).",
                    marked?
                )));
            }
        },
    };
    let all = |test: fn(&str) -> bool| values.iter().flatten().all(test);
    // So long a whole number is most likely an identifier.
    let is_too_long = |value: &&str| !fits_double(value) || (value.len() > 15 && !value.contains(['.', 'e']));
    let data_type = match values.iter().flatten().find(is_too_long) {
        _ if all(|value| value.parse::<i32>().is_ok()) => DataType::Int32,
        _ if all(|value| value.parse::<i64>().is_ok()) => DataType::Int64,
        Some(value) => {
            return Some(Reading::Doubtful(format!("a DOUBLE could round {value}. For sums, cast it to a DECIMAL.")));
        }
        None => DataType::Float64,
    };
    Some(Reading::Typed(data_type, values))
}

/// What may stand between a number's digits.
fn is_mark(letter: char) -> bool {
    matches!(letter, '.' | ',' | ' ' | '\u{a0}' | '\u{202f}' | '\'' | '’')
}

/// Numbers that all have the same currency or unit. A type would lose that, so they stay text.
pub fn read_amounts(sql_name: &str, cells: &Cells, mark: Option<Mark>) -> Option<Reading> {
    let example = cells.iter().flatten().max_by_key(|value| value.len())?;
    let is_number = |letter: char| letter.is_ascii_digit() || letter == '-' || is_mark(letter);
    let unit = example.replace(is_number, "");
    let is_short_word =
        unit.chars().all(char::is_alphabetic) && unit.len() <= 3 && example.ends_with(&format!(" {unit}"));
    if unit.is_empty() || !(unit == "%" || unit.contains(CURRENCIES) || is_short_word) {
        return None;
    }
    let number = |value: &str, mark| {
        let (before, after) = value.split_once(&unit)?;
        (matches!(before, "" | "-") || after.is_empty())
            .then(|| plain(&[before.trim(), after.trim()].concat(), mark))?
    };
    let mut marks = mark.into_iter().chain([Mark::Point, Mark::Comma]);
    let (mark, numbers) = marks.find_map(|mark| Some((mark, respell(cells, |it| number(it, mark))?)))?;
    let scale = numbers.iter().flatten().filter_map(|it| Some(it.split_once('.')?.1.len())).max().unwrap_or(0);
    let digits = match mark {
        Mark::Point => format!("regexp_replace({sql_name}, '[^0-9.-]', '')"),
        Mark::Comma => format!("replace(regexp_replace({sql_name}, '[^0-9,-]', ''), ',', '.')"),
    };
    Some(Reading::Doubtful(format!(
        "its numbers come with {unit}. To read {example} as {}, use try_cast({digits} AS DECIMAL(38, {scale})).",
        number(example, mark)?
    )))
}

/// What keeps a column of mostly numbers from being one, such as a total's label or a spreadsheet's error.
pub fn odd_one_out<'a>(cells: &Cells<'a>) -> Option<&'a str> {
    let is_number = |value: &&str| {
        value.bytes().all(|byte| byte.is_ascii_digit())
            || plain(value, Mark::Point).or(plain(value, Mark::Comma)).is_some()
    };
    let (numbers, others): (Vec<&str>, Vec<&str>) = cells.iter().flatten().copied().partition(is_number);
    others.first().copied().filter(|_| numbers.len() > others.len())
}

pub fn value(text: &str, mark: Mark) -> Option<f64> {
    plain(text, mark)?.parse().ok()
}

/// The number as SQL spells it. One with a leading zero or plus is a code, such as a postcode or a phone number.
fn plain(value: &str, mark: Mark) -> Option<String> {
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let (sign, unsigned) = value.strip_prefix(['-', '−']).map_or(("", value), |rest| ("-", rest));
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).map_or((unsigned, None), |(m, e)| (m, Some(e)));
    let (whole, fraction) = mantissa.split_once(mark.sign()).map_or((mantissa, None), |(w, f)| (w, Some(f)));
    let groups: Vec<&str> = whole.split(is_mark).collect();
    let (first, later) = groups.split_first()?;
    let is_whole =
        (is_digits(first) && (whole == "0" || !first.starts_with('0'))) || (whole.is_empty() && fraction.is_some());
    let is_grouped = later.is_empty() || (first.len() <= 3 && later.iter().all(|it| it.len() == 3 && is_digits(it)));
    // 12E3 with neither fraction nor sign is more often a product code.
    let is_exponent = |text: &str| text.strip_prefix(['+', '-']).or(fraction.and(Some(text))).is_some_and(is_digits);
    (is_whole && is_grouped && fraction.is_none_or(is_digits) && exponent.is_none_or(is_exponent)).then(|| {
        let part =
            |mark: &str, digits: Option<&str>| digits.map(|digits| format!("{mark}{digits}")).unwrap_or_default();
        format!("{sign}{}{}{}", groups.concat(), part(".", fraction), part("e", exponent))
    })
}
