//! Common goals, each as a form that writes the SQL.

use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Field {
    Table,
    Number,
    /// SQL, which goes in as it is.
    Condition,
    /// Text, which goes in between quotes.
    Words,
}

/// In `label` and `query`, `{0}` stands for the first field's value. `{is_table}` picks that table's rows of a `lab.*` view.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pattern {
    pub name: &'static str,
    /// Each with its label and an example.
    pub fields: &'static [(Field, &'static str, &'static str)],
    label: &'static str,
    query: &'static str,
}

const TABLE: (Field, &str, &str) = (Field::Table, "Table", "orders");
const VERSION: (Field, &str, &str) = (Field::Number, "Version", "1");

pub const PATTERNS: [Pattern; 12] = [
    Pattern {
        name: "A table exists",
        fields: &[TABLE],
        label: "The table `{0}` exists",
        query: "SELECT count(*) > 0 FROM lab.tables WHERE {is_table}",
    },
    Pattern {
        name: "A table has so many rows",
        fields: &[TABLE, (Field::Number, "Rows", "3")],
        label: "The number of rows in `{0}` is {1}",
        query: "SELECT count(*) = {1}, concat('Rows found: ', count(*), '.') FROM {0}",
    },
    Pattern {
        name: "Some row meets a condition",
        fields: &[TABLE, (Field::Condition, "Condition", "id = 2 AND qty = 5")],
        label: "`{0}` has a row where `{1}`",
        query: "SELECT count(*) > 0, concat('Such rows: ', count(*), '.') FROM {0} WHERE {1}",
    },
    Pattern {
        name: "No row meets a condition",
        fields: &[TABLE, (Field::Condition, "Condition", "id = 2")],
        label: "`{0}` has no row where `{1}`",
        query: "SELECT count(*) = 0, concat('Such rows: ', count(*), '.') FROM {0} WHERE {1}",
    },
    Pattern {
        name: "The latest version came from an operation",
        fields: &[TABLE, (Field::Words, "Operation", "RESTORE")],
        label: "The latest version of `{0}` came from {1}",
        query: "SELECT upper(operation) = upper('{1}'), concat('It came from ', operation, '.')\n\
                FROM lab.versions WHERE {is_table} ORDER BY version DESC LIMIT 1",
    },
    Pattern {
        name: "A table has at most so many live files",
        fields: &[TABLE, (Field::Number, "Files", "1")],
        label: "The number of live files in `{0}` is at most {1}",
        query: "SELECT count(*) BETWEEN 1 AND {1}, concat('Live files: ', count(*), '.')\n\
                FROM lab.files WHERE {is_table} AND kind = 'data' AND state = 'live'",
    },
    Pattern {
        name: "VACUUM has left no removed file",
        fields: &[TABLE],
        label: "VACUUM has deleted the old files of `{0}`",
        query: "SELECT count_if(state = 'deleted') > 0 AND count_if(state = 'removed' AND stored) = 0,\n  \
                concat('Removed, but still stored: ', count_if(state = 'removed' AND stored), '.')\n\
                FROM lab.files WHERE {is_table} AND kind = 'data'",
    },
    Pattern {
        name: "A version can still be read",
        fields: &[TABLE, VERSION],
        label: "Version {1} of `{0}` can be read",
        query: "SELECT readable, why FROM lab.versions WHERE {is_table} AND version = {1}",
    },
    Pattern {
        name: "A table property has a value",
        fields: &[TABLE, (Field::Words, "Property", "delta.appendOnly"), (Field::Words, "Value", "true")],
        label: "`{0}` has `{1}` set to `{2}`",
        query: "SELECT lower(try_element_at(properties, '{1}')) = lower('{2}') FROM lab.tables WHERE {is_table}",
    },
    Pattern {
        name: "The learner read an old version",
        fields: &[TABLE, VERSION],
        label: "You read version {1} of `{0}`",
        query: "SELECT count(*) > 0 FROM lab.runs\n\
                WHERE this_step AND error_class IS NULL AND {is_table} AND array_contains(versions_read, {1})",
    },
    Pattern {
        name: "The learner ran a kind of statement",
        fields: &[(Field::Words, "Kind", "DESCRIBE HISTORY")],
        label: "You ran `{0}`",
        query: "SELECT count(*) > 0 FROM lab.runs\n\
                WHERE this_step AND error_class IS NULL AND upper(kind) = upper('{0}')",
    },
    Pattern {
        name: "The learner met an error",
        fields: &[(Field::Words, "End of the error's class", "RETENTION_PERIOD_TOO_SHORT")],
        label: "You met the error `{0}`",
        query: "SELECT count(*) > 0 FROM lab.runs WHERE this_step AND endswith(error_class, upper('{0}'))",
    },
];

impl Pattern {
    /// The goal's label and its query.
    pub fn fill(&self, values: &[String]) -> Result<(String, String)> {
        let (mut shown, mut in_sql) = (Vec::new(), Vec::new());
        for (at, (field, name, _)) in self.fields.iter().enumerate() {
            let value = values.get(at).map_or("", |value| value.trim()).replace(['\n', '\r'], " ");
            let invalid = |wanted: &str| Err(Error::new("LAB_INVALID_GOAL", format!("\"{name}\" {wanted}.")));
            in_sql.push(match field {
                _ if value.is_empty() => return invalid("needs a value"),
                Field::Table if !is_table_name(&value) => return invalid("takes a name such as orders or shop.orders"),
                Field::Number if value.parse::<u32>().is_err() => return invalid("takes a whole number"),
                Field::Table => value.to_lowercase(),
                Field::Words => value.replace('\\', r"\\").replace('\'', r"\'"),
                Field::Number | Field::Condition => value.clone(),
            });
            shown.push(value.replace('`', ""));
        }
        let query = self.query.replace("{is_table}", &is_table(in_sql.first().map_or("", String::as_str)));
        Ok((substitute(self.label, &shown), substitute(&query, &in_sql)))
    }
}

fn is_table_name(name: &str) -> bool {
    let is_part = |part: &str| !part.is_empty() && part.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
    name.split('.').count() <= 3 && name.split('.').all(is_part)
}

/// The views give a table the shortest name that reaches it from the current database, which a learner may change.
fn is_table(name: &str) -> String {
    match name.split('.').collect::<Vec<_>>()[..] {
        [_, _] => format!("'{name}' IN (table_name, concat(current_database(), '.', table_name))"),
        [catalog, database, table] => {
            let catalog = if catalog == "hive_metastore" { "spark_catalog" } else { catalog };
            format!(
                "'{catalog}.{database}.{table}' IN (table_name, concat(current_catalog(), '.', table_name),\n  \
                 concat(current_catalog(), '.', current_database(), '.', table_name))"
            )
        }
        _ => format!("table_name = '{name}'"),
    }
}

/// In one pass, so that braces in a value stay as they are.
fn substitute(pattern: &str, values: &[String]) -> String {
    let parts = pattern.split(['{', '}']).enumerate().map(|(at, part)| match part.parse::<usize>() {
        Ok(field) if at % 2 == 1 => values.get(field).map_or("", String::as_str),
        _ => part,
    });
    parts.collect()
}
