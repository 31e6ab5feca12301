//! JSON in strings.

use arrow::datatypes::DataType;
use serde_json::Value as Json;

use super::definition::{Call, Function, Kind::*, by_row, custom};
use crate::{
    Error, Result,
    columnar::types::VARIANT,
    sql::{
        limits,
        syntax::parse_type,
        typed::Typed,
        values::{Value, calendar, cast, size, types, variant::Variant},
    },
};

pub const FUNCTIONS: &[Function] = &[
    by_row("get_json_object", &[Text, Text], Text, |row| {
        let steps = row.text(1).strip_prefix('$').map(|path| path.split(['.', '[']).skip(1).collect::<Vec<_>>());
        Ok(parse(row.text(0))
            .zip(steps)
            .and_then(|(json, steps)| follow(&json, &steps))
            .map(|found| text(&found))
            .into())
    }),
    by_row("json member", &[Text, Text], Text, |row| {
        Ok(parse(row.text(0)).and_then(|json| json.get(row.text(1)).map(text)).into())
    }),
    by_row("json_array_length", &[Text], Int, |row| {
        Ok(parse(row.text(0)).and_then(|json| json.as_array().map(Vec::len)).into())
    }),
    by_row("json_object_keys", &[Text], Texts, |row| {
        Ok(parse(row.text(0))
            .and_then(|json| json.as_object().map(|object| object.keys().cloned().collect::<Value>()))
            .into())
    }),
    custom("to_json", &[Any, Map], |call| {
        check_no_options(&call, 1)?;
        if !call.data_type(0).is_nested() && *call.data_type(0) != VARIANT {
            return Err(super::mismatch("INVALID_JSON_SCHEMA", "to_json needs a struct, an array or a map."));
        }
        call.by_row(DataType::Utf8, |row| write(row.value(0), row.data_type(0)).map(Value::Text))
    })
    .optional(1),
    custom("from_json", &[Text, Text, Map], from_json).optional(1).shown(""),
];

fn check_no_options(call: &Call, position: usize) -> Result<()> {
    if call.arguments.len() > position { Err(Error::unsupported(format!("options for {}", call.name))) } else { Ok(()) }
}

fn parse(text: &str) -> Option<Json> {
    serde_json::from_str(text).ok()
}

fn text(json: &Json) -> Value {
    match json {
        Json::Null => Value::Null,
        Json::String(text) => text.as_str().into(),
        other => other.to_string().into(),
    }
}

/// A step is `name`, `'name']`, `0]` or `*]`.
fn follow(json: &Json, steps: &[&str]) -> Option<Json> {
    let Some((step, rest)) = steps.split_first() else { return Some(json.clone()) };
    match step.strip_suffix(']') {
        Some("*") => {
            let mut found: Vec<_> = json.as_array()?.iter().filter_map(|item| follow(item, rest)).collect();
            if found.len() > 1 { Some(Json::Array(found)) } else { found.pop() }
        }
        Some(index) if !index.starts_with('\'') => follow(json.get(index.parse::<usize>().ok()?)?, rest),
        name => follow(json.get(name.unwrap_or(step).trim_matches('\''))?, rest),
    }
}

