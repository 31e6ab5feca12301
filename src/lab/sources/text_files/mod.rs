//! CSV, JSON and text files, read as Spark reads them. Where Spark would silently garble a file as people commonly
//! save it, the lab reads what was meant. In doubt it keeps the text and the row, and a note says how to settle it.

mod csv;
mod detect;
mod infer;
mod json;
mod json_tree;
mod options;
mod records;
mod text;

use std::sync::Arc;

use arrow::{
    array::{ArrayRef, RecordBatch, StringArray, UInt32Array},
    compute::take,
    datatypes::{Field, Fields, Schema},
};

pub use self::{infer::whole_decimal, options::Options};
use self::{
    infer::{fits_double, infer},
    text::{Text, decode, line_after, malformed, unpack},
};
use super::listing;
use crate::{
    Error, Result, columnar,
    lab::state::SharedTrace,
    storage::{Store, reading},
    upload::MAX_BYTES,
};

pub const FORMATS: [&str; 3] = ["csv", "json", "text"];

/// Columns, and how many of their rows came from each file.
type Parsed = (Vec<(String, ArrayRef)>, Vec<usize>);

pub fn read(store: &Store, trace: &SharedTrace, options: &Options) -> Result<RecordBatch> {
    let (format, place) = (options.format.as_str(), options.place.as_str());
    let files = listing::list(store, place)?;
    if files.is_empty() {
        return Err(listing::nothing_at(store, place));
    }
    let mut room = MAX_BYTES;
    let load =
        |(path, _): &(String, _)| decode(path, &unpack(path, reading::content(store, path)?, &mut room)?, options);
    let texts = files.iter().map(load).collect::<Result<Vec<_>>>()?;
    let (mut columns, counts) = match format {
        "csv" => csv::parse(&texts, options, trace)?,
        "json" => json::parse(&texts, options, trace)?,
        "text" => lines(&texts, options)?,
        other => return Err(Error::unsupported(format!("reading {other} files"))),
    };
    if columns.is_empty() {
        return Err(Error::new("UNABLE_TO_INFER_SCHEMA", format!("{place} holds no rows to take columns from.")));
    }
    let file_of_row: UInt32Array = (0..).zip(&counts).flat_map(|(at, rows)| std::iter::repeat_n(at, *rows)).collect();
    for name in files.first().iter().flat_map(|(_, values)| values.keys()) {
        let values: StringArray = files.iter().map(|(_, values)| values.get(name)?.as_deref()).collect();
        columns.retain(|(stored, _)| stored != name);
        columns.push((name.clone(), take(&infer(&values), &file_of_row, None)?));
    }
    trace.get().scans.push(listing::scan_report(store, format, place, &files));

    let fields = columns.iter().map(|(name, values)| Field::new(name, values.data_type().clone(), true));
    let schema = Arc::new(Schema::new(fields.collect::<Fields>()));
    columnar::batch(schema, columns.into_iter().map(|(_, values)| values).collect(), file_of_row.len())
}

fn lines(texts: &[Text], options: &Options) -> Result<Parsed> {
    options.check(&["encoding", "schema"])?;
    let values = StringArray::from_iter_values(texts.iter().flat_map(|text| text.content.lines()).collect::<Vec<_>>());
    let counts = texts.iter().map(|text| text.content.lines().count()).collect();
    Ok((vec![("value".to_owned(), Arc::new(values))], counts))
}
