//! Partition values. They are kept as text in each file's `add` action, and not in the file. Folder names repeat them
//! for people to read; Delta never looks at those.

use std::{collections::BTreeSet, sync::Arc};

use arrow::{
    array::{Array, ArrayRef, AsArray, RecordBatch, StringArray, UInt32Array},
    compute::{CastOptions, cast_with_options, take_record_batch},
    datatypes::DataType,
    row::{RowConverter, Rows, SortField},
    util::display::{ArrayFormatter, FormatOptions},
};
use indexmap::IndexMap;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::{
    Error, Result,
    columnar::{self, Field, Schema, bounded, physical::ColumnMapping, zone},
    delta::{
        log::actions::{Add, PartitionValues},
        metadata::Metadata,
    },
};

const NULL_FOLDER: &str = "__HIVE_DEFAULT_PARTITION__";

/// The positions of the partition columns, in the order of their folders.
pub fn columns(metadata: &Metadata, schema: &Schema) -> Vec<usize> {
    metadata.partition_columns.iter().filter_map(|name| schema.position(name)).collect()
}

/// The log cannot tell an empty partition value from NULL, so constraints must see it as the NULL that it will be.
pub(crate) fn without_empty_strings(metadata: &Metadata, schema: &Schema, rows: &RecordBatch) -> Result<RecordBatch> {
    let mut values = rows.columns().to_vec();
    for at in columns(metadata, schema) {
        if let Some(texts) = values[at].as_string_opt::<i32>() {
            values[at] = Arc::new(texts.iter().map(|text| text.filter(|it| !it.is_empty())).collect::<StringArray>());
        }
    }
    columnar::batch(rows.schema(), values, rows.num_rows())
}

/// The rows of each partition, in the order that they came.
pub fn split(metadata: &Metadata, schema: &Schema, rows: &RecordBatch) -> Result<Vec<(PartitionValues, RecordBatch)>> {
    let positions = columns(metadata, schema);
    if positions.is_empty() {
        return Ok(vec![(PartitionValues::new(), rows.clone())]);
    }
    let keys: Vec<ArrayRef> = positions.iter().map(|&at| rows.column(at).clone()).collect();
    let encoded = encode(&keys)?;
    let mut by_key: IndexMap<_, Vec<u32>> = IndexMap::new();
    for (row, key) in (0..).zip(&encoded) {
        by_key.entry(key).or_default().push(row);
    }
    // An empty string and a null are different keys with the same text.
    let mut by_text: IndexMap<Vec<Option<String>>, Vec<u32>> = IndexMap::new();
    for members in by_key.into_values() {
        let texts = keys.iter().map(|key| to_text(key, members[0] as usize)).collect::<Result<_>>()?;
        by_text.entry(texts).or_default().extend(members);
    }
    let mapping = metadata.column_mapping();
    let names = || positions.iter().map(|&at| mapping.physical_name(&schema.fields[at]).to_owned());
    let part = |(texts, members): (Vec<Option<String>>, Vec<u32>)| {
        Ok((names().zip(texts).collect(), take_record_batch(rows, &UInt32Array::from(members))?))
    };
    by_text.into_iter().map(part).collect()
}

/// Those of `files` that are in a partition of `others`. Writers spell one value in several ways, so text will not do.
pub fn beside(metadata: &Metadata, schema: &Schema, files: &[Arc<Add>], others: &[Arc<Add>]) -> Result<Vec<Arc<Add>>> {
    let column = |at: usize| {
        let spelled = files.iter().chain(others).map(|file| &file.partition_values);
        values(&schema.fields[at], metadata.column_mapping(), spelled)
    };
    let keys = encode(&columns(metadata, schema).into_iter().map(column).collect::<Result<Vec<_>>>()?)?;
    let wanted: BTreeSet<_> = keys.iter().skip(files.len()).collect();
    Ok(files.iter().zip(&keys).filter(|(_, key)| wanted.contains(key)).map(|(file, _)| file.clone()).collect())
}

/// One key for each row, equal where the row's values are.
fn encode(columns: &[ArrayRef]) -> Result<Rows> {
    let converter =
        RowConverter::new(columns.iter().map(|column| SortField::new(column.data_type().clone())).collect())?;
    Ok(converter.convert_columns(columns)?)
}

fn to_text(values: &ArrayRef, row: usize) -> Result<Option<String>> {
    if values.is_null(row) {
        return Ok(None);
    }
    let layout = Some("%Y-%m-%d %H:%M:%S%.f");
    let options = FormatOptions::new().with_timestamp_format(layout).with_timestamp_tz_format(layout);
    let text = match values.data_type() {
        DataType::Binary => String::from_utf8_lossy(values.as_binary::<i32>().value(row)).into_owned(),
        // Java spells it out, and reads no other spelling.
        DataType::Float32 | DataType::Float64 => {
            ArrayFormatter::try_new(values, &options)?.value(row).to_string().replace("inf", "Infinity")
        }
        _ => ArrayFormatter::try_new(values, &options)?.value(row).try_to_string()?,
    };
    Ok(Some(text).filter(|text| !text.is_empty()))
}

/// One partition column's value for each of some files.
pub fn values<'a>(
    field: &Field,
    mapping: ColumnMapping,
    files: impl Iterator<Item = &'a PartitionValues>,
) -> Result<ArrayRef> {
    let name = mapping.physical_name(field);
    let texts: StringArray = files.map(|file| file.get(name)?.as_deref().filter(|text| !text.is_empty())).collect();
    let texts = bounded::pad(field, Arc::new(texts))?;
    let read = cast_with_options(&texts, &field.data_type.arrow(), &CastOptions { safe: false, ..Default::default() });
    read.map(|values| zone::in_session_zone(&texts, values)).map_err(|cause| {
        Error::new(
            "DELTA_FAILED_CAST_PARTITION_VALUE",
            format!("A value of the partition column {} does not fit its type ({cause}).", field.name),
        )
    })
}

/// `day=2026-01-05/place=a%2Fb`.
pub fn folder(values: &PartitionValues) -> String {
    spell_folder(values, escape)
}

/// `place=New%20York`, as `deltalake` writes it.
pub fn url_style_folder(values: &PartitionValues) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    spell_folder(values, |text| utf8_percent_encode(text, RESERVED).to_string())
}

fn spell_folder(values: &PartitionValues, escape: fn(&str) -> String) -> String {
    let level = |(name, value): (&String, &Option<String>)| {
        format!("{}={}", escape(name), value.as_deref().map_or(NULL_FOLDER.to_owned(), escape))
    };
    values.iter().map(level).collect::<Vec<_>>().join("/")
}

/// The partition values that a file's folders spell.
pub fn from_folders(relative_path: &str) -> PartitionValues {
    let unescape = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let folders = relative_path.rsplit_once('/').map_or("", |(folders, _)| folders);
    let pairs = folders.split('/').filter_map(|level| level.split_once('='));
    pairs.map(|(name, value)| (unescape(name), (value != NULL_FOLDER).then(|| unescape(value)))).collect()
}

fn escape(text: &str) -> String {
    let reserved = |letter: char| letter.is_ascii_control() || "\"#%'*/:=?\\{[]^".contains(letter);
    let mut escaped = String::with_capacity(text.len());
    for letter in text.chars() {
        match !letter.is_ascii_alphanumeric() && reserved(letter) {
            true => escaped += &format!("%{:02X}", letter as u32),
            false => escaped.push(letter),
        }
    }
    escaped
}
