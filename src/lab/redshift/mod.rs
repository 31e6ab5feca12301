//! Where the Redshift model meets SQL and the views. Its rules are in `crate::redshift`.

mod sources;
pub mod vacuum;
pub mod views;

use std::sync::Arc;

use arrow::{array::RecordBatch, datatypes::DataType};

pub use self::sources::RedshiftResolver;
use super::{
    binding::{RowChange, definition, insert::plain_rows, row_plan},
    state::{
        SharedTrace, TableId,
        catalog::{LAB_DATABASE, check_name},
    },
};
use crate::{
    Error, Result,
    columnar::{self, Schema, holds},
    error::ErrorKind,
    redshift::{Cluster, MAX_TABLES, SortKey, Table},
    sql::statement::{RedshiftStatement, RedshiftTable, Statement},
    words::{self, count},
};

pub fn execute(
    resolver: &RedshiftResolver,
    cluster: &mut Cluster,
    statement: &RedshiftStatement,
) -> Result<Option<RecordBatch>> {
    match statement {
        RedshiftStatement::Shared(Statement::Query(query)) => {
            return resolver.session().query(query).map(Some);
        }
        RedshiftStatement::Shared(change) => change_rows(resolver, cluster, change)?,
        RedshiftStatement::CreateTable(table) => create(resolver, cluster, table)?,
        RedshiftStatement::CreateSchema { name, if_not_exists } => {
            check_name(name)?;
            if name.eq_ignore_ascii_case(LAB_DATABASE) {
                return Err(Error::new("LAB_RESERVED_NAME", "The schema `lab` holds the lab's own views."));
            }
            if cluster.schemas.insert(name.to_lowercase()).is_some() && !if_not_exists {
                return Err(Error::new("SCHEMA_ALREADY_EXISTS", format!("The schema {name} already exists.")));
            }
            resolver.trace.summarize(format!("The model has the schema {name}."));
        }
        RedshiftStatement::SearchPath(schema) => {
            cluster.search_path = cluster.schema(schema)?;
            resolver.trace.summarize(format!("Names are now looked up in {schema}."));
        }
        RedshiftStatement::Vacuum { table, request } => {
            let tables = vacuum::claim(resolver, table.as_ref())?;
            vacuum::run(resolver.trace, resolver.lab.env.now, cluster, &tables, *request)?;
        }
    }
    Ok(None)
}

pub fn in_its_words(error: Error) -> Error {
    match error.kind() {
        ErrorKind::UnresolvedRoutine => Error { class: "LAB_UNSUPPORTED".to_owned(), ..error }
            .help("The Redshift model has Spark's functions, and none of Redshift's own."),
        _ => error.outside_delta(),
    }
}

fn keep(trace: &SharedTrace, cluster: &mut Cluster, key: &str, table: Table) {
    trace.set_table(TableId::Redshift(key.to_owned()));
    cluster.tables.insert(key.to_owned(), Arc::new(table));
}

fn create(resolver: &RedshiftResolver, cluster: &mut Cluster, create: &RedshiftTable) -> Result<()> {
    create.name.parts.iter().try_for_each(|part| check_name(part))?;
    let key = cluster.key(&create.name.parts).map_err(|error| error.at(create.name.span))?;
    if cluster.tables.contains_key(&key) {
        let message = format!("{} already exists.", cluster.short_name(&key));
        resolver.trace.summarize(&message);
        return if create.if_not_exists { Ok(()) } else { Err(Error::new("TABLE_OR_VIEW_ALREADY_EXISTS", message)) };
    }
    if cluster.tables.len() >= MAX_TABLES {
        return Err(Error::limit(format!("The Redshift model holds at most {MAX_TABLES} tables.")));
    }
    let rows = create.query.as_ref().map(|query| resolver.session().query(query)).transpose()?;
    let schema = match &rows {
        Some(rows) => Schema::from_arrow(rows.schema_ref().fields())?,
        None => Schema { fields: create.columns.iter().map(definition::field).collect::<Result<_>>()? },
    };
    check_columns(&schema)?;
    definition::check_expressions(&resolver.session(), &schema)?;
    if !create.unmodelled.is_empty() {
        let clauses = words::list(&create.unmodelled, 4);
        resolver.trace.note(format!(
            "The model has one slice, no compression and no tuning of its own, so it does nothing with {clauses}."
        ));
    }
    let (id, sort_key) = (cluster.last_table_id.saturating_add(1), sort_key(create, &schema)?);
    let mut table = Table::new(id, schema, sort_key, resolver.settings()?.block_rows);
    let summary = match rows {
        Some(rows) => {
            let rows = columnar::batch(table.schema.arrow(), rows.columns().to_vec(), rows.num_rows())?;
            load(resolver, &mut table, &rows)?
        }
        None => format!("An empty table, in which a block will hold {}.", count(table.block_rows, "row")),
    };
    resolver.trace.summarize(summary);
    cluster.last_table_id = id;
    keep(resolver.trace, cluster, &key, table);
    Ok(())
}

