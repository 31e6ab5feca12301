//! Making structs, arrays and maps, and reading their parts.

use std::collections::HashSet;

use arrow::{
    array::{Array as _, AsArray},
    compute::{is_null, nullif},
    datatypes::DataType,
};
use indexmap::IndexMap;

use super::{
    definition::{Call, Function, Kind::*, by_row, custom, unify},
    mismatch, wrong_count,
};
use crate::{
    Error, Result,
    columnar::types::{array, map},
    sql::{
        run::{Kernel, Row},
        typed::Typed,
        values::{
            Value,
            types::{self, Strings, element_type, entry_types, sql_name, structure},
        },
    },
    words,
};

pub const FUNCTIONS: &[Function] = &[
    custom("struct", &[Any], make_struct).optional(1).repeating().sees_nulls(),
    custom("in brackets", &[Any], |call| {
        let pairs: Vec<_> =
            field_names(&call).zip(&call.arguments).map(|(name, value)| format!("{name}, {}", value.name)).collect();
        Ok(make_struct(call)?.named(format!("named_struct({})", pairs.join(", "))))
    })
    .repeating()
    .sees_nulls()
    .shown(""),
    custom("named_struct", &[Any, Any], named_struct).repeating().sees_nulls(),
    custom("array", &[Any], |mut call| {
        let element = call.unify()?;
        call.by_row(array(element), all)
    })
    .optional(1)
    .repeating()
    .sees_nulls(),
    custom("map", &[Any], written_map).optional(1).repeating().sees_nulls(),
    custom(".", &[Any, Text], |call| field(call.argument(0)?, call.constant(1)?.text())).shown(""),
    custom("[]", &[Any, Any], subscript).shown(""),
    custom("element_at, try_element_at", &[Any, Any], element_at),
    custom("get", &[Array, Int], |call| {
        let returns = element(&call);
        call.by_row(returns, |row| Ok(usize::try_from(row.int(1)).ok().and_then(|index| row.list(0).get(index)).into()))
    }),
    custom("map_keys", &[Map], |call| map_part(call, |key, _| key, |entry| entry.item(0))),
    custom("map_values", &[Map], |call| map_part(call, |_, value| value, |entry| entry.item(1))),
    custom("map_entries", &[Map], |call| {
        map_part(call, |key, value| structure([("key", key), ("value", value)]), |entry| entry)
    }),
    custom("map_contains_key", &[Map, Any], |mut call| {
        align_key(&mut call)?;
        call.by_row(DataType::Boolean, |row| Ok(entry(row)?.is_some().into()))
    }),
    custom("map_concat", &[Map], |mut call| {
        let returns = call.unify()?;
        call.by_row(returns, |row| make_map(row.values.iter().flat_map(|entries| entries.list()).map(key_and_value)))
    })
    .repeating(),
    custom("map_from_arrays", &[Array, Array], |call| {
        let returns = map(element(&call), element_type(call.data_type(1)).cloned().unwrap_or(DataType::Null));
        call.by_row(returns, |row| match row.list(0).len() == row.list(1).len() {
            true => make_map(row.list(0).iter().cloned().zip(row.list(1).iter().cloned())),
            false => Err(Error::new("LAB_MAP_LENGTHS_DIFFER", "map_from_arrays needs as many values as keys.")),
        })
    }),
    custom("map_from_entries", &[Array], |call| {
        let DataType::Struct(fields) = element(&call) else { return Err(call.wrong_type(0, "an ARRAY of pairs")) };
        let [key, value] = &*fields else { return Err(call.wrong_type(0, "an ARRAY of pairs")) };
        call.by_row(map(key.data_type().clone(), value.data_type().clone()), |row| {
            make_map(row.list(0).iter().map(key_and_value))
        })
    }),
    custom("maps_zip by key", &[Map, Map], zip_maps),
    by_row("array_size", &[Array], Int, |row| Ok(row.list(0).len().into())),
    custom("size, cardinality", &[Any], |call| match call.data_type(0) {
        DataType::List(_) | DataType::Map(..) | DataType::Null => {
            call.by_row(DataType::Int32, |row| Ok(row.list(0).len().into()))
        }
        _ => Err(call.wrong_type(0, "an ARRAY or a MAP")),
    }),
];

/// The type of the elements of the first argument.
pub fn element(call: &Call) -> DataType {
    element_type(call.data_type(0)).cloned().unwrap_or(DataType::Null)
}

fn all(row: &Row) -> Result<Value> {
    Ok(row.values.iter().copied().collect())
}

fn field_names(call: &Call) -> impl Iterator<Item = String> {
    (1..).zip(&call.arguments).map(|(position, value)| value.label.clone().unwrap_or_else(|| format!("col{position}")))
}

