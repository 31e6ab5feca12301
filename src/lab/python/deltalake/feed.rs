//! `load_cdf`: the change data feed, with the package's own rules for its bounds.

use arrow::{array::RecordBatch, compute::filter_record_batch};
use serde::Deserialize;

use super::Handle;
use crate::{
    Error, Result,
    columnar::{Schema, holds},
    delta::{data::change_data, operations::change_feed},
    lab::{binding::scope, query::Resolver},
    time::Millis,
};

#[derive(Deserialize)]
pub struct Feed {
    versions: (u64, Option<u64>),
    /// A commit has to be within both kinds of bound.
    instants: (Option<Millis>, Option<Millis>),
    predicate: Option<String>,
    allows_out_of_range: bool,
}

impl Handle<'_> {
    /// It reads the log as it is now, whichever version the caller has loaded.
    pub(super) fn feed(&self, feed: &Feed) -> Result<RecordBatch> {
        let table = self.current();
        let (latest, (earliest, last)) = (table.latest()?, feed.instants);
        let versions = feed.versions.0..=feed.versions.1.unwrap_or(u64::MAX);
        let from_start =
            |(version, time): &(u64, Millis)| versions.contains(version) && earliest.is_none_or(|it| *time >= it);
        let commits: Vec<_> = table.commit_times().filter(from_start).collect();
        if commits.is_empty() && !feed.allows_out_of_range {
            let message = format!("No commit is within these bounds. The latest version is {}.", latest.version);
            return Err(
                Error::new("DELTA_INVALID_CDC_RANGE", message).help("allow_out_of_range=True gives no rows instead.")
            );
        }
        let chosen: Vec<_> =
            commits.iter().filter(|(_, time)| last.is_none_or(|it| *time <= it)).map(|it| it.0).collect();
        let Some((&first, &last)) = chosen.first().zip(chosen.last()) else {
            return Ok(RecordBatch::new_empty(change_data::feed_schema(&latest.schema).arrow()));
        };
        // A start that the log no longer has is an error, and not a later start.
        let first = if earliest.is_none() { feed.versions.0 } else { first };
        self.trace.get().versions_read.extend(first..=last);
        let rows = change_feed::read(&self.lab.env, &table, first.cast_signed(), Some(last.cast_signed()))?;
        let Some(text) = &feed.predicate else { return Ok(rows) };
        let (resolver, schema) = (Resolver::new(self.lab, self.trace), Schema::from_arrow(rows.schema_ref().fields())?);
        let condition = scope::parse_condition(&resolver.session(), text, &schema)?;
        Ok(filter_record_batch(&rows, &holds(condition.expression.as_ref(), &rows)?)?)
    }
}
