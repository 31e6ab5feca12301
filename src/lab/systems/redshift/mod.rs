//! Statements in the Redshift model.

mod sources;
mod vacuum;
mod views;

use std::sync::Arc;

use arrow::{array::RecordBatch, datatypes::DataType};

pub use self::sources::RedshiftReader;
use super::root;
use crate::{
    Error, Result,
    columnar::{self, holds, schema::Schema},
    lab::{
        catalog::check_name,
        statements::{definition, insert::plain_rows, kind, row_changes::RowChange, row_plan},
        work::Work,
    },
    redshift::{MOST_TABLES, SortKey, Table, settings::Settings},
    sql::statement::{Name, RedshiftStatement, RedshiftTable, Statement},
    view::System,
    words::{self, count},
};

impl Work {
    pub(super) fn execute_redshift(&mut self, statement: &RedshiftStatement) -> Result<Option<RecordBatch>> {
        self.trace.get().is_outside_storage = true;
        let kind = match statement {
            RedshiftStatement::Shared(statement) => kind(statement),
            RedshiftStatement::CreateTable(_) => "CREATE TABLE",
            RedshiftStatement::CreateSchema { .. } => "CREATE SCHEMA",
            RedshiftStatement::SearchPath(_) => "SET",
            RedshiftStatement::Vacuum { .. } => "VACUUM",
        };
        kind.clone_into(&mut self.trace.get().kind);
        let cluster = &mut self.lab.systems.cluster;
        match statement {
            RedshiftStatement::Shared(Statement::Query(query)) => {
                return RedshiftReader(self.reader()).session().query(query).map(Some);
            }
            RedshiftStatement::Shared(setting @ (Statement::Set { .. } | Statement::Reset { .. })) => {
                return self.dispatch(setting);
            }
            RedshiftStatement::Shared(change) => self.change_in_redshift(change)?,
            RedshiftStatement::CreateTable(create) => self.create_in_redshift(create)?,
            RedshiftStatement::CreateSchema { name, if_not_exists } => {
                check_name(name)?;
                if name.eq_ignore_ascii_case(crate::lab::catalog::LAB_DATABASE) {
                    return Err(Error::new("LAB_RESERVED_NAME", "The schema `lab` holds the lab's own views."));
                }
                if cluster.schemas.insert(name.to_lowercase()).is_some() && !if_not_exists {
                    return Err(Error::new("SCHEMA_ALREADY_EXISTS", format!("The schema {name} already exists.")));
                }
                self.summarize(format!("The model has the schema {name}."));
            }
            RedshiftStatement::SearchPath(schema) => {
                cluster.search_path = cluster.schema(schema)?;
                self.summarize(format!("Names are now looked up in {schema}."));
            }
            RedshiftStatement::Vacuum { table, request } => {
                let tables = self.claim_for_vacuum(table.as_ref())?;
                self.vacuum_tables(&tables, *request)?;
            }
        }
        Ok(None)
    }

    fn redshift_settings(&self) -> Result<Settings> {
        Settings::read(&self.lab.settings.0)
    }

    fn keep_in_redshift(&mut self, key: &str, table: Table) {
        self.trace.get().table = Some(root(System::Redshift, key));
        self.lab.systems.cluster.tables.insert(key.to_owned(), Arc::new(table));
    }

