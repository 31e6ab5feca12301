//! A scenario: a workload, a policy, and what the table's owner needs. As a file it is YAML with one line a field.

use serde::{Deserialize, Serialize};

use super::fields::FIELDS;
use crate::{
    Error, Result,
    lesson::{Problem, yaml::Settings},
    rules::Rulebook,
    time::{DAY, HOUR, MINUTE, Millis, SECOND, WEEK},
    words,
};

const FORMAT: u32 = 1;
const LARGEST_FILE: usize = 100_000;
const MAX_FILES_AT_START: u64 = 200_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scenario {
    pub days: u64,
    pub workload: Workload,
    pub policy: Policy,
    pub needs: Needs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ChangeKind {
    Merge,
    Delete,
    /// Writes the whole table again.
    Overwrite,
}

/// A schedule is how often something runs, or `None` for never.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Workload {
    pub table_size: u64,
    pub partitions: u64,
    pub file_size: u64,
    pub append_every: Option<Millis>,
    pub append_size: u64,
    pub append_partitions: u64,
    pub change_every: Option<Millis>,
    pub change_kind: ChangeKind,
    /// The percentage of the table's files that hold a changed row.
    pub change_files: f64,
    /// The percentage of those files' rows that change.
    pub change_rows: f64,
    pub deletion_vectors: bool,
    pub purge_every: Option<Millis>,
    pub optimize_every: Option<Millis>,
}

impl Workload {
    pub(super) fn changes_some_rows(&self) -> bool {
        self.change_every.is_some() && self.change_kind != ChangeKind::Overwrite
    }

    /// Whether its changes leave deletion vectors.
    pub(super) fn marks_rows(&self) -> bool {
        self.deletion_vectors && self.changes_some_rows()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Policy {
    pub file_retention: Millis,
    pub log_retention: Millis,
    pub checkpoint_interval: u64,
    pub vacuum_every: Option<Millis>,
    pub rulebook: Rulebook,
    pub bucket_versioning: Millis,
    /// For one GB and one month.
    pub price: f64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Needs {
    pub recovery_window: Option<Millis>,
    pub longest_job: Option<Millis>,
    pub erasure_deadline: Option<Millis>,
}

pub struct Preset {
    pub id: &'static str,
    pub title: &'static str,
    pub text: &'static str,
}

pub static PRESETS: [Preset; 4] = [
    Preset { id: "daily-upserts", title: "Daily upserts", text: include_str!("presets/daily-upserts.yaml") },
    Preset { id: "streaming-ingest", title: "Streaming ingest", text: include_str!("presets/streaming-ingest.yaml") },
    Preset {
        id: "nightly-overwrite",
        title: "Nightly overwrite",
        text: include_str!("presets/nightly-overwrite.yaml"),
    },
    Preset { id: "erasure", title: "Erasure within 30 days", text: include_str!("presets/erasure.yaml") },
];

/// What a file means by a field that it leaves out, so these values are part of the format.
impl Default for Scenario {
    fn default() -> Self {
        Self {
            days: 90,
            workload: Workload {
                table_size: 100_000_000_000,
                partitions: 1,
                file_size: 256_000_000,
                append_every: None,
                append_size: 100_000_000,
                append_partitions: 1,
                change_every: None,
                change_kind: ChangeKind::Merge,
                change_files: 10.0,
                change_rows: 1.0,
                deletion_vectors: false,
                purge_every: None,
                optimize_every: None,
            },
            policy: Policy {
                file_retention: WEEK,
                log_retention: 30 * DAY,
                checkpoint_interval: 10,
                vacuum_every: Some(DAY),
                rulebook: Rulebook::Delta44,
                bucket_versioning: 0,
                price: 0.023,
            },
            needs: Needs::default(),
        }
    }
}

fn invalid(problem: Problem) -> Error {
    Error::new("LAB_INVALID_SCENARIO", format!("The scenario cannot be read. At {problem}"))
}

impl Scenario {
    pub fn parse(text: &str) -> Result<Self> {
        if text.len() > LARGEST_FILE {
            return Err(Error::limit(format!("A scenario may be up to {}.", words::size(LARGEST_FILE as u64))));
        }
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let settings = Settings::read(&text, 1, &FIELDS.map(|field| field.key)).map_err(invalid)?;
        let mut scenario = Self::default();
        for field in &FIELDS {
            if let Some(value) = settings.text(field.key).map_err(invalid)? {
                let wrong =
                    |expected| settings.problem(field.key, format!("`{}` takes {expected}, not `{value}`.", field.key));
                (field.set)(&mut scenario, &value).map_err(wrong).map_err(invalid)?;
            }
        }
        scenario.check().map(|()| scenario)
    }

    pub fn to_text(&self) -> String {
        FIELDS
            .iter()
            .fold(format!("format: {FORMAT}\n"), |text, field| format!("{text}{}: {}\n", field.key, (field.get)(self)))
    }

    /// Whether the fields, each valid alone, fit together.
    pub fn check(&self) -> Result<()> {
        let workload = &self.workload;
        if workload.append_partitions > workload.partitions {
            let message = format!(
                "An append cannot write to {} partitions when the table has {}.",
                workload.append_partitions, workload.partitions
            );
            return Err(Error::new("LAB_INVALID_SCENARIO", message));
        }
        let files = workload.table_size.max(workload.append_size) / workload.file_size.max(1);
        if files > MAX_FILES_AT_START {
            return Err(Error::limit(format!(
                "That is {files} files in one write; the planner allows {MAX_FILES_AT_START}."
            ))
            .help("Model a tenth of the table, and multiply the cost by ten. The windows stay the same."));
        }
        Ok(())
    }

    /// The statements that put this policy on a real table.
    pub fn statements(&self, table: &str) -> String {
        let (policy, workload) = (&self.policy, &self.workload);
        let mut text = format!(
            "-- Once\nALTER TABLE {table} SET TBLPROPERTIES (\n  'delta.deletedFileRetentionDuration' = '{}',\n  \
             'delta.logRetentionDuration' = '{}',\n  'delta.checkpointInterval' = '{}'\n);\n",
            interval(policy.file_retention),
            interval(policy.log_retention),
            policy.checkpoint_interval,
        );
        let jobs = [
            (workload.optimize_every, format!("OPTIMIZE {table}")),
            (workload.purge_every.filter(|_| workload.deletion_vectors), format!("REORG TABLE {table} APPLY (PURGE)")),
            (policy.vacuum_every, format!("VACUUM {table}")),
        ];
        text.extend(
            jobs.into_iter()
                .filter_map(|(every, job)| Some(format!("\n-- Every {}\n{job};\n", words::duration(every?)))),
        );
        text
    }
}

/// One number and one unit, in lower case after `interval`: the only spelling that Spark and `deltalake` both read.
pub(super) fn interval(length: Millis) -> String {
    let units = [(DAY, "days"), (HOUR, "hours"), (MINUTE, "minutes")];
    let (unit, name) = units.into_iter().find(|(unit, _)| length % unit == 0).unwrap_or((SECOND, "seconds"));
    format!("interval {} {name}", length / unit)
}
