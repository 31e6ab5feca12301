//! Deletion vectors. Rather than rewrite a file to delete a row, a commit can attach the set of row numbers that
//! readers must pass over. The rows themselves stay in the file until something rewrites it.
//!
//! ```text
//! deletion_vector_UUID.bin:  1 │ size │ magic, bitmap │ CRC-32 │ size │ …      one entry a data file
//! ```

use roaring::RoaringTreemap;

pub use crate::delta::log::{actions::DeletionVector, stand_ins::write_stand_ins};
use crate::{
    Error, Result,
    delta::log::{self, actions::vector_file},
    env::Env,
    storage::{File, Store, reading},
};

const FORMAT_VERSION: u8 = 1;
const MAGIC: u32 = 1_681_511_377;

impl DeletionVector {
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

fn decode(data: &[u8]) -> Option<RoaringTreemap> {
    let (magic, bitmap) = data.split_first_chunk()?;
    RoaringTreemap::deserialize_from(bitmap).ok().filter(|_| u32::from_le_bytes(*magic) == MAGIC)
}

fn damaged(place: &str) -> Error {
    Error::new("DELTA_DELETION_VECTOR_CHECKSUM_MISMATCH", format!("The deletion vector in {place} is damaged."))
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
    env.store.put(&vector_file(root, &prefix, uuid), File::new(bytes, env.now));
    Ok(vectors)
}
