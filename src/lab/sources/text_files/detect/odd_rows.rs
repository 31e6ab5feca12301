//! Rows that a spreadsheet puts around its data: a second header, units and totals. Nothing proves what such a row
//! is, so it is read like any other, and the caller tells the user.

use std::slice;

use csv::StringRecord;

use super::{
    is_text, is_word,
    numbers::{self, Mark},
};

const TOTAL_LABELS: [&str; 8] = ["total", "totals", "grand total", "subtotal", "sum", "summe", "gesamt", "totale"];
/// How many rows are looked at to tell a column's type.
const SAMPLE: usize = 50;
/// With fewer, a sum is too often chance: 1, 2, 3.
const LEAST_ADDED: usize = 3;

/// The first row of each kind among those below the header, with what it looks like.
pub fn find<'a>(header: Option<&StringRecord>, rows: &'a [StringRecord]) -> Vec<(&'a StringRecord, &'static str)> {
    let heading = rows.split_first().filter(|(first, below)| header.is_some() && is_heading(first, below));
    let heading = heading.map(|(first, _)| first);
    let repeated = rows.iter().skip(heading.is_some().into()).find(|row| Some(*row) == header);
    let summed = || rows.split_last().filter(|(last, above)| adds_up(last, above)).map(|(last, _)| last);
    let total = rows.iter().find(|row| is_labelled_total(row)).or_else(summed);
    let kinds = [(heading, "a second header or a row of units"), (repeated, "the header again"), (total, "a total")];
    kinds.into_iter().filter_map(|(row, kind)| Some((row?, kind))).collect()
}

/// It holds no number or date, and has a word above a column of them.
fn is_heading(row: &StringRecord, below: &[StringRecord]) -> bool {
    let sample = &below[..below.len().min(SAMPLE)];
    (0..row.len()).all(|at| is_text(slice::from_ref(row), at))
        && (0..row.len()).any(|at| is_word(row, at) && !is_text(sample, at))
}

fn is_labelled_total(row: &StringRecord) -> bool {
    let mut values = row.iter().map(str::trim).filter(|value| !value.is_empty());
    let label = values.next().unwrap_or_default().trim_end_matches(':');
    TOTAL_LABELS.iter().any(|known| known.eq_ignore_ascii_case(label))
        && values.any(|value| value.contains(|letter: char| letter.is_ascii_digit()))
}

/// Each of its numbers is the sum of the column above.
fn adds_up(row: &StringRecord, above: &[StringRecord]) -> bool {
    [Mark::Point, Mark::Comma].into_iter().any(|mark| {
        let number = |row: &StringRecord, at| numbers::value(row.get(at)?.trim(), mark).filter(|it| *it != 0.0);
        let is_sum = |(at, total): (usize, f64)| {
            let parts: Vec<f64> = above.iter().filter_map(|row| number(row, at)).collect();
            parts.len() >= LEAST_ADDED && (parts.iter().sum::<f64>() - total).abs() <= total.abs() * 1e-9
        };
        let mut totals = (0..row.len()).filter_map(|at| Some((at, number(row, at)?))).peekable();
        totals.peek().is_some() && totals.all(is_sum)
    })
}
