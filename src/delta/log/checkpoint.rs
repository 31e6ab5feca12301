//! Checkpoints: a snapshot saved as Parquet, one action a row, so that a reader need not replay from version 0.

use std::sync::Arc;

use arrow::{
    datatypes::{DataType, Field, Fields, Schema},
    json::{LineDelimitedWriter, ReaderBuilder},
};
use serde_json::json;

pub use super::stand_ins::write_stand_in;
use super::{
    actions::{self, Action, Add, Remove, damaged, locate},
    listing::Listing,
    snapshot::Snapshot,
};
use crate::{
    Error, Result,
    columnar::{ParquetFile, parquet_file},
    storage::{File, Store, path},
    time::Millis,
};

pub const ENDING: &str = "checkpoint.parquet";
const POINTER: &str = "_last_checkpoint";

/// Writes the checkpoint and points `_last_checkpoint` at it. Expired tombstones are left out, and so lost for good.
pub fn write(store: &mut Store, snapshot: &mut Snapshot, now: Millis) -> Result<Arc<str>> {
    snapshot.state.expire_tombstones(now.saturating_sub(snapshot.metadata.file_retention()));
    Ok(put(store, snapshot, File::new(encode(snapshot)?, now)))
}

pub(super) fn row_count(Snapshot { state, .. }: &Snapshot) -> usize {
    2 + state.app_transactions.len() + state.domains.len() + state.files.len() + state.tombstones.len()
}

pub(super) fn put(store: &mut Store, snapshot: &Snapshot, file: File) -> Arc<str> {
    let pointer = json!({
        "version": snapshot.version,
        "size": row_count(snapshot),
        "sizeInBytes": file.size,
        "numOfAddFiles": snapshot.state.files.len(),
    });
    store.put(&path::join(&super::folder(&snapshot.root), POINTER), File::new(format!("{pointer}\n"), file.modified));
    let path = super::file(&snapshot.root, snapshot.version, ENDING);
    store.put(&path, file);
    path.into()
}

pub fn encode(snapshot: &Snapshot) -> Result<Vec<u8>> {
    let state = &snapshot.state;
    let mut rows = vec![Action::Protocol(snapshot.protocol.clone()), Action::Metadata(snapshot.metadata.clone())];
    rows.extend(state.app_transactions.values().cloned().map(Action::Txn));
    rows.extend(state.domains.values().cloned().map(Action::DomainMetadata));
    rows.extend(state.files.values().map(|add| Action::Add(Add { data_change: false, ..(**add).clone() }.into())));
    let tombstones = state.tombstones.values();
    rows.extend(tombstones.map(|remove| Action::Remove(Remove { data_change: false, ..(**remove).clone() }.into())));

    let mut decoder = ReaderBuilder::new(Arc::new(schema())).with_batch_size(rows.len()).build_decoder()?;
    decoder.serialize(&rows)?;
    let batch = decoder.flush()?.ok_or_else(|| Error::internal("a checkpoint came out empty"))?;
    parquet_file::encode_checkpoint(&batch)
}

/// The error for a log that cannot be replayed because the checkpoint that `_last_checkpoint` names is gone.
pub fn lost(store: &Store, root: &str, listing: &Listing) -> Option<Error> {
    let pointer = store.get(&path::join(&super::folder(root), POINTER))?.bytes.as_ref()?;
    let version = serde_json::from_slice::<serde_json::Value>(pointer).ok()?["version"].as_u64()?;
    let needed =
        listing.checkpoints.range(version..).next().is_none() && listing.segment(root, listing.latest()?).is_err();
    needed.then(|| {
        Error::new(
            "DELTA_MISSING_PART_FILES",
            format!("The checkpoint of version {version} is missing from the log of {root}."),
        )
        .help("The commits before it are gone too, so it was the only record of them. Put back a copy.")
    })
}

