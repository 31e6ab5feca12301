//! The protocol: what a client must understand to touch a table. Reading and writing are asked for apart, so a client
//! may be fit to read a table and not to write or vacuum it.
//!
//! Early features came bundled in version numbers. From reader 3 and writer 7 they are listed by name.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Metadata, properties};
use crate::{
    Error, Result,
    columnar::{
        schema::{Schema, key},
        types,
    },
    words,
};

const LISTING_READER: u32 = 3;
const LISTING_WRITER: u32 = 7;

pub const CLUSTERING: &str = "clustering";
pub const COLUMN_DEFAULTS: &str = "allowColumnDefaults";
pub const DELETION_VECTORS: &str = "deletionVectors";
pub const TIMESTAMP_NTZ: &str = "timestampNtz";

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Support {
    None,
    Read,
    Write,
}

struct Feature {
    name: &'static str,
    reader: u32,
    writer: u32,
    support: Support,
}

const fn feature(name: &'static str, reader: u32, writer: u32, support: Support) -> Feature {
    Feature { name, reader, writer, support }
}

/// Every feature that Delta has, the versions that it needs, and how far the lab supports it.
const FEATURES: &[Feature] = &[
    feature("appendOnly", 1, 2, Support::Write),
    feature("invariants", 1, 2, Support::Write),
    feature("checkConstraints", 1, 3, Support::Write),
    feature("changeDataFeed", 1, 4, Support::Write),
    feature("generatedColumns", 1, 4, Support::Write),
    feature("columnMapping", 2, 5, Support::Write),
    feature("identityColumns", 1, 6, Support::Read),
    feature(COLUMN_DEFAULTS, 1, 7, Support::Write),
    feature(CLUSTERING, 1, 7, Support::Write),
    feature("domainMetadata", 1, 7, Support::Write),
    feature("inCommitTimestamp", 1, 7, Support::Write),
    feature(DELETION_VECTORS, 3, 7, Support::Write),
    feature(TIMESTAMP_NTZ, 3, 7, Support::Write),
    feature("typeWidening", 3, 7, Support::Write),
    feature("typeWidening-preview", 3, 7, Support::Write),
    feature("v2Checkpoint", 3, 7, Support::Write),
    feature("vacuumProtocolCheck", 3, 7, Support::Write),
    feature("checkpointProtection", 1, 7, Support::Read),
    feature("collations", 1, 7, Support::Read),
    feature("collations-preview", 1, 7, Support::Read),
    feature("icebergCompatV1", 2, 7, Support::Read),
    feature("icebergCompatV2", 2, 7, Support::Read),
    feature("materializePartitionColumns", 1, 7, Support::Read),
    feature("rowTracking", 1, 7, Support::Read),
    feature("catalogManaged", 3, 7, Support::None),
    feature("geospatial", 3, 7, Support::None),
    feature("variantShredding", 3, 7, Support::None),
    feature("variantShredding-preview", 3, 7, Support::None),
    feature("variantType", 3, 7, Support::None),
    feature("variantType-preview", 3, 7, Support::None),
];

fn find(name: &str) -> Option<&'static Feature> {
    FEATURES.iter().find(|feature| feature.name.eq_ignore_ascii_case(name))
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Protocol {
    pub min_reader_version: u32,
    pub min_writer_version: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reader_features: Option<BTreeSet<String>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub writer_features: Option<BTreeSet<String>>,
}

impl Protocol {
    pub fn numbered(reader: u32, writer: u32) -> Self {
        Self { min_reader_version: reader, min_writer_version: writer, reader_features: None, writer_features: None }
    }

    /// The lowest protocol that has exactly these features.
    fn with_exactly(features: BTreeSet<String>) -> Self {
        let known = || features.iter().filter_map(|name| find(name));
        let reader = known().map(|feature| feature.reader).max().unwrap_or(1);
        let numbered = Self::numbered(reader, known().map(|feature| feature.writer).max().unwrap_or(1));
        if numbered.min_writer_version < LISTING_WRITER && numbered.features() == features {
            return numbered;
        }
        let for_readers = known().filter(|feature| feature.reader > 1 && !feature.name.starts_with("icebergCompat"));
        Self {
            reader_features: (reader == LISTING_READER)
                .then(|| for_readers.map(|feature| feature.name.to_owned()).collect()),
            writer_features: Some(features),
            ..Self::numbered(reader, LISTING_WRITER)
        }
    }

    /// Its features, whether listed or bundled in its versions.
    pub fn features(&self) -> BTreeSet<String> {
        self.names().map(str::to_owned).collect()
    }

    pub fn has(&self, name: &str) -> bool {
        self.names().any(|own| own == name)
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        let bundled = FEATURES.iter().filter(|feature| {
            self.min_writer_version < LISTING_WRITER
                && feature.writer <= self.min_writer_version
                && feature.reader <= self.min_reader_version
        });
        let listed = self.reader_features.iter().chain(&self.writer_features).flatten();
        listed.map(String::as_str).chain(bundled.map(|feature| -> &str { feature.name }))
    }

    /// A protocol only ever gains features.
    pub fn with(&self, more: impl IntoIterator<Item = String>) -> Self {
        let before = self.features();
        let after: BTreeSet<String> = before.iter().cloned().chain(more).collect();
        if after == before { self.clone() } else { Self::with_exactly(after) }
    }

