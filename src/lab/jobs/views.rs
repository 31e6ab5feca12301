//! Jobs and their runs, for the page and for the `lab.*` views.

use arrow::{
    array::RecordBatch,
    datatypes::DataType::{Boolean, Int64, Utf8},
};
use serde_json::json;

use crate::{
    Result,
    columnar::types,
    job::{FIELDS, JobRun, TableOutcome, TableRun},
    lab::{
        rows,
        state::{Scheduled, State},
    },
    view::JobView,
};

const RUNS_SHOWN: usize = 7;

pub fn job_views(lab: &State) -> Vec<JobView> {
    let view = |Scheduled { job, next_run }: &Scheduled| {
        let runs = lab.job_runs.iter().rev().filter(|run| run.job == job.name).take(RUNS_SHOWN);
        JobView { job: job.clone(), next_run: *next_run, runs: runs.map(|run| (**run).clone()).collect() }
    };
    lab.waiting.jobs().map(view).collect()
}

/// `lab.jobs`.
pub fn job_rows(lab: &State) -> Result<RecordBatch> {
    let mut columns = vec![("name", Utf8), ("next_run", types::timestamp())];
    columns.extend(FIELDS.map(|field| (field.key, Utf8)));
    let row = |Scheduled { job, next_run }: &Scheduled| {
        let values = FIELDS.map(|field| json!(field.applies_to(job.platform).then(|| job.get(field.key))));
        [json!(job.name), json!(next_run.map(rows::instant))].into_iter().chain(values).collect()
    };
    rows::build(&columns, lab.waiting.jobs().map(row))
}

/// `lab.job_runs`: a row for each table of each run.
pub fn job_run_rows(lab: &State) -> Result<RecordBatch> {
    let columns = [
        ("id", Int64),
        ("job", Utf8),
        ("started", types::timestamp()),
        ("scheduled", Boolean),
        ("this_step", Boolean),
        ("job_outcome", Utf8),
        ("table_name", Utf8),
        ("outcome", Utf8),
        ("error_class", Utf8),
        ("statement", Utf8),
        ("detail", Utf8),
    ];
    let row = |run: &JobRun, table: &TableRun| {
        let class = if let TableOutcome::Failed { class } = &table.outcome { Some(class) } else { None };
        json!([
            run.id,
            run.job,
            rows::instant(run.started),
            run.was_scheduled,
            run.cause >= lab.step_start,
            run.verdict(),
            table.table,
            table.outcome.label(),
            class,
            table.statement,
            table.detail,
        ])
    };
    let runs = lab.job_runs.iter();
    rows::build(&columns, runs.flat_map(|run| run.tables.iter().map(|table| row(run, table))))
}
