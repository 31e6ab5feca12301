//! Saving rows to a table by column name, and creating it if need be: what `write_deltalake`, `df.write`, a stream and
//! `COPY INTO` share.

use std::sync::Arc;

use arrow::array::RecordBatch;
use serde::Deserialize;

use crate::{
    Error, Result,
    columnar::Schema,
    delta::{
        Table,
        features::column_mapping,
        metadata::{Metadata, Properties},
        operations::{
            create::{self, NewTable},
            insert::{self, Mode},
        },
        transaction::{Proposal, Transaction, definition, high_water_marks},
    },
    env::Env,
    lab::{
        binding::{Fill, RowPlan, casting::Structs, evolution, row_plan, scope},
        query::Resolver,
    },
    storage::path,
};

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SaveMode {
    Error,
    Ignore,
    Append,
    Overwrite,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SchemaMode {
    Merge,
    Overwrite,
}

#[derive(Deserialize)]
pub struct Save {
    pub mode: SaveMode,
    pub schema_mode: Option<SchemaMode>,
    pub partition_by: Option<Vec<String>>,
    /// The rows that an overwrite replaces.
    pub predicate: Option<String>,
    /// These three count only for a new table.
    pub name: Option<String>,
    pub description: Option<String>,
    pub properties: Properties,
}

impl SaveMode {
    /// As the history has it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "ErrorIfExists",
            Self::Ignore => "Ignore",
            Self::Append => "Append",
            Self::Overwrite => "Overwrite",
        }
    }
}

impl Save {
    pub fn new(mode: SaveMode, schema_mode: Option<SchemaMode>) -> Self {
        let properties = Properties::default();
        Self { mode, schema_mode, partition_by: None, predicate: None, name: None, description: None, properties }
    }

    /// Spark's write, which is stricter than INSERT: unless it `casts`, it converts only small integers and NULL.
    /// Beside the rows is how many of them each task writes.
    pub fn as_spark(
        &mut self,
        resolver: &Resolver,
        env: &mut Env,
        table: &Table,
        (rows, tasks): (&RecordBatch, Vec<usize>),
        casts: bool,
    ) -> Result<(Proposal, Transaction)> {
        let incoming = Schema::from_arrow(rows.schema_ref().fields())?;
        let merges = self.schema_mode == Some(SchemaMode::Merge) || env.options.merge_schema;
        let keeps_schema = table.exists() && !self.replaces_schema();
        if keeps_schema {
            self.schema_mode = None;
        } else if self.replaces_schema() {
            self.partition_by.get_or_insert_default();
        }
        let mut transaction = self.start(env, table, &incoming)?;
        if keeps_schema {
            let merged = evolution::needed_if(casts, env, &transaction, &incoming)?;
            if !merges && merged != *transaction.schema {
                return Err(evolution::refusal(env, &transaction.schema, &merged)
                    .help("To change the schema, write with the option mergeSchema set to true."));
            }
            evolution::evolve(&resolver.session(), env, &mut transaction, merged)?;
        }
        transaction.tasks = tasks;
        Ok((self.write(resolver, env, &mut transaction, rows)?, transaction))
    }

    /// Whether there is anything to do.
    pub fn goes_ahead(&self, table: &Table) -> Result<bool> {
        match self.mode {
            SaveMode::Error if table.exists() => {
                Err(Error::new("DELTA_PATH_EXISTS", format!("A table already exists at {}.", table.root))
                    .help("Choose the mode \"append\" or \"overwrite\"."))
            }
            mode => Ok(mode != SaveMode::Ignore || !table.exists()),
        }
    }

    pub fn replaces_schema(&self) -> bool {
        self.schema_mode == Some(SchemaMode::Overwrite) && self.mode == SaveMode::Overwrite
    }

    /// Starts a transaction on the table as it is to be. The caller has checked that `incoming` may go into it.
    pub fn start(&self, env: &mut Env, table: &Table, incoming: &Schema) -> Result<Transaction> {
        let mut transaction = Transaction::start(table)?;
        let (mut metadata, schema) = ((*transaction.metadata).clone(), transaction.schema.clone());
        if !table.exists() {
            env.store.check_free_for_file(&path::join(&table.root, "_delta_log/_"))?;
            let new = NewTable {
                schema: incoming.clone(),
                partition_columns: self.partition_by.clone().unwrap_or_default(),
                description: self.description.clone(),
                properties: self.properties.clone(),
                ..NewTable::default()
            };
            create::define(env, &mut transaction, &new)?;
            Arc::make_mut(&mut transaction.metadata).name.clone_from(&self.name);
        } else if self.replaces_schema() {
            metadata.partition_columns = self.partition_by.clone().unwrap_or(metadata.partition_columns);
            if *incoming != *schema || metadata != *transaction.metadata {
                let mut incoming = incoming.clone();
                column_mapping::carry_over((&transaction.metadata, &schema), &mut metadata, &mut incoming, true);
                transaction.redefine(definition::define(env, transaction.base(), false, metadata, incoming)?)?;
            }
        } else {
            self.check_partitioning(env, &metadata)?;
            let merged = definition::merge_schemas(&schema, incoming);
            if self.schema_mode == Some(SchemaMode::Merge) && merged != *schema {
                transaction.alter(env, metadata, merged)?;
            }
        }
        Ok(transaction)
    }

    fn check_partitioning(&self, env: &Env, metadata: &Metadata) -> Result<()> {
        let lower = |names: &[String]| names.join(", ").to_lowercase();
        match self.partition_by.as_deref().filter(|asked| lower(asked) != lower(&metadata.partition_columns)) {
            None => Ok(()),
            Some(asked) => {
                let (own, asked) = (metadata.partition_columns.join(", "), asked.join(", "));
                let message = format!("The table is partitioned by [{own}], and this write asks for [{asked}].");
                let error = match env.rules.writes().analyzes_as_spark {
                    true => env.rules.newer_error("DELTA_METADATA_MISMATCH", message),
                    false => Error::new("LAB_PARTITIONING_MISMATCH", message),
                };
                Err(error.help("To change the partitioning, overwrite the table and its schema."))
            }
        }
    }

    pub fn write(
        &self,
        resolver: &Resolver,
        env: &mut Env,
        transaction: &mut Transaction,
        rows: &RecordBatch,
    ) -> Result<Proposal> {
        let session = resolver.session();
        transaction.checks = row_plan::checks(&session, transaction)?;
        let mut plan = RowPlan::empty(&transaction.schema);
        plan.casting.structs = Structs::ByName;
        for (at, field) in rows.schema_ref().fields().iter().enumerate() {
            let place = transaction.schema.position(field.name());
            let place = place.ok_or_else(|| row_plan::unknown_column(&transaction.schema, field.name()))?;
            plan.give(place, Fill::Input(at), field.data_type())?;
        }
        plan.drop_needless(&mut transaction.checks);
        let generator = plan.generator.clone();
        let rows = plan.compile(&session)?(rows)?;
        let mode = match &self.predicate {
            _ if self.mode != SaveMode::Overwrite || transaction.base().is_none() => Mode::Append,
            Some(text) => Mode::ReplaceWhere(scope::parse_condition(&session, text, &transaction.schema)?),
            None if env.options.dynamic_partition_overwrite => Mode::OverwritePartitions,
            None => Mode::Overwrite,
        };
        let mut proposal =
            insert::insert_with(env, transaction, &rows, &mode, resolver.lab.settings.checks_replace_where())?;
        high_water_marks::record(transaction, &generator, &mut proposal).map(|()| proposal)
    }
}
