//! Making and reading VARIANT values.

use std::collections::BTreeMap;

use arrow::datatypes::DataType;

use super::{
    definition::{Call, Function, Kind::*, custom},
    mismatch,
};
use crate::{
    Error, Result,
    columnar::types::{VARIANT, array},
    sql::{
        syntax::parse_type,
        typed::Typed,
        values::{
            Value,
            types::{self, Strings, sql_name},
            variant::{self, Variant},
        },
    },
};

pub const FUNCTIONS: &[Function] = &[
    custom("parse_json, try_parse_json", &[Text], |call| {
        call.by_row(VARIANT, |row| Variant::parse(row.text(0))?.encode())
    }),
    custom("variant_get, try_variant_get", &[Any, Text, Text], get).optional(1).shown("{f}({0}, {1})"),
    custom("is_variant_null", &[Any], |call| {
        of_variant(call)?.by_row(DataType::Boolean, |row| {
            Ok((!row.value(0).is_null() && matches!(decode(row.value(0))?, Variant::Scalar(Value::Null, _))).into())
        })
    })
    .sees_nulls(),
    custom("schema_of_variant", &[Any], |call| {
        of_variant(call)?.by_row(DataType::Utf8, |row| Ok(Shape::of(&decode(row.value(0))?).name().into()))
    }),
    custom("to_variant_object", &[Any], |call| {
        if !call.data_type(0).is_nested() || !variant::can_hold(call.data_type(0), true) {
            let message = "to_variant_object needs a struct, an array, or a map whose keys are strings.";
            return Err(mismatch("CAST_WITHOUT_SUGGESTION", message));
        }
        call.by_row(VARIANT, |row| Variant::of(row.value(0), row.data_type(0))?.encode())
    }),
    custom("variant_explode members", &[Any], members),
];

fn decode(value: &Value) -> Result<Variant> {
    Variant::decode(value.bytes())
}

fn of_variant(mut call: Call) -> Result<Call> {
    if !matches!(call.data_type(0), &VARIANT | DataType::Null) {
        return Err(call.wrong_type(0, "a VARIANT").help("parse_json makes one from a string."));
    }
    call.cast(0, &VARIANT).map(|()| call)
}

fn get(call: Call) -> Result<Typed> {
    let mut call = of_variant(call)?;
    let returns = match call.arguments.len() {
        3 => parse_type(call.constant(2)?.text()).map_err(|error| Error { span: None, ..error })?,
        _ => VARIANT,
    };
    if returns.is_null() || !variant::can_hold(&returns, true) {
        return Err(mismatch(
            "CAST_WITHOUT_SUGGESTION",
            format!("A VARIANT cannot be read as {}.", sql_name(&returns)),
        ));
    }
    // Even try_variant_get fails on a path that it cannot read.
    let fails = call.name == "variant_get";
    call.name = format!("variant_get {fails}");
    call.by_row(returns, move |row| {
        let (steps, whole) = (parse_path(row.text(1)).ok_or_else(|| invalid_path(row.text(1)))?, decode(row.value(0))?);
        let found = steps.iter().try_fold(&whole, |parent, step| match (parent, step) {
            (Variant::Object(members), Step::Key(key)) => members.get(*key),
            (Variant::Array(items), Step::Index(index)) => items.get(*index),
            _ => None,
        });
        found.map_or(Ok(Value::Null), |found| found.cast(row.returns, fails))
    })
}

enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

fn parse_path(path: &str) -> Option<Vec<Step<'_>>> {
    let (mut rest, mut steps) = (path.strip_prefix('$')?, Vec::new());
    while !rest.is_empty() {
        let quoted = |open: &str, close: &str| rest.strip_prefix(open)?.split_once(close);
        let (step, after) = if let Some(name) = rest.strip_prefix('.') {
            let (key, after) = name.split_at(Some(name.find(['.', '[']).unwrap_or(name.len())).filter(|end| *end > 0)?);
            (Step::Key(key), after)
        } else if let Some((key, after)) = quoted("['", "']").or(quoted("[\"", "\"]")) {
            (Step::Key(key), after)
        } else {
            let (index, after) = quoted("[", "]")?;
            (Step::Index(index.parse().ok()?), after)
        };
        steps.push(step);
        rest = after;
    }
    Some(steps)
}

fn invalid_path(path: &str) -> Error {
    Error::new("INVALID_VARIANT_GET_PATH", format!("`{path:.200}` is not a path into a variant."))
        .help("A path starts with $, and goes on with steps such as .name, ['name'] and [0].")
}

/// The rows of `variant_explode`.
fn members(call: Call) -> Result<Typed> {
    let columns = types::structure([("pos", DataType::Int32), ("key", DataType::Utf8), ("value", VARIANT)]);
    of_variant(call)?.by_row(array(columns), |row| {
        let members: Vec<(Option<String>, Variant)> = match decode(row.value(0))? {
            Variant::Array(items) => items.into_iter().map(|item| (None, item)).collect(),
            Variant::Object(members) => members.into_iter().map(|(key, member)| (Some(key), member)).collect(),
            Variant::Scalar(..) => Vec::new(),
        };
        let rows = members.into_iter().enumerate();
        rows.map(|(position, (key, member))| Ok(Value::List(vec![position.into(), key.into(), member.encode()?])))
            .collect()
    })
}

/// The narrowest type that holds some variants.
enum Shape {
    Scalar(DataType),
    Array(Box<Shape>),
    Object(BTreeMap<String, Shape>),
}

impl Shape {
    fn of(variant: &Variant) -> Self {
        match variant {
            Variant::Scalar(_, data_type) => Self::Scalar(data_type.clone()),
            Variant::Array(items) => {
                Self::Array(Box::new(items.iter().map(Self::of).fold(Self::Scalar(DataType::Null), Self::merge)))
            }
            Variant::Object(members) => {
                Self::Object(members.iter().map(|(key, member)| (key.clone(), Self::of(member))).collect())
            }
        }
    }

    fn merge(self, other: Self) -> Self {
        match (self, other) {
            (Self::Scalar(DataType::Null), shape) | (shape, Self::Scalar(DataType::Null)) => shape,
            (Self::Scalar(left), Self::Scalar(right)) => {
                Self::Scalar(types::common(&left, &right, Strings::Stay).unwrap_or(VARIANT))
            }
            (Self::Array(left), Self::Array(right)) => Self::Array(Box::new(left.merge(*right))),
            (Self::Object(mut all), Self::Object(more)) => {
                for (key, shape) in more {
                    let known = all.remove(&key).unwrap_or(Self::Scalar(DataType::Null));
                    all.insert(key, known.merge(shape));
                }
                Self::Object(all)
            }
            _ => Self::Scalar(VARIANT),
        }
    }

    fn name(&self) -> String {
        match self {
            Self::Scalar(data_type) => sql_name(data_type),
            Self::Array(element) => format!("ARRAY<{}>", element.name()),
            Self::Object(members) => {
                let member = |(key, shape): (&String, &Self)| {
                    let is_plain = key.starts_with(|first: char| !first.is_ascii_digit())
                        && key.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
                    format!("{}: {}", if is_plain { key.clone() } else { crate::words::backticked(key) }, shape.name())
                };
                format!("OBJECT<{}>", members.iter().map(member).collect::<Vec<_>>().join(", "))
            }
        }
    }
}
