//! Spark's own `hash`, and bytes as text.

use arrow::datatypes::DataType;
use base64::{
    Engine,
    engine::general_purpose::{STANDARD, STANDARD_NO_PAD},
};

use super::definition::{Function, Kind::*, by_row, custom};
use crate::{
    Error,
    sql::values::{Value, normal_float, types},
};

pub const FUNCTIONS: &[Function] = &[
    custom("hash", &[Any], |call| {
        if !call.arguments.iter().all(|argument| types::has_order(&argument.data_type)) {
            return Err(super::mismatch(
                "HASH_MAP_TYPE",
                "A map cannot be hashed: equal maps may hold their entries in any order.",
            ));
        }
        call.by_row(DataType::Int32, |row| {
            Ok(((0..row.values.len()).fold(42, |seed, at| hash(row.value(at), row.data_type(at), seed)) as i32).into())
        })
    })
    .repeating()
    .sees_nulls(),
    custom("hex", &[Any], |mut call| {
        call.coerce(0, if call.data_type(0).is_numeric() { Long } else { Bytes })?;
        call.by_row(DataType::Utf8, |row| match row.value(0) {
            Value::Int(number) => Ok(format!("{number:X}").into()),
            other => Ok(hex::encode_upper(other.bytes()).into()),
        })
    }),
    by_row("base64", &[Binary], Text, |row| {
        // As in MIME, a line holds 76 characters.
        Ok(row.value(0).bytes().chunks(57).map(|line| STANDARD.encode(line)).collect::<Vec<_>>().join("\r\n").into())
    }),
    by_row("unbase64", &[Text], Binary, |row| {
        let digits: Vec<_> =
            row.text(0).bytes().filter(|byte| byte.is_ascii_alphanumeric() || b"+/".contains(byte)).collect();
        let bytes = STANDARD_NO_PAD.decode(digits).map(Value::Bytes);
        bytes.map_err(|_| Error::new("LAB_INVALID_ARGUMENT", "unbase64 was given text that is not Base64."))
    }),
    by_row("unhex", &[Text], Binary, |row| Ok(unhex(row.text(0)).map(Value::Bytes).into())),
];

/// An odd number of digits starts with half a byte.
pub fn unhex(text: &str) -> Option<Vec<u8>> {
    hex::decode("0".repeat(text.len() % 2) + text).ok()
}

fn hash(value: &Value, data_type: &DataType, seed: u32) -> u32 {
    match (value, data_type) {
        (Value::Null, _) => seed,
        (Value::Bool(truth), _) => murmur3(&i32::from(*truth).to_le_bytes(), seed),
        (Value::Int(int), _) if data_type.primitive_width() < Some(8) => murmur3(&(*int as i32).to_le_bytes(), seed),
        (Value::Int(long), _) => murmur3(&long.to_le_bytes(), seed),
        (Value::Float(float), DataType::Float32) => murmur3(&(normal_float(*float) as f32).to_le_bytes(), seed),
        (Value::Float(float), _) => murmur3(&normal_float(*float).to_le_bytes(), seed),
        (Value::Decimal(digits), DataType::Decimal128(..=18, _)) => murmur3(&(*digits as i64).to_le_bytes(), seed),
        (Value::Decimal(digits), _) => {
            let spare_bytes = (digits.leading_zeros().max(digits.leading_ones()) as usize - 1) / 8;
            murmur3(digits.to_be_bytes().get(spare_bytes..).unwrap_or_default(), seed)
        }
        (Value::List(fields), DataType::Struct(types)) => {
            fields.iter().zip(types).fold(seed, |seed, (field, declared)| hash(field, declared.data_type(), seed))
        }
        (Value::List(items), DataType::List(element)) => {
            items.iter().fold(seed, |seed, item| hash(item, element.data_type(), seed))
        }
        _ => murmur3(value.bytes(), seed),
    }
}

/// MurmurHash3 in 32 bits, except that Spark mixes each leftover byte as a whole, signed word.
pub fn murmur3(bytes: &[u8], seed: u32) -> u32 {
    let (words, leftovers) = bytes.as_chunks::<4>();
    let words =
        words.iter().map(|word| u32::from_le_bytes(*word)).chain(leftovers.iter().map(|byte| *byte as i8 as u32));
    let mixed = words.fold(seed, |hash, word| {
        let word = word.wrapping_mul(0xCC9E_2D51).rotate_left(15).wrapping_mul(0x1B87_3593);
        (hash ^ word).rotate_left(13).wrapping_mul(5).wrapping_add(0xE654_6B64)
    });
    let hash = mixed ^ bytes.len() as u32;
    let hash = (hash ^ hash >> 16).wrapping_mul(0x85EB_CA6B);
    let hash = (hash ^ hash >> 13).wrapping_mul(0xC2B2_AE35);
    hash ^ hash >> 16
}
