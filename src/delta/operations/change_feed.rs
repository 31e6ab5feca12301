//! The change data feed: which rows each commit inserted, deleted or updated.
//!
//! A commit that rewrites files writes the changed rows to `_change_data`. For any other, the feed reads the added and
//! removed data files themselves. No snapshot holds on to change files, so VACUUM takes them once they are old.

use std::{ops::RangeInclusive, sync::Arc};

use arrow::{
    array::{Int64Array, RecordBatch, TimestampMicrosecondArray},
    compute::concat_batches,
};
use indexmap::IndexMap;
use roaring::RoaringTreemap;

use crate::{
    Error, Result,
    columnar::{Schema, types},
    delta::{
        Snapshot, Table,
        data::{
            change_data::{self, COLUMNS, ChangeType, append, label},
            scan,
        },
        log::{
            self,
            actions::{self, Action, DeletionVector, PartitionValues},
        },
        metadata::{Metadata, compatibility, properties::CHANGE_FEED},
    },
    env::Env,
    error::ErrorKind,
    storage::Store,
    time::Millis,
};

/// The changes from version `start` to `end`, or to the latest.
pub fn read(env: &Env, table: &Table, start: i64, end: Option<i64>) -> Result<RecordBatch> {
    let versions = check_range(env, table, start, end)?;
    let (first, latest) = (table.travel(env, *versions.start())?, table.latest()?);
    let last = table.snapshot(&env.store, *versions.end())?;
    let is_mapped = [&first, &last, latest].iter().any(|it| it.metadata.column_mapping().is_on());
    let shape = if is_mapped { last } else { latest.clone() };
    let mut commits = Vec::new();
    check_recorded(&first.metadata, first.version)?;
    for (version, committed) in table.commit_times().filter(|(version, _)| versions.contains(version)) {
        let commit = actions::read(&env.store, &log::commit_file(&table.root, version))?;
        for action in commit.iter().filter(|_| version > first.version) {
            if let Action::Metadata(metadata) = action {
                check_recorded(metadata, version)?;
                check_schema(metadata, version, &shape, "DELTA_CHANGE_DATA_FEED_INCOMPATIBLE_SCHEMA_CHANGE")?;
            }
        }
        commits.push((version, committed, commit));
    }
    check_schema(&first.metadata, first.version, &shape, "DELTA_CHANGE_DATA_FEED_INCOMPATIBLE_DATA_SCHEMA")?;

    let mut batches = Vec::new();
    for (version, committed, commit) in commits {
        batches.extend(of_commit(&env.store, &shape, (version, committed), &commit)?);
    }
    Ok(concat_batches(&change_data::feed_schema(&shape.schema).arrow(), &batches)?)
}

/// The changes that some of a commit's actions stand for, in the columns of `shape`.
pub(crate) fn of_commit(
    store: &Store,
    shape: &Snapshot,
    (version, committed): (u64, Millis),
    actions: &[Action],
) -> Result<Vec<RecordBatch>> {
    let stamp = |rows: &RecordBatch| {
        let count = rows.num_rows();
        let rows = append(rows, COLUMNS[1], Arc::new(Int64Array::from_value(version as i64, count)))?;
        let times = TimestampMicrosecondArray::from_value(committed.saturating_mul(1000), count);
        append(&rows, COLUMNS[2], Arc::new(times.with_timezone(types::UTC)))
    };
    ChangeFeed { store, shape }.changes(actions)?.iter().map(stamp).collect()
}

pub(super) fn check_recorded(metadata: &Metadata, version: u64) -> Result<()> {
    if metadata.has_change_feed() {
        return Ok(());
    }
    let message = format!("The change data feed was off at version {version}, so its changes were not recorded.");
    Err(Error::new("DELTA_MISSING_CHANGE_DATA", message)
        .help(format!("The feed covers only the versions written while {CHANGE_FEED} is true.")))
}

/// The feed has one set of columns, those of `shape`. They must be able to show what `version` wrote.
fn check_schema(old: &Metadata, version: u64, shape: &Snapshot, class: &str) -> Result<()> {
    let (schema, before, after) = (old.schema()?, old.column_mapping(), shape.metadata.column_mapping());
    let keeps_columns = match (before.is_on(), after.is_on()) {
        (was_mapped, false) => !was_mapped,
        (true, true) if before != after => false,
        (_, true) => {
            old.partition_columns == shape.metadata.partition_columns
                && !compatibility::drops_or_renames((&schema, before), (&shape.schema, after))
        }
    };
    if keeps_columns && compatibility::can_read(&schema, &shape.schema) {
        return Ok(());
    }
    let message = format!(
        "The feed has the columns of version {}, and those of version {version} do not fit them. In between, a column \
         was dropped, renamed or redefined.",
        shape.version
    );
    Err(Error::new(class, message).help(match after.is_on() || before.is_on() {
        true => "Read the versions before that change, and those after it, in two queries.",
        false => "Start the feed at that change, or later.",
    }))
}

