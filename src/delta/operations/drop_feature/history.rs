//! Keeping old readers from the commits that used a dropped feature: by checkpoints, or by deleting those commits.

use super::commit;
use crate::{
    Error, Result,
    delta::{
        Table,
        log::{
            self,
            actions::{self, Action},
            cleanup,
        },
        metadata::properties::{PROTECTED_BEFORE, TRUNCATION_RETENTION},
        transaction::{CommitMode, Operation},
    },
    env::Env,
    time::{MINUTE, Millis},
    words,
};

pub fn commit_and_checkpoint(env: &mut Env, table: &mut Table) -> Result<()> {
    commit(env, table, |_, transaction| Ok(transaction.propose(Operation::new("Empty Commit"), CommitMode::Always)))?;
    checkpoint(env, table)
}

pub fn checkpoint(env: &mut Env, table: &mut Table) -> Result<()> {
    table.checkpoint(env)?;
    if table.latest()?.metadata.cleans_log() { table.clean_log(env) } else { Ok(()) }
}

/// Succeeds once no action left in the log uses the feature.
pub fn truncate(
    env: &mut Env,
    table: &mut Table,
    name: &str,
    had_traces: bool,
    uses: fn(&Action) -> bool,
) -> Result<()> {
    commit_and_checkpoint(env, table)?;
    if had_traces {
        let message = format!("The current version no longer uses {name}, but a writer that is running still may.");
        return Err(wait(table, "DELTA_FEATURE_DROP_WAIT_FOR_RETENTION_PERIOD", message));
    }
    clean(env, table)?;
    let start = table.snapshot(&env.store, table.listing.checkpoints.get_min().map_or(0, |(version, _)| *version))?;
    let mut is_used = uses(&Action::Metadata(start.metadata))
        || start.state.files.values().any(|file| uses(&Action::Add(file.clone())));
    for version in table.listing.commits.keys() {
        is_used = is_used || actions::read(&env.store, &log::commit_file(&table.root, *version))?.iter().any(uses);
    }
    if is_used {
        let message = format!("The log still has versions that use {name}, and they are too recent to delete.");
        return Err(wait(table, "DELTA_FEATURE_DROP_HISTORICAL_VERSIONS_EXIST", message));
    }
    Ok(())
}

/// Succeeds once the commits that `checkpointProtection` guards are gone.
pub fn truncate_protected(env: &mut Env, table: &mut Table) -> Result<()> {
    let before = table.latest()?.metadata.number(PROTECTED_BEFORE).and_then(|it| u64::try_from(it).ok()).unwrap_or(0);
    let is_done = |table: &Table| {
        let first_checkpoint = table.listing.checkpoints.get_min().map_or(0, |(version, _)| *version);
        first_checkpoint >= before && table.listing.earliest_commit().is_none_or(|first| first >= before)
    };
    if !is_done(table) {
        commit_and_checkpoint(env, table)?;
        clean(env, table)?;
    }
    if !is_done(table) {
        let message = format!("The commits before version {before} are too recent to delete.");
        return Err(wait(table, "DELTA_FEATURE_DROP_CHECKPOINT_PROTECTION_WAIT_FOR_RETENTION_PERIOD", message));
    }
    Ok(())
}

/// Log clean-up with a retention of its own, whatever `delta.logRetentionDuration` says.
fn clean(env: &mut Env, table: &mut Table) -> Result<()> {
    let cutoff: Millis = env.now.saturating_sub(table.latest()?.metadata.truncation_retention());
    let new_start = cleanup::plan(&table.listing, cutoff.div_euclid(MINUTE).saturating_mul(MINUTE));
    new_start.map_or(Ok(()), |new_start| table.start_log_at(env, new_start))
}

fn wait(table: &Table, class: &str, message: String) -> Error {
    let retention = table.latest().map_or(0, |latest| latest.metadata.truncation_retention());
    Error::new(class, message).help(format!(
        "Its commits so far stay. Wait for more than {} ({TRUNCATION_RETENTION}), and run it again. The versions from \
         before then will be lost to time travel.",
        words::duration(retention)
    ))
}
