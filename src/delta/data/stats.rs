//! Each file's statistics: its row count, and the minimum, maximum and null count of its first columns. They ride in
//! the `add` action, so a query can rule a file out without opening it.

use arrow::{
    array::{Array, ArrayRef, AsArray, RecordBatch, make_comparator},
    buffer::NullBuffer,
    compute::SortOptions,
    datatypes::DataType,
    util::display::{ArrayFormatter, FormatOptions},
};
use indexmap::IndexMap;
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};

pub use crate::delta::metadata::indexed_columns::{
    HOW_TO_INDEX, Leaf, check_named_columns, follow_column, has_bounds, indexed, is_indexed,
};
use crate::{
    Error, Result,
    columnar::{Schema, floats::with_normal_floats},
    delta::metadata::Metadata,
};

/// Values stay as raw JSON, so that no decimal passes through a float.
#[derive(Serialize)]
#[serde(untagged)]
enum Tree {
    Value(Box<RawValue>),
    Struct(IndexMap<String, Tree>),
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Stats {
    num_records: usize,
    min_values: IndexMap<String, Tree>,
    max_values: IndexMap<String, Tree>,
    null_count: IndexMap<String, Tree>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tight_bounds: Option<bool>,
}

/// A leaf's values, and which are null because it or a struct around it is.
pub fn leaf_values(
    rows: &RecordBatch,
    positions: impl IntoIterator<Item = usize>,
) -> Result<(ArrayRef, Option<NullBuffer>)> {
    let (mut values, mut nulls): (Option<ArrayRef>, _) = (None, None);
    for at in positions {
        let next = values.as_ref().map_or_else(|| rows.column(at), |parent| parent.as_struct().column(at)).clone();
        nulls = NullBuffer::union(nulls.as_ref(), next.logical_nulls().as_ref());
        values = Some(next);
    }
    Ok((values.ok_or_else(|| Error::internal("a path to no column"))?, nulls))
}

/// `tight` marks bounds as exact, on tables where a deletion vector may later loosen them.
pub fn collect(metadata: &Metadata, schema: &Schema, rows: &RecordBatch, tight: bool) -> Result<String> {
    let mapping = metadata.column_mapping();
    let mut stats = Stats { num_records: rows.num_rows(), tight_bounds: tight.then_some(true), ..Stats::default() };
    for leaf in indexed(metadata, schema) {
        let names: Vec<&str> = leaf.iter().map(|(_, field)| mapping.physical_name(field)).collect();
        let (values, nulls) = leaf_values(rows, leaf.iter().map(|(at, _)| *at))?;
        insert(&mut stats.null_count, &names, to_raw_value(&nulls.as_ref().map_or(0, NullBuffer::null_count)).ok());
        if has_bounds(values.data_type()) {
            let ordered = with_normal_floats(&values);
            let compare = make_comparator(&ordered, &ordered, SortOptions::default())?;
            let known = || (0..values.len()).filter(|&row| nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row)));
            let bound = |row: Option<usize>, upper| to_json(&values, row?, upper, metadata.string_prefix_length());
            insert(&mut stats.min_values, &names, bound(known().min_by(|&a, &b| compare(a, b)), false));
            insert(&mut stats.max_values, &names, bound(known().max_by(|&a, &b| compare(a, b)), true));
        }
    }
    serde_json::to_string(&stats).map_err(Error::internal)
}

fn insert(tree: &mut IndexMap<String, Tree>, names: &[&str], value: Option<Box<RawValue>>) {
    match (names, value) {
        ([name], Some(value)) => drop(tree.insert((*name).to_owned(), Tree::Value(value))),
        ([name, rest @ ..], Some(value)) => {
            if let Tree::Struct(inner) = tree.entry((*name).to_owned()).or_insert(Tree::Struct(IndexMap::new())) {
                insert(inner, rest, Some(value));
            }
        }
        _ => {}
    }
}

/// Timestamps lose their microseconds and long strings their ends. NaN and infinity have no JSON, and so no bound.
fn to_json(values: &ArrayRef, row: usize, upper: bool, prefix_length: usize) -> Option<Box<RawValue>> {
    let options = FormatOptions::new()
        .with_timestamp_format(Some("%Y-%m-%dT%H:%M:%S%.3f"))
        .with_timestamp_tz_format(Some("%Y-%m-%dT%H:%M:%S%.3fZ"));
    let text = ArrayFormatter::try_new(values, &options).ok()?.value(row).try_to_string().ok()?;
    match values.data_type() {
        DataType::Utf8 => to_raw_value(&shorten(&text, upper, prefix_length)?).ok(),
        numeric if numeric.is_numeric() => RawValue::from_string(text).ok(),
        _ => to_raw_value(&text).ok(),
    }
}

/// A shortened maximum gets one more character, higher than the one that it lost.
fn shorten(text: &str, upper: bool, length: usize) -> Option<String> {
    let mut letters = text.chars();
    let mut prefix: String = letters.by_ref().take(length).collect();
    if let Some(lost) = letters.next().filter(|_| upper) {
        prefix.push(['\u{7f}', char::MAX].into_iter().find(|above| *above > lost)?);
    }
    Some(prefix)
}

/// The same statistics, for a file whose extremes may now be deleted rows.
pub fn loosen(stats: Option<&str>, physical_rows: u64) -> Result<String> {
    let mut fields: IndexMap<String, Box<RawValue>> =
        stats.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default();
    fields.insert("numRecords".to_owned(), to_raw_value(&physical_rows).map_err(Error::internal)?);
    fields.insert("tightBounds".to_owned(), to_raw_value(&false).map_err(Error::internal)?);
    serde_json::to_string(&fields).map_err(Error::internal)
}

/// The text of the value at a path, such as `["minValues", "id"]`.
pub fn lookup(stats: &str, path: &[&str]) -> Option<String> {
    let mut json = stats;
    for name in path {
        json = serde_json::from_str::<IndexMap<String, &RawValue>>(json).ok()?.get(*name)?.get();
    }
    if json.starts_with('"') { serde_json::from_str(json).ok() } else { (json != "null").then(|| json.to_owned()) }
}
