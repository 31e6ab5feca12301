//! Which versions a statement made unreadable, and why.

use std::collections::BTreeMap;

use crate::{
    delta::Table,
    lab::{reasons::VersionReason, state::State, views},
    words,
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Loss {
    Files,
    Log,
    Age,
    /// The current version can be read at any age, and a new commit ends that.
    NoLongerCurrent,
}

/// Any table can lose versions, since a shallow clone reads another's files.
pub fn describe(before: &State, after: &State, storage_changed: bool) -> Vec<String> {
    let mut sentences = Vec::new();
    for table @ Table { root, .. } in after.tables.all() {
        let Some(earlier) = before.tables.get(root) else { continue };
        let mut lost: BTreeMap<Loss, Vec<u64>> = BTreeMap::new();
        for (version, reason) in views::versions::lost_between((before, earlier), (after, table), storage_changed) {
            let loss = match reason {
                VersionReason::FilesMissing => Loss::Files,
                VersionReason::PastRetention if Some(version) == earlier.listing.latest() => Loss::NoLongerCurrent,
                VersionReason::PastRetention => Loss::Age,
                _ => Loss::Log,
            };
            lost.entry(loss).or_default().push(version);
        }
        let of =
            if after.tables.all().len() > 1 { format!(" of {}", after.catalog.name_of(root)) } else { String::new() };
        sentences.extend(lost.into_iter().map(|(loss, versions)| sentence(table, &of, loss, versions)));
    }
    sentences
}

fn sentence(table: &Table, of: &str, loss: Loss, versions: Vec<u64>) -> String {
    let subject = if versions.len() == 1 { "it" } else { "each" };
    let versions = views::capitalize(&views::name_versions(&views::runs_of(versions)));
    let retention = words::duration(table.latest().map_or(0, |latest| latest.metadata.file_retention()));
    let why = match loss {
        Loss::Files => format!("{subject} needs a file that is gone"),
        Loss::Log => format!("{subject} needs a part of the log that is gone or damaged"),
        Loss::Age => format!("{subject} is older than the retention of {retention}"),
        Loss::NoLongerCurrent => {
            return format!(
                "{versions}{of} lost no file, but is now refused: it is older than the retention of {retention}, and \
                 is no longer the current version."
            );
        }
    };
    format!("{versions}{of} can no longer be read: {why}.")
}
