//! Which changes of metadata a waiting writer survives. Most fail it, since it checked its rows against the old rules.
//! Since 4.1 Delta looks at what changed: a RESTORE that changed only files is harmless, and so is switching on a
//! feature that asks nothing of the files already written.

use crate::{
    columnar::{Schema, key},
    delta::{
        features::column_mapping::ColumnMapping,
        metadata::{
            Metadata,
            properties::{
                CHECKPOINT_POLICY, COLUMN_MAPPING, DELETION_VECTORS, ENABLEMENT_TIMESTAMP, ENABLEMENT_VERSION,
                IN_COMMIT_TIMESTAMPS, MAX_COLUMN_ID,
            },
        },
    },
    rules::Rules,
};

const HIGH_WATER_MARK: &str = "delta.identity.highWaterMark";

/// For a writer that sets no metadata itself.
pub fn is_harmless(rules: &Rules, old: &Metadata, new: &Metadata) -> bool {
    let is_same_table = *old
        == Metadata {
            schema_string: old.schema_string.clone(),
            configuration: old.configuration.clone(),
            ..new.clone()
        };
    let (Ok(before), Ok(after), true) = (old.schema(), new.schema(), is_same_table) else { return false };
    let differ_only_in = |keys: &[&str]| without(&before, keys) == without(&after, keys);
    if before != after && old.configuration == new.configuration && differ_only_in(&[HIGH_WATER_MARK]) {
        // Another writer only drew values for an identity column.
        return true;
    }
    let starts_mapping = (old.column_mapping(), new.column_mapping()) == (ColumnMapping::None, ColumnMapping::Name);
    let may_set = |key: &str, value: &str| match key {
        DELETION_VECTORS | IN_COMMIT_TIMESTAMPS => new.is_on(key),
        CHECKPOINT_POLICY => value == "v2",
        ENABLEMENT_VERSION | ENABLEMENT_TIMESTAMP => old.property(key).is_none(),
        COLUMN_MAPPING => starts_mapping,
        MAX_COLUMN_ID => true,
        _ => false,
    };
    rules.commits().resolves_metadata_conflicts
        && old.configuration.keys().all(|key| new.configuration.contains_key(key))
        && new.configuration.iter().all(|(key, value)| old.property(key) == Some(value) || may_set(key, value))
        && (before == after || (starts_mapping && differ_only_in(&[key::MAPPING_ID, key::PHYSICAL_NAME])))
}

/// Delta looks only at whole columns, so mapping a table with a struct in it is a change of type.
fn without(schema: &Schema, keys: &[&str]) -> Schema {
    let mut schema = schema.clone();
    schema.fields.iter_mut().for_each(|field| field.metadata.retain(|key, _| !keys.contains(&key.as_str())));
    schema
}

/// What the winner did, for the error.
pub fn describe(old: &Metadata, new: &Metadata) -> &'static str {
    if old == new {
        "it stated the table's schema and properties again, which under these rules counts as a change"
    } else if old.id != new.id {
        "it replaced the table"
    } else {
        "it changed the table's schema or properties"
    }
}
