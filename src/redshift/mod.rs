//! A model of how Amazon Redshift stores a table, and of what its VACUUM does about it.
//!
//! ```text
//!   sorted region                          unsorted region
//!   │ 1 2 3 4 │ 5 × × 8 │ 9 10 11 12 │     │ 2 6 11 13 │ 4     │
//!     1–4       5–8       9–12               2–13        4–4        each block's zone map
//! ```
//!
//! A DELETE only marks rows, and new rows go at the end, where blocks span wide ranges that no filter can skip. VACUUM
//! sorts them in and drops the marked ones. It deletes no history, since there is none.
//!
//! The real thing has a chain of 1 MB blocks for each column on each slice. Here a block holds a few whole rows, and
//! there is one slice. It knows no SQL.

mod order;
mod saved;
pub mod settings;
mod table;
pub mod vacuum;
pub mod zones;

use std::sync::Arc;

use imbl::{OrdMap, OrdSet};
use serde::{Deserialize, Serialize};

pub use self::{
    order::SortKey,
    table::{Block, Table},
};
use crate::{Error, Result, words};

pub const DATABASE: &str = "dev";
const PUBLIC: &str = "public";
pub const MAX_TABLES: usize = 50;
#[deprecated = "use MAX_TABLES"]
pub const MOST_TABLES: usize = MAX_TABLES;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cluster {
    pub schemas: OrdSet<String>,
    /// The schema of a name that gives none.
    pub search_path: String,
    pub last_table_id: u32,
    /// By `schema.table`. Each is saved by itself.
    #[serde(skip)]
    pub tables: OrdMap<String, Arc<Table>>,
}

impl Default for Cluster {
    fn default() -> Self {
        let schemas = OrdSet::unit(PUBLIC.to_owned());
        Self { schemas, search_path: PUBLIC.to_owned(), last_table_id: 100_000, tables: OrdMap::new() }
    }
}

impl Cluster {
    pub fn schema(&self, typed: &str) -> Result<String> {
        let name = typed.to_lowercase();
        if !self.schemas.contains(&name) {
            return Err(Error::new("SCHEMA_NOT_FOUND", format!("The Redshift model has no schema {name}."))
                .help(format!("CREATE SCHEMA {name} makes it.")));
        }
        Ok(name)
    }

    /// `schema.table`, whether or not the table exists.
    pub fn key(&self, parts: &[String]) -> Result<String> {
        let (schema, table) = match parts {
            [table] => (&self.search_path, table),
            [schema, table] => (schema, table),
            [database, schema, table] if database.eq_ignore_ascii_case(DATABASE) => (schema, table),
            _ => return Err(Error::unsupported(format!("a Redshift database other than {DATABASE}"))),
        };
        Ok(format!("{}.{}", self.schema(schema)?, table.to_lowercase()))
    }

    pub fn table(&self, key: &str) -> Result<&Arc<Table>> {
        self.tables.get(key).ok_or_else(|| {
            let known: Vec<&str> = self.tables.keys().map(|key| self.short_name(key)).collect();
            let known = if known.is_empty() { "none".to_owned() } else { words::list(&known, 8) };
            Error::new("TABLE_OR_VIEW_NOT_FOUND", format!("The Redshift model has no table {}.", self.short_name(key)))
                .help(format!("It has {known}. Delta and Iceberg tables are reached after %use spark."))
        })
    }

    pub fn short_name<'a>(&self, key: &'a str) -> &'a str {
        key.split_once('.').filter(|(schema, _)| *schema == self.search_path).map_or(key, |(_, table)| table)
    }
}
