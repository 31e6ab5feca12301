//! Spark's types and values, and the conversions between them.

pub mod calendar;
pub mod cast;
pub mod interval;
pub mod number;
pub mod size;
pub mod spelling;
pub mod types;
pub mod up_cast;
mod value;
pub mod variant;
pub mod variant_casts;

pub use crate::columnar::floats::normal_float;
pub use value::Value;
