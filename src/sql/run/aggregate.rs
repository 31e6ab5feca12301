//! Groups rows, and feeds them to DataFusion's accumulators. Groups come out as they first appear.

use std::sync::Arc;

use arrow::{
    array::{Array, ArrayRef, Int64Array, RecordBatch, UInt32Array, UInt64Array},
    datatypes::{Field, Schema, SchemaRef},
};
use datafusion_expr::{Aggregate, EmitTo, Expr, GroupsAccumulator, LogicalPlan, expr::AggregateFunction};
use datafusion_physical_expr::{
    GroupsAccumulatorAdapter, PhysicalExpr, aggregate::AggregateExprBuilder, expressions::Column,
};

use super::{Context, Rows, Table, batch, keys, pick};
use crate::{Error, Result};

impl Context<'_> {
    pub(super) fn aggregate(self, aggregate: &Aggregate) -> Result<RecordBatch> {
        let schema = aggregate.schema.inner();
        if let Some(count) = known_count(aggregate) {
            let count: ArrayRef = Arc::new(Int64Array::from(vec![count as i64]));
            return batch(schema, vec![count; schema.fields().len()], 1);
        }
        let (rows, _held) = self.input(&aggregate.input)?;
        let key_columns = rows.columns(&aggregate.group_expr)?;
        let (groups, firsts) = match key_columns.as_slice() {
            [] => (vec![0; rows.count()], vec![0]),
            columns => keys::groups(&keys::encode(columns, &[], rows.count())?),
        };
        let firsts = UInt32Array::from(firsts);
        let aggregates = aggregate.aggr_expr.iter().map(|expr| {
            let function = function(expr).ok_or_else(|| Error::internal("an aggregate is not a function"))?;
            accumulate(function, &rows, groups.clone(), firsts.len())
        });
        let columns = self.budget.collect(key_columns.iter().map(|column| pick(column, &firsts)).chain(aggregates))?;
        batch(schema, columns, firsts.len())
    }
}

fn function(expr: &Expr) -> Option<&AggregateFunction> {
    match expr {
        Expr::Alias(alias) => function(&alias.expr),
        Expr::AggregateFunction(function) => Some(function),
        _ => None,
    }
}

/// Answers an unfiltered `count(*)` without a scan, if the source can.
fn known_count(aggregate: &Aggregate) -> Option<u64> {
    let counts_rows = |expr| {
        function(expr).is_some_and(|AggregateFunction { func, params }| {
            func.name() == "count"
                && !params.distinct
                && matches!(params.args.as_slice(), [Expr::Literal(one, _)] if !one.is_null())
        })
    };
    let mut input = aggregate.input.as_ref();
    while let LogicalPlan::Projection(projection) = input {
        input = &projection.input;
    }
    let LogicalPlan::TableScan(scan) = input else { return None };
    let applies = aggregate.group_expr.is_empty() && aggregate.aggr_expr.iter().all(counts_rows);
    Table::of(scan).ok().filter(|_| applies)?.source.row_count()
}

fn accumulate(function: &AggregateFunction, rows: &Rows, mut groups: Vec<usize>, count: usize) -> Result<ArrayRef> {
    let mut arguments = rows.columns(&function.params.args)?;
    if function.params.distinct {
        let group: ArrayRef = Arc::new(UInt64Array::from_iter_values(groups.iter().map(|group| *group as u64)));
        let (_, firsts) = keys::groups(&keys::encode(&[arguments.as_slice(), &[group]].concat(), &[], rows.count())?);
        groups = firsts.iter().filter_map(|row| groups.get(*row as usize).copied()).collect();
        let firsts = UInt32Array::from(firsts);
        arguments = arguments.iter().map(|argument| pick(argument, &firsts)).collect::<Result<_>>()?;
    }
    if let (name @ ("first_value" | "last_value"), [values]) = (function.func.name(), arguments.as_slice()) {
        return ends(values, &groups, count, name == "last_value");
    }
    let (schema, columns) = describe(&arguments);
    let ignores_nulls = function.params.null_treatment.is_some();
    let builder = AggregateExprBuilder::new(function.func.clone(), columns).with_ignore_nulls(ignores_nulls);
    let aggregate = builder.schema(schema).alias(function.func.name()).build()?;
    if count == 1 {
        let mut accumulator = aggregate.create_accumulator()?;
        accumulator.update_batch(&arguments)?;
        return Ok(accumulator.evaluate()?.to_array()?);
    }
    if count == 0 {
        return Ok(arrow::array::new_empty_array(aggregate.field().data_type()));
    }
    let mut accumulator: Box<dyn GroupsAccumulator> = if aggregate.groups_accumulator_supported() {
        aggregate.create_groups_accumulator()?
    } else {
        Box::new(GroupsAccumulatorAdapter::new(move || aggregate.create_accumulator()))
    };
    accumulator.update_batch(&arguments, &groups, None, count)?;
    Ok(accumulator.evaluate(EmitTo::All)?)
}

/// The first or last value of each group that is not null. DataFusion would keep an array for each group.
fn ends(values: &ArrayRef, groups: &[usize], count: usize, wants_last: bool) -> Result<ArrayRef> {
    let mut rows = vec![None; count];
    for (row, group) in (0_u32..).zip(groups).filter(|(row, _)| values.is_valid(*row as usize)) {
        if let Some(chosen) = rows.get_mut(*group).filter(|chosen| wants_last || chosen.is_none()) {
            *chosen = Some(row);
        }
    }
    pick(values, &UInt32Array::from(rows))
}

/// A schema for arrays that are already evaluated, and an expression that reads each.
pub(super) fn describe(arrays: &[ArrayRef]) -> (SchemaRef, Vec<Arc<dyn PhysicalExpr>>) {
    let fields =
        arrays.iter().enumerate().map(|(at, array)| Field::new(at.to_string(), array.data_type().clone(), true));
    let columns = (0..arrays.len()).map(|at| Arc::new(Column::new(&at.to_string(), at)) as _);
    (Arc::new(Schema::new(fields.collect::<Vec<_>>())), columns.collect())
}
