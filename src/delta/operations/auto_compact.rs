//! Auto compaction: an OPTIMIZE that a write runs by itself, on the partitions that it added files to.

use std::collections::BTreeSet;

use super::optimize::{self, Method};
use crate::{
    Result,
    delta::{Table, data::partition, transaction::Transaction},
    env::Env,
};

/// Delta takes no more in one run.
const MAX_PARTITIONS: usize = 128;

/// `added_to` holds partition folders.
pub fn run(env: &mut Env, table: &mut Table, added_to: &BTreeSet<String>) -> Result<()> {
    let id = table.latest()?.metadata.id.clone();
    let is_due = |folder: &&String| table.small_files.is_due(&id, folder, env.options.auto_compact_min_files);
    let due: BTreeSet<&String> = added_to.iter().filter(is_due).take(MAX_PARTITIONS).collect();
    if due.is_empty() {
        return Ok(());
    }
    // As in Delta, a compaction that fails does not fail the write before it.
    let (mut trial, mut compacted) = (env.clone(), table.clone());
    let Ok(version) = compact(&mut trial, &mut compacted, &due) else { return Ok(()) };
    trial.options = env.options.clone();
    (*env, *table) = (trial, compacted);
    due.iter().for_each(|folder| table.small_files.mark_compacted(&id, folder));
    version
        .into_iter()
        .for_each(|version| env.note(format!("Auto compaction followed this write, as version {version}.")));
    Ok(())
}

fn compact(env: &mut Env, table: &mut Table, folders: &BTreeSet<&String>) -> Result<Option<u64>> {
    env.options.optimize_max_file_size = env.options.auto_compact_max_file_size;
    let method = match Method::choose(table.latest()?, &[], false, false)? {
        Method::Compact => Method::AutoCompact,
        clustering => clustering,
    };
    let mut plan = optimize::plan(env, table.latest()?, method, None)?;
    plan.bins.retain(|bin| bin.iter().any(|file| folders.contains(&partition::folder(&file.partition_values))));
    let mut proposal = optimize::apply(env, &mut Transaction::start(table)?, &plan)?;
    proposal.operation = proposal.operation.with("auto", true);
    table.commit(env, proposal, None)
}
