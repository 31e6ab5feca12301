//! Actions: the lines of a commit file, and the rows of a checkpoint. An UPDATE of one row commits three:
//!
//! ```text
//! {"commitInfo": {"operation": "UPDATE", …}}               for people; the table's state ignores it
//! {"remove": {"path": "a.parquet", "deletionTimestamp": …}}
//! {"add": {"path": "b.parquet", "stats": …}}
//! ```
//!
//! No action names a row. The log knows only whole files.

use std::sync::Arc;

use indexmap::IndexMap;
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, value::RawValue};
use uuid::Uuid;

use crate::{
    Error, Result,
    delta::{features::protocol::Protocol, metadata::Metadata},
    storage::{Store, path},
    time::Millis,
};
pub use crate::{columnar::schema::or_default, delta::metadata::Domain};

pub type PartitionValues = IndexMap<String, Option<String>>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Action {
    CommitInfo(Arc<CommitInfo>),
    Protocol(Arc<Protocol>),
    #[serde(rename = "metaData")]
    Metadata(Arc<Metadata>),
    Add(Arc<Add>),
    Remove(Arc<Remove>),
    Cdc(Arc<ChangeFile>),
    Txn(Arc<AppTransaction>),
    DomainMetadata(Arc<Domain>),
    /// In a V2 checkpoint, a file that holds some of its adds and removes.
    Sidecar(Sidecar),
}

impl Action {
    pub fn as_add(&self) -> Option<&Arc<Add>> {
        if let Self::Add(add) = self { Some(add) } else { None }
    }

    pub fn as_remove(&self) -> Option<&Arc<Remove>> {
        if let Self::Remove(remove) = self { Some(remove) } else { None }
    }

    pub fn as_commit_info(&self) -> Option<&Arc<CommitInfo>> {
        if let Self::CommitInfo(info) = self { Some(info) } else { None }
    }
}

/// A data file joins the table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Add {
    /// A URI, relative to the table's folder unless the file is borrowed.
    pub path: String,
    #[serde(default, deserialize_with = "or_default")]
    pub partition_values: PartitionValues,
    #[serde(default)]
    pub size: u64,
    #[serde(default)]
    pub modification_time: Millis,
    /// False when rows only moved between files.
    #[serde(default)]
    pub data_change: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stats: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tags: Option<IndexMap<String, Option<String>>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deletion_vector: Option<DeletionVector>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub clustering_provider: Option<String>,
}

/// A data file leaves the table, though not storage. It is also called a tombstone.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Remove {
    pub path: String,
    /// Retention counts from here.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deletion_timestamp: Option<Millis>,
    #[serde(default)]
    pub data_change: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub extended_file_metadata: Option<bool>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub partition_values: Option<PartitionValues>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub size: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deletion_vector: Option<DeletionVector>,
}

/// A file of the change data feed. Only its own commit names it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ChangeFile {
    pub path: String,
    #[serde(default, deserialize_with = "or_default")]
    pub partition_values: PartitionValues,
    #[serde(default)]
    pub size: u64,
    #[serde(default)]
    pub data_change: bool,
}

/// How far a streaming writer has got.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AppTransaction {
    pub app_id: String,
    pub version: i64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_updated: Option<Millis>,
}

/// The length of a UUID in Z85.
const ENCODED_UUID: usize = 20;

/// Where a file's deletion vector is, and how many rows it hides.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DeletionVector {
    /// `u` for a file in the table's folder, `p` for a file elsewhere, `i` for a bitmap kept in the log.
    pub storage_type: String,
    pub path_or_inline_dv: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub offset: Option<u32>,
    pub size_in_bytes: u32,
    /// The number of deleted rows.
    pub cardinality: u64,
}

impl DeletionVector {
    pub fn id(&self) -> String {
        let offset = self.offset.map(|offset| format!("@{offset}")).unwrap_or_default();
        format!("{}{}{offset}", self.storage_type, self.path_or_inline_dv)
    }

