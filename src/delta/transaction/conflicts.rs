//! Write conflicts, under Serializable isolation. A writer that lost the race may still commit if running after the
//! winner would have given it the same thing to read. Only partitions and files are compared, never rows.

use std::{collections::BTreeSet, sync::Arc};

use super::{CommitMode, Proposal};
use crate::{
    Error, Result,
    columnar::Expression,
    delta::{
        Snapshot, Table,
        data::{partition, skipping},
        log::{
            self,
            actions::{self, Action, Add},
            snapshot::FileKey,
        },
    },
    storage::Store,
};

const RETRY: &str = "Nothing was committed, and the files that it wrote are now orphans. Run the statement again.";

pub fn check(store: &Store, table: &Table, proposal: &Proposal, condition: Option<&dyn Expression>) -> Result<()> {
    if proposal.read_version.is_none() && !table.exists() {
        return Ok(());
    }
    let latest = table.latest()?;
    if proposal.read_version > Some(latest.version) {
        let message = format!("The table at {} was replaced by a shorter one while this writer waited.", table.root);
        return Err(Error::new("DELTA_METADATA_CHANGED", message).help(RETRY));
    }
    if proposal.manner == CommitMode::Rearranging && still_live(latest, proposal) {
        return Ok(());
    }
    for version in proposal.read_version.map_or(0, |read| read + 1)..=latest.version {
        let winner = actions::read(store, &log::commit_file(&table.root, version))?;
        if let Some((class, what, advice)) = conflict(latest, proposal, condition, &winner)? {
            let operation = table.ledger.versions.get(&version).map_or("", |record| &record.operation);
            let message = format!("Another writer committed version {version} ({operation}) first, and {what}.");
            return Err(Error::new(class, message).help(format!("{RETRY}{advice}")));
        }
    }
    Ok(())
}

fn still_live(latest: &Snapshot, proposal: &Proposal) -> bool {
    proposal.actions.iter().all(|action| match action {
        Action::Remove(remove) => {
            latest.state.files.contains_key(&FileKey::new(&latest.root, &remove.path, remove.deletion_vector.as_ref()))
        }
        _ => true,
    })
}

fn removed(actions: &[Action]) -> BTreeSet<&String> {
    actions.iter().filter_map(Action::as_remove).map(|remove| &remove.path).collect()
}

/// The first rule that the winner breaks: its class, what the winner did, and how to avoid it.
fn conflict(
    latest: &Snapshot,
    loser: &Proposal,
    condition: Option<&dyn Expression>,
    winner: &[Action],
) -> Result<Option<(&'static str, String, &'static str)>> {
    if loser.manner == CommitMode::Wholesale {
        return Ok(Some((
            "DELTA_CONCURRENT_WRITE",
            format!("{} allows no commit in between", loser.operation.name),
            "",
        )));
    }
    // A new protocol stops only a writer that also sets one, or that can no longer write.
    let sets_protocol = |actions: &[Action]| actions.iter().any(|action| matches!(action, Action::Protocol(_)));
    if sets_protocol(winner) {
        latest.protocol.check_writable(&latest.root, &latest.schema, "write to")?;
        if sets_protocol(&loser.actions) {
            return Ok(Some(("DELTA_PROTOCOL_CHANGED", "it changed the table's protocol".to_owned(), "")));
        }
    }
    if winner.iter().any(|action| matches!(action, Action::Metadata(_))) {
        return Ok(Some(("DELTA_METADATA_CHANGED", "it changed the table's schema or properties".to_owned(), "")));
    }
    if loser.files_read.is_some()
        && loser.manner != CommitMode::Rearranging
        && let Some(added) = added_where_read(latest, condition, winner)?
    {
        let (place, advice) = match partition::folder(&added.partition_values) {
            folder if folder.is_empty() => ("the table".to_owned(), ""),
            folder => (
                format!("the partition {folder}"),
                " To keep writers apart, put each one's partition in its condition.",
            ),
        };
        return Ok(Some((
            "DELTA_CONCURRENT_APPEND",
            format!("it added files to {place}, which this writer read"),
            advice,
        )));
    }
    let gone = removed(winner);
    if let Some(path) = loser.files_read.iter().flatten().find(|path| gone.contains(path)) {
        return Ok(Some(("DELTA_CONCURRENT_DELETE_READ", format!("it removed {path}, which this writer read"), "")));
    }
    let both = removed(&loser.actions).into_iter().find(|path| gone.contains(path));
    Ok(both.map(|path| {
        ("DELTA_CONCURRENT_DELETE_DELETE", format!("it removed {path}, which this writer removes too"), "")
    }))
}

fn added_where_read(
    latest: &Snapshot,
    condition: Option<&dyn Expression>,
    winner: &[Action],
) -> Result<Option<Arc<Add>>> {
    let added: Vec<Arc<Add>> = winner.iter().filter_map(Action::as_add).cloned().collect();
    let first = match condition {
        Some(condition) => skipping::in_partitions(latest, &added, condition)?.set_indices().next(),
        None => Some(0),
    };
    Ok(first.and_then(|at| added.get(at).cloned()))
}
