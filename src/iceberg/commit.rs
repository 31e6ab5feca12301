//! A write: its data files, manifests and manifest list are stored first, and count for nothing until a new metadata
//! file names them. A writer that dies in between leaves them all as orphans.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{
    Table,
    manifest::{self, DataFile, Entry, Manifest, Status},
    metadata::Snapshot,
};
use crate::{Error, Result, env::Env, storage::path, words};

/// Every metadata file lists every snapshot, so storage grows with the square of their number.
const MAX_SNAPSHOTS: usize = 500;
/// Iceberg's `commit.manifest.min-count-to-merge`.
const MANIFESTS_TO_MERGE: usize = 100;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Change {
    Append,
    /// Removes whatever the table holds when it commits.
    Replace,
    /// A DELETE or UPDATE, which read some files and replaces some of those.
    Rewrite {
        read: Vec<String>,
        removed: Vec<String>,
    },
}

/// A write whose files are stored, and whose commit is still to come.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Write {
    table_uuid: String,
    change: Change,
    added: Vec<DataFile>,
    attempt: u32,
    pub snapshot: Snapshot,
    /// The manifests and manifest list of this attempt.
    avro_files: Vec<String>,
}

impl Change {
    fn removes(&self, file: &DataFile) -> bool {
        match self {
            Self::Append => false,
            Self::Replace => true,
            Self::Rewrite { removed, .. } => removed.contains(&file.uri),
        }
    }
}

impl Write {
    pub fn stage(env: &mut Env, table: &Table, change: Change, added: Option<DataFile>) -> Result<Self> {
        let snapshot = Snapshot {
            sequence_number: 0,
            snapshot_id: (env.ids.seed() >> 1) as i64,
            parent_snapshot_id: None,
            timestamp_ms: env.now,
            summary: BTreeMap::new(),
            manifest_list: String::new(),
            schema_id: 0,
        };
        let (table_uuid, added) = (table.metadata.table_uuid.clone(), added.into_iter().collect());
        let mut write = Self { table_uuid, change, added, attempt: 0, snapshot, avro_files: Vec::new() };
        write.build_on(env, table).map(|()| write)
    }

    /// All that it has stored, as lab paths.
    pub fn files(&self) -> Vec<String> {
        self.added.iter().map(|file| &file.uri).chain(&self.avro_files).map(|uri| path::normalize(uri)).collect()
    }

    /// If another commit came first, it builds its snapshot again on that one. If it cannot, it deletes its files.
    pub fn commit(mut self, env: &mut Env, table: &mut Table) -> Result<()> {
        let is_stale = table.metadata.current_snapshot_id != self.snapshot.parent_snapshot_id;
        if let Err(conflict) = self.validate(env, table, is_stale) {
            super::delete(env, &self.files(), "writer that gave up");
            return Err(conflict);
        }
        if is_stale {
            super::delete(env, &std::mem::take(&mut self.avro_files), "writer that tried again");
            self.build_on(env, table)?;
        }
        let lost = self.files().into_iter().filter(|file| !env.store.contains(file)).count();
        if lost > 0 {
            env.note(format!(
                "The commit succeeded, since Iceberg does not check that a writer's files are still there. But storage \
                 had lost {}, so the current snapshot cannot be read.",
                words::count(lost, "file")
            ));
        }
        let mut next = table.metadata.clone();
        next.make_current(Snapshot { timestamp_ms: env.now, ..self.snapshot });
        table.publish(env, next)
    }

    fn validate(&self, env: &Env, table: &Table, is_stale: bool) -> Result<()> {
        let conflict = |what: &str| {
            Err(Error::new("LAB_ICEBERG_CONFLICT", format!("The commit failed: since the writer began, {what}."))
                .help("Run the statement again."))
        };
        if table.metadata.table_uuid != self.table_uuid {
            return conflict("another table has taken this one's name");
        }
        if is_stale && let Change::Rewrite { read, removed } = &self.change {
            let live = Table::files(&env.store, table.metadata.current())?;
            if !removed.iter().all(|uri| live.iter().any(|file| file.uri == *uri)) {
                return conflict("another has removed a file that it rewrites");
            }
            if !live.iter().all(|file| read.contains(&file.uri)) {
                return conflict("another has added a file that may hold rows it should change");
            }
        }
        Ok(())
    }

