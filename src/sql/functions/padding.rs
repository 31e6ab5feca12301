//! Comparing CHAR columns. They are read padded with spaces, so Spark pads what they are compared with.

use arrow::datatypes::DataType::Utf8;

use crate::{
    Result,
    columnar::bounded::{self, Length},
    sql::{run::Kernel, typed::Typed},
};

fn char_width(value: &Typed) -> Option<usize> {
    if let Length::Char(width) = Length::parse(value.bounded.as_ref()?)? { Some(width) } else { None }
}

/// Brings strings to one length, if one is a CHAR column and the rest are CHAR columns or constants.
pub fn pad_alike(values: &mut [Typed]) -> Result<()> {
    let takes_part = |value: &Typed| value.data_type == Utf8 && (value.is_constant() || char_width(value).is_some());
    let Some(mut width) = values.iter().filter_map(char_width).max().filter(|_| values.iter().all(takes_part)) else {
        return Ok(());
    };
    for constant in values.iter().filter(|value| value.is_constant()) {
        width = width.max(constant.value()?.unwrap_or_default().text().chars().count());
    }
    for value in values {
        let kernel = Kernel::new(&format!("pad to {width}"), &Utf8, move |arguments, rows| {
            bounded::pad_at(&rows.argument(arguments, 0)?, &[], width)
        });
        *value = Typed::apply(kernel, vec![value.clone()])?.named(value.name.clone());
    }
    Ok(())
}
