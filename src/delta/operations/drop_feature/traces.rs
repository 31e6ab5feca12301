//! What each feature that can be dropped leaves in a table, and the commits that take it out of the current version.

use std::collections::BTreeSet;

use serde_json::json;

use super::{CHECKPOINT_PROTECTION, commit, history};
use crate::{
    Error, Result,
    columnar::{ParquetFile, Schema, Type, key, physical::ColumnMapping},
    delta::{
        Table,
        data::scan,
        log::actions::{Action, Add, Remove, to_uri},
        metadata::{
            Domain, Metadata,
            properties::{
                CHECKPOINT_POLICY, DELETION_VECTORS, ENABLEMENT_TIMESTAMP, ENABLEMENT_VERSION, IN_COMMIT_TIMESTAMPS,
                PROTECTED_BEFORE, TYPE_WIDENING,
            },
        },
        operations::{
            alter::Draft,
            optimize::{self, Method},
            remove_mapping::remove_mapping,
        },
        transaction::{CommitMode, Operation},
    },
    env::Env,
    rules::Rules,
    storage::path,
    words,
};

/// In a field's metadata, the types that it had before it was widened.
const TYPE_CHANGES: &str = "delta.typeChanges";

pub struct Traces {
    /// Says whether there were any.
    pub remove: fn(&mut Env, &mut Table) -> Result<bool>,
    /// Whether a reader needs the feature for this action.
    pub is_in: fn(&Action) -> bool,
}

impl Traces {
    /// `None` for a feature that cannot be dropped.
    pub fn of(rules: &Rules, feature: &str) -> Option<Self> {
        let none = Self { remove: |_, _| Ok(false), is_in: |_| false };
        Some(match feature {
            "deletionVectors" => Self { remove: deletion_vectors, is_in: uses_deletion_vectors },
            "columnMapping" => Self { remove: column_mapping, is_in: |it| sets(it, |it| it.column_mapping().is_on()) },
            "typeWidening" | "typeWidening-preview" => Self {
                remove: type_widening,
                is_in: |it| sets(it, |it| it.schema().is_ok_and(|schema| has_key(&schema, TYPE_CHANGES))),
            },
            "v2Checkpoint" => Self { remove: v2_checkpoints, is_in: |it| sets(it, asks_for_v2_checkpoints) },
            "vacuumProtocolCheck" => none,
            "checkConstraints" => Self { remove: check_constraints, ..none },
            "inCommitTimestamp" => Self { remove: in_commit_timestamps, ..none },
            "domainMetadata" if rules.commits().drops_domain_metadata => Self { remove: domains, ..none },
            CHECKPOINT_PROTECTION => Self { remove: checkpoint_protection, ..none },
            _ => return None,
        })
    }
}

fn sets(action: &Action, test: fn(&Metadata) -> bool) -> bool {
    matches!(action, Action::Metadata(metadata) if test(metadata))
}

fn has_key(schema: &Schema, key: &str) -> bool {
    schema.all_fields().iter().any(|field| field.metadata.contains_key(key))
}

fn unset(env: &mut Env, table: &mut Table, key: &str) -> Result<()> {
    // The user did not name the property, and need not hear that it was not set.
    let notes = env.notes.len();
    commit(env, table, |env, transaction| {
        Draft::new(transaction).unset_properties(env, &[key.to_owned()]).inspect(|_| env.notes.truncate(notes))
    })
}

fn uses_deletion_vectors(action: &Action) -> bool {
    match action {
        Action::Add(add) => add.deletion_vector.is_some(),
        Action::Remove(remove) => remove.deletion_vector.is_some(),
        other => sets(other, |metadata| metadata.is_on(DELETION_VECTORS)),
    }
}

fn deletion_vectors(env: &mut Env, table: &mut Table) -> Result<bool> {
    let latest = table.latest()?;
    let had_traces =
        latest.metadata.is_on(DELETION_VECTORS) || latest.state.files.values().any(|it| it.deletion_vector.is_some());
    if had_traces {
        unset(env, table, DELETION_VECTORS)?;
    }
    commit(env, table, |env, transaction| {
        let plan = optimize::plan(env, &transaction.snapshot()?, Method::Purge, None)?;
        optimize::apply(env, transaction, &plan)
    })?;
    // An old client's VACUUM cannot see a vector inside a tombstone, so each vector's file gets a tombstone of its own.
    commit(env, table, |env, transaction| {
        let snapshot = transaction.snapshot()?;
        let tombstones = || snapshot.unexpired_tombstones(env.now);
        let mut vectors: BTreeSet<String> =
            tombstones().filter_map(|(_, remove)| remove.deletion_vector.as_ref()?.path(&snapshot.root)).collect();
        tombstones().for_each(|(key, _)| _ = vectors.remove(&*key.path));
        for relative in vectors.iter().filter_map(|vector| path::relative(vector, &snapshot.root)) {
            let remove = Remove { path: to_uri(relative), deletion_timestamp: Some(env.now), ..Remove::default() };
            transaction.push(Action::Remove(remove.into()));
        }
        Ok(transaction.propose(Operation::new("Deletion Vector Tombstones"), CommitMode::Always))
    })?;
    Ok(had_traces)
}

fn column_mapping(env: &mut Env, table: &mut Table) -> Result<bool> {
    let latest = table.latest()?;
    if !latest.metadata.column_mapping().is_on() && !has_key(&latest.schema, key::PHYSICAL_NAME) {
        return Ok(false);
    }
    commit(env, table, |env, transaction| remove_mapping(env, transaction, None)).map(|()| true)
}

