//! What binding takes from outside the statement.

use std::cell::Cell;

use crate::{
    sql::{catalog::Catalog, definitions::Definitions},
    time::Millis,
};

pub struct Surroundings<'a> {
    pub catalog: &'a dyn Catalog,
    pub definitions: Option<&'a dyn Definitions>,
    pub now: Millis,
    pub seed: Cell<u64>,
}

impl Surroundings<'_> {
    /// A different seed for each use of a random function.
    pub fn next_seed(&self) -> u64 {
        self.seed.replace(self.seed.get().wrapping_add(0x9E37_79B9_7F4A_7C15))
    }
}
