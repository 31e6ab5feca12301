//! What PySpark asks for. Nearly all of it is SQL, run under the lab's rulebook.

use std::sync::Arc;

use arrow::{
    array::{AsArray, RecordBatch},
    datatypes::DataType,
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    save::{Save, SaveMode, SchemaMode},
    wire::Reply,
};
use crate::{
    Error, Result,
    columnar::{Schema, Type},
    delta::{metadata::properties, transaction::Operation},
    env::Env,
    lab::{
        binding::{definition::check_distinct, evolution, row_plan},
        iceberg,
        query::Resolver,
        rows,
        state::{Location, ParquetLayout, SharedTrace, State, TableId},
        statements::{self, parquet_tables, variables},
    },
    sql::{self, Parsed, statement::Statement},
    storage::Cause,
    view::Dialect,
};

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    /// Runs a statement, unless it is a query: of that it gives only the columns.
    Sql {
        text: String,
    },
    /// The text with the settings that it names as `${key}` filled in.
    Substitute {
        text: String,
    },
    Rows {
        query: String,
    },
    /// The rows as Spark would print them.
    Texts {
        query: String,
    },
    Type {
        text: String,
    },
    Setting {
        key: String,
    },
    /// `None` unsets it.
    Set {
        key: String,
        value: Option<String>,
    },
    /// Where a Delta table is, by any name that SQL takes.
    Locate {
        table: String,
    },
    Save(Box<Writing>),
    /// `settings` hold for this statement alone.
    CreateAs {
        statement: String,
        settings: Vec<(String, String)>,
    },
}

#[derive(Deserialize)]
pub struct Writing {
    query: String,
    path: String,
    is_parquet: bool,
    /// Whether the table was given by name, which changes what the history calls an overwrite.
    is_named: bool,
    /// Settings that hold for this write alone.
    settings: Vec<(String, String)>,
    save: Save,
}

impl Request {
    pub fn answer(self, lab: &mut State, trace: &SharedTrace) -> Result<Reply> {
        match self {
            Self::Sql { text } => run_sql(lab, trace, &text)
                .map_err(|error| iceberg::sources::allowing_for_branches(&lab.catalog, &text, error)),
            Self::Substitute { text } => Ok(json!(variables::substitute(lab, trace, Dialect::Spark, &text)?).into()),
            Self::Rows { query } => Reply::with_rows(Value::Null, &run_query(&Resolver::new(lab, trace), &query)?),
            Self::Texts { query } => texts(&run_query(&Resolver::new(lab, trace), &query)?).map(Reply::from),
            Self::Type { text } => Ok(json!(Type::from_arrow(&sql::parse_type(&text)?)?).into()),
            Self::Setting { key } => Ok(json!(lab.settings.in_force().get(&key)).into()),
            Self::Set { key, value } => {
                let key = Some(key);
                let statement = if value.is_some() { Statement::Set { key, value } } else { Statement::Reset { key } };
                statements::execute(lab, trace, &Parsed::Spark(statement)).map(|_| Reply::default())
            }
            Self::Locate { table } => {
                let named = Resolver::new(lab, trace).delta_table(&sql::parse_name(&table)?, "DeltaTable")?;
                Ok(json!(named.location.path).into())
            }
            Self::CreateAs { statement, settings } => with_settings(lab, settings, |lab| {
                statements::execute(lab, trace, &Parsed::spark(&statement)?).map(drop)
            })
            .map(|()| Reply::default()),
            Self::Save(writing) => writing.apply(lab, trace).map(|()| Reply::default()),
        }
    }
}

fn run_sql(lab: &mut State, trace: &SharedTrace, text: &str) -> Result<Reply> {
    match Parsed::spark(text)? {
        Parsed::Spark(Statement::Query(query)) => {
            let columns = Resolver::new(lab, trace).session().schema_of(&query)?;
            Ok(json!({"is_query": true, "schema": schema_json(&columns)}).into())
        }
        statement => match statements::execute(lab, trace, &statement)? {
            Some(rows) => Reply::with_rows(json!({"schema": schema_json(rows.schema_ref())}), &rows),
            None => Ok(json!({}).into()),
        },
    }
}

fn with_settings(
    lab: &mut State,
    more: Vec<(String, String)>,
    run: impl FnOnce(&mut State) -> Result<()>,
) -> Result<()> {
    let mut settings = lab.settings.clone();
    settings.0.extend(more);
    let usual = std::mem::replace(&mut lab.env.options, settings.options()?);
    run(lab).map(|()| lab.env.options = usual)
}

pub fn run_query(resolver: &Resolver, text: &str) -> Result<RecordBatch> {
    match sql::parse(text)? {
        Statement::Query(query) => resolver.session().query(&query),
        _ => Err(Error::unsupported("anything but a query here")),
    }
}

/// A type that no table can hold, such as an interval, is spelled by its name.
fn schema_json(columns: &arrow::datatypes::Schema) -> Value {
    let field = |field: &Arc<arrow::datatypes::Field>| {
        let spelled = Type::from_arrow(field.data_type())
            .map_or_else(|_| sql::type_name(field.data_type()).to_lowercase().into(), Value::from);
        json!({"name": field.name(), "type": spelled, "nullable": true})
    };
    json!({"type": "struct", "fields": columns.fields().iter().map(field).collect::<Value>()})
}

