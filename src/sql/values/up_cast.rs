//! The casts that Spark takes to lose nothing.

use arrow::datatypes::DataType::{self, *};

use super::types::digits;
use crate::columnar::types::VARIANT;

const WIDER_AND_WIDER: [DataType; 6] = [Int8, Int16, Int32, Int64, Float32, Float64];

pub fn can_up_cast(from: &DataType, to: &DataType) -> bool {
    let rank = |data_type| WIDER_AND_WIDER.iter().position(|known| known == data_type);
    match (from, to) {
        _ if from == to => true,
        (Null, _) | (Date32 | Timestamp(..), Timestamp(..)) => true,
        (Timestamp(_, Some(_)), Int64) | (Int64, Timestamp(_, Some(_))) => true,
        (_, Utf8) => !from.is_nested() && *from != VARIANT,
        (List(from), List(to)) | (Map(from, _), Map(to, _)) => can_up_cast(from.data_type(), to.data_type()),
        (Struct(from), Struct(to)) => {
            from.len() == to.len()
                && from.iter().zip(to).all(|(from, to)| can_up_cast(from.data_type(), to.data_type()))
        }
        (Decimal128(..), _) | (_, Decimal128(..)) => {
            digits(from).zip(digits(to)).is_some_and(|((from_precision, from_scale), (precision, scale))| {
                // An integer type does not hold every number of its length.
                let spare = (precision - scale) - (from_precision - from_scale);
                scale >= from_scale && spare >= i32::from(to.is_integer())
            })
        }
        _ => rank(from).zip(rank(to)).is_some_and(|(from, to)| from < to),
    }
}
