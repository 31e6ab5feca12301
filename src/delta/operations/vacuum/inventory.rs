//! VACUUM USING INVENTORY. A list of files, such as a bucket's daily report, takes the place of listing the folder.
//! Delta believes the list: a file that it leaves out stays, and a file is as old as it says.

use std::collections::{BTreeMap, BTreeSet};

use super::{Claims, Plan, Request, is_hidden, retention_asked};
use crate::{
    Result,
    delta::{Table, time_travel::Miss},
    env::Env,
    storage::path,
    time::Millis,
    words,
};

/// One row of an inventory.
pub struct Listed<'a> {
    pub uri: &'a str,
    pub size: u64,
    pub is_folder: bool,
    pub modified: Millis,
}

pub fn plan_by_inventory(env: &mut Env, table: &Table, request: Request, inventory: &[Listed]) -> Result<Plan> {
    let snapshot = table.latest()?;
    table.check_writable("vacuum")?;
    let specified = retention_asked(env, snapshot, request.retain_hours)?;
    let retention = specified.unwrap_or(snapshot.metadata.file_retention());
    let cutoff = env.now.saturating_sub(retention);

    let (mut files, mut folders, mut misspelled) = (BTreeMap::<String, (Millis, u64)>::new(), BTreeSet::new(), 0);
    for listed in inventory {
        let stored = path::normalize(listed.uri);
        let Some(relative) = path::relative(&stored, &table.root) else { continue };
        let top = relative.split('/').next().unwrap_or_default();
        if !is_qualified(listed.uri) {
            misspelled += 1;
        } else if is_hidden(&snapshot.metadata, top) {
            continue;
        } else if listed.is_folder {
            folders.insert(stored);
        } else {
            let newest = files.entry(stored).or_insert((listed.modified, listed.size));
            *newest = (*newest).max((listed.modified, listed.size));
        }
    }
    if misspelled > 0 {
        env.note(format!(
            "Delta silently ignored {} of the inventory. It compares each path as text with the table's full \
             location, as in file:{}/.",
            words::count(misspelled, "row"),
            table.root
        ));
    }
    let claims = Claims::of(snapshot, env.now);
    let is_expired = |path: &str, modified| claims.idle_since(path, modified).is_some_and(|since| since <= cutoff);
    let doomed = files.iter().filter(|(path, (modified, _))| is_expired(path, *modified));
    let swept_to = match table.version_at(cutoff, table.listing.earliest_commit().unwrap_or(0)) {
        Ok(version) | Err(Miss::AfterLatest { version, .. }) if request.lite => Some(version),
        _ => None,
    };
    Ok(Plan {
        doomed: doomed.map(|(path, (_, size))| (path.clone(), *size)).collect(),
        specified,
        retention,
        files_examined: files.len() as u64,
        swept_to,
        folders_listed: Some(folders.len() as u64),
    })
}

/// Whether it is spelled as Hadoop spells a full path: with a scheme, and with one slash after `file:`.
fn is_qualified(uri: &str) -> bool {
    path::is_absolute(uri) && !uri.starts_with('/') && !uri.starts_with("file://")
}
