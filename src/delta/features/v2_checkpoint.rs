//! V2 checkpoints. The lab reads them, and writes classic ones, which the protocol allows.

use super::{Feature, Support, feature};
use crate::delta::metadata::properties::CHECKPOINT_POLICY;

pub(super) const FEATURE: Feature = Feature {
    is_used: |metadata, _| metadata.property(CHECKPOINT_POLICY) == Some("v2"),
    ..feature("v2Checkpoint", 3, 7, Support::Write)
};