fn make_struct(call: Call) -> Result<Typed> {
    let returns = structure(field_names(&call).zip(call.arguments.iter().map(|value| value.data_type.clone())));
    call.by_row(returns, all)
}

fn check_pairs(call: &Call) -> Result<()> {
    let message = || format!("{} takes its arguments in pairs, but has {}.", call.name, call.arguments.len());
    if call.arguments.len().is_multiple_of(2) { Ok(()) } else { Err(wrong_count(message())) }
}

fn named_struct(mut call: Call) -> Result<Typed> {
    check_pairs(&call)?;
    let mut arguments = std::mem::take(&mut call.arguments).into_iter();
    while let Some((name, value)) = arguments.next().zip(arguments.next()) {
        let Some(Value::Text(name)) = name.value()? else {
            return Err(mismatch(
                "CREATE_NAMED_STRUCT_WITHOUT_FOLDABLE_STRING",
                "The names in named_struct must be constant strings.",
            ));
        };
        call.arguments.push(Typed { label: Some(name), ..value });
    }
    make_struct(call)
}

fn written_map(mut call: Call) -> Result<Typed> {
    check_pairs(&call)?;
    let differ =
        |part: &str, error: Error| Error { class: format!("DATATYPE_MISMATCH.CREATE_MAP_{part}_DIFF_TYPES"), ..error };
    let key = unify("map", call.arguments.iter_mut().step_by(2)).map_err(|error| differ("KEY", error))?;
    let value = unify("map", call.arguments.iter_mut().skip(1).step_by(2)).map_err(|error| differ("VALUE", error))?;
    if !types::has_order(&key) {
        return Err(mismatch("INVALID_MAP_KEY_TYPE", "A map's key cannot hold a map."));
    }

    call.by_row(map(key, value), |row| {
        make_map((0..row.values.len()).step_by(2).map(|at| (row.value(at).into(), row.value(at + 1).into())))
    })
}

fn key_and_value(entry: &Value) -> (Value, Value) {
    (entry.item(0).clone(), entry.item(1).clone())
}

pub fn make_map(entries: impl Iterator<Item = (Value, Value)>) -> Result<Value> {
    let mut seen = HashSet::new();
    let entries = entries.map(|(key, value)| match key {
        Value::Null => Err(Error::new("NULL_MAP_KEY", "A map's key cannot be null.")),
        _ if !seen.insert(key.clone()) => {
            Err(Error::new("DUPLICATED_MAP_KEY", "A map cannot have the same key twice."))
        }
        _ => Ok(Value::pair(key, value)),
    });
    entries.collect()
}

/// For `map_zip_with`: each key of either map, with its value in each.
fn zip_maps(mut call: Call) -> Result<Typed> {
    let [(left_key, left), (right_key, right)] = [0, 1].map(|side| {
        entry_types(call.data_type(side))
            .map_or((DataType::Null, DataType::Null), |(key, value)| (key.clone(), value.clone()))
    });
    let key = types::common(&left_key, &right_key, Strings::Stay)
        .ok_or_else(|| mismatch("MAP_ZIP_WITH_DIFF_TYPES", "The two maps need keys of one type."))?;
    call.cast(0, &map(key.clone(), left.clone()))?;
    call.cast(1, &map(key.clone(), right.clone()))?;
    call.by_row(array(structure([("key", key), ("left", left), ("right", right)])), |row| {
        let mut zipped: IndexMap<_, _> =
            row.list(0).iter().map(|it| (it.item(0), (it.item(1), &Value::Null))).collect();
        for entry in row.list(1) {
            zipped.entry(entry.item(0)).or_insert((&Value::Null, &Value::Null)).1 = entry.item(1);
        }
        Ok(zipped.into_iter().map(|(key, (left, right))| Value::from_iter([key, left, right])).collect())
    })
}

fn map_part(call: Call, part_type: fn(DataType, DataType) -> DataType, part: fn(&Value) -> &Value) -> Result<Typed> {
    let (key, value) = entry_types(call.data_type(0)).unwrap_or((&DataType::Null, &DataType::Null));
    let returns = array(part_type(key.clone(), value.clone()));
    call.by_row(returns, move |row| Ok(row.list(0).iter().map(part).collect()))
}

