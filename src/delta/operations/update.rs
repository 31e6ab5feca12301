//! UPDATE. Changing one row rewrites the whole file that holds it, unless the table has deletion vectors.

use arrow::{array::RecordBatch, compute::interleave_record_batch};

use super::{
    Condition, RowMaker,
    rewrite::{self, Tally, Touched},
};
use crate::{
    Result,
    delta::{
        data::{change_data::ChangeType, skipping},
        transaction::{CommitMode, Operation, Proposal, Transaction},
    },
    env::Env,
};

pub fn update(
    env: &mut Env,
    transaction: &mut Transaction,
    condition: Option<&Condition>,
    new_rows: &RowMaker,
) -> Result<Proposal> {
    transaction.check_removable()?;
    let candidates = transaction.read(env, Condition::expression(condition))?;
    let touched = rewrite::find_touched(env, transaction, candidates, condition)?;
    let snapshot = transaction.snapshot()?;
    let whole_files =
        Condition::expression(condition).is_none_or(|condition| skipping::is_about_partitions(&snapshot, condition));
    let uses_vectors = transaction.uses_deletion_vectors(env) && !whole_files;
    let mut tally = Tally::default();
    let (mut output, mut changes) = (Vec::new(), Vec::new());
    for touched in &touched {
        let before = touched.changed_rows()?;
        let after = new_rows(&before)?;
        tally.rows_changed += after.num_rows() as u64;
        output.push(if uses_vectors { after.clone() } else { in_place(touched, &after)? });
        changes.extend([(ChangeType::UpdatePreimage, before), (ChangeType::UpdatePostimage, after)]);
    }
    if uses_vectors {
        tally.mark_deleted(env, transaction, &touched)?;
        // Delta counts every touched file as removed, even one that only gained a vector.
        tally.files_removed = touched.len() as u64;
    } else {
        tally.replace(env, transaction, &touched);
    }
    tally.write(env, transaction, &output)?;
    tally.change_files = rewrite::record_changes(env, transaction, &changes)?;
    let operation = Operation::new("UPDATE")
        .with("predicate", Condition::texts(condition))
        .counting(tally.metrics())
        .counting([("numUpdatedRows", tally.rows_changed)]);
    Ok(transaction.propose(operation, CommitMode::IfNeeded))
}

/// The file's rows in their old order, with each changed one replaced.
fn in_place(touched: &Touched, updated: &RecordBatch) -> Result<RecordBatch> {
    let mut next_updated = 0..;
    let pick = |(row, changed)| if changed { (1, next_updated.next().unwrap_or_default()) } else { (0, row) };
    let picks: Vec<(usize, usize)> = touched.changed.values().iter().enumerate().map(pick).collect();
    Ok(interleave_record_batch(&[&touched.file.rows, updated], &picks)?)
}
