//! VARIANT columns, which hold values of any shape. The lab reads and writes them whole, and never shredded.

use super::{Feature, Support, feature};
use crate::columnar::types::VARIANT;

pub(super) const FEATURE: Feature = Feature {
    is_used: |_, schema| schema.fields.iter().any(|field| field.data_type.contains(&VARIANT)),
    ..feature("variantType", 3, 7, Support::Write)
};
