//! Parquet's Variant encoding. The two low bits of a value's first byte say what it is, and the other six say more.
//!
//! ```text
//! primitive      its kind     its bytes
//! short string   its length   its text
//! object         widths       count, key ids, offsets, values
//! array          widths       count, offsets, values
//! ```

use arrow::datatypes::DataType::*;
use indexmap::IndexSet;

use super::{Variant, check_depth};
use crate::{
    Error, Result,
    columnar::{
        types::{timestamp, timestamp_ntz},
        variant::{Dictionary, unsigned},
    },
    sql::{limits, values::Value},
};

const PRIMITIVE: u8 = 0;
const SHORT_STRING: u8 = 1;
const OBJECT: u8 = 2;
const ARRAY: u8 = 3;

mod kind {
    pub const NULL: u8 = 0;
    pub const TRUE: u8 = 1;
    pub const FALSE: u8 = 2;
    /// Four kinds, of 1, 2, 4 and 8 bytes.
    pub const INT8: u8 = 3;
    pub const INT64: u8 = 6;
    pub const DOUBLE: u8 = 7;
    /// Three kinds, of 4, 8 and 16 bytes.
    pub const DECIMAL4: u8 = 8;
    pub const DECIMAL16: u8 = 10;
    pub const DATE: u8 = 11;
    pub const TIMESTAMP: u8 = 12;
    pub const TIMESTAMP_NTZ: u8 = 13;
    pub const FLOAT: u8 = 14;
    pub const BINARY: u8 = 15;
    pub const STRING: u8 = 16;
    pub const UUID: u8 = 20;
}

fn malformed() -> Error {
    Error::new("MALFORMED_VARIANT", "A variant's bytes cannot be read.")
}

fn width_of(number: usize) -> usize {
    (1..4).find(|width| number < 1 << (8 * width)).unwrap_or(4)
}

fn put(bytes: &mut Vec<u8>, numbers: impl IntoIterator<Item = usize>, width: usize) {
    numbers.into_iter().for_each(|number| bytes.extend(number.to_le_bytes().iter().take(width)));
}

/// Where each part starts, and where the last ends.
fn offsets(lengths: impl Iterator<Item = usize>) -> Vec<usize> {
    let ends = lengths.scan(0, |end, length| {
        *end += length;
        Some(*end)
    });
    std::iter::once(0).chain(ends).collect()
}

impl Variant {
    /// The metadata, and then the value.
    pub fn encode(&self) -> Result<Value> {
        let mut keys = IndexSet::new();
        let value = self.write(&mut keys, 0)?;
        let text: String = keys.iter().copied().collect();
        let width = width_of(text.len().max(keys.len()));
        let mut bytes = vec![1 | (width as u8 - 1) << 6];
        put(&mut bytes, [keys.len()].into_iter().chain(offsets(keys.iter().map(|key| key.len()))), width);
        bytes.extend(text.bytes().chain(value));
        limits::check_value_bytes(bytes.len()).map(|()| Value::Bytes(bytes))
    }

    fn write<'a>(&'a self, keys: &mut IndexSet<&'a str>, depth: usize) -> Result<Vec<u8>> {
        check_depth(depth)?;
        let (ids, members): (Option<Vec<usize>>, Vec<&Self>) = match self {
            Self::Scalar(value, data_type) => return Ok(write_scalar(value, data_type)),
            Self::Array(items) => (None, items.iter().collect()),
            Self::Object(members) => {
                (Some(members.keys().map(|key| keys.insert_full(key).0).collect()), members.values().collect())
            }
        };
        let members = members.into_iter().map(|member| member.write(keys, depth + 1)).collect::<Result<Vec<_>>>()?;
        let (is_large, width) = (members.len() > 255, width_of(members.iter().map(Vec::len).sum()));
        let id_width = width_of(ids.iter().flatten().copied().max().unwrap_or(0));
        let mut bytes = vec![match ids {
            Some(_) => (u8::from(is_large) << 4 | (id_width as u8 - 1) << 2 | (width as u8 - 1)) << 2 | OBJECT,
            None => (u8::from(is_large) << 2 | (width as u8 - 1)) << 2 | ARRAY,
        }];
        put(&mut bytes, [members.len()], if is_large { 4 } else { 1 });
        put(&mut bytes, ids.into_iter().flatten(), id_width);
        put(&mut bytes, offsets(members.iter().map(Vec::len)), width);
        bytes.extend(members.into_iter().flatten());
        Ok(bytes)
    }

    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let (keys, value) = Dictionary::read(bytes).ok_or_else(malformed)?;
        Decoder { keys, held: 0 }.read(value, 0)
    }
}

