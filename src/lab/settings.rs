//! Session settings: what `SET` changes.

use imbl::OrdMap;
use serde::{Deserialize, Serialize};

use crate::{
    Error, Result,
    columnar::zone::{self, Zone},
    delta::operations::vacuum::RETENTION_CHECK,
    env::{Options, parse_boolean},
    redshift,
};

const DEFAULT_PROPERTY: &str = "spark.databricks.delta.properties.defaults.";
const REPLACE_WHERE_CHECK: &str = "spark.databricks.delta.replaceWhere.constraintCheck.enabled";
pub(crate) const CHECKPOINT_ROOT: &str = "spark.sql.streaming.checkpointLocation";
pub(crate) const TXN_APP_ID: &str = "spark.databricks.delta.write.txnAppId";
pub(crate) const TXN_VERSION: &str = "spark.databricks.delta.write.txnVersion";

/// Where in the options a setting goes.
enum Slot {
    Flag(fn(&mut Options) -> &mut bool),
    OptionalFlag(fn(&mut Options) -> &mut Option<bool>),
    Count {
        least: u64,
        slot: fn(&mut Options) -> &mut u64,
    },
    Ratio(fn(&mut Options) -> &mut f64),
    Text(fn(&mut Options) -> &mut Option<String>),
    /// The words for off and for on.
    Choice([&'static str; 2], fn(&mut Options) -> &mut bool),
    /// A flag that starts on, and that the lab reads itself: the options are released, and cannot grow.
    OnByDefault,
    /// Text that starts unset, and that the lab reads itself.
    AsTyped,
}

const MODELLED: &[(&str, Slot)] = &[
    (RETENTION_CHECK, Slot::Flag(|options| &mut options.retention_check)),
    ("spark.databricks.delta.vacuum.logging.enabled", Slot::OptionalFlag(|options| &mut options.vacuum_logging)),
    (
        "spark.databricks.delta.vacuum.enforceTimeTravelWithinDeletedFileRetentionDuration",
        Slot::Flag(|options| &mut options.enforce_travel_retention),
    ),
    (
        "spark.databricks.delta.optimize.minFileSize",
        Slot::Count { least: 0, slot: |options| &mut options.optimize_min_file_size },
    ),
    (
        "spark.databricks.delta.optimize.maxFileSize",
        Slot::Count { least: 1, slot: |options| &mut options.optimize_max_file_size },
    ),
    (
        "spark.databricks.delta.optimize.maxDeletedRowsRatio",
        Slot::Ratio(|options| &mut options.optimize_max_deleted_ratio),
    ),
    ("spark.databricks.delta.autoCompact.enabled", Slot::OptionalFlag(|options| &mut options.auto_compact)),
    (
        "spark.databricks.delta.autoCompact.minNumFiles",
        Slot::Count { least: 1, slot: |options| &mut options.auto_compact_min_files },
    ),
    (
        "spark.databricks.delta.autoCompact.maxFileSize",
        Slot::Count { least: 1, slot: |options| &mut options.auto_compact_max_file_size },
    ),
    ("spark.databricks.delta.schema.autoMerge.enabled", Slot::Flag(|options| &mut options.merge_schema)),
    (REPLACE_WHERE_CHECK, Slot::OnByDefault),
    (TXN_APP_ID, Slot::AsTyped),
    (TXN_VERSION, Slot::AsTyped),
    (CHECKPOINT_ROOT, Slot::AsTyped),
    ("spark.sql.streaming.schemaInference", Slot::AsTyped),
    ("spark.databricks.delta.stats.skipping", Slot::Flag(|options| &mut options.data_skipping)),
    ("spark.databricks.delta.stats.collect", Slot::Flag(|options| &mut options.collect_statistics)),
    ("spark.databricks.delta.writeChecksumFile.enabled", Slot::Flag(|options| &mut options.write_checksums)),
    (
        "spark.databricks.delta.allowArbitraryProperties.enabled",
        Slot::Flag(|options| &mut options.allow_arbitrary_properties),
    ),
    ("spark.databricks.delta.commitInfo.userMetadata", Slot::Text(|options| &mut options.user_metadata)),
    ("spark.sql.files.ignoreMissingFiles", Slot::Flag(|options| &mut options.ignore_missing_files)),
    ("spark.sql.files.maxRecordsPerFile", Slot::Count { least: 0, slot: |options| &mut options.max_rows_per_file }),
    (
        "spark.sql.sources.partitionOverwriteMode",
        Slot::Choice(["STATIC", "DYNAMIC"], |options| &mut options.dynamic_partition_overwrite),
    ),
    ("lab.targetFileSize", Slot::Count { least: 1, slot: |options| &mut options.target_file_size }),
];

/// The settings that change what the lab does.
pub fn keys() -> impl Iterator<Item = &'static str> {
    MODELLED.iter().map(|(key, _)| *key).chain([zone::SETTING]).chain(redshift::settings::KEYS)
}

impl Slot {
    fn set(&self, options: &mut Options, text: &str) -> Option<()> {
        match self {
            Self::Flag(slot) => *slot(options) = parse_boolean(text)?,
            // Saved work may hold any text, from when the setting did nothing.
            Self::OnByDefault | Self::AsTyped => {}
            Self::OptionalFlag(slot) => *slot(options) = Some(parse_boolean(text)?),
            Self::Count { least, slot } => *slot(options) = text.parse().ok().filter(|count| count >= least)?,
            Self::Ratio(slot) => *slot(options) = text.parse().ok().filter(|ratio| (0.0..=1.0).contains(ratio))?,
            Self::Text(slot) => *slot(options) = Some(text.to_owned()),
            Self::Choice(words, slot) => {
                *slot(options) = words.iter().position(|word| word.eq_ignore_ascii_case(text))? == 1
            }
        }
        Some(())
    }

