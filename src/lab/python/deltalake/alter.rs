//! `DeltaTable.alter`. The package checks a property's key, and never its value.

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::Handle;
use crate::{
    Error, Result,
    columnar::{Field, Schema},
    delta::{
        metadata::{
            Properties,
            properties::{CONSTRAINT_PREFIX, FEATURE_PREFIX, FILE_RETENTION, LOG_RETENTION},
        },
        transaction::{CommitMode, Operation, Transaction, definition},
    },
    lab::binding::row_plan,
    words,
};

pub const ADD_FEATURE: &str = "ADD FEATURE";
const KNOWN_KEYS: [&str; 24] = [
    "delta.appendOnly",
    "delta.autoOptimize.autoCompact",
    "delta.autoOptimize.optimizeWrite",
    "delta.checkpoint.writeStatsAsJson",
    "delta.checkpoint.writeStatsAsStruct",
    "delta.checkpointInterval",
    "delta.checkpointPolicy",
    "delta.columnMapping.mode",
    "delta.dataSkippingNumIndexedCols",
    "delta.dataSkippingStatsColumns",
    FILE_RETENTION,
    "delta.enableChangeDataFeed",
    "delta.enableDeletionVectors",
    "delta.enableExpiredLogCleanup",
    "delta.isolationLevel",
    LOG_RETENTION,
    "delta.minReaderVersion",
    "delta.minWriterVersion",
    "delta.randomizeFilePrefixes",
    "delta.randomPrefixLength",
    "delta.setTransactionRetentionDuration",
    super::TARGET_FILE_SIZE,
    "delta.tuneFileSizesForRewrites",
    "delta-rs.checkpoint.useRunLengthEncoding",
];

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Alter {
    Properties { properties: Properties, checks_keys: bool },
    AddColumns { fields: Vec<Field> },
    AddConstraints { constraints: IndexMap<String, String> },
    DropConstraint { name: String, must_exist: bool },
    AddFeatures { names: Vec<String>, may_raise_protocol: bool },
    Describe { name: Option<String>, description: Option<String> },
    ColumnMetadata { column: String, metadata: Map<String, Value> },
}

pub fn check_keys(properties: &Properties) -> Result<()> {
    match properties.keys().find(|key| !KNOWN_KEYS.contains(&key.as_str())) {
        Some(key) => {
            Err(Error::new("DELTA_UNKNOWN_CONFIGURATION", format!("deltalake knows no table property {key}.")).help(
                "Keys are case-sensitive. To keep it anyway, use set_table_properties(…, raise_if_not_exists=False).",
            ))
        }
        None => Ok(()),
    }
}

impl Handle<'_> {
    pub(super) fn alter(&mut self, alter: Alter) -> Result<Value> {
        let mut transaction = Transaction::start(&self.seen)?;
        let (mut metadata, mut schema) = ((*transaction.metadata).clone(), (*transaction.schema).clone());
        let operation = match alter {
            Alter::Properties { properties, checks_keys } => {
                checks_keys.then(|| check_keys(&properties)).transpose()?;
                metadata.configuration.extend(properties.clone());
                // Reading a retention says so if the package cannot make sense of it.
                metadata.retention(&mut self.lab.env, FILE_RETENTION);
                Operation::new("SET TBLPROPERTIES").with("properties", json!(properties))
            }
            Alter::AddColumns { fields } => {
                let operation = Operation::new("ADD COLUMN").with("fields", json!(fields));
                let added = Schema { fields };
                let known = schema.fields.len();
                schema = definition::merge_schemas(&schema, &added);
                for field in &mut schema.fields[known..] {
                    field.metadata = added.field(&field.name).map(|given| given.metadata.clone()).unwrap_or_default();
                }
                operation
            }
            Alter::AddConstraints { constraints } => {
                let table = words::backticked(&self.seen.root);
                for (name, check) in &constraints {
                    // Preparing the statement checks the name, the condition and the rows.
                    let quoted = words::backticked(name);
                    self.prepare(&format!("ALTER TABLE delta.{table} ADD CONSTRAINT {quoted} CHECK ({check})"), None)?;
                    metadata.configuration.insert(format!("{CONSTRAINT_PREFIX}{name}"), check.clone());
                }
                let listed: Value =
                    constraints.iter().map(|(name, check)| json!({"expr": check, "name": name})).collect();
                Operation::new("ADD CONSTRAINT").with("constraints", listed)
            }
            Alter::DropConstraint { name, must_exist } => {
                if metadata.configuration.shift_remove(&format!("{CONSTRAINT_PREFIX}{name}")).is_none() {
                    let absent = format!("The table has no constraint {name}.");
                    return if must_exist {
                        Err(Error::new("DELTA_CONSTRAINT_DOES_NOT_EXIST", absent))
                    } else {
                        Ok(Value::Null)
                    };
                }
                Operation::new("DROP CONSTRAINT").with("name", name)
            }
            Alter::AddFeatures { names, may_raise_protocol } => {
                if !may_raise_protocol && transaction.protocol.min_writer_version < 7 {
                    let message = "Naming features takes writer version 7. Pass allow_protocol_versions_increase=True.";
                    return Err(Error::new("LAB_PROTOCOL_TOO_LOW", message));
                }
                let asked = names.iter().map(|name| (format!("{FEATURE_PREFIX}{name}"), "supported".to_owned()));
                metadata.configuration.extend(asked);
                Operation::new(ADD_FEATURE).with("name", names)
            }
            Alter::Describe { name, description } => {
                let update = json!({"description": description, "name": name});
                (metadata.name, metadata.description) = (name.or(metadata.name), description.or(metadata.description));
                Operation::new("UPDATE TABLE METADATA").with("metadataUpdate", update)
            }
            Alter::ColumnMetadata { column, metadata } => {
                let at = schema.position(&column).ok_or_else(|| row_plan::unknown_column(&schema, &column))?;
                if let Some(key) = metadata.keys().find(|key| key.starts_with("delta.")) {
                    return Err(Error::new("LAB_RESERVED_KEY", format!("Delta keeps {key} for itself.")));
                }
                schema.fields[at].metadata.extend(metadata);
                Operation::new("UPDATE FIELD METADATA").with("fields", json!(schema.fields))
            }
        };
        transaction.alter(&mut self.lab.env, metadata, schema)?;
        self.commit(transaction.propose(Operation::default(), CommitMode::Always), operation, None)
            .map(|()| Value::Null)
    }
}
