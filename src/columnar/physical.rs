//! Between a table's columns and a file's. A file keeps the schema of its day: it lacks the columns added since, keeps
//! those dropped, and may hold a narrower type or another name.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use arrow::{
    array::{Array, ArrayRef, AsArray, ListArray, MapArray, RecordBatch, StructArray, UInt32Array, new_null_array},
    compute::{CastOptions, cast_with_options, take},
    datatypes::{DataType, Field as ArrowField, Fields},
    error::ArrowError,
};
use parquet::arrow::PARQUET_FIELD_ID_META_KEY;

use super::{
    bounded, file_types,
    parquet_file::ParquetFile,
    schema::{Field, Schema, Type, key, same_name},
    types::VARIANT,
    variant,
};
use crate::Error;

pub(crate) const TYPE_MISMATCH: &str = "FAILED_READ_FILE.PARQUET_COLUMN_DATA_TYPE_MISMATCH";

/// How a file names its columns: as the table does, by a physical name, or by an id.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColumnMapping {
    None,
    Name,
    Id,
}

impl ColumnMapping {
    pub fn is_on(self) -> bool {
        self != Self::None
    }

    /// What a field is called in data files, statistics and partition values.
    pub fn physical_name(self, field: &Field) -> &str {
        field.text(key::PHYSICAL_NAME).filter(|_| self.is_on()).unwrap_or(&field.name)
    }

    pub fn id(self, field: &Field) -> Option<i64> {
        field.metadata.get(key::MAPPING_ID).filter(|_| self.is_on())?.as_i64()
    }
}

/// The `wanted` columns of a file. `partition_value` gives the one value of a column that is kept outside the file.
pub(crate) fn read(
    file: &ParquetFile,
    wanted: &Schema,
    mapping: ColumnMapping,
    partition_value: impl Fn(&Field) -> Option<crate::Result<ArrayRef>>,
) -> crate::Result<RecordBatch> {
    let outside: Vec<_> = wanted.fields.iter().map(|field| (field, partition_value(field))).collect();
    let in_file = outside.iter().filter(|(_, value)| value.is_none());
    let positions: BTreeSet<usize> =
        in_file.filter_map(|(field, _)| position(file.schema().fields(), field, mapping)).collect();
    let stored = file.read(&Vec::from_iter(positions))?;
    let (path, count) = (&file.path, stored.num_rows());
    let mut values = Vec::new();
    for (field, value) in outside {
        values.push(match (value, position(stored.schema_ref().fields(), field, mapping)) {
            (Some(value), _) => take(&value?, &UInt32Array::from_value(0, count), None)?,
            (None, Some(at)) => {
                let column = read_as(stored.column(at), &field.data_type, mapping).map_err(|cause| {
                    let message =
                        format!("The column {} in {path} does not fit the table's type ({cause}).", field.name);
                    Error::new(TYPE_MISMATCH, message)
                })?;
                bounded::pad(field, column)?
            }
            (None, None) => new_null_array(&field.data_type.arrow(), count),
        });
    }
    super::batch(wanted.arrow(), values, count)
}

fn read_as(stored: &ArrayRef, wanted: &Type, mapping: ColumnMapping) -> Result<ArrayRef, String> {
    match file_types::misfit(stored.data_type(), wanted, mapping) {
        Some(fault) => Err(fault),
        None => to_logical(stored, wanted, mapping).map_err(|cause| cause.to_string()),
    }
}

/// Where a file's struct, or the file itself, keeps a field.
pub fn position(stored: &Fields, field: &Field, mapping: ColumnMapping) -> Option<usize> {
    if mapping == ColumnMapping::Id {
        let id = mapping.id(field)?.to_string();
        return stored.iter().position(|candidate| candidate.metadata().get(PARQUET_FIELD_ID_META_KEY) == Some(&id));
    }
    let name = mapping.physical_name(field);
    let exact = stored.iter().position(|candidate| candidate.name() == name);
    exact.or_else(|| stored.iter().position(|candidate| same_name(candidate.name(), name)))
}