/// The actions in a checkpoint of any form: one file, many parts, or V2 with its sidecars.
pub fn read(store: &Store, root: &str, files: &[Arc<str>]) -> Result<Vec<Action>> {
    let sidecars = path::join(&super::folder(root), "_sidecars");
    let mut all = Vec::new();
    for path in files {
        for action in read_file(store, path)? {
            match action {
                Action::Sidecar(sidecar) => all.extend(read_file(store, &locate(&sidecars, &sidecar.path))?),
                action => all.push(action),
            }
        }
    }
    // A checkpoint's rows have no order, and a file that is both added and removed is live.
    all.sort_by_key(|action| !matches!(action, Action::Remove(_)));
    Ok(all)
}

fn read_file(store: &Store, path: &str) -> Result<Vec<Action>> {
    if path.ends_with(".json") {
        return actions::read(store, path);
    }
    let bytes = store.get(path).and_then(|file| file.bytes.clone()).ok_or_else(|| damaged(path, "it is missing"))?;
    let batch = ParquetFile::open(path, bytes)?.read_all()?;
    let mut writer = LineDelimitedWriter::new(Vec::new());
    writer.write(&batch).and_then(|()| writer.finish()).map_err(|error| damaged(path, error))?;
    let mut all = Vec::new();
    for line in String::from_utf8_lossy(&writer.into_inner()).lines() {
        all.extend(actions::parse_line(line).map_err(|error| damaged(path, error))?);
    }
    Ok(all)
}

fn schema() -> Schema {
    use DataType::{Boolean, Int32, Int64, Utf8};
    let fields = |columns: Vec<(&str, DataType)>| -> Fields {
        columns.into_iter().map(|(name, data_type)| Field::new(name, data_type, true)).collect()
    };
    let record = |columns| DataType::Struct(fields(columns));
    let texts = || DataType::List(Arc::new(Field::new("element", Utf8, true)));
    let text_map = || {
        let entry = Fields::from(vec![Field::new("key", Utf8, false), Field::new("value", Utf8, true)]);
        DataType::Map(Arc::new(Field::new("key_value", DataType::Struct(entry), false)), false)
    };
    let vector = || {
        record(vec![
            ("storageType", Utf8),
            ("pathOrInlineDv", Utf8),
            ("offset", Int32),
            ("sizeInBytes", Int32),
            ("cardinality", Int64),
        ])
    };
    let add = record(vec![
        ("path", Utf8),
        ("partitionValues", text_map()),
        ("size", Int64),
        ("modificationTime", Int64),
        ("dataChange", Boolean),
        ("tags", text_map()),
        ("deletionVector", vector()),
        ("clusteringProvider", Utf8),
        ("stats", Utf8),
    ]);
    let remove = record(vec![
        ("path", Utf8),
        ("deletionTimestamp", Int64),
        ("dataChange", Boolean),
        ("extendedFileMetadata", Boolean),
        ("partitionValues", text_map()),
        ("size", Int64),
        ("deletionVector", vector()),
    ]);
    let metadata = record(vec![
        ("id", Utf8),
        ("name", Utf8),
        ("description", Utf8),
        ("format", record(vec![("provider", Utf8), ("options", text_map())])),
        ("schemaString", Utf8),
        ("partitionColumns", texts()),
        ("configuration", text_map()),
        ("createdTime", Int64),
    ]);
    let protocol = record(vec![
        ("minReaderVersion", Int32),
        ("minWriterVersion", Int32),
        ("readerFeatures", texts()),
        ("writerFeatures", texts()),
    ]);
    Schema::new(fields(vec![
        ("txn", record(vec![("appId", Utf8), ("version", Int64), ("lastUpdated", Int64)])),
        ("add", add),
        ("remove", remove),
        ("metaData", metadata),
        ("protocol", protocol),
        ("domainMetadata", record(vec![("domain", Utf8), ("configuration", Utf8), ("removed", Boolean)])),
    ]))
}
