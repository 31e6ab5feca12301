//! Columns as Iceberg spells them. Every field, element, key and value has an id, which the data files carry too.

use std::{collections::HashMap, sync::Arc};

use arrow::datatypes::{DataType, Field as ArrowField, Fields};
use parquet::arrow::PARQUET_FIELD_ID_META_KEY;
use serde_json::{Value, json};

use crate::{
    Error, Result,
    columnar::{Field, Schema, Type, key, same_name, types},
};

fn primitives() -> [(&'static str, DataType); 10] {
    [
        ("boolean", DataType::Boolean),
        ("int", DataType::Int32),
        ("long", DataType::Int64),
        ("float", DataType::Float32),
        ("double", DataType::Float64),
        ("date", DataType::Date32),
        ("timestamptz", types::timestamp()),
        ("timestamp", types::timestamp_ntz()),
        ("string", DataType::Utf8),
        ("binary", DataType::Binary),
    ]
}

/// The schema as JSON, and the last id that it uses.
pub fn spell(schema: &Schema) -> Result<(Value, u32)> {
    let mut last_id = 0;
    let fields = spell_fields(schema, &mut last_id)?;
    Ok((json!({"type": "struct", "schema-id": 0, "fields": fields}), last_id))
}

/// A struct's own fields are numbered before anything inside them.
fn spell_fields(schema: &Schema, last_id: &mut u32) -> Result<Vec<Value>> {
    let first = *last_id + 1;
    *last_id += schema.fields.len() as u32;
    let mut fields = Vec::new();
    for (at, field) in schema.fields.iter().enumerate() {
        if schema.fields[..at].iter().any(|earlier| same_name(&earlier.name, &field.name)) {
            return Err(Error::new("COLUMN_ALREADY_EXISTS", format!("There are two columns named {}.", field.name)));
        }
        let kind = spell_type(&field.data_type, last_id)?;
        let mut spelled =
            json!({"id": first + at as u32, "name": field.name, "required": !field.nullable, "type": kind});
        if let Some(comment) = field.text(key::COMMENT) {
            spelled["doc"] = comment.into();
        }
        fields.push(spelled);
    }
    Ok(fields)
}

fn spell_type(data_type: &Type, last_id: &mut u32) -> Result<Value> {
    let id = *last_id + 1;
    Ok(match data_type {
        Type::Struct(schema) if schema.fields.is_empty() => return Err(Error::unsupported("a struct with no fields")),
        Type::Struct(schema) => json!({"type": "struct", "fields": spell_fields(schema, last_id)?}),
        Type::Array { element, .. } => {
            *last_id = id;
            let element = spell_type(element, last_id)?;
            json!({"type": "list", "element-id": id, "element": element, "element-required": false})
        }
        Type::Map { key, value, .. } => {
            *last_id = id + 1;
            let (key, value) = (spell_type(key, last_id)?, spell_type(value, last_id)?);
            json!({
                "type": "map", "key-id": id, "key": key, "value-id": id + 1, "value": value, "value-required": false
            })
        }
        Type::Primitive(DataType::Decimal128(precision, scale)) => format!("decimal({precision}, {scale})").into(),
        &Type::Primitive(crate::columnar::types::VARIANT) => {
            return Err(Error::unsupported("VARIANT in an Iceberg table"));
        }
        // Iceberg has no integer narrower than this.
        Type::Primitive(DataType::Int8 | DataType::Int16) => "int".into(),
        Type::Primitive(primitive) => match primitives().into_iter().find(|(_, known)| known == primitive) {
            Some((name, _)) => name.into(),
            None => {
                return Err(Error::new(
                    "LAB_ICEBERG_UNTYPED_COLUMN",
                    "An Iceberg column needs a type, and one has none.",
                )
                .help("CAST the NULL to the type that the column is to have."));
            }
        },
    })
}

/// A struct's fields as the lab's queries see them, and as data files hold them.
pub fn read(spelled: &Value) -> Option<(Schema, Fields)> {
    let both = |field: &Value| {
        let (name, nullable) = (field["name"].as_str()?, !field["required"].as_bool()?);
        let (data_type, stored) = read_field(name, &field["id"], &field["type"], nullable)?;
        let mut logical = Field { nullable, ..Field::new(name, data_type) };
        logical.metadata.extend(field.get("doc").map(|comment| (key::COMMENT.to_owned(), comment.clone())));
        Some((logical, stored))
    };
    let pairs: Vec<_> = spelled["fields"].as_array()?.iter().map(both).collect::<Option<_>>()?;
    let (fields, stored): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
    (!fields.is_empty()).then(|| (Schema { fields }, stored.into()))
}

fn read_field(name: &str, id: &Value, kind: &Value, nullable: bool) -> Option<(Type, ArrowField)> {
    let inner = |name: &str, nullable| read_field(name, &kind[format!("{name}-id")], &kind[name], nullable);
    let (logical, stored) = match kind["type"].as_str() {
        Some("struct") => read(kind).map(|(schema, fields)| (Type::Struct(schema), DataType::Struct(fields)))?,
        Some("list") => {
            let (element, stored) = inner("element", true)?;
            (Type::Array { element: element.into(), contains_null: true }, DataType::List(Arc::new(stored)))
        }
        Some("map") => {
            let ((key, stored_key), (value, stored_value)) = (inner("key", false)?, inner("value", true)?);
            let entry = ArrowField::new("key_value", DataType::Struct(vec![stored_key, stored_value].into()), false);
            let logical = Type::Map { key: key.into(), value: value.into(), value_contains_null: true };
            (logical, DataType::Map(Arc::new(entry), false))
        }
        _ => {
            let primitive = match primitives().into_iter().find(|(known, _)| kind == known) {
                Some((_, primitive)) => primitive,
                None if kind.as_str()?.starts_with("decimal(") => Type::try_from(kind.clone()).ok()?.arrow(),
                None => return None,
            };
            (Type::Primitive(primitive.clone()), primitive)
        }
    };
    let id = HashMap::from([(PARQUET_FIELD_ID_META_KEY.to_owned(), id.as_u64()?.to_string())]);
    Some((logical, ArrowField::new(name, stored, nullable).with_metadata(id)))
}
