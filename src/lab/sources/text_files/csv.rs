//! CSV. For `spark.read` there is no header and every column is text, unless an option says otherwise. For SQL, both
//! are detected.

use std::{collections::BTreeMap, sync::Arc};

use arrow::{
    array::{Array, ArrayRef, StringArray},
    datatypes::{DataType, Field},
};
use csv::StringRecord;

use super::{
    Options, Text,
    bad_rows::{BadRow, Parsed, data_fields},
    detect, fits_double, infer, malformed,
    records::line_of,
};
use crate::{
    Error, Result,
    columnar::{types, zone::cast},
    lab::state::SharedTrace,
    words::count,
};

#[rustfmt::skip]
const KNOWN: &[&str] = &[
    "schema", "header", "inferSchema", "inferColumnTypes", "sep", "delimiter", "quote", "escape", "comment",
    "nullValue", "multiLine", "skipRows", "ignoreLeadingWhiteSpace", "ignoreTrailingWhiteSpace", "dateFormat",
    "timestampFormat", "timestampNTZFormat",
];
/// How many values are looked at to tell what a column was meant to hold.
const SAMPLE: usize = 50;
/// The default of Spark's `maxColumns`.
const MAX_COLUMNS: usize = 20_480;

pub fn parse(texts: &[Text], options: &Options, trace: &SharedTrace) -> Result<Parsed> {
    options.check(KNOWN)?;
    let schema = data_fields(options)?;
    let files = texts.iter().map(|text| records(text, options, trace)).collect::<Result<Vec<_>>>()?;
    let (leading, separator) = (files.iter().find(|(records, _)| !records.is_empty()))
        .map_or((&[][..], ','), |(records, separator)| (&records[..], *separator));
    let has_header =
        options.flag("header")?.unwrap_or_else(|| options.is_sql && detect_header(leading, options, trace));
    let first = leading.first().cloned().unwrap_or_default();
    let names = column_names(&first, has_header, options.is_sql);
    let width = names.len().max(schema.as_ref().map_or(0, |fields| fields.len()));

    let (mut rows, mut counts, mut faults) = (Vec::new(), Vec::new(), BTreeMap::new());
    for (text, (records, _)) in texts.iter().zip(files) {
        let mut records = records.into_iter();
        let header = if has_header { records.next() } else { None };
        if header.as_ref().is_some_and(|header| *header != first) {
            trace.note(format!(
                "The header of {} is not the first file's. As in Spark, its values go to columns by their position.",
                text.path
            ));
        }
        if options.is_sql {
            check_width(text, records.as_slice(), width, options)?;
        } else {
            let expected = schema.as_ref().map_or(names.len(), |fields| fields.len());
            let misfits = (rows.len()..).zip(records.as_slice()).filter(|(_, row)| row.len() != expected);
            faults
                .extend(misfits.map(|(at, row)| (at, format!("has {} and not {expected}", count(row.len(), "value")))));
            note_kindness(text, records.as_slice(), options, trace)?;
        }
        for (row, kind) in detect::odd_rows::find(header.as_ref(), records.as_slice()) {
            trace.note(format!(
                "Line {} of {} looks like {kind}, and was read as data, as Spark would read it. If it is not data, \
                 take it out of the file, or leave it out with WHERE.",
                line_of(row),
                text.path
            ));
        }
        counts.push(records.len());
        rows.extend(records);
    }
    let null = options.get("nullValue").unwrap_or_default();
    let column = |at: usize| -> StringArray {
        rows.iter().map(|row| row.get(at).filter(|value| !value.is_empty() && *value != null)).collect()
    };
    let infers = options.flag("inferColumnTypes")?.or(options.flag("inferSchema")?).unwrap_or(options.is_sql);
    let named = names.into_iter().enumerate().map(|(at, name)| (name, column(at)));
    let columns = match schema {
        Some(fields) => {
            let mut columns = Vec::new();
            for (at, field) in fields.iter().enumerate() {
                let (texts, name) = (column(at), field.name());
                let values = as_given(&texts, field, options)?;
                for row in (0..texts.len()).filter(|row| texts.is_valid(*row) && values.is_null(*row)) {
                    faults.entry(row).or_insert_with(|| {
                        format!("has '{}', which does not fit the type of {name}", texts.value(row))
                    });
                }
                columns.push((name.clone(), values));
            }
            columns
        }
        None if infers && options.is_sql => detect::columns(named.collect(), separator, trace),
        None if infers => named.map(|(name, texts)| inferred(name, &texts, options, trace)).collect::<Result<_>>()?,
        None => named.map(|(name, texts)| (name, Arc::new(texts) as ArrayRef)).collect(),
    };
    let (mut bad_rows, mut start) = (Vec::new(), 0);
    for (text, count) in texts.iter().zip(&counts) {
        let mut faults = faults.range(start..start + count).peekable();
        let lines: Vec<_> = faults.peek().map(|_| text.content.lines().collect()).unwrap_or_default();
        bad_rows.extend(faults.map(|(&row, fault)| {
            let line = line_of(&rows[row]);
            let whole = lines.get(line.wrapping_sub(1)).copied().unwrap_or_default();
            BadRow { row, text: whole.to_owned(), fault: format!("line {line} of {} {fault}", text.path) }
        }));
        start += count;
    }
    Ok(Parsed { columns, counts, bad_rows })
}

