//! Result rows: built from plain values, and turned into JSON or text.

use std::sync::Arc;

use arrow::{
    array::{Array, AsArray, RecordBatch},
    datatypes::{DataType, Field, Fields, Schema, TimeUnit, TimestampMicrosecondType},
    json::ReaderBuilder,
    util::display::{ArrayFormatter, FormatOptions},
};
use chrono::DateTime;
use serde_json::{Map, Value};

use crate::{
    Result,
    columnar::{
        self,
        types::{self, VARIANT},
        zone::Zone,
    },
    sql,
    time::Millis,
    view::{Column, Grid, Slice, Window},
};

/// The longest text of one cell that the page is sent.
const CELL_LENGTH: usize = 4000;

pub fn fields(columns: &[(&str, DataType)]) -> Fields {
    columns.iter().map(|(name, data_type)| Field::new(*name, data_type.clone(), true)).collect()
}

/// Each row is a JSON array, with a value for each column.
pub fn build(columns: &[(&str, DataType)], rows: impl IntoIterator<Item = Value>) -> Result<RecordBatch> {
    let named = |mut row: Value| -> Map<String, Value> {
        blank_past_bigint(&mut row);
        let values = if let Value::Array(values) = row { values } else { vec![row] };
        columns.iter().map(|(name, _)| (*name).to_owned()).zip(values).collect()
    };
    let rows: Vec<_> = rows.into_iter().map(named).collect();
    let schema = Arc::new(Schema::new(fields(columns)));
    let mut decoder = ReaderBuilder::new(schema.clone()).with_batch_size(rows.len().max(1)).build_decoder()?;
    decoder.serialize(&rows)?;
    Ok(decoder.flush()?.unwrap_or_else(|| RecordBatch::new_empty(schema)))
}

/// Only a damaged log or workspace has a count too large for its column, which then shows as unknown.
fn blank_past_bigint(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(blank_past_bigint),
        Value::Object(fields) => fields.values_mut().for_each(blank_past_bigint),
        number if number.is_u64() && !number.is_i64() => *number = Value::Null,
        _ => {}
    }
}

/// As [`build`], when every column is text.
pub fn texts(names: &[&str], rows: impl IntoIterator<Item = Value>) -> Result<RecordBatch> {
    build(&names.iter().map(|name| (*name, DataType::Utf8)).collect::<Vec<_>>(), rows)
}

/// An instant, as [`build`] takes it for a timestamp column.
pub fn instant(at: Millis) -> i64 {
    at.saturating_mul(1000)
}

/// Puts the zone in the type of each timestamp, which is how a result says where its times are to be shown.
pub fn shown_in(zone: &Zone, rows: RecordBatch) -> Result<RecordBatch> {
    fn zoned(field: &Arc<Field>, zone: &str) -> Arc<Field> {
        let data_type = match field.data_type() {
            DataType::Timestamp(unit, Some(_)) => DataType::Timestamp(*unit, Some(zone.into())),
            DataType::Struct(fields) => DataType::Struct(fields.iter().map(|field| zoned(field, zone)).collect()),
            DataType::List(element) => DataType::List(zoned(element, zone)),
            DataType::Map(entry, sorted) => DataType::Map(zoned(entry, zone), *sorted),
            other => other.clone(),
        };
        Arc::new(field.as_ref().clone().with_data_type(data_type))
    }
    let Some(zone) = zone.arrow_name() else { return Ok(rows) };
    let fields: Fields = rows.schema_ref().fields().iter().map(|field| zoned(field, &zone)).collect();
    let columns = rows.columns().iter().zip(&fields).map(|(values, to)| arrow::compute::cast(values, to.data_type()));
    let columns = columns.collect::<Result<_, _>>()?;
    columnar::batch(Arc::new(Schema::new(fields)), columns, rows.num_rows())
}

pub fn json_rows(rows: &RecordBatch) -> Vec<Vec<Value>> {
    (0..rows.num_rows()).map(|row| rows.columns().iter().map(|column| to_json(column, row)).collect()).collect()
}

pub fn grid(rows: &RecordBatch, window: Window) -> Grid {
    let column = |field: &Arc<Field>| Column { name: field.name().clone(), numeric: field.data_type().is_numeric() };
    let cell = |value: Value| {
        to_text(value).map(|text| match text.char_indices().nth(CELL_LENGTH) {
            Some((end, _)) => format!("{}…", &text[..end]),
            None => text,
        })
    };
    let shown = (0..rows.num_rows()).skip(window.skip).take(window.take);
    Grid {
        columns: rows.schema_ref().fields().iter().map(column).collect(),
        rows: shown.map(|row| rows.columns().iter().map(|column| cell(to_json(column, row))).collect()).collect(),
        total_rows: rows.num_rows() as u64,
    }
}

/// The part of a list that a window shows.
pub fn slice<T, V>(all: &[T], window: Window, view: impl Fn(&T) -> V) -> Slice<V> {
    Slice { items: all.iter().skip(window.skip).take(window.take).map(view).collect(), total: all.len() }
}

pub fn to_text(value: Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(text),
        other => Some(other.to_string()),
    }
}

/// Decimals, dates and timestamps become strings, so that nothing is rounded on the way.
pub fn to_json(values: &dyn Array, row: usize) -> Value {
    if values.is_null(row) {
        return Value::Null;
    }
    let text = || {
        ArrayFormatter::try_new(values, &FormatOptions::new())
            .map(|shown| shown.value(row).to_string())
            .unwrap_or_default()
    };
    match values.data_type() {
        DataType::Null => Value::Null,
        DataType::Boolean => values.as_boolean().value(row).into(),
        DataType::Float32 | DataType::Float64 => match text().as_str() {
            "inf" => "Infinity".into(),
            "-inf" => "-Infinity".into(),
            number => number.parse().ok().filter(|number: &f64| number.is_finite()).map_or("NaN".into(), Value::from),
        },
        integer if integer.is_integer() => text().parse().map_or(Value::Null, Value::Number),
        DataType::Timestamp(TimeUnit::Microsecond, zone) => {
            let zone = zone.as_deref().filter(|name| *name != types::UTC).and_then(Zone::named).unwrap_or_default();
            let micros = zone.local(values.as_primitive::<TimestampMicrosecondType>().value(row));
            let layout = if micros % 1_000_000 == 0 { "%Y-%m-%d %H:%M:%S" } else { "%Y-%m-%d %H:%M:%S%.6f" };
            DateTime::from_timestamp_micros(micros)
                .map_or(micros.to_string(), |at| at.format(layout).to_string())
                .into()
        }
        DataType::Duration(_) | DataType::Interval(_) => sql::cast(&values.slice(row, 1), &DataType::Utf8)
            .map_or_else(|_| text().into(), |spelled| to_json(&spelled, 0)),
        &VARIANT => {
            sql::variant_text(values.as_binary::<i64>().value(row)).unwrap_or_else(|error| error.to_string()).into()
        }
        DataType::List(_) => {
            let items = values.as_list::<i32>().value(row);
            (0..items.len()).map(|item| to_json(&items, item)).collect()
        }
        DataType::Map(..) => {
            let entries = values.as_map().value(row);
            let entry =
                |at| (to_text(to_json(entries.column(0), at)).unwrap_or_default(), to_json(entries.column(1), at));
            (0..entries.len()).map(entry).collect()
        }
        DataType::Struct(fields) => fields
            .iter()
            .zip(values.as_struct().columns())
            .map(|(field, column)| (field.name().clone(), to_json(column, row)))
            .collect(),
        _ => text().into(),
    }
}
