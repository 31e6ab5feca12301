//! The one way to commit. Every writer ends here: SQL, PySpark, `deltalake`, a paused writer, VACUUM and the planner.
//!
//! ```text
//! Proposal ──► check for conflicts ──► store the commit file ──► each post-commit hook, in order
//! ```

use std::sync::Arc;

use super::optimize::{self, Method};
use crate::{
    Result,
    columnar::Expression,
    delta::{
        Table,
        log::{self, actions::Add, stand_ins},
        transaction::{CommitMode, Proposal, Transaction},
    },
    env::Env,
};

/// What a hook knows of the commit that it follows.
struct Committed {
    transaction_id: String,
    /// It replaced the table's state outright, as RESTORE does.
    is_large: bool,
    is_checkpoint_due: bool,
    /// The files that brought rows in, and did not just move them.
    written: Vec<Arc<Add>>,
}

type Hook = fn(&mut Env, &mut Table, &Committed) -> Result<()>;

const HOOKS: [Hook; 4] = [write_checksum, write_checkpoint, clean_log, auto_compact];

impl Table {
    /// Returns the new version, or `None` if there was nothing to commit. `condition` is what the proposal's reads
    /// were limited to, which matters only if another writer has committed since.
    pub fn commit(
        &mut self,
        env: &mut Env,
        proposal: Proposal,
        condition: Option<&dyn Expression>,
    ) -> Result<Option<u64>> {
        if proposal.actions.is_empty() && matches!(proposal.manner, CommitMode::IfNeeded | CommitMode::Rearranging) {
            return Ok(None);
        }
        let is_large = proposal.manner == CommitMode::Wholesale;
        let written = proposal.adds().filter(|file| file.data_change).cloned().collect();
        let transaction_id = self.publish(env, proposal, condition)?;
        let (version, metadata) = self.latest().map(|latest| (latest.version, &latest.metadata))?;
        let is_checkpoint_due =
            metadata.wants_checkpoint_at(env, version) || (is_large && !env.rules.habits.checkpoints_by_count);
        let committed = Committed { transaction_id, is_large, is_checkpoint_due, written };
        HOOKS.iter().try_for_each(|hook| hook(env, self, &committed)).map(|()| Some(version))
    }
}

fn write_checksum(env: &mut Env, table: &mut Table, commit: &Committed) -> Result<()> {
    if env.options.write_checksums && !commit.is_large {
        let snapshot = table.latest()?;
        let file = stand_ins::checksum(env, snapshot, &commit.transaction_id);
        env.store.put(&log::file(&snapshot.root, snapshot.version, "crc"), file);
    }
    Ok(())
}

fn write_checkpoint(env: &mut Env, table: &mut Table, commit: &Committed) -> Result<()> {
    if commit.is_checkpoint_due && env.options.write_checkpoints { table.checkpoint(env) } else { Ok(()) }
}

fn clean_log(env: &mut Env, table: &mut Table, commit: &Committed) -> Result<()> {
    let is_on = env.options.clean_log.unwrap_or(table.latest()?.metadata.cleans_log());
    if is_on && (commit.is_checkpoint_due || env.rules.habits.cleans_log_eagerly) {
        table.clean_log(env)
    } else {
        Ok(())
    }
}

/// Compacts the partitions that were written to, if they now have enough small files.
fn auto_compact(env: &mut Env, table: &mut Table, commit: &Committed) -> Result<()> {
    let is_on = env.options.auto_compact.unwrap_or(table.latest()?.metadata.compacts_itself());
    if !is_on || commit.is_large || commit.written.is_empty() {
        return Ok(());
    }
    let was_written_to =
        |file: &Arc<Add>| commit.written.iter().any(|new| new.partition_values == file.partition_values);
    let mut plan = optimize::plan(env, table.latest()?, Method::AutoCompact, None)?;
    plan.bins.retain(|bin| bin.iter().any(was_written_to));
    // As in Delta, a compaction that fails does not fail the write before it.
    let (mut trial, mut compacted) = (env.clone(), table.clone());
    let proposal = optimize::apply(&mut trial, &mut Transaction::start(table)?, &plan);
    if let Ok(Some(version)) = proposal.and_then(|proposal| compacted.commit(&mut trial, proposal, None)) {
        (*env, *table) = (trial, compacted);
        env.note(format!("Auto compaction followed this write, as version {version}."));
    }
    Ok(())
}
