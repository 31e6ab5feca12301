//! Sorts rows into partitions, and has DataFusion evaluate a window function over each.

use std::sync::Arc;

use arrow::{
    array::{Array, ArrayRef, Int64Array, RecordBatch, UInt32Array},
    compute::SortOptions,
};
use datafusion_common::{DataFusionError, ScalarValue};
use datafusion_expr::{Expr, Window, WindowFrame, WindowFrameBound, WindowFrameUnits, expr::WindowFunction};
use datafusion_physical_expr::{PhysicalSortExpr, expressions::lit};
use datafusion_physical_plan::windows::create_window_expr;

use super::{CHUNK, Context, Rows, aggregate::describe, batch, end_to_end, keys, pick};
use crate::{
    Error, Result,
    sql::{limits, values::size},
};

impl Context<'_> {
    /// As in Spark, rows come out in the order of the last window.
    pub(super) fn window(self, window: &Window) -> Result<RecordBatch> {
        let (rows, _held) = self.input(&window.input)?;
        if rows.count() == 0 {
            return Ok(RecordBatch::new_empty(window.schema.inner().clone()));
        }
        let (mut results, mut order) = (Vec::new(), Vec::from_iter(0..rows.count() as u32));
        let mut held = self.budget.hold(0)?;
        for expr in &window.window_expr {
            let Expr::WindowFunction(function) = expr.clone().unalias() else {
                return Err(Error::internal("a window is not a function"));
            };
            let sorted = evaluate(&function, &rows, &mut order)?;
            let mut places = Vec::from_iter(0..rows.count() as u32);
            places.sort_unstable_by_key(|place| order.get(*place as usize));
            results.push(held.part_of_step(pick(&sorted, &places.into())?)?);
        }
        let order = UInt32Array::from(order);
        let mut columns = rows.pick(&order)?;
        for result in &results {
            columns.push(pick(result, &order)?);
        }
        batch(window.schema.inner(), columns, rows.count())
    }
}

/// Sorts `order` as the window asks, and gives the function's values in that order.
fn evaluate(WindowFunction { fun, params }: &WindowFunction, rows: &Rows, order: &mut [u32]) -> Result<ArrayRef> {
    let partitions = keys::encode(&rows.columns(&params.partition_by)?, &[], rows.count())?;
    let sort_columns = rows.columns(params.order_by.iter().map(|key| &key.expr))?;
    let sort_orders: Vec<_> = params.order_by.iter().map(keys::order).collect();
    let sort_keys = keys::encode(&sort_columns, &sort_orders, rows.count())?;
    order.sort_by_key(|row| (partitions.value(*row as usize), sort_keys.value(*row as usize)));
    let positions = UInt32Array::from(order.to_vec());

    // Unless the frame measures the sort key, all that matters is which rows tie.
    let (key, options) = match sort_columns.first().zip(sort_orders.first()) {
        Some((column, options)) if measures_key(&params.window_frame) => (pick(column, &positions)?, *options),
        _ => {
            let ties = order.chunk_by(|a, b| sort_keys.value(*a as usize) == sort_keys.value(*b as usize));
            let ranks = (0..).zip(ties).flat_map(|(rank, tie)| std::iter::repeat_n(rank, tie.len()));
            (Arc::new(Int64Array::from_iter_values(ranks)) as ArrayRef, SortOptions::default())
        }
    };
    let mut arrays =
        rows.columns(&params.args)?.iter().map(|array| pick(array, &positions)).collect::<Result<Vec<_>>>()?;
    arrays.push(key);
    let (schema, mut columns) = describe(&arrays);
    let order_by = Vec::from_iter(columns.pop().map(|key| PhysicalSortExpr::new(key, options)));
    let arguments =
        params.args.iter().zip(columns).map(|(expr, column)| expr.as_literal().cloned().map_or(column, lit));
    let (frame, ignores_nulls) = (Arc::new(params.window_frame.clone()), params.null_treatment.is_some());
    let arguments: Vec<_> = arguments.collect();
    let function = create_window_expr(
        fun,
        String::new(),
        &arguments,
        &[],
        &order_by,
        frame,
        schema.clone(),
        ignores_nulls,
        false,
        None,
    )?;

    let (sorted, mut start) = (batch(&schema, arrays, rows.count())?, 0);
    let (mut held, mut chunks, mut parts) = (rows.context.budget.hold(0)?, Vec::new(), Vec::new());
    for partition in order.chunk_by(|a, b| partitions.value(*a as usize) == partitions.value(*b as usize)) {
        let partition = sorted.slice(start, partition.len());
        if let Some(values) = partition.columns().first() {
            check_copies(fun.name(), &params.window_frame, values, rows.context)?;
        }
        parts.push(held.part_of_step(function.evaluate(&partition).map_err(|error| match error {
            DataFusionError::NotImplemented(_) => {
                Error::unsupported(format!("{} over a frame whose start moves", fun.name()))
            }
            other => other.into(),
        })?)?);
        start += partition.num_rows();
        // Millions of tiny arrays would take far more than their values.
        if parts.len() == CHUNK || start == rows.count() {
            chunks.push(end_to_end(&std::mem::take(&mut parts))?);
        }
    }
    end_to_end(&chunks)
}

/// Each row of a partition may get a copy of its longest value, or of its whole frame.
fn check_copies(function: &str, frame: &WindowFrame, values: &ArrayRef, context: Context) -> Result<()> {
    let rows = values.len();
    let bytes = match function {
        "array_agg" => {
            let width = frame_rows(frame).unwrap_or(rows).min(rows);
            context.budget.spend(rows.saturating_mul(width))?;
            size::of(values).saturating_mul(width)
        }
        "count" | "lag" | "lead" => return Ok(()),
        _ if values.data_type().is_primitive() => return Ok(()),
        _ => (0..rows).map(|row| size::of_row(values, row)).max().unwrap_or(0).saturating_mul(rows),
    };
    limits::check_step_bytes(bytes)?;
    context.budget.hold(size::of_lone_values(rows, values.data_type())?.saturating_mul(2)).map(drop)
}

/// The most rows that a frame can have, if it says.
fn frame_rows(frame: &WindowFrame) -> Option<usize> {
    let reach = |bound: &WindowFrameBound| match bound {
        _ if frame.units != WindowFrameUnits::Rows => None,
        WindowFrameBound::CurrentRow => Some(0),
        WindowFrameBound::Preceding(ScalarValue::UInt64(rows))
        | WindowFrameBound::Following(ScalarValue::UInt64(rows)) => *rows,
        _ => None,
    };
    usize::try_from(reach(&frame.start_bound)? + reach(&frame.end_bound)? + 1).ok()
}

fn measures_key(frame: &WindowFrame) -> bool {
    let is_offset = |bound: &WindowFrameBound| !bound.is_unbounded() && *bound != WindowFrameBound::CurrentRow;
    frame.units == WindowFrameUnits::Range && (is_offset(&frame.start_bound) || is_offset(&frame.end_bound))
}
