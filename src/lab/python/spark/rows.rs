//! Rows and types on their way between PySpark and the engine.

use std::sync::Arc;

use arrow::{
    array::{Array, ArrayRef, AsArray, ListArray, MapArray, RecordBatch, StructArray, new_null_array},
    compute::{CastOptions, cast_with_options},
    datatypes::{DataType, DurationMicrosecondType, Field, Schema},
};
use serde_json::{Value, json};

use crate::{
    Error, Result,
    columnar::{self, key},
    sql::{self, Nulls, Settled},
};

/// Python sends a date or a time as its number, a decimal as its text, and a map as a list of pairs.
pub fn adopt(given: &RecordBatch, row_type: &DataType, count: usize) -> Result<RecordBatch> {
    let DataType::Struct(fields) = sql::canonical(row_type) else { return Err(misfit()) };
    let columns = given.columns().iter().zip(&fields).map(|(values, field)| adopt_values(values, field.data_type()));
    columnar::batch(Arc::new(Schema::new(fields.clone())), columns.collect::<Result<_>>()?, count)
}

pub fn adopt_values(given: &ArrayRef, wanted: &DataType) -> Result<ArrayRef> {
    let (lists, nulls) = (given.as_list_opt::<i32>().ok_or_else(misfit), given.nulls().cloned());
    Ok(match wanted {
        DataType::Null => new_null_array(wanted, given.len()),
        DataType::List(element) => {
            let (offsets, values) = lists.map(|lists| (lists.offsets().clone(), lists.values()))?;
            Arc::new(ListArray::try_new(element.clone(), offsets, adopt_values(values, element.data_type())?, nulls)?)
        }
        DataType::Map(entry, _) => {
            let (offsets, pairs) = lists.map(|lists| (lists.offsets().clone(), lists.values()))?;
            let entries = adopt_values(pairs, entry.data_type())?.as_struct().clone();
            Arc::new(MapArray::try_new(entry.clone(), offsets, entries, nulls, false)?)
        }
        DataType::Struct(fields) => {
            let members = given.as_struct_opt().map(StructArray::columns).unwrap_or_default().iter().zip(fields);
            let members = members.map(|(member, field)| adopt_values(member, field.data_type()));
            Arc::new(StructArray::try_new_with_length(
                fields.clone(),
                members.collect::<Result<_>>()?,
                nulls,
                given.len(),
            )?)
        }
        _ => cast_with_options(given, wanted, &CastOptions { safe: false, ..CastOptions::default() }).map_err(
            |cause| {
                let message = format!("A value does not fit the type {} ({cause}).", sql::type_name(wanted));
                Error::new("NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION", message)
            },
        )?,
    })
}

fn misfit() -> Error {
    Error::internal("Python's rows do not fit their type")
}

/// A type as `jsonValue()` spells it, with the NOT NULL and the comments that its text had.
pub fn declared(data_type: &DataType) -> Value {
    let mut spelled = Nulls::ANYWHERE.spell(data_type);
    match data_type {
        DataType::Struct(fields) => {
            let field = |field: &Arc<Field>| {
                let comment = field.metadata().get(key::COMMENT).map(|comment| json!({key::COMMENT: comment}));
                let data_type = declared(field.data_type());
                json!({"name": field.name(), "type": data_type, "nullable": field.is_nullable(), "metadata": comment})
            };
            spelled["fields"] = fields.iter().map(field).collect();
        }
        DataType::List(element) => spelled["elementType"] = declared(element.data_type()),
        _ => {}
    }
    spelled
}

/// Each column's values, as `show` prints them.
pub fn texts(settled: &Settled) -> Result<Value> {
    let batch = settled.batch()?;
    let column = |(values, units): (&ArrayRef, Option<sql::Interval>)| -> Result<Value> {
        if let Some((spans, mut units)) = values.as_primitive_opt::<DurationMicrosecondType>().zip(units) {
            let mut text = |amount| {
                units.amount = amount;
                units.text()
            };
            return Ok(spans.iter().map(|span| span.map(&mut text)).collect());
        }
        Ok(sql::shown(values)?.into())
    };
    batch.columns().iter().zip(settled.units()).map(column).collect()
}
