//! The page's copy of the lab, from which a new worker carries on after Stop or a crash.

use std::collections::BTreeMap;

use crate::view::{Changes, SavedFile};

/// Every `Changes` so far, folded into one: it grows with the lab, not with the number of statements.
#[derive(Debug, Default)]
pub struct Journal {
    files: BTreeMap<String, SavedFile>,
    records: BTreeMap<String, Option<String>>,
}

impl Journal {
    pub fn record(&mut self, changes: Changes) {
        for (path, file) in changes.files {
            match file {
                Some(file) => self.files.insert(path, file),
                None => self.files.remove(&path),
            };
        }
        self.records.extend(changes.records);
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.records().next().is_none()
    }

    pub fn stored_bytes(&self) -> usize {
        self.files.values().filter_map(|file| file.bytes.as_ref()).map(Vec::len).sum()
    }

    pub fn file(&self, path: &str) -> Option<&SavedFile> {
        self.files.get(path)
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.records.get(key)?.as_deref()
    }

    /// In the order of their keys.
    pub fn records(&self) -> impl Iterator<Item = (&str, &str)> {
        self.records.iter().filter_map(|(key, text)| Some((key.as_str(), text.as_deref()?)))
    }

    /// What turns a new lab into the recorded one.
    pub fn saved(&self) -> Changes {
        self.saved_with(|_| true)
    }

    /// The same, with only some of the records.
    pub fn saved_with(&self, is_wanted: impl Fn(&str) -> bool) -> Changes {
        let records = self.records.iter().filter(|(key, _)| is_wanted(key));
        Changes {
            format: Changes::FORMAT,
            files: self.files.iter().map(|(path, file)| (path.clone(), Some(file.clone()))).collect(),
            records: records.map(|(key, text)| (key.clone(), text.clone())).collect(),
        }
    }
}
