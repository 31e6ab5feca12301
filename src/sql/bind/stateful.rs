//! The steps of a stream that remember earlier batches: aggregates, deduplication and watermarks.
//!
//! An aggregate keeps the rows that it still needs, and groups them again. So every function of SQL's works on a stream.

use std::{collections::BTreeSet, sync::Arc};

use arrow::{
    array::{ArrayRef, AsArray, BooleanArray, RecordBatch},
    compute::{self, concat_batches, filter_record_batch, not},
    datatypes::{DataType, Field, Schema, TimestampMicrosecondType},
};
use datafusion_common::tree_node::{TreeNode, TreeNodeRecursion};
use datafusion_expr::{Expr, ExprSchemable, LogicalPlan, lit};
use serde_json::json;

use super::{
    Attribute, Binder, Bound,
    flow::{self, Flow},
    projection, query, same_name,
    scope::Visibility,
};
use crate::{
    Error, Result,
    sql::{
        frame::FrameId,
        limits,
        micro_batch::{MicroBatch, OutputMode, SharedBatch},
        run,
        typed::Bulk,
        values::{Value, interval::Interval, types::YEAR_MONTH},
    },
    time::Millis,
};

/// As in Spark, this in a column's metadata makes it the event time.
const DELAY: &str = "spark.watermarkDelayMs";

pub fn is_event_time(metadata: Option<&str>) -> bool {
    metadata.is_some_and(|json| json.contains(DELAY))
}

