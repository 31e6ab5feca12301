//! CSV, JSON and text files, read as Spark reads them. Where Spark would silently garble a file as people commonly
//! save it, the lab reads what was meant. In doubt it keeps the text and the row, and a note says how to settle it.

mod csv;
mod detect;
mod json;
mod json_tree;
mod options;
mod records;

use std::{io::Read, sync::Arc};

use arrow::{
    array::{Array, ArrayRef, RecordBatch, StringArray, UInt32Array},
    compute::take,
    datatypes::{DECIMAL128_MAX_PRECISION, DataType, Field, Fields, Schema},
};
use bytes::Bytes;
use encoding_rs::{Encoding, UTF_8};
use flate2::read::MultiGzDecoder;

pub use self::options::Options;
use super::listing;
use crate::{
    Error, Result,
    columnar::{self, types, zone::cast},
    lab::state::SharedTrace,
    storage::{Store, reading},
    upload::MAX_BYTES,
    words,
};

pub const FORMATS: [&str; 3] = ["csv", "json", "text"];
const GZIP_MAGIC: &[u8] = b"\x1f\x8b";

/// One file's path and text. Every line ends in `\n`.
struct Text {
    path: String,
    content: String,
}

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

fn malformed(path: &str, fault: impl std::fmt::Display) -> Error {
    Error::new("LAB_MALFORMED_FILE", format!("{path} cannot be read: {fault}."))
}

/// The line of whatever follows this text.
fn line_after(before: &str) -> usize {
    1 + before.matches('\n').count()
}

/// `room` is how many more bytes this read may unpack.
fn unpack(path: &str, bytes: Bytes, room: &mut u64) -> Result<Bytes> {
    if !bytes.starts_with(GZIP_MAGIC) {
        return Ok(bytes);
    }
    let mut plain = Vec::new();
    (MultiGzDecoder::new(&bytes[..]).take(*room + 1).read_to_end(&mut plain))
        .map_err(|cause| malformed(path, format!("it is a damaged gzip file ({cause})")))?;
    *room = room.checked_sub(plain.len() as u64).ok_or_else(|| {
        Error::limit(format!("One read unpacks at most {} of gzip, and {path} goes over.", words::size(MAX_BYTES)))
    })?;
    Ok(plain.into())
}

/// A byte order mark overrides the encoding.
fn decode(path: &str, bytes: &[u8], options: &Options) -> Result<Text> {
    let label = options.get("encoding").unwrap_or(UTF_8.name());
    let encoding =
        Encoding::for_label(label.as_bytes()).ok_or_else(|| Error::unsupported(format!("the encoding {label}")))?;
    let (content, encoding, is_damaged) = encoding.decode(bytes);
    let content = content.replace("\r\n", "\n").replace('\r', "\n");
    let named = |encoding| options.advice(&[("encoding", encoding)]);
    if let Some((before, _)) = content.split_once('\0') {
        let fault = format!("line {} holds a NUL byte, so it is not plain text", line_after(before));
        return Err(malformed(path, fault).help(format!(
            "Unpack an archive, and save a spreadsheet as CSV UTF-8. If it is UTF-16, use {}",
            named("UTF-16LE")
        )));
    }
    if is_damaged && let Some((before, _)) = content.split_once(char::REPLACEMENT_CHARACTER) {
        let fault = format!("line {} is not {} text", line_after(before), encoding.name());
        return Err(malformed(path, fault).help(format!(
            "Save it as UTF-8, or name its encoding. For Excel's plain CSV in Western languages, use {}",
            named("windows-1252")
        )));
    }
    Ok(Text { path: path.to_owned(), content })
}

fn lines(texts: &[Text], options: &Options) -> Result<Parsed> {
    options.check(&["encoding", "schema"])?;
    let values = StringArray::from_iter_values(texts.iter().flat_map(|text| text.content.lines()).collect::<Vec<_>>());
    let counts = texts.iter().map(|text| text.content.lines().count()).collect();
    Ok((vec![("value".to_owned(), Arc::new(values))], counts))
}

/// The values as the narrowest type that all of them fit, as Spark infers it.
fn infer(texts: &StringArray) -> ArrayRef {
    let all = |test: fn(&str) -> bool| texts.iter().flatten().all(test);
    let candidates = [
        Some(DataType::Int32),
        Some(DataType::Int64),
        whole_decimal(texts.iter().flatten()),
        Some(DataType::Float64),
        all(|text| text.len() == "2026-01-05".len()).then_some(DataType::Date32),
        Some(types::timestamp()),
        all(|text| text.to_ascii_lowercase().parse::<bool>().is_ok()).then_some(DataType::Boolean),
    ];
    let mut typed = candidates.iter().flatten().filter_map(|wanted| cast(texts, wanted).ok());
    let fits = |values: &ArrayRef| values.null_count() == texts.null_count() && texts.null_count() < texts.len();
    typed.find(fits).unwrap_or_else(|| Arc::new(texts.clone()))
}

/// Spark's type for whole numbers that are too long for a BIGINT. Those that do fit one count as 20 digits.
pub fn whole_decimal<'a>(texts: impl IntoIterator<Item = &'a str>) -> Option<DataType> {
    let digits = |text: &str| match text.parse::<i128>().ok()? {
        number if i64::try_from(number).is_ok() => Some(20),
        number => u8::try_from(number.unsigned_abs().ilog10() + 1).ok(),
    };
    let precision = texts.into_iter().try_fold(1, |most: u8, text| Some(most.max(digits(text)?)))?;
    (precision <= DECIMAL128_MAX_PRECISION).then_some(DataType::Decimal128(precision, 0))
}

/// Whether a DOUBLE gives back every digit of this number.
fn fits_double(number: &str) -> bool {
    let digits = |text: &str| -> String {
        let mantissa = text.split(['e', 'E']).next().unwrap_or_default();
        mantissa.replace(|letter: char| !letter.is_ascii_digit(), "").trim_matches('0').to_owned()
    };
    let written = digits(number);
    number.parse::<f64>().is_ok_and(|double| match written.len() {
        0 => true,
        length if length <= f64::DIGITS as usize => double.is_normal(),
        length => length < 100 && digits(&format!("{double:.*e}", length - 1)) == written,
    })
}
