//! INSERT, UPDATE, DELETE and TRUNCATE on an Iceberg table. A file that holds a changed row is copied.

use arrow::{
    array::{BooleanArray, RecordBatch},
    compute::{cast, concat_batches, filter_record_batch, not},
};

use crate::{
    Error, Result,
    columnar::{self, holds},
    iceberg::{
        Table,
        commit::{Change, Write},
    },
    lab::{
        statements::{insert::plain_rows, row_changes::RowChange},
        work::Work,
    },
    sql::statement::Statement,
    words::count,
};

impl Work {
    /// Does all of a statement but its commit. Gives `None` for one that changes no rows.
    pub(in crate::lab::systems) fn stage_on_iceberg(
        &mut self,
        key: &str,
        statement: &Statement,
    ) -> Result<Option<Write>> {
        let (reader, table) = (self.reader(), self.open_iceberg(key)?);
        let (change, rows) = match statement {
            Statement::Insert(insert) if insert.replace_where.is_some() => {
                return Err(Error::unsupported("REPLACE WHERE on an Iceberg table"));
            }
            Statement::Insert(insert) => {
                let change = if insert.overwrite { Change::Replace } else { Change::Append };
                (change, plain_rows(&reader.session(), insert, &table.schema, &[])?)
            }
            Statement::Truncate { has_partition_clause: false, .. } | Statement::Delete { condition: None, .. } => {
                (Change::Replace, RecordBatch::new_empty(table.schema.arrow()))
            }
            _ => match RowChange::of(&reader.session(), statement, &table.schema)? {
                Some(change) => self.copy_on_write(&table, &change)?,
                None => return Ok(None),
            },
        };
        let added = table.write(&mut self.lab.env, &rows)?;
        Write::stage(&mut self.lab.env, &table, change, added).map(Some)
    }

    /// The files to replace, and the rows to replace them with.
    fn copy_on_write(&self, table: &Table, change: &RowChange) -> Result<(Change, RecordBatch)> {
        let (mut read, mut removed, mut batches) = (Vec::new(), Vec::new(), Vec::new());
        for file in Table::files(self.lab.store(), table.metadata.current())? {
            let rows = table.read(self.lab.store(), &file, &table.schema.all_positions())?;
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

    pub(in crate::lab::systems) fn commit_on_iceberg(&mut self, key: &str, write: Write) -> Result<()> {
        let mut table = self.open_iceberg(key)?;
        write.commit(&mut self.lab.env, &mut table)?;
        self.point_to(key, &table);
        self.summarize(describe_current(&table));
        Ok(())
    }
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