    fn get(&self, options: &mut Options, typed: Option<&String>) -> Option<String> {
        match self {
            Self::OnByDefault => Some(typed.map_or("true", String::as_str).to_owned()),
            Self::AsTyped => typed.cloned(),
            Self::Flag(slot) => Some(slot(options).to_string()),
            Self::OptionalFlag(slot) => slot(options).map(|flag| flag.to_string()),
            Self::Count { slot, .. } => Some(slot(options).to_string()),
            Self::Ratio(slot) => Some(slot(options).to_string()),
            Self::Text(slot) => slot(options).clone(),
            Self::Choice(words, slot) => Some(words[usize::from(*slot(options))].to_owned()),
        }
    }

    fn expects(&self) -> String {
        match self {
            Self::Flag(_) | Self::OptionalFlag(_) | Self::OnByDefault => "true or false".to_owned(),
            Self::Count { least, .. } => format!("a whole number, {least} or more"),
            Self::Ratio(_) => "a number from 0 to 1".to_owned(),
            Self::Text(_) | Self::AsTyped => "any text".to_owned(),
            Self::Choice(words, _) => words.join(" or "),
        }
    }
}

/// What has been set, as typed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings(pub OrdMap<String, String>);

impl Settings {
    pub(crate) fn checks_replace_where(&self) -> bool {
        self.0.get(REPLACE_WHERE_CHECK).and_then(|text| parse_boolean(text)).unwrap_or(true)
    }

    pub fn options(&self) -> Result<Options> {
        redshift::settings::Settings::read(&self.0)?;
        let mut options = Options::default();
        for (key, text) in &self.0 {
            if let Some((_, slot)) = MODELLED.iter().find(|(known, _)| known == key) {
                slot.set(&mut options, text.trim()).ok_or_else(|| {
                    let error =
                        Error::new("LAB_INVALID_SETTING_VALUE", format!("{key} takes {}, not {text}.", slot.expects()));
                    if text.starts_with(['\'', '"']) {
                        error.help("SET takes the value with its quotes, so leave them out.")
                    } else {
                        error
                    }
                })?;
            } else if let Some(property) = key.strip_prefix(DEFAULT_PROPERTY) {
                options.default_properties.push((format!("delta.{property}"), text.clone()));
            }
        }
        Ok(options)
    }

    /// Saved work may hold a value that names no zone, from when the setting did nothing.
    pub(crate) fn zone(&self) -> Zone {
        self.0.get(zone::SETTING).and_then(|name| Zone::named(name)).unwrap_or_default()
    }

    /// Every setting that is set or modelled, with the value in force.
    pub fn in_force(&self) -> OrdMap<String, Option<String>> {
        let mut options = self.options().unwrap_or_default();
        let modelled = MODELLED.iter().map(|(key, slot)| ((*key).to_owned(), slot.get(&mut options, self.0.get(*key))));
        let redshift = redshift::settings::Settings::read(&self.0).unwrap_or_default().in_force();
        let modelled = modelled.chain(redshift.map(|(key, text)| (key.to_owned(), Some(text))));
        let modelled = modelled.chain([(zone::SETTING.to_owned(), Some(self.zone().name().to_owned()))]);
        self.0.iter().map(|(key, text)| (key.clone(), Some(text.clone()))).chain(modelled).collect()
    }
}

/// What to tell someone who sets this key, if setting it does nothing here.
pub fn caution(key: &str) -> Option<String> {
    if key.starts_with(DEFAULT_PROPERTY) || keys().any(|known| known == key) {
        return None;
    }
    let likeness = |known: &str| strsim::normalized_levenshtein(&known.to_lowercase(), &key.to_lowercase());
    Some(match keys().find(|known| key.len() < 2 * known.len() && likeness(known) > 0.9) {
        Some(known) => format!(
            "Spark takes any key without complaint, and this one does nothing. Did you mean {known}? Keys are case-sensitive."
        ),
        None if key.starts_with("delta.") => {
            format!(
                "{key} looks like a table property, and SET does not change those. Use ALTER TABLE … SET TBLPROPERTIES."
            )
        }
        None => format!("The lab does not model {key}, so setting it changes nothing here."),
    })
}
