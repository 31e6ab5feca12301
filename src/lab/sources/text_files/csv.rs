//! CSV. As in Spark there is no header and every column is text, unless an option says otherwise or
//! asks for them to be detected.

use std::{collections::BTreeMap, sync::Arc};

use arrow::{
    array::{Array, ArrayRef, StringArray},
    compute::cast,
    datatypes::Field,
};
use csv::{ReaderBuilder, StringRecord};

use super::{DETECT, Options, Parsed, Text, detect, infer, malformed};
use crate::{Error, Result, lab::state::SharedTrace, words::count};

const KNOWN: &[&str] =
    &["header", "inferschema", "sep", "delimiter", "quote", "escape", "comment", "nullvalue", "multiline", "skiprows"];
const SEPARATORS: [u8; 4] = [b',', b';', b'\t', b'|'];
/// How many records are looked at to tell a file's shape.
const SAMPLE: usize = 50;
/// The default of Spark's `maxColumns`.
const MAX_COLUMNS: usize = 20_480;

pub fn parse(texts: &[Text], options: &Options, trace: &SharedTrace) -> Result<Parsed> {
    options.check("csv", KNOWN)?;
    let files = texts.iter().map(|text| records(text, options, trace)).collect::<Result<Vec<_>>>()?;
    let detects = options.is_on(DETECT);
    let (leading, separator) = (files.iter().find(|(records, _)| !records.is_empty()))
        .map_or((&[][..], b','), |(records, separator)| (&records[..], *separator));
    let has_header = options.is_on("header") || (detects && detect::has_header(leading));
    let first = leading.first().cloned().unwrap_or_default();
    let names = column_names(&first, has_header, detects);

    let (mut rows, mut counts) = (Vec::new(), Vec::new());
    for (text, (records, _)) in texts.iter().zip(files) {
        let mut records = records.into_iter();
        let header = if has_header { records.next() } else { None };
        if header.as_ref().is_some_and(|header| *header != first) {
            trace.note(format!(
                "The header of {} is not the first file's. As in Spark, its values go to columns by their position.",
                text.path
            ));
        }
        check_rows(text, header.as_ref(), records.as_slice(), names.len(), trace)?;
        counts.push(records.len());
        rows.extend(records);
    }
    if detects {
        let header = if has_header { "took the first row for a header" } else { "found no header" };
        trace.note(format!(
            "The lab {header}, and worked out each column's type. Spark's csv.`…` does neither: there, use \
             spark.read.csv with header and inferSchema."
        ));
        return Ok((detect::columns(names, &rows, separator, trace), counts));
    }
    let null = options.get("nullvalue").unwrap_or_default();
    let column = |at: usize| -> StringArray {
        rows.iter().map(|row| row.get(at).filter(|value| !value.is_empty() && *value != null)).collect()
    };
    let columns = match options.schema()? {
        Some(fields) => (fields.iter().enumerate())
            .map(|(at, field)| Ok((field.name().clone(), as_given(&column(at), field, trace)?)))
            .collect::<Result<_>>()?,
        None if options.is_on("inferschema") => {
            (0..).zip(names).map(|(at, name)| inferred(name, &column(at), trace)).collect()
        }
        None => (0..).zip(names).map(|(at, name)| (name, Arc::new(column(at)) as ArrayRef)).collect(),
    };
    Ok((columns, counts))
}

/// The line that a record starts on. Its own position is that of any empty lines before it.
fn line_of(text: &Text, record: &StringRecord) -> u64 {
    record.position().map_or(0, |position| {
        let rest = text.content.as_bytes().get(position.byte() as usize..).unwrap_or_default();
        position.line() + rest.iter().take_while(|byte| **byte == b'\n').count() as u64
    })
}

/// Refuses a row that is too long, and notes any that may not be data.
fn check_rows(
    text: &Text,
    header: Option<&StringRecord>,
    rows: &[StringRecord],
    width: usize,
    trace: &SharedTrace,
) -> Result<()> {
    if let Some(long) = rows.iter().find(|row| row.iter().skip(width).any(|value| !value.is_empty())) {
        let (line, values) = (line_of(text, long), count(long.len(), "value"));
        let fault = format!("line {line} has {values}, and the first line has {width}");
        return Err(malformed(&text.path, fault).help("Put quotes around a value that holds the separator."));
    }
    for (row, kind) in detect::odd_rows::find(header, rows) {
        trace.note(format!(
            "Line {} of {} looks like {kind}, and was read as data, as Spark would read it. If it is not data, take \
             it out of the file, or leave it out with WHERE.",
            line_of(text, row),
            text.path
        ));
    }
    Ok(())
}

/// A blank or repeated name takes its position.
fn column_names(first: &StringRecord, is_header: bool, trims: bool) -> Vec<String> {
    let typed = || first.iter().map(|name| if trims { name.trim() } else { name });
    let mut uses: BTreeMap<String, usize> = BTreeMap::new();
    typed().for_each(|name| *uses.entry(name.to_ascii_lowercase()).or_default() += 1);
    let name = |(at, name): (usize, &str)| match name {
        _ if !is_header || name.is_empty() => format!("_c{at}"),
        _ if uses[&name.to_ascii_lowercase()] > 1 => format!("{name}{at}"),
        _ => name.to_owned(),
    };
    typed().enumerate().map(name).collect()
}

