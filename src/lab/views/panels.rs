//! The page's panels. Each request asks for only what is on screen.

use std::sync::Arc;

use arrow::{array::RecordBatch, compute::concat_batches, datatypes::DataType};
use serde_json::json;

use super::{
    actions,
    files::{Facts, Folder},
    runs_of,
};
use crate::{
    Error, Result,
    columnar::parquet_file::ParquetFile,
    delta::{
        Table,
        data::{deletion_vector, scan},
        log,
        metadata::properties::{DEFAULT_FILE_RETENTION, DEFAULT_LOG_RETENTION},
    },
    lab::{Lab, rows, systems::split_root},
    storage::reading,
    view::{
        FileKind, FileState, Grid, Overview, Panel, PanelRequest, Slice, TableEntry, TableSummary, Totals,
        WaitingWriter, Window,
    },
};

pub fn slice<T, V>(all: &[T], window: Window, view: impl Fn(&T) -> V) -> Slice<V> {
    Slice { items: all.iter().skip(window.skip).take(window.take).map(view).collect(), total: all.len() }
}

/// The part of a list that a window reaches when it counts back from the end.
fn from_end<T>(all: &[T], window: Window) -> &[T] {
    let end = all.len().saturating_sub(window.skip);
    &all[end.saturating_sub(window.take)..end]
}

impl Lab {
    pub fn overview(&self, root: Option<&str>) -> Overview {
        let known = |root: &str| self.tables.get(root);
        let chosen =
            root.and_then(known).or_else(|| known(self.focus.as_deref()?)).or_else(|| self.tables.values().next());
        let entry = |table: &Table| TableEntry {
            root: table.root.to_string(),
            name: self.catalog.name_of(&table.root),
            columns: table.latest().iter().flat_map(|latest| latest.schema.names()).map(str::to_owned).collect(),
        };
        let writers = self.writers.iter().map(|(name, writer)| WaitingWriter {
            name: name.clone(),
            statement: writer.statement.clone(),
            root: writer.root.to_string(),
            read_version: writer.proposal.read_version.unwrap_or(0),
            files_written: writer.files.len() as u64,
            progress: None,
        });
        let systems = self.systems_overview(root);
        Overview {
            now: self.env.now,
            rulebook: self.rulebook,
            tables: self.tables.values().map(entry).collect(),
            table: chosen.filter(|_| systems.shown.is_none()).map(|table| self.summarize(table)),
            settings: self.settings.0.clone().into_iter().collect(),
            writers: writers.chain(self.waiting_beside_delta()).collect(),
            systems,
        }
    }

    fn summarize(&self, table: &Table) -> TableSummary {
        let index = self.index_of(table);
        let (files, standing) = (&index.files, index.standing(self, table));
        let total = |counts: fn(&Facts) -> bool| {
            let counted = files.iter().filter(|facts| facts.is_stored() && counts(facts));
            counted.fold(Totals::default(), |total, facts| Totals {
                files: total.files + 1,
                bytes: total.bytes.saturating_add(facts.size),
            })
        };
        let latest_version = table.listing.latest().unwrap_or(0);
        let current = standing.view(latest_version);
        TableSummary {
            root: table.root.to_string(),
            name: self.catalog.name_of(&table.root),
            latest_version,
            live: total(|facts| facts.state == FileState::Live),
            stored: total(|facts| facts.kind != FileKind::Log),
            log: total(|facts| facts.kind == FileKind::Log),
            readable: runs_of(standing.readable()),
            file_retention: table.latest().map_or(DEFAULT_FILE_RETENTION, |latest| latest.metadata.file_retention()),
            log_retention: table.latest().map_or(DEFAULT_LOG_RETENTION, |latest| latest.metadata.log_retention()),
            broken: (!current.readable).then_some(current.why),
            origin: self.imports.get(&table.root).copied(),
        }
    }

