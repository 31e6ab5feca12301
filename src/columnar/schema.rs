//! A table's columns, as Spark and Delta's log spell them and as Arrow does.

use std::sync::Arc;

use arrow::datatypes::{self as arrow_types, DataType, SchemaRef};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{bounded, types};
use crate::{Error, Result};

/// Keys of a field's metadata.
pub mod key {
    pub const COMMENT: &str = "comment";
    pub const BOUNDED_STRING: &str = "__CHAR_VARCHAR_TYPE_STRING";
    pub const GENERATION: &str = "delta.generationExpression";
    pub const DEFAULT: &str = "CURRENT_DEFAULT";
    pub const INVARIANTS: &str = "delta.invariants";
    pub const IDENTITY: &str = "delta.identity.start";
    /// On an Arrow field: the entries that are the user's own, such as a comment, as JSON.
    pub(crate) const USER_METADATA: &str = "lab.metadata";
    pub(crate) const MAPPING_ID: &str = "delta.columnMapping.id";
    pub(crate) const PHYSICAL_NAME: &str = "delta.columnMapping.physicalName";
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename = "struct")]
pub struct Schema {
    pub fields: Vec<Field>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Field {
    pub name: String,
    #[serde(rename = "type")]
    pub data_type: Type,
    #[serde(default)]
    pub nullable: bool,
    #[serde(default, deserialize_with = "or_default")]
    pub metadata: Map<String, Value>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Value", into = "Value")]
pub enum Type {
    Primitive(DataType),
    Array { element: Box<Type>, contains_null: bool },
    Map { key: Box<Type>, value: Box<Type>, value_contains_null: bool },
    Struct(Schema),
}

fn named_primitives() -> [(&'static str, DataType); 14] {
    [
        ("string", DataType::Utf8),
        ("long", DataType::Int64),
        ("integer", DataType::Int32),
        ("short", DataType::Int16),
        ("byte", DataType::Int8),
        ("float", DataType::Float32),
        ("double", DataType::Float64),
        ("boolean", DataType::Boolean),
        ("binary", DataType::Binary),
        ("date", DataType::Date32),
        ("timestamp", types::timestamp()),
        ("timestamp_ntz", types::timestamp_ntz()),
        ("void", DataType::Null),
        ("variant", types::VARIANT),
    ]
}

/// Column names ignore case.
pub fn same_name(left: &str, right: &str) -> bool {
    left.eq_ignore_ascii_case(right) || (!left.is_ascii() && left.to_lowercase() == right.to_lowercase())
}

/// Other writers put `null` where the protocol asks for an empty map or list.
pub fn or_default<'de, D: serde::Deserializer<'de>, T: Deserialize<'de> + Default>(from: D) -> Result<T, D::Error> {
    Ok(Option::deserialize(from)?.unwrap_or_default())
}

impl Schema {
    pub fn from_arrow(fields: &arrow_types::Fields) -> Result<Self> {
        let field = |field: &Arc<arrow_types::Field>| {
            let bounded = field.metadata().get(key::BOUNDED_STRING);
            let metadata = bounded.map(|declared| (key::BOUNDED_STRING.to_owned(), declared.as_str().into()));
            Ok(Field {
                metadata: Map::from_iter(metadata),
                ..Field::new(field.name(), Type::from_arrow(field.data_type())?)
            })
        };
        Ok(Self { fields: fields.iter().map(field).collect::<Result<_>>()? })
    }

    /// A CHAR or VARCHAR column says so in its metadata, for queries to see.
    pub fn arrow(&self) -> SchemaRef {
        let column =
            |field: &Field| bounded::arrow_field(&field.name, field.data_type.arrow(), field.text(key::BOUNDED_STRING));
        Arc::new(arrow_types::Schema::new(self.fields.iter().map(column).collect::<Vec<_>>()))
    }

    pub fn arrow_fields(&self) -> arrow_types::Fields {
        self.fields.iter().map(|field| arrow_types::Field::new(&field.name, field.data_type.arrow(), true)).collect()
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.fields.iter().position(|field| same_name(&field.name, name))
    }

    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| same_name(&field.name, name))
    }

    pub fn names(&self) -> Vec<&str> {
        self.fields.iter().map(|field| field.name.as_str()).collect()
    }

