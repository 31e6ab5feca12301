//! `%job`: keeping maintenance jobs, and running them on demand or as the clock passes their time.

pub mod views;

use std::{collections::BTreeSet, sync::Arc};

use arrow::array::RecordBatch;
use serde_json::json;

use super::{
    rows,
    state::{Scheduled, SharedTrace, State, WaitList, Waiting},
};
use crate::{
    Error, Result,
    job::{Command, Environment, FIELDS, Job, JobRun, Platform, TableOutcome, TableRun},
    time::Millis,
    view::Dialect,
    words::{self, count},
};

const MAX_JOBS: usize = 20;
const RUNS_KEPT: usize = 100;
/// What scheduled jobs may run in one `%advance`.
const MAX_STATEMENTS: i64 = 1000;

/// Runs one of a job's statements, and says in words what it did.
pub type Execute = fn(&mut State, Dialect, &str) -> Result<String>;

pub fn command(lab: &mut State, trace: &SharedTrace, text: &str, execute: Execute) -> Result<Option<RecordBatch>> {
    let command = Command::parse(text).ok_or_else(|| {
        Error::usage("%job set NAME field=value …, %job run NAME, %job show NAME or %job drop NAME.")
            .help("Put a value that has a space in quotes, as in failure=\"End Success\".")
    })?;
    trace.get().kind = format!("%job {}", text.split_whitespace().next().unwrap_or_default().to_lowercase());
    trace.get().is_outside_storage = true;
    match command {
        Command::Set { name, changes } => set(lab, trace, &name, &changes).map(Some),
        Command::Run(name) => find(lab, &name).and_then(|job| run_now(lab, trace, &job, execute)).map(Some),
        Command::Show(name) => {
            let job = find(lab, &name)?;
            let fields = FIELDS.iter().filter(|field| field.applies_to(job.platform));
            warn_of(lab, trace, &job);
            rows::texts(&["field", "value"], fields.map(|field| json!([field.key, job.get(field.key)]))).map(Some)
        }
        Command::Drop(name) => {
            find(lab, &name)?;
            lab.waiting.remove(|known, work| known == name && matches!(work, Waiting::Job(_)));
            lab.job_runs.retain(|run| run.job != name);
            trace.summarize(format!("The job {name} is gone, and its runs with it."));
            Ok(None)
        }
    }
}

fn find(lab: &State, name: &str) -> Result<Job> {
    let jobs = || lab.waiting.jobs().map(|scheduled| &scheduled.job);
    jobs().find(|job| job.name == name).cloned().ok_or_else(|| {
        let names: Vec<_> = jobs().map(|job| &job.name).collect();
        let help = match names.is_empty() {
            true => "%job set NAME tables=orders makes one.".to_owned(),
            false => format!("The lab has {}.", words::list(&names, 8)),
        };
        Error::new("LAB_JOB_NOT_FOUND", format!("There is no job named {name}.")).help(help)
    })
}

fn warn_of(lab: &State, trace: &SharedTrace, job: &Job) {
    job.warnings(lab.rulebook).into_iter().for_each(|warning| trace.note(warning));
}

fn set(lab: &mut State, trace: &SharedTrace, name: &str, changes: &[(String, String)]) -> Result<RecordBatch> {
    let job = find(lab, name).unwrap_or_else(|_| Job::new(name)).with(changes)?;
    warn_of(lab, trace, &job);
    trace.summarize(match job.next_run_after(lab.env.now) {
        Some(at) => format!("The job {name} is saved. It next runs on {}.", words::moment(at)),
        None => format!("The job {name} is saved, with no schedule."),
    });
    let statements = job.statements(&environment(lab));
    schedule(lab, job);
    if lab.waiting.jobs().count() > MAX_JOBS {
        return Err(Error::limit(format!("The lab keeps at most {MAX_JOBS} jobs.")));
    }
    rows::texts(&["statement"], statements.into_iter().map(|statement| json!([statement])))
}