fn texts(batch: &RecordBatch) -> Result<Value> {
    let column = |values: &arrow::array::ArrayRef| -> Result<Value> {
        if let Some(binary) = values.as_binary_opt::<i32>() {
            let hex = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02X}")).collect::<Vec<_>>().join(" ");
            return Ok(binary.iter().map(|bytes| bytes.map(|bytes| format!("[{}]", hex(bytes)))).collect());
        }
        let texts = sql::cast(values, &DataType::Utf8)?;
        Ok((0..batch.num_rows()).map(|row| rows::to_json(&texts, row)).collect())
    };
    batch.columns().iter().map(column).collect()
}

impl Writing {
    fn apply(mut self, lab: &mut State, trace: &SharedTrace) -> Result<()> {
        let rows = run_query(&Resolver::new(lab, trace), &self.query)?;
        let incoming = Schema::from_arrow(rows.schema_ref().fields())?;
        let root = Location::new(&self.path).path;
        trace.set_table(TableId::Delta(root.clone()));
        with_settings(lab, self.settings.clone(), |lab| match self.is_parquet {
            true => lab.tables.change_files(&mut lab.env, |env| self.write_parquet(env, &root, incoming, &rows)),
            false => self.write_delta(lab, trace, &root, &incoming, &rows),
        })
    }

    fn write_delta(
        &mut self,
        lab: &mut State,
        trace: &SharedTrace,
        root: &str,
        incoming: &Schema,
        rows: &RecordBatch,
    ) -> Result<()> {
        let (table, save) = (lab.tables.open(&lab.env.store, root), &mut self.save);
        if !save.goes_ahead(&table)? {
            return Ok(());
        }
        if save.replaces_schema() && save.predicate.is_some() {
            let message = "A write cannot both overwrite the schema and keep rows through replaceWhere.";
            return Err(Error::new("DELTA_METADATA_MISMATCH", message));
        }
        let merges = save.schema_mode == Some(SchemaMode::Merge) || lab.env.options.merge_schema;
        let keeps_schema = table.exists() && !save.replaces_schema();
        if keeps_schema {
            save.schema_mode = None;
        } else if save.replaces_schema() {
            save.partition_by.get_or_insert_default();
        }
        save.properties = properties::validate(&mut lab.env, &Vec::from_iter(save.properties.clone()))?;
        let mut transaction = save.start(&mut lab.env, &table, incoming)?;
        if keeps_schema {
            // A DataFrame's write is stricter than INSERT: it casts nothing but small integers and NULL.
            let merged = evolution::needed(&lab.env, &transaction, incoming)?;
            if !merges && merged != *transaction.schema {
                return Err(evolution::refusal(&lab.env, &transaction.schema, &merged)
                    .help("To change the schema, write with .option(\"mergeSchema\", \"true\")."));
            }
            evolution::evolve(&Resolver::new(lab, trace).session(), &mut lab.env, &mut transaction, merged)?;
        }
        let mut proposal = save.write(&Resolver::new(lab, trace), &mut lab.env, &mut transaction, rows)?;
        let partition_by = save.partition_by.clone().unwrap_or_default();
        proposal.operation = match self.is_named && save.mode == SaveMode::Overwrite {
            true => {
                Operation { metrics: proposal.operation.metrics, ..Operation::new("CREATE OR REPLACE TABLE AS SELECT") }
            }
            false => proposal.operation.with("mode", save.mode.name()),
        }
        .with("partitionBy", partition_by);
        lab.context(trace).commit(root, proposal)
    }

    fn write_parquet(&self, env: &mut Env, root: &str, schema: Schema, rows: &RecordBatch) -> Result<()> {
        check_distinct(schema.names())?;
        match self.save.mode {
            SaveMode::Error if env.store.is_folder(root) => {
                return Err(Error::new("PATH_ALREADY_EXISTS", format!("{root} already has files in it."))
                    .help("Choose the mode \"append\" or \"overwrite\"."));
            }
            SaveMode::Ignore if env.store.is_folder(root) => return Ok(()),
            SaveMode::Overwrite
                if env.options.dynamic_partition_overwrite
                    && self.save.partition_by.as_ref().is_some_and(|columns| !columns.is_empty()) =>
            {
                return Err(Error::unsupported("overwriting only some partitions of plain Parquet files"));
            }
            SaveMode::Overwrite => {
                let cause = Arc::new(Cause::new("a Parquet overwrite", env.now));
                env.store.delete_folder(root, &cause);
            }
            _ => {}
        }
        env.store.check_free_for_file(&format!("{root}/_"))?;
        let known = |name: &String| {
            schema.field(name).map(|field| field.name.clone()).ok_or_else(|| row_plan::unknown_column(&schema, name))
        };
        let partition_columns = self.save.partition_by.iter().flatten().map(known).collect::<Result<_>>()?;
        parquet_tables::write(env, root, &ParquetLayout { schema, partition_columns }, rows)
    }
}
