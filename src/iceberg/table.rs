//! A table as one metadata file describes it: reading it, and writing the next such file.

use std::sync::Arc;

use arrow::{
    array::RecordBatch,
    datatypes::{Fields, Schema as ArrowSchema},
};
use bytes::Bytes;

use super::{
    damaged,
    manifest::{self, DataFile},
    metadata::{Metadata, MetadataLogEntry, Snapshot},
    schema,
};
use crate::{
    Error, Result,
    columnar::{
        ParquetFile, Schema, constraints, parquet_file,
        physical::{self, ColumnMapping},
    },
    env::Env,
    storage::{File, Store, path, reading},
};

#[derive(Clone, Debug)]
pub struct Table {
    /// What the catalog points to. It is empty until the first commit.
    pub metadata_file: String,
    pub metadata: Metadata,
    pub schema: Arc<Schema>,
    stored_fields: Fields,
}

pub(super) fn content(store: &Store, uri: &str) -> Result<Bytes> {
    let place = path::normalize(uri);
    if !store.contains(&place) {
        let message = format!("The table's metadata names {}", reading::describe_missing(store, &[place]));
        return Err(
            Error::new("LAB_ICEBERG_FILE_NOT_FOUND", message).help("Nothing in Iceberg can bring a deleted file back.")
        );
    }
    reading::content(store, &place)
}

impl Table {
    /// A table that is not yet stored. Its first commit does that.
    pub fn new(env: &mut Env, location: String, columns: &Schema) -> Result<Self> {
        let (spelled, last_id) = schema::spell(columns)?;
        Self::of(String::new(), Metadata::new(env.ids.uuid().to_string(), location, spelled, last_id, env.now))
    }

    pub fn open(store: &Store, metadata_file: &str) -> Result<Self> {
        let metadata = serde_json::from_slice(&content(store, metadata_file)?);
        Self::of(metadata_file.to_owned(), metadata.map_err(|cause| damaged(metadata_file, cause))?)
    }

    fn of(metadata_file: String, metadata: Metadata) -> Result<Self> {
        if metadata.format_version != 2 {
            return Err(Error::unsupported(format!("Iceberg's format version {}", metadata.format_version)));
        }
        let (schema, stored_fields) =
            schema::read(&metadata.schemas[0]).ok_or_else(|| damaged(&metadata_file, "its schema is not valid"))?;
        Ok(Self { metadata_file, metadata, schema: Arc::new(schema), stored_fields })
    }

    /// The table's folder, as a lab path.
    pub fn root(&self) -> String {
        path::normalize(&self.metadata.location)
    }

    /// Stores a new file under the table's folder, and gives its URI.
    pub(super) fn put(&self, env: &mut Env, relative: &str, bytes: Vec<u8>) -> String {
        let uri = path::join(&self.metadata.location, relative);
        env.store.put(&path::normalize(&uri), File::new(bytes, env.now));
        uri
    }

    /// Stores `next` as the table's metadata. It counts once the catalog points to it.
    pub fn publish(&mut self, env: &mut Env, mut next: Metadata) -> Result<()> {
        let number = path::name(&self.metadata_file).split('-').next().and_then(|digits| digits.parse::<u64>().ok());
        if !self.metadata_file.is_empty() {
            let (timestamp_ms, metadata_file) = (self.metadata.last_updated_ms, self.metadata_file.clone());
            next.metadata_log.push(MetadataLogEntry { timestamp_ms, metadata_file });
        }
        let excess = next.metadata_log.len().saturating_sub(next.previous_versions());
        let forgotten: Vec<String> = next.metadata_log.drain(..excess).map(|entry| entry.metadata_file).collect();
        if next.deletes_old_metadata() {
            super::delete(env, &forgotten, "commit");
        }
        next.last_updated_ms = env.now;
        let number = number.map_or(0, |number| number.saturating_add(1));
        let name = format!("metadata/{number:05}-{}.metadata.json", env.ids.uuid());
        self.metadata_file = self.put(env, &name, serde_json::to_vec_pretty(&next).map_err(Error::internal)?);
        self.metadata = next;
        Ok(())
    }

    /// The data files of a snapshot, oldest first. A table with no snapshot has none.
    pub fn files(store: &Store, snapshot: Option<&Snapshot>) -> Result<Vec<DataFile>> {
        let mut entries = Vec::new();
        for manifest in snapshot.map(|snapshot| manifest::read_list(store, snapshot)).transpose()?.unwrap_or_default() {
            entries.extend(manifest.live_entries(store)?);
        }
        entries.sort_by_key(|entry| entry.sequence_number);
        Ok(entries.into_iter().map(|entry| entry.file).collect())
    }

    /// No column is ever renamed here, so a name finds the same column that its id would.
    pub fn read(&self, store: &Store, file: &DataFile, columns: &[usize]) -> Result<RecordBatch> {
        let file = ParquetFile::open(&path::normalize(&file.uri), content(store, &file.uri)?)?;
        physical::read(&file, &self.schema.project(columns), ColumnMapping::None, |_| None)
    }

    /// One data file, or none for no rows.
    pub fn write(&self, env: &mut Env, rows: &RecordBatch) -> Result<Option<DataFile>> {
        if rows.num_rows() == 0 {
            return Ok(None);
        }
        constraints::enforce(&self.schema, &[], rows)
            .map_err(|error| Error { class: "NOT_NULL_ASSERT_VIOLATION".to_owned(), ..error })?;
        let columns = rows.columns().iter().zip(&self.stored_fields);
        let columns = columns.map(|(values, field)| physical::rename(values, field.data_type()));
        let stored = Arc::new(ArrowSchema::new(self.stored_fields.clone()));
        let bytes = parquet_file::encode_zstd(&RecordBatch::try_new(stored, columns.collect::<Result<_, _>>()?)?)?;
        let (size, name) = (bytes.len() as i64, format!("data/00000-0-{}-0-00001.parquet", env.ids.uuid()));
        Ok(Some(DataFile { uri: self.put(env, &name, bytes), rows: rows.num_rows() as i64, size }))
    }
}
