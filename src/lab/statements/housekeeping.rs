//! RESTORE, VACUUM and FSCK REPAIR.

use arrow::{array::RecordBatch, datatypes::DataType};
use serde_json::{Value, json};

use crate::{
    Result,
    delta::{
        Table,
        operations::{
            repair,
            restore::{self, Target},
            vacuum::{self, Claims, Plan},
        },
        transaction::{Operation, Transaction},
    },
    lab::{rows, work::Work},
    sql::{
        catalog::Moment,
        statement::{AsOf, Name},
    },
    storage::path,
    words::{self, count},
};

/// A dry run lists no more files than this, as in Delta.
const DRY_RUN_ROWS: usize = 1000;

const RESTORE_COLUMNS: [&str; 6] = [
    "table_size_after_restore",
    "num_of_files_after_restore",
    "num_removed_files",
    "num_restored_files",
    "removed_files_size",
    "restored_files_size",
];

/// An operation's metrics as one row, with their names in snake case.
pub fn metrics_row(operation: &Operation) -> Result<RecordBatch> {
    let snake = |name: &String| -> String {
        name.chars()
            .flat_map(|letter| letter.is_uppercase().then_some('_').into_iter().chain(letter.to_lowercase()))
            .collect()
    };
    let names: Vec<String> = operation.metrics.keys().map(snake).collect();
    let columns: Vec<(&str, DataType)> = names.iter().map(|name| (name.as_str(), DataType::Int64)).collect();
    rows::build(&columns, [operation.metrics.values().copied().collect::<Value>()])
}

impl Work {
    pub(super) fn restore(&mut self, name: &Name, to: &AsOf) -> Result<RecordBatch> {
        let reader = self.reader();
        let table = reader.delta_table(name, "RESTORE")?.table;
        if matches!(to, AsOf::Timestamp(time) if !time.text.starts_with(['\'', '"'])) {
            self.trace.note(
                "Open-source Delta's RESTORE takes its timestamp only as a string. An expression works on Databricks.",
            );
        }
        let target = match reader.session().moment(to)? {
            Moment::Version(version) => Target::Version(version),
            Moment::Timestamp(instant) => Target::Timestamp(instant),
        };
        self.trace.get().versions_read.extend(restore::find_version(&table, target).ok());
        let Some(proposal) = restore::restore(&mut self.lab.env, &table, target)? else {
            return rows::build(&RESTORE_COLUMNS.map(|name| (name, DataType::Int64)), []);
        };
        let rows = metrics_row(&proposal.operation)?;
        self.commit_to(table, proposal).map(|()| rows)
    }

    pub(super) fn vacuum(
        &mut self,
        name: &Name,
        retain_hours: Option<f64>,
        lite: bool,
        dry_run: bool,
    ) -> Result<RecordBatch> {
        let named = self.reader().delta_table(name, "VACUUM")?;
        let mut table = named.table;
        // A dry run deletes nothing, so it is safe on any table that the user asked the lab about.
        table.is_model |= dry_run && self.lab.imports.contains_key(&table.root);
        let plan = vacuum::plan(&mut self.lab.env, &table, vacuum::Request { retain_hours, lite })?;
        if plan.doomed.is_empty() {
            self.summarize(format!(
                "{} no file. {}",
                if dry_run { "A real run would delete" } else { "Deleted" },
                self.why_nothing(&table, &plan)?
            ));
        } else if dry_run {
            self.summarize(format!(
                "A real run would delete {} ({}).",
                count(plan.doomed.len(), "file"),
                words::size(plan.bytes())
            ));
        }
        if dry_run {
            if plan.doomed.len() > DRY_RUN_ROWS {
                self.trace.note(format!("A dry run lists only the first {DRY_RUN_ROWS} files."));
            }
            return rows::texts(&["path"], plan.doomed.iter().take(DRY_RUN_ROWS).map(|(path, _)| json!([path])));
        }
        let logged = self.lab.env.options.vacuum_logging.unwrap_or(!named.location.on_s3);
        if !logged {
            self.trace.note("This VACUUM left no trace in the history. On S3 it logs itself only if spark.databricks.delta.vacuum.logging.enabled is true.");
        }
        vacuum::apply(&mut self.lab.env, &mut table, &plan, logged)?;
        self.lab.tables.insert(table.root.clone(), table);
        rows::texts(&["path"], [json!([named.location.path])])
    }

    fn why_nothing(&self, table: &Table, plan: &Plan) -> Result<String> {
        let (env, snapshot) = (&self.lab.env, table.latest()?);
        let claims = Claims::of(snapshot, env.now);
        let visible = env.store.list(&table.root).filter(|(stored, _)| {
            path::relative(stored, &table.root).is_some_and(|relative| !vacuum::is_hidden(&snapshot.metadata, relative))
        });
        let due: Vec<_> = visible
            .filter_map(|(stored, file)| claims.idle_since(stored, file.modified))
            .map(|since| since.saturating_add(plan.retention))
            .collect();
        Ok(match due.iter().min() {
            None => "Every stored file is live.".to_owned(),
            Some(first) if *first <= env.now => {
                "LITE finds only the files that the log removed; FULL would find more.".to_owned()
            }
            Some(first) => format!(
                "The retention of {} still protects {}, until {} at the soonest.",
                words::duration(plan.retention),
                count(due.len(), "unused file"),
                words::moment(*first)
            ),
        })
    }

    pub(super) fn repair(&mut self, name: &Name, dry_run: bool) -> Result<RecordBatch> {
        let table = self.reader().delta_table(name, "FSCK REPAIR")?.table;
        self.trace.note("FSCK REPAIR works only on Databricks. It recovers nothing: it makes the table forget the missing files, and their rows.");
        let mut transaction = Transaction::start(&table)?;
        let snapshot = transaction.snapshot()?;
        let missing = repair::plan(&self.lab.env, &snapshot);
        let row = |file: &std::sync::Arc<crate::delta::log::actions::Add>| {
            let (data, vector) = (
                snapshot.locate(&file.path),
                file.deletion_vector.as_ref().and_then(|vector| vector.path(&table.root)),
            );
            let absent = |path: &String| !self.lab.env.store.contains(path);
            json!([data, absent(&data), vector, vector.as_ref().is_some_and(absent)])
        };
        let columns = [
            ("dataFilePath", DataType::Utf8),
            ("dataFileMissing", DataType::Boolean),
            ("deletionVectorPath", DataType::Utf8),
            ("deletionVectorFileMissing", DataType::Boolean),
        ];
        let rows = rows::build(&columns, missing.iter().map(row))?;
        if !dry_run {
            let proposal = repair::apply(&self.lab.env, &mut transaction, &missing);
            self.commit_to(table, proposal)?;
        }
        Ok(rows)
    }
}
