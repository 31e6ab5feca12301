//! MERGE. The table is joined to a source, and each row takes the first clause that fits it.
//!
//! ```text
//!   in the table only ─────────► WHEN NOT MATCHED BY SOURCE     update or delete
//!   in both ───────────────────► WHEN MATCHED                   update or delete
//!   in the source only ────────► WHEN NOT MATCHED               insert
//! ```

use std::sync::Arc;

use arrow::{
    array::{BooleanArray, RecordBatch, UInt32Array},
    compute::{concat_batches, filter_record_batch, not, take_record_batch},
    datatypes::Schema,
};
use serde_json::{Value, json};

use super::{
    Condition, RowMaker,
    rewrite::{self, Tally, Touched},
};
use crate::{
    Error, Result,
    columnar::{self, ExpressionRef, holds},
    delta::{
        data::{change_data::ChangeType, scan},
        transaction::{CommitMode, Operation, Proposal, Transaction},
    },
    env::Env,
};

pub struct Clause {
    pub condition: Option<Condition>,
    /// `None` deletes the row.
    pub new_rows: Option<RowMaker>,
}

/// Gives the table's row number and the source's, for each pair that matches, in order.
pub type Join<'a> = &'a dyn Fn(&RecordBatch, &RecordBatch) -> Result<Vec<(u32, u32)>>;

pub struct Merge<'a> {
    pub source: RecordBatch,
    pub on: String,
    /// The part of the join condition that looks only at the table. It decides which files are read.
    pub table_condition: Option<ExpressionRef>,
    pub join: Join<'a>,
    /// These see the table's columns and then the source's.
    pub matched: Vec<Clause>,
    /// These see the source's columns.
    pub not_matched: Vec<Clause>,
    /// These see the table's columns.
    pub not_matched_by_source: Vec<Clause>,
}

/// What a list of clauses did to some rows.
#[derive(Default)]
struct Fates {
    deleted: Vec<u32>,
    replaced: Vec<u32>,
    new_rows: Vec<RecordBatch>,
}

