//! JSON: one object a line, or arrays of them. As in Spark, inferred columns are in alphabetical order.

use std::{borrow::Cow, collections::BTreeMap, slice, sync::Arc};

use arrow::{
    array::RecordBatch,
    datatypes::{DataType, Field, Fields, Schema, SchemaRef},
    error::ArrowError,
    json::ReaderBuilder,
};
use serde_json::{Value, json};

use super::{
    Options, Text,
    bad_rows::{BadRow, Parsed, data_fields},
    fits_double,
    json_tree::{self, Kind, Node},
    malformed, whole_decimal,
};
use crate::{Result, columnar::types, lab::state::SharedTrace};

pub fn parse(texts: &[Text], options: &Options, trace: &SharedTrace) -> Result<Parsed> {
    options.check(&["schema", "multiLine", "inferSchema", "primitivesAsString"])?;
    let pieces = texts.iter().map(|text| pieces(text, options, trace)).collect::<Result<Vec<_>>>()?;
    let mut parsed = Parsed::default();
    // A row that is not JSON has no object.
    let mut rows: Vec<(Option<Node>, &Text)> = Vec::new();
    for (text, pieces) in texts.iter().zip(&pieces) {
        let before = rows.len();
        for (line, piece) in pieces {
            match json_tree::objects(piece) {
                Ok(objects) => rows.extend(objects.into_iter().map(|object| (Some(object), text))),
                Err(error) if options.is_sql => return Err(error),
                Err(_) => {
                    let fault = format!("line {line} of {} does not start a JSON object that Spark reads", text.path);
                    parsed.bad_rows.push(BadRow { row: rows.len(), text: piece.content.clone(), fault });
                    rows.push((None, text));
                }
            }
        }
        parsed.counts.push(rows.len() - before);
    }
    let as_text = options.flag("primitivesAsString")?.unwrap_or(false);
    let inferred = || infer_fields(rows.iter().flat_map(|(object, _)| object), as_text, trace);
    let fields = data_fields(options)?.unwrap_or_else(inferred);
    if fields.is_empty() {
        return Ok(parsed);
    }
    let (row_type, schema) = (DataType::Struct(fields.clone()), Arc::new(Schema::new(fields)));
    let sources: Vec<_> =
        rows.iter().map(|(object, file)| (object.as_ref().map_or("", |it| it.text), &file.path)).collect();
    let mut values: Vec<_> =
        rows.into_iter().map(|(it, _)| it.map_or(json!({}), |it| as_type(it, &row_type, options))).collect();
    let batch = match decode(&schema, &values) {
        Ok(batch) => batch,
        Err(_) => {
            for (row, (value, (text, path))) in values.iter_mut().zip(sources).enumerate() {
                let Err(cause) = decode(&schema, slice::from_ref(value)) else { continue };
                if options.is_sql {
                    return Err(malformed(path, cause));
                }
                let fits = |name: &String, member: &mut Value| decode(&schema, &[json!({name: member})]).is_ok();
                value.as_object_mut().into_iter().for_each(|members| members.retain(fits));
                let fault = format!("a value in {path} does not fit its type ({cause})");
                parsed.bad_rows.push(BadRow { row, text: text.to_owned(), fault });
            }
            decode(&schema, &values)?
        }
    };
    parsed.columns = schema.fields().iter().map(|field| field.name().clone()).zip(batch.columns().to_vec()).collect();
    Ok(parsed)
}

