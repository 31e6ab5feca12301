//! The live views. Every path is a whole lab path, and every sentence is written by the engine.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::{BlocksView, Grid, Origin, RetentionReport, SystemsOverview, TreeView};
use crate::{
    Error,
    rules::Rulebook,
    table_files::{FileKind, VersionSpan},
    time::Millis,
};

/// What is always on screen.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Overview {
    pub now: Millis,
    pub rulebook: Rulebook,
    pub tables: Vec<TableEntry>,
    /// The table that was asked for, or else the one used last.
    pub table: Option<TableSummary>,
    /// Settings that `SET` changed.
    pub settings: Vec<(String, String)>,
    pub writers: Vec<WaitingWriter>,
    pub systems: SystemsOverview,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TableEntry {
    pub root: String,
    /// As SQL names it: `orders`, or ``delta.`/data/orders` ``.
    pub name: String,
    pub columns: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TableSummary {
    pub root: String,
    pub name: String,
    pub latest_version: u64,
    /// Totals leave the log out.
    pub live: Totals,
    pub stored: Totals,
    pub log: Totals,
    pub readable: Vec<RangeInclusive<u64>>,
    pub file_retention: Millis,
    pub log_retention: Millis,
    /// Why the current version cannot be read, if it cannot.
    pub broken: Option<String>,
    /// How much of it came in, if it was imported.
    pub origin: Option<Origin>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Totals {
    pub files: u64,
    pub bytes: u64,
}

/// A writer between `%begin` and `%commit`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WaitingWriter {
    pub name: String,
    pub statement: String,
    pub root: String,
    pub read_version: u64,
    pub files_written: u64,
    /// For one that is not writing to a Delta table: how far it has got.
    pub progress: Option<String>,
}

/// Which part of a long list is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Window {
    pub skip: usize,
    pub take: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Slice<T> {
    pub items: Vec<T>,
    pub total: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum PanelRequest {
    /// Both windows count back from the newest.
    Timeline {
        versions: Window,
        files: Window,
    },
    /// The table's folder by path, with the log last.
    Files {
        window: Window,
    },
    /// Newest first.
    History {
        window: Window,
    },
    /// The latest version unless one is given.
    Log {
        version: Option<u64>,
        window: Window,
    },
    Rows {
        version: Option<u64>,
        window: Window,
    },
    /// One file's story and its first rows.
    File {
        path: String,
        window: Window,
    },
    /// What VACUUM would take under this file retention, or else the table's own.
    Retention {
        retention: Option<Millis>,
        window: Window,
    },
    /// Of an Iceberg table.
    Tree {
        reached: Window,
        loose: Window,
    },
    /// Of a table in the Redshift model.
    Blocks {
        window: Window,
    },
    /// The rows in one of those.
    Block {
        number: usize,
        window: Window,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Panel {
    /// Both lists are oldest first. It holds the files that those versions use or name, and files that no version does.
    Timeline {
        versions: Slice<VersionView>,
        files: Slice<FileView>,
        cutoff: Millis,
    },
    Files(Slice<FileView>),
    History(Slice<VersionView>),
    Log {
        version: u64,
        path: String,
        actions: Result<Slice<ActionView>, Error>,
    },
    Rows {
        version: u64,
        rows: Result<Grid, Error>,
    },
    File {
        file: FileView,
        content: Result<Grid, Error>,
    },
    Retention(RetentionReport),
    Tree(TreeView),
    Blocks(BlocksView),
    Block(Grid),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct VersionView {
    pub version: u64,
    pub timestamp: Millis,
    pub operation: String,
    pub files_added: u64,
    pub files_removed: u64,
    pub has_checkpoint: bool,
    /// Whether `DESCRIBE HISTORY` still lists it.
    pub in_log: bool,
    pub readable: bool,
    pub why: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FileState {
    /// The current version uses it.
    Live,
    /// Only older versions use it, and it is still stored.
    Removed,
    /// Stored, but no version names it.
    Orphan,
    /// Written by a writer that has not committed yet.
    Pending,
    /// No longer in storage.
    Deleted,
    /// The current version needs it, and it is not in storage.
    Missing,
    /// Part of the log, or under a name that VACUUM passes over.
    Hidden,
}

impl FileState {
    /// As `lab.files` and the style sheets spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Live => "live",
            Self::Removed => "removed",
            Self::Orphan => "orphan",
            Self::Pending => "pending",
            Self::Deleted => "deleted",
            Self::Missing => "missing",
            Self::Hidden => "hidden",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileView {
    pub path: String,
    pub kind: FileKind,
    pub state: FileState,
    pub size: u64,
    pub rows: Option<u64>,
    pub modified: Millis,
    /// The runs of versions that use it. RESTORE adds a run.
    pub spans: Vec<VersionSpan>,
    /// The first instant at which a plain VACUUM takes it.
    pub vacuum_from: Option<Millis>,
    /// `VACUUM`, `%fs rm` and so on.
    pub deleted_by: Option<String>,
    /// Whether the last command that changed anything deleted it.
    pub just_deleted: bool,
    /// Whether the last statement opened it (`true`) or skipped it (`false`).
    pub opened: Option<bool>,
    /// A few words: `Removed, but protected.`
    pub verdict: String,
    pub why: String,
}

/// One line of a commit file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ActionView {
    /// The protocol's name: `add`, `remove`, `commitInfo`.
    pub kind: String,
    pub meaning: String,
    pub file: Option<String>,
    pub raw: String,
}

/// How far one stream has read in one table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StreamMark {
    pub name: String,
    /// `running`, `stopped`, `failed` or `interrupted`.
    pub state: String,
    /// The first version that it has not read whole.
    pub next_version: u64,
    /// Of those that it has yet to read.
    pub files_missing: u64,
}
