//! Timestamps with no time zone.

use super::{Feature, Support, feature};
use crate::columnar::types;

pub(super) const FEATURE: Feature = Feature {
    is_used: |_, schema| schema.fields.iter().any(|field| field.data_type.contains(&types::timestamp_ntz())),
    ..feature("timestampNtz", 3, 7, Support::Write)
};
