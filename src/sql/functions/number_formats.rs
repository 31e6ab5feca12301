//! Spark's formats for numbers, such as `$9,999.99`, in `to_number` and `to_char`.

use arrow::datatypes::DataType;

use super::definition::{Call, Function, Kind::*, custom};
use crate::{
    Error, Result,
    sql::{
        typed::Typed,
        values::{Value, cast, number::Exact, types},
    },
};

pub const FUNCTIONS: &[Function] = &[custom("to_number, try_to_number", &[Text, Text], |call| {
    let format = Format::of(&call)?;
    let returns = types::decimal(format.whole_places() as i32 + format.fraction as i32, format.fraction as i32);
    call.by_row(returns, move |row| {
        let digits = format.read(row.text(0)).and_then(|digits| Exact::parse(&digits)).ok_or_else(|| {
            let message = format!("'{:.200}' does not fit the format '{}'.", row.text(0), row.text(1));
            Error::new("INVALID_FORMAT.MISMATCH_INPUT", message).help("try_to_number gives NULL there instead.")
        })?;
        digits.fit(row.returns).map(Value::Decimal)
    })
})];

pub fn to_char(mut call: Call) -> Result<Typed> {
    let name = format!("to_char({})", super::names(&call.arguments));
    if *call.data_type(0) == DataType::Binary {
        return Err(Error::unsupported(format!("{} of a binary value", call.name)));
    }
    call.coerce(0, Number)?;
    let (precision, scale) = types::digits(call.data_type(0)).unwrap_or(if *call.data_type(0) == DataType::Float32 {
        (14, 7)
    } else {
        (30, 15)
    });
    call.cast(0, &types::decimal(precision, scale))?;
    let format = Format::of(&call)?;
    let text =
        call.by_row(DataType::Utf8, move |row| Ok(format.write(&cast::text(row.value(0), row.data_type(0))?).into()));
    Ok(text?.named(name))
}

#[derive(Clone, Copy, PartialEq)]
enum Sign {
    /// `S`
    Always,
    /// `MI`
    Minus,
    /// `PR`
    Brackets,
}

/// `[sign] [$] digits [. digits] [sign]`
#[derive(Default)]
struct Format {
    before: Option<Sign>,
    has_dollar: bool,
    /// The runs of digits between commas, each with whether it starts with 0, and so must be full.
    groups: Vec<(usize, bool)>,
    has_point: bool,
    fraction: usize,
    after: Option<Sign>,
}

impl Format {
    /// From the second argument. A null there makes every result null, so any format will do.
    fn of(call: &Call) -> Result<Self> {
        let typed = call.constant(1)?;
        let typed = if typed.is_null() { "9" } else { typed.text() };
        Self::parse(&typed.to_uppercase().replace('G', ",").replace('D', ".")).map_err(|fault| {
            Error::new(&format!("INVALID_FORMAT.{fault}"), format!("'{typed:.200}' is not a format for a number."))
                .help("Write 9 or 0 for each digit, as in $9,999.99. S, MI or PR stands for the sign.")
        })
    }