fn type_widening(env: &mut Env, table: &mut Table) -> Result<bool> {
    let latest = table.latest()?;
    let was_widened = has_key(&latest.schema, TYPE_CHANGES);
    if was_widened || latest.metadata.is_on(TYPE_WIDENING) {
        unset(env, table, TYPE_WIDENING)?;
    }
    if !was_widened {
        return Ok(false);
    }
    commit(env, table, |env, transaction| {
        let snapshot = transaction.snapshot()?;
        let is_narrow = |file: &Add| {
            let stored = snapshot.locate(&file.path);
            let file = ParquetFile::open(&stored, scan::content(&env.store, &stored)?)?;
            let stored = Schema::from_arrow(file.schema().fields())?;
            Ok(has_other_types(&stored, &snapshot.schema, snapshot.metadata.column_mapping()))
        };
        let plan = optimize::plan_for(env, &snapshot, Method::Purge, None, &is_narrow)?;
        optimize::apply(env, transaction, &plan)
    })?;
    commit(env, table, |env, transaction| {
        let (mut schema, mut columns) = ((*transaction.schema).clone(), Vec::new());
        schema.for_each_field(&mut |field| {
            if field.metadata.shift_remove(TYPE_CHANGES).is_some() {
                columns.push(json!(field));
            }
        });
        transaction.alter(env, (*transaction.metadata).clone(), schema)?;
        Ok(transaction.propose(Operation::new("DROP FEATURE").with("columns", columns), CommitMode::Always))
    })?;
    Ok(true)
}

fn has_other_types(stored: &Schema, wanted: &Schema, mapping: ColumnMapping) -> bool {
    fn differs(stored: &Type, wanted: &Type, mapping: ColumnMapping) -> bool {
        match (stored, wanted) {
            (Type::Struct(stored), Type::Struct(wanted)) => has_other_types(stored, wanted, mapping),
            (Type::Array { element, .. }, Type::Array { element: wanted, .. }) => differs(element, wanted, mapping),
            (Type::Map { key, value, .. }, Type::Map { key: wanted_key, value: wanted_value, .. }) => {
                differs(key, wanted_key, mapping) || differs(value, wanted_value, mapping)
            }
            _ => stored != wanted,
        }
    }
    wanted.fields.iter().any(|field| {
        stored.field(mapping.physical_name(field)).is_some_and(|it| differs(&it.data_type, &field.data_type, mapping))
    })
}

fn asks_for_v2_checkpoints(metadata: &Metadata) -> bool {
    metadata.property(CHECKPOINT_POLICY) == Some("v2")
}

fn v2_checkpoints(env: &mut Env, table: &mut Table) -> Result<bool> {
    if !asks_for_v2_checkpoints(&table.latest()?.metadata) {
        return Ok(false);
    }
    let classic = [(CHECKPOINT_POLICY.to_owned(), "classic".to_owned())];
    commit(env, table, |env, transaction| Draft::new(transaction).set_properties(env, &classic)).map(|()| true)
}

fn check_constraints(_: &mut Env, table: &mut Table) -> Result<bool> {
    let names: Vec<&str> = table.latest()?.metadata.constraints().map(|(name, _)| name).collect();
    if names.is_empty() {
        return Ok(false);
    }
    let message = format!("The table still has CHECK constraints: {}.", words::list(&names, 10));
    Err(Error::new("DELTA_CANNOT_DROP_CHECK_CONSTRAINT_FEATURE", message).help("Drop them first."))
}

fn in_commit_timestamps(env: &mut Env, table: &mut Table) -> Result<bool> {
    let mut metadata = (*table.latest()?.metadata).clone();
    let mut keys = vec![ENABLEMENT_TIMESTAMP, ENABLEMENT_VERSION];
    keys.retain(|key| metadata.configuration.shift_remove(*key).is_some());
    if metadata.in_commit_timestamps() {
        metadata.configuration.insert(IN_COMMIT_TIMESTAMPS.to_owned(), "false".to_owned());
        keys.push(IN_COMMIT_TIMESTAMPS);
    }
    if keys.is_empty() {
        return Ok(false);
    }
    commit(env, table, |env, transaction| {
        transaction.alter(env, metadata, (*transaction.schema).clone())?;
        let operation = Operation::new("UNSET TBLPROPERTIES").with("properties", keys).with("ifExists", true);
        Ok(transaction.propose(operation, CommitMode::Always))
    })?;
    Ok(true)
}

fn domains(env: &mut Env, table: &mut Table) -> Result<bool> {
    let domains = table.latest()?.state.domains.clone();
    commit(env, table, |_, transaction| {
        for domain in domains.values() {
            transaction.push(Action::DomainMetadata(Domain { removed: true, ..(**domain).clone() }.into()));
        }
        let operation = Operation::new("DOMAIN METADATA CLEANUP").with("domainMetadataRemovedCount", domains.len());
        Ok(transaction.propose(operation, CommitMode::IfNeeded))
    })?;
    Ok(!domains.is_empty())
}

fn checkpoint_protection(env: &mut Env, table: &mut Table) -> Result<bool> {
    history::truncate_protected(env, table)?;
    unset(env, table, PROTECTED_BEFORE).map(|()| false)
}
