//! An open table: its log's listing, its latest snapshot and its ledger. A commit advances all three, so they are
//! read from storage again only when something else changes the log.

use std::sync::Arc;

use super::{
    Snapshot,
    ledger::Ledger,
    log::{self, actions::Action, checkpoint, cleanup, listing::Listing, stand_ins},
    metadata::properties::LOG_RETENTION,
    small_files::SmallFiles,
};
use crate::{Error, Result, env::Env, storage::Store, time::Millis};

#[derive(Clone, Debug)]
pub struct Table {
    pub root: Arc<str>,
    pub listing: Listing,
    pub ledger: Ledger,
    /// Set for housekeeping on stand-ins. With no rows to get wrong, features that the lab cannot write do not matter.
    pub is_model: bool,
    /// Not from the log: whoever owns the table lends it for each commit.
    pub(crate) small_files: SmallFiles,
    latest: Result<Snapshot>,
}

impl Table {
    /// Never fails: a folder with no log is a table yet to be created, and a damaged log shows in [`Table::latest`].
    pub fn open(store: &Store, root: &str) -> Self {
        let root: Arc<str> = root.into();
        let listing = Listing::read(store, &root);
        let latest = match listing.latest() {
            Some(version) => Snapshot::load(store, &root, &listing, version)
                .map_err(|error| checkpoint::lost(store, &root, &listing).unwrap_or(error)),
            None => Err(Error::new("DELTA_MISSING_DELTA_TABLE", format!("{root} is not a Delta table."))
                .help(format!("A Delta table is a folder with commits in its {}.", log::FOLDER))),
        };
        Self {
            ledger: Ledger::replay(store, &root, &listing),
            root,
            listing,
            is_model: false,
            small_files: SmallFiles::default(),
            latest,
        }
    }

    pub fn exists(&self) -> bool {
        self.listing.latest().is_some()
    }

    pub fn latest(&self) -> Result<&Snapshot> {
        self.latest.as_ref().map_err(Clone::clone)
    }

    /// A copy to ask "what if" of: the same version, with one property changed and no commit to say so.
    pub fn supposing(&self, key: &str, value: &str) -> Result<Self> {
        let mut latest = self.latest()?.clone();
        Arc::make_mut(&mut latest.metadata).configuration.insert(key.to_owned(), value.to_owned());
        Ok(Self { latest: Ok(latest), is_model: true, ..self.clone() })
    }

    /// `verb` is `write to` or `vacuum`.
    pub fn check_writable(&self, verb: &str) -> Result<()> {
        let latest = self.latest()?;
        if self.is_model {
            return Ok(());
        }
        latest.protocol.check_readable(&self.root)?;
        latest.protocol.check_writable(&self.root, &latest.schema, verb)
    }

    /// Any version that the log can rebuild, whatever the rules on time travel say.
    pub fn snapshot(&self, store: &Store, version: u64) -> Result<Snapshot> {
        match &self.latest {
            Ok(latest) if latest.version == version => Ok(latest.clone()),
            _ => Snapshot::load(store, &self.root, &self.listing, version),
        }
    }

    /// Takes in a commit that has just been stored.
    pub(super) fn advance(&mut self, version: u64, modified: Millis, actions: &[Action]) -> Result<&Snapshot> {
        // Taking the state lets it change in place, unless someone else holds a copy.
        let mut state = self.latest.as_mut().map(|snapshot| std::mem::take(&mut snapshot.state)).unwrap_or_default();
        let movements = state.apply(&self.root, actions);
        self.ledger.record(&self.root, version, actions, &movements);
        self.listing.commits.insert(version, modified);
        self.latest = Snapshot::new(&self.root, version, modified, state, self.latest.as_ref().ok());
        self.latest()
    }

    /// The table as a reader who loaded `version` still sees it. It is for planning a write, not for committing one.
    pub fn pinned(&self, store: &Store, version: u64) -> Result<Self> {
        Ok(Self { latest: Ok(self.snapshot(store, version)?), ..self.clone() })
    }

    /// Writes a checkpoint of the latest version.
    pub fn checkpoint(&mut self, env: &mut Env) -> Result<()> {
        let snapshot = self.latest.as_mut().map_err(|error| error.clone())?;
        self.listing.checkpoints.insert(snapshot.version, vec![stand_ins::checkpoint(env, snapshot)?]);
        Ok(())
    }

    /// Deletes the expired commits that a checkpoint has made needless.
    pub fn clean_log(&mut self, env: &mut Env) -> Result<()> {
        let retention = self.latest()?.metadata.retention(env, LOG_RETENTION);
        let new_start = match env.rules.habits.cleans_log_eagerly {
            true => cleanup::plan_eagerly(&self.listing, env.now.saturating_sub(retention)),
            false => cleanup::plan(&self.listing, cleanup::cutoff(env.now, retention)),
        };
        new_start.map_or(Ok(()), |new_start| self.start_log_at(env, new_start))
    }

    /// Deletes all of the log before the checkpoint of `new_start`.
    pub(super) fn start_log_at(&mut self, env: &mut Env, new_start: u64) -> Result<()> {
        stand_ins::fill_in_checkpoint(env, &self.root, new_start, |store| self.snapshot(store, new_start))?;
        cleanup::apply(&mut env.store, &self.root, &mut self.listing, new_start, env.now);
        Ok(())
    }
}