    fn parse(mut rest: &str) -> Result<Self, &'static str> {
        let (is_empty, mut format) = (rest.is_empty(), Self::default());
        format.before = take_sign(&mut rest, &[("MI", Sign::Minus), ("S", Sign::Always)]);
        format.has_dollar = take(&mut rest, "$");
        let whole = take_while(&mut rest, |letter| "09,".contains(letter));
        format.groups = whole.split_terminator(',').map(|group| (group.len(), group.starts_with('0'))).collect();
        format.has_point = take(&mut rest, ".");
        format.fraction = take_while(&mut rest, |letter| "09".contains(letter)).len();
        format.after = take_sign(&mut rest, &[("MI", Sign::Minus), ("S", Sign::Always), ("PR", Sign::Brackets)]);
        let places = format.whole_places() + format.fraction;
        Err(match rest.chars().next() {
            _ if is_empty => "EMPTY",
            _ if whole.ends_with(',') || format.groups.iter().any(|(length, _)| *length == 0) => "CONT_THOUSANDS_SEPS",
            Some('$') if !format.has_dollar => "CUR_MUST_BEFORE_DIGIT",
            Some(',') => "THOUSANDS_SEPS_MUST_BEFORE_DEC",
            Some('.' | '$') => "WRONG_NUM_TOKEN",
            Some(_) => "UNEXPECTED_TOKEN",
            None if !(1..=38).contains(&places) => "WRONG_NUM_DIGIT",
            None if format.before.is_some() && format.before == format.after => "WRONG_NUM_TOKEN",
            None => return Ok(format),
        })
    }

    fn whole_places(&self) -> usize {
        self.groups.iter().map(|(length, _)| length).sum()
    }

    /// The number in `text`, spelled plainly.
    fn read(&self, mut text: &str) -> Option<String> {
        let is_negative = |text: &mut &str, sign| match sign {
            Some(Sign::Always) if take(text, "+") => false,
            Some(Sign::Always | Sign::Minus) => take(text, "-"),
            _ => false,
        };
        let digits = |text: &mut &str| {
            let taken = take_while(text, |letter| letter.is_ascii_digit() || letter == ',' || letter.is_whitespace());
            taken.split_whitespace().collect::<String>()
        };
        let is_bracketed = self.after == Some(Sign::Brackets) && take(&mut text, "<");
        let minus_before = is_negative(&mut text, self.before);
        if self.has_dollar && !take(&mut text, "$") {
            return None;
        }
        let whole = digits(&mut text);
        let fraction = if self.has_point && take(&mut text, ".") { digits(&mut text) } else { String::new() };
        let minus_after = is_negative(&mut text, self.after);
        let mut given = whole.rsplit(',').map(str::len);
        let fits = self.groups.iter().rev().all(|&(places, is_full)| {
            given.next().map_or(!is_full, |length| if is_full { length == places } else { length <= places })
        });
        let fits = fits && (whole.is_empty() || given.next().is_none()) && fraction.len() <= self.fraction;
        let sign = if minus_before ^ minus_after ^ is_bracketed { "-" } else { "" };
        (fits && text == if is_bracketed { ">" } else { "" })
            .then(|| format!("{sign}{}.{fraction}", whole.replace(',', "")))
    }

    /// A number with too many digits shows as `#`s.
    fn write(&self, number: &str) -> String {
        let (is_negative, digits) = (number.starts_with('-'), number.trim_start_matches('-'));
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let (whole, fraction) = (whole.trim_start_matches('0'), fraction.trim_end_matches('0'));
        let (whole_places, places) = (self.whole_places(), self.fraction);
        let (whole, fraction) = match whole.len() > whole_places || fraction.len() > places {
            true => ("#".repeat(whole_places), "#".repeat(places)),
            false => (format!("{whole:>whole_places$}"), format!("{fraction:0<places$}")),
        };
        let (mut body, mut digits) = (String::new(), whole.chars());
        for (position, &(length, is_full)) in self.groups.iter().enumerate() {
            if position > 0 {
                body.push(if body.ends_with(|last: char| last.is_ascii_digit()) { ',' } else { ' ' });
            }
            body.extend(digits.by_ref().take(length).map(|digit| if digit == ' ' && is_full { '0' } else { digit }));
        }
        if self.has_point {
            if body.ends_with(' ') {
                body.replace_range(body.len() - 1.., "0");
            }
            body += if places == 0 { " " } else { "." };
            body += &fraction;
        }
        let sign = |sign: Option<Sign>| match (sign, is_negative) {
            (None, _) => "",
            (Some(Sign::Brackets), true) => ">",
            (Some(Sign::Brackets), false) => "  ",
            (Some(_), true) => "-",
            (Some(Sign::Always), false) => "+",
            (Some(Sign::Minus), false) => " ",
        };
        let opening = if is_negative && self.after == Some(Sign::Brackets) { "<" } else { "" };
        let (before, after) = (format!("{opening}{}", sign(self.before)), sign(self.after));
        // A sign stays next to the digits, and the padding goes outside it.
        let body = if self.has_dollar { format!("${body}") } else { body };
        let (start, end) = (body.len() - body.trim_start().len(), body.trim_start().len() - body.trim().len());
        format!("{}{before}{}{after}{}", " ".repeat(start), body.trim(), " ".repeat(end))
    }
}

fn take(rest: &mut &str, prefix: &str) -> bool {
    rest.strip_prefix(prefix).map(|after| *rest = after).is_some()
}

fn take_sign(rest: &mut &str, signs: &[(&str, Sign)]) -> Option<Sign> {
    signs.iter().find(|(spelling, _)| take(rest, spelling)).map(|(_, sign)| *sign)
}

fn take_while<'a>(rest: &mut &'a str, test: impl Fn(char) -> bool) -> &'a str {
    let (taken, after) = rest.split_at(rest.find(|letter| !test(letter)).unwrap_or(rest.len()));
    *rest = after;
    taken
}
