//! The transaction log, `_delta_log`.
//!
//! ```text
//! …08.json  …09.json  …10.json  …11.json  …12.json     one commit a version: the changes
//!                     …10.checkpoint.parquet           the whole state at version 10
//!                     └───── version 12 is this checkpoint, then commits 11 and 12
//! ```
//!
//! Commits before a checkpoint matter only to time travel and the history, so [`cleanup`] may delete them.

pub mod actions;
pub mod checkpoint;
pub mod checksum;
pub mod cleanup;
pub mod listing;
pub mod snapshot;
pub(crate) mod stand_ins;

use crate::storage::path;

pub const FOLDER: &str = "_delta_log";

pub fn folder(root: &str) -> String {
    path::join(root, FOLDER)
}

/// The path of a version's file with this ending, such as `json` or `crc`.
pub fn file(root: &str, version: u64, ending: &str) -> String {
    format!("{}/{version:020}.{ending}", folder(root))
}

pub fn commit_file(root: &str, version: u64) -> String {
    file(root, version, "json")
}

/// The folder of the table whose log holds this file.
pub fn root_of(path: &str) -> Option<&str> {
    path.rsplit_once("/_delta_log/").map(|(root, _)| if root.is_empty() { "/" } else { root })
}
