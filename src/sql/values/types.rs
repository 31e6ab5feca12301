//! Spark's types: their names, and which one two of them meet at.

use arrow::datatypes::{DataType, Field, IntervalUnit, TimeUnit};

use crate::columnar::types;

/// An interval of months.
pub const YEAR_MONTH: DataType = DataType::Interval(IntervalUnit::YearMonth);
/// An interval of microseconds.
pub const DAY_TIME: DataType = DataType::Duration(TimeUnit::Microsecond);
/// An interval of whole days. It is a type apart because only this one, added to a date, gives a date.
pub const DAYS: DataType = DataType::Duration(TimeUnit::Second);

/// A type as `DESCRIBE` prints it.
pub fn type_name(data_type: &DataType) -> String {
    match data_type {
        DataType::Null => "void",
        DataType::Boolean => "boolean",
        DataType::Int8 => "tinyint",
        DataType::Int16 => "smallint",
        DataType::Int32 => "int",
        DataType::Int64 => "bigint",
        DataType::Float32 => "float",
        DataType::Float64 => "double",
        DataType::Utf8 => "string",
        DataType::Binary => "binary",
        &types::VARIANT => "variant",
        DataType::Date32 => "date",
        DataType::Timestamp(_, Some(_)) => "timestamp",
        DataType::Timestamp(_, None) => "timestamp_ntz",
        &YEAR_MONTH => "interval year to month",
        &DAY_TIME => "interval day to second",
        &DAYS => "interval day",
        DataType::Decimal128(precision, scale) => return format!("decimal({precision},{scale})"),
        DataType::List(element) => return format!("array<{}>", type_name(element.data_type())),
        DataType::Struct(fields) => {
            let fields = fields.iter().map(|field| format!("{}:{}", field.name(), type_name(field.data_type())));
            return format!("struct<{}>", fields.collect::<Vec<_>>().join(","));
        }
        other => match entry_types(other) {
            Some((key, value)) => return format!("map<{},{}>", type_name(key), type_name(value)),
            None => return other.to_string().to_lowercase(),
        },
    }
    .to_owned()
}

/// A type as it is written in a `CAST`, and in messages.
pub fn sql_name(data_type: &DataType) -> String {
    match (data_type, entry_types(data_type)) {
        (DataType::List(element), _) => format!("ARRAY<{}>", sql_name(element.data_type())),
        (DataType::Struct(fields), _) => {
            let fields = fields.iter().map(|field| format!("{}: {}", field.name(), sql_name(field.data_type())));
            format!("STRUCT<{}>", fields.collect::<Vec<_>>().join(", "))
        }
        (_, Some((key, value))) => format!("MAP<{}, {}>", sql_name(key), sql_name(value)),
        _ => type_name(data_type).to_uppercase(),
    }
}

pub fn element_type(data_type: &DataType) -> Option<&DataType> {
    if let DataType::List(element) = data_type { Some(element.data_type()) } else { None }
}

/// The types of a map's keys and values.
pub fn entry_types(data_type: &DataType) -> Option<(&DataType, &DataType)> {
    let DataType::Map(entries, _) = data_type else { return None };
    let DataType::Struct(fields) = entries.data_type() else { return None };
    Some((fields.first()?.data_type(), fields.get(1)?.data_type()))
}

pub fn structure<N: Into<String>>(fields: impl IntoIterator<Item = (N, DataType)>) -> DataType {
    DataType::Struct(fields.into_iter().map(|(name, data_type)| Field::new(name, data_type, true)).collect())
}

/// The one spelling of a type, so that equal types compare equal.
pub fn canonical(data_type: &DataType) -> DataType {
    match (data_type, entry_types(data_type)) {
        (_, Some((key, value))) => types::map(canonical(key), canonical(value)),
        (DataType::List(element), _) => types::array(canonical(element.data_type())),
        (DataType::Struct(fields), _) => {
            structure(fields.iter().map(|field| (field.name(), canonical(field.data_type()))))
        }
        (DataType::Timestamp(_, Some(_)), _) => types::timestamp(),
        (DataType::Timestamp(_, None), _) => types::timestamp_ntz(),
        (DataType::Utf8View | DataType::LargeUtf8, _) => DataType::Utf8,
        (DataType::BinaryView, _) => DataType::Binary,
        (DataType::UInt32 | DataType::UInt64, _) => DataType::Int64,
        (other, _) => other.clone(),
    }
}

pub fn is_interval(data_type: &DataType) -> bool {
    matches!(data_type, DataType::Duration(_) | DataType::Interval(_))
}

pub fn is_datetime(data_type: &DataType) -> bool {
    matches!(data_type, DataType::Date32 | DataType::Timestamp(..))
}

