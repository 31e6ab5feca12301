//! Types and values as SQL that reads back as the same.

use arrow::datatypes::DataType;

use super::{
    Value, cast,
    types::{entry_types, is_interval, sql_name},
};
use crate::{Result, words};

pub fn data_type(of: &DataType) -> String {
    match (of, entry_types(of)) {
        (DataType::List(element), _) => format!("ARRAY<{}>", data_type(element.data_type())),
        (DataType::Struct(fields), _) => {
            let fields = fields.iter().map(|field| format!("{}: {}", name(field.name()), data_type(field.data_type())));
            format!("STRUCT<{}>", fields.collect::<Vec<_>>().join(", "))
        }
        (_, Some((key, value))) => format!("MAP<{}, {}>", data_type(key), data_type(value)),
        _ => sql_name(of),
    }
}

fn name(name: &str) -> String {
    let is_plain = name.starts_with(|first: char| !first.is_ascii_digit())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if is_plain { name.to_owned() } else { words::backticked(name) }
}

pub fn constant(value: &Value, of: &DataType) -> Result<String> {
    let call = |function: &str, types: &mut dyn Iterator<Item = &DataType>, items: Vec<&Value>| -> Result<String> {
        let items = items.into_iter().zip(types).map(|(item, of)| constant(item, of));
        Ok(format!("{function}({})", items.collect::<Result<Vec<_>>>()?.join(", ")))
    };
    let items = || value.list().iter().collect();
    let uncast = match (value, of, entry_types(of)) {
        (Value::Null, ..) => "NULL".to_owned(),
        (Value::Bytes(bytes), ..) => format!("X'{}'", hex::encode(bytes)),
        (_, DataType::Timestamp(_, Some(_)), _) => format!("timestamp_micros({}L)", value.int()),
        (_, DataType::List(element), _) => call("array", &mut std::iter::repeat(element.data_type()), items())?,
        (_, DataType::Struct(fields), _) => call("struct", &mut fields.iter().map(|field| field.data_type()), items())?,
        (.., Some((key, item))) => {
            call("map", &mut [key, item].into_iter().cycle(), value.list().iter().flat_map(Value::list).collect())?
        }
        _ if is_interval(of) => cast::text(value, of)?,
        _ => format!("'{}'", cast::text(value, of)?.replace('\\', "\\\\").replace('\'', "\\'")),
    };
    Ok(format!("CAST({uncast} AS {})", data_type(of)))
}
