//! Delta takes a commit's time from its file, and copying a file resets that. So an imported log's files get the times
//! that the commits state.

use std::collections::BTreeMap;

use super::Files;
use crate::{
    delta::log::{
        self,
        actions::{Action, parse_line},
        listing::{Kind, classify},
    },
    storage::{File, path},
    time::Millis,
};

/// A commit that states no time takes that of the one before, or failing that of the first that does.
pub fn from_commits(root: &str, mut files: Files) -> Files {
    let folder = log::folder(root);
    let version_of = |stored: &str| path::relative(stored, &folder).and_then(classify);
    let stated: BTreeMap<u64, Millis> = (files.iter())
        .filter_map(|(stored, file)| match version_of(stored)? {
            (version, Kind::Commit) => Some((version, stated_time(file)?)),
            _ => None,
        })
        .collect();
    for (stored, file) in &mut files {
        let version = version_of(stored).map_or(u64::MAX, |(version, _)| version);
        let nearest = stated.range(..=version).next_back().or(stated.first_key_value());
        file.modified = nearest.map_or(file.modified, |(_, at)| *at);
    }
    files
}

/// `commitInfo` is optional. Without it, a commit is as late as the latest thing that it did.
fn stated_time(commit: &File) -> Option<Millis> {
    let lines = || commit.bytes.iter().flat_map(|bytes| str::from_utf8(bytes)).flat_map(str::lines);
    let infos = lines().filter(|line| line.contains("\"commitInfo\"")).flat_map(parse_line).flatten();
    let mut infos = infos.filter_map(|action| action.as_commit_info().cloned());
    infos.find_map(|info| info.number("inCommitTimestamp").or(info.number("timestamp"))).or_else(|| {
        let time = |action| match action {
            Action::Add(add) => Some(add.modification_time),
            Action::Remove(remove) => remove.deletion_timestamp,
            Action::Metadata(metadata) => metadata.created_time,
            _ => None,
        };
        lines().flat_map(parse_line).flatten().filter_map(time).max()
    })
}
