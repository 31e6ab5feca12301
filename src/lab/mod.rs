//! One lab: storage, a clock, a catalog, settings, and what has been run in it.
//!
//! It is built on persistent maps, so a copy costs nothing. A statement runs on a copy that is kept only if it
//! succeeds, and undo is keeping an old one.

mod catalog;
mod commands;
mod compare;
mod export;
mod import;
mod outcome;
pub mod python;
mod rows;
mod runs;
mod saving;
pub mod settings;
mod sources;
mod statements;
mod steps;
mod systems;
mod views;
mod work;

use std::{collections::BTreeSet, sync::Arc};

use arrow::array::RecordBatch;
use imbl::{OrdMap, Vector};

use self::{
    catalog::Catalog,
    commands::writers::Writer,
    python::Python,
    runs::Run,
    settings::Settings,
    systems::{Systems, redshift::RedshiftReader},
    work::Work,
};
pub use self::{
    outcome::Outcome,
    rows::{grid, json_rows},
};
use crate::{
    Error, Result,
    delta::{Table, log},
    env::{Env, Options},
    rules::Rulebook,
    script::{self, Piece, PieceKind},
    sql::{
        self,
        statement::{RedshiftStatement, Statement},
    },
    storage::{File, Ids, Store, path},
    time::{Millis, SECOND},
    view::{Dialect, Origin},
    words,
};

/// 2026-01-05 09:00:00 UTC.
pub const START: Millis = 1_767_603_600_000;
pub const MOST_STORED_BYTES: u64 = 1_000_000_000;
pub const MOST_FILES: usize = 500_000;

#[derive(Clone, Debug)]
pub struct Lab {
    env: Env,
    rulebook: Rulebook,
    settings: Settings,
    catalog: Catalog,
    /// Every folder that has a log, by path.
    tables: OrdMap<Arc<str>, Table>,
    /// The tables that came from outside, by path.
    imports: OrdMap<Arc<str>, Origin>,
    index: views::IndexCache,
    writers: OrdMap<String, Arc<Writer>>,
    systems: Systems,
    runs: Vector<Arc<Run>>,
    /// The first run of the lesson's current step.
    step_start: usize,
    steps: steps::Steps,
    /// The table used last.
    focus: Option<Arc<str>>,
    just_deleted: Arc<BTreeSet<String>>,
    /// For each file that the last statement weighed, whether it opened it.
    just_read: Arc<OrdMap<String, bool>>,
    /// What the last Python cell left. With `None`, the next one starts afresh. It is never saved.
    variables: Option<Arc<[python::Variable]>>,
    /// Rows that Python has handed to the statement under way.
    handed_over: Option<RecordBatch>,
}

impl Lab {
    pub fn new(rulebook: Rulebook) -> Self {
        Self::starting_at(rulebook, START)
    }

    pub fn starting_at(rulebook: Rulebook, now: Millis) -> Self {
        let (store, ids, options) = (Store::default(), Ids::default(), Options::default());
        Self {
            env: Env { store, ids, now, rules: rulebook.rules(), options, notes: Vec::new() },
            rulebook,
            settings: Settings::default(),
            catalog: Catalog::default(),
            tables: OrdMap::new(),
            imports: OrdMap::new(),
            index: views::IndexCache::default(),
            writers: OrdMap::new(),
            systems: Systems::default(),
            runs: Vector::new(),
            step_start: 0,
            steps: steps::Steps::default(),
            focus: None,
            just_deleted: Arc::default(),
            just_read: Arc::default(),
            variables: None,
            handed_over: None,
        }
    }

    /// A lab over storage that something else has filled.
    pub fn with_store(rulebook: Rulebook, now: Millis, store: Store, ids: Ids) -> Self {
        let mut lab = Self::starting_at(rulebook, now);
        (lab.env.store, lab.env.ids) = (store, ids);
        lab.reopen_tables_changed_since(&Store::default());
        lab
    }

    pub fn now(&self) -> Millis {
        self.env.now
    }

    pub fn rulebook(&self) -> Rulebook {
        self.rulebook
    }

    pub fn set_rulebook(&mut self, rulebook: Rulebook) {
        (self.rulebook, self.env.rules) = (rulebook, rulebook.rules());
    }

    pub fn store(&self) -> &Store {
        &self.env.store
    }

    pub fn stored_bytes(&self) -> u64 {
        self.env.store.bytes_held()
    }

    /// Runs from here on count as `this_step` in `lab.runs`.
    pub fn begin_step(&mut self) {
        self.step_start = self.runs.len();
    }

    /// Runs one statement or lab command. If it fails, only the clock and the list of runs move on.
    pub fn run(&mut self, piece: &Piece) -> Outcome {
        self.run_with(piece, &mut Python::absent())
    }

