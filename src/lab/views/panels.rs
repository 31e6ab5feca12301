//! The page's panels. Each request asks for only what is on screen.

use std::sync::Arc;

use arrow::{array::RecordBatch, compute::concat_batches, datatypes::DataType};
use serde_json::json;

use super::{
    actions,
    files::{Facts, Folder},
    index::{Index, IndexCache},
    retention,
};
use crate::{
    Error, Result,
    columnar::ParquetFile,
    delta::{
        Table,
        data::{deletion_vector, scan},
        log,
        metadata::properties::DEFAULT_FILE_RETENTION,
    },
    lab::{
        iceberg, redshift,
        rows::{self, slice},
        state::{State, TableId},
    },
    storage::reading,
    view::{FileKind, FileState, Grid, Panel, PanelRequest, Slice, Window},
};

/// The part of a list that a window reaches when it counts back from the end.
fn from_end<T>(all: &[T], window: Window) -> &[T] {
    let end = all.len().saturating_sub(window.skip);
    &all[end.saturating_sub(window.take)..end]
}

pub fn panel(lab: &State, cache: &IndexCache, table: &TableId, request: &PanelRequest) -> Result<Panel> {
    match (table, request) {
        (TableId::Delta(root), _) => of_delta(lab, cache, root, request),
        (TableId::Iceberg(key), PanelRequest::Tree { reached, loose }) => {
            iceberg::views::tree(lab, key, *reached, *loose).map(Panel::Tree)
        }
        (TableId::Iceberg(key), PanelRequest::File { path, window }) => iceberg::views::file(lab, key, path, *window),
        (TableId::Redshift(key), PanelRequest::Blocks { window }) => {
            redshift::views::blocks(lab, key, *window).map(Panel::Blocks)
        }
        (TableId::Redshift(key), PanelRequest::Block { number, window }) => {
            redshift::views::block_rows(lab, key, *number, *window).map(Panel::Block)
        }
        _ => Err(Error::unsupported("that view of this kind of table")),
    }
}

fn of_delta(lab: &State, cache: &IndexCache, root: &str, request: &PanelRequest) -> Result<Panel> {
    let table = lab
        .tables
        .get(root)
        .ok_or_else(|| Error::new("DELTA_MISSING_DELTA_TABLE", format!("{root} is not a Delta table.")))?;
    let chosen = |version: &Option<u64>| version.or(table.listing.latest()).unwrap_or(0);
    let (index, folder) = (&cache.of(lab, table), Folder::new(lab, table));
    let readability = index.readability(lab, table);
    Ok(match request {
        PanelRequest::Timeline { versions, files } => timeline(lab, index, table, *versions, *files),
        PanelRequest::Files { window } => {
            let mut all: Vec<&Facts> = index.files.iter().collect();
            all.retain(|facts| facts.state != FileState::Deleted || lab.just_deleted.contains(&*facts.path));
            Panel::Files(slice(&all, *window, |facts| folder.view(facts)))
        }
        PanelRequest::History { window } => {
            Panel::History(slice(&readability.all().rev().collect::<Vec<_>>(), *window, |version| {
                readability.view(*version)
            }))
        }
        PanelRequest::Log { version, window } => {
            let version = chosen(version);
            let actions = match table.listing.commits.contains_key(&version) {
                true => actions::annotate(&lab.env.store, root, version, *window),
                false => Err(Error::new("LAB_COMMIT_MISSING", readability.view(version).why)),
            };
            Panel::Log { version, path: log::commit_file(root, version), actions }
        }
        PanelRequest::Rows { version, window } => {
            Panel::Rows { version: chosen(version), rows: rows_at(lab, table, chosen(version), *window) }
        }
        PanelRequest::File { path, window } => {
            let indexed = index.files.iter().find(|facts| *facts.path == **path).cloned();
            let facts = indexed.unwrap_or_else(|| folder.facts(&Arc::from(path.as_str())));
            Panel::File {
                file: folder.view(&facts),
                content: content(lab, &facts).map(|rows| rows::grid(&rows, *window)),
            }
        }
        PanelRequest::Retention { retention, window } => {
            Panel::Retention(retention::report(lab, index, table, *retention, *window)?)
        }
        PanelRequest::Tree { .. } | PanelRequest::Blocks { .. } | PanelRequest::Block { .. } => {
            return Err(Error::unsupported("that view of a Delta table"));
        }
    })
}

fn timeline(lab: &State, index: &Index, table: &Table, versions: Window, files: Window) -> Panel {
    let (folder, readability) = (Folder::new(lab, table), index.readability(lab, table));
    let all_versions: Vec<u64> = readability.all().collect();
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
            items: shown.iter().map(|version| readability.view(*version)).collect(),
            total: all_versions.len(),
        },
        files: Slice {
            items: from_end(&all_files, files).iter().map(|facts| folder.view(facts)).collect(),
            total: all_files.len(),
        },
        cutoff: lab.env.now.saturating_sub(retention),
    }
}

/// Opens only the files that the window reaches into.
fn rows_at(lab: &State, table: &Table, version: u64, window: Window) -> Result<Grid> {
    let snapshot = table.as_of_version(&lab.env, i64::try_from(version).unwrap_or(i64::MAX))?;
    snapshot.protocol.check_readable(&table.root)?;
    let (mut total, mut passed, mut batches) = (0, 0, Vec::new());
    for file in scan::require_present(&lab.env.store, &snapshot, snapshot.files(), false)? {
        match file.rows() {
            Some(rows) if batches.is_empty() && total + rows <= window.skip as u64 => {
                (total, passed) = (total + rows, passed + rows)
            }
            Some(rows) if total >= window.skip.saturating_add(window.take) as u64 => total += rows,
            _ => {
                let rows = scan::read(&lab.env.store, &snapshot, &file)?.rows;
                total += rows.num_rows() as u64;
                batches.push(rows);
            }
        }
    }
    let rows = concat_batches(&snapshot.schema.arrow(), &batches)?;
    Ok(Grid { total_rows: total, ..rows::grid(&rows, Window { skip: window.skip - passed as usize, ..window }) })
}

/// A file as it is stored: deleted rows, physical column names and all.
fn content(lab: &State, facts: &Facts) -> Result<RecordBatch> {
    let bytes = reading::content(&lab.env.store, &facts.path)?;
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
