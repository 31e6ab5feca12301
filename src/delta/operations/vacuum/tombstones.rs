//! VACUUM as Python's `deltalake` plans it. Every expired tombstone in the snapshot counts, even one whose file an
//! earlier VACUUM deleted.

use std::collections::BTreeMap;

use super::{Plan, is_in_reach};
use crate::{
    Error, Result,
    delta::{Snapshot, metadata::properties::FILE_RETENTION},
    env::Env,
    time::{HOUR, Millis},
    words,
};

/// Only `full` lists the folder as well. The files of the versions in `spared` stay.
pub fn plan_by_tombstones(
    env: &mut Env,
    snapshot: &Snapshot,
    hours: Option<u32>,
    full: bool,
    spared: &[Snapshot],
) -> Result<Plan> {
    let own = snapshot.metadata.retention(env, FILE_RETENTION);
    let specified = hours.map(|hours| Millis::from(hours) * HOUR);
    let retention = specified.unwrap_or(own);
    if retention < own && env.options.retention_check {
        let message = format!(
            "You asked to keep {}, but this table keeps removed files for {}.",
            words::count(retention / HOUR, "hour"),
            words::count(own / HOUR, "hour"),
        );
        return Err(Error::new("DELTA_VACUUM_RETENTION_PERIOD_TOO_SHORT", message)
            .help("If you are sure that nothing is using the table, pass enforce_retention_duration=False."));
    }
    // For each file, when it fell out of use, and its size.
    let mut idle: BTreeMap<String, (Millis, u64)> = BTreeMap::new();
    for (key, remove) in &snapshot.state.tombstones {
        let (since, size) = idle.entry(key.path.to_string()).or_default();
        (*since, *size) = (remove.deletion_timestamp.unwrap_or(0).max(*since), remove.size.unwrap_or(0));
    }
    for (path, file) in env.store.list(&snapshot.root).filter(|_| full) {
        idle.entry(path.to_string()).or_insert((file.modified, file.size));
    }
    for version in spared.iter().chain([snapshot]) {
        version.state.files.values().flat_map(|file| version.paths_of(file)).for_each(|path| _ = idle.remove(&path));
    }
    let files_examined = idle.len() as u64;
    let expired =
        idle.into_iter().filter(|(path, (since, _))| *since <= env.now - retention && is_in_reach(snapshot, path));
    let doomed = expired.map(|(path, (_, size))| (path, size)).collect();
    Ok(Plan { doomed, specified, retention, swept_to: None, folders_listed: None, files_examined })
}
