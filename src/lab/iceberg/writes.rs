//! INSERT, UPDATE, DELETE and TRUNCATE on an Iceberg table. A file that holds a changed row is copied.

use arrow::{
    array::{BooleanArray, RecordBatch},
    compute::{cast, concat_batches, filter_record_batch, not},
};

use super::pointer::{open_in, point_to};
use crate::{
    Error, Result,
    columnar::{self, holds},
    iceberg::{
        Table,
        commit::{Change, Write},
    },
    lab::{
        binding::{RowChange, insert::plain_rows},
        state::{Context, Task},
    },
    sql::{Session, statement::Statement},
    storage::Store,
    words::count,
};

/// Does all of a statement but its commit. Gives `None` for one that changes no rows.
pub fn stage(session: &Session, context: &mut Context, key: &str, statement: &Statement) -> Result<Option<Write>> {
    let table = open_in(context, key)?;
    let (change, rows) = match statement {
        Statement::Insert(insert) if insert.replace_where.is_some() => {
            return Err(Error::unsupported("REPLACE WHERE on an Iceberg table"));
        }
        Statement::Insert(insert) => {
            let change = if insert.overwrite { Change::Replace } else { Change::Append };
            (change, plain_rows(session, insert, &table.schema, &[])?)
        }
        Statement::Truncate { has_partition_clause: false, .. } | Statement::Delete { condition: None, .. } => {
            (Change::Replace, RecordBatch::new_empty(table.schema.arrow()))
        }
        _ => match RowChange::of(session, statement, &table.schema)? {
            Some(change) => copy_on_write(&context.env.store, &table, &change)?,
            None => return Ok(None),
        },
    };
    let added = table.write(context.env, &rows)?;
    Write::stage(context.env, &table, change, added).map(Some)
}

pub fn pause(session: &Session, context: &mut Context, key: String, statement: &Statement) -> Result<Task> {
    if matches!(statement, Statement::Merge(_)) {
        return Err(Error::unsupported("MERGE on an Iceberg table"));
    }
    let write = stage(session, context, &key, statement).map_err(Error::outside_delta)?.ok_or_else(|| {
        Error::new("LAB_NOT_A_WRITE", "A writer can pause only in a statement that makes an Iceberg snapshot.")
            .help("Use INSERT, UPDATE, DELETE or TRUNCATE.")
    })?;
    Ok(Task::Write { key, write: Box::new(write) })
}

/// The files to replace, and the rows to replace them with.
fn copy_on_write(store: &Store, table: &Table, change: &RowChange) -> Result<(Change, RecordBatch)> {
    let (mut read, mut removed, mut batches) = (Vec::new(), Vec::new(), Vec::new());
    for file in Table::files(store, table.metadata.current())? {
        let rows = table.read(store, &file, &table.schema.all_positions())?;
        let matches = match &change.condition {
            Some(condition) => holds(condition.as_ref(), &rows)?,
            None => BooleanArray::from(vec![true; rows.num_rows()]),
        };
        if matches.true_count() > 0 {
            batches.push(filter_record_batch(&rows, &not(&matches)?)?);
            if let Some(update) = &change.update {
                batches.push(update(&filter_record_batch(&rows, &matches)?)?);
            }
            removed.push(file.uri.clone());
        }
        read.push(file.uri);
    }
    Ok((Change::Rewrite { read, removed }, concat_batches(&table.schema.arrow(), &batches)?))
}

pub fn commit(context: &mut Context, key: &str, write: Write) -> Result<()> {
    let mut table = open_in(context, key)?;
    write.commit(context.env, &mut table)?;
    point_to(context, key, &table);
    context.trace.summarize(describe_current(&table));
    Ok(())
}

/// A query's rows in the types that Iceberg has.
pub fn widen(table: &Table, rows: &RecordBatch) -> Result<RecordBatch> {
    let schema = table.schema.arrow();
    let columns = rows.columns().iter().zip(schema.fields()).map(|(values, field)| cast(values, field.data_type()));
    columnar::batch(schema.clone(), columns.collect::<Result<_, _>>()?, rows.num_rows())
}

pub fn describe_current(table: &Table) -> String {
    let Some(snapshot) = table.metadata.current() else { return "One metadata file, and no snapshot yet.".to_owned() };
    let files = |key: &str| snapshot.summary.get(key).map(|number| count(number, "data file"));
    let change = match (files("deleted-data-files"), files("added-data-files")) {
        (Some(removed), Some(added)) => format!("{removed} removed from the table, {added} added"),
        (Some(removed), None) => format!("{removed} removed from the table, and none from storage"),
        (None, Some(added)) => format!("{added} added"),
        (None, None) => "no data file added or removed".to_owned(),
    };
    format!("Snapshot {} ({}): {change}.", snapshot.sequence_number, snapshot.operation())
}
