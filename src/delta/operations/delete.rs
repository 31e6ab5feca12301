//! DELETE and TRUNCATE. Neither frees any storage: the removed files wait for a VACUUM.

use super::{
    Condition,
    rewrite::{self, Tally, Touched},
};
use crate::{
    Result,
    delta::{
        data::{change_data::ChangeType, skipping},
        log::actions::total_rows,
        transaction::{CommitMode, Operation, Proposal, Transaction},
    },
    env::Env,
};

pub fn delete(env: &mut Env, transaction: &mut Transaction, condition: Option<&Condition>) -> Result<Proposal> {
    transaction.check_removable()?;
    let tally = delete_rows(env, transaction, condition)?;
    let operation = Operation::new("DELETE")
        .with("predicate", vec![condition.map_or("true", |condition| &condition.text)])
        .counting(tally.metrics())
        .counting([("numDeletedRows", tally.rows_changed)]);
    Ok(transaction.propose(operation, CommitMode::IfNeeded))
}

pub fn truncate(env: &mut Env, transaction: &mut Transaction) -> Result<Proposal> {
    transaction.check_removable()?;
    let tally = delete_rows(env, transaction, None)?;
    let operation =
        Operation::new("TRUNCATE").counting([("numRemovedFiles", tally.files_removed), ("executionTimeMs", 0)]);
    Ok(transaction.propose(operation, CommitMode::IfNeeded))
}

pub(super) fn delete_rows(
    env: &mut Env,
    transaction: &mut Transaction,
    condition: Option<&Condition>,
) -> Result<Tally> {
    let mut tally = Tally::default();
    let snapshot = transaction.snapshot()?;
    let candidates = transaction.read(env, Condition::expression(condition))?;
    if Condition::expression(condition).is_none_or(|condition| skipping::is_about_partitions(&snapshot, condition)) {
        // Whole files go, so none is opened.
        transaction.selections.clear();
        tally.rows_changed = total_rows(&candidates).unwrap_or(0);
        tally.remove(env, transaction, &candidates);
        return Ok(tally);
    }
    let touched = rewrite::find_touched(env, transaction, candidates, condition)?;
    tally.rows_changed = touched.iter().map(|touched| touched.changed.true_count() as u64).sum();
    if transaction.uses_deletion_vectors(env) {
        tally.mark_deleted(env, transaction, &touched)?;
        return Ok(tally);
    }
    tally.replace(env, transaction, &touched);
    tally.write(env, transaction, &touched.iter().map(Touched::other_rows).collect::<Result<Vec<_>>>()?)?;
    let deleted =
        touched.iter().map(|touched| Ok((ChangeType::Delete, touched.changed_rows()?))).collect::<Result<Vec<_>>>()?;
    tally.change_files = rewrite::record_changes(env, transaction, &deleted)?;
    Ok(tally)
}
