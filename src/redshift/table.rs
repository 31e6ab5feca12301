//! A table's rows in the order that they lie on disk, cut into blocks.

use std::{ops::Range, sync::Arc};

use arrow::{
    array::{RecordBatch, UInt32Array},
    compute::{concat_batches, take_record_batch},
};
use serde::{Deserialize, Serialize};

use super::{
    order::{Index, SortKey},
    saved,
};
use crate::{
    Error, Result,
    columnar::{Schema, constraints},
    time::Millis,
    words,
};

/// Marked rows count.
pub const MAX_ROWS: usize = 20_000;
pub const MAX_BYTES: usize = 4_000_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Table {
    pub id: u32,
    pub schema: Arc<Schema>,
    pub key: SortKey,
    pub block_rows: usize,
    #[serde(with = "saved")]
    pub(super) rows: RecordBatch,
    /// For each row, whether it has been deleted.
    pub(super) marked: Vec<bool>,
    /// The number of rows in each block.
    pub(super) lengths: Vec<usize>,
    /// How many of the blocks are the sorted region.
    pub(super) sorted_blocks: usize,
    /// What an interleaved key's values were like when they were last analysed.
    pub(super) index: Option<Index>,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub number: usize,
    pub rows: Range<usize>,
    pub is_sorted: bool,
}

impl Block {
    pub(super) fn row_numbers(&self) -> impl Iterator<Item = u32> + use<> {
        self.rows.start as u32..self.rows.end as u32
    }
}

impl Table {
    pub fn new(id: u32, schema: Schema, key: SortKey, block_rows: usize) -> Self {
        let (rows, schema) = (RecordBatch::new_empty(schema.arrow()), Arc::new(schema));
        Self {
            id,
            schema,
            key,
            block_rows,
            rows,
            marked: Vec::new(),
            lengths: Vec::new(),
            sorted_blocks: 0,
            index: None,
        }
    }

    /// With the marked ones.
    pub fn rows(&self) -> &RecordBatch {
        &self.rows
    }

    pub fn marks(&self) -> &[bool] {
        &self.marked
    }

    pub fn marked_rows(&self) -> usize {
        self.marked.iter().filter(|marked| **marked).count()
    }

    pub fn sorted_rows(&self) -> usize {
        self.lengths.iter().take(self.sorted_blocks).sum()
    }

    /// `None` with no sort key, or no row.
    pub fn unsorted_percent(&self) -> Option<f64> {
        let total = self.rows.num_rows();
        (total > 0 && !self.key.columns.is_empty()).then(|| 100.0 * (total - self.sorted_rows()) as f64 / total as f64)
    }

    pub fn blocks(&self) -> Vec<Block> {
        let mut end = 0;
        let block = |(number, length): (usize, &usize)| {
            end += length;
            Block { number, rows: end - length..end, is_sorted: number < self.sorted_blocks }
        };
        self.lengths.iter().enumerate().map(block).collect()
    }

    /// The numbers of the rows in these blocks that are not marked.
    pub fn visible(&self, blocks: &[Block]) -> Vec<u32> {
        blocks.iter().flat_map(Block::row_numbers).filter(|row| !self.marked[*row as usize]).collect()
    }

    pub fn take(&self, rows: &[u32]) -> Result<RecordBatch> {
        take(&self.rows, rows)
    }

    pub fn mark(&mut self, rows: &[u32]) {
        rows.iter().for_each(|row| self.marked[*row as usize] = true);
    }

    /// A batch is sorted within itself. Only the first into an empty table lands in the sorted region, and this says
    /// whether it did.
    pub fn append(&mut self, batch: &RecordBatch, now: Millis) -> Result<bool> {
        let count = batch.num_rows();
        if self.rows.num_rows() + count > MAX_ROWS {
            return Err(full(words::count(MAX_ROWS, "row")));
        }
        constraints::enforce(&self.schema, &[], batch)?;
        let lands_sorted = self.lengths.is_empty() && !self.key.columns.is_empty() && count > 0;
        if lands_sorted && self.key.is_interleaved {
            self.index = Some(Index::analyse(&self.key, batch, now)?);
        }
        let order = self.key.sort(self.index.as_ref(), batch, (0..count as u32).collect())?;
        self.rows = concat_batches(&self.schema.arrow(), [&self.rows, &take(batch, &order)?])?;
        let sizes = self.rows.columns().iter().map(|column| column.to_data().get_slice_memory_size());
        if sizes.sum::<Result<usize, _>>()? > MAX_BYTES {
            return Err(full(words::size(MAX_BYTES as u64)));
        }
        self.marked.resize(self.rows.num_rows(), false);

        // The last block of the unsorted region is filled before another is begun.
        let has_open_block = self.lengths.len() > self.sorted_blocks;
        let to_place = count + self.lengths.pop_if(|_| has_open_block).unwrap_or(0);
        self.lengths.extend((0..to_place).step_by(self.block_rows).map(|start| self.block_rows.min(to_place - start)));
        if lands_sorted {
            self.sorted_blocks = self.lengths.len();
        }
        Ok(lands_sorted)
    }

    /// Frees every block at once.
    pub fn truncate(&mut self) {
        *self = Self::new(self.id, (*self.schema).clone(), self.key.clone(), self.block_rows);
    }
}

pub(super) fn take(rows: &RecordBatch, numbers: &[u32]) -> Result<RecordBatch> {
    Ok(take_record_batch(rows, &UInt32Array::from(numbers.to_vec()))?)
}

fn full(limit: String) -> Error {
    Error::limit(format!("A table in the Redshift model holds at most {limit}, counting rows marked as deleted."))
        .help("VACUUM … TO 100 PERCENT drops the marked ones.")
}