fn check_range(env: &Env, table: &Table, start: i64, end: Option<i64>) -> Result<RangeInclusive<u64>> {
    let latest = table.latest()?.version;
    let Ok(first) = u64::try_from(start) else {
        return Err(Error::new(
            "DELTA_VERSION_INVALID",
            format!("Versions count from 0, so there is no version {start}."),
        ));
    };
    if first > latest {
        let message = format!("The feed cannot start at version {start}: the latest version is {latest}.");
        return Err(env.rules.newer_error("DELTA_CDC_START_VERSION_AFTER_LATEST", message));
    }
    match end {
        Some(end) if end < start => Err(Error::new(
            "DELTA_INVALID_CDC_RANGE",
            format!("The feed cannot end at version {end}, before its start at {start}."),
        )),
        _ => Ok(first..=end.map_or(latest, |end| end.unsigned_abs().min(latest))),
    }
}

/// A MERGE can rewrite files and change no row. It then has no change file, and only its metrics tell.
pub(super) fn is_idle_merge(commit: &[Action]) -> bool {
    commit.iter().find_map(Action::as_commit_info).is_some_and(|info| {
        let is_zero = |metric: &str| info.0.get("operationMetrics").is_some_and(|metrics| metrics[metric] == "0");
        info.operation() == "MERGE"
            && ["numTargetRowsInserted", "numTargetRowsUpdated", "numTargetRowsDeleted"].into_iter().all(is_zero)
    })
}

struct ChangeFeed<'a> {
    store: &'a Store,
    /// The version whose columns the feed has.
    shape: &'a Snapshot,
}

impl ChangeFeed<'_> {
    fn changes(&self, commit: &[Action]) -> Result<Vec<RecordBatch>> {
        let labelled = change_data::schema(&self.shape.schema);
        let mut batches = Vec::new();
        for action in commit {
            if let Action::Cdc(file) = action {
                batches.push(self.rows(&file.path, &file.partition_values, &labelled)?);
            }
        }
        if batches.is_empty() && !is_idle_merge(commit) { self.changes_in_data_files(commit) } else { Ok(batches) }
    }

    /// A row is inserted if the commit shows it and it was not shown before, and deleted the other way round.
    fn changes_in_data_files(&self, commit: &[Action]) -> Result<Vec<RecordBatch>> {
        #[derive(Default)]
        struct Sides {
            partition_values: PartitionValues,
            /// The deleted rows, on each side of the commit on which the file is in the table.
            before: Option<RoaringTreemap>,
            after: Option<RoaringTreemap>,
        }
        let deleted = |vector: &Option<DeletionVector>| {
            vector.as_ref().map_or(Ok(RoaringTreemap::new()), |vector| vector.read(self.store, &self.shape.root))
        };
        let mut files: IndexMap<&str, Sides> = IndexMap::new();
        for action in commit {
            match action {
                Action::Add(add) if add.data_change => {
                    let sides = files.entry(&add.path).or_default();
                    (sides.after, sides.partition_values) =
                        (Some(deleted(&add.deletion_vector)?), add.partition_values.clone());
                }
                Action::Remove(remove) if remove.data_change => {
                    let sides = files.entry(&remove.path).or_default();
                    sides.before = Some(deleted(&remove.deletion_vector)?);
                    sides.partition_values.extend(remove.partition_values.clone().unwrap_or_default());
                }
                _ => {}
            }
        }
        let shows = |side: &Option<RoaringTreemap>, row| side.as_ref().is_some_and(|deleted| !deleted.contains(row));
        let mut batches = Vec::new();
        for (uri, Sides { partition_values, before, after }) in files {
            let rows = self.rows(uri, &partition_values, &self.shape.schema)?;
            batches.push(label(
                &scan::keep_rows(&rows, |row| shows(&before, row) && !shows(&after, row))?,
                ChangeType::Delete,
            )?);
            batches.push(label(
                &scan::keep_rows(&rows, |row| shows(&after, row) && !shows(&before, row))?,
                ChangeType::Insert,
            )?);
        }
        Ok(batches)
    }

    fn rows(&self, uri: &str, partition_values: &PartitionValues, schema: &Schema) -> Result<RecordBatch> {
        scan::read_physical(
            self.store,
            &self.shape.locate(uri),
            &self.shape.metadata,
            schema,
            partition_values,
            &schema.all_positions(),
        )
        .map_err(|error| match error.kind() {
            ErrorKind::FilesGone => error.help("A change feed reads old files, so start it at a later version."),
            _ => error,
        })
    }
}
