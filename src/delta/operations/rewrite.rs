//! Changing rows in files that cannot change. DELETE, UPDATE and MERGE all end here, in one of two ways:
//!
//! ```text
//! copy on write       a: 1 2 3   ──►  remove a, add b: 1 3            the whole file is written again
//! deletion vectors    a: 1 2 3   ──►  remove a, add a without row 2   a small bitmap is written
//! ```
//!
//! Either way the old values stay in storage.

use std::sync::Arc;

use arrow::{
    array::{BooleanArray, RecordBatch},
    compute::{concat_batches, filter_record_batch, not},
};
use roaring::RoaringTreemap;

use super::Condition;
use crate::{
    Result,
    columnar::holds,
    delta::{
        data::{
            change_data::{self, ChangeType},
            deletion_vector,
            scan::{self, FileRows},
            stats,
        },
        log::actions::{Action, Add},
        transaction::{Transaction, total_size},
    },
    env::Env,
};

/// A file, and which of its rows are deleted or replaced.
pub struct Touched {
    pub file: FileRows,
    pub changed: BooleanArray,
}

impl Touched {
    pub fn changed_rows(&self) -> Result<RecordBatch> {
        Ok(filter_record_batch(&self.file.rows, &self.changed)?)
    }

    pub fn other_rows(&self) -> Result<RecordBatch> {
        Ok(filter_record_batch(&self.file.rows, &not(&self.changed)?)?)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub files_added: u64,
    pub bytes_added: u64,
    pub files_removed: u64,
    pub bytes_removed: u64,
    pub rows_changed: u64,
    pub rows_copied: u64,
    pub change_files: u64,
    pub vectors_added: u64,
    pub vectors_removed: u64,
    pub vectors_updated: u64,
}

impl Tally {
    /// The metrics that DELETE and UPDATE share. The lab's operations take no time.
    pub fn metrics(&self) -> [(&'static str, u64); 12] {
        [
            ("numRemovedFiles", self.files_removed),
            ("numRemovedBytes", self.bytes_removed),
            ("numAddedFiles", self.files_added),
            ("numAddedBytes", self.bytes_added),
            ("numCopiedRows", self.rows_copied),
            ("numAddedChangeFiles", self.change_files),
            ("numDeletionVectorsAdded", self.vectors_added + self.vectors_updated),
            ("numDeletionVectorsRemoved", self.vectors_removed + self.vectors_updated),
            ("numDeletionVectorsUpdated", self.vectors_updated),
            ("executionTimeMs", 0),
            ("scanTimeMs", 0),
            ("rewriteTimeMs", 0),
        ]
    }

    pub fn write(&mut self, env: &mut Env, transaction: &mut Transaction, rows: &[RecordBatch]) -> Result<()> {
        let files = transaction.write(env, &concat_batches(&transaction.schema.arrow(), rows)?)?;
        self.files_added += files.len() as u64;
        self.bytes_added += total_size(&files);
        Ok(())
    }

    pub fn remove(&mut self, env: &Env, transaction: &mut Transaction, files: &[Arc<Add>]) {
        transaction.remove(env, files);
        self.files_removed += files.len() as u64;
        self.bytes_removed = self.bytes_removed.saturating_add(total_size(files));
        self.vectors_removed += files.iter().filter(|file| file.deletion_vector.is_some()).count() as u64;
    }

    /// Removes the touched files, whose other rows the caller writes again.
    pub fn replace(&mut self, env: &Env, transaction: &mut Transaction, touched: &[Touched]) {
        self.remove(env, transaction, &touched.iter().map(|touched| touched.file.file.clone()).collect::<Vec<_>>());
        self.rows_copied += touched.iter().map(|touched| touched.changed.false_count() as u64).sum::<u64>();
    }

    /// Marks the changed rows as deleted. A file with no row left is simply removed, though Delta has by then stored
    /// its vector, which may so be an orphan from the start.
    pub fn mark_deleted(&mut self, env: &mut Env, transaction: &mut Transaction, touched: &[Touched]) -> Result<()> {
        let mut marked: Vec<(&FileRows, RoaringTreemap)> = Vec::new();
        for Touched { file, changed } in touched.iter().filter(|touched| touched.changed.true_count() > 0) {
            let mut deleted = file.deleted.clone();
            deleted
                .extend(file.row_numbers().zip(changed.values()).filter_map(|(row, changed)| changed.then_some(row)));
            marked.push((file, deleted));
        }
        let bitmaps: Vec<&RoaringTreemap> = marked.iter().map(|(_, deleted)| deleted).collect();
        let vectors =
            deletion_vector::write(env, &transaction.root, transaction.metadata.vector_prefix_length(), &bitmaps)?;
        for ((FileRows { file, physical_rows, .. }, _), vector) in marked.iter().zip(vectors) {
            if vector.cardinality == *physical_rows {
                self.remove(env, transaction, std::slice::from_ref(file));
                continue;
            }
            let stats = Some(stats::loosen(file.stats.as_deref(), *physical_rows)?);
            transaction.push(Action::Add(
                Add { deletion_vector: Some(vector), stats, data_change: true, ..(**file).clone() }.into(),
            ));
            transaction.remove(env, std::slice::from_ref(file));
            *if file.deletion_vector.is_some() { &mut self.vectors_updated } else { &mut self.vectors_added } += 1;
        }
        Ok(())
    }
}

/// Opens the candidate files, and keeps those in which some row meets the condition.
pub fn find_touched(
    env: &Env,
    transaction: &Transaction,
    candidates: Vec<Arc<Add>>,
    condition: Option<&Condition>,
) -> Result<Vec<Touched>> {
    let snapshot = transaction.snapshot()?;
    let mut touched = Vec::new();
    for file in scan::require_present(&env.store, &snapshot, candidates, env.options.ignore_missing_files)? {
        let file = scan::read(&env.store, &snapshot, &file)?;
        let changed = match condition {
            Some(condition) => holds(condition.expression.as_ref(), &file.rows)?,
            None => BooleanArray::from(vec![true; file.rows.num_rows()]),
        };
        if changed.true_count() > 0 {
            touched.push(Touched { file, changed });
        }
    }
    Ok(touched)
}

/// Writes the change data feed's files, if the table has the feed on. Returns how many.
pub fn record_changes(
    env: &mut Env,
    transaction: &mut Transaction,
    changes: &[(ChangeType, RecordBatch)],
) -> Result<u64> {
    if !transaction.metadata.has_change_feed() || changes.is_empty() {
        return Ok(0);
    }
    let labelled =
        changes.iter().map(|(change, rows)| change_data::label(rows, *change)).collect::<Result<Vec<_>>>()?;
    let files = transaction.writer().write_changes(env, &concat_batches(&labelled[0].schema(), &labelled)?)?;
    let count = files.len() as u64;
    files.into_iter().for_each(|file| transaction.push(Action::Cdc(file.into())));
    Ok(count)
}
