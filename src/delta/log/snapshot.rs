//! A snapshot: the table at one version, found by replaying actions in order. The last word on each file wins.

use std::{collections::BTreeMap, sync::Arc};

use imbl::{OrdMap, OrdSet, ordmap::DiffItem};

use super::{
    actions::{self, Action, Add, AppTransaction, DeletionVector, Remove, locate},
    checkpoint,
    listing::Listing,
};
use crate::{
    Error, Result,
    columnar::Schema,
    delta::{
        features::{clustering, protocol::Protocol},
        metadata::{Domain, Metadata},
    },
    storage::Store,
    time::Millis,
};

/// A file's identity in the log. The same path with another deletion vector is another logical file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FileKey {
    pub path: Arc<str>,
    pub vector: Option<String>,
}

impl FileKey {
    pub fn new(root: &str, uri: &str, vector: Option<&DeletionVector>) -> Self {
        Self { path: locate(root, uri).into(), vector: vector.map(DeletionVector::id) }
    }

    pub fn of(root: &str, add: &Add) -> Self {
        Self::new(root, &add.path, add.deletion_vector.as_ref())
    }
}

/// A logical file joining or leaving the table.
#[derive(Clone, Debug)]
pub struct Movement {
    pub path: Arc<str>,
    pub file: Arc<Add>,
    pub joins: bool,
}

/// What the actions so far add up to.
#[derive(Clone, Debug, Default)]
pub struct State {
    pub protocol: Option<Arc<Protocol>>,
    pub metadata: Option<Arc<Metadata>>,
    pub files: OrdMap<FileKey, Arc<Add>>,
    /// The total size of `files`.
    pub bytes: u64,
    pub tombstones: OrdMap<FileKey, Arc<Remove>>,
    /// The same tombstones, oldest first.
    expiry: OrdSet<(Millis, FileKey)>,
    pub app_transactions: BTreeMap<String, Arc<AppTransaction>>,
    pub domains: BTreeMap<String, Arc<Domain>>,
    pub in_commit_timestamp: Option<Millis>,
}

impl State {
    pub fn apply(&mut self, root: &str, actions: &[Action]) -> Vec<Movement> {
        let mut movements = Vec::new();
        self.in_commit_timestamp = None;
        for action in actions {
            match action {
                Action::Protocol(protocol) => self.protocol = Some(protocol.clone()),
                Action::Metadata(metadata) => self.metadata = Some(metadata.clone()),
                Action::Add(add) => {
                    let key = FileKey::of(root, add);
                    self.drop_tombstone(&key);
                    let path = key.path.clone();
                    match self.files.insert(key, add.clone()) {
                        Some(replaced) => self.bytes = self.bytes.saturating_sub(replaced.size),
                        None => movements.push(Movement { path, file: add.clone(), joins: true }),
                    }
                    self.bytes = self.bytes.saturating_add(add.size);
                }
                Action::Remove(remove) => {
                    let key = FileKey::new(root, &remove.path, remove.deletion_vector.as_ref());
                    if let Some(file) = self.files.remove(&key) {
                        self.bytes = self.bytes.saturating_sub(file.size);
                        movements.push(Movement { path: key.path.clone(), file, joins: false });
                    }
                    self.drop_tombstone(&key);
                    self.expiry.insert((remove.deletion_timestamp.unwrap_or(0), key.clone()));
                    self.tombstones.insert(key, remove.clone());
                }
                Action::Txn(progress) => drop(self.app_transactions.insert(progress.app_id.clone(), progress.clone())),
                Action::DomainMetadata(domain) if domain.removed => drop(self.domains.remove(&domain.domain)),
                Action::DomainMetadata(domain) => drop(self.domains.insert(domain.domain.clone(), domain.clone())),
                Action::CommitInfo(info) => self.in_commit_timestamp = info.number("inCommitTimestamp"),
                Action::Cdc(_) | Action::Sidecar(_) => {}
            }
        }
        movements
    }

    /// What would have to move to get here from another state.
    pub fn movements_since(&self, older: &Self) -> Vec<Movement> {
        let movement = |change: DiffItem<FileKey, Arc<Add>>| match change {
            DiffItem::Add(key, file) => Some(Movement { path: key.path.clone(), file: file.clone(), joins: true }),
            DiffItem::Remove(key, file) => Some(Movement { path: key.path.clone(), file: file.clone(), joins: false }),
            DiffItem::Update { .. } => None,
        };
        older.files.diff(&self.files).filter_map(movement).collect()
    }

    fn drop_tombstone(&mut self, key: &FileKey) {
        if self.tombstones.contains_key(key)
            && let Some(remove) = self.tombstones.remove(key)
        {
            self.expiry.remove(&(remove.deletion_timestamp.unwrap_or(0), key.clone()));
        }
    }

