//! INSERT. An append only adds files. An overwrite also removes files from the table, and none from storage.

use std::sync::Arc;

use arrow::array::RecordBatch;

use super::{Condition, delete, rewrite};
use crate::{
    Error, Result,
    columnar::constraints,
    delta::{
        data::{change_data::ChangeType, partition},
        log::actions::Add,
        transaction::{CommitMode, DYNAMIC_OVERWRITE, Operation, Proposal, Transaction, total_size},
    },
    env::Env,
    error::ErrorKind,
};

pub enum Mode {
    Append,
    Overwrite,
    /// Overwrites only the partitions that the new rows fall in.
    OverwritePartitions,
    ReplaceWhere(Condition),
}

pub fn insert(env: &mut Env, transaction: &mut Transaction, rows: &RecordBatch, mode: &Mode) -> Result<Proposal> {
    insert_with(env, transaction, rows, mode, true)
}

/// Unless it `checks_replacement`, REPLACE WHERE takes new rows that do not meet its condition.
pub(crate) fn insert_with(
    env: &mut Env,
    transaction: &mut Transaction,
    rows: &RecordBatch,
    mode: &Mode,
    checks_replacement: bool,
) -> Result<Proposal> {
    let appends = matches!(mode, Mode::Append);
    let operation =
        Operation::new("WRITE").with("mode", if appends { "Append" } else { "Overwrite" }).with("partitionBy", "[]");
    if !appends {
        transaction.check_removable()?;
    }
    let operation = match mode {
        Mode::ReplaceWhere(condition) => {
            if checks_replacement {
                check_replacement(transaction, rows, condition)?;
            }
            replace_where(env, transaction, rows, condition, operation)?
        }
        Mode::Append => operation.counting(output_metrics(&transaction.write_new(env, rows)?, rows)),
        Mode::Overwrite | Mode::OverwritePartitions => {
            let written = transaction.write_new(env, rows)?;
            let mut replaced = transaction.snapshot()?.files();
            let mut operation = operation;
            if matches!(mode, Mode::OverwritePartitions) && !transaction.metadata.partition_columns.is_empty() {
                replaced = partition::beside(&transaction.metadata, &transaction.schema, &replaced, &written)?;
                // It depends on those partitions, and on no file in them.
                operation = operation.with(DYNAMIC_OVERWRITE, true);
                transaction.depend_on([]);
            } else {
                transaction.depend_on(replaced.iter().map(|file| file.path.clone()));
            }
            transaction.remove(env, &replaced);
            operation
                .counting(output_metrics(&written, rows))
                .counting([("numRemovedFiles", replaced.len() as u64), ("numRemovedBytes", total_size(&replaced))])
        }
    };
    Ok(transaction.propose(operation, CommitMode::IfNeeded))
}

const MISMATCH: &str = "DELTA_REPLACE_WHERE_MISMATCH";

/// Delta checks only a condition that names a column.
fn check_replacement(transaction: &Transaction, rows: &RecordBatch, condition: &Condition) -> Result<()> {
    let rows = partition::without_empty_strings(&transaction.metadata, &transaction.schema, rows)?;
    if !condition.expression.columns().is_empty()
        && let Some(values) = constraints::first_failure(condition.expression.as_ref(), &rows)?
    {
        let message = format!("A new row falls outside what is being replaced, {}: it has {values}.", condition.text);
        return Err(Error::new(MISMATCH, message).help("Every new row must meet the condition. Nothing was written."));
    }
    Ok(())
}

fn replace_where(
    env: &mut Env,
    transaction: &mut Transaction,
    rows: &RecordBatch,
    condition: &Condition,
    operation: Operation,
) -> Result<Operation> {
    let deleted = delete::delete_rows(env, transaction, Some(condition))?;
    // To Delta the condition is one more constraint, and it blames that whichever one fails.
    let written = transaction.write_new(env, rows).map_err(|error| match error.kind() {
        ErrorKind::ConstraintViolated if env.rules.writes().analyzes_as_spark => {
            Error { class: MISMATCH.to_owned(), ..error }
        }
        _ => error,
    })?;
    // A commit's change files speak for all of it, so once the deleted rows have one, the new rows need one too.
    let change_files = match deleted.change_files {
        0 => 0,
        some => some + rewrite::record_changes(env, transaction, &[(ChangeType::Insert, rows.clone())])?,
    };
    let operation = operation.with("predicate", condition.text.clone()).counting([
        ("numFiles", written.len() as u64 + deleted.files_added),
        ("numOutputBytes", total_size(&written) + deleted.bytes_added),
        ("numRemovedFiles", deleted.files_removed),
        ("numRemovedBytes", deleted.bytes_removed),
        ("numAddedChangeFiles", change_files),
    ]);
    Ok(match rows.num_rows() as u64 + deleted.rows_copied {
        0 => operation,
        output => operation.counting([
            ("numOutputRows", output),
            ("numDeletedRows", deleted.rows_changed),
            ("numCopiedRows", deleted.rows_copied),
        ]),
    })
}

pub fn output_metrics(files: &[Arc<Add>], rows: &RecordBatch) -> [(&'static str, u64); 3] {
    [("numFiles", files.len() as u64), ("numOutputRows", rows.num_rows() as u64), ("numOutputBytes", total_size(files))]
}