/// Maps and variants have no order, and so cannot be compared or sorted.
pub fn has_order(data_type: &DataType) -> bool {
    match data_type {
        DataType::Map(..) | &types::VARIANT => false,
        DataType::List(element) => has_order(element.data_type()),
        DataType::Struct(fields) => fields.iter().all(|field| has_order(field.data_type())),
        _ => true,
    }
}

/// The precision and scale of the decimal that holds every value of an exact type.
pub fn digits(data_type: &DataType) -> Option<(i32, i32)> {
    match data_type {
        DataType::Int8 => Some((3, 0)),
        DataType::Int16 => Some((5, 0)),
        DataType::Int32 => Some((10, 0)),
        DataType::Int64 => Some((20, 0)),
        DataType::Decimal128(precision, scale) => Some((i32::from(*precision), i32::from(*scale))),
        _ => None,
    }
}

pub fn scale(data_type: &DataType) -> i32 {
    digits(data_type).map_or(0, |(_, scale)| scale)
}

pub fn decimal(precision: i32, scale: i32) -> DataType {
    DataType::Decimal128(precision.clamp(1, 38) as u8, scale.clamp(0, 38) as i8)
}

/// Whether a string may turn into the other side's type.
#[derive(Clone, Copy, PartialEq)]
pub enum Strings {
    Convert,
    Stay,
}

/// The type that values of two types are brought to, by the rules of Spark's ANSI mode.
pub fn common(left: &DataType, right: &DataType, strings: Strings) -> Option<DataType> {
    use DataType::*;
    Some(match (left, right) {
        _ if left == right => left.clone(),
        (Null, other) | (other, Null) => other.clone(),
        (&types::VARIANT, _) | (_, &types::VARIANT) => return None,
        (Utf8, other) | (other, Utf8) => match other {
            _ if strings == Strings::Stay || other.is_nested() || is_interval(other) => return None,
            _ if other.is_integer() => Int64,
            _ if other.is_numeric() => Float64,
            _ => other.clone(),
        },
        _ if left.is_integer() && right.is_integer() => if digits(left) > digits(right) { left } else { right }.clone(),
        _ if left.is_numeric() && right.is_numeric() => match digits(left).zip(digits(right)) {
            Some(((left_precision, left_scale), (right_precision, right_scale))) => {
                let whole = (left_precision - left_scale).max(right_precision - right_scale);
                let scale = left_scale.max(right_scale).min(38 - whole);
                decimal(whole + scale, scale)
            }
            None => Float64,
        },
        (Date32, time @ Timestamp(..)) | (time @ Timestamp(..), Date32) => time.clone(),
        (Timestamp(..), Timestamp(..)) => types::timestamp(),
        (Duration(_), Duration(_)) => DAY_TIME,
        (List(left), List(right)) => types::array(common(left.data_type(), right.data_type(), strings)?),
        (Struct(left), Struct(right)) if left.len() == right.len() => {
            let fields = left.iter().zip(right).map(|(left, right)| {
                let data_type = common(left.data_type(), right.data_type(), strings)?;
                left.name().eq_ignore_ascii_case(right.name()).then(|| (left.name(), data_type))
            });
            structure(fields.collect::<Option<Vec<_>>>()?)
        }
        _ => {
            let ((left_key, left_value), (right_key, right_value)) = entry_types(left).zip(entry_types(right))?;
            types::map(common(left_key, right_key, strings)?, common(left_value, right_value, strings)?)
        }
    })
}

pub fn common_of<'a>(types: impl IntoIterator<Item = &'a DataType>, strings: Strings) -> Option<DataType> {
    types.into_iter().try_fold(DataType::Null, |so_far, next| common(&so_far, next, strings))
}

/// Whether Spark counts a cast as one that can lose nothing.
pub fn can_up_cast(from: &DataType, to: &DataType) -> bool {
    use DataType::*;
    let rank = |data_type| [Int8, Int16, Int32, Int64, Float32, Float64].iter().position(|known| known == data_type);
    match (from, to) {
        _ if from == to || from.is_null() => true,
        (_, Utf8) => !from.is_nested(),
        (Date32 | Timestamp(..), Timestamp(..)) | (Timestamp(_, Some(_)), Int64) | (Int64, Timestamp(_, Some(_))) => {
            true
        }
        (List(from), List(to)) | (Map(from, _), Map(to, _)) => can_up_cast(from.data_type(), to.data_type()),
        (Struct(from), Struct(to)) => {
            from.len() == to.len()
                && from.iter().zip(to).all(|(from, to)| can_up_cast(from.data_type(), to.data_type()))
        }
        (Decimal128(..), _) | (_, Decimal128(..)) => {
            digits(from).zip(digits(to)).is_some_and(|((precision, scale), (to_precision, to_scale))| {
                scale <= to_scale && precision - scale <= to_precision - to_scale
            })
        }
        _ => rank(from).zip(rank(to)).is_some_and(|(from, to)| from < to),
    }
}
