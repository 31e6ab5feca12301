//! Deletion vectors. Rather than rewrite a file to delete a row, a commit can attach the set of row numbers that
//! readers must pass over. The rows themselves stay in the file until something rewrites it.
//!
//! ```text
//! deletion_vector_UUID.bin:  1 │ size │ magic, bitmap │ CRC-32 │ size │ …      one entry a data file
//! ```

use roaring::RoaringTreemap;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::{
    Error, Result,
    delta::log::{self, actions::locate},
    env::Env,
    storage::{File, Store, path, reading},
};

const FORMAT_VERSION: u8 = 1;
const MAGIC: u32 = 1_681_511_377;
/// The length of a UUID in Z85.
const ENCODED_UUID: usize = 20;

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
                Some(file_path(root, prefix, Uuid::from_slice(&z85::decode(encoded).ok()?).ok()?))
            }
            _ => None,
        }
    }

    pub fn read(&self, store: &Store, root: &str) -> Result<RoaringTreemap> {
        let size = self.size_in_bytes as usize;
        let Some(path) = self.path(root) else {
            let inline = z85::decode(&self.path_or_inline_dv).ok();
            return inline.and_then(|bytes| decode(bytes.get(..size)?)).ok_or_else(|| damaged(&log::folder(root)));
        };
        let bytes = reading::content(store, &path)?;
        let entry = bytes.get(self.offset.unwrap_or(0) as usize..).and_then(read_entry);
        entry.map(|(bitmap, _)| bitmap).ok_or_else(|| damaged(&path))
    }
}

/// The entry at the start of `bytes`, and what follows it.
fn read_entry(bytes: &[u8]) -> Option<(RoaringTreemap, &[u8])> {
    let (length, rest) = bytes.split_first_chunk()?;
    let (data, rest) = rest.split_at_checked(u32::from_be_bytes(*length) as usize)?;
    let (checksum, rest) = rest.split_first_chunk()?;
    (u32::from_be_bytes(*checksum) == crc32fast::hash(data)).then_some((decode(data)?, rest))
}

/// Every vector in a file, up to the first that is damaged.
pub fn read_file(bytes: &[u8]) -> Vec<RoaringTreemap> {
    let entries = std::iter::successors(bytes.get(1..).and_then(read_entry), |(_, rest)| read_entry(rest));
    entries.map(|(bitmap, _)| bitmap).collect()
}

fn file_path(root: &str, prefix: &str, uuid: Uuid) -> String {
    path::normalize(&format!("{root}/{prefix}/deletion_vector_{uuid}.bin"))
}

fn decode(data: &[u8]) -> Option<RoaringTreemap> {
    let (magic, bitmap) = data.split_first_chunk()?;
    RoaringTreemap::deserialize_from(bitmap).ok().filter(|_| u32::from_le_bytes(*magic) == MAGIC)
}

fn damaged(place: &str) -> Error {
    Error::new("DELTA_DELETION_VECTOR_CHECKSUM_MISMATCH", format!("The deletion vector in {place} is damaged."))
}

/// Stores a stand-in for vectors of which only the number of rows is known.
pub fn write_stand_ins(env: &mut Env, root: &str, cardinalities: &[u64]) -> Vec<DeletionVector> {
    let uuid = env.ids.uuid();
    let mut size = 1u32;
    let vector = |&cardinality: &u64| {
        // A sparse bitmap takes two bytes a row.
        let size_in_bytes = 32 + 2 * cardinality.min(1 << 20) as u32;
        let offset = Some(size);
        size = size.saturating_add(size_in_bytes + 8).min(i32::MAX.unsigned_abs());
        DeletionVector {
            storage_type: "u".to_owned(),
            path_or_inline_dv: z85::encode(uuid.as_bytes()),
            offset,
            size_in_bytes,
            cardinality,
        }
    };
    let vectors: Vec<_> = cardinalities.iter().map(vector).collect();
    if !vectors.is_empty() {
        env.store.put(&file_path(root, "", uuid), File::stand_in(size.into(), env.now));
    }
    vectors
}

/// Stores the vectors of one operation in one file.
pub fn write(
    env: &mut Env,
    root: &str,
    prefix_length: Option<usize>,
    bitmaps: &[&RoaringTreemap],
) -> Result<Vec<DeletionVector>> {
    if bitmaps.is_empty() {
        return Ok(Vec::new());
    }
    let prefix = prefix_length.map(|length| env.ids.prefix(length)).unwrap_or_default();
    let uuid = env.ids.uuid();
    let mut bytes = vec![FORMAT_VERSION];
    let mut vectors = Vec::new();
    for bitmap in bitmaps {
        let mut data = MAGIC.to_le_bytes().to_vec();
        bitmap.serialize_into(&mut data).map_err(Error::internal)?;
        vectors.push(DeletionVector {
            storage_type: "u".to_owned(),
            path_or_inline_dv: format!("{prefix}{}", z85::encode(uuid.as_bytes())),
            offset: Some(bytes.len() as u32),
            size_in_bytes: data.len() as u32,
            cardinality: bitmap.len(),
        });
        bytes.extend((data.len() as u32).to_be_bytes());
        bytes.extend(&data);
        bytes.extend(crc32fast::hash(&data).to_be_bytes());
    }
    env.store.put(&file_path(root, &prefix, uuid), File::new(bytes, env.now));
    Ok(vectors)
}
