//! The source `rate`: so many rows for each second of the lab's clock. Its offset is a count of seconds.

use std::sync::Arc;

use arrow::{
    array::{ArrayRef, Int64Array, RecordBatch, TimestampMicrosecondArray},
    datatypes::DataType,
};
use serde_json::Value;

use super::{Input, positive};
use crate::{
    Error, Result,
    columnar::{Field, Schema, Type, types},
    env::Env,
    sql::frame::StreamSource,
    time::{Millis, SECOND},
    words,
};

const MAX_ROWS: i64 = 1_000_000;

fn rows_per_second(source: &StreamSource) -> Result<i64> {
    Ok(positive(source, "rowsPerSecond")?.unwrap_or(1))
}

fn seconds(offset: Option<&Value>) -> i64 {
    offset.and_then(Value::as_u64).map_or(0, |seconds| seconds.min(1 << 40).cast_signed())
}

pub fn columns(source: &StreamSource) -> Result<Schema> {
    rows_per_second(source)?;
    let fields = [("timestamp", types::timestamp()), ("value", DataType::Int64)];
    Ok(Schema { fields: fields.map(|(name, data_type)| Field::new(name, Type::Primitive(data_type))).into() })
}

fn start(env: &Env, input: Input) -> Option<Millis> {
    input
        .checkpoint
        .read_lines(&env.store, &format!("{}/0", input.log()))
        .ok()?
        .pop()??
        .as_i64()
        .filter(|it| (0..=env.now).contains(it))
}

/// It counts from the first start, and so goes on counting while the stream is stopped.
pub fn open(env: &mut Env, input: Input) -> Result<Millis> {
    if let Some(start) = start(env, input) {
        return Ok(start);
    }
    let now = env.now;
    input.checkpoint.write_lines(env, &format!("{}/0", input.log()), [Some(now.into())]).map(|()| now)
}

pub fn ready_at(start: Millis, from: Option<&Value>) -> Millis {
    start + (seconds(from) + 1) * SECOND
}

pub fn next(start: Millis, from: Option<&Value>, at: Millis) -> Option<Value> {
    (at >= ready_at(start, from)).then(|| ((at - start) / SECOND).into())
}

pub fn read(source: &StreamSource, start: Millis, from: Option<&Value>, to: &Value) -> Result<RecordBatch> {
    let rate = rows_per_second(source)?;
    let values = seconds(from).saturating_mul(rate)..seconds(Some(to)).saturating_mul(rate);
    if values.end - values.start > MAX_ROWS {
        return Err(Error::limit(format!(
            "One batch of the source rate has at most {}.",
            words::count(MAX_ROWS, "row")
        ))
        .help("Lower rowsPerSecond, or use a new checkpoint, which counts from now."));
    }
    let micros =
        |value: i64| (start + value / rate * SECOND + (value % rate * SECOND + rate / 2) / rate).saturating_mul(1000);
    let times = TimestampMicrosecondArray::from_iter_values(values.clone().map(micros)).with_timezone(types::UTC);
    let columns: Vec<ArrayRef> = vec![Arc::new(times), Arc::new(Int64Array::from_iter_values(values))];
    Ok(RecordBatch::try_new(source.schema.arrow(), columns)?)
}

pub fn lag(env: &Env, input: Input, from: Option<&Value>) -> Result<(Option<u64>, u64)> {
    let elapsed = start(env, input).map_or(0, |start| (env.now - start) / SECOND);
    Ok((from.and_then(Value::as_u64), (elapsed - seconds(from)).max(0).unsigned_abs()))
}
