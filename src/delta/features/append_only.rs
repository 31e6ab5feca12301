//! An append-only table takes new rows, and keeps every row that it has.

use super::{Feature, Support, feature};
use crate::{
    Error, Result,
    delta::metadata::{Metadata, properties::APPEND_ONLY},
};

pub(super) const FEATURE: Feature =
    Feature { is_used: |metadata, _| metadata.is_on(APPEND_ONLY), ..feature("appendOnly", 1, 2, Support::Write) };

pub fn check_removable(root: &str, metadata: &Metadata) -> Result<()> {
    if metadata.is_on(APPEND_ONLY) {
        let message = format!("The table at {root} is append-only: its rows cannot be changed or removed.");
        return Err(Error::new("DELTA_CANNOT_MODIFY_APPEND_ONLY", message)
            .help(format!("Set its property {APPEND_ONLY} to false first.")));
    }
    Ok(())
}
