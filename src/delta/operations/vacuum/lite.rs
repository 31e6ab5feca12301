//! VACUUM LITE. Listing a big folder is slow, so it reads the `remove` actions of the commits that are old enough, and
//! notes how far it got. It never finds a file that no commit names, and it fails once log clean-up has overtaken it.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::{
    Error, Result,
    delta::{
        Table,
        log::{
            self,
            actions::{self, Action},
        },
        time_travel::Miss,
    },
    env::Env,
    storage::{File, path},
    time::Millis,
};

const PROGRESS_FILE: &str = "_last_vacuum_info";
const PROGRESS_KEY: &str = "latestCommitVersionOutsideOfRetentionWindow";

/// The files that commits from before the cutoff removed, each with when, and the last of those commits.
pub fn named_in_log(env: &Env, table: &Table, cutoff: Millis) -> Result<(BTreeMap<String, Millis>, Option<u64>)> {
    let (snapshot, earliest) = (table.latest()?, table.listing.earliest_commit().unwrap_or(0));
    let mut named = BTreeMap::new();
    let (Ok(end) | Err(Miss::AfterLatest { version: end, .. })) = table.version_at(cutoff, earliest) else {
        return Ok((named, None));
    };
    let progress = env
        .store
        .get(&progress_file(&table.root))
        .and_then(|file| serde_json::from_slice::<Value>(file.bytes.as_ref()?).ok());
    let swept = progress.and_then(|progress| progress[PROGRESS_KEY].as_u64());
    if earliest > 0 && swept.is_none_or(|swept| swept < earliest) {
        let message = format!(
            "VACUUM LITE finds files in the log, but the commits before version {earliest} have been cleaned up."
        );
        return Err(Error::new("DELTA_CANNOT_VACUUM_LITE", message)
            .help("It would miss the files that they removed. Run VACUUM FULL, which lists the folder."));
    }
    for version in swept.map_or(earliest, |swept| swept.saturating_add(1)).min(snapshot.version)..=end {
        for action in actions::read(&env.store, &log::commit_file(&table.root, version))? {
            let (paths, at) = match action {
                Action::Remove(remove) => {
                    let vector = remove.deletion_vector.as_ref().and_then(|vector| vector.path(&table.root));
                    ([Some(snapshot.locate(&remove.path)), vector], remove.deletion_timestamp.unwrap_or(0))
                }
                Action::Cdc(file) => ([Some(snapshot.locate(&file.path)), None], 0),
                _ => continue,
            };
            for path in paths.into_iter().flatten() {
                let latest: &mut Millis = named.entry(path).or_default();
                *latest = at.max(*latest);
            }
        }
    }
    Ok((named, Some(end)))
}

/// A FULL run has no version to note, and so clears the record.
pub fn record_progress(env: &mut Env, root: &str, swept_to: Option<u64>) {
    let progress = swept_to.map_or(json!({}), |version| json!({PROGRESS_KEY: version}));
    env.store.put(&progress_file(root), File::new(format!("{progress}\n"), env.now));
}

fn progress_file(root: &str) -> String {
    path::join(&log::folder(root), PROGRESS_FILE)
}
