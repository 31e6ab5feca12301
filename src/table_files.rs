//! What a file is to its table. The engine records it, and the page draws it.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FileKind {
    Data,
    DeletionVector,
    ChangeData,
    Log,
    /// This and the next two are Iceberg's.
    Metadata,
    ManifestList,
    Manifest,
    Other,
}

/// From the version that added a file up to, and without, the version that removed it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct VersionSpan {
    pub added: u64,
    pub removed: Option<u64>,
}

impl VersionSpan {
    pub fn contains(&self, version: u64) -> bool {
        self.added <= version && self.removed.is_none_or(|removed| version < removed)
    }
}
