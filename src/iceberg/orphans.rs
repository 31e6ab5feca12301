//! Orphans: list the folder, and cross off all that the tree reaches.
//!
//! The files of a write that is still running look just the same. Only their age tells them apart.

use super::{Table, reach::Reach};
use crate::{
    Error, Result,
    env::Env,
    storage::path,
    time::{DAY, Millis},
    words,
};

/// Spark's procedure and Db2's both refuse a cutoff that is younger.
pub const LEAST_AGE: Millis = DAY;

#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// Each file's lab path, and its size.
    pub doomed: Vec<(String, u64)>,
    /// Orphans that the cutoff spares.
    pub too_young: usize,
    pub files_listed: usize,
}

pub fn is_hidden(relative: &str) -> bool {
    relative.split('/').any(|name| name.starts_with(['.', '_']))
}

pub fn plan(env: &Env, table: &Table, folder: &str, cutoff: Millis) -> Result<Plan> {
    table.metadata.check_may_delete()?;
    let latest = env.now.saturating_sub(LEAST_AGE);
    if cutoff > latest {
        let (asked, latest) = (words::timestamp(cutoff), words::timestamp(latest));
        let message = format!("The cutoff {asked} is less than a day ago. The latest allowed is {latest}.");
        return Err(Error::new("LAB_ORPHAN_CUTOFF_TOO_RECENT", message).help(
            "A write that is still running has files that look like orphans, and deleting them breaks the table.",
        ));
    }
    let reach = Reach::of(&env.store, &table.metadata_file, &table.metadata).whole()?;
    let mut plan = Plan::default();
    for (stored, file) in env.store.list(folder) {
        plan.files_listed += 1;
        if reach.files.contains_key(&**stored) || path::relative(stored, folder).is_none_or(is_hidden) {
            continue;
        }
        match file.modified < cutoff {
            true => plan.doomed.push((stored.to_string(), file.size)),
            false => plan.too_young += 1,
        }
    }
    Ok(plan)
}
