//! A stream as the lab knows it. How far it has read is not kept here, but in its checkpoint folder.

use std::collections::BTreeMap;

use imbl::{OrdMap, Vector};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    Error,
    delta::operations::stream::Opening,
    sql::{
        frame::{FrameId, LocalRows, Operation, SavedPlan, StreamSource},
        micro_batch::OutputMode,
    },
    time::Millis,
};

/// One run of a query, from a start to a stop.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stream {
    pub query: Query,
    /// It comes from the checkpoint, and so outlasts the run.
    pub id: String,
    pub run_id: String,
    pub started: Millis,
    pub status: Status,
    /// Its sink or a UDF is in Python, which must then ask for each batch.
    pub needs_python: bool,
    pub keeps_state: bool,
    /// Some of that state ends as the watermark passes it.
    pub closes_state: bool,
    /// When it takes its next batch, if it has one to take.
    pub due: Option<Millis>,
    /// Its trigger allows no batch before this.
    pub not_before: Millis,
    /// Its next batch stops after the sink has it, and before the checkpoint says so.
    pub crashes: bool,
    pub place: Place,
    /// Of this run. The list has the last few, oldest first.
    pub progress: Vector<Progress>,
    pub batches: u64,
    pub rows_read: u64,
    /// What a memory sink holds.
    pub memory: Option<LocalRows>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Query {
    pub name: Option<String>,
    pub checkpoint: String,
    /// The checkpoint was made up for it, and goes when it stops.
    pub is_temporary: bool,
    pub plan: SavedPlan,
    pub mode: OutputMode,
    pub trigger: Trigger,
    pub sink: Sink,
    /// The fields of the `%stream start` that made it.
    pub fields: Option<BTreeMap<String, String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Trigger {
    /// With 0, a batch starts as soon as there is something to read.
    Every(Millis),
    AvailableNow,
    Once,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sink {
    Delta(DeltaSink),
    /// `foreachBatch`, or the console.
    Function,
    Memory,
    Noop,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct DeltaSink {
    /// It has a path, a table's name, or both. Once it has started, it has a path.
    pub path: Option<String>,
    pub table: Option<String>,
    pub partition_by: Option<Vec<String>>,
    pub overwrites_schema: bool,
    /// They hold for its writes alone.
    pub settings: Vec<(String, String)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Running,
    Stopped,
    Failed(Error),
    /// Python lost the functions that it calls.
    Interrupted,
}

/// Where a running stream is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Place {
    /// The number of the next batch.
    pub batch: u64,
    /// The last batch that was finished.
    pub done: Planned,
    /// A batch that the checkpoint has announced, and that is yet to be finished.
    pub pending: Option<Planned>,
    /// Set while Python's function has that batch.
    pub in_flight: Option<Progress>,
    pub next_watermark: Millis,
    pub proposed_watermarks: BTreeMap<FrameId, Millis>,
    /// One for each source.
    pub opened: Vec<Opened>,
}

/// What a file in `offsets` says.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Planned {
    pub watermark: Millis,
    /// Where the batch ends in each source.
    pub offsets: Vec<Option<Value>>,
}

/// What a source holds in memory while the stream runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Opened {
    Delta(Opening),
    /// Each file that it has taken, with its time.
    Folder(OrdMap<String, Millis>),
    /// When it began to count.
    Rate(Millis),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    pub batch: u64,
    pub at: Millis,
    pub from: Vec<Option<Value>>,
    pub to: Planned,
    /// For each source.
    pub rows_read: Vec<u64>,
    pub rows_written: u64,
}

impl Stream {
    pub fn name(&self) -> &str {
        self.query.name.as_deref().unwrap_or(&self.query.checkpoint)
    }

    pub fn is_running(&self) -> bool {
        self.status == Status::Running
    }
}

impl Query {
    /// In the order of their offsets in the checkpoint.
    pub fn sources(&self) -> Vec<(FrameId, &StreamSource)> {
        let steps = self.plan.0.lineage().into_iter();
        steps
            .filter_map(|step| if let Operation::Stream(it) = &step.operation { Some((step.id, it)) } else { None })
            .collect()
    }
}

impl Planned {
    pub fn offset(&self, source: usize) -> Option<&Value> {
        self.offsets.get(source)?.as_ref()
    }
}
