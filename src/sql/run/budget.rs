//! What one query may still use. A step measures each result that it keeps while it works on another.

use std::cell::Cell;

use arrow::array::{ArrayRef, RecordBatch};

use crate::{
    Result,
    sql::{limits, values::size},
};

#[derive(Default)]
pub struct Budget {
    work: Cell<usize>,
    held: Cell<usize>,
}

impl Budget {
    pub fn spend(&self, rows: usize) -> Result<()> {
        self.work.set(self.work.get().saturating_add(rows));
        limits::check(self.work.get(), limits::WORK, "rows of work in one query")
    }

    /// For memory that stays in use until the query ends.
    pub fn keep(&self, bytes: usize) -> Result<()> {
        self.held.set(self.held.get().saturating_add(bytes));
        limits::check_held_bytes(self.held.get())
    }

    /// For memory that stays in use until the result of this is dropped.
    pub fn hold(&self, bytes: usize) -> Result<Held<'_>> {
        let mut held = Held { budget: self, bytes: 0 };
        held.add(bytes).map(|()| held)
    }

    /// Collects the arrays of one step, and stops as soon as they are too much.
    pub fn collect(&self, arrays: impl Iterator<Item = Result<ArrayRef>>) -> Result<Vec<ArrayRef>> {
        let mut held = self.hold(0)?;
        arrays.map(|array| held.part_of_step(array?)).collect()
    }
}

pub struct Held<'a> {
    budget: &'a Budget,
    bytes: usize,
}

impl Held<'_> {
    pub fn add(&mut self, bytes: usize) -> Result<()> {
        self.bytes = self.bytes.saturating_add(bytes);
        self.budget.keep(bytes)
    }

    /// Adds to the result of one step, which has a limit of its own.
    pub fn add_to_step(&mut self, bytes: usize) -> Result<()> {
        self.add(bytes).and_then(|()| limits::check_step_bytes(self.bytes))
    }

    pub fn part_of_step(&mut self, array: ArrayRef) -> Result<ArrayRef> {
        self.add_to_step(size::of(&array)).map(|()| array)
    }
}

impl Drop for Held<'_> {
    fn drop(&mut self) {
        self.budget.held.set(self.budget.held.get().saturating_sub(self.bytes));
    }
}

pub fn batch_size(rows: &RecordBatch) -> usize {
    rows.columns().iter().map(|column| size::of(column)).fold(0, usize::saturating_add)
}
