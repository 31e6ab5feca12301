//! The change data feed. A write that changes rows also stores what it changed, for `table_changes` to read.

use super::{Feature, Support, feature};
use crate::{
    Error, Result,
    columnar::Schema,
    delta::metadata::{
        Metadata,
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

fn check_definition(metadata: &Metadata, schema: &Schema, _: bool) -> Result<()> {
    if let Some(name) = COLUMNS.iter().find(|name| metadata.has_change_feed() && schema.field(name).is_some()) {
        let message = format!("The change data feed adds its own column {name}, and the table has one already.");
        return Err(Error::new("DELTA_TABLE_ALREADY_CONTAINS_CDC_COLUMNS", message));
    }
    Ok(())
}
