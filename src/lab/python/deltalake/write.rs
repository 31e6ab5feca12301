//! `write_deltalake`, `DeltaTable.create` and `convert_to_deltalake`.

use std::sync::Arc;

use arrow::{
    array::{ArrayRef, RecordBatch},
    compute::{CastOptions, can_cast_types, cast_with_options},
    datatypes::{DataType, Field as ArrowField, Fields},
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Handle, alter};
use crate::{
    Error, Result,
    columnar::{
        self, Field, Schema, Type, constraints, key,
        physical::{self, ColumnMapping},
    },
    delta::{
        log::actions::{Action, Remove},
        operations::{convert, create::NewTable},
        transaction::{CommitMode, Operation, Proposal, Transaction},
    },
    lab::{
        binding::scope,
        query::Resolver,
        statements::save::{Save, SchemaMode},
    },
    sql, words,
};

#[derive(Deserialize)]
pub struct Write {
    save: Save,
    /// The columns of a table that is created with no rows.
    schema: Option<Schema>,
    checks_keys: bool,
}

#[derive(Deserialize)]
pub struct Convert {
    save: Save,
    partitions: Schema,
    collects_stats: bool,
}

impl Handle<'_> {
    pub(super) fn convert(&mut self, Convert { save, partitions, collects_stats }: Convert) -> Result<Value> {
        if self.seen.exists() {
            return Err(Error::new("DELTA_PATH_EXISTS", format!("{} is a Delta table already.", self.seen.root))
                .help("With mode=\"ignore\" that is no error."));
        }
        alter::check_keys(&save.properties)?;
        let described = NewTable { description: save.description, properties: save.properties, ..NewTable::default() };
        let mut transaction = Transaction::start(&self.seen)?;
        let mut proposal =
            convert::convert_as(&mut self.lab.env, &mut transaction, described, partitions.fields, collects_stats)?;
        for action in &mut proposal.actions {
            if let Action::Metadata(metadata) = action {
                Arc::make_mut(metadata).name.clone_from(&save.name);
            }
        }
        let operation = Operation::new("CONVERT")
            .with("numFiles", proposal.adds().count())
            .with("partitionBy", transaction.metadata.partition_columns.clone())
            .with("collectStats", collects_stats);
        self.commit(proposal, operation, None).map(|()| Value::Null)
    }

    pub(super) fn write(&mut self, Write { save, schema, checks_keys }: Write, bytes: &[u8]) -> Result<Value> {
        if !save.goes_ahead(&self.seen)? {
            return Ok(Value::Null);
        }
        if self.seen.exists() && !save.properties.is_empty() {
            self.trace.note(
                "The table exists, so deltalake ignored `configuration`. Use dt.alter.set_table_properties to change it.",
            );
        } else if checks_keys {
            alter::check_keys(&save.properties)?;
        }
        match schema {
            Some(schema) => self.create(&save, &schema),
            None => self.write_rows(&save, &columnar::ipc::decode(bytes)?),
        }
        .map(|()| Value::Null)
    }

    fn create(&mut self, save: &Save, schema: &Schema) -> Result<()> {
        if self.seen.exists() {
            return Err(Error::unsupported("DeltaTable.create over a table that exists"));
        }
        let mut transaction = save.start(&mut self.lab.env, &self.seen, schema)?;
        let operation = Operation::new("CREATE TABLE")
            .with("mode", save.mode.name())
            .with("protocol", json!(transaction.protocol))
            .with("metadata", json!(transaction.metadata))
            .with("location", format!("file://{}/", self.seen.root));
        self.commit(transaction.propose(Operation::default(), CommitMode::Always), operation, None)
    }

    fn write_rows(&mut self, save: &Save, rows: &RecordBatch) -> Result<()> {
        let (incoming, rows) = in_delta_types(rows)?;
        if self.seen.exists() && !save.replaces_schema() {
            if save.schema_mode == Some(SchemaMode::Overwrite) {
                let message = "schema_mode=\"overwrite\" needs mode=\"overwrite\".";
                return Err(Error::new("LAB_SCHEMA_OVERWRITE_ON_APPEND", message));
            }
            enforce_schema(&self.seen.latest()?.schema, &incoming, save.schema_mode.is_some())?;
        }
        if self.seen.latest().is_ok_and(|it| it.schema.fields.iter().any(|it| it.metadata.contains_key(key::IDENTITY)))
        {
            return Err(Error::unsupported("write_deltalake on a table with an identity column"));
        }
        self.check_nothing_removed()?;
        let mut transaction = save.start(&mut self.lab.env, &self.seen, &incoming)?;
        let resolver = Resolver::new(self.lab, self.trace);
        let condition =
            save.predicate.as_ref().map(|text| scope::parse_condition(&resolver.session(), text, &incoming));
        if let Some(condition) = condition.transpose()?
            && let Some(values) = constraints::first_failure(condition.expression.as_ref(), &rows)?
        {
            let message = format!("A new row falls outside the predicate, {}: it has {values}.", condition.text);
            return Err(Error::new("DELTA_REPLACE_WHERE_MISMATCH", message));
        }
        let rows = cast_plain_columns(&rows, &transaction.schema)?;
        let proposal = save.write(&resolver, &mut self.lab.env, &mut transaction, &rows)?;

        let mut operation = Operation::new("WRITE").with("mode", save.mode.name()).counting([
            ("execution_time_ms", 0),
            ("num_added_files", proposal.adds().count() as u64),
            ("num_added_rows", rows.num_rows() as u64),
            ("num_partitions", 0),
            ("num_removed_files", proposal.actions.iter().filter_map(Action::as_remove).count() as u64),
            ("num_retries", 0),
        ]);
        if !transaction.metadata.partition_columns.is_empty() {
            operation = operation.with("partitionBy", transaction.metadata.partition_columns.clone());
        }
        if let Some(predicate) = &save.predicate {
            operation = operation.with("predicate", predicate.clone());
        }
        self.commit(Proposal { manner: CommitMode::Always, ..proposal }, operation, None)
    }

    /// The package counts even an append as a read of every file, so it conflicts where Spark's would not.
    fn check_nothing_removed(&self) -> Result<()> {
        let current = self.current();
        let (Ok(seen), Ok(latest)) = (self.seen.latest(), current.latest()) else { return Ok(()) };
        let is_removed = |key| latest.state.tombstones.get(key).is_some_and(|remove: &Arc<Remove>| remove.data_change);
        if seen.version < latest.version && seen.state.files.keys().any(is_removed) {
            let message = format!("Another writer has removed rows since version {}, which is loaded.", seen.version);
            return Err(Error::new("DELTA_CONCURRENT_DELETE_READ", message).help("Call update_incremental() first."));
        }
        Ok(())
    }
}

