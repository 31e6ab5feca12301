//! CSV, JSON and text files, read as Spark reads them. Where Spark would silently garble a file as people commonly
//! save it, the lab reads what was meant, and a note says what Spark needs to be told.

mod csv;
mod detect;
mod json;

use std::{collections::BTreeMap, sync::Arc};

use arrow::{
    array::{Array, ArrayRef, AsArray, RecordBatch, StringArray, UInt32Array},
    compute::{cast, take},
    datatypes::{DataType, Field, Fields, Schema},
};
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};

use super::listing;
use crate::{
    Error, Result,
    columnar::{self, types},
    lab::state::SharedTrace,
    sql,
    storage::{Store, path, reading},
};

pub const FORMATS: [&str; 3] = ["csv", "json", "text"];
/// `lab_read_files(format, path, options as JSON)`, which is how `spark.read` passes its options.
pub const FUNCTION: &str = "lab_read_files";

/// The lab's own option, which works out a CSV's header and types.
const DETECT: &str = "lab.detect";

/// By their names in lower case.
#[derive(Default)]
pub struct Options(BTreeMap<String, String>);

/// One file's path and text.
struct Text {
    path: String,
    content: String,
}

/// Columns, and how many of their rows came from each file.
type Parsed = (Vec<(String, ArrayRef)>, Vec<usize>);

impl Options {
    /// For a file named in SQL, where there is no way to give any.
    pub fn detecting(format: &str) -> Self {
        Self((format == "csv").then(|| (DETECT.to_owned(), "true".to_owned())).into_iter().collect())
    }

    fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    fn is_on(&self, name: &str) -> bool {
        self.get(name).is_some_and(|value| value.eq_ignore_ascii_case("true"))
    }

    fn check(&self, format: &str, known: &[&str]) -> Result<()> {
        let is_known = |name: &str| known.contains(&name) || ["encoding", "schema", DETECT].contains(&name);
        match self.0.keys().find(|name| !is_known(name)) {
            Some(name) => Err(Error::unsupported(format!("the {format} option {name}"))),
            None => Ok(()),
        }
    }

    /// The columns that the caller gave, in place of those that would be inferred.
    fn schema(&self) -> Result<Option<Fields>> {
        match self.get("schema").map(sql::parse_type).transpose()? {
            Some(DataType::Struct(fields)) => Ok(Some(fields)),
            _ => Ok(None),
        }
    }
}

pub fn call(store: &Store, trace: &SharedTrace, arguments: &[ArrayRef]) -> Result<RecordBatch> {
    let usage = || Error::new("INCORRECT_NUMBER_OF_ARGUMENTS", format!("{FUNCTION} takes a format, a path and JSON."));
    let texts: Option<Vec<&str>> = arguments.iter().map(|it| it.as_string_opt::<i32>()?.iter().next()?).collect();
    let Some(&[format, place, options]) = texts.as_deref() else { return Err(usage()) };
    read(store, trace, format, &path::normalize(place), &Options(serde_json::from_str(options).map_err(|_| usage())?))
}

pub fn read(store: &Store, trace: &SharedTrace, format: &str, place: &str, options: &Options) -> Result<RecordBatch> {
    let files = listing::list(store, place)?;
    if files.is_empty() {
        return Err(listing::nothing_at(store, place));
    }
    let texts = files.iter().map(|(path, _)| decode(store, trace, path, options)).collect::<Result<Vec<_>>>()?;
    let (mut columns, counts) = match format {
        "csv" => csv::parse(&texts, options, trace)?,
        "json" => json::parse(&texts, options)?,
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

fn malformed(path: &str, fault: impl std::fmt::Display) -> Error {
    Error::new("LAB_MALFORMED_FILE", format!("{path} cannot be read: {fault}."))
}

/// A byte order mark overrides the encoding. Every line ends in `\n` afterwards.
fn decode(store: &Store, trace: &SharedTrace, path: &str, options: &Options) -> Result<Text> {
    let label = options.get("encoding").unwrap_or(UTF_8.name());
    let encoding =
        Encoding::for_label(label.as_bytes()).ok_or_else(|| Error::unsupported(format!("the encoding {label}")))?;
    let bytes = reading::content(store, path)?;
    let (mut content, mut encoding, mut damaged) = encoding.decode(&bytes);
    // Text that has any sound UTF-8 beyond ASCII is damaged UTF-8, and not another encoding.
    let is_legacy = || content.chars().all(|letter| letter.is_ascii() || letter == char::REPLACEMENT_CHARACTER);
    if damaged && options.get("encoding").is_none() && Encoding::for_bom(&bytes).is_none() && is_legacy() {
        trace.note(format!(
            "{path} is not UTF-8, so the lab read it as Windows-1252. Check its accented letters. Spark needs \
             .option(\"encoding\", \"windows-1252\")."
        ));
        (content, encoding, damaged) = WINDOWS_1252.decode(&bytes);
    }
    if let Some(at) = content.find(|letter| letter == '\0' || (damaged && letter == char::REPLACEMENT_CHARACTER)) {
        let line = 1 + content[..at].matches('\n').count();
        return Err(malformed(path, format!("line {line} is not {} text", encoding.name()))
            .help("Save it as UTF-8, or name its encoding: spark.read.option(\"encoding\", \"windows-1252\")."));
    }
    Ok(Text { path: path.to_owned(), content: content.replace("\r\n", "\n").replace('\r', "\n") })
}

fn lines(texts: &[Text], options: &Options) -> Result<Parsed> {
    options.check("text", &[])?;
    let values = StringArray::from_iter_values(texts.iter().flat_map(|text| text.content.lines()).collect::<Vec<_>>());
    let counts = texts.iter().map(|text| text.content.lines().count()).collect();
    Ok((vec![("value".to_owned(), Arc::new(values))], counts))
}

/// The values as the narrowest type that all of them fit.
fn infer(texts: &StringArray) -> ArrayRef {
    let all = |test: fn(&str) -> bool| texts.iter().flatten().all(test);
    let candidates = [
        (DataType::Int32, true),
        (DataType::Int64, true),
        (DataType::Float64, true),
        (DataType::Date32, all(|text| text.len() == "2026-01-05".len())),
        (types::timestamp(), true),
        (DataType::Boolean, all(|text| text.to_ascii_lowercase().parse::<bool>().is_ok())),
    ];
    let mut typed = candidates.iter().filter(|(_, may)| *may).filter_map(|(wanted, _)| cast(texts, wanted).ok());
    let fits = |values: &ArrayRef| values.null_count() == texts.null_count() && texts.null_count() < texts.len();
    typed.find(fits).unwrap_or_else(|| Arc::new(texts.clone()))
}
