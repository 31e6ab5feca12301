//! JSON: one object a line, or arrays of them. As in Spark, inferred columns are in alphabetical order.

use std::{collections::BTreeMap, sync::Arc};

use arrow::{
    datatypes::{DataType, Field, Fields, Schema},
    json::ReaderBuilder,
};
use serde_json::{Deserializer, Value};

use super::{Options, Parsed, Text, malformed};
use crate::{Result, columnar::types};

pub fn parse(texts: &[Text], options: &Options) -> Result<Parsed> {
    options.check("json", &["multiline", "inferschema"])?;
    let files = texts.iter().map(objects).collect::<Result<Vec<_>>>()?;
    let counts = files.iter().map(Vec::len).collect();
    let mut rows: Vec<Value> = files.into_iter().flatten().collect();
    let fields = options.schema()?.unwrap_or_else(|| infer_fields(&rows.iter().collect::<Vec<_>>()));
    if fields.is_empty() {
        return Ok((Vec::new(), counts));
    }
    let row_type = DataType::Struct(fields.clone());
    rows.iter_mut().for_each(|row| spell_out(row, &row_type));

    let schema = Arc::new(Schema::new(fields));
    let mut decoder = ReaderBuilder::new(schema.clone()).with_batch_size(rows.len().max(1)).build_decoder()?;
    let batch = decoder.serialize(&rows).and_then(|()| decoder.flush());
    let batch = batch.map_err(|cause| malformed(texts.first().map_or("", |text| &text.path), cause))?;
    let batch = batch.unwrap_or_else(|| arrow::array::RecordBatch::new_empty(schema.clone()));
    Ok((schema.fields().iter().map(|field| field.name().clone()).zip(batch.columns().to_vec()).collect(), counts))
}

fn objects(text: &Text) -> Result<Vec<Value>> {
    let mut objects = Vec::new();
    for value in Deserializer::from_str(&text.content).into_iter() {
        match value.map_err(|cause| malformed(&text.path, format!("it is not JSON ({cause})")))? {
            Value::Array(items) => objects.extend(items),
            one => objects.push(one),
        }
    }
    match objects.iter().position(|value| !value.is_object()) {
        Some(at) => Err(malformed(&text.path, format!("record {} is not a JSON object", at + 1))),
        None => Ok(objects),
    }
}

fn infer_fields(objects: &[&Value]) -> Fields {
    let mut by_name: BTreeMap<&String, Vec<&Value>> = BTreeMap::new();
    for (name, value) in objects.iter().filter_map(|object| object.as_object()).flatten() {
        by_name.entry(name).or_default().push(value);
    }
    by_name.into_iter().map(|(name, values)| Field::new(name, infer_type(values), true)).collect()
}

/// Values of different kinds become text.
fn infer_type(mut values: Vec<&Value>) -> DataType {
    values.retain(|value| !value.is_null());
    let all = |test: fn(&Value) -> bool| !values.is_empty() && values.iter().all(|value| test(value));
    match () {
        () if all(Value::is_boolean) => DataType::Boolean,
        () if all(Value::is_i64) => DataType::Int64,
        () if all(Value::is_number) => DataType::Float64,
        () if all(Value::is_array) => {
            types::array(infer_type(values.iter().filter_map(|value| value.as_array()).flatten().collect()))
        }
        () if all(Value::is_object) => match infer_fields(&values) {
            fields if fields.is_empty() => DataType::Utf8,
            fields => DataType::Struct(fields),
        },
        () => DataType::Utf8,
    }
}

/// Wherever text is wanted, any other value becomes its JSON.
fn spell_out(value: &mut Value, wanted: &DataType) {
    match (value, wanted) {
        (Value::Null | Value::String(_), _) => {}
        (other, DataType::Utf8) => *other = other.to_string().into(),
        (Value::Array(items), DataType::List(element)) => {
            items.iter_mut().for_each(|item| spell_out(item, element.data_type()));
        }
        (Value::Object(entries), DataType::Struct(fields)) => {
            for field in fields {
                entries.get_mut(field.name()).into_iter().for_each(|inner| spell_out(inner, field.data_type()));
            }
        }
        _ => {}
    }
}
