//! Reading a file that a table names, and saying what became of one that is gone.

use bytes::Bytes;

use super::{Cause, Store};
use crate::{Error, Result, words};

/// Fails for a file that is gone, and for a stand-in.
pub fn content(store: &Store, path: &str) -> Result<Bytes> {
    let file = store.get(path).ok_or_else(|| {
        Error::new(
            "FAILED_READ_FILE.FILE_NOT_EXIST",
            format!("The log names {}", describe_missing(store, &[path.to_owned()])),
        )
    })?;
    file.bytes.clone().ok_or_else(|| {
        Error::new("LAB_STAND_IN_FILE", format!("The rows were not imported: {path} is a stand-in, with only a size."))
            .help("The history, VACUUM, RESTORE and OPTIMIZE work without them.")
    })
}

/// `2 files that are not in storage: a and b. They were deleted by the VACUUM at ….`
pub fn describe_missing(store: &Store, paths: &[String]) -> String {
    let (verb, subject) = if paths.len() == 1 { ("is", "It was") } else { ("are", "They were") };
    let files = format!("{} that {verb} not in storage: {}.", words::count(paths.len(), "file"), words::list(paths, 3));
    describe_causes(store, paths).map_or(files.clone(), |causes| format!("{files} {subject} deleted by {causes}."))
}

/// What deleted these files, if the lab saw it happen.
pub fn describe_causes(store: &Store, paths: &[String]) -> Option<String> {
    let mut causes: Vec<&Cause> = Vec::new();
    for deletion in paths.iter().filter_map(|path| store.deletion(path)) {
        if !causes.contains(&&*deletion.cause) {
            causes.push(&deletion.cause);
        }
    }
    let causes: Vec<String> = causes.into_iter().map(describe_cause).collect();
    (!causes.is_empty()).then(|| words::list(&causes, 3))
}

pub fn describe_cause(cause: &Cause) -> String {
    let version = cause.version.map(|version| format!(" (version {version})")).unwrap_or_default();
    format!("the {} at {}{version}", cause.by, words::timestamp(cause.at))
}
