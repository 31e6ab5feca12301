//! An Iceberg table as a query reads it: its rows at any snapshot, and its metadata tables.

use std::sync::Arc;

use arrow::{
    array::RecordBatch,
    datatypes::{
        DataType::{Int32, Int64, Utf8},
        SchemaRef,
    },
};
use serde_json::json;

use super::pointer::open;
use crate::{
    Error, Result,
    columnar::{ExpressionRef, types},
    error::{ErrorKind, Span},
    iceberg::{Table, manifest::DataFile, metadata::Snapshot},
    lab::{
        rows,
        sources::file_metadata::with_file_metadata,
        state::{Catalog, Found, SharedTrace, State, TableId},
    },
    sql::{
        self,
        catalog::{Moment, Source},
        statement::Name,
    },
    storage::{Store, path},
    view::ScanReport,
};

#[rustfmt::skip]
const METADATA_TABLES: [&str; 16] = [
    "snapshots", "files", "history", "metadata_log_entries", "entries", "data_files", "delete_files", "manifests",
    "partitions", "position_deletes", "refs", "all_data_files", "all_delete_files", "all_files", "all_entries",
    "all_manifests",
];
/// As in `orders.branch_main`, which names a state of the table.
const STATE_PREFIXES: [&str; 4] = ["branch_", "tag_", "snapshot_id_", "at_timestamp_"];

struct Rows {
    store: Store,
    table: Table,
    files: Vec<DataFile>,
    report: ScanReport,
    trace: SharedTrace,
}

fn lacks_named_states() -> Error {
    Error::unsupported("Iceberg's branches and tags, or other names for a snapshot")
        .help("VERSION AS OF takes a snapshot_id from the table's snapshots, and TIMESTAMP AS OF takes a time.")
}

/// A version must be a number, except on an Iceberg table. A query fails on one that is not before it asks what
/// kind of table it has, so this gives that error its true class. `text` is the statement.
pub fn allowing_for_branches(catalog: &Catalog, text: &str, error: Error) -> Error {
    let at_branch = |span: &Span| -> Option<bool> {
        let name = sql::parse_name(text.get(span.start..span.end)?).ok()?;
        let after = text.get(span.end..)?.to_uppercase();
        let (clause, _) = after.split_once(['\'', '"'])?;
        let words: Vec<&str> = clause.split_whitespace().filter(|word| *word != "FOR").collect();
        let is_version = matches!(words[..], ["VERSION" | "SYSTEM_VERSION", "AS", "OF"]);
        Some(is_version && matches!(catalog.find(&name), Ok(Found::Iceberg { .. })))
    };
    match error.span.filter(|span| error.kind() == ErrorKind::Syntax && at_branch(span) == Some(true)) {
        Some(span) => lacks_named_states().at(span),
        None => error,
    }
}

/// For a name that is not in the catalog.
pub fn refuse_state(catalog: &Catalog, name: &Name) -> Result<()> {
    let mut owner = name.clone();
    let last = owner.parts.pop().unwrap_or_default().to_lowercase();
    let names_state = STATE_PREFIXES.iter().any(|prefix| last.starts_with(prefix));
    match catalog.find(&owner) {
        Ok(Found::Iceberg { .. }) if names_state => Err(lacks_named_states().at(name.span)),
        _ => Ok(()),
    }
}

fn open_at(lab: &State, trace: &SharedTrace, key: &str, moment: Option<Moment>) -> Result<(Table, Option<Snapshot>)> {
    trace.get().table.get_or_insert_with(|| TableId::Iceberg(key.to_owned()));
    let table = open(&lab.catalog, &lab.env.store, key)?;
    let snapshot = match moment {
        None => table.metadata.current(),
        Some(Moment::Version(id)) => Some(table.metadata.as_of_id(id)?),
        Some(Moment::Timestamp(instant)) => Some(table.metadata.as_of_time(instant)?),
    };
    let snapshot = snapshot.cloned();
    Ok((table, snapshot))
}

