//! Identity columns. Writer version 6 brings the feature even to a table that has no such column.

use super::{Feature, Support, feature};
use crate::columnar::key;

pub(super) const FEATURE: Feature = Feature {
    binds_writers: |schema| schema.fields.iter().any(|field| field.metadata.contains_key(key::IDENTITY)),
    ..feature("identityColumns", 1, 6, Support::Read)
};
