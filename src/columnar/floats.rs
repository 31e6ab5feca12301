//! Arrow orders floats by their bits. Statistics, skipping and queries must all order them as Spark does.

use std::sync::Arc;

use arrow::{
    array::{Array, ArrayRef, AsArray},
    datatypes::{DataType, Float32Type, Float64Type},
};

/// In Spark the two zeros are one number, and so are all NaNs, above every other.
pub fn normal_float(float: f64) -> f64 {
    if float.is_nan() { f64::NAN } else { float + 0.0 }
}

pub fn with_normal_floats(array: &ArrayRef) -> ArrayRef {
    match array.data_type() {
        DataType::Float64 => Arc::new(array.as_primitive::<Float64Type>().unary::<_, Float64Type>(normal_float)),
        DataType::Float32 => Arc::new(
            array.as_primitive::<Float32Type>().unary::<_, Float32Type>(|float| normal_float(float.into()) as f32),
        ),
        _ => array.clone(),
    }
}
