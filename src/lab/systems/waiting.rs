//! `%begin`, `%commit` and `%crash` beside Delta: an Iceberg write or expiry that is half done, or a Redshift VACUUM
//! that is under way.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{iceberg::procedures::Procedure, without_delta_class};
use crate::{
    Error, Result,
    iceberg::{self, commit::Write, expire},
    lab::work::Work,
    redshift::vacuum::Request,
    sql::{
        self,
        statement::{RedshiftStatement, Statement},
    },
    view::Dialect,
    words::count,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Waiting {
    pub statement: String,
    pub root: Option<Arc<str>>,
    pub(super) task: Task,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Task {
    /// Its files are stored, and the catalog does not yet lead to them.
    Write { key: String, write: Box<Write> },
    /// Its snapshots are gone, and these files of theirs are still to be deleted.
    Expiry { doomed: Vec<String> },
    /// It holds these tables, and changes them when it ends.
    Vacuum { tables: Vec<String>, request: Request },
}

impl Waiting {
    pub fn files_written(&self) -> Vec<String> {
        if let Task::Write { write, .. } = &self.task { write.files() } else { Vec::new() }
    }

    /// How far it has got.
    pub fn progress(&self) -> String {
        match &self.task {
            Task::Write { write, .. } => {
                format!("has stored {}, and is waiting to commit.", count(write.files().len(), "file"))
            }
            Task::Expiry { doomed } => {
                format!("has committed its expiry, and has {} still to delete.", count(doomed.len(), "file"))
            }
            Task::Vacuum { .. } => "is in the middle of a VACUUM.".to_owned(),
        }
    }
}

impl Work {
    /// Says whether the statement was one of these. If not, it is Delta's.
    pub fn begin_beside_delta(&mut self, name: &str, statement: &str) -> Result<bool> {
        let task = match self.lab.systems.dialect {
            Dialect::Redshift => self.begin_vacuum(statement).map(Some),
            Dialect::Spark => self.begin_on_iceberg(statement),
        };
        let Some(task) = task.map_err(|error| Error { span: None, ..error })? else {
            return Ok(false);
        };
        let waiting = Waiting { statement: statement.to_owned(), root: self.trace.get().table.clone(), task };
        self.summarize(format!("{name} {}", waiting.progress()));
        self.lab.systems.waiting.insert(name.to_owned(), Arc::new(waiting));
        Ok(true)
    }

    fn begin_vacuum(&mut self, statement: &str) -> Result<Task> {
        let RedshiftStatement::Vacuum { table, request } = sql::parse_redshift(statement)? else {
            return Err(Error::unsupported("pausing anything but a VACUUM in its Redshift model"));
        };
        self.trace.get().is_outside_storage = true;
        Ok(Task::Vacuum { tables: self.claim_for_vacuum(table.as_ref())?, request })
    }

    fn begin_on_iceberg(&mut self, statement: &str) -> Result<Option<Task>> {
        let statement = sql::parse(statement)?;
        if let Statement::Call(call) = &statement {
            if Procedure::of(call)? != Procedure::ExpireSnapshots {
                return Err(Error::unsupported("pausing any procedure but expire_snapshots"));
            }
            return Ok(Some(Task::Expiry { doomed: self.commit_expiry(call)?.0 }));
        }
        let Some(key) = self.iceberg_target(&statement) else { return Ok(None) };
        if matches!(statement, Statement::Merge(_)) {
            return Err(Error::unsupported("MERGE on an Iceberg table"));
        }
        let write = self.stage_on_iceberg(&key, &statement).map_err(without_delta_class)?.ok_or_else(|| {
            Error::new("LAB_NOT_A_WRITE", "A writer can pause only in a statement that makes an Iceberg snapshot.")
                .help("Use INSERT, UPDATE, DELETE or TRUNCATE.")
        })?;
        Ok(Some(Task::Write { key, write: Box::new(write) }))
    }

    /// Lets it finish, or kills it. Says whether any of these had the name.
    pub fn end_beside_delta(&mut self, name: &str, finishes: bool) -> Result<bool> {
        let Some(waiting) = self.lab.systems.waiting.remove(name) else { return Ok(false) };
        self.trace.get().table.clone_from(&waiting.root);
        self.trace.get().keep_on_failure = true;
        self.trace.get().is_outside_storage = matches!(waiting.task, Task::Vacuum { .. });
        let left = |files: usize| format!("{name} died, and left {} that no metadata names.", count(files, "file"));
        match (&waiting.task, finishes) {
            (Task::Write { key, write }, true) => self.commit_on_iceberg(key, (**write).clone())?,
            (Task::Write { write, .. }, false) => self.summarize(left(write.files().len())),
            (Task::Expiry { doomed }, true) => iceberg::delete(&mut self.lab.env, doomed, expire::CAUSE),
            (Task::Expiry { doomed }, false) => self.summarize(left(doomed.len())),
            (Task::Vacuum { tables, request }, true) => self.vacuum_tables(tables, *request)?,
            (Task::Vacuum { .. }, false) => self.summarize(format!("{name} was cancelled, and changed nothing.")),
        }
        Ok(true)
    }
}
