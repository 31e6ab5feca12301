//! How much memory values take, so that a step can be refused before it copies or unpacks them.

use std::ops::Range;

use arrow::{
    array::{Array, AsArray},
    datatypes::DataType,
};

use super::{Value, types::entry_types};
use crate::{Result, columnar::types::VARIANT, sql::limits};

/// Roughly what Arrow needs for an array, apart from its values.
const ARRAY_BYTES: usize = 150;
/// A field with a long name counts as one more for each so many bytes of it.
const NAME_BYTES_A_FIELD: usize = 100;

pub fn of(array: &dyn Array) -> usize {
    of_rows(array, 0..array.len(), 0)
}

pub fn of_row(array: &dyn Array, row: usize) -> usize {
    of_rows(array, row..row + 1, 0)
}

/// What the array takes once it is read as [`Value`]s.
pub fn unpacked(array: &dyn Array) -> usize {
    of_rows(array, 0..array.len(), size_of::<Value>())
}

/// A null struct still has a place in each of its fields.
pub fn of_null(data_type: &DataType) -> usize {
    match data_type {
        DataType::Struct(fields) => 1 + fields.iter().map(|field| of_null(field.data_type())).sum::<usize>(),
        other => width(other),
    }
}

/// What `count` values of a nested type take beyond their data, when each is an array of its own.
pub fn of_lone_values(count: usize, data_type: &DataType) -> Result<usize> {
    Ok(count.saturating_mul(count_fields(data_type)? * ARRAY_BYTES))
}

/// Fails for a type that is too deep or too wide. Types share their parts, so a short query can make a vast one.
pub fn count_fields(data_type: &DataType) -> Result<usize> {
    fn add(data_type: &DataType, depth: usize, count: usize) -> Result<usize> {
        limits::check_nesting(depth)?;
        limits::check(count, limits::TYPE_FIELDS, "fields in one type")?;
        match (data_type, entry_types(data_type)) {
            (DataType::List(element), _) => add(element.data_type(), depth + 1, count + 1),
            (DataType::Struct(fields), _) => fields.iter().try_fold(count, |count, field| {
                add(field.data_type(), depth + 1, count + 1 + field.name().len() / NAME_BYTES_A_FIELD)
            }),
            (_, Some((key, value))) => add(value, depth + 1, add(key, depth + 1, count + 2)?),
            _ => Ok(count),
        }
    }
    add(data_type, 0, 0)
}

/// What a row takes in the array itself, where a string or a list has only its offset.
fn width(data_type: &DataType) -> usize {
    match data_type {
        DataType::Null | DataType::Boolean | DataType::Struct(_) => 1,
        other => other.primitive_width().unwrap_or(size_of::<i32>()),
    }
}

fn of_rows(array: &dyn Array, rows: Range<usize>, least_width: usize) -> usize {
    let inside = |offsets: &[i32]| {
        let at = |row: usize| offsets.get(row).map_or(0, |offset| *offset as usize);
        at(rows.start)..at(rows.end)
    };
    let content = match array.data_type() {
        DataType::Utf8 => inside(array.as_string::<i32>().value_offsets()).len(),
        DataType::Binary => inside(array.as_binary::<i32>().value_offsets()).len(),
        &VARIANT => {
            let at = |row: usize| array.as_binary::<i64>().value_offsets().get(row).map_or(0, |at| *at as usize);
            at(rows.end).saturating_sub(at(rows.start))
        }
        DataType::List(_) => {
            let lists = array.as_list::<i32>();
            of_rows(lists.values(), inside(lists.value_offsets()), least_width)
        }
        DataType::Map(..) => of_rows(array.as_map().entries(), inside(array.as_map().value_offsets()), least_width),
        DataType::Struct(_) => {
            let fields = array.as_struct().columns().iter();
            fields.map(|field| of_rows(field, rows.clone(), least_width)).fold(0, usize::saturating_add)
        }
        _ => 0,
    };
    content.saturating_add(rows.len().saturating_mul(width(array.data_type()).max(least_width)))
}
