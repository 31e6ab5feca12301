//! Which files a read with no log takes: one file, those in a folder, or those that a pattern matches.

use regex::Regex;

use crate::{
    Error, Result,
    delta::{log::actions::PartitionValues, operations::convert},
    storage::{Store, path, reading},
    view::ScanReport,
    words,
};

/// Each file's path, and the partition values that its folders spell.
pub type Listing = Vec<(String, PartitionValues)>;

pub fn is_pattern(place: &str) -> bool {
    place.contains(['*', '?'])
}

/// As in Spark, a pattern passes over files whose names start with `_` or a dot, and must match something.
pub fn list(store: &Store, place: &str) -> Result<Listing> {
    let files = convert::plain_files(store, place);
    if !files.is_empty() || !is_pattern(place) {
        return Ok(files);
    }
    let pattern = regex::escape(place).replace(r"\*", "[^/]*").replace(r"\?", "[^/]");
    let pattern =
        Regex::new(&format!("^{pattern}(/[^/]+)?$")).map_err(|_| Error::limit("That pattern is too long."))?;
    let is_wanted = |stored: &str| pattern.is_match(stored) && !path::name(stored).starts_with(['_', '.']);
    let matching = store.list("/").filter(|(stored, _)| is_wanted(stored));
    let files: Listing = matching.map(|(stored, _)| (stored.to_string(), PartitionValues::new())).collect();
    if files.is_empty() { Err(nothing_at(store, place)) } else { Ok(files) }
}

pub fn nothing_at(store: &Store, place: &str) -> Error {
    let help = match store.deletion(place) {
        Some(deletion) => format!("It was deleted by {}.", reading::describe_cause(&deletion.cause)),
        None => "%fs ls -r / lists all that is stored.".to_owned(),
    };
    Error::new("PATH_NOT_FOUND", format!("Nothing is stored at {place}.")).help(help)
}

/// With no log there are no statistics, so every file is opened.
pub fn scan_report(store: &Store, format: &str, place: &str, files: &Listing) -> ScanReport {
    let sizes = files.iter().filter_map(|(path, _)| store.get(path)).map(|file| file.size);
    ScanReport {
        table: format!("{format}.{}", words::backticked(place)),
        files_opened: files.len() as u64,
        bytes_opened: sizes.fold(0, u64::saturating_add),
        ..ScanReport::default()
    }
}
