//! Where Iceberg's tables meet SQL, the catalog and the views. Their rules are in `crate::iceberg`.

mod arguments;
mod pointer;
pub mod procedures;
pub mod sources;
pub mod views;
pub mod writes;

use arrow::array::RecordBatch;
use serde_json::json;

pub use self::pointer::{keys, open};
use self::pointer::{open_in, point_to};
use super::{
    binding::definition::describe_new,
    rows,
    state::{Context, SharedTrace, Site, State, TableId},
};
use crate::{
    Error, Result,
    columnar::key::COMMENT,
    iceberg::{
        self, Table,
        commit::{Change, Write},
        reach::Reach,
    },
    sql::{
        self, Session,
        statement::{Alteration, Content, CreateTable, Statement},
    },
    storage::path,
};

pub fn execute(
    session: &Session,
    context: &mut Context,
    key: &str,
    statement: &Statement,
) -> Result<Option<RecordBatch>> {
    if let Statement::DropTable { purge, .. } = statement {
        return drop_table(context, key, *purge).map(|()| None);
    }
    if let Some(write) = writes::stage(session, context, key, statement).map_err(Error::outside_delta)? {
        return writes::commit(context, key, write).map(|()| None);
    }
    let mut table = open_in(context, key)?;
    let mut next = table.metadata.clone();
    match statement {
        Statement::ShowProperties { key: wanted, .. } => {
            let shown = next.properties.iter().filter(|(key, _)| wanted.as_ref().is_none_or(|wanted| wanted == *key));
            return rows::texts(&["key", "value"], shown.map(|pair| json!(pair))).map(Some);
        }
        Statement::AlterTable { change: Alteration::SetProperties(typed), .. } => {
            next.set_properties(context.env, typed)?
        }
        Statement::AlterTable { change: Alteration::UnsetProperties { keys, .. }, .. } => {
            next.properties.retain(|key, _| !keys.contains(key))
        }
        _ => {
            return Err(Error::unsupported("this statement on an Iceberg table")
                .help("It has INSERT, UPDATE, DELETE, TRUNCATE, DROP, DESCRIBE and the table's properties."));
        }
    }
    if next != table.metadata {
        table.publish(context.env, next)?;
        point_to(context, key, &table);
        context.trace.summarize("A new metadata file, and no new snapshot.");
    }
    Ok(None)
}

pub fn create(session: &Session, context: &mut Context, statement: &CreateTable, site: &Site) -> Result<()> {
    let lacking = match &statement.content {
        _ if site.taken => Some("replacing a table with an Iceberg one"),
        Content::Like(_) | Content::Clone { .. } => Some("LIKE or CLONE for an Iceberg table"),
        _ if !statement.cluster_by.is_empty() => Some("CLUSTER BY for an Iceberg table"),
        _ if !statement.options.is_empty() => Some("OPTIONS for an Iceberg table"),
        _ if statement.columns.iter().any(|column| column.generated.is_some() || column.default.is_some()) => {
            Some("defaults or generated columns in an Iceberg table")
        }
        _ => None,
    };
    let key = match (lacking, &site.key) {
        (None, Some(key)) => key,
        (lacking, _) => return Err(Error::unsupported(lacking.unwrap_or("an Iceberg table with no name"))),
    };
    let (new, rows) = describe_new(session, statement, site.managed).map_err(Error::outside_delta)?;
    if new.schema.fields.is_empty() {
        return Err(Error::new("LAB_SCHEMA_NOT_PROVIDED", "An Iceberg table needs its columns, or AS SELECT."));
    }
    for folder in ["metadata/_", "data/_"] {
        context.env.store.check_free_for_file(&path::join(&site.location.path, folder))?;
    }
    // Iceberg's files name each other by whole URIs.
    let typed = statement.location.as_deref().and_then(|typed| Some(typed.split_once("://")?.0));
    let scheme = typed.filter(|it| *it != "file").or(site.location.on_s3.then_some("s3a"));
    let place = &site.location.path;
    let uri = scheme.map(|scheme| format!("{scheme}:/{place}")).filter(|uri| path::normalize(uri) == **place);

    let env = &mut *context.env;
    let mut table = Table::new(env, uri.unwrap_or(place.to_string()), &new.schema)?;
    table.metadata.set_properties(env, &statement.properties)?;
    table.metadata.properties.extend(new.description.map(|comment| (COMMENT.to_owned(), comment)));
    match rows {
        Some(rows) => {
            let added = table.write(env, &writes::widen(&table, &rows)?)?;
            Write::stage(env, &table, Change::Append, added)?.commit(env, &mut table)?;
        }
        None => table.publish(env, table.metadata.clone())?,
    }
    point_to(context, key, &table);
    context.trace.set_table(TableId::Iceberg(key.clone()));
    context.trace.summarize(writes::describe_current(&table));
    Ok(())
}

fn drop_table(context: &mut Context, key: &str, purge: bool) -> Result<()> {
    if purge {
        let Table { metadata_file, metadata, .. } = open_in(context, key)?;
        metadata.check_may_delete()?;
        let reach = Reach::of(&context.env.store, &metadata_file, &metadata);
        iceberg::delete(context.env, reach.files.keys(), "DROP TABLE");
    } else {
        context.trace.summarize("Only its name went. Iceberg deletes a table's files if you add PURGE.");
    }
    context.catalog.entries.remove(key);
    Ok(())
}

pub fn describe(lab: &State, trace: &SharedTrace, key: &str, extended: bool) -> Result<RecordBatch> {
    trace.get().table.get_or_insert_with(|| TableId::Iceberg(key.to_owned()));
    let table = open(&lab.catalog, &lab.env.store, key)?;
    let columns = table.schema.fields.iter();
    let mut lines: Vec<_> =
        columns.map(|it| json!([it.name, sql::type_name(&it.data_type.arrow()), it.text(COMMENT)])).collect();
    if extended {
        lines.extend([json!(["", "", ""]), json!(["# Detailed Table Information", "", ""])]);
        let facts = [("Name", key.to_owned()), ("Location", table.root()), ("Provider", "iceberg".to_owned())];
        lines.extend(facts.map(|(fact, value)| json!([fact, value, ""])));
    }
    rows::texts(&["col_name", "data_type", "comment"], lines)
}
