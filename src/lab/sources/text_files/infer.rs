//! The type that Spark infers for a column of text.

use std::sync::Arc;

use arrow::{
    array::{Array, ArrayRef, StringArray},
    datatypes::{DECIMAL128_MAX_PRECISION, DataType},
};

use crate::columnar::{types, zone::cast};

/// The values as the narrowest type that all of them fit, as Spark infers it.
pub fn infer(texts: &StringArray) -> ArrayRef {
    let all = |test: fn(&str) -> bool| texts.iter().flatten().all(test);
    let candidates = [
        Some(DataType::Int32),
        Some(DataType::Int64),
        whole_decimal(texts.iter().flatten()),
        Some(DataType::Float64),
        all(|text| text.len() == "2026-01-05".len()).then_some(DataType::Date32),
        Some(types::timestamp()),
        all(|text| text.to_ascii_lowercase().parse::<bool>().is_ok()).then_some(DataType::Boolean),
    ];
    let mut typed = candidates.iter().flatten().filter_map(|wanted| cast(texts, wanted).ok());
    let fits = |values: &ArrayRef| values.null_count() == texts.null_count() && texts.null_count() < texts.len();
    typed.find(fits).unwrap_or_else(|| Arc::new(texts.clone()))
}

/// Spark's type for whole numbers that are too long for a BIGINT. Those that do fit one count as 20 digits.
pub fn whole_decimal<'a>(texts: impl IntoIterator<Item = &'a str>) -> Option<DataType> {
    let digits = |text: &str| match text.parse::<i128>().ok()? {
        number if i64::try_from(number).is_ok() => Some(20),
        number => u8::try_from(number.unsigned_abs().ilog10() + 1).ok(),
    };
    let precision = texts.into_iter().try_fold(1, |most: u8, text| Some(most.max(digits(text)?)))?;
    (precision <= DECIMAL128_MAX_PRECISION).then_some(DataType::Decimal128(precision, 0))
}

/// Whether a DOUBLE gives back every digit of this number.
pub fn fits_double(number: &str) -> bool {
    let digits = |text: &str| -> String {
        let mantissa = text.split(['e', 'E']).next().unwrap_or_default();
        mantissa.replace(|letter: char| !letter.is_ascii_digit(), "").trim_matches('0').to_owned()
    };
    let written = digits(number);
    number.parse::<f64>().is_ok_and(|double| match written.len() {
        0 => true,
        length if length <= f64::DIGITS as usize => double.is_normal(),
        length => length < 100 && digits(&format!("{double:.*e}", length - 1)) == written,
    })
}
