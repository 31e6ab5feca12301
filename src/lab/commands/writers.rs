//! `%begin`, `%commit` and `%crash`: another writer, paused halfway through a statement.

use std::sync::Arc;

use super::split_word;
use crate::{
    Error, Result,
    delta::log::actions::locate,
    error::ErrorKind,
    iceberg::{self, expire},
    lab::{
        iceberg::writes,
        query::Resolver,
        redshift::vacuum,
        state::{DeltaWrite, SharedTrace, State, TableId, Task, Waiting, Writer},
        statements,
    },
    words::{self, count},
};

pub fn begin(lab: &mut State, trace: &SharedTrace, text: &str) -> Result<()> {
    let (name, statement) = split_word(text);
    if statement.is_empty() || !name.chars().all(|letter| letter.is_alphanumeric() || "_-".contains(letter)) {
        return Err(Error::usage("%begin NAME STATEMENT, as in %begin etl INSERT INTO orders VALUES (1)."));
    }
    if lab.waiting.writers().any(|(known, _)| known == name) {
        return Err(Error::new("LAB_WRITER_EXISTS", format!("The writer {name} is already waiting."))
            .help(format!("End it with %commit {name} or %crash {name}.")));
    }
    let task = statements::pause(lab, trace, statement).map_err(|error| Error { span: None, ..error })?;
    let table = if let Task::Commit(write) = &task {
        Some(TableId::Delta(write.root.clone()))
    } else {
        trace.get().table.clone()
    };
    let writer = Writer { statement: statement.to_owned(), table, task };
    trace.summarize(format!("{name} {}", writer.progress()));
    lab.waiting.insert(name, Waiting::Writer(writer.into()));
    Ok(())
}

pub fn commit(lab: &mut State, trace: &SharedTrace, name: &str) -> Result<()> {
    match &end(lab, trace, name, "%commit")?.task {
        Task::Commit(write) => commit_to_delta(lab, trace, name, write),
        Task::Write { key, write } => writes::commit(&mut lab.context(trace), key, (**write).clone()),
        Task::Expiry { doomed } => {
            iceberg::delete(&mut lab.env, doomed, expire::CAUSE);
            Ok(())
        }
        Task::Vacuum { tables, request } => vacuum::run(trace, lab.env.now, &mut lab.cluster, tables, *request),
    }
}

pub fn crash(lab: &mut State, trace: &SharedTrace, name: &str) -> Result<()> {
    let left =
        |files: usize, record: &str| format!("{name} died, and left {} that no {record} names.", count(files, "file"));
    let summary = match &end(lab, trace, name, "%crash")?.task {
        Task::Commit(write) => left(write.files.len(), "commit"),
        Task::Write { write, .. } => left(write.files().len(), "metadata"),
        Task::Expiry { doomed } => left(doomed.len(), "metadata"),
        Task::Vacuum { .. } => format!("{name} was cancelled, and changed nothing."),
    };
    trace.summarize(summary);
    Ok(())
}

/// Takes a writer off the list. It stays off, even if what it had left to do fails.
fn end(lab: &mut State, trace: &SharedTrace, name: &str, command: &str) -> Result<Arc<Writer>> {
    if name.is_empty() {
        return Err(Error::usage(&format!("{command} NAME.")));
    }
    let Some(writer) = lab.waiting.writers().find(|(known, _)| *known == name).map(|(_, writer)| writer.clone()) else {
        let help = match lab.waiting.writers().map(|(name, _)| name).collect::<Vec<_>>() {
            none if none.is_empty() => "Start one with %begin NAME STATEMENT.".to_owned(),
            waiting => format!("Waiting: {}.", words::list(&waiting, 10)),
        };
        return Err(Error::new("LAB_WRITER_NOT_FOUND", format!("No writer named {name} is waiting.")).help(help));
    };
    lab.waiting.remove(|known, work| known == name && matches!(work, Waiting::Writer(_)));
    let mut trace = trace.get();
    (trace.table, trace.keep_on_failure) = (writer.table.clone(), true);
    trace.is_outside_storage = matches!(writer.task, Task::Vacuum { .. });
    Ok(writer)
}

fn commit_to_delta(lab: &mut State, trace: &SharedTrace, name: &str, write: &DeltaWrite) -> Result<()> {
    let DeltaWrite { root, table_id, proposal, scope, files } = write;
    // REPLACE gives a table a new id too, but that is a commit like any other.
    let table = lab.tables.open(&lab.env.store, root);
    let was_it = |version| table.snapshot(&lab.env.store, version).is_ok_and(|read| read.metadata.id == *table_id);
    if table.latest()?.metadata.id != *table_id && !proposal.read_version.is_some_and(was_it) {
        let message = format!("The table at {root} is not the one that {name} read.");
        return Err(Error::new("DELTA_METADATA_CHANGED", message));
    }
    let condition = scope.as_ref().map(|it| it.table_condition(&Resolver::new(lab, trace).session())).transpose()?;
    let failed = |error: &Error| {
        if error.kind() != ErrorKind::AfterCommit {
            trace.summarize(format!("{name} failed, and left {} that no commit names.", count(files.len(), "file")));
        }
    };
    let Some(version) =
        lab.tables.commit(&mut lab.env, root, proposal.clone(), condition.as_deref()).inspect_err(failed)?
    else {
        trace.summarize(format!("{name} had nothing to commit."));
        return Ok(());
    };
    let vectors = files.iter().filter(|path| path.ends_with(".bin")).cloned();
    let needed = proposal.adds().map(|add| locate(root, &add.path)).chain(vectors);
    if let lost @ 1.. = needed.filter(|path| !lab.env.store.contains(path)).count() {
        trace.note(format!(
            "The commit succeeded, since Delta does not check that a writer's files are still there. But storage had \
             lost {}, so version {version}, the current one, cannot be read.",
            count(lost, "file")
        ));
    }
    Ok(())
}
