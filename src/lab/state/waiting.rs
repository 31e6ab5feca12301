//! The one list of work that has begun or is planned, and waits for its time.

use std::{collections::BTreeMap, sync::Arc};

use imbl::OrdMap;
use serde::{Deserialize, Serialize};

use super::{streams::Stream, table_id::TableId};
use crate::{
    delta::transaction::Proposal, iceberg::commit::Write, job::Job, lab::binding::Scope, redshift::vacuum::Request,
    time::Millis, words::count,
};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct WaitList(OrdMap<(u8, String), Waiting>);

#[derive(Clone, Debug, PartialEq)]
pub enum Waiting {
    /// It waits for `%commit` or `%crash`.
    Writer(Arc<Writer>),
    /// It waits for the clock.
    Job(Scheduled),
    /// It waits for new rows and its trigger, or to be started again. Its name here is its checkpoint.
    Stream(Arc<Stream>),
}

/// A statement that `%begin` paused.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Writer {
    pub statement: String,
    #[serde(rename = "root")]
    pub table: Option<TableId>,
    pub task: Task,
}

/// What a paused statement has left to do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Task {
    /// Its files are stored, and its commit is not.
    #[serde(skip)]
    Commit(Box<DeltaWrite>),
    /// Iceberg's files are stored, and the catalog does not yet lead to them.
    Write { key: String, write: Box<Write> },
    /// Iceberg's snapshots are gone, and these files of theirs are still to be deleted.
    Expiry { doomed: Vec<String> },
    /// Redshift's VACUUM holds these tables, and changes them when it ends.
    Vacuum { tables: Vec<String>, request: Request },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DeltaWrite {
    pub root: Arc<str>,
    /// The id in the table's metadata, which tells it from a later table in the same folder.
    pub table_id: String,
    pub proposal: Proposal,
    pub scope: Option<Scope>,
    /// All that it stored.
    pub files: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scheduled {
    pub job: Job,
    pub next_run: Option<Millis>,
}

impl Waiting {
    /// When the clock sets it off, if the clock does.
    fn due(&self) -> Option<Millis> {
        match self {
            Self::Writer(_) => None,
            Self::Job(scheduled) => scheduled.next_run,
            Self::Stream(stream) => stream.due.filter(|_| !stream.needs_python),
        }
    }

    /// The list is in this order, and then by name.
    fn rank(&self) -> u8 {
        match self {
            Self::Writer(writer) => u8::from(writer.delta_write().is_none()),
            Self::Job(_) => 2,
            Self::Stream(_) => 3,
        }
    }
}

impl WaitList {
    /// It takes the place of work of the same name and kind.
    pub fn insert(&mut self, name: &str, work: Waiting) {
        self.0.insert((work.rank(), name.to_owned()), work);
    }

    pub fn remove(&mut self, is_gone: impl Fn(&str, &Waiting) -> bool) {
        self.0 = self.0.clone().into_iter().filter(|((_, name), work)| !is_gone(name, work)).collect();
    }

    pub fn first_due(&self, until: Millis) -> Option<(Millis, Waiting)> {
        let due = self.0.values().filter_map(|work| Some((work.due().filter(|due| *due <= until)?, work)));
        due.min_by_key(|(due, _)| *due).map(|(due, work)| (due, work.clone()))
    }

    pub fn writers(&self) -> impl Iterator<Item = (&String, &Arc<Writer>)> {
        self.0
            .iter()
            .filter_map(|((_, name), work)| if let Waiting::Writer(it) = work { Some((name, it)) } else { None })
    }

    pub fn jobs(&self) -> impl Iterator<Item = &Scheduled> {
        self.0.values().filter_map(|work| if let Waiting::Job(it) = work { Some(it) } else { None })
    }

    pub fn streams(&self) -> impl Iterator<Item = &Arc<Stream>> {
        self.0.values().filter_map(|work| if let Waiting::Stream(it) = work { Some(it) } else { None })
    }

    /// Each file that a writer has stored and not committed, with the writer's name.
    pub fn pending_files(&self) -> BTreeMap<String, &String> {
        self.writers().flat_map(|(name, it)| it.files_written().into_iter().map(move |file| (file, name))).collect()
    }
}

impl Writer {
    pub fn delta_write(&self) -> Option<&DeltaWrite> {
        if let Task::Commit(write) = &self.task { Some(write) } else { None }
    }

    pub fn files_written(&self) -> Vec<String> {
        match &self.task {
            Task::Commit(write) => write.files.clone(),
            Task::Write { write, .. } => write.files(),
            Task::Expiry { .. } | Task::Vacuum { .. } => Vec::new(),
        }
    }

    /// How far it has got.
    pub fn progress(&self) -> String {
        let stored = count(self.files_written().len(), "file");
        match &self.task {
            Task::Commit(write) => {
                let version = write.proposal.read_version.unwrap_or(0);
                format!("read version {version}, stored {stored} and is waiting to commit.")
            }
            Task::Write { .. } => format!("has stored {stored}, and is waiting to commit."),
            Task::Expiry { doomed } => {
                format!("has committed its expiry, and has {} still to delete.", count(doomed.len(), "file"))
            }
            Task::Vacuum { .. } => "is in the middle of a VACUUM.".to_owned(),
        }
    }
}