    /// The same, for a piece that may be a Python cell. A cell that raises keeps what it had done.
    pub fn run_with(&mut self, piece: &Piece, python: &mut Python) -> Outcome {
        let before = self.clone();
        let mut work = Work::new(self.clone());
        let result = match piece.kind {
            PieceKind::Sql => work.run_sql(self.dialect(), &piece.text),
            PieceKind::Command => work.command(&piece.text),
            PieceKind::Python => python.run(&mut work, &piece.text).map(|()| None),
        };
        let result = result.and_then(|rows| work.lab.check_limits().map(|()| rows));
        let (lab, trace) = work.finish();
        if result.is_ok() || trace.keep_on_failure {
            *self = lab;
        }
        if piece.kind == PieceKind::Sql {
            self.env.now += SECOND;
        }
        self.runs.push_back(Arc::new(Run::new(&before, piece, &result, &trace)));
        self.focus = trace.table.clone().filter(|root| self.has_table(root)).or(self.focus.take());
        self.just_read = Arc::new(trace.files_weighed.clone());
        let outcome = Outcome::new(before, self.clone(), result, trace);
        if outcome.changed() {
            self.just_deleted = Arc::new(outcome.deleted_paths());
        }
        outcome
    }

    /// Stops after the first failure.
    pub fn run_script(&mut self, script: &str) -> Vec<Outcome> {
        self.run_script_with(script, &mut Python::absent())
    }

    pub fn run_script_with(&mut self, script: &str, python: &mut Python) -> Vec<Outcome> {
        let mut outcomes: Vec<Outcome> = Vec::new();
        for piece in script::split(script) {
            if outcomes.last().is_none_or(|last| last.result.is_ok()) {
                outcomes.push(self.run_with(&piece, python));
            }
        }
        outcomes
    }

    /// A query that takes no lab time and leaves no run. It goes where `%use` last said.
    pub fn query(&self, text: &str) -> Result<RecordBatch> {
        self.query_in(self.dialect(), text)
    }

    fn query_in(&self, dialect: Dialect, text: &str) -> Result<RecordBatch> {
        let (text, reader) = (text.trim_end().trim_end_matches(';'), Work::new(self.clone()).reader());
        match dialect {
            Dialect::Spark if let Statement::Query(query) = sql::parse(text)? => reader.session().query(&query),
            Dialect::Redshift
                if let RedshiftStatement::Shared(Statement::Query(query)) = sql::parse_redshift(text)? =>
            {
                RedshiftReader(reader).session().query(&query)
            }
            _ => Err(Error::new("LAB_NOT_A_QUERY", "Only a query can stand here.")),
        }
    }

    pub fn put_file(&mut self, path: &str, bytes: Vec<u8>) -> Result<()> {
        self.put_files([(path.to_owned(), File::new(bytes, self.env.now))])
    }

    /// Brings files in from outside, all or none.
    pub fn put_files(&mut self, files: impl IntoIterator<Item = (String, File)>) -> Result<()> {
        let mut lab = self.clone();
        for (typed, file) in files {
            let path = path::normalize(&typed);
            commands::files::check_free_for_file(&lab.env.store, &path)?;
            lab.env.ids.mix_in(path.as_bytes());
            lab.env.store.put(&path, file);
            lab.check_limits()?;
        }
        lab.reopen_tables_changed_since(&self.env.store);
        *self = lab;
        Ok(())
    }

    /// The table in a folder, which may be one that is yet to be created.
    pub fn table(&self, root: &str) -> Table {
        let mut table = self.tables.get(root).cloned().unwrap_or_else(|| Table::open(&self.env.store, root));
        table.is_model = false;
        table
    }

    /// Call after anything but a commit has changed storage.
    fn reopen_tables_changed_since(&mut self, older: &Store) {
        let changes = self.env.store.files_changed_since(older);
        for root in changes.iter().filter_map(|change| log::root_of(change.path)).collect::<BTreeSet<_>>() {
            match Table::open(&self.env.store, root) {
                table if table.exists() => self.tables.insert(table.root.clone(), table),
                _ => {
                    self.imports.remove(root);
                    self.tables.remove(root)
                }
            };
        }
    }

    fn check_limits(&self) -> Result<()> {
        let limit = match &self.env.store {
            store if store.bytes_held() > MOST_STORED_BYTES => words::size(MOST_STORED_BYTES),
            store if store.file_count() > MOST_FILES => words::count(MOST_FILES, "file"),
            _ => return Ok(()),
        };
        Err(Error::limit(format!("The lab's storage holds at most {limit}."))
            .help("VACUUM or DROP a table to make room."))
    }
}
