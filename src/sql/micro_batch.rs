//! One batch of a stream, as its query sees it: the new rows, the watermarks, and what earlier batches left.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use arrow::array::RecordBatch;
use serde::{Deserialize, Serialize};

use super::frame::FrameId;
use crate::time::Millis;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OutputMode {
    #[default]
    Append,
    Complete,
    Update,
}

#[derive(Default)]
pub struct MicroBatch {
    pub mode: OutputMode,
    /// Mixed into each seed, so that `uuid()` does not repeat itself from batch to batch.
    pub salt: u64,
    /// By the frame of each source.
    pub new_rows: BTreeMap<FrameId, RecordBatch>,
    /// A row is late at or before this: the watermark of the batch before.
    pub late_until: Millis,
    /// A window or a key is closed at or before this.
    pub watermark: Millis,
    /// What each aggregate or deduplication kept, in the order in which they are bound.
    pub old_state: Vec<RecordBatch>,
    /// The query fills in the rest.
    pub new_state: Vec<RecordBatch>,
    pub has_aggregate: bool,
    pub calls_python: bool,
    /// For each `withWatermark`, its latest event time less its delay.
    pub proposed_watermarks: BTreeMap<FrameId, Millis>,
}

#[derive(Clone)]
pub struct SharedBatch(Arc<Mutex<MicroBatch>>);

impl SharedBatch {
    pub fn new(batch: MicroBatch) -> Self {
        Self(Arc::new(Mutex::new(batch)))
    }

    pub fn get(&self) -> MutexGuard<'_, MicroBatch> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
