//! VARIANT in a file. Parquet holds each as a struct of two binaries: the `value`, and the `metadata` that lists the
//! keys of its objects. In memory they are one binary, the metadata first, since that says how long it is.

use std::sync::Arc;

use arrow::{
    array::{Array, ArrayRef, AsArray, BinaryBuilder, LargeBinaryBuilder, StructArray},
    datatypes::{DataType, Field, Fields},
    error::ArrowError,
};

pub(crate) const PARTS: [&str; 2] = ["value", "metadata"];

pub(crate) fn stored_fields() -> Fields {
    PARTS.iter().map(|name| Field::new(*name, DataType::Binary, false)).collect()
}

/// The little-endian number of `width` bytes at `at`.
pub(crate) fn unsigned(bytes: &[u8], at: usize, width: usize) -> Option<usize> {
    Some(bytes.get(at..at.checked_add(width)?)?.iter().rev().fold(0, |number, byte| number << 8 | usize::from(*byte)))
}

/// The keys of a variant's objects: a header, their count, their offsets, and their text.
pub(crate) struct Dictionary<'a> {
    width: usize,
    offsets: &'a [u8],
    text: &'a [u8],
}

impl<'a> Dictionary<'a> {
    /// Reads the metadata at the start of `bytes`, and gives what follows it.
    pub(crate) fn read(bytes: &'a [u8]) -> Option<(Self, &'a [u8])> {
        let header = bytes.first().filter(|header| *header & 0xf == 1)?;
        let width = usize::from(header >> 6) + 1;
        let last = unsigned(bytes, 1, width)?.checked_mul(width)?;
        let (offsets, rest) = bytes.get(1 + width..)?.split_at_checked(last.checked_add(width)?)?;
        let (text, rest) = rest.split_at_checked(unsigned(offsets, last, width)?)?;
        Some((Self { width, offsets, text }, rest))
    }

    pub(crate) fn key(&self, id: usize) -> Option<&'a str> {
        let offset = |id: usize| unsigned(self.offsets, id.checked_mul(self.width)?, self.width);
        str::from_utf8(self.text.get(offset(id)?..offset(id.checked_add(1)?)?)?).ok()
    }
}

fn malformed() -> ArrowError {
    ArrowError::CastError("it holds something other than a whole variant".to_owned())
}

pub(crate) fn from_stored(stored: &StructArray) -> Result<ArrayRef, ArrowError> {
    let part = |name| stored.column_by_name(name).and_then(|part| part.as_binary_opt::<i32>());
    let ([Some(values), Some(metadata)], 2) = (PARTS.map(part), stored.num_columns()) else { return Err(malformed()) };
    let mut joined = LargeBinaryBuilder::new();
    for row in 0..stored.len() {
        if stored.is_null(row) {
            joined.append_null();
            continue;
        }
        let keys = metadata.value(row);
        let (_, spare) = Dictionary::read(keys).ok_or_else(malformed)?;
        joined.append_value([&keys[..keys.len() - spare.len()], values.value(row)].concat());
    }
    Ok(Arc::new(joined.finish()))
}

pub(crate) fn to_stored(variants: &ArrayRef) -> Result<ArrayRef, ArrowError> {
    let (mut values, mut metadata) = (BinaryBuilder::new(), BinaryBuilder::new());
    for bytes in variants.as_binary::<i64>() {
        let value = bytes.map_or(Ok(&[][..]), |bytes| Dictionary::read(bytes).map(|it| it.1).ok_or_else(malformed))?;
        let bytes = bytes.unwrap_or_default();
        metadata.append_value(&bytes[..bytes.len() - value.len()]);
        values.append_value(value);
    }
    let parts: Vec<ArrayRef> = vec![Arc::new(values.finish()), Arc::new(metadata.finish())];
    Ok(Arc::new(StructArray::try_new(stored_fields(), parts, variants.nulls().cloned())?))
}
