//! One value outside any array, for the functions that work a row at a time.

use std::{
    cmp::Ordering,
    hash::{Hash, Hasher},
    sync::Arc,
};

use arrow::{
    array::*,
    buffer::{NullBuffer, OffsetBuffer},
    datatypes::*,
};

use super::{
    calendar::SECOND,
    normal_float, size,
    types::{DAY_TIME, DAYS, YEAR_MONTH},
};
use crate::{Error, Result, columnar::types::VARIANT, sql::limits};

/// A value without its type, which the binder knows. So an accessor of the wrong kind just gives a blank.
#[derive(Clone, Debug, Default)]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    /// Also a date in days, a timestamp in microseconds, and an interval in months or microseconds.
    Int(i64),
    /// The digits, without the point.
    Decimal(i128),
    Float(f64),
    Text(String),
    Bytes(Vec<u8>),
    /// An array's elements, a struct's fields, or a map's entries, each a list of key and value.
    List(Vec<Value>),
}

impl Value {
    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    pub fn is_true(&self) -> bool {
        matches!(self, Self::Bool(true))
    }

    pub fn int(&self) -> i64 {
        if let Self::Int(int) = self { *int } else { 0 }
    }

    /// The digits of an integer or a decimal.
    pub fn exact(&self) -> i128 {
        if let Self::Decimal(digits) = self { *digits } else { self.int().into() }
    }

    pub fn float(&self) -> f64 {
        if let Self::Float(float) = self { *float } else { self.int() as f64 }
    }

    pub fn text(&self) -> &str {
        if let Self::Text(text) = self { text } else { "" }
    }

    pub fn bytes(&self) -> &[u8] {
        if let Self::Bytes(bytes) = self { bytes } else { self.text().as_bytes() }
    }

    pub fn list(&self) -> &[Value] {
        if let Self::List(list) = self { list } else { &[] }
    }

    pub fn item(&self, index: usize) -> &Value {
        self.list().get(index).unwrap_or(&Self::Null)
    }

    pub fn pair(key: Value, value: Value) -> Self {
        Self::List(vec![key, value])
    }

    /// Roughly how many bytes it takes.
    pub fn weight(&self) -> usize {
        size_of::<Self>() + self.bytes().len() + self.list().iter().map(Self::weight).sum::<usize>()
    }

    pub fn read(array: &dyn Array) -> Result<Vec<Self>> {
        fn all<T: ArrowPrimitiveType>(array: &dyn Array, wrap: fn(T::Native) -> Value) -> Vec<Value> {
            array.as_primitive::<T>().iter().map(|value| value.map_or(Value::Null, wrap)).collect()
        }
        if array.data_type().is_nested() {
            limits::check_held_bytes(size::unpacked(array))?;
        }
        Ok(match array.data_type() {
            DataType::Null => vec![Self::Null; array.len()],
            DataType::Boolean => array.as_boolean().iter().map(Self::from).collect(),
            DataType::Int8 => all::<Int8Type>(array, |int| Self::Int(int.into())),
            DataType::Int16 => all::<Int16Type>(array, |int| Self::Int(int.into())),
            DataType::Int32 => all::<Int32Type>(array, |int| Self::Int(int.into())),
            DataType::Int64 => all::<Int64Type>(array, Self::Int),
            DataType::UInt64 => all::<UInt64Type>(array, |int| Self::Int(int as i64)),
            DataType::Float32 => all::<Float32Type>(array, |float| Self::Float(float.into())),
            DataType::Float64 => all::<Float64Type>(array, Self::Float),
            DataType::Decimal128(..) => all::<Decimal128Type>(array, Self::Decimal),
            DataType::Date32 => all::<Date32Type>(array, |days| Self::Int(days.into())),
            DataType::Timestamp(TimeUnit::Microsecond, _) => all::<TimestampMicrosecondType>(array, Self::Int),
            &YEAR_MONTH => all::<IntervalYearMonthType>(array, |months| Self::Int(months.into())),
            &DAY_TIME => all::<DurationMicrosecondType>(array, Self::Int),
            &DAYS => all::<DurationSecondType>(array, |seconds| Self::Int(seconds.saturating_mul(SECOND))),
            DataType::Utf8 => array.as_string::<i32>().iter().map(Self::from).collect(),
            DataType::Binary => array
                .as_binary::<i32>()
                .iter()
                .map(|bytes| bytes.map(|bytes| Self::Bytes(bytes.to_vec())).into())
                .collect(),
            &VARIANT => {
                let variants = array.as_binary::<i64>().iter();
                variants.map(|bytes| bytes.map(|bytes| Self::Bytes(bytes.to_vec())).into()).collect()
            }
            DataType::List(_) => {
                Self::read_lists(array, array.as_list::<i32>().offsets(), array.as_list::<i32>().values())?
            }
            DataType::Map(..) => Self::read_lists(array, array.as_map().offsets(), array.as_map().entries())?,
            DataType::Struct(_) => {
                let fields = array.as_struct().columns().iter().map(|field| Ok(Self::read(field)?.into_iter()));
                let mut fields = fields.collect::<Result<Vec<_>>>()?;
                let rows = (0..array.len()).map(|row| {
                    let members: Self = fields.iter_mut().filter_map(Iterator::next).collect();
                    if array.is_null(row) { Self::Null } else { members }
                });
                rows.collect()
            }
            other => return Err(Error::unsupported(format!("values of the Arrow type {other}"))),
        })
    }

    fn read_lists(lists: &dyn Array, offsets: &OffsetBuffer<i32>, items: &dyn Array) -> Result<Vec<Self>> {
        let first = offsets.iter().next().map_or(0, |first| *first as usize);
        let mut items = Self::read(&items.slice(first, offsets.lengths().sum()))?.into_iter();
        let rows = offsets.lengths().enumerate().map(|(row, length)| {
            let list: Self = items.by_ref().take(length).collect();
            if lists.is_null(row) { Self::Null } else { list }
        });
        Ok(rows.collect())
    }

