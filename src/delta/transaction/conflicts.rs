//! Write conflicts, under Serializable isolation. A writer that lost the race may still commit if running after the
//! winner would have given it the same thing to read. Only partitions and files are compared, never rows.

use std::{collections::BTreeSet, sync::Arc};

use super::{CommitMode, Proposal, metadata_conflicts};
use crate::{
    Error, Result,
    columnar::{Expression, Field},
    delta::{
        Snapshot, Table,
        data::{partition, skipping},
        log::{
            self,
            actions::{self, Action, Add, Remove},
            snapshot::FileKey,
        },
        metadata::Metadata,
    },
    env::Env,
};

/// The parameter of a WRITE that read only the partitions that it wrote to.
pub(crate) const DYNAMIC_OVERWRITE: &str = "isDynamicPartitionOverwrite";

const RETRY: &str = "Nothing was committed, and the files that it wrote are now orphans. Run the statement again.";

pub fn check(env: &Env, table: &Table, proposal: &Proposal, condition: Option<&dyn Expression>) -> Result<()> {
    if proposal.read_version.is_none() && !table.exists() {
        return Ok(());
    }
    let latest = table.latest()?;
    if proposal.read_version > Some(latest.version) {
        let message = format!("The table at {} was replaced by a shorter one while this writer waited.", table.root);
        return Err(Error::new("DELTA_METADATA_CHANGED", message).help(RETRY));
    }
    if proposal.read_version == Some(latest.version) {
        return Ok(());
    }
    // Log clean-up may have taken the version that it read.
    let read = proposal.read_version.and_then(|version| table.snapshot(&env.store, version).ok());
    let metadata = read.as_ref().map(|read| read.metadata.clone());
    let mut loser = Loser { env, proposal, condition, read: read.as_ref().unwrap_or(latest), metadata };
    if proposal.manner == CommitMode::Rearranging && loser.can_retry_on(latest) {
        return table.check_writable("write to");
    }
    for version in proposal.read_version.map_or(0, |read| read + 1)..=latest.version {
        let winner = actions::read(&env.store, &log::commit_file(&table.root, version))?;
        if let Some(Conflict { class, what, advice }) = loser.follow(&winner)? {
            let operation = table.ledger.versions.get(&version).map_or("", |record| &record.operation);
            let message = format!("Another writer committed version {version} ({operation}) first, and {what}.");
            return Err(Error::new(&class, message).help(format!("{RETRY}{advice}")));
        }
    }
    Ok(())
}

struct Conflict {
    class: String,
    /// What the winner did.
    what: String,
    advice: &'static str,
}

impl Conflict {
    fn new(class: &str, what: impl Into<String>) -> Self {
        Self { class: class.to_owned(), what: what.into(), advice: "" }
    }
}

struct Loser<'a> {
    env: &'a Env,
    proposal: &'a Proposal,
    condition: Option<&'a dyn Expression>,
    read: &'a Snapshot,
    /// As of the last winner that it has followed.
    metadata: Option<Arc<Metadata>>,
}