    /// Forgets the removals made up to `cutoff`.
    pub fn expire_tombstones(&mut self, cutoff: Millis) {
        while let Some((_, key)) = self.expiry.get_min().filter(|(removed, _)| *removed <= cutoff).cloned() {
            self.drop_tombstone(&key);
        }
    }
}

#[derive(Clone, Debug)]
pub struct Snapshot {
    pub root: Arc<str>,
    pub version: u64,
    /// When it was committed.
    pub timestamp: Millis,
    pub protocol: Arc<Protocol>,
    pub metadata: Arc<Metadata>,
    pub schema: Arc<Schema>,
    pub state: State,
}

impl Snapshot {
    pub fn load(store: &Store, root: &Arc<str>, listing: &Listing, version: u64) -> Result<Self> {
        let listing = &listing.without_stand_ins(store, version);
        let segment = listing.segment(root, version)?;
        let mut state = State::default();
        if let Some((_, files)) = &segment.checkpoint {
            match checkpoint::read(store, root, files) {
                Ok(actions) => drop(state.apply(root, &actions)),
                Err(damage) => return Self::load_around_checkpoint(store, root, listing, version).ok_or(damage),
            }
        }
        if segment.commits.is_empty() {
            let commit = actions::read(store, &super::commit_file(root, version)).unwrap_or_default();
            state
                .apply(root, commit.first().filter(|first| matches!(first, Action::CommitInfo(_))).cloned().as_slice());
        }
        for commit in segment.commits {
            state.apply(root, &actions::read(store, &super::commit_file(root, commit))?);
        }
        Self::new(root, version, listing.commits.get(&version).copied().unwrap_or_default(), state, None)
    }

    /// A checkpoint only saves work, so a damaged one is no loss while the commits before it are there.
    fn load_around_checkpoint(store: &Store, root: &Arc<str>, listing: &Listing, version: u64) -> Option<Self> {
        let mut listing = listing.clone();
        while let Some((at, files)) = listing.segment(root, version).ok()?.checkpoint
            && checkpoint::read(store, root, &files).is_err()
        {
            listing.checkpoints.remove(&at);
        }
        Self::load(store, root, &listing, version).ok()
    }

    /// `earlier` spares parsing the schema again when it has not changed.
    pub fn new(root: &Arc<str>, version: u64, modified: Millis, state: State, earlier: Option<&Self>) -> Result<Self> {
        let lacks = |action: &str| {
            Error::new(
                "DELTA_STATE_RECOVER_ERROR",
                format!("The log of {root} has no {action} action by version {version}."),
            )
            .help("A table's first commit states its protocol and metadata. Part of this log was lost or edited.")
        };
        let protocol = state.protocol.clone().ok_or_else(|| lacks("protocol"))?;
        let metadata = state.metadata.clone().ok_or_else(|| lacks("metaData"))?;
        let schema = match earlier.filter(|earlier| Arc::ptr_eq(&earlier.metadata, &metadata)) {
            Some(earlier) => earlier.schema.clone(),
            // A feature that bars reading rows may bring a type of its own. The files and versions are still plain.
            None if protocol.check_readable(root).is_err() => Arc::new(metadata.schema().unwrap_or_default()),
            None => Arc::new(metadata.schema()?),
        };
        let timestamp = state.in_commit_timestamp.filter(|_| metadata.in_commit_timestamps()).unwrap_or(modified);
        Ok(Self { root: root.clone(), version, timestamp, protocol, metadata, schema, state })
    }

    /// The live files, oldest first.
    pub fn files(&self) -> Vec<Arc<Add>> {
        let mut files: Vec<_> = self.state.files.values().cloned().collect();
        files.sort_by_key(|add| add.modification_time);
        files
    }

    /// The number of rows, if every file's statistics give it.
    pub fn row_count(&self) -> Option<u64> {
        actions::total_rows(self.state.files.values())
    }

    pub fn clustering_columns(&self) -> Vec<Vec<String>> {
        let domain = self.state.domains.get(clustering::DOMAIN);
        domain.map(|domain| clustering::columns(&self.metadata, &self.schema, domain)).unwrap_or_default()
    }

    pub fn locate(&self, uri: &str) -> String {
        locate(&self.root, uri)
    }

    /// The files in storage that reading `add` needs.
    pub fn paths_of(&self, add: &Add) -> impl Iterator<Item = String> + use<> {
        let vector = add.deletion_vector.as_ref().and_then(|vector| vector.path(&self.root));
        std::iter::once(self.locate(&add.path)).chain(vector)
    }

    /// Tombstones that have not outlived the table's retention. Delta forgets the rest.
    pub fn unexpired_tombstones(&self, now: Millis) -> impl Iterator<Item = (&FileKey, &Arc<Remove>)> {
        let cutoff = now.saturating_sub(self.metadata.file_retention());
        self.state.tombstones.iter().filter(move |(_, remove)| remove.deletion_timestamp.unwrap_or(0) > cutoff)
    }
}