fn write(value: &Value, data_type: &DataType) -> Result<String> {
    let quoted = |text: &str| Json::from(text).to_string();
    let joined = |parts: &mut dyn Iterator<Item = Result<String>>| {
        let mut text = String::new();
        for part in parts {
            text.extend([if text.is_empty() { "" } else { "," }, &part?]);
            limits::check_value_bytes(text.len())?;
        }
        Ok::<_, Error>(text)
    };
    Ok(match (value, data_type, types::entry_types(data_type)) {
        (Value::Null, ..) => "null".to_owned(),
        (_, DataType::List(element), _) => {
            format!("[{}]", joined(&mut value.list().iter().map(|item| write(item, element.data_type())))?)
        }
        (_, DataType::Struct(fields), _) => {
            let present = value.list().iter().zip(fields).filter(|(member, _)| !member.is_null());
            let mut members = present
                .map(|(member, field)| Ok(format!("{}:{}", quoted(field.name()), write(member, field.data_type())?)));
            format!("{{{}}}", joined(&mut members)?)
        }
        (.., Some((keys, values))) => {
            let entry = |entry: &Value| {
                Ok(format!("{}:{}", quoted(&cast::text(entry.item(0), keys)?), write(entry.item(1), values)?))
            };
            format!("{{{}}}", joined(&mut value.list().iter().map(entry))?)
        }
        (_, DataType::Timestamp(_, zone), _) => {
            let offset = calendar::zone_of(data_type).offset(value.int());
            let suffix =
                zone.as_ref().map(|_| if offset == 0 { "Z".to_owned() } else { calendar::offset_text(offset, ":") });
            let local = calendar::time(value.int().saturating_add(offset))?.format("%Y-%m-%dT%H:%M:%S%.3f");
            quoted(&format!("{local}{}", suffix.unwrap_or_default()))
        }
        (_, &VARIANT, _) => cast::text(value, data_type)?,
        (Value::Bytes(_), ..) => return Err(Error::unsupported("binary values in to_json")),
        _ if (data_type.is_numeric() && value.float().is_finite()) || *data_type == DataType::Boolean => {
            cast::text(value, data_type)?
        }
        _ => quoted(&cast::text(value, data_type)?),
    })
}

fn from_json(call: Call) -> Result<Typed> {
    check_no_options(&call, 2)?;
    let returns = parse_type(call.constant(1)?.text()).map_err(|error| Error { span: None, ..error })?;
    if returns == VARIANT {
        let json = call.argument(0)?;
        let name = format!("from_json({})", json.name);
        return Ok(super::call("try_parse_json", vec![json])?.named(name));
    }
    if !returns.is_nested() {
        return Err(super::mismatch(
            "INVALID_JSON_SCHEMA",
            "from_json needs the schema of a struct, an array or a map.",
        ));
    }
    let name = if types::entry_types(&returns).is_some() {
        "entries".to_owned()
    } else {
        format!("from_json({})", call.argument(0)?.name)
    };
    let object_bytes = size::count_fields(&returns)? * size_of::<Value>();
    let value = call.by_row(returns, move |row| {
        // Even an empty object gets every field.
        limits::check_step_bytes(row.text(0).matches('{').count().saturating_mul(object_bytes))?;
        match (read(&parse(row.text(0)).unwrap_or_default(), row.returns), row.returns) {
            // A record that cannot be read is still a row, of nulls.
            (Value::Null, DataType::Struct(fields)) if !row.text(0).trim().is_empty() => {
                Ok(Value::List(vec![Value::Null; fields.len()]))
            }
            (value, _) => Ok(value),
        }
    });
    Ok(value?.named(name))
}

/// Whatever does not fit its type is null.
fn read(json: &Json, data_type: &DataType) -> Value {
    let converted = |text: &str| cast::convert(&text.into(), &DataType::Utf8, data_type).unwrap_or_default();
    match (json, data_type, types::entry_types(data_type)) {
        (_, DataType::Utf8, _) => text(json),
        (_, &VARIANT, _) => Variant::parse(&json.to_string()).and_then(|variant| variant.encode()).unwrap_or_default(),
        (Json::Bool(truth), DataType::Boolean, _) => (*truth).into(),
        (Json::Number(number), ..) if data_type.is_numeric() => converted(&number.to_string()),
        (Json::String(text), ..) if types::is_datetime(data_type) || data_type.is_decimal() => converted(text),
        (Json::Array(items), DataType::List(element), _) => {
            items.iter().map(|item| read(item, element.data_type())).collect()
        }
        (Json::Object(members), DataType::Struct(fields), _) => {
            fields.iter().map(|field| members.get(field.name()).map(|member| read(member, field.data_type()))).collect()
        }
        (Json::Object(members), _, Some((DataType::Utf8, values))) => {
            members.iter().map(|(key, member)| Value::pair(key.as_str().into(), read(member, values))).collect()
        }
        _ => Value::Null,
    }
}
