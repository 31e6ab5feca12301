//! The change data feed. A write that changes rows also stores what it changed, for `table_changes` to read.

use super::{Feature, Support, feature};
use crate::{
    Error, Result,
    columnar::Schema,
    delta::metadata::{
        Metadata, compatibility,
        properties::{CHANGE_FEED, OLD_CHANGE_FEED},
    },
};

pub(super) const FEATURE: Feature = Feature {
    is_used: |metadata, _| metadata.has_change_feed(),
    check_definition,
    ..feature("changeDataFeed", 1, 4, Support::Write)
};

pub const CHANGE_TYPE: &str = "_change_type";
/// What the feed adds to a table's columns. A change file holds only the first.
pub const COLUMNS: [&str; 3] = [CHANGE_TYPE, "_commit_version", "_commit_timestamp"];

impl Metadata {
    pub fn has_change_feed(&self) -> bool {
        self.flag(CHANGE_FEED).or(self.flag(OLD_CHANGE_FEED)) == Some(true)
    }
}

/// For a commit that sets `new` and also names files. The feed could not tell which names those files go by.
pub(crate) fn check_mapping_change(old: Option<(&Metadata, &Schema)>, new: &Metadata) -> Result<()> {
    if !new.has_change_feed() || !new.column_mapping().is_on() {
        return Ok(());
    }
    let change = match old.filter(|(old, _)| old.column_mapping().is_on()) {
        None => "switch on column mapping",
        Some((old, schema))
            if compatibility::drops_or_renames(
                (schema, old.column_mapping()),
                (&new.schema()?, new.column_mapping()),
            ) =>
        {
            "drop or rename a mapped column"
        }
        Some(_) => return Ok(()),
    };
    let message = format!("With the change data feed on, one commit cannot both {change} and add or remove files.");
    Err(Error::new("DELTA_BLOCK_COLUMN_MAPPING_AND_CDC_OPERATION", message)
        .help("Define the table in one statement, and write its rows in another."))
}

fn check_definition(metadata: &Metadata, schema: &Schema, _: bool) -> Result<()> {
    if let Some(name) = COLUMNS.iter().find(|name| metadata.has_change_feed() && schema.field(name).is_some()) {
        let message = format!("The change data feed adds its own column {name}, and the table has one already.");
        return Err(Error::new("DELTA_TABLE_ALREADY_CONTAINS_CDC_COLUMNS", message));
    }
    Ok(())
}
