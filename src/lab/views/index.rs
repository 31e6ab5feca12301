//! One table's facts, worked out once for each state of the lab, so that turning a page costs only that page.

use std::sync::{Arc, Mutex, PoisonError};

use super::{
    files::{Facts, Folder},
    versions::{Readability, Verdicts},
};
use crate::{delta::Table, lab::state::State};

#[derive(Debug)]
pub struct Index {
    /// The lab that it is true of.
    basis: State,
    root: Arc<str>,
    /// By path, with the log last.
    pub files: Vec<Facts>,
    /// Positions in `files`, in the order that the log first named them.
    by_age: Vec<usize>,
    verdicts: Arc<Verdicts>,
}

/// Holds the index that was used last. A lab's copies share it, so it is checked before each use.
#[derive(Clone, Debug, Default)]
pub struct IndexCache(Arc<Mutex<Option<Arc<Index>>>>);

impl Index {
    fn new(lab: &State, table: &Table) -> Self {
        let files = Folder::new(lab, table).all();
        let mut by_age: Vec<usize> = (0..files.len()).collect();
        by_age.sort_by_cached_key(|&at| {
            (files[at].record.as_ref().map_or(u64::MAX, |record| record.first_named), files[at].modified)
        });
        let basis = lab.clone();
        Self { basis, root: table.root.clone(), files, by_age, verdicts: Readability::new(lab, table).verdicts }
    }

    /// Persistent maps that share their nodes compare at once.
    fn is_of(&self, lab: &State, table: &Table) -> bool {
        let (then, now) = (&self.basis.env, &lab.env);
        self.root == table.root
            && (then.now, then.rules, &then.options) == (now.now, now.rules, &now.options)
            && then.store == now.store
            && self.basis.waiting == lab.waiting
            && Arc::ptr_eq(&self.basis.just_deleted, &lab.just_deleted)
    }

    pub fn oldest_first(&self) -> impl Iterator<Item = &Facts> {
        self.by_age.iter().map(|at| &self.files[*at])
    }

    pub fn readability<'a>(&self, lab: &'a State, table: &'a Table) -> Readability<'a> {
        Readability::knowing(lab, table, self.verdicts.clone())
    }
}

impl IndexCache {
    pub(super) fn of(&self, lab: &State, table: &Table) -> Arc<Index> {
        let mut cached = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let current = cached.take().filter(|index| index.is_of(lab, table));
        cached.insert(current.unwrap_or_else(|| Arc::new(Index::new(lab, table)))).clone()
    }
}