impl Loser<'_> {
    /// OPTIMIZE tries again by itself after any conflict, if its files and their partitions still stand.
    fn can_retry_on(&self, latest: &Snapshot) -> bool {
        let is_live = |remove: &Arc<Remove>| {
            latest.state.files.contains_key(&FileKey::new(&latest.root, &remove.path, remove.deletion_vector.as_ref()))
        };
        removes(&self.proposal.actions).all(is_live) && partition_fields(self.read) == partition_fields(latest)
    }

    /// The first rule that the winner breaks, in the order that Delta checks them.
    fn follow(&mut self, winner: &[Action]) -> Result<Option<Conflict>> {
        if self.proposal.manner == CommitMode::Wholesale {
            let what = format!("{} allows no commit in between", self.proposal.operation.name);
            return Ok(Some(Conflict::new("DELTA_CONCURRENT_WRITE", what)));
        }
        let conflict = self.over_protocol(winner)?.or_else(|| self.over_metadata(winner));
        match conflict.or_else(|| self.over_domains(winner)).or_else(|| self.over_application(winner)) {
            None => Ok(self.over_added_files(winner)?.or_else(|| self.over_removed_files(winner))),
            conflict => Ok(conflict),
        }
    }

    /// A new protocol stops a writer that also sets one, that may have used a dropped feature, or that can no longer write.
    fn over_protocol(&self, winner: &[Action]) -> Result<Option<Conflict>> {
        let protocol = |actions: &[Action]| {
            actions.iter().find_map(|action| if let Action::Protocol(it) = action { Some(it.clone()) } else { None })
        };
        let Some(new) = protocol(winner) else { return Ok(None) };
        new.check_readable(&self.read.root)?;
        new.check_writable(&self.read.root, &self.read.schema, "write to")?;
        let what = match self.read.protocol.features().into_iter().find(|name| !new.has(name)) {
            _ if protocol(&self.proposal.actions).is_some() => {
                "it set the table's protocol, as this writer does".into()
            }
            Some(dropped) if self.metadata.is_some() => format!("it dropped the table feature {dropped}"),
            _ => return Ok(None),
        };
        Ok(Some(Conflict::new("DELTA_PROTOCOL_CHANGED", what)))
    }

    fn over_metadata(&mut self, winner: &[Action]) -> Option<Conflict> {
        let metadata = |actions: &[Action]| {
            actions.iter().find_map(|action| if let Action::Metadata(it) = action { Some(it.clone()) } else { None })
        };
        let new = metadata(winner)?;
        let old = self.metadata.replace(new.clone());
        let what = match &old {
            Some(old) if metadata(&self.proposal.actions).is_none() => {
                if metadata_conflicts::is_harmless(&self.env.rules, old, &new) {
                    return None;
                }
                metadata_conflicts::describe(old, &new)
            }
            _ => "it set the table's schema and properties, which allows no other change to them",
        };
        Some(Conflict::new("DELTA_METADATA_CHANGED", what))
    }

    fn over_domains(&self, winner: &[Action]) -> Option<Conflict> {
        let domains = |actions: &[Action]| -> BTreeSet<String> {
            let name =
                |action: &Action| if let Action::DomainMetadata(it) = action { Some(it.domain.clone()) } else { None };
            actions.iter().filter_map(name).collect()
        };
        let both = domains(winner).intersection(&domains(&self.proposal.actions)).next()?.clone();
        Some(Conflict::new("DELTA_CONCURRENT_TRANSACTION", format!("it set {both}, as this writer does")))
    }

    fn over_application(&self, winner: &[Action]) -> Option<Conflict> {
        let id = |action: &Action| if let Action::Txn(it) = action { Some(it.app_id.clone()) } else { None };
        let own = self.proposal.actions.iter().find_map(id)?;
        let conflict = Conflict::new("DELTA_CONCURRENT_TRANSACTION", format!("it wrote as the application {own} too"));
        let advice = " Two jobs that run at once need a txnAppId each.";
        winner.iter().filter_map(id).any(|other| other == own).then_some(Conflict { advice, ..conflict })
    }

    fn over_added_files(&self, winner: &[Action]) -> Result<Option<Conflict>> {
        let (Proposal { files_read, manner, operation, .. }, read) = (self.proposal, self.read);
        let Some(files_read) = files_read.as_ref().filter(|_| *manner != CommitMode::Rearranging) else {
            return Ok(None);
        };
        let added: Vec<Arc<Add>> = winner.iter().filter_map(Action::as_add).cloned().collect();
        let first = match self.condition {
            Some(condition) => {
                skipping::in_partitions(read, &added, condition)?.set_indices().next().map(|at| added[at].clone())
            }
            None if files_read.is_empty() && operation.parameters.contains_key(DYNAMIC_OVERWRITE) => {
                let written: Vec<Arc<Add>> = self.proposal.adds().cloned().collect();
                partition::beside(&read.metadata, &read.schema, &added, &written)?.first().cloned()
            }
            None => added.first().cloned(),
        };
        Ok(first.map(|file| {
            let (place, advice) = match partition::folder(&file.partition_values) {
                folder if folder.is_empty() => ("the table".to_owned(), ""),
                folder => (
                    format!("the partition {folder}"),
                    " To keep writers apart, put each one's partition in its condition.",
                ),
            };
            let what = format!("it added files to {place}, which this writer read");
            Conflict { advice, ..self.over_files("DELTA_CONCURRENT_APPEND", what) }
        }))
    }

    fn over_removed_files(&self, winner: &[Action]) -> Option<Conflict> {
        let gone: BTreeSet<&String> = removes(winner).map(|remove| &remove.path).collect();
        if let Some(path) = self.proposal.files_read.iter().flatten().find(|path| gone.contains(path)) {
            let what = format!("it removed {path}, which this writer read");
            return Some(self.over_files("DELTA_CONCURRENT_DELETE_READ", what));
        }
        let path = &removes(&self.proposal.actions).find(|remove| gone.contains(&remove.path))?.path;
        let what = format!("it removed {path}, which this writer removes too");
        Some(self.over_files("DELTA_CONCURRENT_DELETE_DELETE", what))
    }

    /// The subclass says whether the table has partitions to keep writers apart.
    fn over_files(&self, class: &str, what: String) -> Conflict {
        let subclass = match self.read.metadata.partition_columns.is_empty() {
            _ if !self.env.rules.commits().has_conflict_subclasses => "",
            true => ".WITHOUT_HINT",
            false => ".WITH_PARTITION_HINT",
        };
        Conflict::new(&format!("{class}{subclass}"), what)
    }
}

fn removes(actions: &[Action]) -> impl Iterator<Item = &Arc<Remove>> {
    actions.iter().filter_map(Action::as_remove)
}

/// Each partition column's name in the table, and its name and type in the log.
fn partition_fields(snapshot: &Snapshot) -> Vec<(&str, Field)> {
    let mapping = snapshot.metadata.column_mapping();
    let fields = snapshot.metadata.partition_columns.iter().filter_map(|name| snapshot.schema.field(name));
    fields.map(|field| (&*field.name, Field::new(mapping.physical_name(field), field.data_type.clone()))).collect()
}
