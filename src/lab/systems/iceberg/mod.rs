//! Statements about Iceberg tables. The catalog holds each one's pointer, and moving it is the commit.

mod arguments;
pub mod procedures;
mod sources;
mod views;
mod writes;

use arrow::array::RecordBatch;
use serde_json::json;

use super::{root, split_root, without_delta_class};
use crate::{
    Error, Result,
    columnar::schema::key::COMMENT,
    iceberg::{
        self, Table,
        commit::{Change, Write},
        reach::Reach,
    },
    lab::{
        Lab,
        catalog::{Entry, Found},
        commands::files::check_free_for_file,
        rows,
        statements::{create::Site, definition::describe_new},
        work::Work,
    },
    sql::{
        self,
        statement::{Alteration, Content, CreateTable, IfExists, Statement},
    },
    storage::path,
    view::System,
};

impl Lab {
    /// The folder of the table with this root, if it is an Iceberg table.
    pub(in crate::lab) fn iceberg_folder(&self, root: &str) -> Result<Option<String>> {
        let Some((System::Iceberg, key)) = split_root(root) else { return Ok(None) };
        self.iceberg_table(key).map(|table| Some(table.root()))
    }

    pub(super) fn iceberg_keys(&self) -> impl Iterator<Item = &String> {
        self.catalog.entries.iter().filter(|(_, entry)| matches!(entry, Entry::Iceberg { .. })).map(|(key, _)| key)
    }

    pub(super) fn iceberg_table(&self, key: &str) -> Result<Table> {
        match self.catalog.entries.get(key) {
            Some(Entry::Iceberg { metadata_file }) => Table::open(&self.env.store, metadata_file),
            Some(_) => Err(Error::new("LAB_NOT_AN_ICEBERG_TABLE", format!("{key} is not an Iceberg table."))
                .help("A Delta table is cleaned up by VACUUM.")),
            None => Err(Error::new("TABLE_OR_VIEW_NOT_FOUND", format!("There is no table {key}."))),
        }
    }
}

impl Work {
    /// The key of the Iceberg table that a statement is about, if it is about one.
    pub fn iceberg_target(&self, statement: &Statement) -> Option<String> {
        use Statement::*;
        let name = match statement {
            CreateTable(create) if matches!(create.existing, IfExists::Replace | IfExists::MustReplace) => {
                &create.table
            }
            Insert(insert) => &insert.table,
            Merge(merge) => &merge.table,
            Update { table, .. } | Delete { table, .. } | Truncate { table, .. } | AlterTable { table, .. } => table,
            DropTable { table, .. } | DescribeTable { table, .. } | ShowProperties { table, .. } => table,
            ShowCreateTable { table } | ShowPartitions { table } | Convert { table, .. } => table,
            _ => return None,
        };
        if let Found::Iceberg { key } = self.lab.catalog.find(name).ok()? { Some(key) } else { None }
    }

    pub fn execute_on_iceberg(&mut self, key: &str, statement: &Statement) -> Result<Option<RecordBatch>> {
        if let Statement::DropTable { purge, .. } = statement {
            return self.drop_iceberg(key, *purge).map(|()| None);
        }
        if let Some(write) = self.stage_on_iceberg(key, statement).map_err(without_delta_class)? {
            return self.commit_on_iceberg(key, write).map(|()| None);
        }
        let mut table = self.open_iceberg(key)?;
        let mut next = table.metadata.clone();
        match statement {
            Statement::DescribeTable { extended, .. } => return describe(key, &table, *extended).map(Some),
            Statement::ShowProperties { key: wanted, .. } => {
                let shown =
                    next.properties.iter().filter(|(key, _)| wanted.as_ref().is_none_or(|wanted| wanted == *key));
                return rows::texts(&["key", "value"], shown.map(|pair| json!(pair))).map(Some);
            }
            Statement::AlterTable { change: Alteration::SetProperties(typed), .. } => {
                next.set_properties(&mut self.lab.env, typed)?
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
            table.publish(&mut self.lab.env, next)?;
            self.point_to(key, &table);
            self.summarize("A new metadata file, and no new snapshot.");
        }
        Ok(None)
    }

    fn open_iceberg(&self, key: &str) -> Result<Table> {
        self.trace.get().table = Some(root(System::Iceberg, key));
        self.lab.iceberg_table(key)
    }

    fn point_to(&mut self, key: &str, table: &Table) {
        self.lab.catalog.entries.insert(key.to_owned(), Entry::Iceberg { metadata_file: table.metadata_file.clone() });
    }

    pub fn create_iceberg(&mut self, statement: &CreateTable, site: &Site) -> Result<()> {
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
        let (new, rows) = describe_new(&self.reader(), statement, site).map_err(without_delta_class)?;
        if new.schema.fields.is_empty() {
            return Err(Error::new("LAB_SCHEMA_NOT_PROVIDED", "An Iceberg table needs its columns, or AS SELECT."));
        }
        for folder in ["metadata/_", "data/_"] {
            check_free_for_file(&self.lab.env.store, &path::join(&site.location.path, folder))?;
        }
        // Iceberg's files name each other by whole URIs.
        let typed = statement.location.as_deref().and_then(|typed| Some(typed.split_once("://")?.0));
        let scheme = typed.filter(|it| *it != "file").or(site.location.on_s3.then_some("s3a"));
        let place = &site.location.path;
        let uri = scheme.map(|scheme| format!("{scheme}:/{place}")).filter(|uri| path::normalize(uri) == **place);

        let env = &mut self.lab.env;
        let mut table = Table::new(env, uri.unwrap_or(place.to_string()), &new.schema)?;
        table.metadata.set_properties(env, &statement.properties)?;
        table.metadata.properties.extend(new.description.map(|comment| (COMMENT.to_owned(), comment)));
        match rows {
            Some(rows) => {
                let added = table.write(env, &self::writes::widen(&table, &rows)?)?;
                Write::stage(env, &table, Change::Append, added)?.commit(env, &mut table)?;
            }
            None => table.publish(env, table.metadata.clone())?,
        }
        self.point_to(key, &table);
        self.trace.get().table = Some(root(System::Iceberg, key));
        self.summarize(writes::describe_current(&table));
        Ok(())
    }

    fn drop_iceberg(&mut self, key: &str, purge: bool) -> Result<()> {
        if purge {
            let Table { metadata_file, metadata, .. } = self.open_iceberg(key)?;
            metadata.check_may_delete()?;
            let reach = Reach::of(&self.lab.env.store, &metadata_file, &metadata);
            iceberg::delete(&mut self.lab.env, reach.files.keys(), "DROP TABLE");
        } else {
            self.summarize("Only its name went. Iceberg deletes a table's files if you add PURGE.");
        }
        self.lab.catalog.entries.remove(key);
        Ok(())
    }
}

fn describe(key: &str, table: &Table, extended: bool) -> Result<RecordBatch> {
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