/// A struct's field, that field of each struct in an array, or a map's value.
pub fn field(value: Typed, name: &str) -> Result<Typed> {
    let shown = format!("{}.{name}", value.name);
    let fields = match element_type(&value.data_type).unwrap_or(&value.data_type) {
        DataType::Struct(fields) => fields.clone(),
        _ if entry_types(&value.data_type).is_some() => {
            return super::call("[]", vec![value, Typed::scalar(name).named(name)]);
        }
        other => {
            let message = format!("`{}` is {}, which has no fields.", value.name, sql_name(other));
            return Err(Error::new("INVALID_EXTRACT_BASE_FIELD_TYPE", message));
        }
    };
    let mut found = fields.iter().enumerate().filter(|(_, field)| field.name().to_lowercase() == name.to_lowercase());
    let Some((index, field)) = found.next() else {
        let known: Vec<_> = fields.iter().map(|field| format!("`{}`", field.name())).collect();
        return Err(Error::new("FIELD_NOT_FOUND", format!("`{}` has no field `{name}`.", value.name))
            .help(format!("It has {}.", words::list(&known, 8))));
    };
    if found.next().is_some() {
        return Err(Error::new(
            "AMBIGUOUS_REFERENCE_TO_FIELDS",
            format!("`{}` has more than one field `{name}`.", value.name),
        ));
    }
    let part = match value.data_type {
        DataType::List(_) => value.map(&format!("each field {index}"), &array(field.data_type().clone()), move |row| {
            Ok(row.list(0).iter().map(|item| item.item(index)).collect())
        }),
        _ => field_at(value, index),
    };
    Ok(part?.named(shown))
}

pub fn field_at(value: Typed, index: usize) -> Result<Typed> {
    let lost = || Error::internal("a struct lost a field");
    let DataType::Struct(fields) = &value.data_type else { return Err(lost()) };
    let kernel = Kernel::new("field", fields.get(index).ok_or_else(lost)?.data_type(), move |arguments, rows| {
        let structs = rows.argument(arguments, 0)?;
        let field = structs.as_struct_opt().and_then(|structs| structs.columns().get(index)).ok_or_else(lost)?;
        let needs_mask = structs.null_count() > 0 && !field.data_type().is_null();
        Ok(if needs_mask { nullif(field, &is_null(&structs)?)? } else { field.clone() })
    });
    let nulls = value.nulls.part(index).or_if(value.nulls.is_nullable);
    Ok(Typed { nulls, ..Typed::apply(kernel, vec![value, Typed::scalar(index as i32)])? })
}

fn entry<'a>(row: &Row<'a>) -> Result<Option<&'a Value>> {
    row.spend(row.list(0).len())?;
    Ok(row.list(0).iter().find(|entry| entry.item(0) == row.value(1)))
}

/// Brings a map's keys and the key that is asked for to one type. Gives the type of its values.
fn align_key(call: &mut Call) -> Result<DataType> {
    let (key, value) = entry_types(call.data_type(0)).ok_or_else(|| call.wrong_type(0, "an ARRAY or a MAP"))?;
    let asked = if *call.data_type(1) == DataType::Utf8 && !key.is_nested() { key } else { call.data_type(1) };
    let common = types::common(key, asked, Strings::Stay).ok_or_else(|| call.wrong_type(1, &sql_name(key)))?;
    let value = value.clone();
    call.cast(0, &map(common.clone(), value.clone()))?;
    call.cast(1, &common)?;
    Ok(value)
}

fn look_up(mut call: Call) -> Result<Typed> {
    let returns = align_key(&mut call)?;
    call.by_row(returns, |row| Ok(entry(row)?.map(|entry| entry.item(1)).into()))
}

fn subscript(call: Call) -> Result<Typed> {
    let name = format!("{}[{}]", call.argument(0)?.name, call.argument(1)?.name);
    let value = match call.data_type(0) {
        DataType::Map(..) => look_up(call),
        DataType::List(_) if *call.data_type(1) != DataType::Utf8 => {
            index(call, "INVALID_ARRAY_INDEX", |index, _| Ok(index))
        }
        _ => return field(call.argument(0)?, call.constant(1)?.text()),
    };
    Ok(value?.named(name))
}

fn element_at(call: Call) -> Result<Typed> {
    if element_type(call.data_type(0)).is_none() {
        return look_up(call);
    }
    index(call, "INVALID_ARRAY_INDEX_IN_ELEMENT_AT", |index, length| match index {
        0 => Err(Error::new("INVALID_INDEX_OF_ZERO", "Positions count from 1, or back from -1. There is no 0.")),
        1.. => Ok(index - 1),
        _ => Ok(index + length),
    })
}

fn index(mut call: Call, class: &'static str, offset: fn(i64, i64) -> Result<i64>) -> Result<Typed> {
    call.coerce(1, Integer)?;
    let returns = element(&call);
    call.by_row(returns, move |row| {
        let items = row.list(0);
        let item = usize::try_from(offset(row.int(1), items.len() as i64)?).ok().and_then(|offset| items.get(offset));
        item.cloned().ok_or_else(|| {
            let message =
                format!("The index {} is outside an array of {}.", row.int(1), words::count(items.len(), "element"));
            Error::new(class, message).help("get and try_element_at give NULL there instead.")
        })
    })
}
