//! What a table is, apart from its files: the schema, the partitioning and the properties.

pub(crate) mod compatibility;
pub(crate) mod indexed_columns;
pub mod interval;
pub mod properties;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

pub use super::{
    features::{clustering, column_mapping, protocol},
    transaction::definition as update,
};
pub use crate::columnar::schema;
use crate::{
    Error, Result,
    columnar::{Schema, schema::or_default},
    time::Millis,
};

pub type Properties = IndexMap<String, String>;

/// The `metaData` action. Each one replaces the last whole, which is why RESTORE takes back the properties too.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Metadata {
    #[serde(default, deserialize_with = "or_default")]
    pub id: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    #[serde(default, deserialize_with = "or_default")]
    pub format: Format,
    #[serde(default, deserialize_with = "or_default")]
    pub schema_string: String,
    #[serde(default, deserialize_with = "or_default")]
    pub partition_columns: Vec<String>,
    #[serde(default, deserialize_with = "without_nulls")]
    pub configuration: Properties,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub created_time: Option<Millis>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Format {
    pub provider: String,
    #[serde(default, deserialize_with = "without_nulls")]
    pub options: Properties,
}

impl Default for Format {
    fn default() -> Self {
        Self { provider: "parquet".to_owned(), options: Properties::new() }
    }
}

impl Metadata {
    pub fn schema(&self) -> Result<Schema> {
        if self.schema_string.is_empty() {
            return Ok(Schema::default());
        }
        serde_json::from_str(&self.schema_string)
            .map_err(|error| Error::new("LAB_DAMAGED_LOG", format!("The table's schema cannot be read: {error}.")))
    }

    pub fn set_schema(&mut self, schema: &Schema) -> Result<()> {
        self.schema_string = serde_json::to_string(schema).map_err(Error::internal)?;
        Ok(())
    }

    pub fn is_partition_column(&self, name: &str) -> bool {
        self.partition_columns.iter().any(|column| schema::same_name(column, name))
    }
}

/// A feature's own settings, such as the clustering columns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Domain {
    pub domain: String,
    #[serde(default, deserialize_with = "or_default")]
    pub configuration: String,
    #[serde(default)]
    pub removed: bool,
}

fn without_nulls<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Properties, D::Error> {
    let entries: IndexMap<String, Option<String>> = or_default(from)?;
    Ok(entries.into_iter().filter_map(|(key, value)| Some((key, value?))).collect())
}