    pub fn panel(&self, root: &str, request: &PanelRequest) -> Result<Panel> {
        if let Some((system, key)) = split_root(root) {
            return self.system_panel(system, key, request);
        }
        let table = self
            .tables
            .get(root)
            .ok_or_else(|| Error::new("DELTA_MISSING_DELTA_TABLE", format!("{root} is not a Delta table.")))?;
        let chosen = |version: &Option<u64>| version.or(table.listing.latest()).unwrap_or(0);
        let (index, folder) = (self.index_of(table), Folder::new(self, table));
        let standing = index.standing(self, table);
        Ok(match request {
            PanelRequest::Timeline { versions, files } => self.timeline(table, *versions, *files),
            PanelRequest::Files { window } => {
                let mut all: Vec<&Facts> = index.files.iter().collect();
                all.retain(|facts| facts.state != FileState::Deleted || self.just_deleted.contains(&*facts.path));
                Panel::Files(slice(&all, *window, |facts| folder.view(facts)))
            }
            PanelRequest::History { window } => {
                Panel::History(slice(&standing.all().rev().collect::<Vec<_>>(), *window, |version| {
                    standing.view(*version)
                }))
            }
            PanelRequest::Log { version, window } => {
                let version = chosen(version);
                let actions = match table.listing.commits.contains_key(&version) {
                    true => actions::annotate(&self.env.store, root, version, *window),
                    false => Err(Error::new("LAB_COMMIT_MISSING", standing.view(version).why)),
                };
                Panel::Log { version, path: log::commit_file(root, version), actions }
            }
            PanelRequest::Rows { version, window } => {
                Panel::Rows { version: chosen(version), rows: self.rows_at(table, chosen(version), *window) }
            }
            PanelRequest::File { path, window } => {
                let indexed = index.files.iter().find(|facts| *facts.path == **path).cloned();
                let facts = indexed.unwrap_or_else(|| folder.facts(&Arc::from(path.as_str())));
                Panel::File {
                    file: folder.view(&facts),
                    content: self.content(&facts).map(|rows| rows::grid(&rows, *window)),
                }
            }
            PanelRequest::Retention { retention, window } => {
                Panel::Retention(self.retention_report(table, *retention, *window)?)
            }
            PanelRequest::Tree { .. } | PanelRequest::Blocks { .. } | PanelRequest::Block { .. } => {
                return Err(Error::unsupported("that view of a Delta table"));
            }
        })
    }

    fn timeline(&self, table: &Table, versions: Window, files: Window) -> Panel {
        let (index, folder) = (self.index_of(table), Folder::new(self, table));
        let standing = index.standing(self, table);
        let all_versions: Vec<u64> = standing.all().collect();
        let shown = from_end(&all_versions, versions);
        let (first, last) = (shown.first().copied().unwrap_or(0), shown.last().copied().unwrap_or(0));
        let mut all_files: Vec<&Facts> = index.oldest_first().collect();
        all_files.retain(|facts| match &facts.record {
            Some(record) => {
                record.first_named <= last && (record.last_named >= first || facts.is_stored() || record.is_live())
            }
            None => !matches!(facts.state, FileState::Hidden) && facts.kind != FileKind::Log,
        });
        let retention = table.latest().map_or(DEFAULT_FILE_RETENTION, |latest| latest.metadata.file_retention());
        Panel::Timeline {
            versions: Slice {
                items: shown.iter().map(|version| standing.view(*version)).collect(),
                total: all_versions.len(),
            },
            files: Slice {
                items: from_end(&all_files, files).iter().map(|facts| folder.view(facts)).collect(),
                total: all_files.len(),
            },
            cutoff: self.env.now.saturating_sub(retention),
        }
    }

    /// Opens only the files that the window reaches into.
    fn rows_at(&self, table: &Table, version: u64, window: Window) -> Result<Grid> {
        let snapshot = table.as_of_version(&self.env, i64::try_from(version).unwrap_or(i64::MAX))?;
        snapshot.protocol.check_readable(&table.root)?;
        let (mut total, mut passed, mut batches) = (0, 0, Vec::new());
        for file in scan::require_present(&self.env.store, &snapshot, snapshot.files(), false)? {
            match file.rows() {
                Some(rows) if batches.is_empty() && total + rows <= window.skip as u64 => {
                    (total, passed) = (total + rows, passed + rows)
                }
                Some(rows) if total >= window.skip.saturating_add(window.take) as u64 => total += rows,
                _ => {
                    let rows = scan::read(&self.env.store, &snapshot, &file)?.rows;
                    total += rows.num_rows() as u64;
                    batches.push(rows);
                }
            }
        }
        let rows = concat_batches(&snapshot.schema.arrow(), &batches)?;
        Ok(Grid { total_rows: total, ..rows::grid(&rows, Window { skip: window.skip - passed as usize, ..window }) })
    }

    /// A file as it is stored: deleted rows, physical column names and all.
    fn content(&self, facts: &Facts) -> Result<RecordBatch> {
        let bytes = reading::content(&self.env.store, &facts.path)?;
        if facts.kind == FileKind::DeletionVector {
            let bitmaps = deletion_vector::read_file(&bytes);
            let rows = (1..)
                .zip(&bitmaps)
                .flat_map(|(vector, bitmap)| bitmap.iter().take(10_000).map(move |row| json!([vector, row])));
            return rows::build(&[("vector", DataType::Int64), ("deleted_row_number", DataType::Int64)], rows);
        }
        match bytes.starts_with(b"PAR1") {
            true => ParquetFile::open(&facts.path, bytes)?.read_all(),
            false => rows::texts(&["line"], String::from_utf8_lossy(&bytes).lines().map(|line| json!([line]))),
        }
    }
}
