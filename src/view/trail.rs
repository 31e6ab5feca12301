//! What a learner ran, step by step. Receipts hold these, so a field or a name here is part of a lasting format.

use serde::{Deserialize, Serialize};

use crate::rules::Rulebook;

/// From a lesson's first step on. `None` stands for a step that the lab did by its solution.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trail(pub Vec<Option<Vec<Move>>>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Move {
    Sql(String),
    Command(String),
    Python(String),
    /// What follows ran under this rulebook.
    Rules(Rulebook),
}

impl Move {
    /// As a `Command`, it says that Python's variables were lost here. No command that can be typed lacks its `%`.
    #[cfg(feature = "engine")]
    pub(crate) const CLEAR_VARIABLES: &str = "clear variables";
}

impl Trail {
    pub fn last_step(&self) -> usize {
        self.0.len().saturating_sub(1)
    }

    pub fn has_python(&self) -> bool {
        self.0.iter().flatten().flatten().any(|it| matches!(it, Move::Python(_)))
    }
}
