//! A DataFrame, as plain data: one operation, and the frames that it reads. `bind::frames` gives it its meaning.
//!
//! ```text
//! spark.table("t").filter(…).select(…)        Select ──► Filter ──► Query
//! ```
//!
//! A chain may be thousands of steps long, so nothing here recurses through one.

mod column;
mod saving;

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
    sync::Arc,
};

use serde::{Deserialize, Serialize};

pub use self::{
    column::{Column, Order, Origin, Reference, Side, Term, WindowFrame},
    saving::{LocalRows, SavedPlan},
};
use super::limits;
use crate::{Error, Result, columnar::Schema};

pub type FrameId = u32;

pub struct Plan {
    pub id: FrameId,
    pub operation: Operation,
    /// As in Spark, `rand()` gets its seed when the frame is made, so each action draws the same numbers.
    pub seed: u64,
    pub inputs: Vec<Arc<Plan>>,
    /// How many steps it takes, counting each use of a frame.
    steps: usize,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Operation {
    Query(Query),
    Rows(LocalRows),
    Select {
        items: Vec<Column>,
    },
    WithColumns {
        columns: Vec<(String, Column)>,
    },
    Rename {
        names: Vec<String>,
    },
    Drop {
        names: Vec<String>,
        columns: Vec<Column>,
    },
    Filter {
        condition: Column,
    },
    Sort {
        keys: Vec<Column>,
        within_partitions: bool,
    },
    Limit {
        skip: usize,
        take: Option<usize>,
    },
    Alias {
        name: String,
    },
    Distinct {},
    Aggregate(Aggregate),
    Unpivot {
        columns: Vec<Column>,
        name: String,
        value: String,
    },
    Join {
        kind: JoinKind,
        on: Option<Column>,
        using: Vec<String>,
    },
    Combine {
        operator: SetOperator,
        keeps_duplicates: bool,
    },
    Partition {
        count: usize,
        by: Partitioning,
    },
    Stream(StreamSource),
    Watermark {
        column: String,
        delay: String,
    },
    /// Only of a stream. Other rows need no state for it.
    DropDuplicates {
        names: Vec<String>,
    },
}

/// SQL, with what its names meant when the frame was made. The tables' rows are read afresh by each action.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Query {
    pub text: String,
    /// The text is what follows `FROM`, so the frame keeps the table's name and its `_metadata`.
    pub is_relation: bool,
    /// The catalog and the database.
    pub home: (String, String),
    /// The temporary views that it may name. The plan's inputs stand for them.
    pub views: Vec<String>,
    /// Each column's name and type. A column that the table gains later stays out.
    pub columns: Option<Vec<(String, String)>>,
}

/// What `readStream` reads.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct StreamSource {
    pub format: String,
    pub path: String,
    /// By their names in lower case.
    pub options: BTreeMap<String, String>,
    /// Its columns when the frame was made.
    pub schema: Schema,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Aggregate {
    pub keys: Vec<Column>,
    pub sets: Option<GroupingSets>,
    pub items: Vec<Column>,
    /// A column, and those of its values that become columns.
    pub pivot: Option<(Column, Vec<Column>)>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GroupingSets {
    Rollup,
    Cube,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum JoinKind {
    Inner,
    Left,
    Right,
    Full,
    Semi,
    Anti,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SetOperator {
    Union,
    Intersect,
    Except,
}

/// How rows are dealt to partitions. A write makes at least one file for each partition that has rows.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Partitioning {
    RoundRobin,
    Hash(Vec<Column>),
    Range(Vec<Column>),
    /// Equal runs of rows, in their order.
    Slices,
    /// Joins neighbouring partitions.
    Coalesce,
}

impl Plan {
    pub fn new(id: FrameId, operation: Operation, seed: u64, inputs: Vec<Arc<Self>>) -> Result<Self> {
        let needed = match &operation {
            Operation::Query(query) => query.views.len(),
            Operation::Rows(_) | Operation::Stream(_) => 0,
            Operation::Join { .. } | Operation::Combine { .. } => 2,
            _ => 1,
        };
        if inputs.len() != needed {
            return Err(Error::internal("a DataFrame has the wrong number of inputs"));
        }
        let steps = inputs.iter().fold(1, |steps: usize, input| steps.saturating_add(input.steps));
        limits::check(steps, limits::FRAME_STEPS, "transformations behind one DataFrame, counting each use of another")
            .map_err(|error| {
                error.help("Call localCheckpoint() part way, which keeps the rows and forgets the steps.")
            })?;
        Ok(Self { id, operation, seed, inputs, steps })
    }

    /// This frame and all those behind it, each after its own inputs.
    pub fn lineage(&self) -> Vec<&Self> {
        let (mut found, mut waiting) = (BTreeMap::new(), vec![self]);
        while let Some(plan) = waiting.pop() {
            if found.insert(std::ptr::from_ref(plan), plan).is_none() {
                waiting.extend(plan.inputs.iter().map(Arc::as_ref));
            }
        }
        let mut lineage: Vec<_> = found.into_values().collect();
        lineage.sort_by_key(|plan| (plan.steps, plan.id));
        lineage
    }

    pub fn lineage_ids(&self) -> BTreeSet<FrameId> {
        self.lineage().iter().map(|plan| plan.id).collect()
    }
}

impl Drop for Plan {
    fn drop(&mut self) {
        let mut waiting = std::mem::take(&mut self.inputs);
        while let Some(input) = waiting.pop() {
            waiting.extend(Arc::into_inner(input).into_iter().flat_map(|mut plan| std::mem::take(&mut plan.inputs)));
        }
    }
}

impl fmt::Debug for Plan {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "DataFrame {} of {} steps", self.id, self.steps)
    }
}
