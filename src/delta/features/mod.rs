//! Table features. Each is something that a client must understand, and the [`protocol`] lists those that a table has.
//!
//! A feature with rules of its own has a file, which says what it needs of the protocol and what it checks on a write.

pub(crate) mod append_only;
pub(crate) mod change_data_feed;
mod check_constraints;
pub mod clustering;
mod column_defaults;
pub mod column_mapping;
pub(crate) mod deletion_vectors;
pub(crate) mod generated_columns;
pub(crate) mod identity_columns;
pub(crate) mod in_commit_timestamps;
mod invariants;
pub mod protocol;
mod row_tracking;
mod timestamp_ntz;
pub(crate) mod type_widening;
mod v2_checkpoint;
mod variant;

use super::metadata::Metadata;
use crate::{Result, columnar::Schema};

/// How far the lab supports a feature.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Support {
    None,
    Read,
    Write,
}

/// A name for error messages, and the SQL that every new row must satisfy.
pub(crate) type RowCheck = (String, String);

struct Feature {
    name: &'static str,
    reader: u32,
    writer: u32,
    support: Support,
    requires: &'static [&'static str],
    /// Whether a table's definition puts it to use, which adds it to the protocol.
    is_used: fn(&Metadata, &Schema) -> bool,
    /// Refuses a definition. The flag says whether the protocol has the feature.
    check_definition: fn(&Metadata, &Schema, bool) -> Result<()>,
    row_checks: fn(&Metadata, &Schema) -> Vec<RowCheck>,
}

/// One with no rules, for the reader and writer versions that it needs.
const fn feature(name: &'static str, reader: u32, writer: u32, support: Support) -> Feature {
    Feature {
        name,
        reader,
        writer,
        support,
        requires: &[],
        is_used: |_, _| false,
        check_definition: |_, _, _| Ok(()),
        row_checks: |_, _| Vec::new(),
    }
}

/// Every feature that Delta has. Their checks run in this order.
const FEATURES: &[Feature] = &[
    append_only::FEATURE,
    check_constraints::FEATURE,
    change_data_feed::FEATURE,
    generated_columns::FEATURE,
    invariants::FEATURE,
    column_mapping::FEATURE,
    identity_columns::FEATURE,
    column_defaults::FEATURE,
    clustering::FEATURE,
    in_commit_timestamps::FEATURE,
    deletion_vectors::FEATURE,
    timestamp_ntz::FEATURE,
    type_widening::FEATURE,
    v2_checkpoint::FEATURE,
    row_tracking::FEATURE,
    feature("domainMetadata", 1, 7, Support::Write),
    feature("typeWidening-preview", 3, 7, Support::Write),
    feature("vacuumProtocolCheck", 3, 7, Support::Write),
    // Log clean-up here always stops at a checkpoint, which is all that it asks.
    feature("checkpointProtection", 1, 7, Support::Write),
    feature("coordinatedCommits-preview", 1, 7, Support::Read),
    feature("collations", 1, 7, Support::Read),
    feature("collations-preview", 1, 7, Support::Read),
    feature("icebergCompatV1", 2, 7, Support::Read),
    feature("icebergCompatV2", 2, 7, Support::Read),
    feature("icebergCompatV3", 2, 7, Support::Read),
    feature("materializePartitionColumns", 1, 7, Support::Read),
    feature("catalogManaged", 3, 7, Support::None),
    feature("geospatial", 3, 7, Support::None),
    feature("variantShredding", 3, 7, Support::None),
    feature("variantShredding-preview", 3, 7, Support::None),
    variant::FEATURE,
    feature("variantType-preview", 3, 7, Support::Write),
];

fn find(name: &str) -> Option<&'static Feature> {
    FEATURES.iter().find(|feature| feature.name.eq_ignore_ascii_case(name))
}

pub(crate) fn is_known(name: &str) -> bool {
    find(name).is_some()
}

/// Whether a reader must understand it, and not only a writer.
pub(crate) fn binds_readers(name: &str) -> bool {
    find(name).is_some_and(|feature| feature.reader > 1)
}

/// The features that these cannot do without.
pub(crate) fn required_by(names: &[String]) -> Vec<String> {
    names.iter().filter_map(|name| find(name)).flat_map(|it| it.requires).map(|name| (*name).to_owned()).collect()
}

/// `has` says which features are in the table's protocol.
pub(crate) fn check_definition(metadata: &Metadata, schema: &Schema, has: impl Fn(&str) -> bool) -> Result<()> {
    FEATURES.iter().try_for_each(|feature| (feature.check_definition)(metadata, schema, has(feature.name)))
}

pub(crate) fn row_checks(metadata: &Metadata, schema: &Schema) -> Vec<RowCheck> {
    FEATURES.iter().flat_map(|feature| (feature.row_checks)(metadata, schema)).collect()
}