/// Rows from any Arrow library, in the one spelling of each type that the engine uses.
pub fn in_delta_types(rows: &RecordBatch) -> Result<(Schema, RecordBatch)> {
    let given = rows.schema_ref().fields();
    let plain: Fields = given.iter().map(|field| plain_field(field)).collect();
    let mut schema = Schema::from_arrow(&plain)?;
    let mut columns = Vec::new();
    for ((field, plain), values) in schema.fields.iter_mut().zip(&plain).zip(rows.columns()) {
        field.nullable = plain.is_nullable();
        let values = strict_cast(values, plain.data_type(), &field.name)?;
        columns.push(physical::to_logical(&values, &field.data_type, ColumnMapping::None)?);
    }
    let rows = columnar::batch(schema.arrow(), columns, rows.num_rows())?;
    Ok((schema, rows))
}

/// The package stores an unsigned integer as the signed one of the same width.
fn plain_field(field: &ArrowField) -> Arc<ArrowField> {
    use DataType::*;
    let data_type = match field.data_type() {
        UInt8 => Int8,
        UInt16 => Int16,
        UInt32 => Int32,
        UInt64 => Int64,
        Float16 => Float32,
        Date64 => Date32,
        Timestamp(unit, Some(_)) => Timestamp(*unit, Some(crate::columnar::types::UTC.into())),
        // The engine keeps this type for VARIANT.
        LargeBinary => Binary,
        Map(entry, sorted) => Map(plain_field(entry), *sorted),
        Dictionary(_, values) if **values == LargeBinary => Binary,
        Dictionary(_, values) => (**values).clone(),
        List(element) | LargeList(element) | FixedSizeList(element, _) => List(plain_field(element)),
        Struct(fields) => Struct(fields.iter().map(|field| plain_field(field)).collect()),
        other => other.clone(),
    };
    Arc::new(field.clone().with_data_type(data_type))
}

fn strict_cast(values: &ArrayRef, wanted: &DataType, name: &str) -> Result<ArrayRef> {
    cast_with_options(values, wanted, &CastOptions { safe: false, ..CastOptions::default() })
        .map_err(|cause| Error::new("CAST_INVALID_INPUT", format!("A value does not fit the column {name} ({cause}).")))
}

/// The package casts as Arrow does, which allows more than an INSERT would.
fn cast_plain_columns(rows: &RecordBatch, schema: &Schema) -> Result<RecordBatch> {
    let column = |(field, values): (&Arc<ArrowField>, &ArrayRef)| match schema.field(field.name()) {
        Some(Field { name, data_type: Type::Primitive(wanted), .. }) => {
            Ok((name.clone(), strict_cast(values, wanted, name)?))
        }
        _ => Ok((field.name().clone(), values.clone())),
    };
    let columns = rows.schema_ref().fields().iter().zip(rows.columns()).map(column).collect::<Result<Vec<_>>>()?;
    Ok(RecordBatch::try_from_iter(columns)?)
}

fn enforce_schema(own: &Schema, incoming: &Schema, merges: bool) -> Result<()> {
    let mismatch = |message: String| Error::new("LAB_SCHEMA_MISMATCH", message);
    let needed = |field: &&Field| field.text(key::GENERATION).is_none();
    let absent = |from: &Schema, field: &Field| !from.names().contains(&field.name.as_str());
    let differs = incoming.fields.iter().any(|field| absent(own, field))
        || own.fields.iter().filter(needed).any(|field| absent(incoming, field));
    if differs && !merges {
        let (own, incoming) = (words::list(&own.names(), 12), words::list(&incoming.names(), 12));
        return Err(mismatch(format!("The table's columns are {own}, and the rows have {incoming}."))
            .help("To let them differ, pass schema_mode=\"merge\"."));
    }
    for (field, known) in incoming.fields.iter().filter_map(|field| Some((field, own.field(&field.name)?))) {
        let (given, wanted) = (field.data_type.arrow(), known.data_type.arrow());
        if let (Some(own), Some(incoming)) = (known.data_type.as_struct(), field.data_type.as_struct()) {
            enforce_schema(own, incoming, merges)?;
        } else if !wanted.is_null()
            && (!can_cast_types(&given, &wanted) || (given.is_floating() && wanted.is_integer()))
        {
            let (given, wanted) = (sql::type_name(&given), sql::type_name(&wanted));
            return Err(mismatch(format!("The table stores {} as {wanted}, and the rows have {given}.", known.name)));
        }
    }
    Ok(())
}
