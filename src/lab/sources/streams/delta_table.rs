//! A Delta table as a stream's source: its options, and its rows. `delta::operations::stream` chooses the files.

use std::sync::Arc;

use arrow::{
    array::{ArrayRef, AsArray, RecordBatch, StringArray},
    datatypes::TimestampMicrosecondType,
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Input, Reach, flag, limits, option};
use crate::{
    Error, Result,
    columnar::{Schema, types},
    delta::{
        Snapshot,
        data::{change_data, scan},
        log::actions::Action,
        operations::{
            change_feed,
            stream::{Commit, Offset, Opening, Options, Reader, Starting},
            stream_failures,
        },
    },
    lab::{
        sources::file_metadata::with_file_metadata,
        state::{SharedTrace, State},
    },
    sql::{self, frame::StreamSource},
    storage::reading,
    words,
};

pub const OPTIONS: [&str; 9] = [
    "startingVersion",
    "startingTimestamp",
    "maxFilesPerTrigger",
    "maxBytesPerTrigger",
    "ignoreDeletes",
    "ignoreChanges",
    "skipChangeCommits",
    "failOnDataLoss",
    "readChangeFeed",
];

fn options(source: &StreamSource) -> Result<Options> {
    let starting = match ["startingversion", "startingtimestamp"].map(|name| source.options.get(name)) {
        [Some(_), Some(_)] => {
            let message = "Give startingVersion or startingTimestamp, and not both.";
            return Err(Error::new("DELTA_STARTING_VERSION_AND_TIMESTAMP_BOTH_SET", message));
        }
        [Some(version), None] if version.eq_ignore_ascii_case("latest") => Starting::Latest,
        [None, Some(time)] => {
            let text: ArrayRef = Arc::new(StringArray::from(vec![time.as_str()]));
            let instant = sql::cast(&text, &types::timestamp())?;
            Starting::Timestamp(instant.as_primitive::<TimestampMicrosecondType>().value(0).div_euclid(1000))
        }
        _ => option(source, "startingVersion", "a version, or latest")?.map_or(Starting::Snapshot, Starting::Version),
    };
    let (max_files, max_bytes) = limits(source)?;
    Ok(Options {
        starting,
        max_files,
        max_bytes,
        ignore_deletes: flag(source, "ignoreDeletes")?.unwrap_or(false),
        ignore_changes: flag(source, "ignoreChanges")?.unwrap_or(false),
        skip_change_commits: flag(source, "skipChangeCommits")?.unwrap_or(false),
        fail_on_data_loss: flag(source, "failOnDataLoss")?.unwrap_or(true),
        read_change_feed: flag(source, "readChangeFeed")?.unwrap_or(false),
    })
}

fn latest(lab: &State, source: &StreamSource) -> Result<Snapshot> {
    let latest = lab.tables.open(&lab.env.store, &source.path).latest()?.clone();
    latest.protocol.check_readable(&latest.root).map(|()| latest)
}

pub fn columns(lab: &State, source: &StreamSource) -> Result<Schema> {
    let schema = latest(lab, source)?.schema;
    if schema.fields.is_empty() {
        return Err(Error::new(
            "DELTA_SCHEMA_NOT_SET",
            format!("The table at {} has no columns to read.", source.path),
        ));
    }
    Ok(if options(source)?.read_change_feed { change_data::feed_schema(&schema) } else { (*schema).clone() })
}

pub fn open(lab: &State, source: &StreamSource) -> Result<Opening> {
    if columns(lab, source)?.arrow() != source.schema.arrow() {
        let message = format!("The columns of {} have changed since this DataFrame was made.", source.path);
        return Err(Error::new("DELTA_SCHEMA_CHANGE_SINCE_ANALYSIS", message).help("Call readStream again."));
    }
    latest(lab, source).map(|Snapshot { version, metadata, .. }| Opening { version, metadata })
}

pub fn with_reader<T>(
    lab: &State,
    source: &StreamSource,
    opening: &Opening,
    read: impl FnOnce(&Reader) -> Result<T>,
) -> Result<T> {
    let table = &lab.tables.open(&lab.env.store, &source.path);
    read(&Reader { env: &lab.env, table, opening, options: options(source)? })
}

pub fn offset(input: Input, spelled: Option<&Value>) -> Result<Option<Offset>> {
    spelled.map(Offset::deserialize).transpose().map_err(|_| input.checkpoint.damaged("is for another kind of source"))
}

pub fn next(lab: &State, input: Input, opening: &Opening, from: Option<&Value>, reach: Reach) -> Result<Option<Value>> {
    let (from, last) = (offset(input, from)?, reach.is_bounded.then_some(opening.version));
    let end = with_reader(lab, input.source, opening, |reader| reader.next(from.as_ref(), reach.is_limited, last))?;
    Ok(end.map(|end| json!(end)))
}

/// All that has to be in storage for an action's rows to be read.
pub fn paths_of(snapshot: &Snapshot, file: &Action) -> Vec<String> {
    match file {
        Action::Add(add) => snapshot.paths_of(add).collect(),
        Action::Remove(remove) => vec![snapshot.locate(&remove.path)],
        Action::Cdc(changes) => vec![snapshot.locate(&changes.path)],
        _ => Vec::new(),
    }
}

pub fn read(
    lab: &State,
    trace: &SharedTrace,
    input: Input,
    opening: &Opening,
    from: Option<&Value>,
    to: &Value,
) -> Result<Vec<RecordBatch>> {
    let (from, Some(to)) = (offset(input, from)?, offset(input, Some(to))?) else { return Ok(Vec::new()) };
    let (store, mut batches) = (&lab.env.store, Vec::new());
    with_reader(lab, input.source, opening, |reader| {
        let (metadata, schema) = (opening.metadata.clone(), opening.metadata.schema()?.into());
        let shape = Snapshot { metadata, schema, ..reader.table.latest()?.clone() };
        for commit in reader.between(from.as_ref(), &to)? {
            let files = present(lab, trace, &shape, &commit)?;
            if reader.options.read_change_feed {
                let time = reader.table.commit_times().find(|(version, _)| *version == commit.version);
                batches.extend(change_feed::of_commit(store, &shape, time.unwrap_or((commit.version, 0)), &files)?);
                continue;
            }
            let width = shape.schema.fields.len();
            for file in files.iter().filter_map(Action::as_add) {
                let read = |_: &[usize]| Ok(scan::read(store, &shape, file)?.rows);
                batches.push(with_file_metadata(
                    store,
                    &shape.locate(&file.path),
                    &Vec::from_iter(0..=width),
                    width,
                    read,
                )?);
            }
        }
        Ok(batches)
    })
}

fn present(lab: &State, trace: &SharedTrace, shape: &Snapshot, commit: &Commit) -> Result<Vec<Action>> {
    let store = &lab.env.store;
    let missing = |file: &Action| paths_of(shape, file).into_iter().filter(|path| !store.contains(path));
    let files = || commit.files.iter().map(|(_, file)| file);
    let absent: Vec<String> = files().flat_map(missing).collect();
    if !absent.is_empty() {
        if !lab.env.options.ignore_missing_files {
            return Err(stream_failures::files_gone(commit.version, &reading::describe_missing(store, &absent)));
        }
        let lost = words::count(absent.len(), "missing file");
        trace.note(format!(
            "ignoreMissingFiles is on, so a stream silently lost the rows of {lost}, from version {}.",
            commit.version
        ));
    }
    Ok(files().filter(|file| missing(file).next().is_none()).cloned().collect())
}
