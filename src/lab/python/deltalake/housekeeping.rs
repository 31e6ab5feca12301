//! `optimize`, `restore`, `vacuum`, `repair`, and the log's own upkeep.

use std::{collections::BTreeSet, sync::Arc};

use serde::Deserialize;
use serde_json::{Value, json};

use super::Handle;
use crate::{
    Error, Result,
    delta::{
        data::partition,
        log::actions::Add,
        operations::{
            optimize::{self, Method},
            repair,
            restore::{self, Target},
            vacuum,
        },
        transaction::{Operation, Transaction, total_size},
    },
    error::ErrorKind,
    lab::views::streams,
    storage::path,
    time::Millis,
    words,
};

#[derive(Deserialize)]
pub struct Vacuum {
    retention_hours: Option<u32>,
    dry_run: bool,
    enforce_retention_duration: bool,
    full: bool,
    keep_versions: Vec<u64>,
}

impl Handle<'_> {
    pub(super) fn optimize(&mut self, zorder_by: &[String], predicate: Option<&str>) -> Result<Value> {
        let (snapshot, condition) = (self.snapshot()?, self.condition(predicate)?);
        let columns: Vec<Vec<String>> =
            zorder_by.iter().map(|name| name.split('.').map(str::to_owned).collect()).collect();
        let compacts = columns.is_empty();
        let method = if compacts { Method::Compact } else { Method::choose(&snapshot, &columns, false, false)? };
        let env = &mut self.lab.env;
        let plan = optimize::plan(env, &snapshot, method, condition.as_ref())?;
        let proposal = optimize::apply(env, &mut Transaction::start(&self.seen)?, &plan)?;

        let (added, removed) = (proposal.adds().cloned().collect::<Vec<_>>(), plan.bins.concat());
        let partitions: BTreeSet<_> = removed.iter().map(|file| partition::folder(&file.partition_values)).collect();
        let metrics = json!({
            "numFilesAdded": added.len(),
            "numFilesRemoved": removed.len(),
            "filesAdded": sizes(&added),
            "filesRemoved": sizes(&removed),
            "partitionsOptimized": partitions.len(),
            "numBatches": if compacts { removed.len() } else { plan.bins.len() },
            "totalConsideredFiles": plan.files_considered,
            "totalFilesSkipped": plan.files_considered - removed.len(),
            "preserveInsertionOrder": compacts,
            "plannerStrategy": if compacts { "preserveLocality" } else { "zOrder" },
            "preservedStableOrder": compacts,
            "maxBinSpanFiles": plan.bins.iter().map(Vec::len).max().unwrap_or(0),
        });
        let operation = Operation::new("OPTIMIZE")
            .with("predicate", Vec::from_iter(predicate))
            .with("targetSize", env.options.optimize_max_file_size);
        self.commit_measured(proposal, operation, metrics, None)
    }

    /// `instant` is the time that `version` was found by, if it was.
    pub(super) fn restore(&mut self, version: u64, instant: Option<Millis>, ignore_missing: bool) -> Result<Value> {
        let loaded = self.seen.latest()?.version;
        if version >= loaded {
            let message = format!("The version to restore, {version}, must be older than the one loaded, {loaded}.");
            return Err(Error::new("LAB_RESTORE_TO_CURRENT_VERSION", message));
        }
        super::load(&self.lab.env.store, &self.seen, version)?;
        let env = &mut self.lab.env;
        env.options.ignore_missing_files = ignore_missing;
        let proposal =
            restore::restore(env, &self.seen, Target::Version(version as i64)).map_err(|error| match error.kind() {
                ErrorKind::RestoreFilesMissing => {
                    error.help("To restore what is left and lose the rest, pass ignore_missing_files=True.")
                }
                _ => error,
            })?;
        let proposal = proposal.ok_or_else(|| Error::internal("an older version was taken for the current one"))?;
        let metrics = json!({
            "numRemovedFile": proposal.operation.metric("numRemovedFiles"),
            "numRestoredFile": proposal.operation.metric("numRestoredFiles"),
        });
        let operation = match instant {
            Some(instant) => Operation::new("RESTORE").with("datetime", instant),
            None => Operation::new("RESTORE").with("version", version),
        };
        self.commit_measured(proposal, operation, metrics, None)
    }

    pub(super) fn vacuum(&mut self, request: &Vacuum) -> Result<Value> {
        let (snapshot, table) = (self.snapshot()?, self.current());
        let spared = request
            .keep_versions
            .iter()
            .map(|version| super::load(&self.lab.env.store, &table, *version)?.latest().cloned());
        let spared = spared.collect::<Result<Vec<_>>>()?;
        let env = &mut self.lab.env;
        env.options.retention_check = request.enforce_retention_duration;
        let plan = vacuum::plan_by_tombstones(env, &snapshot, request.retention_hours, request.full, &spared)?;
        // The package reports a file that it found already gone by its whole path.
        let name = |(stored, _): &(String, u64)| match request.dry_run || env.store.contains(stored) {
            true => path::relative(stored, &snapshot.root).unwrap_or(stored).to_owned(),
            false => stored.clone(),
        };
        let names: Value = plan.doomed.iter().map(name).collect();
        let broken = streams::broken_by(self.lab, &snapshot.root, &plan.doomed, !request.dry_run);
        broken.into_iter().for_each(|sentence| self.trace.note(sentence));
        let env = &mut self.lab.env;
        match (plan.doomed.len(), request.dry_run) {
            (0, _) => {}
            (count, true) => env.note(format!(
                "vacuum() is a dry run unless you pass dry_run=False: it listed {}, and deleted nothing.",
                words::count(count, "file")
            )),
            (_, false) => {
                self.lab.tables.update(table, |table| vacuum::apply(env, table, &plan, true))?;
                self.seen = self.current();
            }
        }
        Ok(names)
    }

    pub(super) fn repair(&mut self, dry_run: bool) -> Result<Value> {
        let env = &self.lab.env;
        let missing = repair::plan(env, self.seen.latest()?);
        let paths: Value = missing.iter().map(|file| file.path.as_str()).collect();
        if !dry_run {
            let proposal = repair::apply(env, &mut Transaction::start(&self.seen)?, &missing);
            let logged = json!({"dry_run": false, "files_removed": paths.to_string()});
            self.commit_measured(proposal, Operation::new("FSCK"), logged, None)?;
        }
        Ok(json!({"dry_run": dry_run, "files_removed": paths}))
    }

    pub(super) fn checkpoint(&mut self) -> Result<Value> {
        self.lab.tables.change_files(&mut self.lab.env, |env| self.seen.checkpoint(env)).map(|()| Value::Null)
    }

    pub(super) fn clean_log(&mut self) -> Result<Value> {
        self.lab.tables.update(self.current(), |table| table.clean_log(&mut self.lab.env)).map(|()| Value::Null)
    }
}

/// The package gives these as JSON inside a string.
fn sizes(files: &[Arc<Add>]) -> String {
    let (each, total) = (|| files.iter().map(|file| file.size), total_size(files));
    let (mean, most, least) = (total as f64 / files.len().max(1) as f64, each().max(), each().min());
    let (most, least) = (most.unwrap_or(0), least.unwrap_or(0));
    json!({"avg": mean, "max": most, "min": least, "totalFiles": files.len(), "totalSize": total}).to_string()
}