/// The whole file, or else each of its lines, with the number of the line that each starts on.
fn pieces<'a>(text: &'a Text, options: &Options, trace: &SharedTrace) -> Result<Vec<(usize, Cow<'a, Text>)>> {
    let whole = vec![(1, Cow::Borrowed(text))];
    if options.is_sql || options.flag("multiLine")? == Some(true) {
        return Ok(whole);
    }
    let lines = (1..).zip(text.content.lines()).filter(|(_, line)| !line.trim().is_empty());
    let owned = |line: &str| Text { path: text.path.clone(), content: line.to_owned() };
    if json_tree::objects(text).is_err() {
        return Ok(lines.map(|(number, line)| (number, Cow::Owned(owned(line)))).collect());
    }
    if lines.take(1).any(|(_, first)| json_tree::objects(&owned(first)).is_err()) {
        let (path, advice) = (&text.path, options.advice(&[("multiLine", "true")]));
        trace.note(format!("The JSON in {path} runs over several lines. Spark reads that only with {advice}"));
    }
    Ok(whole)
}

fn decode(schema: &SchemaRef, rows: &[Value]) -> Result<RecordBatch, ArrowError> {
    let mut decoder = ReaderBuilder::new(schema.clone()).with_batch_size(rows.len().max(1)).build_decoder()?;
    decoder.serialize(rows)?;
    Ok(decoder.flush()?.unwrap_or_else(|| RecordBatch::new_empty(schema.clone())))
}

fn infer_fields<'a>(objects: impl Iterator<Item = &'a Node<'a>>, as_text: bool, trace: &SharedTrace) -> Fields {
    let mut by_name: BTreeMap<&String, Vec<&Node>> = BTreeMap::new();
    for (name, value) in objects.filter_map(Node::entries).flatten() {
        by_name.entry(name).or_default().push(value);
    }
    by_name.into_iter().map(|(name, values)| Field::new(name, infer_type(name, values, as_text, trace), true)).collect()
}

/// Values of different kinds become text.
fn infer_type<'a>(name: &str, mut values: Vec<&'a Node<'a>>, as_text: bool, trace: &SharedTrace) -> DataType {
    values.retain(|value| !matches!(value.kind, Kind::Null));
    let all = |test: fn(&Node) -> bool| !values.is_empty() && values.iter().all(|value| test(value));
    match () {
        () if !as_text && all(|value| matches!(value.kind, Kind::Boolean(_))) => DataType::Boolean,
        () if !as_text && all(|value| matches!(value.kind, Kind::Number)) => number_type(name, &values, trace),
        () if all(|value| value.items().is_some()) => types::array(infer_type(
            name,
            values.iter().filter_map(|value| value.items()).flatten().collect(),
            as_text,
            trace,
        )),
        () if all(|value| value.entries().is_some()) => match infer_fields(values.iter().copied(), as_text, trace) {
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
fn as_type(node: Node, wanted: &DataType, options: &Options) -> Value {
    match (node.kind, wanted) {
        (Kind::Null, _) => Value::Null,
        // Spark reads no number from a string, so this one keeps its quotes, and does not fit.
        (Kind::Text(text), _) if wanted.is_numeric() && !options.is_sql && text.parse().is_ok_and(f64::is_finite) => {
            node.text.into()
        }
        (Kind::Text(text), _) => text.into(),
        (Kind::Boolean(value), DataType::Boolean) => value.into(),
        // Spark counts seconds, and Arrow microseconds.
        (Kind::Number, DataType::Timestamp(..))
            if let Some(micros) = node.text.parse::<i64>().ok().and_then(|seconds| seconds.checked_mul(1_000_000)) =>
        {
            micros.into()
        }
        (Kind::Array(items), DataType::List(element)) => {
            items.into_iter().map(|item| as_type(item, element.data_type(), options)).collect()
        }
        (Kind::Object(mut entries), DataType::Struct(fields)) => (fields.iter())
            .filter_map(|field| {
                Some((field.name().clone(), as_type(entries.remove(field.name())?, field.data_type(), options)))
            })
            .collect(),
        (Kind::Object(entries), DataType::Map(entry, _))
            if let DataType::Struct(pair) = entry.data_type()
                && let [_, value] = &pair[..] =>
        {
            entries.into_iter().map(|(key, item)| (key, as_type(item, value.data_type(), options))).collect()
        }
        _ => node.text.into(),
    }
}