    /// The file that holds it, unless it is inline.
    pub fn path(&self, root: &str) -> Option<String> {
        let text = &self.path_or_inline_dv;
        match self.storage_type.as_str() {
            "p" => Some(locate(root, text)),
            "u" => {
                let (prefix, encoded) = text.split_at_checked(text.len().checked_sub(ENCODED_UUID)?)?;
                Some(vector_file(root, prefix, Uuid::from_slice(&z85::decode(encoded).ok()?).ok()?))
            }
            _ => None,
        }
    }
}

pub(crate) fn vector_file(root: &str, prefix: &str, uuid: Uuid) -> String {
    path::normalize(&format!("{root}/{prefix}/deletion_vector_{uuid}.bin"))
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sidecar {
    pub path: String,
}

/// What `DESCRIBE HISTORY` shows. The protocol lets a writer put any JSON here.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CommitInfo(pub Map<String, Value>);

impl CommitInfo {
    pub fn text(&self, key: &str) -> Option<&str> {
        self.0.get(key)?.as_str()
    }

    pub fn number(&self, key: &str) -> Option<i64> {
        self.0.get(key)?.as_i64()
    }

    pub fn operation(&self) -> &str {
        self.text("operation").unwrap_or_default()
    }
}

impl Add {
    /// The rows in the file, deleted or not.
    pub fn physical_rows(&self) -> Option<u64> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Counted {
            num_records: i64,
        }
        serde_json::from_str::<Counted>(self.stats.as_ref()?).ok()?.num_records.try_into().ok()
    }

    pub fn deleted_rows(&self) -> u64 {
        self.deletion_vector.as_ref().map_or(0, |vector| vector.cardinality)
    }

    /// The rows that a reader sees.
    pub fn rows(&self) -> Option<u64> {
        self.physical_rows().map(|rows| rows.saturating_sub(self.deleted_rows()))
    }

    pub fn tag(&self, name: &str) -> Option<&str> {
        self.tags.as_ref()?.get(name)?.as_deref()
    }

    pub fn tombstone(&self, now: Millis, data_change: bool) -> Remove {
        Remove {
            path: self.path.clone(),
            deletion_timestamp: Some(now),
            data_change,
            extended_file_metadata: Some(true),
            partition_values: Some(self.partition_values.clone()),
            size: Some(self.size),
            deletion_vector: self.deletion_vector.clone(),
        }
    }
}

/// The rows that a reader sees in these files, if the statistics of each give a count that can be right.
pub fn total_rows<'a>(files: impl IntoIterator<Item = &'a Arc<Add>>) -> Option<u64> {
    let total = files.into_iter().try_fold(0i64, |total, file| total.checked_add_unsigned(file.rows()?));
    total.map(i64::unsigned_abs)
}

/// Where an action's `path` points.
pub fn locate(root: &str, uri: &str) -> String {
    // Nearly every path is plain and relative, and a commit can hold many thousands.
    if !uri.starts_with(['/', '.'])
        && !uri.ends_with('/')
        && !uri.as_bytes().windows(2).any(|pair| matches!(pair, [b'%' | b':', _] | [b'/', b'/' | b'.']))
        && !uri.is_empty()
    {
        return path::join(root, uri);
    }
    let decoded = percent_decode_str(uri).decode_utf8_lossy();
    if path::is_absolute(uri) { path::normalize(&decoded) } else { path::normalize(&path::join(root, &decoded)) }
}

/// A path as an action spells it.
pub fn to_uri(path: &str) -> String {
    const RESERVED: &AsciiSet = &CONTROLS
        .add(b' ')
        .add(b'"')
        .add(b'#')
        .add(b'%')
        .add(b'<')
        .add(b'>')
        .add(b'?')
        .add(b'[')
        .add(b'\\')
        .add(b']')
        .add(b'^')
        .add(b'`')
        .add(b'{')
        .add(b'|')
        .add(b'}');
    utf8_percent_encode(path, RESERVED).to_string()
}

