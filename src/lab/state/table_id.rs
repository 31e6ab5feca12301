//! Which table, in which system.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

const ICEBERG: &str = "iceberg:";
const REDSHIFT: &str = "redshift:";

/// The page and saved work know it as text: a Delta table's folder, or a system's prefix and a key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum TableId {
    /// By its folder.
    Delta(Arc<str>),
    /// By its key in the catalog.
    Iceberg(String),
    /// By its key in the cluster.
    Redshift(String),
}

impl TableId {
    pub fn parse(text: &str) -> Self {
        match (text.strip_prefix(ICEBERG), text.strip_prefix(REDSHIFT)) {
            (Some(key), _) => Self::Iceberg(key.to_owned()),
            (_, Some(key)) => Self::Redshift(key.to_owned()),
            _ => Self::Delta(text.into()),
        }
    }
}

impl From<String> for TableId {
    fn from(text: String) -> Self {
        Self::parse(&text)
    }
}

impl From<TableId> for String {
    fn from(table: TableId) -> Self {
        match table {
            TableId::Delta(root) => root.to_string(),
            TableId::Iceberg(key) => format!("{ICEBERG}{key}"),
            TableId::Redshift(key) => format!("{REDSHIFT}{key}"),
        }
    }
}