/// Says where Spark, with these options, would garble what the lab reads as it was meant.
fn note_kindness(text: &Text, rows: &[StringRecord], options: &Options, trace: &SharedTrace) -> Result<()> {
    let holding = |letter: char| rows.iter().find(|row| row.as_slice().contains(letter)).map(line_of);
    let note = |line: Option<usize>, what: &str, option| {
        let (path, advice) = (&text.path, options.advice(&[option]));
        line.inspect(|line| {
            trace.note(format!("Line {line} of {path} has {what}. Spark reads that only with {advice}"))
        });
    };
    if options.flag("multiLine")? != Some(true) {
        note(holding('\n'), "a line break inside quotes", ("multiLine", "true"));
    }
    if options.get("escape").is_none() && options.get("quote").is_none() && !text.content.contains("\\\"") {
        note(holding('"').filter(|_| text.content.contains("\"\"")), "a doubled quote inside quotes", ("escape", "\""));
    }
    Ok(())
}

fn records(text: &Text, options: &Options, trace: &SharedTrace) -> Result<(Vec<StringRecord>, char)> {
    let (records, separator) = detect::layout::records(text, options, trace)?;
    if let Some(wide) = records.iter().find(|record| record.len() > MAX_COLUMNS) {
        let (line, path, values) = (line_of(wide), &text.path, wide.len());
        return Err(Error::limit(format!(
            "Line {line} of {path} has {values} values, and a CSV file may have at most {MAX_COLUMNS} columns."
        )));
    }
    Ok((records, separator))
}

fn detect_header(records: &[StringRecord], options: &Options, trace: &SharedTrace) -> bool {
    if records.is_empty() {
        return false;
    }
    let has_header = detect::has_header(records);
    let (taken, other) = if has_header { ("a header", "data") } else { ("data", "a header") };
    trace.note(format!(
        "The lab took the first row for {taken}. Spark's csv.`…` works out no header and no types: there, use \
         spark.read.csv with header and inferSchema. If the row is {other}, use {}",
        options.advice(&[("header", &(!has_header).to_string())])
    ));
    has_header
}

/// SQL has no `mode`, so it refuses a row that is too long.
fn check_width(text: &Text, rows: &[StringRecord], width: usize, options: &Options) -> Result<()> {
    let is_long = |row: &&StringRecord| row.iter().skip(width).any(|value| !value.trim().is_empty());
    let Some(long) = rows.iter().find(is_long) else { return Ok(()) };
    let (line, values) = (line_of(long), count(long.len(), "value"));
    let quote_it = "Put quotes around a value that holds the separator.";
    let help = if long.iter().any(|value| value.starts_with(" \"")) {
        format!(
            "A space comes before a quote. To allow that, use {}",
            options.advice(&[("ignoreLeadingWhiteSpace", "true")])
        )
    } else if width == 1 {
        format!("{quote_it} If the file is one column, use {}", options.advice(&[("sep", "\t")]))
    } else if rows.iter().filter(|row| row.len() == long.len()).count() * 2 > rows.len() {
        let advice = options.advice(&[("skipRows", &(line - 1).to_string())]);
        format!("{quote_it} If the table starts only on line {line}, use {advice}")
    } else {
        quote_it.to_owned()
    };
    Err(malformed(&text.path, format!("line {line} has {values}, and the first line has {width}")).help(help))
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

fn inferred(name: String, texts: &StringArray, options: &Options, trace: &SharedTrace) -> Result<(String, ArrayRef)> {
    let values = infer(texts);
    for wanted in [DataType::Date32, types::timestamp()] {
        let times = options.times(&(Arc::new(texts.clone()) as _), &wanted)?;
        let fits = |times: &ArrayRef| times.null_count() == texts.null_count() && texts.null_count() < texts.len();
        if let Some(times) = times.filter(|times| fits(times) && !values.data_type().is_numeric()) {
            return Ok((name, times));
        }
    }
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
    if *values.data_type() == DataType::Float64
        && let Some(long) = texts.iter().flatten().find(|text| !fits_double(text))
    {
        trace.note(format!("As in Spark, {name} is a DOUBLE, which rounds {long}. Give a schema to keep its digits."));
    }
    Ok((name, values))
}

fn as_given(texts: &StringArray, field: &Field, options: &Options) -> Result<ArrayRef> {
    let unfit = |_| {
        Error::new("UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE", format!("CSV cannot hold the type of {}.", field.name()))
    };
    let times = options.times(&(Arc::new(texts.clone()) as _), field.data_type())?;
    times.map_or_else(|| cast(texts, field.data_type()).map_err(unfit), Ok)
}
