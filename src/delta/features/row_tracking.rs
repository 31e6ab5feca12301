//! Row tracking. The lab gives out no row ids, so it cannot write to such a table.

use super::{Feature, Support, feature};
use crate::delta::metadata::properties::ROW_TRACKING;

pub(super) const FEATURE: Feature =
    Feature { is_used: |metadata, _| metadata.is_on(ROW_TRACKING), ..feature("rowTracking", 1, 7, Support::Read) };
