//! FSCK REPAIR. It recovers nothing: it removes missing files from the table, so that what is left can be read.

use std::sync::Arc;

use crate::{
    delta::{
        Snapshot,
        log::actions::Add,
        transaction::{CommitMode, Operation, Proposal, Transaction},
    },
    env::Env,
};

/// The live files whose data or deletion vector is not in storage.
pub fn plan(env: &Env, snapshot: &Snapshot) -> Vec<Arc<Add>> {
    let mut files = snapshot.files();
    files.retain(|file| snapshot.paths_of(file).any(|path| !env.store.contains(&path)));
    files
}

pub fn apply(env: &Env, transaction: &mut Transaction, missing: &[Arc<Add>]) -> Proposal {
    transaction.depend_on(missing.iter().map(|file| file.path.clone()));
    transaction.remove(env, missing);
    transaction
        .propose(Operation::new("FSCK").counting([("numRemovedFiles", missing.len() as u64)]), CommitMode::IfNeeded)
}
