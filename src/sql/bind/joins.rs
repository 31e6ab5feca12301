//! Joins.

use std::sync::Arc;

use datafusion_common::NullEquality;
use datafusion_expr::{Expr, Join, JoinConstraint, JoinType, LogicalPlan};
use sqlparser::ast::{self, JoinOperator};

use super::{
    Attribute, Binder, Bound, Clause, check_depth, count_tables,
    scope::{Visibility, find},
};
use crate::{
    Error, Result,
    error::Span,
    sql::{functions, limits, statement::Name, syntax::tree},
};

impl Binder<'_> {
    pub(super) fn join(&mut self, left: Bound, right: Bound, operator: &JoinOperator) -> Result<Bound> {
        let (kind, constraint) = match operator {
            JoinOperator::Join(on) | JoinOperator::Inner(on) | JoinOperator::CrossJoin(on) => (JoinType::Inner, on),
            JoinOperator::Left(on) | JoinOperator::LeftOuter(on) => (JoinType::Left, on),
            JoinOperator::Right(on) | JoinOperator::RightOuter(on) => (JoinType::Right, on),
            JoinOperator::FullOuter(on) => (JoinType::Full, on),
            JoinOperator::Semi(on) | JoinOperator::LeftSemi(on) => (JoinType::LeftSemi, on),
            JoinOperator::Anti(on) | JoinOperator::LeftAnti(on) => (JoinType::LeftAnti, on),
            _ => return Err(Error::new("PARSE_SYNTAX_ERROR", "Spark has no join of this kind.")),
        };
        let shared = match constraint {
            ast::JoinConstraint::None => return joined(left, right, kind, None),
            ast::JoinConstraint::On(condition) => return self.join_on(left, right, kind, condition),
            ast::JoinConstraint::Using(names) => names.iter().map(tree::object_name).collect(),
            ast::JoinConstraint::Natural => {
                // Here alone, Spark 4.0 minds the case of names.
                let is_shared = |own: &&Attribute| shown(&right).any(|other| own.name == other.name);
                let name =
                    |column: &Attribute| Name { parts: vec![column.name.clone()], span: Span { start: 0, end: 0 } };
                shown(&left).filter(is_shared).map(name).collect::<Vec<_>>()
            }
        };
        self.join_using(left, right, kind, &shared)
    }

    pub fn inner_join(&mut self, left: Bound, right: Bound, condition: &ast::Expr) -> Result<Bound> {
        self.join_on(left, right, JoinType::Inner, condition)
    }

    pub(super) fn join_on(
        &mut self,
        left: Bound,
        right: Bound,
        kind: JoinType,
        condition: &ast::Expr,
    ) -> Result<Bound> {
        let condition = self.over([left.attributes.as_slice(), &right.attributes].concat(), Clause::On, condition)?;
        self.charge_condition(&condition, count_tables(&left.plan) + count_tables(&right.plan))?;
        joined(left, right, kind, Some(condition.expr))
    }

    /// Each shared column shows once, and first.
    pub(super) fn join_using(&mut self, left: Bound, right: Bound, kind: JoinType, names: &[Name]) -> Result<Bound> {
        let key = |side: &Bound, name: &Name| {
            find(&side.attributes, name)?.map(|(column, _)| column.clone()).ok_or_else(|| {
                let message = format!("USING needs a column `{}` on both sides of the join.", name.parts.join("."));
                Error::new("UNRESOLVED_USING_COLUMN_FOR_JOIN", message).at(name.span)
            })
        };
        let pairs = names.iter().map(|name| Ok([key(&left, name)?, key(&right, name)?])).collect::<Result<Vec<_>>>()?;
        let of_each_pair = |function| -> Result<Vec<_>> {
            pairs
                .iter()
                .map(
                    |[left, right]| Ok(functions::call(function, vec![left.value(), right.value()])?.named(&left.name)),
                )
                .collect()
        };
        let condition = (!pairs.is_empty()).then(|| functions::call("and", of_each_pair("=")?)).transpose()?;
        let Bound { plan, attributes: all } = joined(left, right, kind, condition.map(|condition| condition.expr))?;
        let mut result = match kind {
            JoinType::Full => self.extend(plan, of_each_pair("coalesce")?)?,
            JoinType::Right => Bound { plan, attributes: pairs.iter().map(|[_, right]| right.clone()).collect() },
            _ => Bound { plan, attributes: pairs.iter().map(|[left, _]| left.clone()).collect() },
        };
        result.attributes.iter_mut().for_each(|key| key.nulls.is_nullable |= kind == JoinType::Full);
        let rest = all.into_iter().filter(|column| result.attributes.iter().all(|key| key.id != column.id));
        let (copies, others): (Vec<_>, Vec<_>) =
            rest.partition(|column| pairs.iter().flatten().any(|key| key.id == column.id));
        result.attributes.extend(
            copies.into_iter().map(|copy| Attribute { visibility: Visibility::Qualified, ..copy }).chain(others),
        );
        Ok(result)
    }
}

fn shown(side: &Bound) -> impl Iterator<Item = &Attribute> {
    side.attributes.iter().filter(|column| column.visibility == Visibility::Shown)
}

pub(super) fn joined(left: Bound, right: Bound, kind: JoinType, condition: Option<Expr>) -> Result<Bound> {
    let outer = |columns: Vec<Attribute>, other: JoinType| {
        let is_nullable = kind == other || kind == JoinType::Full;
        columns.into_iter().map(move |column| Attribute { nulls: column.nulls.or_if(is_nullable), ..column })
    };
    let mut attributes: Vec<_> = outer(left.attributes, JoinType::Right).collect();
    if !matches!(kind, JoinType::LeftSemi | JoinType::LeftAnti) {
        attributes.extend(outer(right.attributes, JoinType::Left));
    }
    Ok(Bound {
        plan: join(left.plan, right.plan, kind, Vec::new(), condition, NullEquality::NullEqualsNothing)?,
        attributes,
    })
}

pub(super) fn join(
    left: LogicalPlan,
    right: LogicalPlan,
    kind: JoinType,
    on: Vec<(Expr, Expr)>,
    condition: Option<Expr>,
    nulls: NullEquality,
) -> Result<LogicalPlan> {
    check_depth(&left)?;
    limits::check(1 + count_joins(&left) + count_joins(&right), limits::JOINS, "joins on top of one another")?;
    Ok(LogicalPlan::Join(Join::try_new(
        Arc::new(left),
        Arc::new(right),
        on,
        condition,
        kind,
        JoinConstraint::On,
        nulls,
        false,
    )?))
}

/// The optimizer may turn a shallow tree of joins into a single chain, which is as deep as they are many.
fn count_joins(plan: &LogicalPlan) -> usize {
    let below = plan.inputs().into_iter().map(count_joins);
    if matches!(plan, LogicalPlan::Join(_)) { 1 + below.sum::<usize>() } else { below.max().unwrap_or(0) }
}