pub fn rows(lab: &State, trace: &SharedTrace, key: &str, moment: Option<Moment>) -> Result<Arc<dyn Source>> {
    let (table, snapshot) = open_at(lab, trace, key, moment)?;
    let files = Table::files(&lab.env.store, snapshot.as_ref())?;
    let version = snapshot.map(|snapshot| snapshot.snapshot_id.unsigned_abs());
    trace.get().versions_read.extend(version);
    let report = ScanReport {
        table: lab.catalog.short_name(key),
        version: version.unwrap_or(0),
        files_opened: files.len() as u64,
        bytes_opened: files.iter().map(|file| file.size.unsigned_abs()).fold(0, u64::saturating_add),
        ..ScanReport::default()
    };
    Ok(Arc::new(Rows { store: lab.env.store.clone(), table, files, report, trace: trace.clone() }))
}

/// For a name such as `orders.snapshots`, where `orders` is an Iceberg table.
pub fn metadata_table(
    lab: &State,
    trace: &SharedTrace,
    name: &Name,
    moment: Option<Moment>,
) -> Result<Option<RecordBatch>> {
    let mut owner = name.clone();
    let kind = owner.parts.pop().unwrap_or_default().to_lowercase();
    if !METADATA_TABLES.contains(&kind.as_str()) || lab.catalog.find(name).is_ok() {
        return Ok(None);
    }
    let Ok(Found::Iceberg { key }) = lab.catalog.find(&owner) else { return Ok(None) };
    let (table, snapshot) = open_at(lab, trace, &key, moment)?;
    match kind.as_str() {
        "snapshots" => snapshots(&table).map(Some),
        "files" | "data_files" => files(&Table::files(&lab.env.store, snapshot.as_ref())?).map(Some),
        _ => Err(Error::unsupported(format!("Iceberg's metadata table {kind}")).help("It has snapshots and files.")),
    }
}

fn snapshots(table: &Table) -> Result<RecordBatch> {
    let columns = [
        ("committed_at", types::timestamp()),
        ("snapshot_id", Int64),
        ("parent_id", Int64),
        ("operation", Utf8),
        ("manifest_list", Utf8),
        ("summary", types::map(Utf8, Utf8)),
    ];
    let row = |it: &Snapshot| {
        let mut summary = it.summary.clone();
        let (at, list) = (rows::instant(it.timestamp_ms), path::normalize(&it.manifest_list));
        json!([at, it.snapshot_id, it.parent_snapshot_id, summary.remove("operation"), list, summary])
    };
    rows::build(&columns, table.metadata.snapshots.iter().map(row))
}

fn files(files: &[DataFile]) -> Result<RecordBatch> {
    let columns = [
        ("content", Int32),
        ("file_path", Utf8),
        ("file_format", Utf8),
        ("spec_id", Int32),
        ("record_count", Int64),
        ("file_size_in_bytes", Int64),
    ];
    rows::build(&columns, files.iter().map(|it| json!([0, path::normalize(&it.uri), "PARQUET", 0, it.rows, it.size])))
}

impl Source for Rows {
    fn schema(&self) -> SchemaRef {
        self.table.schema.arrow()
    }

    fn row_count(&self) -> Option<u64> {
        None
    }

    /// The manifests hold no column statistics, so no file can be skipped.
    fn scan(&self, columns: &[usize], _: Option<ExpressionRef>, _: Option<usize>) -> Result<Vec<RecordBatch>> {
        let mut trace = self.trace.get();
        trace.files_weighed.extend(self.files.iter().map(|file| (path::normalize(&file.uri), true)));
        // A table with no snapshot has no version to read.
        trace.scans.extend(self.table.metadata.current().map(|_| self.report.clone()));
        let read = |file: &DataFile| {
            let read = |stored: &[usize]| self.table.read(&self.store, file, stored);
            with_file_metadata(&self.store, &path::normalize(&file.uri), columns, self.table.schema.fields.len(), read)
        };
        self.files.iter().map(read).collect()
    }

    fn has_file_metadata(&self) -> bool {
        true
    }
}