fn write_scalar(value: &Value, data_type: &arrow::datatypes::DataType) -> Vec<u8> {
    let primitive = |kind: u8, parts: &[&[u8]]| [&[kind << 2 | PRIMITIVE][..], &parts.concat()].concat();
    let (integer, content) = (value.exact().to_le_bytes(), value.bytes());
    let length = (content.len() as u32).to_le_bytes();
    match data_type {
        Boolean => primitive(if value.is_true() { kind::TRUE } else { kind::FALSE }, &[]),
        Int64 => {
            let fits = |size: &u8| matches!(value.int() >> ((8 << size) - 1), 0 | -1);
            let size = (0..3).find(fits).unwrap_or(3);
            primitive(kind::INT8 + size, &[&integer[..1 << size]])
        }
        Decimal128(precision, scale) => {
            let size = u8::from(*precision > 9) + u8::from(*precision > 18);
            primitive(kind::DECIMAL4 + size, &[&[*scale as u8], &integer[..4 << size]])
        }
        Float32 => primitive(kind::FLOAT, &[&(value.float() as f32).to_le_bytes()]),
        Float64 => primitive(kind::DOUBLE, &[&value.float().to_le_bytes()]),
        Date32 => primitive(kind::DATE, &[&integer[..4]]),
        Timestamp(_, Some(_)) => primitive(kind::TIMESTAMP, &[&integer[..8]]),
        Timestamp(_, None) => primitive(kind::TIMESTAMP_NTZ, &[&integer[..8]]),
        Utf8 if content.len() < 64 => [&[(content.len() as u8) << 2 | SHORT_STRING], content].concat(),
        Utf8 => primitive(kind::STRING, &[&length, content]),
        Binary => primitive(kind::BINARY, &[&length, content]),
        _ => primitive(kind::NULL, &[]),
    }
}

struct Decoder<'a> {
    keys: Dictionary<'a>,
    /// Offsets may share a value, so a few bytes could stand for a vast tree.
    held: usize,
}

impl Decoder<'_> {
    fn hold(&mut self, bytes: usize) -> Result<()> {
        self.held += size_of::<Variant>() + bytes;
        limits::check_step_bytes(self.held)
    }

    fn read(&mut self, bytes: &[u8], depth: usize) -> Result<Variant> {
        check_depth(depth)?;
        let (header, rest) = bytes.split_first().ok_or_else(malformed)?;
        let (basic, more) = (header & 3, header >> 2);
        if matches!(basic, PRIMITIVE | SHORT_STRING) {
            let scalar = if basic == PRIMITIVE { read_primitive(more, rest) } else { text(rest.get(..more.into())) };
            self.hold(if let Some(Variant::Scalar(value, _)) = &scalar { value.bytes().len() } else { 0 })?;
            return scalar.ok_or_else(malformed);
        }
        let (is_large, id_width) =
            if basic == OBJECT { (more & 16 != 0, usize::from(more >> 2 & 3) + 1) } else { (more & 4 != 0, 0) };
        let (width, ids) = (usize::from(more & 3) + 1, if is_large { 4 } else { 1 });
        let number = |at, width| unsigned(rest, at, width).ok_or_else(malformed);
        let count = number(0, ids)?;
        limits::check_elements(count)?;
        let offsets = ids + count * id_width;
        let values = rest.get(offsets + (count + 1) * width..).ok_or_else(malformed)?;
        let (mut keys, mut members) = (Vec::new(), Vec::new());
        for at in 0..count {
            let key = if basic == OBJECT { self.keys.key(number(ids + at * id_width, id_width)?) } else { Some("") };
            let key = key.ok_or_else(malformed)?;
            self.hold(key.len())?;
            keys.push(key.to_owned());
            members
                .push(self.read(values.get(number(offsets + at * width, width)?..).ok_or_else(malformed)?, depth + 1)?);
        }
        Ok(if basic == OBJECT {
            Variant::Object(keys.into_iter().zip(members).collect())
        } else {
            Variant::Array(members)
        })
    }
}

fn text(bytes: Option<&[u8]>) -> Option<Variant> {
    Some(Variant::Scalar(String::from_utf8_lossy(bytes?).into_owned().into(), Utf8))
}

fn read_primitive(kind: u8, bytes: &[u8]) -> Option<Variant> {
    let signed = |at: usize, width: usize| {
        let (last, rest) = bytes.get(at..at + width)?.split_last()?;
        Some(rest.iter().rev().fold(i128::from(*last as i8), |number, byte| number << 8 | i128::from(*byte)))
    };
    let integer = |width, data_type| Some(Variant::Scalar(Value::Int(signed(0, width)? as i64), data_type));
    let content = || bytes.get(4..)?.get(..unsigned(bytes, 0, 4)?);
    match kind {
        kind::NULL => Some(Variant::NULL),
        kind::TRUE | kind::FALSE => Some(Variant::Scalar((kind == kind::TRUE).into(), Boolean)),
        kind::INT8..=kind::INT64 => integer(1 << (kind - kind::INT8), Int64),
        kind::DECIMAL4..=kind::DECIMAL16 => {
            let digits = signed(1, 4 << (kind - kind::DECIMAL4)).filter(|it| it.unsigned_abs() < 10_u128.pow(38))?;
            Some(Variant::decimal(digits, (*bytes.first().filter(|scale| **scale <= 38)?).into()))
        }
        kind::FLOAT => Some(Variant::Scalar(f64::from(f32::from_le_bytes(*bytes.first_chunk()?)).into(), Float32)),
        kind::DOUBLE => Some(Variant::Scalar(f64::from_le_bytes(*bytes.first_chunk()?).into(), Float64)),
        kind::DATE => integer(4, Date32),
        kind::TIMESTAMP => integer(8, timestamp()),
        kind::TIMESTAMP_NTZ => integer(8, timestamp_ntz()),
        kind::BINARY => Some(Variant::Scalar(Value::Bytes(content()?.to_vec()), Binary)),
        kind::STRING => text(content()),
        kind::UUID => Some(Variant::Scalar(uuid::Uuid::from_bytes(*bytes.first_chunk()?).to_string().into(), Utf8)),
        _ => None,
    }
}