    /// The column and the struct fields along a path, if they are all there.
    pub fn follow(&self, path: &[String]) -> Option<Vec<&Field>> {
        let (first, rest) = path.split_first()?;
        let field = self.field(first)?;
        let mut fields = vec![field];
        if !rest.is_empty() {
            fields.extend(field.data_type.as_struct()?.follow(rest)?);
        }
        Some(fields)
    }

    /// The position of each step along a path, as far as it leads.
    pub fn positions(&self, path: &[String]) -> Vec<usize> {
        let mut parent = Some(self);
        let step = |name: &String| {
            let at = parent?.position(name)?;
            parent = parent?.fields[at].data_type.as_struct();
            Some(at)
        };
        path.iter().map_while(step).collect()
    }

    pub(crate) fn project(&self, positions: &[usize]) -> Self {
        Self { fields: positions.iter().map(|&at| self.fields[at].clone()).collect() }
    }

    pub fn all_positions(&self) -> Vec<usize> {
        (0..self.fields.len()).collect()
    }

    /// The struct at a path, or the schema itself for an empty one.
    pub fn struct_mut(&mut self, path: &[String]) -> Option<&mut Self> {
        if path.is_empty() {
            return Some(self);
        }
        if let Type::Struct(inner) = self.type_at_mut(path)? { Some(inner) } else { None }
    }

    /// Every field at any depth, parents first.
    pub fn all_fields(&self) -> Vec<&Field> {
        let mut all = Vec::new();
        for field in &self.fields {
            all.push(field);
            all.extend(field.data_type.structs().into_iter().flat_map(Self::all_fields));
        }
        all
    }

    pub fn for_each_field(&mut self, change: &mut impl FnMut(&mut Field)) {
        for field in &mut self.fields {
            change(field);
            field.data_type.for_each_field(change);
        }
    }
}

impl Field {
    pub fn new(name: &str, data_type: Type) -> Self {
        Self { name: name.to_owned(), data_type, nullable: true, metadata: Map::new() }
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.metadata.get(key)?.as_str()
    }
}

impl Type {
    pub fn from_arrow(data_type: &DataType) -> Result<Self> {
        let inner = |field: &arrow_types::Field| Self::from_arrow(field.data_type()).map(Box::new);
        Ok(match data_type {
            DataType::Struct(fields) => Self::Struct(Schema::from_arrow(fields)?),
            DataType::List(element) | DataType::LargeList(element) | DataType::FixedSizeList(element, _) => {
                Self::Array { element: inner(element)?, contains_null: true }
            }
            DataType::Map(entry, _) => match entry.data_type() {
                DataType::Struct(pair) if pair.len() == 2 => {
                    Self::Map { key: inner(&pair[0])?, value: inner(&pair[1])?, value_contains_null: true }
                }
                other => return Err(Error::internal(format!("a map of {other}"))),
            },
            DataType::Dictionary(_, values) => Self::from_arrow(values)?,
            DataType::LargeUtf8 | DataType::Utf8View => Self::Primitive(DataType::Utf8),
            DataType::BinaryView | DataType::FixedSizeBinary(_) => Self::Primitive(DataType::Binary),
            DataType::Timestamp(_, Some(_)) => Self::Primitive(types::timestamp()),
            DataType::Timestamp(_, None) => Self::Primitive(types::timestamp_ntz()),
            DataType::UInt8 => Self::Primitive(DataType::Int16),
            DataType::UInt16 => Self::Primitive(DataType::Int32),
            DataType::UInt32 => Self::Primitive(DataType::Int64),
            DataType::UInt64 => Self::Primitive(DataType::Decimal128(20, 0)),
            DataType::Decimal128(..) => Self::Primitive(data_type.clone()),
            _ if named_primitives().iter().any(|(_, known)| known == data_type) => Self::Primitive(data_type.clone()),
            _ => {
                let is_interval = matches!(data_type, DataType::Duration(_) | DataType::Interval(_));
                let name = if is_interval { "interval".to_owned() } else { data_type.to_string() };
                let message = format!("A Delta table cannot hold a column of type {name}.");
                return Err(
                    Error::new("DELTA_UNSUPPORTED_DATA_TYPES", message).help("Cast it to a number or a string.")
                );
            }
        })
    }

