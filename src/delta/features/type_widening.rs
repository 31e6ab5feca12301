//! Type widening. The lab reads files of a narrower type, and cannot widen a column itself.

use super::{Feature, Support, feature};
use crate::delta::metadata::properties::TYPE_WIDENING;

pub(super) const FEATURE: Feature =
    Feature { is_used: |metadata, _| metadata.is_on(TYPE_WIDENING), ..feature("typeWidening", 3, 7, Support::Write) };
