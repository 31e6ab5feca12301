//! Symlink manifests: a plain list of the live files in each partition, for engines that cannot read the log.
//!
//! ```text
//! orders/_symlink_format_manifest/day=mon/manifest      /warehouse/orders/day=mon/part-….parquet
//! ```
//!
//! A list cannot say that some of a file's rows are deleted, or that its columns have other names. So a manifest goes
//! with neither deletion vectors nor column mapping.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use crate::{
    Error, Result,
    delta::{
        Snapshot,
        data::partition,
        log::actions::{Action, PartitionValues},
        metadata::{Metadata, properties::MANIFESTS},
    },
    env::Env,
    storage::{Cause, File, path},
};

const FOLDER: &str = "_symlink_format_manifest";
const CAUSE: &str = "GENERATE";

/// Writes every manifest, and gives how many there are.
pub fn generate(env: &mut Env, snapshot: &Snapshot) -> Result<usize> {
    if snapshot.state.files.values().any(|file| file.deletion_vector.is_some()) {
        let message = "Some files have deletion vectors, so a reader of the manifest would see their deleted rows.";
        return Err(Error::new("DELTA_UNSUPPORTED_GENERATE_WITH_DELETION_VECTORS", message)
            .help("Run REORG TABLE … APPLY (PURGE) first."));
    }
    let (lists, top) = (lists(snapshot)?, path::join(&snapshot.root, FOLDER));
    let stored = env.store.list(&top).filter_map(|(file, _)| Some(path::relative(file, &top)?.rsplit_once('/')?.0));
    let folders: BTreeSet<String> = stored.map(str::to_owned).chain(lists.keys().cloned()).collect();
    write(env, &top, &lists, &folders).map(|()| lists.len())
}

/// The partition folders whose manifests a commit outdates, or `None` if it names no file.
pub(super) fn outdated_by(metadata: &Metadata, actions: &[Action]) -> Option<BTreeSet<String>> {
    let mut folders = None::<BTreeSet<String>>;
    for action in actions {
        let values = match action {
            Action::Add(add) => Some(&add.partition_values),
            Action::Remove(remove) => remove.partition_values.as_ref(),
            _ => continue,
        };
        folders.get_or_insert_default().extend(values.map(|values| folder(metadata, values)));
    }
    folders
}

/// Follows a commit, on a table that keeps its manifests up to date.
pub(super) fn update(env: &mut Env, snapshot: &Snapshot, outdated: &BTreeSet<String>) -> Result<()> {
    let top = path::join(&snapshot.root, FOLDER);
    match env.store.is_folder(&top) {
        true => write(env, &top, &lists(snapshot)?, outdated),
        false => generate(env, snapshot).map(drop),
    }
}

/// The text of each partition's manifest. A table with no partitions has one, even if it is empty.
fn lists(snapshot: &Snapshot) -> Result<BTreeMap<String, String>> {
    if snapshot.metadata.column_mapping().is_on() {
        let message = "A table with column mapping can have no manifest, since its files name the columns otherwise.";
        return Err(Error::new("DELTA_UNSUPPORTED_MANIFEST_GENERATION_WITH_COLUMN_MAPPING", message)
            .help(format!("While {MANIFESTS} is true, each write commits and then fails in this way.")));
    }
    let mut lists =
        BTreeMap::from_iter(snapshot.metadata.partition_columns.is_empty().then(<(String, String)>::default));
    for file in snapshot.files() {
        let list = lists.entry(folder(&snapshot.metadata, &file.partition_values)).or_default();
        list.push_str(&snapshot.locate(&file.path));
        list.push('\n');
    }
    Ok(lists)
}

fn folder(metadata: &Metadata, values: &PartitionValues) -> String {
    let level = |name: &String| (name.clone(), values.get(name).cloned().flatten().filter(|text| !text.is_empty()));
    partition::folder(&metadata.partition_columns.iter().map(level).collect())
}

fn write(env: &mut Env, top: &str, lists: &BTreeMap<String, String>, folders: &BTreeSet<String>) -> Result<()> {
    let cause = Arc::new(Cause::new(CAUSE, env.now));
    for folder in folders {
        let file = path::join(&path::join(top, folder), "manifest");
        match lists.get(folder) {
            Some(list) => {
                env.store.check_free_for_file(&file)?;
                env.store.put(&file, File::new(list.clone(), env.now));
            }
            None => env.store.delete(&file, &cause),
        }
    }
    Ok(())
}