fn run_now(lab: &mut State, trace: &SharedTrace, job: &Job, execute: Execute) -> Result<RecordBatch> {
    let run = run(lab, trace, job, false, execute);
    trace.summarize(format!("The job {} {}. {}", job.name, run.verdict(), run.route()));
    let row = |it: &TableRun| json!([it.table, it.outcome.label(), it.statement, it.detail]);
    rows::texts(&["table_name", "outcome", "statement", "detail"], run.tables.iter().map(row))
}

/// A table that fails stops the step. What was done before it stays done.
fn run(lab: &mut State, trace: &SharedTrace, job: &Job, was_scheduled: bool, execute: Execute) -> Arc<JobRun> {
    let dialect = if job.platform == Platform::Redshift { Dialect::Redshift } else { Dialect::Spark };
    let (mut tables, mut has_failed) = (Vec::new(), false);
    for (table, statement) in job.tables.iter().zip(job.statements(&environment(lab))) {
        let (outcome, detail) = match (!has_failed).then(|| execute(lab, dialect, &statement)) {
            Some(Ok(effect)) => (TableOutcome::Vacuumed, effect),
            Some(Err(error)) => (TableOutcome::Failed { class: error.class }, error.message),
            None => (TableOutcome::NotReached, "The step had already failed.".to_owned()),
        };
        has_failed = outcome != TableOutcome::Vacuumed;
        tables.push(TableRun { table: table.clone(), statement, outcome, detail });
    }
    warn_of(lab, trace, job);
    let runs = &mut lab.job_runs;
    let run = Arc::new(JobRun {
        id: runs.last().map_or(1, |last| last.id.saturating_add(1)),
        job: job.name.clone(),
        started: lab.env.now,
        was_scheduled,
        cause: lab.runs.len(),
        tables,
        link: if has_failed { job.on_failure } else { job.on_success },
    });
    runs.push_back(run.clone());
    if runs.len() > RUNS_KEPT {
        runs.pop_front();
    }
    run
}

/// The session stands in for Matillion's environment.
pub fn environment(lab: &State) -> Environment {
    let (catalog, database) = lab.catalog.current();
    Environment { catalog, database, schema: lab.cluster.search_path.clone() }
}

/// Has a job wait for its next time after now.
pub fn schedule(lab: &mut State, job: Job) {
    let (name, next_run) = (job.name.clone(), job.next_run_after(lab.env.now));
    lab.waiting.insert(&name, Waiting::Job(Scheduled { job, next_run }));
}

/// Refuses a move of the clock that would set off too many statements.
pub fn check_load(waiting: &WaitList, until: Millis) -> Result<()> {
    let statements = |Scheduled { job, next_run }: &Scheduled| {
        let runs = until.saturating_sub(next_run.filter(|next| *next <= until)?) / job.period()? + 1;
        Some(runs.saturating_mul(job.tables.len().max(1) as i64))
    };
    if waiting.jobs().filter_map(statements).fold(0, i64::saturating_add) > MAX_STATEMENTS {
        return Err(Error::limit(format!("Scheduled jobs run at most {MAX_STATEMENTS} statements in one %advance."))
            .help("Move the clock in smaller steps, or set the job's schedule to None."));
    }
    Ok(())
}

pub fn run_scheduled(lab: &mut State, trace: &SharedTrace, job: Job, execute: Execute) -> Arc<JobRun> {
    let run = run(lab, trace, &job, true, execute);
    schedule(lab, job);
    trace.get().is_outside_storage = true;
    run
}

/// A sentence for each job, on how these runs of it went.
pub fn tally(runs: &[Arc<JobRun>]) -> Vec<String> {
    let tell = |name: &String| {
        let own = || runs.iter().filter(|run| run.job == *name);
        let (all, successes) = (own().count(), own().filter(|run| run.succeeded()).count());
        format!("The job {name} ran {}: {successes} succeeded, {} failed.", count(all, "time"), all - successes)
    };
    runs.iter().map(|run| &run.job).collect::<BTreeSet<_>>().into_iter().map(tell).collect()
}
