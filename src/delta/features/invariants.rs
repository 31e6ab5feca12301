//! Invariants: NOT NULL, and the conditions that old writers kept in a column's metadata.

use super::{Feature, RowCheck, Support, feature};
use crate::columnar::{Field, key};

pub(super) const FEATURE: Feature = Feature {
    is_used: |_, schema| schema.all_fields().iter().any(|field| !field.nullable),
    row_checks: |_, schema| schema.all_fields().into_iter().filter_map(row_check).collect(),
    ..feature("invariants", 1, 2, Support::Write)
};

fn row_check(field: &Field) -> Option<RowCheck> {
    let rule: serde_json::Value = serde_json::from_str(field.text(key::INVARIANTS)?).ok()?;
    Some(("invariant".to_owned(), rule["expression"]["expression"].as_str()?.to_owned()))
}
