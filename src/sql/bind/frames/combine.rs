//! The steps that take two frames: joins, and `union` and its like.

use std::{collections::HashSet, sync::Arc};

use datafusion_expr::JoinType;
use sqlparser::ast;

use super::{Framed, columns, references};
use crate::{
    Result,
    error::Span,
    sql::{
        bind::{Attribute, Binder, Bound, joins::joined, scope::Visibility},
        frame::{Column, JoinKind, Plan, SetOperator},
        functions, limits,
        statement::Name,
        typed::Typed,
    },
};

impl Binder<'_> {
    pub(super) fn frame_join(
        &mut self,
        sides: [Framed; 2],
        plan: &Plan,
        kind: JoinKind,
        on: Option<&Column>,
        using: &[String],
    ) -> Result<Bound> {
        let [left, mut right] = sides.map(|Framed { mut bound, .. }| {
            bound.attributes.retain(|column| !matches!(column.visibility, Visibility::Dropped | Visibility::Partition));
            bound
        });
        let origins: HashSet<_> = left.attributes.iter().filter_map(|column| column.origin).collect();
        let mut frames = None;
        for copy in right.attributes.iter_mut().filter(|column| column.origin.is_some_and(|it| origins.contains(&it))) {
            let lineage = || Arc::new(plan.inputs.last().map(|right| right.lineage_ids()).unwrap_or_default());
            copy.copied_for = Some(frames.get_or_insert_with(lineage).clone());
        }
        let kind = match kind {
            JoinKind::Inner => JoinType::Inner,
            JoinKind::Left => JoinType::Left,
            JoinKind::Right => JoinType::Right,
            JoinKind::Full => JoinType::Full,
            JoinKind::Semi => JoinType::LeftSemi,
            JoinKind::Anti => JoinType::LeftAnti,
        };
        match on {
            Some(condition) => {
                let mut condition = columns::read(condition)?.expr;
                references::tell_sides_apart(&mut condition);
                self.join_on(left, right, kind, &condition)
            }
            None if using.is_empty() => joined(left, right, kind, None),
            None => {
                let name = |name: &String| Name { parts: vec![name.clone()], span: Span { start: 0, end: 0 } };
                self.join_using(left, right, kind, &using.iter().map(name).collect::<Vec<_>>())
            }
        }
    }

    /// The result's columns are still the left frame's. A union keeps the partitions of both.
    pub(super) fn combine(
        &mut self,
        sides: [Framed; 2],
        operator: SetOperator,
        keeps_duplicates: bool,
    ) -> Result<Framed> {
        let [left, right] = sides;
        let (first, partitions) = (left.partitions, left.partitions + right.partitions);
        let is_shown = |column: &&Attribute| column.visibility == Visibility::Shown;
        let sources: Vec<_> = left.bound.attributes.iter().filter(is_shown).cloned().collect();
        let keeps_partitions = operator == SetOperator::Union
            && keeps_duplicates
            && right.bound.attributes.iter().filter(is_shown).count() == sources.len();
        let sides = match keeps_partitions {
            true => vec![self.numbered_from(0, left.bound)?, self.numbered_from(first, right.bound)?],
            false => vec![left.bound.shown(), right.bound.shown()],
        };
        let operator = match operator {
            SetOperator::Union => ast::SetOperator::Union,
            SetOperator::Intersect => ast::SetOperator::Intersect,
            SetOperator::Except => ast::SetOperator::Except,
        };
        let mut bound = self.set_operation(operator, keeps_duplicates, sides)?;
        for (column, source) in bound.attributes.iter_mut().zip(&sources) {
            column.inherit(&Attribute { units: None, ..source.clone() }, true);
        }
        let Some(partition) = bound.attributes.last_mut().filter(|_| keeps_partitions) else {
            return Ok(Framed::whole(bound));
        };
        (partition.visibility, partition.name) = (Visibility::Partition, String::new());
        limits::check(partitions, limits::PARTITIONS, "partitions in one DataFrame")?;
        Ok(Framed { bound, partitions })
    }

    /// The shown columns, and then each row's partition, counted from `first`.
    fn numbered_from(&mut self, first: usize, side: Bound) -> Result<Bound> {
        let own = side.attributes.iter().find(|column| column.visibility == Visibility::Partition);
        let number = match (own, Typed::scalar(first as i32)) {
            (Some(own), _) if first == 0 => own.value(),
            (Some(own), first) => functions::call("+", vec![own.value(), first])?,
            (None, first) => first,
        };
        let side = side.shown();
        let values = side.values().into_iter().chain([number]).collect();
        self.project(side.plan, values)
    }
}
