//! A lab as [`Changes`]: its files as bytes, and all else as named JSON records. Saved work holds no commands to
//! replay, so it opens the same under a newer engine.

use std::sync::Arc;

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{Lab, settings::Settings, steps::Steps};
use crate::{
    Error, Result,
    rules::Rulebook,
    storage::{File, Ids},
    time::Millis,
    view::{Changes, SavedFile},
};

const STATE: &str = "state";
const CATALOG: &str = "catalog";
const WRITERS: &str = "writers";
const IMPORTS: &str = "imports";
const RUN: &str = "run/";
const DELETION: &str = "deleted";

#[derive(Serialize, Deserialize)]
struct State {
    now: Millis,
    ids: Ids,
    rulebook: Rulebook,
    settings: Settings,
    step_start: usize,
    #[serde(default)]
    steps: Steps,
    focus: Option<Arc<str>>,
}

pub(super) fn json(value: &impl Serialize) -> Option<String> {
    serde_json::to_string(value).ok()
}

pub(super) fn parse<T: DeserializeOwned>(key: &str, text: &str) -> Result<T> {
    serde_json::from_str(text)
        .map_err(|cause| Error::new("LAB_DAMAGED_SAVE", format!("The saved record `{key}` cannot be read: {cause}.")))
}

impl Lab {
    pub fn changes_since(&self, older: &Self) -> Changes {
        let saved = |file: &File| SavedFile {
            modified: file.modified,
            size: file.size,
            bytes: file.bytes.as_ref().map(|bytes| bytes.to_vec()),
        };
        let files = self.env.store.files_changed_since(&older.env.store);
        let files = files.iter().map(|change| (change.path.to_owned(), change.after.map(saved))).collect();

        let (settings, focus) = (self.settings.clone(), self.focus.clone());
        let state = State {
            now: self.env.now,
            ids: self.env.ids,
            rulebook: self.rulebook,
            settings,
            step_start: self.step_start,
            steps: self.steps.clone(),
            focus,
        };
        let mut records = vec![(STATE.to_owned(), json(&state))];
        if self.catalog != older.catalog {
            records.push((CATALOG.to_owned(), json(&self.catalog)));
        }
        if self.writers != older.writers {
            records.push((WRITERS.to_owned(), json(&self.writers)));
        }
        if self.imports != older.imports {
            records.push((IMPORTS.to_owned(), json(&self.imports)));
        }
        records.extend(self.systems.records_since(&older.systems));
        let differs = |&at: &usize| !Arc::ptr_eq(&self.runs[at], &older.runs[at]);
        let shared = (0..self.runs.len().min(older.runs.len())).rev().find(|at| !differs(at)).map_or(0, |at| at + 1);
        let runs = shared..self.runs.len().max(older.runs.len());
        records.extend(runs.map(|at| (format!("{RUN}{at:09}"), self.runs.get(at).and_then(json))));
        for change in self.env.store.deletions_changed_since(&older.env.store) {
            records.push((format!("{DELETION}{}", change.path), change.after.and_then(json)));
        }
        Changes { format: Changes::FORMAT, files, records }
    }

    /// Applies all of the changes, or none.
    pub fn apply(&mut self, changes: &Changes) -> Result<()> {
        if changes.format > Changes::FORMAT {
            let message =
                format!("This work was saved in format {}, by a newer Delta Lab than this one.", changes.format);
            return Err(Error::new("LAB_NEWER_FORMAT", message));
        }
        let mut lab = self.clone();
        for (path, file) in &changes.files {
            match file {
                Some(SavedFile { modified, bytes: Some(bytes), .. }) => {
                    lab.env.store.put(path, File::new(bytes.clone(), *modified))
                }
                Some(SavedFile { modified, size, bytes: None }) => {
                    lab.env.store.put(path, File::stand_in(*size, *modified))
                }
                None => drop(lab.env.store.discard(path)),
            }
        }
        let mut records: Vec<_> = changes.records.iter().collect();
        records.sort_by_key(|(key, _)| key);
        records.into_iter().try_for_each(|(key, text)| lab.apply_record(key, text.as_deref()))?;
        lab.reopen_tables_changed_since(&self.env.store);
        *self = lab;
        Ok(())
    }

    fn apply_record(&mut self, key: &str, text: Option<&str>) -> Result<()> {
        self.systems.apply_record(key, text)?;
        if let Some(path) = key.strip_prefix(DELETION) {
            self.env.store.set_deletion(path, text.map(|text| parse(key, text)).transpose()?);
        } else if let Some(at) = key.strip_prefix(RUN).and_then(|at| at.parse::<usize>().ok()) {
            self.runs.truncate(at.min(self.runs.len()));
            self.runs.extend(text.map(|text| parse(key, text)).transpose()?);
        } else if let Some(text) = text {
            match key {
                CATALOG => self.catalog = parse(key, text)?,
                WRITERS => self.writers = parse(key, text)?,
                IMPORTS => self.imports = parse(key, text)?,
                STATE => {
                    let state: State = parse(key, text)?;
                    (self.env.now, self.env.ids, self.env.options) =
                        (super::commands::clock::check(state.now)?, state.ids, state.settings.options()?);
                    (self.settings, self.step_start, self.focus) = (state.settings, state.step_start, state.focus);
                    self.steps = state.steps;
                    self.set_rulebook(state.rulebook);
                }
                _ => {}
            }
        }
        Ok(())
    }
}
