//! `%job`: keeping maintenance jobs, and running them on demand or as the clock passes their time.

use std::sync::Arc;

use arrow::{
    array::RecordBatch,
    datatypes::DataType::{Boolean, Int64, Utf8},
};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    Error, Result,
    columnar::types,
    job::{Command, Environment, FIELDS, Job, JobRun, Platform, TableOutcome, TableRun},
    lab::{Lab, Outcome, commands::usage, rows, work::Work},
    time::Millis,
    view::{Dialect, JobView},
    words::{self, count},
};

const MOST_JOBS: usize = 20;
const RUNS_KEPT: usize = 100;
const RUNS_SHOWN: usize = 7;
/// What scheduled jobs may run in one `%advance`.
const MOST_STATEMENTS: i64 = 1000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scheduled {
    job: Job,
    next_run: Option<Millis>,
}

impl Work {
    pub fn job_command(&mut self, text: &str) -> Result<Option<RecordBatch>> {
        let command = Command::parse(text).ok_or_else(|| {
            usage("%job set NAME field=value …, %job run NAME, %job show NAME or %job drop NAME.")
                .help("Put a value that has a space in quotes, as in failure=\"End Success\".")
        })?;
        self.trace.get().kind = format!("%job {}", text.split_whitespace().next().unwrap_or_default().to_lowercase());
        self.trace.get().is_outside_storage = true;
        match command {
            Command::Set { name, changes } => self.set_job(&name, &changes).map(Some),
            Command::Run(name) => self.run_job_now(&self.job(&name)?).map(Some),
            Command::Show(name) => {
                let job = self.job(&name)?;
                let fields = FIELDS.iter().filter(|field| field.applies_to(job.platform));
                self.warn_of(&job);
                rows::texts(&["field", "value"], fields.map(|field| json!([field.key, job.get(field.key)]))).map(Some)
            }
            Command::Drop(name) => {
                self.job(&name)?;
                self.lab.systems.jobs.remove(&name);
                self.lab.systems.job_runs.retain(|run| run.job != name);
                self.summarize(format!("The job {name} is gone, and its runs with it."));
                Ok(None)
            }
        }
    }

    fn job(&self, name: &str) -> Result<Job> {
        let jobs = &self.lab.systems.jobs;
        jobs.get(name).map(|scheduled| scheduled.job.clone()).ok_or_else(|| {
            let help = match jobs.is_empty() {
                true => "%job set NAME tables=orders makes one.".to_owned(),
                false => format!("The lab has {}.", words::list(&jobs.keys().collect::<Vec<_>>(), 8)),
            };
            Error::new("LAB_JOB_NOT_FOUND", format!("There is no job named {name}.")).help(help)
        })
    }

    fn warn_of(&self, job: &Job) {
        job.warnings(self.lab.rulebook).into_iter().for_each(|warning| self.trace.note(warning));
    }

    fn set_job(&mut self, name: &str, changes: &[(String, String)]) -> Result<RecordBatch> {
        let job = self.job(name).unwrap_or_else(|_| Job::new(name)).with(changes)?;
        let next_run = job.next_run_after(self.lab.now());
        self.warn_of(&job);
        self.summarize(match next_run {
            Some(at) => format!("The job {name} is saved. It next runs on {}.", words::moment(at)),
            None => format!("The job {name} is saved, with no schedule."),
        });
        let statements = job.statements(&self.lab.environment());
        self.lab.systems.jobs.insert(name.to_owned(), Scheduled { job, next_run });
        if self.lab.systems.jobs.len() > MOST_JOBS {
            return Err(Error::limit(format!("The lab keeps at most {MOST_JOBS} jobs.")));
        }
        rows::texts(&["statement"], statements.into_iter().map(|statement| json!([statement])))
    }

    fn run_job_now(&mut self, job: &Job) -> Result<RecordBatch> {
        let run = self.run_job(job, false);
        self.summarize(format!("The job {} {}. {}", job.name, run.verdict(), run.route()));
        let row = |it: &TableRun| json!([it.table, it.outcome.label(), it.statement, it.detail]);
        rows::texts(&["table_name", "outcome", "statement", "detail"], run.tables.iter().map(row))
    }

    /// A table that fails stops the step. What was done before it stays done.
    fn run_job(&mut self, job: &Job, was_scheduled: bool) -> Arc<JobRun> {
        let dialect = if job.platform == Platform::Redshift { Dialect::Redshift } else { Dialect::Spark };
        let (mut tables, mut has_failed) = (Vec::new(), false);
        for (table, statement) in job.tables.iter().zip(job.statements(&self.lab.environment())) {
            let (outcome, detail) = match (!has_failed).then(|| self.run_for_job(dialect, &statement)) {
                Some(Ok(effect)) => (TableOutcome::Vacuumed, effect),
                Some(Err(error)) => (TableOutcome::Failed { class: error.class }, error.message),
                None => (TableOutcome::NotReached, "The step had already failed.".to_owned()),
            };
            has_failed = outcome != TableOutcome::Vacuumed;
            tables.push(TableRun { table: table.clone(), statement, outcome, detail });
        }
        self.warn_of(job);
        let runs = &mut self.lab.systems.job_runs;
        let run = Arc::new(JobRun {
            id: runs.last().map_or(1, |last| last.id.saturating_add(1)),
            job: job.name.clone(),
            started: self.lab.env.now,
            was_scheduled,
            cause: self.lab.runs.len(),
            tables,
            link: if has_failed { job.on_failure } else { job.on_success },
        });
        runs.push_back(run.clone());
        if runs.len() > RUNS_KEPT {
            runs.pop_front();
        }
        run
    }

