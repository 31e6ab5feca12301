//! What a CSV does not say about itself is worked out from its values: its layout, its header and its types. A column is
//! given a type only if every value has exactly one reading in it. Otherwise it stays text, and a note says why.

mod dates;
pub mod layout;
mod numbers;
pub mod odd_rows;

use std::{slice, sync::Arc};

use arrow::{
    array::{Array, ArrayRef, StringArray},
    datatypes::DataType,
};
use csv::StringRecord;

use self::numbers::Mark;
use crate::{columnar::zone::cast, lab::state::SharedTrace, words};

/// What programs write for a missing value. In a column of text they are text.
const ABSENT: [&str; 8] = ["", "NULL", "null", "NA", "N/A", "n/a", "#N/A", r"\N"];

/// A column's values, trimmed, with `None` for those that are absent.
type Cells<'a> = [Option<&'a str>];

enum Reading {
    /// Each value as Arrow's cast takes it.
    Typed(DataType, StringArray),
    /// What is in doubt, and how to settle it.
    Doubtful(String),
    Text,
}

fn cells(rows: &[StringRecord], at: usize) -> Vec<Option<&str>> {
    rows.iter().map(|row| cell(row.get(at))).collect()
}

fn cell(value: Option<&str>) -> Option<&str> {
    value.map(str::trim).filter(|value| !ABSENT.contains(value))
}

/// Every value respelled, or `None` if one cannot be.
fn respell(cells: &Cells, spell: impl Fn(&str) -> Option<String>) -> Option<StringArray> {
    cells.iter().map(|cell| cell.map_or(Some(None), |value| spell(value).map(Some))).collect()
}

fn read(sql_name: &str, cells: &Cells, mark: Option<Mark>) -> Reading {
    let truth = |value: &str| Some(value.to_lowercase()).filter(|value| value.parse::<bool>().is_ok());
    match cells.iter().any(Option::is_some) {
        true => (respell(cells, truth).map(|values| Reading::Typed(DataType::Boolean, values)))
            .or_else(|| numbers::read(sql_name, cells, mark))
            .or_else(|| dates::read(sql_name, cells))
            .or_else(|| numbers::read_amounts(sql_name, cells, mark))
            .unwrap_or(Reading::Text),
        false => Reading::Text,
    }
}

fn is_text(rows: &[StringRecord], at: usize) -> bool {
    matches!(read("", &cells(rows, at), None), Reading::Text)
}

/// Text, and not a code such as `007`.
fn is_word(row: &StringRecord, at: usize) -> bool {
    let only = slice::from_ref(row);
    is_text(only, at) && cells(only, at)[0].is_some_and(|value| !value.bytes().all(|byte| byte.is_ascii_digit()))
}

fn is_all_words(row: &StringRecord) -> bool {
    (0..row.len()).all(|at| is_word(row, at) || cell(row.get(at)).is_none())
}

/// Whether the first record has a word above a column of numbers or dates, as only a header has.
fn has_word_above_values(records: &[StringRecord]) -> bool {
    let Some((first, rest)) = records.split_first() else { return false };
    (0..first.len()).any(|at| is_word(first, at) && !is_text(rest, at))
}

/// A row of words is a header too, unless it leaves a column of numbers or dates unnamed. Only pandas's index has no name.
pub fn has_header(records: &[StringRecord]) -> bool {
    let Some((first, rest)) = records.split_first() else { return false };
    (is_all_words(first) && (1..first.len()).all(|at| is_word(first, at) || is_text(rest, at)))
        || has_word_above_values(records)
}

pub fn columns(mut texts: Vec<(String, StringArray)>, separator: char, trace: &SharedTrace) -> Vec<(String, ArrayRef)> {
    // A spreadsheet may end every line with separators.
    while let [before @ .., (name, last)] = &texts[..]
        && !before.is_empty()
        && *name == format!("_c{}", before.len())
        && !last.is_empty()
        && last.null_count() == last.len()
    {
        texts.pop();
    }
    let all: Vec<Vec<_>> = texts.iter().map(|(_, values)| values.iter().map(cell).collect()).collect();
    let mark = numbers::mark_of_file(&all, separator);
    let column = |((name, values), cells): (&(String, StringArray), &Vec<_>)| {
        (name.clone(), typed(name, values, cells, mark, trace).unwrap_or_else(|| Arc::new(values.clone())))
    };
    texts.iter().zip(&all).map(column).collect()
}

fn typed(name: &str, texts: &StringArray, cells: &Cells, mark: Option<Mark>, trace: &SharedTrace) -> Option<ArrayRef> {
    let doubt = match read(&words::backticked(name), cells, mark) {
        Reading::Typed(data_type, respelled) => {
            let values = cast(&respelled, &data_type).ok().filter(|it| it.null_count() == respelled.null_count())?;
            let pairs = || texts.iter().zip(&respelled).filter_map(|(text, read)| Some((text?.trim(), read)));
            if let Some((word, _)) = pairs().find(|(text, read)| !text.is_empty() && read.is_none()) {
                trace.note(format!("In the column {name}, {word} was read as NULL."));
            }
            if data_type.is_numeric()
                && let Some((text, Some(read))) = pairs().find(|(text, _)| text.contains(','))
            {
                trace.note(format!("In the column {name}, {text} was read as the number {read}."));
            }
            return Some(values);
        }
        Reading::Doubtful(doubt) => doubt,
        Reading::Text => format!("most of its values are numbers, but \"{}\" is not.", numbers::odd_one_out(cells)?),
    };
    trace.note(format!("The column {name} was left as text, because {doubt}"));
    None
}