pub fn merge(env: &mut Env, transaction: &mut Transaction, merge: &Merge) -> Result<Proposal> {
    let snapshot = transaction.snapshot()?;
    let by_source = !merge.not_matched_by_source.is_empty();
    let candidates = transaction.read(env, merge.table_condition.as_deref().filter(|_| !by_source))?;
    let present = scan::require_present(&env.store, &snapshot, candidates, env.options.ignore_missing_files)?;
    let files = present.iter().map(|file| scan::read(&env.store, &snapshot, file)).collect::<Result<Vec<_>>>()?;
    let table = concat_batches(&snapshot.schema.arrow(), files.iter().map(|file| &file.rows))?;

    let mut pairs = (merge.join)(&table, &merge.source)?;
    let (mut in_source, mut in_table) = (vec![false; table.num_rows()], vec![false; merge.source.num_rows()]);
    for &(table_row, source_row) in &pairs {
        (in_source[table_row as usize], in_table[source_row as usize]) = (true, true);
    }
    let inserts_only = merge.matched.is_empty() && !by_source;
    if env.rules.commits().ignores_idle_matches {
        pairs = taken_by_a_clause(merge, &table, pairs)?;
    }
    if !inserts_only {
        keep_one_match_each(merge, &mut pairs)?;
    }
    let (table_rows, source_rows): (Vec<u32>, Vec<u32>) = pairs.into_iter().unzip();
    let joined = side_by_side(&pick(&table, &table_rows)?, &pick(&merge.source, &source_rows)?)?;
    let matched = decide(&merge.matched, joined, table_rows)?;
    let unmatched = decide_for_unpaired(&merge.not_matched_by_source, &table, &in_source)?;
    let inserted = decide_for_unpaired(&merge.not_matched, &merge.source, &in_table)?;

    let mut changed = vec![false; table.num_rows()];
    let deleted = [&matched.deleted[..], &unmatched.deleted].concat();
    let replaced = [&matched.replaced[..], &unmatched.replaced].concat();
    deleted.iter().chain(&replaced).for_each(|&row| changed[row as usize] = true);

    // Delta picks the files to rewrite before it runs the clauses, so it may rewrite one in which nothing changes.
    let (mut touched, mut start) = (Vec::new(), 0);
    for file in files {
        let rows = start..start + file.rows.num_rows();
        start = rows.end;
        let marks = if merge.not_matched.is_empty() { &changed } else { &in_source };
        if by_source || (!inserts_only && marks[rows.clone()].contains(&true)) {
            touched.push(Touched { file, changed: BooleanArray::from(changed[rows].to_vec()) });
        }
    }

    let mut tally = Tally::default();
    let mut output = Vec::new();
    if transaction.uses_deletion_vectors(env) {
        tally.mark_deleted(env, transaction, &touched)?;
    } else {
        tally.replace(env, transaction, &touched);
        output = touched.iter().map(Touched::other_rows).collect::<Result<_>>()?;
    }
    if tally.files_removed + tally.vectors_added + tally.vectors_updated > 0 {
        transaction.check_removable()?;
    }
    let updated = [matched.new_rows.clone(), unmatched.new_rows.clone()].concat();
    tally.write(env, transaction, &[output, updated.clone(), inserted.new_rows.clone()].concat())?;
    if !touched.is_empty() || (env.rules.commits().records_merge_inserts && !inserted.replaced.is_empty()) {
        let mut changes =
            vec![(ChangeType::Delete, pick(&table, &deleted)?), (ChangeType::UpdatePreimage, pick(&table, &replaced)?)];
        changes.extend(updated.into_iter().map(|rows| (ChangeType::UpdatePostimage, rows)));
        changes.extend(inserted.new_rows.iter().map(|rows| (ChangeType::Insert, rows.clone())));
        tally.change_files = rewrite::record_changes(env, transaction, &changes)?;
    }
    Ok(transaction.propose(describe(merge, &tally, [&matched, &unmatched, &inserted]), CommitMode::IfNeeded))
}

fn taken_by_a_clause(merge: &Merge, table: &RecordBatch, pairs: Vec<(u32, u32)>) -> Result<Vec<(u32, u32)>> {
    let (table_rows, source_rows): (Vec<u32>, Vec<u32>) = pairs.iter().copied().unzip();
    let joined = side_by_side(&pick(table, &table_rows)?, &pick(&merge.source, &source_rows)?)?;
    let Fates { mut deleted, replaced, .. } = decide(&merge.matched, joined, (0..).take(pairs.len()).collect())?;
    deleted.extend(replaced);
    deleted.sort_unstable();
    Ok(deleted.into_iter().map(|at| pairs[at as usize]).collect())
}

/// Two source rows for one table row could each ask for something else, unless all that they can ask is DELETE.
fn keep_one_match_each(merge: &Merge, pairs: &mut Vec<(u32, u32)>) -> Result<()> {
    let before = pairs.len();
    pairs.dedup_by_key(|(table_row, _)| *table_row);
    if pairs.len() < before && !matches!(merge.matched[..], [Clause { condition: None, new_rows: None }]) {
        let message = format!("More than one source row matches the same row of the table on {}.", merge.on);
        return Err(Error::new("DELTA_MULTIPLE_SOURCE_ROW_MATCHING_TARGET_ROW_IN_MERGE", message)
            .help("Delta cannot tell which should win. Keep one source row for each key, such as the newest."));
    }
    Ok(())
}

fn decide_for_unpaired(clauses: &[Clause], rows: &RecordBatch, paired: &[bool]) -> Result<Fates> {
    let numbers: Vec<u32> = (0..).zip(paired).filter_map(|(row, paired)| (!paired).then_some(row)).collect();
    if clauses.is_empty() { Ok(Fates::default()) } else { decide(clauses, pick(rows, &numbers)?, numbers) }
}