impl Binder<'_> {
    pub(super) fn micro_batch(&self) -> Option<SharedBatch> {
        self.outside.definitions?.micro_batch()
    }

    fn micro_batch_of(&self, plan: &LogicalPlan) -> Option<SharedBatch> {
        self.micro_batch().filter(|_| Flow::of(plan) != Flow::Static)
    }

    pub(super) fn check_flow(&self, plan: &LogicalPlan) -> Result<()> {
        self.micro_batch().map_or(Ok(()), |batch| flow::check(plan, batch.get().mode))
    }

    /// The columns are named by position, and a last one of `true` keeps the count of rows.
    fn work_out(&self, plan: LogicalPlan, columns: &[Attribute]) -> Result<RecordBatch> {
        self.check_flow(&plan)?;
        let types = columns.iter().map(|column| column.data_type.clone()).chain([DataType::Boolean]);
        let fields: Vec<_> = types.enumerate().map(|(at, it)| Field::new(at.to_string(), it, true)).collect();
        let schema = Arc::new(Schema::new(fields));
        if !self.may_scan {
            return Ok(RecordBatch::new_empty(schema));
        }
        let rows = run::run(projection(plan, columns.iter().map(Attribute::expr).chain([lit(true)]).collect())?)?;
        run::batch(&schema, rows.columns().to_vec(), rows.num_rows())
    }

    /// A plan of rows that [`Self::work_out`] gave. Its columns keep their ids.
    fn go_on_from(&mut self, rows: &RecordBatch, columns: Vec<Attribute>, flow: Flow) -> Result<Bound> {
        let leaves = columns.into_iter().map(|column| Attribute { bulk: Bulk::LEAF, ..column });
        let marker = Attribute::new(flow.mark(&self.id()), "", DataType::Boolean);
        let mut bound = Bound::of_columns(leaves.chain([marker]).collect(), rows.columns().to_vec(), rows.num_rows())?;
        bound.attributes.pop();
        Ok(Bound { plan: projection(bound.plan, bound.attributes.iter().map(Attribute::expr).collect())?, ..bound })
    }

    /// The rows that an aggregate is to group. Of a stream, they are those of the groups that this batch gives out.
    pub(super) fn rows_to_group(&mut self, input: Bound, aggregates: &[Expr]) -> Result<LogicalPlan> {
        let Bound { plan, attributes: keys } = input;
        let Some(shared) = self.micro_batch_of(&plan) else { return Ok(plan) };
        let mode = shared.get().mode;
        if std::mem::replace(&mut shared.get().has_aggregate, true) {
            return Err(Error::unsupported("two aggregates in one stream"));
        }
        if self.frame.has_distinct_aggregate {
            return Err(flow::refused("an aggregate with DISTINCT on a stream").help("approx_count_distinct works."));
        }
        let time = keys.iter().position(|key| is_event_time(key.metadata.as_deref()) && mode != OutputMode::Complete);
        if mode == OutputMode::Append && time.is_none() {
            let message = "The mode append writes a group once, when it is closed, and nothing closes these groups.";
            return Err(Error::new("STREAMING_OUTPUT_MODE.UNSUPPORTED_OPERATION", message)
                .help("Use the mode complete, or call withWatermark and group by a window of that column."));
        }
        let columns = with_those_read(keys.clone(), aggregates, &plan)?;
        let new = self.work_out(plan, &columns)?;

        let batch = &mut *shared.get();
        let new = after(&new, time, batch.late_until)?;
        let all = concat_batches(new.schema_ref(), [&batch.recall(&new)?, &new])?;
        let given = match (mode, time) {
            (OutputMode::Append, Some(time)) => filter_record_batch(&all, &until(all.column(time), batch.watermark))?,
            (OutputMode::Update, _) => {
                let touched = BTreeSet::from_iter(keys_of(&new, 0..keys.len())?);
                let is_touched = keys_of(&all, 0..keys.len())?.into_iter().map(|key| Some(touched.contains(&key)));
                filter_record_batch(&all, &is_touched.collect())?
            }
            _ => all.clone(),
        };
        batch.keep(after(&all, time, batch.watermark)?)?;
        Ok(self.go_on_from(&given, columns, Flow::Groups)?.plan)
    }

    pub(super) fn distinct(&mut self, input: Bound) -> Result<Bound> {
        match self.micro_batch_of(&input.plan) {
            Some(_) => self.drop_duplicates(input, None),
            None => query::distinct(input),
        }
    }

    /// Keeps the first row that a stream gives for each key. With no names, the key is the whole row.
    pub(super) fn drop_duplicates(&mut self, input: Bound, names: Option<&[String]>) -> Result<Bound> {
        let Bound { plan, mut attributes } = input;
        attributes.retain(|column| column.visibility == Visibility::Shown);
        let keys: Vec<usize> = match names {
            Some(names) => names.iter().map(|name| position(&attributes, name)).collect::<Result<_>>()?,
            None => (0..attributes.len()).collect(),
        };
        let Some(shared) = self.micro_batch_of(&plan) else { return Ok(Bound { plan, attributes }) };
        if Flow::of(&plan) == Flow::Groups {
            return Err(Error::unsupported("dropping duplicates after a stream's aggregate"));
        }
        let time = attributes.iter().position(|column| is_event_time(column.metadata.as_deref()));
        let new = self.work_out(plan, &attributes)?;

        let batch = &mut *shared.get();
        let (new, stored) = (after(&new, time, batch.late_until)?, [&keys[..], &[attributes.len()]].concat());
        let old = batch.recall(&new.project(&stored)?)?;
        let mut seen = BTreeSet::from_iter(keys_of(&old, 0..keys.len())?);
        let is_first = keys_of(&new, keys.iter().copied())?.into_iter().map(|key| Some(seen.insert(key)));
        let given = filter_record_batch(&new, &is_first.collect())?;
        let first_seen = given.project(&stored)?;
        let all = concat_batches(first_seen.schema_ref(), [&old, &first_seen])?;
        batch.keep(after(&all, keys.iter().position(|key| Some(*key) == time), batch.watermark)?)?;
        self.go_on_from(&given, attributes, Flow::Rows)
    }

    /// It does nothing to rows that are not a stream's.
    pub(super) fn with_watermark(&mut self, input: Bound, frame: FrameId, name: &str, delay: &str) -> Result<Bound> {
        let Bound { plan, mut attributes } = input;
        let (at, delay) = (position(&attributes, name)?, parse_delay(delay)?);
        if event_times(&arrow::array::new_empty_array(&attributes[at].data_type)).is_none() {
            let message = format!("A watermark needs a TIMESTAMP or a window, and `{name}` is neither.");
            return Err(Error::new("EVENT_TIME_IS_NOT_ON_TIMESTAMP_TYPE", message));
        }
        if Flow::of(&plan) != Flow::Static {
            if attributes.iter().any(|column| is_event_time(column.metadata.as_deref())) {
                return Err(Error::unsupported("a second watermark on one stream"));
            }
            attributes[at].metadata = Some(json!({DELAY: delay}).to_string().into());
        }
        let Some(shared) = self.micro_batch_of(&plan) else { return Ok(Bound { plan, attributes }) };
        let (flow, rows) = (Flow::of(&plan), self.work_out(plan, &attributes)?);
        let latest = event_times(rows.column(at))
            .and_then(|times| compute::max(times.as_primitive::<TimestampMicrosecondType>()));
        shared.get().proposed_watermarks.insert(frame, latest.map_or(0, |micros| micros.div_euclid(1000) - delay));
        self.go_on_from(&rows, attributes, flow)
    }
}