    /// What the statement did, in words.
    fn run_for_job(&mut self, dialect: Dialect, statement: &str) -> Result<String> {
        let mut work = Work::new(self.lab.clone());
        work.run_sql(dialect, statement)?;
        let (after, trace) = work.finish();
        let before = std::mem::replace(&mut self.lab, after.clone());
        self.lab.focus = trace.table.clone();
        Ok(Outcome::new(before, after, Ok(None), trace).effect())
    }

    /// Runs each scheduled job at each of its times up to `until`, and says how they went.
    pub fn run_jobs_due(&mut self, until: Millis) -> Result<Vec<String>> {
        let statements = |Scheduled { job, next_run }: &Scheduled| {
            let runs = until.saturating_sub(next_run.filter(|next| *next <= until)?) / job.period()? + 1;
            Some(runs.saturating_mul(job.tables.len().max(1) as i64))
        };
        if self.lab.systems.jobs.values().filter_map(statements).fold(0, i64::saturating_add) > MOST_STATEMENTS {
            return Err(Error::limit(format!(
                "Scheduled jobs run at most {MOST_STATEMENTS} statements in one %advance."
            ))
            .help("Move the clock in smaller steps, or set the job's schedule to None."));
        }
        let mut tallies = std::collections::BTreeMap::<String, (usize, usize)>::new();
        while let Some((due, job)) = self.lab.first_job_due(until) {
            // Statements take a second each, so the clock may have slipped just past it.
            self.lab.env.now = self.lab.env.now.max(due);
            let succeeded = self.run_job(&job, true).succeeded();
            let (runs, successes) = tallies.entry(job.name.clone()).or_default();
            (*runs, *successes) = (*runs + 1, *successes + usize::from(succeeded));
            let next_run = job.next_run_after(self.lab.env.now);
            self.lab.systems.jobs.insert(job.name.clone(), Scheduled { job, next_run });
            self.trace.get().is_outside_storage = true;
        }
        let tell = |(name, (runs, successes)): (String, (usize, usize))| {
            format!("The job {name} ran {}: {successes} succeeded, {} failed.", count(runs, "time"), runs - successes)
        };
        Ok(tallies.into_iter().map(tell).collect())
    }
}

impl Lab {
    /// The session stands in for Matillion's environment.
    pub(super) fn environment(&self) -> Environment {
        let (catalog, database) = self.catalog.current();
        Environment { catalog, database, schema: self.systems.cluster.search_path.clone() }
    }

    /// For when the clock has jumped, either way, without passing the times between.
    pub(in crate::lab) fn reschedule_jobs(&mut self) {
        for (name, Scheduled { job, .. }) in self.systems.jobs.clone() {
            self.systems.jobs.insert(name, Scheduled { next_run: job.next_run_after(self.env.now), job });
        }
    }

    fn first_job_due(&self, until: Millis) -> Option<(Millis, Job)> {
        let due =
            self.systems.jobs.values().filter_map(|it| Some((it.next_run.filter(|next| *next <= until)?, &it.job)));
        due.min_by_key(|(next, _)| *next).map(|(next, job)| (next, job.clone()))
    }

    pub(super) fn job_views(&self) -> Vec<JobView> {
        let view = |Scheduled { job, next_run }: &Scheduled| {
            let runs = self.systems.job_runs.iter().rev().filter(|run| run.job == job.name).take(RUNS_SHOWN);
            JobView { job: job.clone(), next_run: *next_run, runs: runs.map(|run| (**run).clone()).collect() }
        };
        self.systems.jobs.values().map(view).collect()
    }

    /// `lab.jobs`.
    pub(in crate::lab) fn job_rows(&self) -> Result<RecordBatch> {
        let mut columns = vec![("name", Utf8), ("next_run", types::timestamp())];
        columns.extend(FIELDS.map(|field| (field.key, Utf8)));
        let row = |Scheduled { job, next_run }: &Scheduled| {
            let values = FIELDS.map(|field| json!(field.applies_to(job.platform).then(|| job.get(field.key))));
            [json!(job.name), json!(next_run.map(rows::instant))].into_iter().chain(values).collect()
        };
        rows::build(&columns, self.systems.jobs.values().map(row))
    }

    /// `lab.job_runs`: a row for each table of each run.
    pub(in crate::lab) fn job_run_rows(&self) -> Result<RecordBatch> {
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
                run.cause >= self.step_start,
                run.verdict(),
                table.table,
                table.outcome.label(),
                class,
                table.statement,
                table.detail,
            ])
        };
        let runs = self.systems.job_runs.iter();
        rows::build(&columns, runs.flat_map(|run| run.tables.iter().map(|table| row(run, table))))
    }
}
