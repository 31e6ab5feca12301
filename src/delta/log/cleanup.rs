//! Log clean-up. It runs only after a checkpoint is written: never on a timer, and never as part of VACUUM.
//!
//! ```text
//!  v0  v1  v2  v3  v4 │ v5  v6        │ is the cutoff
//!              cp     │     cp
//!  └── deleted ┘└ kept: v4 is old too, but v5 is rebuilt from checkpoint 3 and commit 4
//! ```

use std::sync::Arc;

use super::listing::{Kind, Listing, classify};
use crate::{
    storage::{Cause, Store, path},
    time::{DAY, Millis},
};

/// Who a deleted log file is put down to.
pub const CAUSE: &str = "log clean-up";

/// Delta rounds the cutoff down to midnight, so the log lives up to a day longer than its retention.
pub fn cutoff(now: Millis, retention: Millis) -> Millis {
    now.saturating_sub(retention).div_euclid(DAY).saturating_mul(DAY)
}

/// The checkpoint that becomes the start of the log: the newest one with only expired commits before it.
pub fn plan(listing: &Listing, cutoff: Millis) -> Option<u64> {
    let mut new_start = None;
    let mut previous_time = None;
    for (&version, &modified) in &listing.commits {
        // A commit whose time was borrowed from the one before cannot outlive it, or its time would change.
        let borrowed = previous_time.filter(|previous| modified <= *previous);
        if previous_time.is_some() && borrowed.is_none() && listing.checkpoints.contains_key(&version) {
            new_start = Some(version);
        }
        let time = borrowed.map_or(modified, |previous: Millis| previous + 1);
        if time > cutoff {
            break;
        }
        previous_time = Some(time);
    }
    new_start
}

/// The same for `deltalake`, which also cuts at a checkpoint that is itself the first commit to keep.
pub fn plan_eagerly(listing: &Listing, cutoff: Millis) -> Option<u64> {
    let first_kept = listing.commits.iter().find(|(_, modified)| **modified >= cutoff).map(|(version, _)| *version);
    listing.checkpoints.range(..=first_kept.or(listing.latest())?).next_back().map(|(version, _)| *version)
}

/// Deletes every commit, checksum and checkpoint before `new_start`.
pub fn apply(store: &mut Store, root: &str, listing: &mut Listing, new_start: u64, now: Millis) {
    let folder = super::folder(root);
    let versioned = store.list(&folder).filter_map(|(path, _)| Some((path, classify(path::relative(path, &folder)?)?)));
    let expired: Vec<(Arc<str>, (u64, Kind))> = versioned
        .take_while(|(_, (version, _))| *version < new_start)
        .map(|(path, file)| (path.clone(), file))
        .collect();
    let cause = Arc::new(Cause { version: listing.latest(), ..Cause::new(CAUSE, now) });
    for (path, (version, kind)) in expired {
        match kind {
            Kind::Checksum => drop(store.discard(&path)),
            Kind::Commit | Kind::Checkpoint { .. } => store.delete(&path, &cause),
        }
        listing.commits.remove(&version);
        listing.checkpoints.remove(&version);
    }
}
