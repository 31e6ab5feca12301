//! CHECK constraints. Each is a table property that holds a condition.

use super::{Feature, Support, feature};
use crate::delta::metadata::{Metadata, properties::CONSTRAINT_PREFIX};

pub(super) const FEATURE: Feature = Feature {
    is_used: |metadata, _| metadata.constraints().next().is_some(),
    row_checks: |metadata, _| metadata.constraints().map(|(name, text)| (name.to_owned(), text.to_owned())).collect(),
    ..feature("checkConstraints", 1, 3, Support::Write)
};

impl Metadata {
    /// Each CHECK constraint's name and condition.
    pub fn constraints(&self) -> impl Iterator<Item = (&str, &str)> {
        self.configuration
            .iter()
            .filter_map(|(key, check)| Some((key.strip_prefix(CONSTRAINT_PREFIX)?, check.as_str())))
    }
}
