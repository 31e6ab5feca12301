//! In-commit timestamps. A commit states its own time, which then does not depend on its file's.

use super::{Feature, Support, feature};
use crate::{
    delta::metadata::{
        Metadata,
        properties::{ENABLEMENT_TIMESTAMP, ENABLEMENT_VERSION, IN_COMMIT_TIMESTAMPS},
    },
    time::Millis,
};

pub(super) const FEATURE: Feature = Feature {
    is_used: |metadata, _| metadata.in_commit_timestamps(),
    ..feature("inCommitTimestamp", 1, 7, Support::Write)
};

impl Metadata {
    pub fn in_commit_timestamps(&self) -> bool {
        self.is_on(IN_COMMIT_TIMESTAMPS)
    }
}

/// If older commits did not state their time, the table records where that began. `version` replaces `before`.
pub fn record_enablement(metadata: &mut Metadata, before: &Metadata, version: u64, time: Millis) {
    for (key, now) in [(ENABLEMENT_VERSION, version.to_string()), (ENABLEMENT_TIMESTAMP, time.to_string())] {
        // REPLACE and CLONE start their properties afresh, and the older commits are still in the log.
        let began = if before.in_commit_timestamps() { before.property(key).map(str::to_owned) } else { Some(now) };
        metadata.configuration.extend(began.map(|began| (key.to_owned(), began)));
    }
}

/// The version that switched them on, and its time, if the table began without them.
pub fn enablement(metadata: &Metadata) -> Option<(u64, Millis)> {
    let version = metadata.property(ENABLEMENT_VERSION).filter(|_| metadata.in_commit_timestamps())?;
    Some((version.parse().ok()?, metadata.number(ENABLEMENT_TIMESTAMP)?))
}
