//! The table properties that change what the lab does, with Iceberg's defaults.

use super::metadata::Metadata;
use crate::{
    Error, Result,
    env::{Env, parse_boolean},
    time::{DAY, Millis},
};

const GC: &str = "gc.enabled";
const DELETE_AFTER_COMMIT: &str = "write.metadata.delete-after-commit.enabled";
const PREVIOUS_VERSIONS: &str = "write.metadata.previous-versions-max";
const SNAPSHOT_AGE: &str = "history.expire.max-snapshot-age-ms";
const SNAPSHOTS_TO_KEEP: &str = "history.expire.min-snapshots-to-keep";
const FORMAT_VERSION: &str = "format-version";

/// The one value of each that the lab can honour.
const FIXED: [(&str, &str); 5] = [
    (FORMAT_VERSION, "2"),
    ("write.format.default", "parquet"),
    ("write.delete.mode", "copy-on-write"),
    ("write.update.mode", "copy-on-write"),
    ("write.merge.mode", "copy-on-write"),
];
const ICEBERGS_OWN: [&str; 5] = ["write.", "read.", "commit.", "history.", "compatibility."];

impl Metadata {
    pub fn set_properties(&mut self, env: &mut Env, typed: &[(String, String)]) -> Result<()> {
        for (key, value) in typed {
            let invalid = |wanted: &str| {
                Err(Error::new("LAB_ICEBERG_INVALID_PROPERTY", format!("{key} takes {wanted}, not {value}.")))
            };
            match key.as_str() {
                GC | DELETE_AFTER_COMMIT if parse_boolean(value).is_none() => return invalid("true or false"),
                PREVIOUS_VERSIONS | SNAPSHOT_AGE | SNAPSHOTS_TO_KEEP if !value.parse().is_ok_and(|it: i64| it > 0) => {
                    return invalid("a whole number above 0");
                }
                GC | DELETE_AFTER_COMMIT | PREVIOUS_VERSIONS | SNAPSHOT_AGE | SNAPSHOTS_TO_KEEP => {}
                _ if let Some((_, only)) = FIXED.iter().find(|(fixed, _)| fixed == key) => {
                    if !value.eq_ignore_ascii_case(only) {
                        return Err(Error::unsupported(format!("Iceberg tables whose {key} is not {only}")));
                    }
                }
                _ if key.starts_with("delta.") => env.note(format!("{key} means nothing to Iceberg.")),
                _ if ICEBERGS_OWN.iter().any(|prefix| key.starts_with(prefix)) => {
                    env.note(format!("The lab keeps {key}, but does not act on it."));
                }
                _ => {}
            }
            if key != FORMAT_VERSION {
                self.properties.insert(key.clone(), value.clone());
            }
        }
        Ok(())
    }

    fn flag(&self, key: &str) -> Option<bool> {
        parse_boolean(self.properties.get(key)?)
    }

    fn number(&self, key: &str) -> Option<i64> {
        self.properties.get(key)?.parse().ok().filter(|number| *number > 0)
    }

    /// A table that shares its files with another has this switched off.
    pub fn check_may_delete(&self) -> Result<()> {
        if self.flag(GC) == Some(false) {
            return Err(Error::new(
                "LAB_GC_DISABLED",
                format!("The table's {GC} is false, so no file may be deleted."),
            )
            .help("That is usually set because another table reads the same files."));
        }
        Ok(())
    }

    pub fn deletes_old_metadata(&self) -> bool {
        self.flag(DELETE_AFTER_COMMIT) == Some(true)
    }

    pub fn previous_versions(&self) -> usize {
        usize::try_from(self.number(PREVIOUS_VERSIONS).unwrap_or(100)).unwrap_or(usize::MAX)
    }

    pub fn snapshot_age(&self) -> Millis {
        self.number(SNAPSHOT_AGE).unwrap_or(5 * DAY)
    }

    pub fn snapshots_to_keep(&self) -> i64 {
        self.number(SNAPSHOTS_TO_KEEP).unwrap_or(1)
    }
}