    /// Manifests that lose no file are shared with the parent. The others are written again.
    fn build_on(&mut self, env: &mut Env, table: &Table) -> Result<()> {
        if table.metadata.snapshots.len() >= MAX_SNAPSHOTS {
            return Err(Error::limit(format!("An Iceberg table in the lab keeps at most {MAX_SNAPSHOTS} snapshots."))
                .help("expire_snapshots makes room."));
        }
        self.attempt = self.attempt.saturating_add(1);
        self.snapshot.parent_snapshot_id = table.metadata.current_snapshot_id;
        self.snapshot.sequence_number = table.metadata.last_sequence_number.saturating_add(1);
        let Snapshot { snapshot_id, sequence_number, .. } = self.snapshot;

        let parent = table.metadata.current();
        let mut inherited = parent.map(|it| manifest::read_list(&env.store, it)).transpose()?.unwrap_or_default();
        inherited.retain(Manifest::has_live_files);
        let merges = inherited.len() + self.added.len() >= MANIFESTS_TO_MERGE;
        let add = |file: &DataFile| Entry { status: Status::Added, snapshot_id, sequence_number, file: file.clone() };
        let (mut fresh, mut shared): (Vec<Vec<Entry>>, _) = (vec![self.added.iter().map(add).collect()], Vec::new());
        for manifest in inherited {
            let is_untouched = self.change == Change::Append && !merges;
            let entries = if is_untouched { Vec::new() } else { manifest.live_entries(&env.store)? };
            let carry = |entry: Entry| match self.change.removes(&entry.file) {
                true => Entry { status: Status::Deleted, snapshot_id, ..entry },
                false => Entry { status: Status::Existing, ..entry },
            };
            match merges || entries.iter().any(|entry| self.change.removes(&entry.file)) {
                true => fresh.push(entries.into_iter().map(carry).collect()),
                false => shared.push(manifest),
            }
        }
        if merges {
            fresh = vec![fresh.concat()];
        }
        fresh.retain(|entries| !entries.is_empty());
        let removed = fresh.iter().flatten().filter(|entry| entry.status == Status::Deleted);
        self.snapshot.summary = self.summary(parent, &removed.map(|entry| entry.file.clone()).collect::<Vec<_>>());

        let (commit, mut manifests) = (env.ids.uuid(), Vec::new());
        for (number, entries) in fresh.iter().enumerate() {
            let bytes = manifest::encode(&table.metadata.schemas[0], entries, env.ids.uuid().into_bytes())?;
            let length = bytes.len();
            let uri = table.put(env, &format!("metadata/{commit}-m{number}.avro"), bytes);
            self.avro_files.push(uri.clone());
            manifests.push(Manifest::new(uri, length, &self.snapshot, entries));
        }
        manifests.extend(shared);
        let list = manifest::encode_list(&self.snapshot, &manifests, env.ids.uuid().into_bytes())?;
        let name = format!("metadata/snap-{snapshot_id}-{}-{commit}.avro", self.attempt);
        self.snapshot.manifest_list = table.put(env, &name, list);
        self.avro_files.push(self.snapshot.manifest_list.clone());
        Ok(())
    }

    fn summary(&self, parent: Option<&Snapshot>, removed: &[DataFile]) -> BTreeMap<String, String> {
        let operation = match self.change {
            Change::Append => "append",
            _ if self.added.is_empty() => "delete",
            _ => "overwrite",
        };
        type Measure = fn(&DataFile) -> i64;
        let measures: [([&str; 3], Measure); 3] = [
            (["added-data-files", "deleted-data-files", "total-data-files"], |_| 1),
            (["added-records", "deleted-records", "total-records"], |file| file.rows),
            (["added-files-size", "removed-files-size", "total-files-size"], |file| file.size),
        ];
        let mut summary = BTreeMap::from([("operation".to_owned(), operation.to_owned())]);
        for ([added_key, removed_key, total_key], measure) in measures {
            let sum = |files: &[DataFile]| files.iter().map(measure).fold(0, i64::saturating_add);
            let (added, removed) = (sum(&self.added), sum(removed));
            let before: i64 = parent.and_then(|parent| parent.summary.get(total_key)?.parse().ok()).unwrap_or(0);
            let changes = [(added_key, added), (removed_key, removed)].into_iter().filter(|(_, amount)| *amount > 0);
            let total = (total_key, before.saturating_add(added).saturating_sub(removed));
            summary.extend(changes.chain([total]).map(|(key, amount)| (key.to_owned(), amount.to_string())));
        }
        summary
    }
}
