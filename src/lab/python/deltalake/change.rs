//! `update`, `delete` and `merge`. Python words each as a SQL statement; the metrics are then renamed.

use arrow::array::RecordBatch;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Handle, write};
use crate::{
    Error, Result,
    delta::{log::actions::Action, transaction::Operation},
    lab::{
        query::Resolver,
        statements::{self, prepared::Prepared},
    },
    sql::Parsed,
};

#[derive(Deserialize)]
pub struct Change {
    /// A merge reads its source from `lab.handed_over`.
    statement: String,
    /// As the caller typed it, for the history.
    predicate: Option<String>,
}

/// Each of the package's names, and Spark's for the same count. The lab's operations take no time.
const UPDATE: &[(&str, &str)] = &[
    ("num_added_files", "numAddedFiles"),
    ("num_removed_files", "numRemovedFiles"),
    ("num_updated_rows", "numUpdatedRows"),
    ("num_copied_rows", "numCopiedRows"),
    ("execution_time_ms", "executionTimeMs"),
    ("scan_time_ms", "scanTimeMs"),
];
const DELETE: &[(&str, &str)] = &[
    ("num_added_files", "numAddedFiles"),
    ("num_removed_files", "numRemovedFiles"),
    ("num_deleted_rows", "numDeletedRows"),
    ("num_copied_rows", "numCopiedRows"),
    ("execution_time_ms", "executionTimeMs"),
    ("scan_time_ms", "scanTimeMs"),
    ("rewrite_time_ms", "rewriteTimeMs"),
];
const MERGE: &[(&str, &str)] = &[
    ("num_source_rows", "numSourceRows"),
    ("num_target_rows_inserted", "numTargetRowsInserted"),
    ("num_target_rows_updated", "numTargetRowsUpdated"),
    ("num_target_rows_deleted", "numTargetRowsDeleted"),
    ("num_target_rows_copied", "numTargetRowsCopied"),
    ("num_output_rows", "numOutputRows"),
    ("num_target_files_scanned", "filesOpened"),
    ("num_target_files_skipped_during_scan", "filesSkipped"),
    ("num_target_files_added", "numTargetFilesAdded"),
    ("num_target_files_removed", "numTargetFilesRemoved"),
    ("execution_time_ms", "executionTimeMs"),
    ("scan_time_ms", "scanTimeMs"),
    ("rewrite_time_ms", "rewriteTimeMs"),
];

impl Handle<'_> {
    pub(super) fn change(&mut self, change: &Change, source: Option<RecordBatch>) -> Result<Value> {
        let source = source.map(|rows| write::in_delta_types(&rows)).transpose()?.map(|(_, rows)| rows);
        let Prepared { proposal, scope, .. } = self.prepare(&change.statement, source)?;
        let scan = self.trace.get().scans.last().cloned().unwrap_or_default();
        let done = (proposal.operation.clone())
            .counting([("filesOpened", scan.files_opened), ("filesSkipped", scan.files_skipped)]);
        let operation = Operation::new(&done.name);
        let (names, operation) = match (done.name.as_str(), change.predicate.as_deref()) {
            ("UPDATE", predicate) => (UPDATE, operation.with("predicate", predicate.unwrap_or("true"))),
            ("DELETE", Some(predicate)) => (DELETE, operation.with("predicate", predicate)),
            ("DELETE", None) => (DELETE, operation),
            (_, predicate) => {
                let clauses = done.parameters.iter().filter(|(key, _)| *key != "predicate");
                let operation = operation.with("mergePredicate", predicate);
                (MERGE, clauses.fold(operation, |operation, (key, value)| operation.with(key, value.clone())))
            }
        };
        let mut metrics: Value = names.iter().map(|(name, sparks)| (*name, json!(done.metric(sparks)))).collect();
        // These two count each action that their writer gave back, and not only the data files.
        if let Some((name, _)) = names.iter().find(|(name, _)| name.contains("added") && done.name != "UPDATE") {
            let is_counted = |action: &&Action| matches!(action, Action::Add(_) | Action::Cdc(_) | Action::Metadata(_));
            metrics[name] = proposal.actions.iter().filter(is_counted).count().into();
        }
        let reads =
            scope.map(|scope| scope.table_condition(&Resolver::new(self.lab, self.trace).session())).transpose()?;
        self.commit_measured(proposal, operation, metrics, reads.as_deref())
    }

    /// Does all of a statement but its commit, against the version that the caller has.
    pub(super) fn prepare(&mut self, statement: &str, source: Option<RecordBatch>) -> Result<Prepared> {
        let mut resolver = Resolver::new(self.lab, self.trace);
        (resolver.lab.tables, resolver.handed_over) = (self.lab.tables.pinning(&self.seen), source);
        let prepared = statements::prepare(&resolver, &mut self.lab.env, &Parsed::spark(statement)?)?;
        prepared.ok_or_else(|| Error::internal("a statement from deltalake makes no commit"))
    }
}
