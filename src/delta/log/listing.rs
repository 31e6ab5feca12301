//! Which commits and checkpoints the log holds, and which of them make up a version.

use std::{collections::BTreeMap, ops::RangeInclusive, sync::Arc};

use imbl::OrdMap;

use crate::{
    Error, Result,
    storage::{Store, path},
    time::Millis,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Commit,
    Checksum,
    /// One of this many files.
    Checkpoint {
        parts: u32,
    },
}

/// A log file's version and kind, from its name.
pub fn classify(name: &str) -> Option<(u64, Kind)> {
    let pieces: Vec<&str> = name.split('.').collect();
    let (digits, ending) = pieces.split_first()?;
    // Versions are signed in the protocol, which leaves room to add one.
    let version = digits.parse::<i64>().ok().filter(|_| digits.bytes().all(|byte| byte.is_ascii_digit()))?;
    let kind = match ending {
        ["json"] => Kind::Commit,
        ["crc"] => Kind::Checksum,
        ["checkpoint", "parquet"] | ["checkpoint", _, "parquet" | "json"] => Kind::Checkpoint { parts: 1 },
        ["checkpoint", _, parts, "parquet"] => Kind::Checkpoint { parts: parts.parse().ok()? },
        _ => return None,
    };
    Some((version.unsigned_abs(), kind))
}

#[derive(Clone, Debug, Default)]
pub struct Listing {
    /// Each commit file's modification time.
    pub commits: OrdMap<u64, Millis>,
    /// The files of each checkpoint that has all its parts.
    pub checkpoints: OrdMap<u64, Vec<Arc<str>>>,
}

/// What to replay for one version.
#[derive(Clone, Debug)]
pub struct Segment {
    pub checkpoint: Option<(u64, Vec<Arc<str>>)>,
    pub commits: RangeInclusive<u64>,
}

impl Listing {
    pub fn read(store: &Store, root: &str) -> Self {
        let folder = super::folder(root);
        let mut listing = Self::default();
        let mut parts_found: BTreeMap<(u64, u32), Vec<Arc<str>>> = BTreeMap::new();
        for (path, file) in store.list(&folder) {
            match path::relative(path, &folder).and_then(classify) {
                Some((version, Kind::Commit)) => drop(listing.commits.insert(version, file.modified)),
                // A writer that dies can leave an empty checkpoint, which Delta passes over.
                Some((version, Kind::Checkpoint { parts })) if file.size > 0 => {
                    let found = parts_found.entry((version, parts)).or_default();
                    found.push(path.clone());
                    if found.len() == parts as usize {
                        listing.checkpoints.insert(version, found.clone());
                    }
                }
                _ => {}
            }
        }
        listing
    }

    pub fn earliest_commit(&self) -> Option<u64> {
        self.commits.get_min().map(|(version, _)| *version)
    }

    pub fn latest(&self) -> Option<u64> {
        let commit = self.commits.get_max().map(|(version, _)| *version);
        commit.max(self.checkpoints.get_max().map(|(version, _)| *version))
    }

    /// The oldest version that a replay can start from: 0, or else the first checkpoint that commits follow.
    pub fn earliest_rebuildable(&self) -> Option<u64> {
        match self.earliest_commit()? {
            0 => Some(0),
            first => self.checkpoints.range(first - 1..).next().map(|(version, _)| *version),
        }
    }

    /// The newest checkpoint no later than `version`, then every commit from there.
    pub fn segment(&self, root: &str, version: u64) -> Result<Segment> {
        let checkpoint = self.checkpoints.range(..=version).next_back().map(|(at, files)| (*at, files.clone()));
        let commits = checkpoint.as_ref().map_or(0, |(at, _)| at + 1)..=version;
        if commits.is_empty() {
            if self.commits.range(version..).next().is_none() {
                let message = format!("The log of {root} has a checkpoint of version {version}, but no commit file.");
                return Err(Error::new("LAB_NO_COMMIT_FILES", message).help(NEVER_BY_HAND));
            }
            return Ok(Segment { checkpoint, commits });
        }
        let present = || self.commits.range(commits.clone()).map(|(version, _)| *version);
        let Some(missing) = commits.clone().find(|version| !self.commits.contains_key(version)) else {
            return Ok(Segment { checkpoint, commits });
        };
        let class = if present().next_back().is_none_or(|last| last < missing) {
            "LAB_COMMIT_MISSING"
        } else if missing == *commits.start() {
            "DELTA_TRUNCATED_TRANSACTION_LOG"
        } else {
            "DELTA_VERSIONS_NOT_CONTIGUOUS"
        };
        let start = checkpoint.map_or("version 0".to_owned(), |(at, _)| format!("the checkpoint of version {at}"));
        let file = super::commit_file(root, missing);
        let message =
            format!("Version {version} is rebuilt from {start} and each commit after it, but {file} is missing.");
        Err(Error::new(class, message).help(NEVER_BY_HAND))
    }
}

const NEVER_BY_HAND: &str = "Something other than Delta deleted from the log, such as a person or a bucket's lifecycle \
    rule. Put the file back if you can, and use delta.logRetentionDuration to shorten a log.";