    pub fn arrow(&self) -> DataType {
        match self {
            Self::Primitive(data_type) => data_type.clone(),
            Self::Array { element, .. } => types::array(element.arrow()),
            Self::Map { key, value, .. } => types::map(key.arrow(), value.arrow()),
            Self::Struct(schema) => DataType::Struct(schema.arrow_fields()),
        }
    }

    pub fn as_struct(&self) -> Option<&Schema> {
        if let Self::Struct(schema) = self { Some(schema) } else { None }
    }

    pub fn contains(&self, primitive: &DataType) -> bool {
        match self {
            Self::Primitive(data_type) => data_type == primitive,
            Self::Array { element, .. } => element.contains(primitive),
            Self::Map { key, value, .. } => key.contains(primitive) || value.contains(primitive),
            Self::Struct(schema) => schema.fields.iter().any(|field| field.data_type.contains(primitive)),
        }
    }

    /// The structs that this type is, or holds in arrays and maps.
    pub fn structs(&self) -> Vec<&Schema> {
        match self {
            Self::Primitive(_) => Vec::new(),
            Self::Array { element, .. } => element.structs(),
            Self::Map { key, value, .. } => [key.structs(), value.structs()].concat(),
            Self::Struct(schema) => vec![schema],
        }
    }

    fn for_each_field(&mut self, change: &mut impl FnMut(&mut Field)) {
        match self {
            Self::Primitive(_) => {}
            Self::Array { element, .. } => element.for_each_field(change),
            Self::Map { key, value, .. } => [key, value].into_iter().for_each(|side| side.for_each_field(change)),
            Self::Struct(schema) => schema.for_each_field(change),
        }
    }
}

impl TryFrom<Value> for Type {
    type Error = String;

    fn try_from(spelled: Value) -> Result<Self, String> {
        let inner = |key: &str| Self::try_from(spelled[key].clone()).map(Box::new);
        let may_be_null = |key: &str| spelled[key].as_bool().unwrap_or(true);
        match (spelled.as_str(), spelled["type"].as_str()) {
            (Some(name), _) => parse_primitive(name).map(Self::Primitive).ok_or(format!("the type {name} is unknown")),
            (_, Some("array")) => {
                Ok(Self::Array { element: inner("elementType")?, contains_null: may_be_null("containsNull") })
            }
            (_, Some("map")) => Ok(Self::Map {
                key: inner("keyType")?,
                value: inner("valueType")?,
                value_contains_null: may_be_null("valueContainsNull"),
            }),
            (_, Some("struct")) => serde_json::from_value(spelled).map(Self::Struct).map_err(|error| error.to_string()),
            (_, Some("udt")) => inner("sqlType").map(|stored| *stored),
            _ => Err(format!("the type {spelled} is unknown")),
        }
    }
}

fn parse_primitive(name: &str) -> Option<DataType> {
    if let Some(sizes) = name.strip_prefix("decimal") {
        let (precision, scale) = sizes.trim_matches(['(', ')']).split_once(',').unwrap_or(("10", "0"));
        let (precision, scale): (u8, u8) = (precision.trim().parse().ok()?, scale.trim().parse().ok()?);
        return ((1..=38).contains(&precision) && scale <= precision)
            .then_some(DataType::Decimal128(precision, scale as i8));
    }
    let name = if name.starts_with("varchar(") || name.starts_with("char(") { "string" } else { name };
    named_primitives().into_iter().find(|(known, _)| *known == name).map(|(_, data_type)| data_type)
}

impl From<Type> for Value {
    fn from(data_type: Type) -> Self {
        match data_type {
            Type::Primitive(DataType::Decimal128(precision, scale)) => format!("decimal({precision},{scale})").into(),
            Type::Primitive(primitive) => {
                named_primitives().into_iter().find(|(_, known)| *known == primitive).map(|(name, _)| name).into()
            }
            Type::Array { element, contains_null } => {
                json!({"type": "array", "elementType": element, "containsNull": contains_null})
            }
            Type::Map { key, value, value_contains_null } => {
                json!({"type": "map", "keyType": key, "valueType": value, "valueContainsNull": value_contains_null})
            }
            Type::Struct(schema) => json!(schema),
        }
    }
}
