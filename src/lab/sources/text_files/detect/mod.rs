//! A CSV named in SQL has no options, so its header and types are worked out from its values. A column is given a type
//! only if every value has exactly one reading in it. Otherwise it stays text, and a note says why.

mod dates;
mod numbers;
pub mod odd_rows;

use std::{slice, sync::Arc};

use arrow::{
    array::{ArrayRef, StringArray},
    compute::cast,
    datatypes::DataType,
};
use csv::StringRecord;

use self::numbers::Mark;
use crate::{lab::state::SharedTrace, words};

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
    rows.iter().map(|row| row.get(at).map(str::trim).filter(|value| !ABSENT.contains(value))).collect()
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

/// A first row is a header unless it holds a number or a date, and even then if it has a word above such values.
pub fn has_header(records: &[StringRecord]) -> bool {
    let Some((first, rest)) = records.split_first() else { return false };
    (0..first.len()).all(|at| is_word(first, at) || cells(slice::from_ref(first), at)[0].is_none())
        || (0..first.len()).any(|at| is_word(first, at) && !is_text(rest, at))
}

pub fn columns(
    names: Vec<String>,
    rows: &[StringRecord],
    separator: u8,
    trace: &SharedTrace,
) -> Vec<(String, ArrayRef)> {
    let all: Vec<_> = (0..names.len()).map(|at| cells(rows, at)).collect();
    let mark = numbers::mark_of_file(&all, separator);
    let (is_padded, mut columns) = (is_padded(rows), Vec::new());
    for ((at, name), cells) in names.into_iter().enumerate().zip(&all) {
        let typed = match read(&words::backticked(&name), cells, mark) {
            Reading::Typed(data_type, values) => cast(&values, &data_type)
                .ok()
                .filter(|typed| typed.null_count() == cells.iter().filter(|cell| cell.is_none()).count()),
            Reading::Doubtful(doubt) => {
                trace.note(format!("The column {name} was left as text, because {doubt}"));
                None
            }
            Reading::Text => {
                if let Some(value) = numbers::odd_one_out(cells) {
                    trace.note(format!(
                        "The column {name} was left as text. Most of its values are numbers, but \"{value}\" is not."
                    ));
                }
                None
            }
        };
        let values = typed.unwrap_or_else(|| text(rows, at, is_padded));
        // A spreadsheet may end every line with a separator.
        if name != format!("_c{at}") || values.null_count() < values.len() || rows.is_empty() {
            columns.push((name, values));
        }
    }
    columns
}

/// Spaces are padding if one follows most separators, and part of the text otherwise.
fn is_padded(rows: &[StringRecord]) -> bool {
    let values = || rows.iter().flat_map(|row| row.iter().skip(1));
    values().filter(|value| value.starts_with(' ')).count() * 2 > values().count()
}

fn text(rows: &[StringRecord], at: usize, is_padded: bool) -> ArrayRef {
    let values = rows.iter().map(|row| row.get(at).map(|value| if is_padded { value.trim() } else { value }));
    Arc::new(values.map(|value| value.filter(|value| !value.is_empty())).collect::<StringArray>())
}
