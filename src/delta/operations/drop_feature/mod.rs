//! DROP FEATURE: the one way to lower a protocol, so that older clients can use the table again.
//!
//! ```text
//! remove the feature's traces ──► three empty commits, each with a checkpoint ──► commit the lower protocol
//! ```
//!
//! An old reader must never replay a commit that used the feature. The checkpoints stand between it and those commits,
//! and `checkpointProtection` stops old writers from cleaning them away. TRUNCATE HISTORY deletes the commits instead,
//! which takes two runs a day apart. A feature that binds only writers needs neither.

mod history;
mod traces;

use self::traces::Traces;
use crate::{
    Error, Result,
    delta::{
        Table, features,
        metadata::properties::{self, PROTECTED_BEFORE},
        transaction::{CommitMode, Operation, Proposal, Transaction, definition::Definition},
    },
    env::Env,
    words,
};

const CHECKPOINT_PROTECTION: &str = "checkpointProtection";
const BARRIER_CHECKPOINTS: usize = 3;

/// It makes several commits. Those before an error that asks the user to wait are meant to stay.
pub fn drop_feature(env: &mut Env, table: &mut Table, name: &str, truncates_history: bool) -> Result<()> {
    let traces = check(env, table, name, truncates_history)?;
    let binds_readers = features::binds_readers(name);
    let had_traces = (traces.remove)(env, table)?;
    let is_protected = binds_readers && !truncates_history;
    if is_protected {
        (0..BARRIER_CHECKPOINTS).try_for_each(|_| history::commit_and_checkpoint(env, table))?;
    } else if binds_readers {
        history::truncate(env, table, name, had_traces, traces.is_in)?;
    }
    commit(env, table, |_, transaction| {
        let base = transaction.snapshot()?;
        let (mut protocol, mut metadata) = (base.protocol.without(name), (*base.metadata).clone());
        if is_protected {
            protocol = protocol.with([CHECKPOINT_PROTECTION.to_owned()]);
            metadata.configuration.insert(PROTECTED_BEFORE.to_owned(), (base.version + 1).to_string());
        }
        transaction.redefine(Definition { protocol, metadata, schema: (*base.schema).clone() })?;
        let operation =
            Operation::new("DROP FEATURE").with("featureName", name).with("truncateHistory", truncates_history);
        Ok(transaction.propose(operation, CommitMode::Always))
    })?;
    if is_protected { history::checkpoint(env, table) } else { Ok(()) }
}

fn check(env: &Env, table: &Table, name: &str, truncates_history: bool) -> Result<Traces> {
    let protocol = &table.latest()?.protocol;
    if !protocol.has(name) {
        return Err(absent(env, name));
    }
    table.check_writable("write to")?;
    let traces = Traces::of(&env.rules, name).ok_or_else(|| {
        Error::new("DELTA_FEATURE_DROP_NONREMOVABLE_FEATURE", format!("Delta has no way to drop the feature {name}."))
            .help("Copy the rows to a new table that does not have it.")
    })?;
    if name == CHECKPOINT_PROTECTION && !truncates_history {
        let message = format!("{name} guards the old commits, so it can go only with them.");
        return Err(Error::new("DELTA_FEATURE_CAN_ONLY_DROP_CHECKPOINT_PROTECTION_WITH_HISTORY_TRUNCATION", message)
            .help("Add TRUNCATE HISTORY."));
    }
    if name != CHECKPOINT_PROTECTION && truncates_history && !features::binds_readers(name) {
        let message = format!("Readers can ignore {name}, so the history does not need to go with it.");
        return Err(Error::new("DELTA_FEATURE_DROP_HISTORY_TRUNCATION_NOT_ALLOWED", message)
            .help("Leave out TRUNCATE HISTORY."));
    }
    let mut dependants = Vec::from_iter(protocol.features());
    dependants.retain(|other| features::required_by(std::slice::from_ref(other)).iter().any(|it| it == name));
    if !dependants.is_empty() {
        let message = format!("Other features of the table need {name}: {}.", words::list(&dependants, 10));
        return Err(Error::new("DELTA_FEATURE_DROP_DEPENDENT_FEATURE", message));
    }
    Ok(traces)
}

fn absent(env: &Env, name: &str) -> Error {
    let (class, message) = if features::is_known(name) {
        ("DELTA_FEATURE_DROP_FEATURE_NOT_PRESENT", format!("The table does not have the feature {name}."))
    } else if env.rules.classes_every_error && properties::is_known(name) {
        ("DELTA_FEATURE_DROP_FEATURE_IS_DELTA_PROPERTY", format!("{name} is a table property, not a feature."))
    } else {
        ("DELTA_FEATURE_DROP_UNSUPPORTED_CLIENT_FEATURE", format!("Delta has no table feature {name}."))
    };
    Error::new(class, message).help("DESCRIBE DETAIL lists the table's features. Their names are case-sensitive.")
}

/// One of its several commits.
fn commit(
    env: &mut Env,
    table: &mut Table,
    propose: impl FnOnce(&mut Env, &mut Transaction) -> Result<Proposal>,
) -> Result<()> {
    let proposal = propose(env, &mut Transaction::start(table)?)?;
    table.commit(env, proposal, None).map(drop)
}
