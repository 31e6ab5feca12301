//! The record of one run of a job, and how its link decides the verdict.

use serde::{Deserialize, Serialize};

use super::Link;
use crate::time::Millis;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JobRun {
    pub id: u64,
    pub job: String,
    pub started: Millis,
    pub was_scheduled: bool,
    /// The position in `lab.runs` of the command that set it off.
    pub cause: usize,
    pub tables: Vec<TableRun>,
    /// The link that it left the step by.
    pub link: Link,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TableRun {
    pub table: String,
    pub statement: String,
    pub outcome: TableOutcome,
    /// What the statement did, or its error's message.
    pub detail: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum TableOutcome {
    Vacuumed,
    Failed {
        class: String,
    },
    /// The step stops at its first failure.
    NotReached,
}

impl JobRun {
    pub fn step_succeeded(&self) -> bool {
        self.tables.iter().all(|table| table.outcome == TableOutcome::Vacuumed)
    }

    /// An end forces the outcome. With none, the step's stands.
    pub fn succeeded(&self) -> bool {
        match self.link {
            Link::None => self.step_succeeded(),
            end => end == Link::EndSuccess,
        }
    }

    pub fn verdict(&self) -> &'static str {
        if self.succeeded() { "succeeded" } else { "failed" }
    }

    /// How it came to its verdict.
    pub fn route(&self) -> String {
        let step = if self.step_succeeded() { "succeeded" } else { "failed" };
        match self.link {
            Link::None => format!("Its step {step}, and no link leads on from there."),
            end => format!("Its step {step}, and that link leads to {}.", end.label()),
        }
    }
}

impl TableOutcome {
    pub fn label(&self) -> &'static str {
        match self {
            Self::Vacuumed => "vacuumed",
            Self::Failed { .. } => "failed",
            Self::NotReached => "not reached",
        }
    }
}
