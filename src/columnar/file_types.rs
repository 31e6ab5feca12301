//! The types in Parquet files: which of them a column may be read as, and how those of several files merge.

use std::collections::{BTreeMap, BTreeSet};

use arrow::datatypes::{DataType, Fields, TimeUnit};
use serde_json::Value;

use super::{
    physical::{self, ColumnMapping},
    schema::{Field, Schema, Type},
    types::VARIANT,
};
use crate::{Error, Result};

/// Whether every stored value either reads as itself or fails. Any other cast could turn 2.75 into 2.
fn is_readable(stored: &DataType, wanted: &DataType) -> bool {
    use DataType::*;
    match (stored, wanted) {
        (Null, _) | (_, Null) | (Timestamp(..), Timestamp(..)) | (Date32, Timestamp(_, None)) => true,
        (Int8 | Int16 | Int32 | UInt8 | UInt16 | Float16 | Float32, Float64) | (Float16, Float32) => true,
        (Utf8 | Binary | FixedSizeBinary(_), Utf8 | Binary) => true,
        (Time32(_) | Time64(_) | Float16 | Decimal256(..), Utf8) => true,
        (Decimal128(_, stored) | Decimal256(_, stored), Decimal128(_, wanted)) => stored <= wanted,
        _ if stored.is_integer() => wanted.is_integer() || matches!(wanted, Decimal128(..)),
        _ => stored == wanted,
    }
}

/// A type inside `stored` that cannot be read as the one in its place in `wanted`, in words.
pub(super) fn misfit(stored: &DataType, wanted: &Type, mapping: ColumnMapping) -> Option<String> {
    match (stored, wanted) {
        (DataType::Struct(fields), Type::Struct(schema)) => schema.fields.iter().find_map(|field| {
            misfit(fields[physical::position(fields, field, mapping)?].data_type(), &field.data_type, mapping)
        }),
        (DataType::List(stored), Type::Array { element, .. }) => misfit(stored.data_type(), element, mapping),
        (DataType::Map(entry, _), Type::Map { key, value, .. }) => (physical::entry_fields(entry).iter())
            .zip([key, value])
            .find_map(|(stored, wanted)| misfit(stored.data_type(), wanted, mapping)),
        (DataType::Struct(_), Type::Primitive(VARIANT)) => None,
        (_, Type::Primitive(wanted)) if !wanted.is_nested() && !is_readable(stored, wanted) => {
            Some(format!("it holds {}, which cannot be read as {}", type_name(stored), type_name(wanted)))
        }
        _ => None,
    }
}

fn type_name(data_type: &DataType) -> String {
    match (data_type, Type::from_arrow(data_type).map(Value::from)) {
        (DataType::Time32(_) | DataType::Time64(_), _) => "time of day".to_owned(),
        (_, Ok(Value::String(name))) => name,
        (_, Ok(nested)) => nested["type"].as_str().unwrap_or_default().to_owned(),
        _ => data_type.to_string(),
    }
}

/// Every column that any of some files has. Where two files differ, the first one's type is kept.
#[derive(Default)]
pub(crate) struct MergedSchema {
    pub schema: Schema,
    pub conflicts: Vec<Conflict>,
    /// Each field of a type that Spark and Delta lack, which is taken for a string, with that in words.
    pub foreign: BTreeMap<String, String>,
    /// The fields with timestamps in nanoseconds.
    pub in_nanoseconds: BTreeSet<String>,
    /// The file that gave each field its type.
    origins: BTreeMap<String, String>,
}

pub(crate) struct Conflict {
    /// The later of the two files, and its top-level column.
    pub file: String,
    pub column: String,
    pub message: String,
}

impl MergedSchema {
    pub fn add(&mut self, file: &str, fields: &Fields) -> Result<()> {
        let mut schema = std::mem::take(&mut self.schema);
        self.merge_fields(file, &[], &mut schema, fields)?;
        self.schema = schema;
        Ok(())
    }

    fn merge_fields(&mut self, file: &str, parents: &[&str], known: &mut Schema, fields: &Fields) -> Result<()> {
        let mut seen = BTreeMap::new();
        for field in fields {
            let name = field.name();
            if let Some(other) = seen.insert(name.to_lowercase(), name) {
                let message = format!("{file} has both {other} and {name}, and column names ignore case.");
                return Err(Error::new("COLUMN_ALREADY_EXISTS", message).help("Rename one where the file is written."));
            }
            let at = known.position(name).unwrap_or_else(|| {
                known.fields.push(Field::new(name, Type::Primitive(DataType::Null)));
                known.fields.len() - 1
            });
            let Field { name, data_type, .. } = &mut known.fields[at];
            self.merge(file, &[parents, &[name.as_str()]].concat(), data_type, field.data_type())?;
        }
        Ok(())
    }

    fn merge(&mut self, file: &str, path: &[&str], known: &mut Type, stored: &DataType) -> Result<()> {
        let (name, void) = (path.join("."), || Box::new(Type::Primitive(DataType::Null)));
        // What the stored type is with nothing inside it.
        let outline = match stored {
            DataType::Null => return Ok(()),
            DataType::Struct(_) => Type::Struct(Schema::default()),
            DataType::List(_) => Type::Array { element: void(), contains_null: true },
            DataType::Map(..) => Type::Map { key: void(), value: void(), value_contains_null: true },
            _ => Type::from_arrow(stored).unwrap_or_else(|_| {
                let fact = format!("The column {name} in {file} has the type {}", type_name(stored));
                self.foreign.entry(name.clone()).or_insert(fact);
                Type::Primitive(DataType::Utf8)
            }),
        };
        if matches!(stored, DataType::Timestamp(TimeUnit::Nanosecond, _)) {
            self.in_nanoseconds.insert(name.clone());
        }
        // Parquet stores these three alike, so Delta takes the widest.
        let rank = |it: &Type| {
            [DataType::Int8, DataType::Int16, DataType::Int32].map(Type::Primitive).iter().position(|small| small == it)
        };
        let ranks = rank(known).zip(rank(&outline));
        if *known == *void() || ranks.is_some_and(|(known, stored)| known < stored) {
            known.clone_from(&outline);
            self.origins.insert(name.clone(), file.to_owned());
        }
        let inner = |part| [path, &[part]].concat();
        match (known, stored) {
            (Type::Struct(known), DataType::Struct(fields)) => self.merge_fields(file, path, known, fields)?,
            (Type::Array { element, .. }, DataType::List(stored)) => {
                self.merge(file, &inner("element"), element, stored.data_type())?;
            }
            (Type::Map { key, value, .. }, DataType::Map(entry, _)) => {
                for ((part, known), stored) in
                    [("key", key), ("value", value)].into_iter().zip(&physical::entry_fields(entry))
                {
                    self.merge(file, &inner(part), known, stored.data_type())?;
                }
            }
            (known, _) if *known == outline || ranks.is_some() => {}
            (known, _) => {
                let (known, origin) = (known.arrow(), self.origins.get(&name).map_or("", String::as_str));
                self.conflicts.push(Conflict {
                    file: file.to_owned(),
                    column: path.first().copied().unwrap_or_default().to_owned(),
                    message: format!(
                        "The column {name} is {} in {origin}, but {} in {file}.",
                        type_name(&known),
                        type_name(stored)
                    ),
                });
            }
        }
        Ok(())
    }
}