/// Appends rows, and says where they went.
fn load(resolver: &RedshiftResolver, table: &mut Table, rows: &RecordBatch) -> Result<String> {
    let added = count(rows.num_rows(), "row");
    Ok(match table.append(rows, resolver.lab.env.now)? {
        true => {
            format!("The table was empty, so {added} landed sorted, in {}.", count(table.blocks().len(), "block"))
        }
        false if table.key.columns.is_empty() => format!("Added {added} at the end."),
        false => format!("Added {added} to the unsorted region."),
    })
}

fn change_rows(resolver: &RedshiftResolver, cluster: &mut Cluster, statement: &Statement) -> Result<()> {
    let name = match statement {
        Statement::Insert(insert) if !insert.overwrite && !insert.by_name && insert.replace_where.is_none() => {
            &insert.table
        }
        Statement::Update { table, .. } | Statement::Delete { table, .. } => table,
        Statement::Truncate { table, .. } | Statement::DropTable { table, .. } => table,
        _ => return Err(Error::unsupported("this statement in its Redshift model")),
    };
    let (key, mut table) = match (resolver.table(name).map(|(key, table)| (key, (*table).clone())), statement) {
        (Err(_), Statement::DropTable { if_exists: true, .. }) => return Ok(()),
        (found, _) => found?,
    };
    let summary = if let Statement::Insert(insert) = statement {
        let rows = plain_rows(&resolver.session(), insert, &table.schema, &[])?;
        load(resolver, &mut table, &rows)?
    } else if let Some(change) = RowChange::of(&resolver.session(), statement, &table.schema)? {
        let mut numbers =
            sources::scan(resolver.trace, cluster.short_name(&key), &key, &table, change.condition.as_deref())?;
        if let Some(condition) = &change.condition {
            let matches = holds(condition.as_ref(), &table.take(&numbers)?)?;
            numbers = matches.values().set_indices().map(|at| numbers[at]).collect();
        }
        table.mark(&numbers);
        let marked = format!("Marked {} as deleted, and freed no block.", count(numbers.len(), "row"));
        match change.update {
            Some(update) => {
                let rows = update(&table.take(&numbers)?)?;
                format!("{marked} {}", load(resolver, &mut table, &rows)?)
            }
            None => marked,
        }
    } else {
        vacuum::check_not_running(resolver, &key)?;
        let freed = format!("Freed {} at once.", count(table.blocks().len(), "block"));
        table.truncate();
        freed
    };
    resolver.trace.summarize(summary);
    keep(resolver.trace, cluster, &key, table);
    if matches!(statement, Statement::DropTable { .. }) {
        cluster.tables.remove(&key);
    }
    Ok(())
}

fn check_columns(schema: &Schema) -> Result<()> {
    for field in &schema.fields {
        let data_type = field.data_type.arrow();
        if data_type.is_nested() || matches!(data_type, DataType::Null | DataType::Binary) {
            let name = crate::sql::type_name(&data_type);
            return Err(Error::unsupported(format!("a column of type {name} in its Redshift model")));
        }
    }
    definition::check_distinct(schema.names())
}

fn sort_key(create: &RedshiftTable, schema: &Schema) -> Result<SortKey> {
    let invalid = |message: String| Err(Error::new("LAB_REDSHIFT_INVALID_SORT_KEY", message));
    let mut columns = Vec::new();
    for name in &create.sort_key {
        let at = schema.position(name).ok_or_else(|| row_plan::unknown_column(schema, name))?;
        if columns.contains(&at) {
            return invalid(format!("The sort key names {name} twice."));
        }
        columns.push(at);
    }
    if create.is_interleaved && columns.len() > SortKey::MAX_INTERLEAVED {
        return invalid(format!("An interleaved sort key has at most {} columns.", SortKey::MAX_INTERLEAVED));
    }
    Ok(SortKey { columns, is_interleaved: create.is_interleaved })
}
