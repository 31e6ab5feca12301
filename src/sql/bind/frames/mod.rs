//! Binds a DataFrame's steps, with the same rules for names and types as SQL.
//!
//! Each new frame is bound once by itself, over its inputs' columns and no rows, so that a wrong name fails at once. An
//! action binds the whole chain. Where that grows deep, the rows so far are worked out, and the chain goes on from them.

mod columns;
mod combine;
mod partitions;
mod projection;
mod references;
mod settled;
mod sources;

use std::sync::Arc;

use datafusion_expr::{LogicalPlan, LogicalPlanBuilder, Sort};

pub use self::settled::Settled;
use super::{Attribute, Binder, Bound, Clause, count_tables, depth, filter, scope::Visibility, select};
use crate::{
    Error, Result,
    sql::frame::{Column, Operation, Origin, Plan},
};

/// How far a chain may grow before its rows are worked out: in steps, in levels of its plan and in levels of a column.
const MAX_STEPS: usize = 40;
const MAX_DEPTH: usize = 80;

struct Framed {
    bound: Bound,
    /// With more than one, a hidden column has each row's, and the rows are in that order.
    partitions: usize,
}

enum Stage {
    /// With how many steps it has taken since it was settled.
    Planned(Framed, usize),
    Settled(Settled),
}

