//! The columns that a table collects statistics for.

use arrow::datatypes::DataType;

use super::{Metadata, properties};
use crate::{
    Error, Result,
    columnar::{Field, Schema, Type, same_name, types::VARIANT},
    words,
};

pub const HOW_TO_INDEX: &str = "Statistics cover the first 32 columns, or those that delta.dataSkippingNumIndexedCols or \
    delta.dataSkippingStatsColumns choose.";

/// A column or struct field with no fields of its own: its position at each level, and the fields on the way.
pub type Leaf<'a> = Vec<(usize, &'a Field)>;

pub fn has_bounds(data_type: &DataType) -> bool {
    !matches!(*data_type, DataType::Boolean | DataType::Binary | DataType::Null | VARIANT) && !data_type.is_nested()
}

fn leaves(schema: &Schema) -> Vec<Leaf<'_>> {
    let mut all = Vec::new();
    for step in schema.fields.iter().enumerate() {
        match &step.1.data_type {
            Type::Struct(inner) => all.extend(leaves(inner).into_iter().map(|rest| [vec![step], rest].concat())),
            _ => all.push(vec![step]),
        }
    }
    all
}

fn named_columns(metadata: &Metadata) -> Option<Vec<Vec<String>>> {
    let unquote = |part: &str| match part.strip_prefix('`').and_then(|rest| rest.strip_suffix('`')) {
        Some(inner) => inner.replace("``", "`"),
        None => part.to_owned(),
    };
    let names = split_outside_backticks(metadata.property(properties::STATS_COLUMNS)?, ',');
    Some(
        names
            .filter(|name| !name.is_empty())
            .map(|name| split_outside_backticks(name, '.').map(unquote).collect())
            .collect(),
    )
}

fn split_outside_backticks(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let mut is_quoted = false;
    let separates = move |letter: char| {
        is_quoted ^= letter == '`';
        !is_quoted && letter == separator
    };
    text.split(separates).map(str::trim)
}

/// Keeps the named columns in step with one that is renamed to `new_name`, or dropped if there is none.
pub fn follow_column(metadata: &mut Metadata, changed: &[String], new_name: Option<&str>) {
    let Some(named) = named_columns(metadata) else { return };
    let spell = |name: &String| match name.chars().all(|letter| letter.is_alphanumeric() || letter == '_') {
        true => name.clone(),
        false => words::backticked(name),
    };
    let follow = |mut path: Vec<String>| {
        if path.len() >= changed.len() && path.iter().zip(changed).all(|(left, right)| same_name(left, right)) {
            new_name?.clone_into(path[..changed.len()].last_mut()?);
        }
        Some(path.iter().map(spell).collect::<Vec<_>>().join("."))
    };
    let names: Vec<String> = named.into_iter().filter_map(follow).collect();
    metadata.configuration.insert(properties::STATS_COLUMNS.to_owned(), names.join(","));
}

fn starts_with(leaf: &Leaf, path: &[String]) -> bool {
    path.len() <= leaf.len() && leaf.iter().zip(path).all(|((_, field), name)| same_name(&field.name, name))
}

pub fn indexed<'a>(metadata: &Metadata, schema: &'a Schema) -> Vec<Leaf<'a>> {
    let stored = leaves(schema).into_iter().filter(|leaf| !metadata.is_partition_column(&leaf[0].1.name));
    match named_columns(metadata) {
        Some(named) => stored.filter(|leaf| named.iter().any(|path| starts_with(leaf, path))).collect(),
        None => stored.take(metadata.indexed_columns()).collect(),
    }
}

pub fn is_indexed(metadata: &Metadata, schema: &Schema, path: &[String]) -> bool {
    indexed(metadata, schema).iter().any(|leaf| leaf.len() == path.len() && starts_with(leaf, path))
}

pub fn check_named_columns(metadata: &Metadata, schema: &Schema) -> Result<()> {
    for path in named_columns(metadata).unwrap_or_default() {
        let fault = |class, why: &str| {
            Err(Error::new(class, format!("{} names {}, {why}.", properties::STATS_COLUMNS, path.join("."))))
        };
        match schema.follow(&path).as_deref() {
            None => return fault("DELTA_COLUMN_NOT_FOUND_IN_SCHEMA", "which is not a column"),
            Some([column]) if metadata.is_partition_column(&column.name) => {
                return fault(
                    "DELTA_COLUMN_DATA_SKIPPING_NOT_SUPPORTED_PARTITIONED_COLUMN",
                    "a partition column, which needs none",
                );
            }
            Some([.., last]) if last.data_type.as_struct().is_none() && !has_bounds(&last.data_type.arrow()) => {
                return fault("DELTA_COLUMN_DATA_SKIPPING_NOT_SUPPORTED_TYPE", "whose type has no minimum or maximum");
            }
            Some(_) => {}
        }
    }
    Ok(())
}
