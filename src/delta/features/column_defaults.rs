//! Column defaults. Unlike most features, using it does not switch it on.

use super::{Feature, Support, feature};
use crate::{
    Error, Result,
    columnar::{Schema, key},
    delta::metadata::Metadata,
};

pub(super) const FEATURE: Feature =
    Feature { check_definition, ..feature("allowColumnDefaults", 1, 7, Support::Write) };

fn check_definition(_: &Metadata, schema: &Schema, is_in_protocol: bool) -> Result<()> {
    if !is_in_protocol && schema.fields.iter().any(|field| field.metadata.contains_key(key::DEFAULT)) {
        let message = "A column's DEFAULT needs a table feature that is off.";
        return Err(Error::new("WRONG_COLUMN_DEFAULTS_FOR_DELTA_FEATURE_NOT_ENABLED", message)
            .help("Set the table property 'delta.feature.allowColumnDefaults' = 'supported' first."));
    }
    Ok(())
}
