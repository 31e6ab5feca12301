//! JSON: one object a line, or arrays of them. As in Spark, inferred columns are in alphabetical order.

use std::{collections::BTreeMap, sync::Arc};

use arrow::{
    compute::concat_batches,
    datatypes::{DataType, Field, Fields, Schema},
    json::ReaderBuilder,
};
use serde_json::Value;

use super::{
    Options, Parsed, Text, fits_double,
    json_tree::{self, Kind, Node},
    malformed, whole_decimal,
};
use crate::{Result, columnar::types, lab::state::SharedTrace};

pub fn parse(texts: &[Text], options: &Options, trace: &SharedTrace) -> Result<Parsed> {
    options.check(&["encoding", "schema", "multiLine", "inferSchema"])?;
    let files = texts.iter().map(json_tree::objects).collect::<Result<Vec<_>>>()?;
    let counts = files.iter().map(Vec::len).collect();
    let fields = options.schema()?.unwrap_or_else(|| infer_fields(files.iter().flatten(), trace));
    if fields.is_empty() {
        return Ok((Vec::new(), counts));
    }
    let (row_type, schema) = (DataType::Struct(fields.clone()), Arc::new(Schema::new(fields)));
    let mut batches = Vec::new();
    for (text, rows) in texts.iter().zip(files) {
        let mut decoder = ReaderBuilder::new(schema.clone()).with_batch_size(rows.len().max(1)).build_decoder()?;
        let decoded = rows.into_iter().try_for_each(|row| decoder.serialize(&[as_type(row, &row_type)]));
        batches.extend(decoded.and_then(|()| decoder.flush()).map_err(|cause| malformed(&text.path, cause))?);
    }
    let columns = concat_batches(&schema, &batches)?.columns().to_vec();
    Ok((schema.fields().iter().map(|field| field.name().clone()).zip(columns).collect(), counts))
}

fn infer_fields<'a>(objects: impl Iterator<Item = &'a Node<'a>>, trace: &SharedTrace) -> Fields {
    let mut by_name: BTreeMap<&String, Vec<&Node>> = BTreeMap::new();
    for (name, value) in objects.filter_map(Node::entries).flatten() {
        by_name.entry(name).or_default().push(value);
    }
    by_name.into_iter().map(|(name, values)| Field::new(name, infer_type(name, values, trace), true)).collect()
}

/// Values of different kinds become text.
fn infer_type<'a>(name: &str, mut values: Vec<&'a Node<'a>>, trace: &SharedTrace) -> DataType {
    values.retain(|value| !matches!(value.kind, Kind::Null));
    let all = |test: fn(&Node) -> bool| !values.is_empty() && values.iter().all(|value| test(value));
    match () {
        () if all(|value| matches!(value.kind, Kind::Boolean(_))) => DataType::Boolean,
        () if all(|value| matches!(value.kind, Kind::Number)) => number_type(name, &values, trace),
        () if all(|value| value.items().is_some()) => {
            types::array(infer_type(name, values.iter().filter_map(|value| value.items()).flatten().collect(), trace))
        }
        () if all(|value| value.entries().is_some()) => match infer_fields(values.iter().copied(), trace) {
            fields if fields.is_empty() => DataType::Utf8,
            fields => DataType::Struct(fields),
        },
        () => DataType::Utf8,
    }
}

fn number_type(name: &str, numbers: &[&Node], trace: &SharedTrace) -> DataType {
    let texts = || numbers.iter().map(|number| number.text);
    if texts().all(|text| text.parse::<i64>().is_ok()) {
        return DataType::Int64;
    }
    whole_decimal(texts()).unwrap_or_else(|| {
        if let Some(long) = texts().find(|text| !fits_double(text)) {
            trace.note(format!(
                "As in Spark, {name} is a DOUBLE, which rounds {long}. Give a schema to keep its digits."
            ));
        }
        DataType::Float64
    })
}

/// The value as Arrow's decoder takes it. A number goes as text, so that nothing rounds it or cuts it to fit.
fn as_type(node: Node, wanted: &DataType) -> Value {
    match (node.kind, wanted) {
        (Kind::Null, _) => Value::Null,
        (Kind::Text(text), _) => text.into(),
        (Kind::Boolean(value), DataType::Boolean) => value.into(),
        // Spark counts seconds, and Arrow microseconds.
        (Kind::Number, DataType::Timestamp(..))
            if let Some(micros) = node.text.parse::<i64>().ok().and_then(|seconds| seconds.checked_mul(1_000_000)) =>
        {
            micros.into()
        }
        (Kind::Array(items), DataType::List(element)) => {
            items.into_iter().map(|item| as_type(item, element.data_type())).collect()
        }
        (Kind::Object(mut entries), DataType::Struct(fields)) => (fields.iter())
            .filter_map(|field| Some((field.name().clone(), as_type(entries.remove(field.name())?, field.data_type()))))
            .collect(),
        (Kind::Object(entries), DataType::Map(entry, _))
            if let DataType::Struct(pair) = entry.data_type()
                && let [_, value] = &pair[..] =>
        {
            entries.into_iter().map(|(key, item)| (key, as_type(item, value.data_type()))).collect()
        }
        _ => node.text.into(),
    }
}