/// Values from a file, as the table's type.
pub fn to_logical(stored: &ArrayRef, wanted: &Type, mapping: ColumnMapping) -> Result<ArrayRef, ArrowError> {
    let arrow_type = wanted.arrow();
    match (stored.data_type(), wanted) {
        (DataType::Null, _) | (_, Type::Primitive(DataType::Null)) => Ok(new_null_array(&arrow_type, stored.len())),
        (DataType::Struct(_), &Type::Primitive(VARIANT)) => variant::from_stored(stored.as_struct()),
        (DataType::Struct(fields), Type::Struct(schema)) => {
            let column = |field: &Field| match position(fields, field, mapping) {
                Some(at) => to_logical(stored.as_struct().column(at), &field.data_type, mapping),
                None => Ok(new_null_array(&field.data_type.arrow(), stored.len())),
            };
            rebuild(stored, &arrow_type, schema.fields.iter().map(column).collect::<Result<_, _>>()?)
        }
        (DataType::List(_), Type::Array { element, .. }) => {
            rebuild(stored, &arrow_type, vec![to_logical(stored.as_list::<i32>().values(), element, mapping)?])
        }
        (DataType::Map(..), Type::Map { key, value, .. }) => {
            let map = stored.as_map();
            rebuild(
                stored,
                &arrow_type,
                vec![to_logical(map.keys(), key, mapping)?, to_logical(map.values(), value, mapping)?],
            )
        }
        (_, Type::Primitive(_)) => {
            cast_with_options(stored, &arrow_type, &CastOptions { safe: false, ..Default::default() })
        }
        (found, _) => Err(ArrowError::CastError(format!("it holds {found} where the table has {arrow_type}"))),
    }
}

/// A field as a data file holds it.
pub fn field(logical: &Field, mapping: ColumnMapping) -> ArrowField {
    let id = mapping.id(logical).map(|id| (PARQUET_FIELD_ID_META_KEY.to_owned(), id.to_string()));
    ArrowField::new(mapping.physical_name(logical), data_type(&logical.data_type, mapping), true)
        .with_metadata(id.into_iter().collect::<HashMap<_, _>>())
}

/// Arrays and maps take the inner names that Parquet's standard gives them.
fn data_type(logical: &Type, mapping: ColumnMapping) -> DataType {
    let inner = |name: &str, logical: &Type, nullable| ArrowField::new(name, data_type(logical, mapping), nullable);
    match logical {
        &Type::Primitive(VARIANT) => DataType::Struct(variant::stored_fields()),
        Type::Primitive(primitive) => primitive.clone(),
        Type::Array { element, .. } => DataType::List(Arc::new(inner("element", element, true))),
        Type::Map { key, value, .. } => {
            let entry = Fields::from(vec![inner("key", key, false), inner("value", value, true)]);
            DataType::Map(Arc::new(ArrowField::new("key_value", DataType::Struct(entry), false)), false)
        }
        Type::Struct(schema) => DataType::Struct(schema.fields.iter().map(|logical| field(logical, mapping)).collect()),
    }
}

/// The same values under the names in `renamed`, which has the same shape.
pub fn rename(values: &ArrayRef, renamed: &DataType) -> Result<ArrayRef, ArrowError> {
    let (children, fields): (Vec<&ArrayRef>, Fields) = match (values.data_type(), renamed) {
        (&VARIANT, DataType::Struct(_)) => return variant::to_stored(values),
        (DataType::Struct(_), DataType::Struct(fields)) => {
            (values.as_struct().columns().iter().collect(), fields.clone())
        }
        (DataType::List(_), DataType::List(element)) => {
            (vec![values.as_list::<i32>().values()], [element.clone()].into())
        }
        (DataType::Map(..), DataType::Map(entry, _)) => {
            (vec![values.as_map().keys(), values.as_map().values()], entry_fields(entry))
        }
        _ => return Ok(values.clone()),
    };
    let children = children.into_iter().zip(&fields).map(|(child, field)| rename(child, field.data_type()));
    rebuild(values, renamed, children.collect::<Result<_, _>>()?)
}

pub(super) fn entry_fields(entry: &ArrowField) -> Fields {
    if let DataType::Struct(fields) = entry.data_type() { fields.clone() } else { Fields::empty() }
}

/// A nested array with the nulls and lengths of `shape`, and new children.
pub(crate) fn rebuild(
    shape: &ArrayRef,
    data_type: &DataType,
    mut children: Vec<ArrayRef>,
) -> Result<ArrayRef, ArrowError> {
    let nulls = shape.nulls().cloned();
    Ok(match data_type {
        DataType::Struct(fields) => {
            Arc::new(StructArray::try_new_with_length(fields.clone(), children, nulls, shape.len())?)
        }
        DataType::List(element) => Arc::new(ListArray::try_new(
            element.clone(),
            shape.as_list::<i32>().offsets().clone(),
            children.remove(0),
            nulls,
        )?),
        DataType::Map(entry, sorted) => {
            let entries = StructArray::try_new(entry_fields(entry), children, None)?;
            Arc::new(MapArray::try_new(entry.clone(), shape.as_map().offsets().clone(), entries, nulls, *sorted)?)
        }
        _ => shape.clone(),
    })
}
