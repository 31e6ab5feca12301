//! The table function `range`.

use std::sync::Arc;

use arrow::{
    array::{Int64Array, RecordBatch},
    datatypes::{DataType, Field, Schema, SchemaRef},
};

use crate::{
    Error, Result,
    columnar::ExpressionRef,
    sql::{catalog::Source, functions, limits, typed::Typed, values::Value},
};

pub struct Range {
    start: i64,
    step: i64,
    count: u64,
}

impl Range {
    /// Takes the end alone, or the start, the end, a step and a number of partitions, which changes nothing here.
    pub fn new(arguments: Vec<Typed>) -> Result<Self> {
        functions::check_count("range", arguments.len(), 1, 4)?;
        let numbers = arguments.into_iter().map(|argument| match argument.cast(&DataType::Int64)?.value()? {
            Some(Value::Int(number)) => Ok(number),
            _ => Err(Error::new("UNEXPECTED_INPUT_TYPE", "range takes constant whole numbers.")),
        });
        let (start, end, step) = match *numbers.collect::<Result<Vec<_>>>()? {
            [end] => (0, end, 1),
            [start, end] => (start, end, 1),
            [start, end, step, ..] if step != 0 => (start, end, step),
            _ => return Err(Error::new("FAILED_FUNCTION_CALL", "range cannot count in steps of 0.")),
        };
        let count = if (end > start) == (step > 0) { end.abs_diff(start).div_ceil(step.unsigned_abs()) } else { 0 };
        Ok(Self { start, step, count })
    }
}

impl Source for Range {
    fn schema(&self) -> SchemaRef {
        Arc::new(Schema::new(vec![Field::new("id", DataType::Int64, false)]))
    }

    fn row_count(&self) -> Option<u64> {
        Some(self.count)
    }

    fn scan(&self, columns: &[usize], _: Option<ExpressionRef>, limit: Option<usize>) -> Result<Vec<RecordBatch>> {
        let count = usize::try_from(self.count).unwrap_or(usize::MAX).min(limit.unwrap_or(usize::MAX));
        limits::check_rows(count)?;
        let ids = Int64Array::from_iter_values(
            (0..count as i64).map(|at| self.start.wrapping_add(at.wrapping_mul(self.step))),
        );
        Ok(vec![RecordBatch::try_new(self.schema(), vec![Arc::new(ids)])?.project(columns)?])
    }
}