fn inferred(name: String, texts: &StringArray, trace: &SharedTrace) -> (String, ArrayRef) {
    let values = infer(texts);
    let has_digits =
        |text: &&str| text.chars().filter(|letter| letter.is_numeric()).count() * 2 >= text.chars().count();
    let is_plain = |text: &&str| !infer(&StringArray::from(vec![*text])).data_type().is_string();
    let sample: Vec<&str> = texts.iter().flatten().take(SAMPLE).collect();
    if values.data_type().is_string()
        && sample.iter().copied().filter(has_digits).count() * 2 > sample.len()
        && let Some(odd) = texts.iter().flatten().find(|text| !is_plain(text))
    {
        trace.note(format!(
            "{name} was read as text, since '{odd}' is not a number like 1234.5 or a date like 2026-01-31."
        ));
    }
    (name, values)
}

fn as_given(texts: &StringArray, field: &Field, trace: &SharedTrace) -> Result<ArrayRef> {
    let unfit = |_| {
        Error::new("UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE", format!("CSV cannot hold the type of {}.", field.name()))
    };
    let values = cast(texts, field.data_type()).map_err(unfit)?;
    if let Some(row) = (0..texts.len()).find(|row| texts.is_valid(*row) && values.is_null(*row)) {
        let (value, name) = (texts.value(row), field.name());
        trace.note(format!("'{value}' does not fit the type of {name}. Spark silently reads such a value as NULL."));
    }
    Ok(values)
}

/// An option that names one character.
fn letter(options: &Options, name: &str) -> Result<Option<u8>> {
    match options.get(name).map(str::as_bytes) {
        None => Ok(None),
        Some(&[byte]) => Ok(Some(byte)),
        Some(br"\t") => Ok(Some(b'\t')),
        Some(_) => Err(Error::unsupported(format!("a CSV {name} that is not one ASCII character"))),
    }
}

/// A file's records, from its header or first row on, and its separator.
fn records(text: &Text, options: &Options, trace: &SharedTrace) -> Result<(Vec<StringRecord>, u8)> {
    let (quote, escape) = (letter(options, "quote")?.unwrap_or(b'"'), letter(options, "escape")?);
    let comment = letter(options, "comment")?;
    let split = |separator: u8, most: usize| {
        let mut builder = ReaderBuilder::new();
        builder.has_headers(false).flexible(true).delimiter(separator).quote(quote).comment(comment);
        let reader = builder.escape(escape.filter(|escape| *escape != quote)).from_reader(text.content.as_bytes());
        let is_blank = |record: &StringRecord| (record.len() == 1 || options.is_on(DETECT)) && filled(record) == 0;
        let records = reader.into_records().filter(|record| !record.as_ref().is_ok_and(is_blank)).take(most);
        records.collect::<Result<Vec<_>, _>>().map_err(|cause| malformed(&text.path, cause))
    };
    let separator = match letter(options, "sep")?.or(letter(options, "delimiter")?) {
        Some(separator) => separator,
        None => {
            // Of separators that do equally well, the last wins, so the comma goes last.
            let score = |separator: &u8| split(*separator, SAMPLE).map_or((0, 0), |sample| regularity(&sample));
            let best = SEPARATORS.into_iter().rev().max_by_key(score).unwrap_or(b',');
            if best != b',' {
                let (path, shown) = (&text.path, best.escape_ascii());
                trace.note(format!(
                    "The values in {path} are separated by \"{shown}\", and the lab read them so. Spark splits only at \
                     commas, unless you give it .option(\"sep\", \"{shown}\")."
                ));
            }
            best
        }
    };
    let mut records = split(separator, usize::MAX)?;
    if let Some(wide) = records.iter().find(|record| record.len() > MAX_COLUMNS) {
        let (line, path, values) = (line_of(text, wide), &text.path, wide.len());
        return Err(Error::limit(format!(
            "Line {line} of {path} has {values} values, and a CSV file may have at most {MAX_COLUMNS} columns."
        )));
    }
    // A quote that never closes takes the rest of the file for one value.
    if let Some(last) = records.last().filter(|last| last.iter().next_back().is_some_and(|value| value.contains('\n')))
        && !text.content.trim_end().ends_with(char::from(quote))
    {
        let line = line_of(text, last);
        return Err(malformed(&text.path, format!("line {line} opens a quote that never closes")));
    }
    let skipped = match options.get("skiprows") {
        Some(number) => {
            trace.note("The option skipRows works only on Databricks.");
            number.parse().map_err(|_| Error::new("LAB_INVALID_ARGUMENT", "skipRows takes a whole number."))?
        }
        None if let Some(titles) = title_rows(&records) => {
            let (lines, path) = (count(titles, "line"), &text.path);
            trace.note(format!(
                "The lab passed over {lines} above the table in {path}. Spark would take a title for the first row, \
                 so remove it there."
            ));
            titles
        }
        None => 0,
    };
    Ok((records.split_off(skipped.min(records.len())), separator))
}

fn filled(record: &StringRecord) -> usize {
    record.iter().filter(|value| !value.trim().is_empty()).count()
}

/// How many records share the commonest width, and that width, if most of them do and it is more than one.
fn regularity(records: &[StringRecord]) -> (usize, usize) {
    let sharing = |record: &StringRecord| (records.iter().filter(|it| it.len() == record.len()).count(), record.len());
    let best = records.iter().map(sharing).max();
    best.filter(|(rows, width)| *width > 1 && rows * 2 > records.len()).unwrap_or_default()
}

/// The lines above the table: too narrow to be its rows, or with one value where a spreadsheet padded the rest.
fn title_rows(records: &[StringRecord]) -> Option<usize> {
    let sample = &records[..records.len().min(SAMPLE)];
    let (_, width) = regularity(sample);
    let is_title =
        |record: &&StringRecord| filled(record) <= 1 && (record.len() < width || width > 2 || filled(record) == 0);
    let titles = sample.iter().take_while(is_title).count();
    // What follows a title is a header, which has a name for every column.
    sample.get(titles).filter(|next| titles > 0 && width > 1 && filled(next) == width).map(|_| titles)
}
