//! What the `deltalake` package asks for. It is the same engine under [`Rules::DELTALAKE`], with that package's words
//! in the log.
//!
//! A `DeltaTable` is a path and the version that it loaded. It plans against that version however old it is, so its
//! commit can conflict like any other writer's.

mod alter;
mod change;
mod feed;
mod housekeeping;
mod read;
mod write;

use std::collections::BTreeMap;

use arrow::array::RecordBatch;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::wire::Reply;
use crate::{
    Error, Result,
    columnar::ipc,
    columnar::{Expression, Schema},
    delta::{
        Snapshot, Table,
        data::skipping,
        features::protocol::Protocol,
        log::{actions::Action, snapshot::FileKey},
        operations::Condition,
        transaction::{Operation, Proposal},
    },
    env::Options,
    error::ErrorKind,
    lab::state::{Location, SharedTrace, State, TableId},
    rules::Rules,
    storage::Store,
    time::Millis,
};

const TARGET_FILE_SIZE: &str = "delta.targetFileSize";
const DEFAULT_FILE_SIZE: u64 = 100 << 20;

#[derive(Deserialize)]
pub struct Request {
    path: String,
    /// `None` is the latest.
    version: Option<u64>,
    #[serde(default)]
    commit: CommitOptions,
    call: Call,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct CommitOptions {
    custom_metadata: Map<String, Value>,
    create_checkpoint: Option<bool>,
    cleanup_expired_logs: Option<bool>,
    zstd: bool,
    file_size: Option<u64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Call {
    Exists {},
    Load {},
    VersionAt {
        instant: Millis,
    },
    History {
        limit: Option<usize>,
    },
    Files {
        predicate: Option<String>,
    },
    AddActions {
        flatten: bool,
    },
    Scan {
        predicate: Option<String>,
    },
    Feed(feed::Feed),
    /// `views` gives each registered name its query.
    Query {
        text: String,
        views: BTreeMap<String, String>,
    },
    /// From Arrow's schema to Delta's, and back.
    SchemaOf {},
    NoRows {
        schema: Schema,
    },
    Write(write::Write),
    Convert(write::Convert),
    Change(change::Change),
    Optimize {
        zorder_by: Vec<String>,
        predicate: Option<String>,
    },
    Restore {
        version: u64,
        instant: Option<Millis>,
        ignore_missing_files: bool,
    },
    Vacuum(housekeeping::Vacuum),
    Repair {
        dry_run: bool,
    },
    Checkpoint {},
    CleanLog {},
    Alter(alter::Alter),
}

/// A call under way.
struct Handle<'a> {
    lab: &'a mut State,
    trace: &'a SharedTrace,
    /// The table as the caller last saw it.
    seen: Table,
    custom_metadata: Map<String, Value>,
}

impl Request {
    /// The reply holds the call's result, and the version that the caller is at afterwards.
    pub fn answer(self, lab: &mut State, trace: &SharedTrace, bytes: &[u8]) -> Result<Reply> {
        let root = Location::new(&self.path).path;
        let mut seen = lab.tables.open(&lab.env.store, &root);
        if let Some(version) = self.version {
            seen = load(&lab.env.store, &seen, version)?;
        }
        let usual = (lab.env.rules, lab.env.options.clone());
        (lab.env.rules, lab.env.options) = (Rules::DELTALAKE, self.commit.options(&seen));
        if seen.exists() || matches!(self.call, Call::Write(_) | Call::Convert(_)) {
            trace.set_table(TableId::Delta(root));
        }
        let mut handle = Handle { lab, trace, seen, custom_metadata: self.commit.custom_metadata };
        let Reply { value, bytes, .. } = handle.answer(self.call, bytes)?;
        let version = handle.seen.latest().ok().map(|snapshot| snapshot.version);
        (lab.env.rules, lab.env.options) = usual;
        Ok(Reply { value: json!({"result": value, "version": version}), bytes, rows: None })
    }
}

impl CommitOptions {
    /// Spark's settings mean nothing to the package.
    fn options(&self, table: &Table) -> Options {
        let own = table.latest().ok().and_then(|latest| latest.metadata.property(TARGET_FILE_SIZE)?.parse().ok());
        let size = self.file_size.or(own).unwrap_or(DEFAULT_FILE_SIZE).max(1);
        Options {
            write_checksums: false,
            auto_compact: Some(false),
            write_checkpoints: self.create_checkpoint.unwrap_or(true),
            clean_log: self.cleanup_expired_logs,
            zstd: self.zstd,
            target_file_size: size,
            optimize_min_file_size: size.saturating_add(1),
            optimize_max_file_size: size,
            ..Options::default()
        }
    }
}

/// The package raises the writer's version number where Spark would list the one feature that is needed.
fn prefer_numbered_protocol(action: &mut Action) {
    if let Action::Protocol(protocol) = action
        && protocol.min_writer_version == 7
        && let Some(numbered) =
            (2..=4).map(|writer| Protocol::numbered(1, writer)).find(|it| protocol.features().is_subset(&it.features()))
    {
        *protocol = numbered.into();
    }
}

fn load(store: &Store, table: &Table, version: u64) -> Result<Table> {
    let range = table.travel_range()?;
    if !range.contains(&version) {
        let class = if version < *range.start() { "LAB_VERSION_CLEANED_UP" } else { "DELTA_VERSION_NOT_FOUND" };
        let available = crate::delta::time_travel::available(&range);
        return Err(Error::new(class, format!("The table has no version {version}. {available}")));
    }
    table.pinned(store, version)
}

impl Handle<'_> {
    fn answer(&mut self, call: Call, bytes: &[u8]) -> Result<Reply> {
        let value = match call {
            Call::AddActions { flatten } => return Reply::with_rows(Value::Null, &self.add_actions(flatten)?),
            Call::Scan { predicate } => return Reply::with_rows(Value::Null, &self.scan(predicate.as_deref())?),
            Call::Feed(feed) => return Reply::with_rows(Value::Null, &self.feed(&feed)?),
            Call::Query { text, views } => return Reply::with_rows(Value::Null, &self.query(&text, views)?),
            Call::NoRows { schema } => return Reply::with_rows(Value::Null, &RecordBatch::new_empty(schema.arrow())),
            Call::SchemaOf {} => json!(write::in_delta_types(&ipc::decode(bytes)?)?.0),
            Call::Exists {} => self.seen.exists().into(),
            Call::Load {} => self.describe()?,
            Call::VersionAt { instant } => self.version_at(instant)?.into(),
            Call::History { limit } => self.history(limit)?,
            Call::Files { predicate } => self.list_files(predicate.as_deref())?,
            Call::Write(write) => self.write(write, bytes)?,
            Call::Convert(convert) => self.convert(convert)?,
            Call::Change(change) => {
                self.change(&change, (!bytes.is_empty()).then(|| ipc::decode(bytes)).transpose()?)?
            }
            Call::Optimize { zorder_by, predicate } => self.optimize(&zorder_by, predicate.as_deref())?,
            Call::Restore { version, instant, ignore_missing_files } => {
                self.restore(version, instant, ignore_missing_files)?
            }
            Call::Vacuum(vacuum) => self.vacuum(&vacuum)?,
            Call::Repair { dry_run } => self.repair(dry_run)?,
            Call::Checkpoint {} => self.checkpoint()?,
            Call::CleanLog {} => self.clean_log()?,
            Call::Alter(alter) => self.alter(alter)?,
        };
        Ok(value.into())
    }

