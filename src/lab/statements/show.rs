//! SHOW, and DESCRIBE DATABASE.

use std::collections::{BTreeMap, BTreeSet};

use arrow::{array::RecordBatch, datatypes::DataType};
use serde_json::json;

use super::describe::type_text;
use crate::{
    Error, Result,
    columnar::schema::{Field, key},
    delta::{Snapshot, data::partition},
    lab::{
        catalog::{self, Entry, Found},
        rows,
        work::Work,
    },
    sql::statement::{Name, Statement},
    words,
};

/// A table's properties and its protocol, in order.
pub fn all_properties(snapshot: &Snapshot) -> BTreeMap<String, String> {
    let clustering = snapshot.clustering_columns();
    let clustering = (!clustering.is_empty()).then(|| ("clusteringColumns".to_owned(), json!(clustering).to_string()));
    snapshot
        .metadata
        .configuration
        .clone()
        .into_iter()
        .chain(snapshot.protocol.as_properties())
        .chain(clustering)
        .collect()
}

/// SHOW's patterns have `*` for any text and `|` between choices.
fn fits(pattern: Option<&String>, name: &str) -> bool {
    let fits_one = |choice: &str| {
        let mut pieces = choice.trim().split('*');
        let Some(mut rest) = pieces.next().and_then(|first| name.strip_prefix(first)) else { return false };
        let Some(last) = pieces.next_back() else { return rest.is_empty() };
        pieces.all(|piece| rest.split_once(piece).map(|(_, after)| rest = after).is_some()) && rest.ends_with(last)
    };
    pattern.is_none_or(|pattern| pattern.to_lowercase().split('|').any(fits_one))
}

impl Work {
    /// Gives `None` for a statement that is not a listing.
    pub(super) fn show(&mut self, statement: &Statement) -> Result<Option<RecordBatch>> {
        let catalog = &self.lab.catalog;
        Ok(Some(match statement {
            Statement::ShowTables { database, pattern } => {
                self.show_entries(database.as_ref(), pattern.as_ref(), false)?
            }
            Statement::ShowViews { database, pattern } => {
                self.show_entries(database.as_ref(), pattern.as_ref(), true)?
            }
            Statement::ShowCatalogs { pattern } => rows::texts(
                &["catalog"],
                catalog.catalogs().into_iter().filter(|name| fits(pattern.as_ref(), name)).map(|name| json!([name])),
            )?,
            Statement::ShowDatabases { catalog: within, pattern } => {
                let within = catalog.require_catalog(
                    &within.as_ref().map_or(catalog.current_catalog.clone(), |name| name.parts.join(".")),
                )?;
                let names = catalog.databases.keys().filter_map(|key| key.strip_prefix(&format!("{within}.")));
                rows::texts(
                    &["namespace"],
                    names.filter(|name| fits(pattern.as_ref(), name)).map(|name| json!([name])),
                )?
            }
            Statement::DescribeDatabase { name } => {
                let (key, database) = catalog.database(&name.parts)?;
                let facts = [
                    json!(["Catalog Name", key.split('.').next()]),
                    json!(["Namespace Name", catalog::last_part(&key)]),
                    json!(["Comment", database.comment.as_deref().unwrap_or_default()]),
                    json!(["Location", database.location.path]),
                ];
                rows::texts(&["info_name", "info_value"], facts)?
            }
            Statement::ShowColumns { table } => {
                rows::texts(&["col_name"], self.columns_of(table)?.names().into_iter().map(|name| json!([name])))?
            }
            Statement::ShowProperties { table, key } => self.show_properties(table, key.as_ref())?,
            Statement::ShowPartitions { table } => self.show_partitions(table)?,
            Statement::ShowCreateTable { table } => self.show_create_table(table)?,
            _ => return Ok(None),
        }))
    }

    fn show_entries(&self, database: Option<&Name>, pattern: Option<&String>, only_views: bool) -> Result<RecordBatch> {
        let catalog = &self.lab.catalog;
        let (database, _) = catalog.database(database.map_or(&[], |name| &name.parts))?;
        let stored = catalog.entries_in(&database).filter(|(_, entry)| !only_views || matches!(entry, Entry::View(_)));
        let stored = stored.map(|(key, _)| (catalog::last_part(&database), catalog::last_part(key), false));
        let all = stored.chain(catalog.temporary_views.keys().map(|name| ("", name.as_str(), true)));
        let columns = [
            ("namespace", DataType::Utf8),
            (if only_views { "viewName" } else { "tableName" }, DataType::Utf8),
            ("isTemporary", DataType::Boolean),
        ];
        rows::build(&columns, all.filter(|(_, name, _)| fits(pattern, name)).map(|row| json!(row)))
    }

