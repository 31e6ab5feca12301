//! The ledger: for each file, the versions that use it. Delta keeps no such thing, which is why its history cannot
//! say which versions are lost. The lab's views can. Operations take from it only a commit's stated time and its name.

use std::{collections::BTreeSet, sync::Arc};

use imbl::OrdMap;

use super::log::{
    self,
    actions::{self, Action, locate},
    checkpoint,
    listing::Listing,
    snapshot::{Movement, State},
};
use crate::{
    storage::Store,
    table_files::{FileKind, VersionSpan},
    time::Millis,
};

#[derive(Clone, Debug)]
pub struct FileRecord {
    pub kind: FileKind,
    pub size: u64,
    pub rows: Option<u64>,
    /// The time that its `add` states.
    pub written: Option<Millis>,
    pub spans: Vec<VersionSpan>,
    /// The first and last version whose commit or checkpoint names it.
    pub first_named: u64,
    pub last_named: u64,
    /// How many live logical files need it. Several can share one file of deletion vectors.
    users: u32,
}

#[derive(Clone, Debug, Default)]
pub struct VersionRecord {
    pub operation: Arc<str>,
    pub in_commit_timestamp: Option<Millis>,
    pub files_added: u64,
    pub files_removed: u64,
    /// Files that it removed and added again, with another deletion vector. The two counts above leave these out.
    pub files_marked: u64,
    /// Its commit file is missing or cannot be parsed.
    pub unreadable: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Ledger {
    pub files: OrdMap<Arc<str>, Arc<FileRecord>>,
    pub versions: OrdMap<u64, VersionRecord>,
}

impl Ledger {
    /// Reads as much of a log as can be read, gaps and all.
    pub fn replay(store: &Store, root: &str, listing: &Listing) -> Self {
        let mut ledger = Self::default();
        let mut state = State::default();
        // The version whose commit would continue an unbroken replay.
        let mut expected = Some(0);
        for &version in listing.commits.keys().chain(listing.checkpoints.keys()).collect::<BTreeSet<_>>() {
            let commit = actions::read(store, &log::commit_file(root, version)).ok();
            let mut movements = state.apply(root, commit.as_deref().unwrap_or_default());
            expected = expected.filter(|next| *next == version && commit.is_some()).map(|next| next + 1);
            if expected.is_none()
                && let Some(Ok(saved)) =
                    listing.checkpoints.get(&version).map(|files| checkpoint::read(store, root, files))
            {
                let replayed = std::mem::take(&mut state);
                state.apply(root, &saved);
                movements.extend(state.movements_since(&replayed));
                expected = Some(version + 1);
            }
            ledger.record(root, version, commit.as_deref().unwrap_or_default(), &movements);
            ledger.versions.entry(version).or_default().unreadable = commit.is_none();
        }
        ledger
    }

    pub fn record(&mut self, root: &str, version: u64, actions: &[Action], movements: &[Movement]) {
        movements.iter().for_each(|movement| self.follow(root, version, movement));
        let mut record = VersionRecord::default();
        for action in actions {
            match action {
                Action::Add(_) => record.files_added += 1,
                Action::Remove(remove) => {
                    record.files_removed += 1;
                    self.mention(locate(root, &remove.path), version, FileKind::Data, remove.size.unwrap_or(0));
                }
                Action::Cdc(file) => {
                    self.mention(locate(root, &file.path), version, FileKind::ChangeData, file.size);
                }
                Action::CommitInfo(info) => {
                    record.operation = info.operation().into();
                    record.in_commit_timestamp = info.number("inCommitTimestamp");
                }
                _ => {}
            }
        }
        let added: BTreeSet<&str> = actions.iter().filter_map(Action::as_add).map(|add| add.path.as_str()).collect();
        record.files_marked =
            actions.iter().filter_map(Action::as_remove).filter(|remove| added.contains(remove.path.as_str())).count()
                as u64;
        record.files_added = record.files_added.saturating_sub(record.files_marked);
        record.files_removed -= record.files_marked;
        self.versions.insert(version, record);
    }

    fn follow(&mut self, root: &str, version: u64, Movement { path, file: add, joins }: &Movement) {
        let change = if *joins { 1 } else { -1 };
        let data = self.mention(path.clone(), version, FileKind::Data, add.size);
        data.rows = data.rows.or_else(|| add.physical_rows());
        data.written.get_or_insert(add.modification_time);
        data.update_users(version, change);
        if let Some(vector) = &add.deletion_vector
            && let Some(path) = vector.path(root)
        {
            self.mention(path, version, FileKind::DeletionVector, vector.size_in_bytes.into())
                .update_users(version, change);
        }
    }

    /// The record of a file that this version names, made if this is the first to do so.
    fn mention(&mut self, path: impl Into<Arc<str>>, version: u64, kind: FileKind, size: u64) -> &mut FileRecord {
        let new = || FileRecord {
            kind,
            size,
            rows: None,
            written: None,
            spans: Vec::new(),
            first_named: version,
            last_named: version,
            users: 0,
        };
        let record = Arc::make_mut(self.files.entry(path.into()).or_insert_with(|| Arc::new(new())));
        record.last_named = version;
        record
    }
}

impl FileRecord {
    pub fn is_live(&self) -> bool {
        self.users > 0
    }

    fn update_users(&mut self, version: u64, change: i32) {
        self.users = self.users.saturating_add_signed(change);
        let removed = (self.users == 0).then_some(version);
        match self.spans.last_mut() {
            // A new deletion vector removes a file and adds it again in one commit.
            Some(span) if span.removed.is_none_or(|end| end == version) => span.removed = removed,
            _ => self.spans.push(VersionSpan { added: version, removed }),
        }
    }
}
