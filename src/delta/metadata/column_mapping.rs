//! Column mapping. Files hold each column under a physical name that never changes, so a column can be renamed or
//! dropped by a change to the schema alone. A dropped column's values stay in the files.

use super::{Metadata, properties};
pub use crate::columnar::physical::ColumnMapping;
use crate::{
    columnar::schema::{
        Schema,
        key::{MAPPING_ID, PHYSICAL_NAME},
    },
    storage::Ids,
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
