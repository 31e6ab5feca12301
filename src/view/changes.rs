//! The difference between two states of a lab. Applied in order to a new lab, these rebuild it.

use serde::{Deserialize, Serialize};

use crate::time::Millis;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Changes {
    pub format: u32,
    /// Each path that changed, with its new content or `None` if it is gone.
    pub files: Vec<(String, Option<SavedFile>)>,
    /// Each record outside storage that changed (clock, catalog, settings, runs), as JSON or `None` if it is gone.
    pub records: Vec<(String, Option<String>)>,
}

impl Default for Changes {
    fn default() -> Self {
        Self { format: Self::FORMAT, files: Vec::new(), records: Vec::new() }
    }
}

impl Changes {
    pub const FORMAT: u32 = 1;

    /// Takes out up to `most` files and records. No path or key comes twice, so the parts may be applied in any order.
    pub fn split_off(&mut self, most: usize) -> Self {
        let files = self.files.split_off(self.files.len().saturating_sub(most));
        let records = self.records.split_off(self.records.len().saturating_sub(most - files.len()));
        Self { format: self.format, files, records }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedFile {
    pub modified: Millis,
    pub size: u64,
    /// `None` for a stand-in, which has a size and no bytes.
    #[serde(with = "serde_bytes")]
    pub bytes: Option<Vec<u8>>,
}
