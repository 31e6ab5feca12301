//! The planner plays years of commits and only counts their files. So a file of the log is encoded only if
//! [`LogDetail`] asks for it, and is otherwise a stand-in of about the right size. Delta has no such thing.

use std::sync::Arc;

use super::{
    actions::{self, Action, DeletionVector, vector_file},
    checkpoint, checksum,
    listing::Listing,
    snapshot::Snapshot,
};
use crate::{
    Result,
    env::{Env, LogDetail},
    storage::{File, Store},
    time::Millis,
};

/// About what an `add` with statistics takes.
const BYTES_PER_ACTION: u64 = 500;

pub fn commit(env: &Env, version: u64, actions: &[Action], time: Millis) -> Result<File> {
    Ok(match env.options.log_detail.encodes_commit(version) {
        true => File::new(actions::encode(actions)?, time),
        false => File::stand_in(BYTES_PER_ACTION * actions.len() as u64, time),
    })
}

pub fn checksum(env: &Env, snapshot: &Snapshot, transaction_id: &str) -> File {
    match env.options.log_detail.encodes_commit(snapshot.version) {
        true => File::new(checksum::encode(snapshot, transaction_id), snapshot.timestamp),
        false => File::stand_in(2 * BYTES_PER_ACTION, snapshot.timestamp),
    }
}

/// Stores one, and gives its path.
pub fn checkpoint(env: &mut Env, snapshot: &mut Snapshot) -> Result<Arc<str>> {
    match env.options.log_detail.encodes_checkpoint(snapshot.version) {
        true => checkpoint::write(&mut env.store, snapshot, env.now),
        false => Ok(write_stand_in(&mut env.store, snapshot, env.now)),
    }
}

/// A checkpoint with no content, and about the size that Spark's would have.
pub fn write_stand_in(store: &mut Store, snapshot: &mut Snapshot, now: Millis) -> Arc<str> {
    snapshot.state.expire_tombstones(now.saturating_sub(snapshot.metadata.file_retention()));
    checkpoint::put(store, snapshot, File::stand_in(15_000 + 100 * checkpoint::row_count(snapshot) as u64, now))
}

/// A stand-in checkpoint gets its content before the commits that it is rebuilt from go.
pub fn fill_in_checkpoint(
    env: &mut Env,
    root: &str,
    version: u64,
    load: impl Fn(&Store) -> Result<Snapshot>,
) -> Result<()> {
    let path = super::file(root, version, checkpoint::ENDING);
    if env.options.log_detail == LogDetail::Whole
        && let Some(&File { modified, bytes: None, .. }) = env.store.get(&path)
    {
        env.store.put(&path, File::new(checkpoint::encode(&load(&env.store)?)?, modified));
    }
    Ok(())
}

impl Listing {
    /// The same listing for rebuilding `version`, less the checkpoints that were never encoded.
    pub fn without_stand_ins(&self, store: &Store, version: u64) -> Self {
        let is_stand_in =
            |files: &[Arc<str>]| files.iter().any(|path| store.get(path).is_some_and(|file| file.bytes.is_none()));
        let mut listing = self.clone();
        for (at, _) in self.checkpoints.range(..=version).rev().take_while(|(_, files)| is_stand_in(files)) {
            listing.checkpoints.remove(at);
        }
        listing
    }
}

/// Stores a stand-in for vectors of which only the number of rows is known.
pub fn write_stand_ins(env: &mut Env, root: &str, cardinalities: &[u64]) -> Vec<DeletionVector> {
    let uuid = env.ids.uuid();
    let mut size = 1u32;
    let vector = |&cardinality: &u64| {
        // A sparse bitmap takes two bytes a row.
        let size_in_bytes = 32 + 2 * cardinality.min(1 << 20) as u32;
        let offset = Some(size);
        size = size.saturating_add(size_in_bytes + 8).min(i32::MAX.unsigned_abs());
        DeletionVector {
            storage_type: "u".to_owned(),
            path_or_inline_dv: z85::encode(uuid.as_bytes()),
            offset,
            size_in_bytes,
            cardinality,
        }
    };
    let vectors: Vec<_> = cardinalities.iter().map(vector).collect();
    if !vectors.is_empty() {
        env.store.put(&vector_file(root, "", uuid), File::stand_in(size.into(), env.now));
    }
    vectors
}