    pub fn normalized(&self) -> Self {
        Self::with_exactly(self.features())
    }

    /// Its versions and listed features, as `SHOW TBLPROPERTIES` gives them.
    pub fn as_properties(&self) -> Vec<(String, String)> {
        let versions =
            [(properties::MIN_READER, self.min_reader_version), (properties::MIN_WRITER, self.min_writer_version)];
        let features = self
            .writer_features
            .iter()
            .flatten()
            .map(|name| (format!("{}{name}", properties::FEATURE_PREFIX), "supported".to_owned()));
        versions.into_iter().map(|(key, version)| (key.to_owned(), version.to_string())).chain(features).collect()
    }

    pub fn check_readable(&self, root: &str) -> Result<()> {
        self.check_version(root, self.min_reader_version <= LISTING_READER)?;
        check_features(root, self.reader_features.iter().flatten(), Support::Read, "read")
    }

    /// `verb` is `write to` or `vacuum`.
    pub fn check_writable(&self, root: &str, schema: &Schema, verb: &str) -> Result<()> {
        self.check_version(root, self.min_writer_version <= LISTING_WRITER)?;
        let has_identity = schema.fields.iter().any(|field| field.metadata.contains_key(key::IDENTITY));
        let features = self.features();
        check_features(
            root,
            features.iter().filter(|name| has_identity || *name != "identityColumns"),
            Support::Write,
            verb,
        )
    }

    fn check_version(&self, root: &str, known: bool) -> Result<()> {
        if known {
            return Ok(());
        }
        Err(Error::new(
            "DELTA_INVALID_PROTOCOL_VERSION",
            format!(
                "The table at {root} asks for reader version {} and writer version {}. The highest that exist are \
                 {LISTING_READER} and {LISTING_WRITER}.",
                self.min_reader_version, self.min_writer_version
            ),
        ))
    }
}

fn check_features<'a>(root: &str, names: impl Iterator<Item = &'a String>, needed: Support, verb: &str) -> Result<()> {
    let lacking: Vec<&String> =
        names.filter(|name| find(name).is_none_or(|feature| feature.support < needed)).collect();
    if lacking.is_empty() {
        return Ok(());
    }
    let class = match (lacking.iter().all(|name| find(name).is_some()), needed) {
        (true, _) => "LAB_UNSUPPORTED",
        (false, Support::Write) => "DELTA_UNSUPPORTED_FEATURES_FOR_WRITE",
        (false, _) => "DELTA_UNSUPPORTED_FEATURES_FOR_READ",
    };
    let message =
        format!("The lab cannot {verb} the table at {root}: it uses the table feature {}.", words::list(&lacking, 10));
    Err(Error::new(class, message)
        .help("A client that went on without a feature could misread the table or damage it."))
}

/// The features that this schema and these properties put to use.
pub fn features_used(metadata: &Metadata, schema: &Schema) -> Vec<String> {
    let fields = schema.all_fields();
    let used = [
        ("appendOnly", metadata.is_on(properties::APPEND_ONLY)),
        ("invariants", fields.iter().any(|field| !field.nullable)),
        ("checkConstraints", metadata.constraints().next().is_some()),
        ("changeDataFeed", metadata.has_change_feed()),
        ("generatedColumns", fields.iter().any(|field| field.metadata.contains_key(key::GENERATION))),
        ("columnMapping", metadata.column_mapping().is_on()),
        ("inCommitTimestamp", metadata.in_commit_timestamps()),
        (DELETION_VECTORS, metadata.is_on(properties::DELETION_VECTORS)),
        (TIMESTAMP_NTZ, schema.fields.iter().any(|field| field.data_type.contains(&types::timestamp_ntz()))),
        ("typeWidening", metadata.is_on(properties::TYPE_WIDENING)),
        ("v2Checkpoint", metadata.property(properties::CHECKPOINT_POLICY) == Some("v2")),
        ("rowTracking", metadata.is_on(properties::ROW_TRACKING)),
    ];
    used.into_iter().filter(|(_, used)| *used).map(|(name, _)| name.to_owned()).collect()
}

/// The feature that a `delta.feature.NAME` property asks for.
pub fn feature_asked(name: &str, status: &str) -> Result<String> {
    if !["supported", "enabled"].iter().any(|word| word.eq_ignore_ascii_case(status)) {
        let message = format!("delta.feature.{name} can only be set to 'supported', not '{status}'.");
        return Err(Error::new("DELTA_UNSUPPORTED_FEATURE_STATUS", message));
    }
    let unknown = || Error::new("DELTA_UNSUPPORTED_FEATURES_IN_CONFIG", format!("Delta has no table feature {name}."));
    find(name).map(|feature| feature.name.to_owned()).ok_or_else(unknown)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn versions(features: &[&str]) -> (u32, u32) {
        let protocol = Protocol::numbered(1, 2).with(features.iter().map(|name| name.to_string()));
        (protocol.min_reader_version, protocol.min_writer_version)
    }

    #[test]
    fn a_protocol_stays_numbered_only_when_its_bundle_is_exactly_what_it_needs() {
        assert_eq!(versions(&["checkConstraints"]), (1, 3));
        assert_eq!(versions(&["changeDataFeed"]), (1, 7));
        assert_eq!(versions(&["columnMapping"]), (2, 7));
        assert_eq!(versions(&[DELETION_VECTORS]), (3, 7));
    }
}
