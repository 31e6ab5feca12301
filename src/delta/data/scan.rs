//! Reading a data file as rows of the table. This is where a vacuumed version fails: the log still names the file.

use std::sync::Arc;

use arrow::{
    array::{BooleanArray, RecordBatch},
    compute::filter_record_batch,
};
use roaring::RoaringTreemap;

use super::partition;
pub use crate::storage::reading::{content, describe_cause, describe_causes, describe_missing};
use crate::{
    Error, Result,
    columnar::{ParquetFile, Schema, physical, types, variant},
    delta::{
        Snapshot,
        log::actions::{Add, PartitionValues},
        metadata::Metadata,
    },
    storage::{Store, path},
};

/// The rows of one file that its deletion vector leaves.
#[derive(Clone, Debug)]
pub struct FileRows {
    pub file: Arc<Add>,
    pub rows: RecordBatch,
    pub deleted: RoaringTreemap,
    pub physical_rows: u64,
}

impl FileRows {
    /// Each row's number in the file.
    pub fn row_numbers(&self) -> impl Iterator<Item = u64> {
        (0..self.physical_rows).filter(|row| !self.deleted.contains(*row))
    }
}

pub fn read(store: &Store, snapshot: &Snapshot, file: &Arc<Add>) -> Result<FileRows> {
    read_columns(store, snapshot, file, &snapshot.schema.all_positions())
}

pub fn read_columns(store: &Store, snapshot: &Snapshot, file: &Arc<Add>, columns: &[usize]) -> Result<FileRows> {
    snapshot.protocol.check_readable(&snapshot.root)?;
    let path = snapshot.locate(&file.path);
    let mut rows = read_physical(store, &path, &snapshot.metadata, &snapshot.schema, &file.partition_values, columns)?;
    let physical_rows = rows.num_rows() as u64;
    let deleted = file.deletion_vector.as_ref().map(|vector| vector.read(store, &snapshot.root)).transpose()?;
    if let Some(deleted) = &deleted {
        rows = keep_rows(&rows, |row| !deleted.contains(row))?;
    }
    Ok(FileRows { file: file.clone(), rows, deleted: deleted.unwrap_or_default(), physical_rows })
}

pub fn keep_rows(rows: &RecordBatch, keep: impl Fn(u64) -> bool) -> Result<RecordBatch> {
    Ok(filter_record_batch(rows, &BooleanArray::new((0..rows.num_rows() as u64).map(keep).collect(), None))?)
}

/// Every row in a file, deleted or not, in the columns of `schema` at these positions.
pub fn read_physical(
    store: &Store,
    path: &str,
    metadata: &Metadata,
    schema: &Schema,
    partition_values: &PartitionValues,
    columns: &[usize],
) -> Result<RecordBatch> {
    let mapping = metadata.column_mapping();
    physical::read(&ParquetFile::open(path, content(store, path)?)?, &schema.project(columns), mapping, |field| {
        let value = || partition::values(field, mapping, std::iter::once(partition_values));
        metadata.is_partition_column(&field.name).then(value)
    })
}

pub fn has_dropped_columns(store: &Store, snapshot: &Snapshot, file: &Add) -> Result<bool> {
    let mapping = snapshot.metadata.column_mapping();
    if !mapping.is_on() {
        return Ok(false);
    }
    let path = snapshot.locate(&file.path);
    let stored = Schema::from_arrow(ParquetFile::open(&path, content(store, &path)?)?.schema().fields())?;
    let mut current: Vec<&str> =
        snapshot.schema.all_fields().into_iter().map(|field| mapping.physical_name(field)).collect();
    if snapshot.schema.fields.iter().any(|field| field.data_type.contains(&types::VARIANT)) {
        current.extend(variant::PARTS);
    }
    Ok(stored.all_fields().iter().any(|field| !current.contains(&field.name.as_str())))
}

/// The files that reading `files` needs and storage lacks.
pub fn missing(store: &Store, snapshot: &Snapshot, files: &[Arc<Add>]) -> Vec<String> {
    let mut paths: Vec<String> =
        files.iter().flat_map(|file| snapshot.paths_of(file)).filter(|path| !store.contains(path)).collect();
    paths.sort();
    paths.dedup();
    paths
}

/// The files that can be read, or an error that names all that cannot.
pub fn require_present(
    store: &Store,
    snapshot: &Snapshot,
    mut files: Vec<Arc<Add>>,
    ignore_missing: bool,
) -> Result<Vec<Arc<Add>>> {
    let absent = missing(store, snapshot, &files);
    if ignore_missing || absent.is_empty() {
        files.retain(|file| absent.is_empty() || snapshot.paths_of(file).all(|path| store.contains(&path)));
        return Ok(files);
    }
    let message = format!("Version {} needs {}", snapshot.version, describe_missing(store, &absent));
    Err(Error::new("FAILED_READ_FILE.FILE_NOT_EXIST", message).help(format!(
        "{}The log still names them, but nothing in Delta can bring a deleted file back. Use a version that does not \
         need them, or put back a copy.",
        why_unprotected(store, snapshot, &absent)
    )))
}

/// How a file can go while its own table's retention still covers it.
fn why_unprotected(store: &Store, snapshot: &Snapshot, absent: &[String]) -> &'static str {
    let is_early = |file: &String| store.deletion(file).is_some_and(|it| it.cause.at < snapshot.timestamp);
    if absent.iter().any(|file| path::relative(file, &snapshot.root).is_none()) {
        "These files are in another table's folder, as a shallow clone's are. "
    } else if absent.iter().all(is_early) {
        "They were deleted before this version was committed, and a commit does not check its files. "
    } else {
        ""
    }
}
