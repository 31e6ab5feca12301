//! Calls of Python UDFs. Python waits on the engine while a query runs, so the engine cannot call back into it.
//!
//! Instead a statement runs more than once. A run notes the batches that a UDF has not seen, and is thrown away. Python
//! answers them, and the next run gets further. The same statement on the same lab always asks the same.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use arrow::{
    array::{ArrayRef, RecordBatch, new_null_array},
    datatypes::DataType,
};
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PythonFunction {
    /// What Python finds it by.
    pub key: String,
    pub name: String,
    /// A type, in SQL.
    pub returns: String,
    pub is_deterministic: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PythonCall {
    pub key: String,
    pub arguments: RecordBatch,
    pub returns: DataType,
}

/// By default there is no Python to answer.
#[derive(Clone, Debug, Default)]
pub struct PythonCalls(Option<Arc<Mutex<Ledger>>>);

#[derive(Debug, Default)]
struct Ledger {
    answered: Vec<(PythonCall, ArrayRef)>,
    /// The positions of the answers that this run has not had yet.
    unused: VecDeque<usize>,
    waiting: Vec<PythonCall>,
    sites: usize,
    /// The place in the statement that is waiting.
    waiting_site: Option<usize>,
}

impl PythonCalls {
    pub fn served() -> Self {
        Self(Some(Arc::default()))
    }

    fn ledger(&self) -> Option<MutexGuard<'_, Ledger>> {
        self.0.as_ref().map(|ledger| ledger.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// If there are any, the last run's result is void.
    pub fn waiting(&self) -> Vec<PythonCall> {
        self.ledger().map(|ledger| ledger.waiting.clone()).unwrap_or_default()
    }

    /// Takes a result for each waiting call, and gets ready for the next run.
    pub fn answer(&self, results: Vec<ArrayRef>) {
        let Some(mut ledger) = self.ledger() else { return };
        let calls = std::mem::take(&mut ledger.waiting);
        ledger.answered.extend(calls.into_iter().zip(results));
        (ledger.unused, ledger.waiting_site) = ((0..ledger.answered.len()).collect(), None);
    }

    pub(super) fn new_site(&self) -> usize {
        self.ledger().map_or(0, |mut ledger| {
            ledger.sites += 1;
            ledger.sites
        })
    }

    /// The waiting site goes on with nulls, to gather all its batches in one run. Any other might be fed those, so stops.
    pub(super) fn call(&self, site: usize, name: &str, call: PythonCall) -> Result<ArrayRef> {
        let needs_python = || {
            Error::new("LAB_UDF_UNAVAILABLE", format!("{name} is a Python function, and no Python has it now."))
                .help("Stop, Undo and a reload clear Python's functions. Run the cell that defines it again.")
        };
        let mut ledger = self.ledger().ok_or_else(needs_python)?;
        let found = ledger.unused.iter().position(|at| ledger.answered[*at].0 == call);
        if let Some(at) = found.and_then(|found| ledger.unused.remove(found)) {
            return Ok(ledger.answered[at].1.clone());
        }
        if *ledger.waiting_site.get_or_insert(site) != site {
            return Err(needs_python());
        }
        let nulls = new_null_array(&call.returns, call.arguments.num_rows());
        ledger.waiting.push(call);
        Ok(nulls)
    }
}
