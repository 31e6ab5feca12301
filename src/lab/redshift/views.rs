//! A table's blocks, for the page and for `lab.blocks`.

use std::sync::Arc;

use arrow::{
    array::{ArrayRef, RecordBatch, StringArray},
    datatypes::DataType::{Int64, Utf8},
};
use serde_json::json;

use super::sources::block_name;
use crate::{
    Result,
    lab::{rows, state::State},
    redshift::{Block, Table, zones},
    view::{BlockView, BlocksView, Grid, Slice, Window, Zone},
    words::{self, count},
};

fn block_views(lab: &State, key: &str, table: &Table, blocks: &[Block]) -> Result<Vec<BlockView>> {
    let view = |block: &Block| BlockView {
        number: block.number,
        is_sorted: block.is_sorted,
        marks: table.marks()[block.rows.clone()].to_vec(),
        zones: Vec::new(),
        scanned: lab.just_read.get(&block_name(key, block)).copied(),
    };
    let mut views: Vec<BlockView> = blocks.iter().map(view).collect();
    for at in if table.key.columns.is_empty() { &[0] } else { table.key.columns.as_slice() } {
        let (column, values) = (&table.schema.fields[*at].name, table.rows().column(*at));
        let text = |row| rows::to_text(rows::to_json(values, row)).unwrap_or_default().chars().take(40).collect();
        for (view, extremes) in views.iter_mut().zip(zones::extremes(values, blocks)?) {
            let range = extremes.map(|(least, greatest)| (text(least), text(greatest)));
            view.zones.push(Zone { column: column.clone(), range });
        }
    }
    Ok(views)
}

pub fn blocks(lab: &State, key: &str, window: Window) -> Result<BlocksView> {
    let table = lab.cluster.table(key)?;
    let all = table.blocks();
    let shown: Vec<Block> = all.iter().skip(window.skip).take(window.take).cloned().collect();
    let mut tiles = vec![
        (count(all.len(), "block"), "on disk"),
        (format!("{} of {}", table.marked_rows(), table.rows().num_rows()), "rows are marked as deleted"),
    ];
    tiles.extend(table.unsorted_percent().map(|percent| (format!("{percent:.1}%"), "unsorted")));
    tiles.extend(table.skew()?.into_iter().reduce(f64::max).map(|skew| (format!("{skew:.2}"), "interleaved skew")));
    let names: Vec<&str> = table.key.columns.iter().map(|at| table.schema.fields[*at].name.as_str()).collect();
    let kind = if table.key.is_interleaved { "Interleaved" } else { "Compound" };
    Ok(BlocksView {
        tiles: tiles.into_iter().map(|(figure, caption)| (figure, caption.to_owned())).collect(),
        key: match names.is_empty() {
            true => "No sort key.".to_owned(),
            false => format!("{kind} sort key: {}.", words::list(&names, 8)),
        },
        block_rows: table.block_rows,
        blocks: Slice { items: block_views(lab, key, table, &shown)?, total: all.len() },
    })
}

/// One block as it lies on disk, marked rows and all. A block that is not there has no rows.
pub fn block_rows(lab: &State, key: &str, number: usize, window: Window) -> Result<Grid> {
    let table = lab.cluster.table(key)?;
    let range = table.blocks().get(number).map_or(0..0, |block| block.rows.clone());
    let marks = table.marks()[range.clone()].iter().map(|marked| if *marked { "deleted" } else { "" });
    let marks: ArrayRef = Arc::new(StringArray::from_iter_values(marks));
    let stored = table.rows().slice(range.start, range.len());
    let columns = table.schema.names().into_iter().zip(stored.columns().iter().cloned());
    Ok(rows::grid(&RecordBatch::try_from_iter([("(mark)", marks)].into_iter().chain(columns))?, window))
}

/// `lab.blocks`.
pub fn block_list(lab: &State) -> Result<RecordBatch> {
    let columns = [
        ("table_name", Utf8),
        ("block", Int64),
        ("region", Utf8),
        ("num_rows", Int64),
        ("marked_rows", Int64),
        ("min_key", Utf8),
        ("max_key", Utf8),
    ];
    let (cluster, mut lines) = (&lab.cluster, Vec::new());
    for (key, table) in &cluster.tables {
        lines.extend(block_views(lab, key, table, &table.blocks())?.into_iter().map(|block| {
            let (least, greatest) = block.zones.into_iter().next().and_then(|zone| zone.range).unzip();
            let region = if block.is_sorted { "sorted" } else { "unsorted" };
            let marked = block.marks.iter().filter(|marked| **marked).count();
            json!([cluster.short_name(key), block.number, region, block.marks.len(), marked, least, greatest])
        }));
    }
    rows::build(&columns, lines)
}