    fn show_properties(&self, name: &Name, key: Option<&String>) -> Result<RecordBatch> {
        let properties = all_properties(self.reader().delta_table(name, "SHOW TBLPROPERTIES")?.table.latest()?);
        let shown = match key {
            Some(key) => vec![json!([
                key,
                properties
                    .get(key)
                    .cloned()
                    .unwrap_or_else(|| format!("{} has no property {key}", name.parts.join(".")))
            ])],
            None => properties.iter().map(|pair| json!(pair)).collect(),
        };
        rows::texts(&["key", "value"], shown)
    }

    fn show_partitions(&self, name: &Name) -> Result<RecordBatch> {
        let table = self.reader().delta_table(name, "SHOW PARTITIONS")?.table;
        let snapshot = table.latest()?;
        let fields: Vec<&Field> = partition::columns(&snapshot.metadata, &snapshot.schema)
            .into_iter()
            .map(|at| &snapshot.schema.fields[at])
            .collect();
        if fields.is_empty() {
            return Err(Error::new(
                "DELTA_SHOW_PARTITION_IN_NON_PARTITIONED_TABLE",
                format!("{} is not partitioned.", name.parts.join(".")),
            ));
        }
        self.trace.note("SHOW PARTITIONS may be missing outside Databricks. SELECT DISTINCT on the partition columns works anywhere.");
        let mapping = snapshot.metadata.column_mapping();
        let values = snapshot.state.files.values().map(|file| {
            fields
                .iter()
                .map(|field| file.partition_values.get(mapping.physical_name(field)).cloned().flatten())
                .collect::<Vec<_>>()
        });
        let names: Vec<&str> = fields.iter().map(|field| field.name.as_str()).collect();
        rows::texts(&names, values.collect::<BTreeSet<_>>().into_iter().map(|row| json!(row)))
    }

    fn show_create_table(&self, name: &Name) -> Result<RecordBatch> {
        let reader = self.reader();
        let named = reader.delta_table(name, "SHOW CREATE TABLE")?;
        let snapshot = named.table.latest()?;
        let quote = |text: &str| format!("'{}'", text.replace('\\', "\\\\").replace('\'', "\\'"));
        let identifier = |name: &str| {
            if catalog::check_name(name).is_ok() { name.to_owned() } else { words::backticked(name) }
        };
        let column = |field: &Field| {
            let words = [
                Some(format!("  {} {}", identifier(&field.name), type_text(field))),
                (!field.nullable).then(|| "NOT NULL".to_owned()),
                field.text(key::GENERATION).map(|text| format!("GENERATED ALWAYS AS ({text})")),
                field.text(key::DEFAULT).map(|text| format!("DEFAULT {text}")),
                field.text(key::COMMENT).map(|text| format!("COMMENT {}", quote(text))),
            ];
            words.into_iter().flatten().collect::<Vec<_>>().join(" ")
        };
        let listed =
            |clause: &str, items: Vec<String>| (!items.is_empty()).then(|| format!("{clause} ({})", items.join(", ")));
        let properties = all_properties(snapshot).into_iter().filter(|(key, _)| key != "clusteringColumns");
        let external = matches!(reader.find(name)?, Found::Table { entry, .. } if !entry.managed);
        let lines = [
            Some(format!(
                "CREATE TABLE {} (\n{})",
                named.full_name(),
                snapshot.schema.fields.iter().map(column).collect::<Vec<_>>().join(",\n")
            )),
            Some("USING delta".to_owned()),
            listed("PARTITIONED BY", snapshot.metadata.partition_columns.iter().map(|name| identifier(name)).collect()),
            listed("CLUSTER BY", snapshot.clustering_columns().iter().map(|path| path.join(".")).collect()),
            snapshot.metadata.description.as_ref().map(|text| format!("COMMENT {}", quote(text))),
            external.then(|| format!("LOCATION {}", quote(&snapshot.root))),
            listed(
                "TBLPROPERTIES",
                properties.map(|(key, value)| format!("{} = {}", quote(&key), quote(&value))).collect(),
            ),
        ];
        rows::texts(&["createtab_stmt"], [json!([lines.into_iter().flatten().collect::<Vec<_>>().join("\n")])])
    }
}
