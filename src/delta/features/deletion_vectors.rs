//! Deletion vectors. With them, a write marks rows as deleted in place of copying their files.

use super::{Feature, Support, feature};
use crate::{
    delta::metadata::{Metadata, properties::DELETION_VECTORS},
    env::Env,
};

pub(super) const FEATURE: Feature = Feature {
    is_used: |metadata, _| metadata.is_on(DELETION_VECTORS),
    ..feature("deletionVectors", 3, 7, Support::Write)
};

/// Whether this writer makes them, on a table whose protocol has the feature.
pub fn are_written(env: &Env, metadata: &Metadata) -> bool {
    !env.rules.habits.always_copies_on_write && metadata.is_on(DELETION_VECTORS)
}