fn decide(clauses: &[Clause], mut rows: RecordBatch, mut numbers: Vec<u32>) -> Result<Fates> {
    let mut fates = Fates::default();
    for clause in clauses {
        let fits = match &clause.condition {
            _ if numbers.is_empty() => break,
            Some(condition) => holds(condition.expression.as_ref(), &rows)?,
            None => BooleanArray::from(vec![true; numbers.len()]),
        };
        let those = |wanted: bool| {
            numbers.iter().zip(fits.values()).filter(move |(_, fits)| *fits == wanted).map(|(row, _)| *row)
        };
        match &clause.new_rows {
            _ if fits.true_count() == 0 => continue,
            Some(new_rows) => {
                fates.new_rows.push(new_rows(&filter_record_batch(&rows, &fits)?)?);
                fates.replaced.extend(those(true));
            }
            None => fates.deleted.extend(those(true)),
        }
        numbers = those(false).collect();
        rows = filter_record_batch(&rows, &not(&fits)?)?;
    }
    Ok(fates)
}

fn pick(rows: &RecordBatch, numbers: &[u32]) -> Result<RecordBatch> {
    Ok(take_record_batch(rows, &UInt32Array::from(numbers.to_vec()))?)
}

fn side_by_side(left: &RecordBatch, right: &RecordBatch) -> Result<RecordBatch> {
    let fields: Vec<_> = left.schema_ref().fields().iter().chain(right.schema_ref().fields()).cloned().collect();
    columnar::batch(Arc::new(Schema::new(fields)), [left.columns(), right.columns()].concat(), left.num_rows())
}

fn describe(merge: &Merge, tally: &Tally, [matched, unmatched, inserted]: [&Fates; 3]) -> Operation {
    let listed = |clauses: &[Clause], writing: &str| -> Vec<Value> {
        let one = |clause: &Clause| {
            let action = if clause.new_rows.is_some() { writing } else { "delete" };
            match &clause.condition {
                Some(condition) => json!({"predicate": condition.text, "actionType": action}),
                None => json!({"actionType": action}),
            }
        };
        clauses.iter().map(one).collect()
    };
    let count = |rows: &Vec<u32>| rows.len() as u64;
    let updated = count(&matched.replaced) + count(&unmatched.replaced);
    Operation::new("MERGE")
        .with("predicate", vec![merge.on.as_str()])
        .with("matchedPredicates", listed(&merge.matched, "update"))
        .with("notMatchedPredicates", listed(&merge.not_matched, "insert"))
        .with("notMatchedBySourcePredicates", listed(&merge.not_matched_by_source, "update"))
        .counting([
            ("numSourceRows", merge.source.num_rows() as u64),
            ("numOutputRows", count(&inserted.replaced) + updated + tally.rows_copied),
            ("numTargetRowsInserted", count(&inserted.replaced)),
            ("numTargetRowsUpdated", updated),
            ("numTargetRowsDeleted", count(&matched.deleted) + count(&unmatched.deleted)),
            ("numTargetRowsCopied", tally.rows_copied),
            ("numTargetRowsMatchedUpdated", count(&matched.replaced)),
            ("numTargetRowsMatchedDeleted", count(&matched.deleted)),
            ("numTargetRowsNotMatchedBySourceUpdated", count(&unmatched.replaced)),
            ("numTargetRowsNotMatchedBySourceDeleted", count(&unmatched.deleted)),
            ("numTargetFilesAdded", tally.files_added),
            ("numTargetFilesRemoved", tally.files_removed),
            ("numTargetBytesAdded", tally.bytes_added),
            ("numTargetBytesRemoved", tally.bytes_removed),
            ("numTargetChangeFilesAdded", tally.change_files),
            ("numTargetDeletionVectorsAdded", tally.vectors_added + tally.vectors_updated),
            ("numTargetDeletionVectorsRemoved", tally.vectors_removed + tally.vectors_updated),
            ("numTargetDeletionVectorsUpdated", tally.vectors_updated),
            ("executionTimeMs", 0),
            ("materializeSourceTimeMs", 0),
            ("scanTimeMs", 0),
            ("rewriteTimeMs", 0),
        ])
}
