//! Which files a table still has a claim on: the live ones for as long as they stay live, and the removed ones until
//! the retention has passed. VACUUM may take any other file that is old enough, whoever wrote it.

use std::{cmp::Ordering, sync::Arc};

use crate::{
    delta::{Snapshot, log::actions::DeletionVector},
    time::Millis,
};

pub struct Claims {
    /// Both are in path order.
    live: Vec<Arc<str>>,
    removed_at: Vec<(Arc<str>, Millis)>,
}

impl Claims {
    /// A tombstone older than the table's own retention is forgotten, so no longer RETAIN can protect its file.
    pub fn of(snapshot: &Snapshot, now: Millis) -> Self {
        let place = |vector: &Option<DeletionVector>| vector.as_ref()?.path(&snapshot.root).map(Arc::from);
        let files = &snapshot.state.files;
        let mut live: Vec<Arc<str>> = files.keys().map(|key| key.path.clone()).collect();
        live.extend(
            files.iter().filter(|(key, _)| key.vector.is_some()).filter_map(|(_, file)| place(&file.deletion_vector)),
        );
        if live.len() > files.len() {
            live.sort();
        }
        let mut removed_at = Vec::new();
        for (key, remove) in snapshot.unexpired_tombstones(now) {
            let paths = std::iter::once(key.path.clone()).chain(place(&remove.deletion_vector));
            removed_at.extend(paths.map(|path| (path, remove.deletion_timestamp.unwrap_or(0))));
        }
        removed_at.sort();
        Self { live, removed_at }
    }

    fn last_removed(&self, path: &str) -> Option<Millis> {
        let after = self.removed_at.partition_point(|(removed, _)| **removed <= *path);
        self.removed_at[..after].last().filter(|(removed, _)| **removed == *path).map(|(_, at)| *at)
    }

    pub fn has_tombstone(&self, path: &str) -> bool {
        self.last_removed(path).is_some()
    }

    /// The moment from which a file's retention counts, or `None` while it is live.
    pub fn idle_since(&self, path: &str, modified: Millis) -> Option<Millis> {
        self.live
            .binary_search_by(|live| (**live).cmp(path))
            .is_err()
            .then(|| self.later_of_removal_and(path, modified))
    }

    fn later_of_removal_and(&self, path: &str, modified: Millis) -> Millis {
        self.last_removed(path).map_or(modified, |removed| modified.max(removed))
    }

    /// [`Claims::idle_since`] for each file that is not live, in one pass over files that come in path order.
    pub(super) fn idle<'a>(
        &self,
        files: impl Iterator<Item = (&'a str, Millis)>,
    ) -> impl Iterator<Item = (&'a str, Millis)> {
        let mut live = self.live.iter().peekable();
        let is_idle = move |(path, _): &(&str, Millis)| loop {
            match live.peek().map(|live| (***live).cmp(path)) {
                Some(Ordering::Less) => live.next(),
                Some(Ordering::Equal) => {
                    live.next();
                    return false;
                }
                Some(Ordering::Greater) | None => return true,
            };
        };
        files.filter(is_idle).map(|(path, modified)| (path, self.later_of_removal_and(path, modified)))
    }
}
