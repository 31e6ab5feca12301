//! A frame as it is saved, when a temporary view names it.

use std::{collections::BTreeMap, sync::Arc};

use arrow::array::RecordBatch;
use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::{FrameId, Operation, Plan};
use crate::{Error, Result, columnar::ipc};

const FORMAT: u32 = 1;

/// Rows that Python gave, or that a command returned.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LocalRows {
    #[serde(serialize_with = "to_text", deserialize_with = "from_text")]
    pub rows: RecordBatch,
    /// As PySpark's `jsonValue()` has it. Only this says where nulls may be.
    pub schema: serde_json::Value,
    /// What an action on them raises: a stream's batch whose files are gone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<Error>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "Steps", try_from = "Steps")]
pub struct SavedPlan(pub Arc<Plan>);

#[derive(Serialize, Deserialize)]
struct Steps {
    format: u32,
    steps: Vec<Step>,
}

#[derive(Serialize, Deserialize)]
struct Step {
    id: FrameId,
    operation: Operation,
    seed: u64,
    /// Positions of earlier steps.
    inputs: Vec<usize>,
}

impl PartialEq for SavedPlan {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl From<SavedPlan> for Steps {
    fn from(SavedPlan(plan): SavedPlan) -> Self {
        let lineage = plan.lineage();
        let positions: BTreeMap<_, _> = lineage.iter().map(|plan| std::ptr::from_ref(*plan)).zip(0..).collect();
        let step = |plan: &&Plan| Step {
            id: plan.id,
            operation: plan.operation.clone(),
            seed: plan.seed,
            inputs: plan.inputs.iter().filter_map(|input| positions.get(&Arc::as_ptr(input)).copied()).collect(),
        };
        Self { format: FORMAT, steps: lineage.iter().map(step).collect() }
    }
}

impl TryFrom<Steps> for SavedPlan {
    type Error = Error;

    fn try_from(Steps { format, steps }: Steps) -> Result<Self> {
        if format > FORMAT {
            return Err(Error::new("LAB_NEWER_FORMAT", "A newer Delta Lab saved this view of a DataFrame."));
        }
        let mut plans: Vec<Arc<Plan>> = Vec::new();
        for Step { id, operation, seed, inputs } in steps {
            let inputs = inputs.iter().filter_map(|at| plans.get(*at).cloned()).collect();
            plans.push(Plan::new(id, operation, seed, inputs)?.into());
        }
        plans.pop().map(Self).ok_or_else(|| Error::new("LAB_DAMAGED_SAVE", "A view of a DataFrame has no steps."))
    }
}

fn to_text<S: Serializer>(rows: &RecordBatch, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&BASE64_STANDARD.encode(ipc::encode(rows).map_err(ser::Error::custom)?))
}

fn from_text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<RecordBatch, D::Error> {
    let bytes = BASE64_STANDARD.decode(String::deserialize(deserializer)?).map_err(de::Error::custom)?;
    ipc::decode(&bytes).map_err(de::Error::custom)
}