    pub fn build(values: &[&Self], data_type: &DataType) -> Result<ArrayRef> {
        fn all<T: ArrowPrimitiveType>(
            values: &[&Value],
            data_type: &DataType,
            unwrap: fn(&Value) -> T::Native,
        ) -> ArrayRef {
            let array: PrimitiveArray<T> =
                values.iter().map(|value| (!value.is_null()).then(|| unwrap(value))).collect();
            Arc::new(array.with_data_type(data_type.clone()))
        }
        limits::check_held_bytes(values.len().saturating_mul(size::of_null(data_type)))?;
        let present = || values.iter().map(|value| Some(*value).filter(|value| !value.is_null()));
        let nulls = || Some(present().map(|value| value.is_some()).collect::<NullBuffer>());
        let offsets = || OffsetBuffer::from_lengths(values.iter().map(|value| value.list().len()));
        let items = || values.iter().flat_map(|value| value.list()).collect::<Vec<_>>();
        Ok(match data_type {
            DataType::Null => Arc::new(NullArray::new(values.len())),
            DataType::Boolean => Arc::new(present().map(|value| value.map(Self::is_true)).collect::<BooleanArray>()),
            DataType::Int8 => all::<Int8Type>(values, data_type, |value| value.int() as i8),
            DataType::Int16 => all::<Int16Type>(values, data_type, |value| value.int() as i16),
            DataType::Int32 => all::<Int32Type>(values, data_type, |value| value.int() as i32),
            DataType::Int64 => all::<Int64Type>(values, data_type, Self::int),
            DataType::Float32 => all::<Float32Type>(values, data_type, |value| value.float() as f32),
            DataType::Float64 => all::<Float64Type>(values, data_type, Self::float),
            DataType::Decimal128(..) => all::<Decimal128Type>(values, data_type, Self::exact),
            DataType::Date32 => all::<Date32Type>(values, data_type, |value| value.int() as i32),
            DataType::Timestamp(TimeUnit::Microsecond, _) => {
                all::<TimestampMicrosecondType>(values, data_type, Self::int)
            }
            &YEAR_MONTH => all::<IntervalYearMonthType>(values, data_type, |value| value.int() as i32),
            &DAY_TIME => all::<DurationMicrosecondType>(values, data_type, Self::int),
            &DAYS => all::<DurationSecondType>(values, data_type, |value| value.int() / SECOND),
            DataType::Utf8 => Arc::new(present().map(|value| value.map(Self::text)).collect::<StringArray>()),
            DataType::Binary => Arc::new(present().map(|value| value.map(Self::bytes)).collect::<BinaryArray>()),
            &VARIANT => Arc::new(present().map(|value| value.map(Self::bytes)).collect::<LargeBinaryArray>()),
            DataType::List(element) => Arc::new(ListArray::try_new(
                element.clone(),
                offsets(),
                Self::build(&items(), element.data_type())?,
                nulls(),
            )?),
            DataType::Map(entry, sorted) => {
                let entries = Self::build(&items(), entry.data_type())?.as_struct().clone();
                Arc::new(MapArray::try_new(entry.clone(), offsets(), entries, nulls(), *sorted)?)
            }
            DataType::Struct(fields) => {
                let columns = fields.iter().enumerate().map(|(index, field)| {
                    Self::build(&values.iter().map(|value| value.item(index)).collect::<Vec<_>>(), field.data_type())
                });
                let columns = columns.collect::<Result<_>>()?;
                Arc::new(StructArray::try_new_with_length(fields.clone(), columns, nulls(), values.len())?)
            }
            other => return Err(Error::unsupported(format!("values of the Arrow type {other}"))),
        })
    }

    pub fn array(values: &[Self], data_type: &DataType) -> Result<ArrayRef> {
        Self::build(&values.iter().collect::<Vec<_>>(), data_type)
    }
}

impl Ord for Value {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Null, _) | (_, Self::Null) => other.is_null().cmp(&self.is_null()),
            (Self::Bool(left), _) => left.cmp(&other.is_true()),
            (Self::Int(_) | Self::Decimal(_), _) => self.exact().cmp(&other.exact()),
            (Self::Float(left), _) => normal_float(*left).total_cmp(&normal_float(other.float())),
            (Self::Text(_) | Self::Bytes(_), _) => self.bytes().cmp(other.bytes()),
            (Self::List(left), _) => left.as_slice().cmp(other.list()),
        }
    }
}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::Null | Self::Bool(_) => self.is_true().hash(state),
            Self::Int(_) | Self::Decimal(_) => self.exact().hash(state),
            Self::Float(float) => normal_float(*float).to_bits().hash(state),
            Self::Text(_) | Self::Bytes(_) => self.bytes().hash(state),
            Self::List(list) => list.hash(state),
        }
    }
}

macro_rules! value_from {
    ($($source:ty => |$value:ident| $made:expr,)*) => {
        $(impl From<$source> for Value {
            fn from($value: $source) -> Self {
                $made
            }
        })*
    };
}

value_from! {
    bool => |truth| Self::Bool(truth),
    i64 => |int| Self::Int(int),
    i32 => |int| Self::Int(int.into()),
    u32 => |int| Self::Int(int.into()),
    usize => |count| Self::Int(count as i64),
    f64 => |float| Self::Float(float),
    String => |text| Self::Text(text),
    &str => |text| Self::Text(text.to_owned()),
    &Value => |value| value.clone(),
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

impl<T: Into<Value>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}