    fn snapshot(&self) -> Result<Snapshot> {
        self.seen.latest().cloned()
    }

    /// The table as it really is now.
    fn current(&self) -> Table {
        self.lab.tables.open(&self.lab.env.store, &self.seen.root)
    }

    /// Commits a proposal in the package's own words. `reads` is the condition that limited what it read.
    fn commit(&mut self, proposal: Proposal, mut operation: Operation, reads: Option<&dyn Expression>) -> Result<()> {
        operation.extras.extend(self.custom_metadata.clone());
        let mut proposal = Proposal { operation, ..proposal };
        proposal.actions.sort_by_key(|action| !matches!(action, Action::Protocol(_)));
        if proposal.operation.name != alter::ADD_FEATURE
            && self.seen.latest().map_or(true, |it| it.protocol.min_writer_version < 7)
        {
            proposal.actions.iter_mut().for_each(prefer_numbered_protocol);
        }
        let nothing = if self.additions_miss(&self.current(), reads)? { self.condition(Some("false"))? } else { None };
        let committed = self.lab.tables.commit(
            &mut self.lab.env,
            &self.seen.root,
            proposal,
            Condition::expression(nothing.as_ref()).or(reads),
        );
        let advise = |error: Error| match error.kind() == ErrorKind::Conflict {
            true => error.help("Nothing was committed. Call update_incremental(), and try again."),
            false => error,
        };
        if committed.map_err(advise)?.is_some() {
            self.seen = self.current();
        }
        Ok(())
    }

    /// Whether statistics show that other writers have added no row that meets `reads`. Spark goes by partition alone.
    fn additions_miss(&self, current: &Table, reads: Option<&dyn Expression>) -> Result<bool> {
        let (Ok(seen), Ok(latest), Some(_)) = (self.seen.latest(), current.latest(), reads) else { return Ok(false) };
        if seen.version == latest.version || seen.schema != latest.schema {
            return Ok(false);
        }
        let candidates = skipping::select(latest, reads, true)?.needed;
        Ok(candidates.iter().all(|file| seen.state.files.contains_key(&FileKey::of(&seen.root, file))))
    }

    /// Commits an operation that states the version it read and the metrics it returns.
    fn commit_measured(
        &mut self,
        proposal: Proposal,
        mut operation: Operation,
        metrics: Value,
        reads: Option<&dyn Expression>,
    ) -> Result<Value> {
        let mut logged = metrics.clone();
        logged.sort_all_objects();
        operation.extras.insert("readVersion".to_owned(), proposal.read_version.into());
        operation.extras.insert("operationMetrics".to_owned(), logged);
        self.commit(proposal, operation, reads).map(|()| metrics)
    }
}
