//! Type widening. A column takes a wider type by a change to the schema alone. Old files keep the narrow type, and
//! their values are converted as they are read.

use arrow::datatypes::DataType::{self, *};
use serde_json::{Value, json};

use super::{Feature, Support, feature};
use crate::{
    columnar::{Field, Schema, Type},
    delta::metadata::{Metadata, properties::TYPE_WIDENING},
    env::Env,
};

pub(super) const FEATURE: Feature =
    Feature { is_used: |metadata, _| metadata.is_on(TYPE_WIDENING), ..feature("typeWidening", 3, 7, Support::Write) };

/// The key under which a field lists the types that it has had.
const TYPE_CHANGES: &str = "delta.typeChanges";

/// Which changes of type a statement may make.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Widening {
    Off,
    /// An integer stays an integer.
    WithinFamily,
    All,
}

impl Widening {
    /// For ALTER COLUMN.
    pub(crate) fn by_hand(metadata: &Metadata) -> Self {
        if metadata.is_on(TYPE_WIDENING) { Self::All } else { Self::Off }
    }

    /// For schema evolution.
    pub(crate) fn automatic(env: &Env, metadata: &Metadata) -> Self {
        match Self::by_hand(metadata) {
            Self::All if !env.rules.writes().widens_across_families => Self::WithinFamily,
            widening => widening,
        }
    }

    pub(crate) fn allows(self, from: &Type, to: &Type) -> bool {
        let (Type::Primitive(from), Type::Primitive(to)) = (from, to) else { return false };
        let changes_family = from.is_integer() && !to.is_integer();
        is_wider(from, to) && (self == Self::All || (self == Self::WithinFamily && !changes_family))
    }
}

fn is_wider(from: &DataType, to: &DataType) -> bool {
    match (from, to) {
        _ if from == to => false,
        _ if from.is_integer() && to.is_integer() => from.primitive_width() < to.primitive_width(),
        (Int8 | Int16 | Int32 | Float32, Float64) | (Date32, Timestamp(_, None)) => true,
        (_, &Decimal128(precision, scale)) => {
            let whole = |precision: u8, scale: i8| i16::from(precision) - i16::from(scale);
            // Parquet stores the small integers as INT, so each needs room for one.
            let (old_whole, old_scale) = match *from {
                Int8 | Int16 | Int32 => (10, 0),
                Int64 => (20, 0),
                Decimal128(precision, scale) => (whole(precision, scale), scale),
                _ => return false,
            };
            whole(precision, scale) >= old_whole && scale >= old_scale
        }
        _ => false,
    }
}

/// Notes, on each field of `after`, how it is wider than it was.
pub(crate) fn record(before: &Schema, after: &mut Schema) {
    for field in &mut after.fields {
        let Some(old) = before.field(&field.name) else { continue };
        let mut changes = Vec::new();
        collect(&old.data_type, &mut field.data_type, &[], &mut changes);
        if !changes.is_empty() {
            let all = [earlier_changes(field), &changes].concat();
            field.metadata.insert(TYPE_CHANGES.to_owned(), all.into());
        }
    }
}

fn collect(before: &Type, after: &mut Type, path: &[&str], changes: &mut Vec<Value>) {
    if Widening::All.allows(before, after) {
        let mut change = json!({"fromType": before, "toType": after});
        if !path.is_empty() {
            change["fieldPath"] = path.join(".").into();
        }
        changes.push(change);
    } else if let (Type::Struct(before), Type::Struct(after)) = (before, &mut *after) {
        record(before, after);
    } else {
        for ((_, before), (step, after)) in before.members().into_iter().zip(after.members_mut()) {
            collect(before, after, &[path, &[step]].concat(), changes);
        }
    }
}

fn earlier_changes(field: &Field) -> &[Value] {
    field.metadata.get(TYPE_CHANGES).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

/// Statistics spell a FLOAT in its shortest form, which is another number when it is read as a DOUBLE.
pub(crate) fn was_float(field: &Field) -> bool {
    earlier_changes(field).iter().any(|change| change["fromType"] == "float")
}
