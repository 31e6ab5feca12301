//! Committing: one file, put only if absent, and then the chores that follow it.

use std::sync::Arc;

use serde_json::{Map, Value};

use super::{Manner, Proposal, conflicts};
use crate::{
    Error, Result,
    columnar::expression::Expression,
    delta::{
        Table,
        log::{
            self,
            actions::{self, Action, CommitInfo},
            checksum,
        },
        metadata::{
            Metadata,
            properties::{ENABLEMENT_TIMESTAMP, ENABLEMENT_VERSION},
        },
    },
    env::Env,
    storage::File,
    time::Millis,
};

/// About what an `add` with statistics takes, for sizing stand-ins.
const BYTES_PER_ACTION: u64 = 500;

impl Table {
    /// Returns the new version, or `None` if there was nothing to commit. `condition` is what the proposal's reads
    /// were limited to, which matters only if another writer has committed since.
    pub fn commit(
        &mut self,
        env: &mut Env,
        mut proposal: Proposal,
        condition: Option<&dyn Expression>,
    ) -> Result<Option<u64>> {
        if proposal.actions.is_empty() && matches!(proposal.manner, Manner::IfNeeded | Manner::Rearranging) {
            return Ok(None);
        }
        conflicts::check(&env.store, self, &proposal, condition)?;
        let previous = self.latest().ok();
        let version = previous.map_or(0, |previous| previous.version + 1);
        let time = previous.map_or(env.now, |previous| env.now.max(previous.timestamp.saturating_add(1)));
        let states_time =
            adopt_commit_timestamps(&mut proposal, previous.map(|previous| &*previous.metadata), version, time);

        let transaction_id = env.ids.uuid().to_string();
        let mut actions = vec![Action::CommitInfo(describe(env, &proposal, time, states_time, &transaction_id).into())];
        actions.append(&mut proposal.actions);
        let encodes = env.options.log_detail.encodes_commit(version);
        let file = match encodes {
            true => File::new(actions::encode(&actions)?, time),
            false => File::stand_in(BYTES_PER_ACTION * actions.len() as u64, time),
        };
        if !env.store.put_if_absent(&log::commit_file(&self.root, version), file) {
            return Err(Error::internal(format!("version {version} was stored behind the table's back")));
        }

        let snapshot = self.advance(version, time, &actions)?;
        let wholesale = proposal.manner == Manner::Wholesale;
        if env.options.write_checksums && !wholesale {
            let file = if encodes {
                File::new(checksum::encode(snapshot, &transaction_id), time)
            } else {
                File::stand_in(2 * BYTES_PER_ACTION, time)
            };
            env.store.put(&log::file(&snapshot.root, version, "crc"), file);
        }
        let is_due = snapshot.metadata.wants_checkpoint_at(env, version);
        let checkpoints = is_due || (wholesale && !env.rules.habits.checkpoints_by_count);
        let cleans = env.options.clean_log.unwrap_or(snapshot.metadata.cleans_log());
        if checkpoints && env.options.write_checkpoints {
            self.checkpoint(env)?;
        }
        if cleans && (checkpoints || env.rules.habits.cleans_log_eagerly) {
            self.clean_log(env)?;
        }
        Ok(Some(version))
    }
}

/// Whether this commit states its own time. If older ones did not, the table records where that began.
fn adopt_commit_timestamps(proposal: &mut Proposal, before: Option<&Metadata>, version: u64, time: Millis) -> bool {
    let was_on = before.is_some_and(Metadata::in_commit_timestamps);
    for action in &mut proposal.actions {
        if let Action::Metadata(metadata) = action {
            if let Some(before) = before.filter(|_| metadata.in_commit_timestamps()) {
                let configuration = &mut Arc::make_mut(metadata).configuration;
                for (key, now) in [(ENABLEMENT_VERSION, version.to_string()), (ENABLEMENT_TIMESTAMP, time.to_string())]
                {
                    // REPLACE and CLONE start their properties afresh, and the older commits are still in the log.
                    let began = if was_on { before.property(key).map(str::to_owned) } else { Some(now) };
                    configuration.extend(began.map(|began| (key.to_owned(), began)));
                }
            }
            return metadata.in_commit_timestamps();
        }
    }
    was_on
}

fn describe(env: &Env, proposal: &Proposal, time: Millis, states_time: bool, transaction_id: &str) -> CommitInfo {
    let Proposal { operation, manner, .. } = proposal;
    let changes_no_row = *manner == Manner::Rearranging || proposal.actions.is_empty();
    let brief = env.rules.habits.brief_commit_info;
    let spell = |count: u64| if brief { Value::from(count) } else { count.to_string().into() };
    let metrics: Map<String, Value> =
        operation.metrics.iter().map(|(key, count)| (key.clone(), spell(*count))).collect();
    let read_version = proposal.read_version.map(Value::from).or((*manner == Manner::Wholesale).then(|| (-1).into()));
    let fields: [(&str, Value); 11] = [
        ("inCommitTimestamp", states_time.then_some(time).into()),
        ("timestamp", time.into()),
        ("operation", operation.name.clone().into()),
        ("operationParameters", operation.parameters.clone().into()),
        ("readVersion", read_version.into()),
        ("isolationLevel", if changes_no_row { "SnapshotIsolation" } else { "Serializable" }.into()),
        ("isBlindAppend", proposal.is_blind_append().into()),
        ("operationMetrics", metrics.into()),
        ("userMetadata", env.options.user_metadata.clone().into()),
        ("engineInfo", env.rules.engine_info.into()),
        ("txnId", transaction_id.into()),
    ];
    let is_left_out = |key: &str| match key {
        "readVersion" | "isolationLevel" | "isBlindAppend" => brief,
        "operationMetrics" => brief && operation.metrics.is_empty(),
        _ => false,
    };
    let stated = fields.into_iter().filter(|(key, value)| !value.is_null() && !is_left_out(key));
    CommitInfo(stated.map(|(key, value)| (key.to_owned(), value)).chain(operation.extras.clone()).collect())
}