    fn create_in_redshift(&mut self, create: &RedshiftTable) -> Result<()> {
        let (reader, cluster) = (RedshiftReader(self.reader()), &self.lab.systems.cluster);
        create.name.parts.iter().try_for_each(|part| check_name(part))?;
        let key = cluster.key(&create.name.parts).map_err(|error| error.at(create.name.span))?;
        if cluster.tables.contains_key(&key) {
            let message = format!("{} already exists.", cluster.short_name(&key));
            self.summarize(&message);
            return if create.if_not_exists {
                Ok(())
            } else {
                Err(Error::new("TABLE_OR_VIEW_ALREADY_EXISTS", message))
            };
        }
        if cluster.tables.len() >= MOST_TABLES {
            return Err(Error::limit(format!("The Redshift model holds at most {MOST_TABLES} tables.")));
        }
        let rows = create.query.as_ref().map(|query| reader.session().query(query)).transpose()?;
        let schema = match &rows {
            Some(rows) => Schema::from_arrow(rows.schema_ref().fields())?,
            None => Schema { fields: create.columns.iter().map(definition::field).collect::<Result<_>>()? },
        };
        check_columns(&schema)?;
        definition::check_expressions(&reader.session(), &schema)?;
        if !create.unmodelled.is_empty() {
            let clauses = words::list(&create.unmodelled, 4);
            self.trace.note(format!(
                "The model has one slice, no compression and no tuning of its own, so it does nothing with {clauses}."
            ));
        }
        let (id, sort_key) = (cluster.last_table_id.saturating_add(1), sort_key(create, &schema)?);
        let mut table = Table::new(id, schema, sort_key, self.redshift_settings()?.block_rows);
        let summary = match rows {
            Some(rows) => {
                let rows = columnar::batch(table.schema.arrow(), rows.columns().to_vec(), rows.num_rows())?;
                self.load(&mut table, &rows)?
            }
            None => format!("An empty table, in which a block will hold {}.", count(table.block_rows, "row")),
        };
        self.summarize(summary);
        self.lab.systems.cluster.last_table_id = id;
        self.keep_in_redshift(&key, table);
        Ok(())
    }

    /// Appends rows, and says where they went.
    fn load(&self, table: &mut Table, rows: &RecordBatch) -> Result<String> {
        let added = count(rows.num_rows(), "row");
        Ok(match table.append(rows, self.lab.now())? {
            true => {
                format!("The table was empty, so {added} landed sorted, in {}.", count(table.blocks().len(), "block"))
            }
            false if table.key.columns.is_empty() => format!("Added {added} at the end."),
            false => format!("Added {added} to the unsorted region."),
        })
    }

    fn redshift_table(&self, name: &Name) -> Result<(String, Table)> {
        let (key, table) = RedshiftReader(self.reader()).table(name)?;
        Ok((key, (*table).clone()))
    }

    fn change_in_redshift(&mut self, statement: &Statement) -> Result<()> {
        let name = match statement {
            Statement::Insert(insert) if !insert.overwrite && !insert.by_name && insert.replace_where.is_none() => {
                &insert.table
            }
            Statement::Update { table, .. } | Statement::Delete { table, .. } => table,
            Statement::Truncate { table, .. } | Statement::DropTable { table, .. } => table,
            _ => return Err(Error::unsupported("this statement in its Redshift model")),
        };
        let (key, mut table) = match (self.redshift_table(name), statement) {
            (Err(_), Statement::DropTable { if_exists: true, .. }) => return Ok(()),
            (found, _) => found?,
        };
        let reader = RedshiftReader(self.reader());
        let summary = if let Statement::Insert(insert) = statement {
            let rows = plain_rows(&reader.session(), insert, &table.schema, &[])?;
            self.load(&mut table, &rows)?
        } else if let Some(change) = RowChange::of(&reader.session(), statement, &table.schema)? {
            let mut numbers = reader.scan(&key, &table, change.condition.as_deref())?;
            if let Some(condition) = &change.condition {
                let matches = holds(condition.as_ref(), &table.take(&numbers)?)?;
                numbers = matches.values().set_indices().map(|at| numbers[at]).collect();
            }
            table.mark(&numbers);
            let marked = format!("Marked {} as deleted, and freed no block.", count(numbers.len(), "row"));
            match change.update {
                Some(update) => {
                    let rows = update(&table.take(&numbers)?)?;
                    format!("{marked} {}", self.load(&mut table, &rows)?)
                }
                None => marked,
            }
        } else {
            self.check_not_being_vacuumed(&key)?;
            let freed = format!("Freed {} at once.", count(table.blocks().len(), "block"));
            table.truncate();
            freed
        };
        self.summarize(summary);
        self.keep_in_redshift(&key, table);
        if matches!(statement, Statement::DropTable { .. }) {
            self.lab.systems.cluster.tables.remove(&key);
        }
        Ok(())
    }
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
    if create.is_interleaved && columns.len() > SortKey::MOST_INTERLEAVED {
        return invalid(format!("An interleaved sort key has at most {} columns.", SortKey::MOST_INTERLEAVED));
    }
    Ok(SortKey { columns, is_interleaved: create.is_interleaved })
}
