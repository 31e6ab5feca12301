//! Python sees storage as a real folder. These carry changes between the two, with contents laid end to end.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::json;

use super::wire::Reply;
use crate::{
    Error, Result,
    env::Env,
    lab::state::State,
    storage::{Cause, File, Store, path},
    time::Millis,
};

#[derive(Deserialize)]
pub struct Change {
    path: String,
    /// `None` if the file is gone.
    size: Option<usize>,
    /// `None` if it was written just now.
    modified: Option<Millis>,
}

/// What the folder lacks. A stand-in shows as an empty file.
pub fn catch_up(store: &Store, mirrored: &mut Store) -> Reply {
    let (mut changes, mut bytes) = (Vec::new(), Vec::new());
    for change in store.files_changed_since(mirrored) {
        let content = change.after.map(|file| file.bytes.as_deref().unwrap_or_default());
        let modified = change.after.map(|file| file.modified);
        changes.push(json!({"path": change.path, "size": content.map(<[u8]>::len), "modified": modified}));
        bytes.extend_from_slice(content.unwrap_or_default());
    }
    *mirrored = store.clone();
    Reply { value: changes.into(), bytes, rows: None }
}

/// Marks what Python changed as unlike any stored file. The next catch-up then gives it the lab's time, or puts it
/// back if storage refused it.
pub fn acknowledge(changes: &[Change], mirrored: &mut Store) {
    for change in changes {
        mirrored.put(&change.path, File::stand_in(0, Millis::MIN));
    }
}

pub fn store(lab: &mut State, changes: &[Change], mut bytes: &[u8]) -> Result<Reply> {
    lab.tables.change_files(&mut lab.env, |Env { store, now, .. }| {
        let cause = Arc::new(Cause::new("Python code", *now));
        for change in changes {
            let place = path::normalize(&change.path);
            match change.size {
                None => store.delete(&place, &cause),
                Some(size) => {
                    let content = bytes.split_off(..size).ok_or_else(|| Error::internal("a file came cut short"))?;
                    store.check_free_for_file(&place)?;
                    store.put(&place, File::new(content.to_vec(), change.modified.unwrap_or(*now)));
                }
            }
        }
        Ok(Reply::default())
    })
}
