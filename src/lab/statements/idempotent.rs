//! Idempotent writes. An application numbers its writes, and the log keeps its last number. One that it repeats is skipped.

use super::prepared::Prepared;
use crate::{
    Error, Result,
    delta::{
        Table,
        log::actions::{Action, AppTransaction},
    },
    lab::{
        query::Resolver,
        settings::{TXN_APP_ID, TXN_VERSION},
        state::{SharedTrace, State},
    },
    sql::statement::Name,
};

/// What the settings say that the next write is.
pub fn mark(lab: &State) -> Result<Option<AppTransaction>> {
    let (app_id, version) = match (lab.settings.0.get(TXN_APP_ID), lab.settings.0.get(TXN_VERSION)) {
        (Some(app_id), Some(version)) => (app_id.clone(), version),
        (None, None) => return Ok(None),
        _ => {
            let message = "An idempotent write needs both txnAppId and txnVersion, and only one is given.";
            return Err(Error::new("DELTA_INVALID_IDEMPOTENT_WRITES_OPTIONS", message));
        }
    };
    let version = version.trim().parse().ok().filter(|version| *version >= 0).ok_or_else(|| {
        Error::new("DELTA_ILLEGAL_OPTION", format!("txnVersion is a whole number, 0 or more, and not '{version}'."))
    })?;
    Ok(Some(AppTransaction { app_id, version, last_updated: Some(lab.env.now) }))
}

pub fn is_done(mark: &AppTransaction, table: &Table, trace: &SharedTrace) -> bool {
    let AppTransaction { app_id, version, .. } = mark;
    let last = table.latest().ok().and_then(|latest| latest.state.app_transactions.get(app_id));
    let done = last.filter(|last| last.version >= *version).inspect(|last| {
        trace.note(format!(
            "Delta skipped this write, and raises no error for that. Its txnVersion is {version}, and the table \
             already has {} from the application {app_id}.",
            last.version
        ));
    });
    done.is_some()
}

/// Gives `None` for a write that has been made before.
pub fn once(resolver: &Resolver, table: &Name, write: impl FnOnce() -> Result<Prepared>) -> Result<Option<Prepared>> {
    let Some(mark) = mark(&resolver.lab)? else { return write().map(Some) };
    if resolver.delta_table(table, "A write").is_ok_and(|named| is_done(&mark, &named.table, &resolver.trace)) {
        return Ok(None);
    }
    let mut prepared = write()?;
    prepared.proposal.actions.push(Action::Txn(mark.into()));
    Ok(Some(prepared))
}
