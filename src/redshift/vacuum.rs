//! VACUUM: two jobs, and one threshold that can excuse either.
//!
//! - **Sort.** The unsorted region is merged into the sorted one, unless n% of the rows are sorted already.
//! - **Reclaim.** Blocks are rewritten without their marked rows, until n% of the rows that remain are unmarked.

use serde::{Deserialize, Serialize};

use super::{Block, Table, order::Index, table::take};
use crate::{Result, time::Millis};

pub const DEFAULT_PERCENT: u8 = 95;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mode {
    Full,
    SortOnly,
    DeleteOnly,
    /// Analyses an interleaved key afresh, and then sorts and reclaims everything.
    Reindex,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Request {
    pub mode: Mode,
    pub percent: u8,
}

#[derive(Clone, Debug)]
pub struct Plan {
    /// The rows of each block afterwards, by their present numbers.
    blocks: Vec<Vec<u32>>,
    sorted_blocks: usize,
    index: Option<Index>,
    pub sorts: bool,
    /// How many of the present blocks it rewrites.
    pub rewritten: usize,
}

pub fn plan(table: &Table, Request { mode, percent }: Request, now: Millis) -> Result<Plan> {
    let is_sorted_enough = table.sorted_rows() * 100 >= usize::from(percent) * table.rows.num_rows();
    let has_key = !table.key.columns.is_empty();
    match mode {
        Mode::Reindex if has_key => {
            let visible = table.take(&table.visible(&table.blocks()))?;
            let analyses = table.key.is_interleaved && visible.num_rows() > 0;
            merge(table, analyses.then(|| Index::analyse(&table.key, &visible, now)).transpose()?, true)
        }
        Mode::Reindex => Ok(reclaim(table, 100)),
        Mode::Full | Mode::SortOnly if has_key && !is_sorted_enough => {
            merge(table, table.index.clone(), mode == Mode::Full)
        }
        Mode::SortOnly => Ok(reclaim(table, 0)),
        Mode::Full | Mode::DeleteOnly => Ok(reclaim(table, percent)),
    }
}

/// The blocks before the first that changes stay as they are, unless the last of them has room to fill.
fn merge(table: &Table, index: Option<Index>, reclaims: bool) -> Result<Plan> {
    let old = table.blocks();
    let rows = if reclaims { table.visible(&old) } else { old.iter().flat_map(Block::row_numbers).collect() };
    let order = table.key.sort(index.as_ref(), &table.rows, rows)?;
    let in_place = order.iter().zip(0..).take_while(|(row, at)| **row == *at).count();
    let mut kept: Vec<&Block> = old.iter().take_while(|block| block.is_sorted && block.rows.end <= in_place).collect();
    kept.pop_if(|last| last.rows.len() < table.block_rows && last.rows.end < order.len());
    let rest = order[kept.last().map_or(0, |last| last.rows.end)..].chunks(table.block_rows).map(<[u32]>::to_vec);
    let blocks: Vec<Vec<u32>> = kept.iter().map(|block| block.row_numbers().collect()).chain(rest).collect();
    let rewritten = old.len() - kept.len();
    Ok(Plan { sorted_blocks: blocks.len(), blocks, index, sorts: true, rewritten })
}

/// The blocks with the most marked rows go first. Neighbours that are both rewritten are packed together.
fn reclaim(table: &Table, percent: u8) -> Plan {
    let old = table.blocks();
    let marked = |block: &Block| table.marked[block.rows.clone()].iter().filter(|marked| **marked).count();
    let mut worst_first: Vec<&Block> = old.iter().collect();
    worst_first.sort_by_cached_key(|block| std::cmp::Reverse(marked(block)));
    let (mut remaining, mut is_chosen) = (table.rows.num_rows(), vec![false; old.len()]);
    let visible = remaining - table.marked_rows();
    for block in worst_first {
        if visible * 100 >= usize::from(percent.min(100)) * remaining {
            break;
        }
        (remaining, is_chosen[block.number]) = (remaining - marked(block), true);
    }

    let rewritten = is_chosen.iter().filter(|chosen| **chosen).count();
    let mut plan = Plan { blocks: Vec::new(), sorted_blocks: 0, index: table.index.clone(), sorts: false, rewritten };
    let are_packed = |left: &Block, right: &Block| {
        is_chosen[left.number] && is_chosen[right.number] && left.is_sorted == right.is_sorted
    };
    for run in old.chunk_by(are_packed) {
        let rows = if is_chosen[run[0].number] { table.visible(run) } else { run[0].row_numbers().collect() };
        plan.blocks.extend(rows.chunks(table.block_rows).map(<[u32]>::to_vec));
        if run[0].is_sorted {
            plan.sorted_blocks = plan.blocks.len();
        }
    }
    plan
}

pub fn apply(table: &Table, plan: &Plan) -> Result<Table> {
    let order = plan.blocks.concat();
    Ok(Table {
        rows: take(&table.rows, &order)?,
        marked: order.iter().map(|row| table.marked[*row as usize]).collect(),
        lengths: plan.blocks.iter().map(Vec::len).collect(),
        sorted_blocks: plan.sorted_blocks,
        index: plan.index.clone(),
        ..table.clone()
    })
}
