//! Expiry: dropping old snapshots, and then deleting the files that only they needed.
//!
//! Those are two steps. After the first no metadata names the files, so if the second never happens they are orphans,
//! and no later expiry can find them.

use std::collections::BTreeSet;

use super::{
    Table,
    metadata::Metadata,
    reach::{Reach, Role},
};
use crate::{Error, Result, env::Env, time::Millis};

pub const CAUSE: &str = "expire_snapshots";

#[derive(Clone, Debug, Default)]
pub struct Request {
    pub older_than: Option<Millis>,
    pub retain_last: Option<i64>,
    /// These go whatever their age.
    pub snapshot_ids: Vec<i64>,
}

#[derive(Clone, Debug)]
pub struct Plan {
    pub cutoff: Millis,
    pub expired: usize,
    pub doomed: Vec<(String, Role)>,
    next: Metadata,
}

pub fn plan(env: &Env, table: &Table, request: &Request) -> Result<Plan> {
    let metadata = &table.metadata;
    metadata.check_may_delete()?;
    let cutoff = request.older_than.unwrap_or(env.now.saturating_sub(metadata.snapshot_age()));
    let retain_last = request.retain_last.unwrap_or(metadata.snapshots_to_keep());
    if retain_last < 1 {
        return Err(Error::new("LAB_INVALID_ARGUMENT", format!("retain_last must be 1 or more, not {retain_last}.")));
    }
    if let Some(id) = metadata.current_snapshot_id.filter(|id| request.snapshot_ids.contains(id)) {
        return Err(Error::new("LAB_INVALID_ARGUMENT", format!("{id} is the current snapshot, which never expires.")));
    }
    let ancestors = std::iter::successors(metadata.current(), |child| metadata.snapshot(child.parent_snapshot_id?));
    let count = usize::try_from(retain_last).unwrap_or(usize::MAX).min(metadata.snapshots.len());
    let last: BTreeSet<i64> = ancestors.take(count).map(|snapshot| snapshot.snapshot_id).collect();

    let mut next = metadata.clone();
    next.snapshots.retain(|snapshot| {
        (snapshot.timestamp_ms >= cutoff || last.contains(&snapshot.snapshot_id))
            && !request.snapshot_ids.contains(&snapshot.snapshot_id)
    });
    // A log with a gap would answer for the gap's time with the wrong snapshot, so all before it goes too.
    let gap = next.snapshot_log.iter().rposition(|entry| next.snapshot(entry.snapshot_id).is_none());
    next.snapshot_log.drain(..gap.map_or(0, |at| at + 1));

    let before = Reach::of(&env.store, &table.metadata_file, metadata).whole()?;
    let after = Reach::of(&env.store, &table.metadata_file, &next).whole()?;
    let cut_off = before.files.into_iter().filter(|(path, _)| !after.files.contains_key(path));
    let doomed = cut_off.map(|(path, reached)| (path, reached.role)).collect();
    Ok(Plan { cutoff, expired: metadata.snapshots.len() - next.snapshots.len(), doomed, next })
}

impl Plan {
    /// The first step. It gives the files that the second is to delete.
    pub fn commit(self, env: &mut Env, table: &mut Table) -> Result<Vec<String>> {
        if self.expired > 0 {
            table.publish(env, self.next)?;
        }
        Ok(self.doomed.into_iter().map(|(path, _)| path).collect())
    }

    pub fn count(&self, role: Role) -> usize {
        self.doomed.iter().filter(|(_, found)| *found == role).count()
    }
}
