//! One version of a Delta table, as a query reads it.

use std::sync::Arc;

use arrow::{
    array::{ArrayRef, Int64Array, RecordBatch, StringArray, StructArray, TimestampMicrosecondArray},
    datatypes::{Field, Schema, SchemaRef},
};

use super::Reader;
use crate::{
    Error, Result,
    columnar::{self, expression::ExpressionRef, types},
    delta::{
        Snapshot,
        data::{scan, skipping},
    },
    env::Env,
    lab::{rows, work::SharedTrace},
    sql::catalog::Source,
    storage::{Store, path, reading},
    words,
};

pub struct DeltaSource {
    env: Env,
    name: String,
    snapshot: Snapshot,
    trace: SharedTrace,
}

impl DeltaSource {
    pub fn new(reader: &Reader, snapshot: Snapshot) -> Result<Self> {
        let name = reader.lab.catalog.name_of(&snapshot.root);
        snapshot.protocol.check_readable(&snapshot.root)?;
        if snapshot.schema.fields.is_empty() {
            return Err(Error::new("DELTA_READ_TABLE_WITHOUT_COLUMNS", format!("{name} has no columns to read."))
                .help("Give it some with ALTER TABLE … ADD COLUMNS."));
        }
        Ok(Self { env: reader.lab.env.clone(), name, snapshot, trace: reader.trace.clone() })
    }
}

impl Source for DeltaSource {
    fn schema(&self) -> SchemaRef {
        self.snapshot.schema.arrow()
    }

    fn row_count(&self) -> Option<u64> {
        let count = self.snapshot.row_count()?;
        let files = self.snapshot.files();
        let absent = scan::missing(&self.env.store, &self.snapshot, &files);
        if !absent.is_empty() {
            self.trace.note(format!(
                "A plain count(*) is answered from the log, and opens no file. It proves nothing here: this version \
                 needs {}",
                reading::describe_missing(&self.env.store, &absent)
            ));
        }
        self.trace.record_scan(&self.name, &self.snapshot, &skipping::Selection { needed: Vec::new(), skipped: files });
        Some(count)
    }

    fn scan(&self, columns: &[usize], filter: Option<ExpressionRef>, limit: Option<usize>) -> Result<Vec<RecordBatch>> {
        let Env { store, options, .. } = &self.env;
        let mut selection = skipping::select(&self.snapshot, filter.as_deref(), options.data_skipping)?;
        if let Some(limit) = limit.filter(|_| filter.is_none()) {
            let mut rows = 0;
            let enough = selection.needed.iter().position(|file| {
                rows += file.rows().unwrap_or(0);
                rows >= limit as u64
            });
            selection.skipped.extend(enough.map(|last| selection.needed.split_off(last + 1)).unwrap_or_default());
        }
        let wanted = selection.needed.len();
        selection.needed =
            scan::require_present(store, &self.snapshot, selection.needed, options.ignore_missing_files)?;
        if selection.needed.len() < wanted {
            let missing = words::count(wanted - selection.needed.len(), "missing file");
            self.trace.note(format!("ignoreMissingFiles is on, so this result silently lacks the rows of {missing}."));
        }
        self.trace.record_scan(&self.name, &self.snapshot, &selection);
        let width = self.snapshot.schema.fields.len();
        let read = |file| {
            let read = |stored: &[usize]| Ok(scan::read_columns(store, &self.snapshot, file, stored)?.rows);
            with_file_metadata(store, &self.snapshot.locate(&file.path), columns, width, read)
        };
        selection.needed.iter().map(read).collect()
    }

    fn has_file_metadata(&self) -> bool {
        true
    }
}

/// Reads the columns that a file stores, and puts `_metadata` wherever position `width` is asked for.
pub fn with_file_metadata(
    store: &Store,
    path: &str,
    columns: &[usize],
    width: usize,
    read: impl FnOnce(&[usize]) -> Result<RecordBatch>,
) -> Result<RecordBatch> {
    let rows = read(&columns.iter().copied().filter(|&at| at < width).collect::<Vec<_>>())?;
    let Some(place) = columns.iter().position(|&at| at >= width) else { return Ok(rows) };
    let count = rows.num_rows();
    let (size, modified) =
        store.get(path).map(|file| (file.size as i64, rows::instant(file.modified))).unwrap_or_default();
    let facts: [(&str, ArrayRef); 4] = [
        ("file_path", Arc::new(StringArray::new_repeated(path, count))),
        ("file_name", Arc::new(StringArray::new_repeated(path::name(path), count))),
        ("file_size", Arc::new(Int64Array::from_value(size, count))),
        (
            "file_modification_time",
            Arc::new(TimestampMicrosecondArray::from_value(modified, count).with_timezone(types::UTC)),
        ),
    ];
    let field = |name: &str, values: &ArrayRef| Arc::new(Field::new(name, values.data_type().clone(), true));
    let metadata: ArrayRef =
        Arc::new(StructArray::from(facts.map(|(name, values)| (field(name, &values), values)).to_vec()));
    let (mut fields, mut values) = (rows.schema_ref().fields().to_vec(), rows.columns().to_vec());
    fields.insert(place, field("_metadata", &metadata));
    values.insert(place, metadata);
    columnar::batch(Arc::new(Schema::new(fields)), values, count)
}
