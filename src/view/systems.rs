//! The views of Iceberg, of the Redshift model and of maintenance jobs.

use serde::{Deserialize, Serialize};

use super::{FileView, Slice, TableEntry};
use crate::{
    Error,
    job::{Environment, Job, JobRun},
    time::Millis,
};

/// Whose SQL the lab is taking.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Dialect {
    #[default]
    Spark,
    Redshift,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum System {
    Iceberg,
    Redshift,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SystemsOverview {
    pub dialect: Dialect,
    /// The tables that are not Delta's. The root of one is an id, and no folder.
    pub tables: Vec<(System, TableEntry)>,
    /// The root of the one that is on show in place of a Delta table.
    pub shown: Option<String>,
    pub environment: Environment,
    pub jobs: Vec<JobView>,
}

impl SystemsOverview {
    pub fn table_on_show(&self) -> Option<&(System, TableEntry)> {
        self.tables.iter().find(|(_, table)| Some(&table.root) == self.shown.as_ref())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JobView {
    pub job: Job,
    pub next_run: Option<Millis>,
    /// The last few, newest first.
    pub runs: Vec<JobRun>,
}

/// A figure, and its caption.
pub type Tile = (String, String);

/// An Iceberg table's files.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TreeView {
    pub tiles: Vec<Tile>,
    pub location: String,
    /// Each file comes once, under the newest snapshot that needs it.
    pub reached: Slice<TreeLine>,
    /// What hangs from nothing, and what the last command deleted.
    pub loose: Slice<TreeLine>,
    pub damage: Option<Error>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TreeLine {
    pub depth: u8,
    /// Its part in the table: `Manifest`, `Snapshot 3 · append`.
    pub title: String,
    pub remark: String,
    pub file: FileView,
}

/// A table of the Redshift model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BlocksView {
    pub tiles: Vec<Tile>,
    /// `Compound sort key: day.`
    pub key: String,
    pub block_rows: usize,
    pub blocks: Slice<BlockView>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BlockView {
    pub number: usize,
    pub is_sorted: bool,
    /// For each row, whether it is marked as deleted.
    pub marks: Vec<bool>,
    /// The zone maps of the sort key's columns, or else of the first column.
    pub zones: Vec<Zone>,
    /// Whether the last statement scanned it (`true`) or skipped it (`false`).
    pub scanned: Option<bool>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Zone {
    pub column: String,
    /// The least and the greatest value, unless all are NULL.
    pub range: Option<(String, String)>,
}

/// What one read of a table in the Redshift model scanned, and what zone maps let it skip.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BlockScan {
    pub table: String,
    pub blocks_scanned: u64,
    pub blocks_skipped: u64,
    /// Rows that it read, only to find them marked as deleted.
    pub marked_rows: u64,
}
