//! Timestamps as partition values. The log holds one in UTC, and its folder shows it in the writer's time zone:
//!
//! ```text
//! add:    "partitionValues": {"slot": "2025-03-01T10:00:00.000000Z"}
//! folder: slot=2025-03-01 19%3A00%3A00
//! ```
//!
//! Older writers put the folder's spelling in the log too. Such a value is read in the reader's time zone.

use arrow::datatypes::DataType;
use chrono::{DateTime, NaiveDateTime};

use crate::{
    columnar::{Schema, Type, zone::Zone},
    delta::{log::actions::PartitionValues, metadata::Metadata},
};

/// Respells the timestamps among values that were written plainly in UTC.
pub fn for_log(metadata: &Metadata, schema: &Schema, values: &PartitionValues) -> PartitionValues {
    respell(metadata, schema, values, |text, is_instant| {
        let time = NaiveDateTime::parse_from_str(text, "%Y-%m-%d %H:%M:%S%.f").ok()?;
        Some(if is_instant { time.format("%Y-%m-%dT%H:%M:%S%.6fZ").to_string() } else { plain(time) })
    })
}

pub fn for_folder(metadata: &Metadata, schema: &Schema, values: &PartitionValues) -> PartitionValues {
    respell(metadata, schema, values, |text, _| {
        let instant = DateTime::parse_from_rfc3339(text).ok()?.timestamp_micros();
        Some(plain(DateTime::from_timestamp_micros(Zone::session().local(instant))?.naive_utc()))
    })
}

/// As a cast to a string gives it, with no zeros at the end of the fraction.
fn plain(time: NaiveDateTime) -> String {
    time.format("%Y-%m-%d %H:%M:%S%.6f").to_string().trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// `spell` is also told whether the column is a `TIMESTAMP`, and not a `TIMESTAMP_NTZ`.
fn respell(
    metadata: &Metadata,
    schema: &Schema,
    values: &PartitionValues,
    spell: fn(&str, bool) -> Option<String>,
) -> PartitionValues {
    let mut values = values.clone();
    for field in metadata.partition_columns.iter().filter_map(|name| schema.field(name)) {
        if let Type::Primitive(DataType::Timestamp(_, zone)) = &field.data_type
            && let Some(Some(text)) = values.get_mut(metadata.column_mapping().physical_name(field))
            && let Some(spelled) = spell(text, zone.is_some())
        {
            *text = spelled;
        }
    }
    values
}