impl MicroBatch {
    /// What the next step that keeps state kept last time. It must have the columns of `like`.
    fn recall(&self, like: &RecordBatch) -> Result<RecordBatch> {
        let Some(old) = self.old_state.get(self.new_state.len()) else { return Ok(like.slice(0, 0)) };
        RecordBatch::try_new(like.schema(), old.columns().to_vec()).map_err(|_| {
            let message = "The checkpoint holds the state of a query with other keys or aggregates than this one.";
            Error::new("STATE_STORE_KEY_SCHEMA_NOT_COMPATIBLE", message)
                .help("Go back to that query, or use a new checkpoint, which reads the source again from the start.")
        })
    }

    fn keep(&mut self, state: RecordBatch) -> Result<()> {
        limits::check(state.num_rows(), limits::STREAM_STATE_ROWS, "rows in a stream's state")?;
        self.new_state.push(state);
        Ok(())
    }
}

fn position(columns: &[Attribute], name: &str) -> Result<usize> {
    columns.iter().position(|it| it.visibility == Visibility::Shown && same_name(&it.name, name)).ok_or_else(|| {
        Error::new("UNRESOLVED_COLUMN.WITH_SUGGESTION", format!("The DataFrame has no column `{name}`."))
    })
}

fn parse_delay(text: &str) -> Result<Millis> {
    match Interval::parse_units(text) {
        Ok(interval) if interval.data_type() != YEAR_MONTH && interval.amount >= 0 => Ok(interval.amount / 1000),
        _ => Err(Error::new("CANNOT_PARSE_INTERVAL", format!("'{text:.200}' is no delay. Write '10 minutes', say."))),
    }
}

/// `columns`, and then the others of `plan` that `exprs` read.
fn with_those_read(mut columns: Vec<Attribute>, exprs: &[Expr], plan: &LogicalPlan) -> Result<Vec<Attribute>> {
    for expr in exprs {
        expr.apply(|part| {
            if let Some(read) = part.try_as_col().filter(|read| columns.iter().all(|known| known.id != read.name)) {
                let column = Attribute::new(read.name.clone(), "", part.get_type(plan.schema())?);
                columns.push(Attribute { is_scanned: read.relation.is_some(), ..column });
            }
            Ok(TreeNodeRecursion::Continue)
        })?;
    }
    Ok(columns)
}

fn keys_of(rows: &RecordBatch, columns: impl IntoIterator<Item = usize>) -> Result<Vec<Vec<Value>>> {
    let mut keys = vec![Vec::new(); rows.num_rows()];
    for at in columns {
        keys.iter_mut().zip(Value::read(rows.column(at))?).for_each(|(key, value)| key.push(value));
    }
    Ok(keys)
}

/// A window's time is its end.
fn event_times(values: &ArrayRef) -> Option<ArrayRef> {
    let times = values.as_struct_opt().map_or(Some(values), |window| window.column_by_name("end"))?;
    matches!(times.data_type(), DataType::Timestamp(_, Some(_))).then(|| times.clone())
}

fn until(values: &ArrayRef, instant: Millis) -> BooleanArray {
    let Some(times) = event_times(values) else { return vec![false; values.len()].into() };
    let is_due = |time: Option<i64>| Some(time.is_some_and(|time| time <= instant.saturating_mul(1000)));
    times.as_primitive::<TimestampMicrosecondType>().iter().map(is_due).collect()
}

fn after(rows: &RecordBatch, time: Option<usize>, instant: Millis) -> Result<RecordBatch> {
    let Some(time) = time else { return Ok(rows.clone()) };
    Ok(filter_record_batch(rows, &not(&until(rows.column(time), instant))?)?)
}
