//! Column mapping. Files hold each column under a physical name that never changes, so a column can be renamed or
//! dropped by a change to the schema alone. A dropped column's values stay in the files.

use super::{Feature, Support, feature};
pub use crate::columnar::physical::ColumnMapping;
use crate::{
    Error, Result,
    columnar::{
        Schema, Type,
        key::{MAPPING_ID, PHYSICAL_NAME},
    },
    delta::metadata::{Metadata, properties},
    env::Env,
    storage::Ids,
};

pub(super) const FEATURE: Feature = Feature {
    is_used: |metadata, _| metadata.column_mapping().is_on(),
    ..feature("columnMapping", 2, 5, Support::Write)
};

impl Metadata {
    pub fn column_mapping(&self) -> ColumnMapping {
        match self.property(properties::COLUMN_MAPPING) {
            Some(mode) if mode.eq_ignore_ascii_case("name") => ColumnMapping::Name,
            Some(mode) if mode.eq_ignore_ascii_case("id") => ColumnMapping::Id,
            _ => ColumnMapping::None,
        }
    }
}

/// Maps the columns of a new definition. `before` is the mode of the files that must stay readable, if there are any.
pub(crate) fn apply(
    env: &mut Env,
    before: Option<ColumnMapping>,
    metadata: &mut Metadata,
    schema: &mut Schema,
) -> Result<()> {
    let after = metadata.column_mapping();
    match (before, after) {
        (Some(ColumnMapping::Name | ColumnMapping::Id), ColumnMapping::None) => {
            return Err(Error::unsupported("switching column mapping off together with another change")
                .help("It rewrites every file. Do it in an ALTER TABLE of its own, by setting the mode to 'none'."));
        }
        (Some(before), _) if before != after && (before, after) != (ColumnMapping::None, ColumnMapping::Name) => {
            let message = "A table that exists can change its column mapping only from 'none' to 'name'.";
            return Err(Error::new("DELTA_UNSUPPORTED_COLUMN_MAPPING_MODE_CHANGE", message));
        }
        (_, ColumnMapping::None) => strip(schema),
        _ => assign(metadata, schema, &mut env.ids, before == Some(ColumnMapping::None)),
    }
    Ok(())
}

/// For a schema that takes the place of `old`. No id is given out twice. If `reuses`, a field that keeps its name and
/// type keeps its id and physical name too, and so counts as the same field.
pub(crate) fn carry_over(old: (&Metadata, &Schema), metadata: &mut Metadata, schema: &mut Schema, reuses: bool) {
    fn reuse(old: &Schema, new: &mut Schema) {
        for field in &mut new.fields {
            let Some(known) = old.field(&field.name) else { continue };
            if known.data_type.arrow() == field.data_type.arrow() {
                let names = known.metadata.iter().filter(|(key, _)| *key == MAPPING_ID || *key == PHYSICAL_NAME);
                field.metadata.extend(names.map(|(key, value)| (key.clone(), value.clone())));
            }
            reuse_inside(&known.data_type, &mut field.data_type);
        }
    }
    fn reuse_inside(old: &Type, new: &mut Type) {
        match (old, new) {
            (Type::Struct(old), Type::Struct(new)) => reuse(old, new),
            (Type::Array { element: old, .. }, Type::Array { element, .. }) => reuse_inside(old, element),
            (Type::Map { key: old_key, value: old_value, .. }, Type::Map { key, value, .. }) => {
                reuse_inside(old_key, key);
                reuse_inside(old_value, value);
            }
            _ => {}
        }
    }
    if !metadata.column_mapping().is_on() {
        return;
    }
    let highest = old.0.number(properties::MAX_COLUMN_ID).max(metadata.number(properties::MAX_COLUMN_ID));
    metadata.configuration.extend(highest.map(|id| (properties::MAX_COLUMN_ID.to_owned(), id.to_string())));
    if reuses && old.0.column_mapping() == metadata.column_mapping() {
        reuse(old.1, schema);
    }
}

/// Gives an id and a physical name to each field that has none. A table that already has files keeps its names.
pub fn assign(metadata: &mut Metadata, schema: &mut Schema, ids: &mut Ids, keep_names: bool) {
    let in_schema = schema.all_fields().into_iter().filter_map(|field| ColumnMapping::Name.id(field)).max();
    let mut last_id = metadata.number(properties::MAX_COLUMN_ID).max(in_schema).unwrap_or(0);
    schema.for_each_field(&mut |field| {
        if !field.metadata.contains_key(MAPPING_ID) {
            last_id = last_id.saturating_add(1);
            let name = if keep_names { field.name.clone() } else { format!("col-{}", ids.uuid()) };
            field.metadata.insert(MAPPING_ID.to_owned(), last_id.into());
            field.metadata.insert(PHYSICAL_NAME.to_owned(), name.into());
        }
    });
    metadata.configuration.insert(properties::MAX_COLUMN_ID.to_owned(), last_id.to_string());
}

pub fn strip(schema: &mut Schema) {
    schema.for_each_field(&mut |field| field.metadata.retain(|key, _| key != MAPPING_ID && key != PHYSICAL_NAME));
}
