//! What the sandbox's tools give back: an import, a retention report, a comparison and a download.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::{Report, Slice, Totals};
use crate::{script::Piece, time::Millis};

/// How much of an imported table came in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    /// The log alone, which is then the only word on what is stored.
    Log,
    /// The log, and the names and sizes of the files beside it.
    Listing,
    Files,
}

/// What an upload brought into the lab.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Arrival {
    pub headline: String,
    pub notes: Vec<String>,
    /// The folder of the table, if it was one.
    pub table: Option<String>,
    /// Statements to try next, each with its label.
    pub suggestions: Vec<(String, String)>,
}

/// What a VACUUM would do now, if the table's file retention were `retention`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RetentionReport {
    pub retention: Millis,
    pub doomed: Totals,
    /// Each doomed file and its size, largest first.
    pub files: Slice<(String, u64)>,
    /// Versions that need a doomed file, and so are lost for good.
    pub lost: Vec<RangeInclusive<u64>>,
    /// Versions that keep their files, but that the rulebook refuses as older than the retention.
    pub refused: Vec<RangeInclusive<u64>>,
    /// Versions in the log that cannot be read at any retention.
    pub already_lost: Vec<RangeInclusive<u64>>,
    pub readable: Vec<RangeInclusive<u64>>,
    /// When the oldest of the newest unbroken run of readable versions was committed.
    pub reaches_back_to: Option<Millis>,
    pub warnings: Vec<String>,
    /// What the lab cannot know of the real table.
    pub unknowns: Vec<String>,
    /// The statements that put this retention in force, and check it.
    pub statements: String,
}

/// One statement, as it ran under each of `Rulebook::ALL`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Compared {
    pub piece: Piece,
    pub reports: [Report; 2],
    /// How the two differ, if they do.
    pub difference: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Takeaway {
    /// The table in this folder, as a zip.
    Table(String),
    /// The commands so far, for Spark SQL.
    Script,
    /// The commands so far, for Jupyter and PySpark.
    Notebook,
    /// The commands so far, for another lab.
    LabScript,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NamedFile {
    pub name: String,
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
}
