//! Numbers with a decimal point or a decimal comma, and with or without marks between their thousands.

use arrow::datatypes::DataType;

use super::{Cells, Reading, respell};

/// What comes before a number's fraction.
#[derive(Clone, Copy, PartialEq)]
pub enum Mark {
    Point,
    Comma,
}

/// The mark that the file's unmistakable numbers use. With none, only commas between values vouch for the point.
pub fn mark_of_file(columns: &[Vec<Option<&str>>], separator: u8) -> Option<Mark> {
    let fits = |cells: &Cells, mark| cells.iter().flatten().all(|value| plain(value, mark).is_some());
    let needs = |mark, other| columns.iter().any(|cells| fits(cells, mark) && !fits(cells, other));
    match (needs(Mark::Point, Mark::Comma), needs(Mark::Comma, Mark::Point)) {
        (true, false) => Some(Mark::Point),
        (false, true) => Some(Mark::Comma),
        (false, false) if separator == b',' => {
            let has_comma =
                |cells: &Vec<_>| fits(cells, Mark::Comma) && cells.iter().flatten().any(|it: &&str| it.contains(','));
            (!columns.iter().any(has_comma)).then_some(Mark::Point)
        }
        _ => None,
    }
}

pub fn read(sql_name: &str, cells: &Cells, mark: Option<Mark>) -> Option<Reading> {
    let values = match [Mark::Point, Mark::Comma].map(|mark| respell(cells, |value| plain(value, mark))) {
        [Some(point), Some(comma)] if point != comma => match mark {
            Some(Mark::Point) => point,
            Some(Mark::Comma) => comma,
            None => {
                let value = cells.iter().flatten().find(|value| value.contains(['.', ',']))?;
                let sign = if value.contains(',') { ',' } else { '.' };
                return Some(Reading::Doubtful(format!(
                    "the '{sign}' in {value} could mark decimals or thousands. For decimals use \
                     double(replace({sql_name}, ',', '.')), and for thousands bigint(replace({sql_name}, '{sign}', ''))."
                )));
            }
        },
        [point, comma] => point.or(comma)?,
    };
    let all = |test: fn(&str) -> bool| values.iter().flatten().all(test);
    let data_type = match () {
        () if all(|value| value.parse::<i32>().is_ok()) => DataType::Int32,
        () if all(|value| value.parse::<i64>().is_ok()) => DataType::Int64,
        // A DOUBLE would round so long a whole number, which is most likely an identifier.
        () if !all(|value| value.contains(['.', 'e']) || value.len() <= 15) => return None,
        () => DataType::Float64,
    };
    Some(Reading::Typed(data_type, values))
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
    let (decimal, thousands) = if mark == Mark::Point { ('.', ',') } else { (',', '.') };
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let (sign, unsigned) = value.strip_prefix(['-', '−']).map_or(("", value), |rest| ("-", rest));
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).map_or((unsigned, None), |(m, e)| (m, Some(e)));
    let (whole, fraction) = mantissa.split_once(decimal).map_or((mantissa, None), |(w, f)| (w, Some(f)));
    let groups: Vec<&str> = whole.split([thousands, ' ', '\u{a0}', '\u{202f}', '\'', '’']).collect();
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
