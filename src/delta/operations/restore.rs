//! RESTORE. It rewinds nothing: it makes one more commit, which adds back the old version's files and removes the
//! rest. No data is copied, so those files must still be stored. The old schema and properties come back too.

use std::sync::Arc;

use crate::{
    Error, Result,
    delta::{
        Snapshot, Table,
        data::scan,
        features::identity_columns,
        log::actions::{Action, Add},
        metadata::properties,
        time_travel::{self, Miss},
        transaction::{CommitMode, Operation, Proposal, Transaction, definition::Definition, total_size},
    },
    env::Env,
    storage::reading,
    time::{Millis, SECOND},
    words,
};

#[derive(Clone, Copy, Debug)]
pub enum Target {
    Version(i64),
    Timestamp(Millis),
}

/// Returns `None` when the target is the current version.
pub fn restore(env: &mut Env, table: &Table, target: Target) -> Result<Option<Proposal>> {
    let version = find_version(table, target)?;
    let latest = table.latest()?;
    if version == latest.version {
        env.note(format!("Version {version} is the current version, so RESTORE did nothing."));
        return Ok(None);
    }
    let mut transaction = Transaction::start(table)?;
    let wanted = table.travel(env, version)?;
    let (to_add, to_remove) = (only_in(&wanted, latest), only_in(latest, &wanted));
    check_stored(env, &wanted, &to_add)?;

    let mut metadata = (*wanted.metadata).clone();
    if let Some(highest) =
        latest.metadata.property(properties::MAX_COLUMN_ID).filter(|_| metadata.column_mapping().is_on())
    {
        // An id is never given out twice, or a new column could read a dropped one's values.
        metadata.configuration.insert(properties::MAX_COLUMN_ID.to_owned(), highest.to_owned());
    }
    let mut schema = (*wanted.schema).clone();
    if identity_columns::keep_marks(&mut schema, &latest.schema)? {
        metadata.set_schema(&schema)?;
    }
    if schema != *latest.schema || metadata.configuration != latest.metadata.configuration {
        env.note(format!("RESTORE also took the schema and the table properties back to those of version {version}."));
    }
    let protocol = latest.protocol.with(wanted.protocol.features());
    transaction.redefine(Definition { protocol, metadata, schema })?;
    transaction.take_domains_of(&wanted)?;
    for file in &to_add {
        transaction.push(Action::Add(Add { data_change: true, ..(**file).clone() }.into()));
    }
    transaction.remove(env, &to_remove);

    let operation = match target {
        Target::Version(_) => Operation::new("RESTORE").with("version", version).with("timestamp", None::<String>),
        Target::Timestamp(at) => {
            let spelled = if at % SECOND == 0 { format!("{}.0", words::timestamp(at)) } else { words::timestamp(at) };
            Operation::new("RESTORE").with("version", None::<String>).with("timestamp", spelled)
        }
    };
    let operation = operation.counting([
        ("tableSizeAfterRestore", wanted.state.bytes),
        ("numOfFilesAfterRestore", wanted.state.files.len() as u64),
        ("numRemovedFiles", to_remove.len() as u64),
        ("numRestoredFiles", to_add.len() as u64),
        ("removedFilesSize", total_size(&to_remove)),
        ("restoredFilesSize", total_size(&to_add)),
    ]);
    Ok(Some(transaction.propose(operation, CommitMode::Wholesale)))
}

pub fn find_version(table: &Table, target: Target) -> Result<u64> {
    let range = table.travel_range()?;
    match target {
        Target::Version(version) => {
            u64::try_from(version).ok().filter(|version| range.contains(version)).ok_or_else(|| {
                let message = format!("There is no version {version} to restore. {}", time_travel::available(&range));
                Error::new("DELTA_CANNOT_RESTORE_TABLE_VERSION", message).help(table.why_absent(version, &range))
            })
        }
        Target::Timestamp(at) => table.version_at(at, *range.start()).map_err(|miss| {
            let class = match miss {
                Miss::BeforeEarliest { .. } => "DELTA_CANNOT_RESTORE_TIMESTAMP_EARLIER",
                Miss::AfterLatest { .. } => "DELTA_CANNOT_RESTORE_TIMESTAMP_GREATER",
            };
            miss.explain(at, |message| Error::new(class, message))
        }),
    }
}

fn only_in(snapshot: &Snapshot, other: &Snapshot) -> Vec<Arc<Add>> {
    snapshot
        .state
        .files
        .iter()
        .filter(|(key, _)| !other.state.files.contains_key(key))
        .map(|(_, file)| file.clone())
        .collect()
}

fn check_stored(env: &mut Env, wanted: &Snapshot, files: &[Arc<Add>]) -> Result<()> {
    let absent = scan::missing(&env.store, wanted, files);
    if absent.is_empty() {
        return Ok(());
    }
    let needs = format!("{} needs {}", wanted.version, reading::describe_missing(&env.store, &absent));
    if env.options.ignore_missing_files {
        env.note(format!(
            "Version {needs} They were restored in name only: reads fail once ignoreMissingFiles is off."
        ));
        return Ok(());
    }
    Err(Error::new("LAB_RESTORE_FILES_MISSING", format!("Restoring version {needs}")).help(
        "RESTORE only points the table at old files; it cannot bring deleted ones back. To restore what is left and \
         lose the rest, SET spark.sql.files.ignoreMissingFiles = true.",
    ))
}
