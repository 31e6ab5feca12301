//! All that an operation sees besides its table: storage, the clock, the rulebook and the settings.

use crate::{
    rules::Rules,
    storage::{Ids, Store},
    time::Millis,
};

const MIB: u64 = 1 << 20;

#[derive(Clone, Debug)]
pub struct Env {
    pub store: Store,
    pub ids: Ids,
    pub now: Millis,
    pub rules: Rules,
    pub options: Options,
    /// Where the real engine would surprise in silence, what happened.
    pub notes: Vec<String>,
}

impl Env {
    pub fn note(&mut self, note: impl Into<String>) {
        let note = note.into();
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }
}

/// The session settings that change what Delta does. The defaults are those of Delta's `DeltaSQLConf` and of Spark,
/// unless a field says otherwise.
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    /// VACUUM refuses to keep less than the table's own retention.
    pub retention_check: bool,
    /// Unset, VACUUM logs itself everywhere but on S3.
    pub vacuum_logging: Option<bool>,
    pub enforce_travel_retention: bool,
    pub ignore_missing_files: bool,
    pub data_skipping: bool,
    pub collect_statistics: bool,
    pub write_checksums: bool,
    pub write_checkpoints: bool,
    /// Unset, the table's own property decides.
    pub clean_log: Option<bool>,
    /// Data files are compressed with Zstandard, in place of Snappy.
    pub zstd: bool,
    pub allow_arbitrary_properties: bool,
    pub merge_schema: bool,
    pub dynamic_partition_overwrite: bool,
    /// The lab's own. Spark on one core would never start a second file.
    pub target_file_size: u64,
    /// Zero means no limit.
    pub max_rows_per_file: u64,
    /// OPTIMIZE compacts the files below the first size into files of up to the second.
    pub optimize_min_file_size: u64,
    pub optimize_max_file_size: u64,
    /// It also takes a file of any size with more than this share of its rows marked as deleted.
    pub optimize_max_deleted_ratio: f64,
    /// Unset, the table's own property decides.
    pub auto_compact: Option<bool>,
    pub auto_compact_min_files: u64,
    pub auto_compact_max_file_size: u64,
    pub user_metadata: Option<String>,
    /// The lab's own, for the planner.
    pub log_detail: LogDetail,
    /// Properties that every new table starts with.
    pub default_properties: Vec<(String, String)>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            retention_check: true,
            vacuum_logging: None,
            enforce_travel_retention: true,
            ignore_missing_files: false,
            data_skipping: true,
            collect_statistics: true,
            write_checksums: true,
            write_checkpoints: true,
            clean_log: None,
            zstd: false,
            allow_arbitrary_properties: false,
            merge_schema: false,
            dynamic_partition_overwrite: false,
            target_file_size: 128 * MIB,
            max_rows_per_file: 0,
            optimize_min_file_size: 1024 * MIB,
            optimize_max_file_size: 1024 * MIB,
            optimize_max_deleted_ratio: 0.05,
            auto_compact: None,
            auto_compact_min_files: 50,
            auto_compact_max_file_size: 128 * MIB,
            user_metadata: None,
            log_detail: LogDetail::Whole,
            default_properties: Vec::new(),
        }
    }
}

/// How much of the log is encoded. The rest is stored as stand-ins, since the planner only counts its files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LogDetail {
    Whole,
    None,
    /// Every commit from `first` on, and the checkpoints of `first` and of `last_checkpoint`: enough to read from.
    From {
        first: u64,
        last_checkpoint: u64,
    },
}

impl LogDetail {
    pub fn encodes_commit(self, version: u64) -> bool {
        self == Self::Whole || matches!(self, Self::From { first, .. } if version >= first)
    }

    pub fn encodes_checkpoint(self, version: u64) -> bool {
        self == Self::Whole
            || matches!(self, Self::From { first, last_checkpoint } if version == first || version == last_checkpoint)
    }
}

/// As a setting or a table property spells one.
pub fn parse_boolean(text: &str) -> Option<bool> {
    text.trim().to_ascii_lowercase().parse().ok()
}
