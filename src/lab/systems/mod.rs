//! The lab's side of the systems beside Delta: Iceberg, the Redshift model and maintenance jobs. Their rules are in
//! `crate::iceberg`, `crate::redshift` and `crate::job`. Here they meet SQL, the catalog, the views and saving.

pub mod iceberg;
mod jobs;
pub mod redshift;
mod saving;
mod views;
mod waiting;

use std::sync::Arc;

use arrow::array::RecordBatch;
use imbl::{OrdMap, Vector};
use serde::{Deserialize, Serialize};

use self::{jobs::Scheduled, waiting::Waiting};
use super::{commands::usage, work::Work};
use crate::{
    Error, Result,
    job::JobRun,
    redshift::Cluster,
    sql,
    view::{Dialect, System},
};

/// An Iceberg table is not here: it is its files, and its entry in the catalog.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Systems {
    pub dialect: Dialect,
    pub cluster: Cluster,
    /// What `%begin` has paused.
    pub waiting: OrdMap<String, Arc<Waiting>>,
    jobs: OrdMap<String, Scheduled>,
    /// Oldest first.
    job_runs: Vector<Arc<JobRun>>,
}

const PREFIXES: [(System, &str); 2] = [(System::Iceberg, "iceberg:"), (System::Redshift, "redshift:")];

/// What stands for one of these tables wherever a Delta table's folder would.
fn root(system: System, key: &str) -> Arc<str> {
    format!("{}{key}", PREFIXES[system as usize].1).into()
}

pub fn split_root(root: &str) -> Option<(System, &str)> {
    PREFIXES.iter().find_map(|(system, prefix)| Some((*system, root.strip_prefix(prefix)?)))
}

/// The code that lines rows up with a table is Delta's, and these are not Delta's errors.
fn without_delta_class(error: Error) -> Error {
    match error.class.strip_prefix("DELTA_") {
        Some(rest) => Error { class: format!("LAB_{rest}"), ..error },
        None => error,
    }
}

impl Work {
    pub fn run_sql(&mut self, dialect: Dialect, text: &str) -> Result<Option<RecordBatch>> {
        match dialect {
            Dialect::Spark => self.execute(&sql::parse(text)?).map_err(|error| {
                if error.class != "TABLE_OR_VIEW_NOT_FOUND" || self.lab.systems.cluster.tables.is_empty() {
                    return self.reader().allowing_for_branches(text, error);
                }
                let help = format!(
                    "{} Redshift's tables are reached after %use redshift.",
                    error.help.as_deref().unwrap_or_default()
                );
                error.help(help.trim_start())
            }),
            Dialect::Redshift => {
                self.execute_redshift(&sql::parse_redshift(text)?).map_err(|error| match &*error.class {
                    "UNRESOLVED_ROUTINE" => Error { class: "LAB_UNSUPPORTED".to_owned(), ..error }
                        .help("The Redshift model has Spark's functions, and none of Redshift's own."),
                    _ => without_delta_class(error),
                })
            }
        }
    }

    /// `%use`.
    pub fn switch_dialect(&mut self, name: &str) -> Result<()> {
        let (dialect, summary) = match name.to_lowercase().as_str() {
            "spark" => (Dialect::Spark, "SQL now goes to Spark."),
            "redshift" => (Dialect::Redshift, "SQL now goes to the lab's model of Redshift, which has its own tables."),
            _ => {
                return Err(usage("%use spark or %use redshift.")
                    .help("Iceberg tables, and Db2's DELETE_ORPHAN_FILES, are reached from Spark."));
            }
        };
        self.lab.systems.dialect = dialect;
        self.summarize(summary);
        Ok(())
    }
}