impl Binder<'_> {
    /// The columns that `plan` gives, from those of its inputs.
    pub fn analyze(&mut self, plan: &Plan, inputs: Vec<Settled>) -> Result<Settled> {
        let stage = self.stage(plan, inputs.into_iter().map(Stage::Settled).collect())?;
        self.settled(stage)
    }

    /// The rows of `plan`, with each one's partition.
    pub fn run_frame(&mut self, plan: &Plan) -> Result<Settled> {
        let stage = self.chain(plan)?;
        let mut framed = self.planned(stage)?;
        framed.bound.attributes.retain(|column| matches!(column.visibility, Visibility::Shown | Visibility::Partition));
        self.settle(framed)
    }

    /// A temporary view of a frame.
    pub(super) fn frame_view(&mut self, plan: &Plan) -> Result<Bound> {
        let stage = self.apart(self.outside.definitions, "", |binder| binder.chain(plan))?;
        let Bound { plan, attributes } = self.planned(stage)?.bound.shown();
        let anonymous = |column| Attribute { origin: None, copied_for: None, ..column };
        Ok(Bound { plan, attributes: attributes.into_iter().map(anonymous).collect() })
    }

    fn chain(&mut self, last: &Plan) -> Result<Stage> {
        let (mut waiting, mut done) = (vec![(last, false)], Vec::new());
        while let Some((plan, has_inputs)) = waiting.pop() {
            // A query binds its own, each time that it names one.
            let inputs = if matches!(plan.operation, Operation::Query(_)) { &[] } else { &plan.inputs[..] };
            if has_inputs {
                let inputs = done.split_off(done.len() - inputs.len());
                done.push(self.stage(plan, inputs)?);
            } else {
                waiting.push((plan, true));
                waiting.extend(inputs.iter().rev().map(|input| (input.as_ref(), false)));
            }
        }
        done.pop().ok_or_else(|| Error::internal("a DataFrame has no steps"))
    }

    fn stage(&mut self, plan: &Plan, mut inputs: Vec<Stage>) -> Result<Stage> {
        let seed = plan.seed ^ self.micro_batch().map_or(0, |batch| batch.get().salt);
        self.outside.seed.set(seed);
        if let (Operation::WithColumns { columns }, [Stage::Settled(input)]) = (&plan.operation, &mut inputs[..])
            && self.extend_settled(plan.id, input, columns)?
        {
            return Ok(inputs.remove(0));
        }
        let steps = |stage: &Stage| if let Stage::Planned(_, steps) = stage { *steps } else { 0 };
        let steps = 1 + inputs.iter().map(steps).max().unwrap_or(0);
        let inputs = inputs.into_iter().map(|input| self.planned(input)).collect::<Result<_>>()?;
        self.outside.seed.set(seed);
        let mut framed = self.step(plan, inputs).map_err(|error| Error { span: None, ..error })?;
        let Bound { plan: made, attributes } = &mut framed.bound;
        let shown = attributes.iter_mut().filter(|column| column.visibility == Visibility::Shown);
        shown.enumerate().for_each(|(at, column)| _ = column.origin.get_or_insert(Origin(plan.id, at)));
        let hidden = attributes.iter_mut().filter(|column| column.visibility == Visibility::ByName);
        hidden.for_each(|column| _ = column.origin.get_or_insert(Origin(plan.id, u32::MAX as usize)));
        let deepest = attributes.iter().map(|column| column.bulk.depth).fold(depth(made), usize::max);
        match steps >= MAX_STEPS || deepest > MAX_DEPTH {
            true => self.settle(framed).map(Stage::Settled),
            false => Ok(Stage::Planned(framed, steps)),
        }
    }

    fn planned(&mut self, stage: Stage) -> Result<Framed> {
        match stage {
            Stage::Planned(framed, _) => Ok(framed),
            Stage::Settled(settled) => self.resume(settled),
        }
    }

    fn settled(&mut self, stage: Stage) -> Result<Settled> {
        match stage {
            Stage::Planned(framed, _) => self.settle(framed),
            Stage::Settled(settled) => Ok(settled),
        }
    }

    fn step(&mut self, plan: &Plan, inputs: Vec<Framed>) -> Result<Framed> {
        let mut inputs = inputs.into_iter();
        let mut input = || inputs.next().ok_or_else(|| Error::internal("a DataFrame lost an input"));
        match &plan.operation {
            Operation::Query(query) => self.frame_query(query, &plan.inputs).map(Framed::whole),
            Operation::Rows(rows) => self.local_rows(rows).map(Framed::whole),
            Operation::Select { items } => self.frame_select(input()?, items),
            Operation::WithColumns { columns } => self.with_columns(input()?, columns),
            Operation::Rename { names } => self.rename_columns(input()?, names),
            Operation::Drop { names, columns } => self.drop_columns(input()?, names, columns),
            Operation::Filter { condition } => self.frame_filter(input()?, condition),
            Operation::Sort { keys, within_partitions } => self.frame_sort(input()?, keys, *within_partitions),
            Operation::Limit { skip, take } => {
                let Bound { plan, attributes } = Framed::whole(input()?.bound).bound;
                let plan = LogicalPlanBuilder::from(plan).limit(*skip, *take)?.build()?;
                Ok(Framed::whole(Bound { plan, attributes }))
            }
            Operation::Alias { name } => Ok(input()?.aliased(name)),
            Operation::Distinct {} => self.distinct(input()?.bound.shown()).map(Framed::whole),
            Operation::Aggregate(aggregate) => self.frame_aggregate(input()?, aggregate),
            Operation::Unpivot { columns, name, value } => self.frame_unpivot(input()?, columns, name, value),
            Operation::Join { kind, on, using } => {
                self.frame_join([input()?, input()?], plan, *kind, on.as_ref(), using).map(Framed::whole)
            }
            Operation::Combine { operator, keeps_duplicates } => {
                self.combine([input()?, input()?], *operator, *keeps_duplicates)
            }
            Operation::Partition { count, by } => self.partition(input()?, *count, by),
            Operation::Stream(source) => self.stream_rows(plan.id, source).map(Framed::whole),
            Operation::Watermark { column, delay } => {
                let Framed { bound, partitions } = input()?;
                Ok(Framed { bound: self.with_watermark(bound, plan.id, column, delay)?, partitions })
            }
            Operation::DropDuplicates { names } => self.drop_duplicates(input()?.bound, Some(names)).map(Framed::whole),
        }
    }

    fn frame_filter(&mut self, input: Framed, condition: &Column) -> Result<Framed> {
        let Bound { plan, attributes } = input.bound;
        let condition = self.over(attributes.clone(), Clause::Where, &columns::read(condition)?.expr)?;
        self.charge_condition(&condition, count_tables(&plan))?;
        Ok(Framed { bound: Bound { plan: filter(plan, Some(condition.expr))?, attributes }, ..input })
    }

    fn frame_sort(&mut self, input: Framed, keys: &[Column], within_partitions: bool) -> Result<Framed> {
        let Framed { bound: Bound { plan, attributes }, partitions } =
            if within_partitions { input } else { Framed::whole(input.bound) };
        let partition = attributes.iter().filter(|column| column.visibility == Visibility::Partition);
        let mut order: Vec<_> = partition.map(|column| column.expr().sort(true, true)).collect();
        self.within(attributes.clone(), |binder| {
            for key in keys.iter().map(columns::read) {
                let key = key?;
                for value in binder.arguments([&key.expr])? {
                    order.push(select::sort_key(value, &key.order)?);
                }
            }
            Ok(())
        })?;
        let plan = LogicalPlan::Sort(Sort { expr: order, input: Arc::new(plan), fetch: None });
        Ok(Framed { bound: Bound { plan, attributes }, partitions })
    }
}

impl Framed {
    /// In one partition. After a shuffle, Spark joins small partitions into one.
    fn whole(mut bound: Bound) -> Self {
        bound.attributes.retain(|column| column.visibility != Visibility::Partition);
        Self { bound, partitions: 1 }
    }

    fn aliased(mut self, name: &str) -> Self {
        let attributes = &mut self.bound.attributes;
        attributes.retain(|column| !matches!(column.visibility, Visibility::Qualified | Visibility::Dropped));
        attributes.iter_mut().for_each(|column| column.qualifier = vec![name.to_owned()]);
        self
    }
}

impl Bound {
    fn shown(mut self) -> Self {
        self.attributes.retain(|column| column.visibility == Visibility::Shown);
        self
    }
}
