//! The metadata file: the root of the tree. Its names are the specification's.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{Error, Result, time::Millis, words};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Metadata {
    pub format_version: u8,
    pub table_uuid: String,
    pub location: String,
    pub last_sequence_number: i64,
    pub last_updated_ms: Millis,
    last_column_id: u32,
    current_schema_id: u32,
    /// The lab changes no schema, so there is only ever one.
    pub schemas: [Value; 1],
    default_spec_id: u32,
    partition_specs: Value,
    last_partition_id: u32,
    default_sort_order_id: u32,
    sort_orders: Value,
    pub properties: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub current_snapshot_id: Option<i64>,
    refs: Value,
    /// Oldest first.
    pub snapshots: Vec<Snapshot>,
    /// When each snapshot became the current one. Travel by time reads this.
    pub snapshot_log: Vec<SnapshotLogEntry>,
    /// Earlier metadata files, oldest first. Being named here keeps one from being an orphan.
    pub metadata_log: Vec<MetadataLogEntry>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Snapshot {
    pub sequence_number: i64,
    pub snapshot_id: i64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent_snapshot_id: Option<i64>,
    pub timestamp_ms: Millis,
    pub summary: BTreeMap<String, String>,
    pub manifest_list: String,
    pub schema_id: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct SnapshotLogEntry {
    pub timestamp_ms: Millis,
    pub snapshot_id: i64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct MetadataLogEntry {
    pub timestamp_ms: Millis,
    pub metadata_file: String,
}

impl Snapshot {
    pub fn operation(&self) -> &str {
        self.summary.get("operation").map_or("", String::as_str)
    }
}

impl Metadata {
    pub fn new(table_uuid: String, location: String, schema: Value, last_column_id: u32, now: Millis) -> Self {
        Self {
            format_version: 2,
            table_uuid,
            location,
            last_sequence_number: 0,
            last_updated_ms: now,
            last_column_id,
            current_schema_id: 0,
            schemas: [schema],
            default_spec_id: 0,
            partition_specs: json!([{"spec-id": 0, "fields": []}]),
            // Partition fields are numbered from 1000.
            last_partition_id: 999,
            default_sort_order_id: 0,
            sort_orders: json!([{"order-id": 0, "fields": []}]),
            properties: BTreeMap::new(),
            current_snapshot_id: None,
            refs: json!({}),
            snapshots: Vec::new(),
            snapshot_log: Vec::new(),
            metadata_log: Vec::new(),
        }
    }

    pub fn snapshot(&self, id: i64) -> Option<&Snapshot> {
        self.snapshots.iter().rfind(|snapshot| snapshot.snapshot_id == id)
    }

    pub fn current(&self) -> Option<&Snapshot> {
        self.snapshot(self.current_snapshot_id?)
    }

    pub fn make_current(&mut self, snapshot: Snapshot) {
        let Snapshot { snapshot_id, timestamp_ms, sequence_number, .. } = snapshot;
        (self.current_snapshot_id, self.last_sequence_number) = (Some(snapshot_id), sequence_number);
        self.refs = json!({"main": {"snapshot-id": snapshot_id, "type": "branch"}});
        self.snapshot_log.push(SnapshotLogEntry { timestamp_ms, snapshot_id });
        self.snapshots.push(snapshot);
    }

    pub fn as_of_id(&self, id: i64) -> Result<&Snapshot> {
        self.snapshot(id).ok_or_else(|| {
            Error::new("LAB_SNAPSHOT_NOT_FOUND", format!("The table has no snapshot with the id {id}.")).help(
                "Iceberg's VERSION AS OF takes a snapshot_id from the table's snapshots, not a count. An expired \
                 snapshot is gone for good.",
            )
        })
    }

    pub fn as_of_time(&self, instant: Millis) -> Result<&Snapshot> {
        let entry = self.snapshot_log.iter().rfind(|entry| entry.timestamp_ms <= instant).ok_or_else(|| {
            let help = self.snapshot_log.first().map_or("Nothing has been written to it.".to_owned(), |first| {
                format!("Travel by time reaches back to {}.", words::timestamp(first.timestamp_ms))
            });
            let message = format!("The table keeps no snapshot as old as {}.", words::timestamp(instant));
            Error::new("LAB_SNAPSHOT_NOT_FOUND", message).help(help)
        })?;
        self.as_of_id(entry.snapshot_id)
    }
}