/// The actions on one line. The protocol asks readers to pass over kinds that they do not know.
pub fn parse_line(line: &str) -> serde_json::Result<Vec<Action>> {
    let mut actions = Vec::new();
    for (kind, body) in serde_json::from_str::<IndexMap<String, Option<&RawValue>>>(line)? {
        let Some(body) = body.map(RawValue::get) else { continue };
        actions.push(match kind.as_str() {
            "commitInfo" => Action::CommitInfo(serde_json::from_str(body).unwrap_or_default()),
            "protocol" => Action::Protocol(serde_json::from_str(body)?),
            "metaData" => Action::Metadata(serde_json::from_str(body)?),
            "add" => Action::Add(Arc::new(parse_add(body)?)),
            "remove" => Action::Remove(serde_json::from_str(body)?),
            "cdc" => Action::Cdc(serde_json::from_str(body)?),
            "txn" => Action::Txn(serde_json::from_str(body)?),
            "domainMetadata" => Action::DomainMetadata(serde_json::from_str(body)?),
            "sidecar" => Action::Sidecar(serde_json::from_str(body)?),
            _ => continue,
        });
    }
    if !actions.iter().all(has_numbers_in_range) {
        return Err(serde::de::Error::custom("a size, an offset or a count is larger than the protocol allows"));
    }
    Ok(actions)
}

/// The protocol's numbers are signed, so a larger one would fit no checkpoint.
fn has_numbers_in_range(action: &Action) -> bool {
    let (size, vector) = match action {
        Action::Add(add) => (add.size, add.deletion_vector.as_ref()),
        Action::Remove(remove) => (remove.size.unwrap_or(0), remove.deletion_vector.as_ref()),
        Action::Cdc(file) => (file.size, None),
        _ => return true,
    };
    i64::try_from(size).is_ok()
        && vector.is_none_or(|it| {
            i32::try_from(it.size_in_bytes.max(it.offset.unwrap_or(0))).is_ok() && i64::try_from(it.cardinality).is_ok()
        })
}

/// A checkpoint may hold a file's statistics as a struct in place of the usual text.
fn parse_add(body: &str) -> serde_json::Result<Add> {
    #[derive(Deserialize)]
    struct Parsed {
        stats_parsed: Option<Box<RawValue>>,
    }
    let mut add: Add = serde_json::from_str(body)?;
    if add.stats.is_none() {
        add.stats = serde_json::from_str::<Parsed>(body)?.stats_parsed.map(|stats| stats.get().to_owned());
    }
    Ok(add)
}

/// The lines of a JSON log file, with their numbers.
pub fn lines<'a>(store: &'a Store, path: &str) -> Result<Vec<(usize, &'a str)>> {
    let bytes = store.get(path).and_then(|file| file.bytes.as_ref()).ok_or_else(|| damaged(path, "it is missing"))?;
    let text = str::from_utf8(bytes).map_err(|_| damaged(path, "it is not UTF-8 text"))?;
    let numbered = (1..).zip(text.trim_start_matches('\u{feff}').lines());
    Ok(numbered.filter(|(_, line)| !line.trim().is_empty()).collect())
}

pub fn read(store: &Store, path: &str) -> Result<Vec<Action>> {
    let mut actions = Vec::new();
    for (number, line) in lines(store, path)? {
        let parsed =
            parse_line(line).map_err(|error| damaged(path, format!("line {number} is not an action ({error})")));
        actions.extend(parsed?);
    }
    Ok(actions)
}

pub fn read_commit_info(store: &Store, root: &str, version: u64) -> Result<Arc<CommitInfo>> {
    let commit = read(store, &super::commit_file(root, version))?;
    Ok(commit.iter().find_map(Action::as_commit_info).cloned().unwrap_or_default())
}

pub fn encode(actions: &[Action]) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    for action in actions {
        serde_json::to_writer(&mut bytes, action).map_err(Error::internal)?;
        bytes.push(b'\n');
    }
    Ok(bytes)
}

pub fn damaged(path: &str, cause: impl std::fmt::Display) -> Error {
    Error::new("LAB_DAMAGED_LOG", format!("The log file {path} cannot be read: {cause}."))
        .help("Delta needs every file of the log exactly as it was written. Put back a good copy of this one.")
}
