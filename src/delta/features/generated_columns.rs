//! Generated columns. A write may give one a value, but only the value that its expression gives.

use super::{Feature, RowCheck, Support, feature};
use crate::{
    columnar::{Field, key},
    words,
};

pub(super) const FEATURE: Feature = Feature {
    is_used: |_, schema| schema.all_fields().iter().any(|field| field.metadata.contains_key(key::GENERATION)),
    row_checks: |_, schema| schema.all_fields().into_iter().filter_map(row_check).collect(),
    ..feature("generatedColumns", 1, 4, Support::Write)
};

pub(crate) fn row_check(field: &Field) -> Option<RowCheck> {
    let (column, expression) = (words::backticked(&field.name), field.text(key::GENERATION)?);
    Some(("of a generated column".to_owned(), format!("{column} <=> ({expression})")))
}
