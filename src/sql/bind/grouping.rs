//! `GROUP BY`, with `ROLLUP`, `CUBE` and `GROUPING SETS`.
//!
//! For several sets of keys, each row is copied once for each set, with nulls for the keys that the set leaves out.
//! Then one grouping does for all.

use std::sync::Arc;

use arrow::{
    array::{ArrayRef, Int64Array},
    datatypes::DataType,
};
use datafusion_common::NullEquality;
use datafusion_expr::{Aggregate, Expr, JoinType, LogicalPlan};
use sqlparser::ast::{self, GroupByExpr, GroupByWithModifier};

use super::{
    Attribute, Binder, Bound, Clause,
    joins::join,
    select::{Outputs, replace},
};
use crate::{
    Error, Result,
    error::ErrorKind,
    sql::{functions, limits, run::Kernel, syntax::tree, typed::Typed},
};

/// Each set has a bit for each key that it holds.
type Sets = Vec<u64>;

#[derive(Default)]
struct Grouping {
    keys: Vec<Typed>,
    /// None for a plain `GROUP BY`.
    sets: Option<Sets>,
}

impl Binder<'_> {
    /// Groups `input` if the query asks for that, and has `outputs` read the groups.
    pub(super) fn group(
        &mut self,
        input: LogicalPlan,
        clause: &GroupByExpr,
        has_aggregates: bool,
        outputs: &mut Outputs,
    ) -> Result<LogicalPlan> {
        let Grouping { keys, sets } = self.grouping(clause)?;
        if keys.is_empty() && sets.is_none() && !has_aggregates {
            return self.check_ungrouped().map(|()| input);
        }
        let exprs: Vec<_> = keys.iter().map(|key| key.expr.clone()).collect();
        let keyed = match &sets {
            Some(sets) => self.copy_for_sets(input, keys, sets)?,
            None if keys.is_empty() => Bound { plan: input, attributes: Vec::new() },
            None => self.extend(input, keys)?,
        };
        let set = keyed.attributes.get(exprs.len());
        let frame = &mut self.frame;
        let mut substitute =
            |part: &Expr| match (exprs.iter().zip(&keyed.attributes).find(|(key, _)| *key == part), part) {
                (Some((_, key)), _) if part.as_literal().is_none() => Ok(Some(key.expr())),
                (_, Expr::ScalarFunction(call)) if call.name().starts_with("grouping") => {
                    left_out(call.name(), &call.args, &exprs, set).map(Some)
                }
                (_, Expr::Column(column)) => {
                    match frame.attributes.iter().find(|attribute| attribute.id == column.name) {
                        Some(attribute) => Err(ungrouped(attribute, exprs.is_empty())),
                        None => Ok(None),
                    }
                }
                _ => Ok(None),
            };
        let late = frame.windows.iter_mut().chain(&mut frame.generators).map(|(_, expr)| expr);
        for expr in outputs.items.iter_mut().map(|item| &mut item.expr).chain(late) {
            replace(expr, &mut substitute)?;
        }
        for expr in outputs
            .having
            .iter_mut()
            .chain(&mut outputs.qualify)
            .chain(outputs.order.iter_mut().map(|key| &mut key.expr))
        {
            // Spark looks for these clauses' columns among the groups, where an ungrouped one simply is not.
            replace(expr, &mut substitute).map_err(|error| match error.kind() == ErrorKind::NotGrouped {
                true => Error { class: "UNRESOLVED_COLUMN.WITH_SUGGESTION".to_owned(), ..error },
                false => error,
            })?;
        }
        let aggregates: Vec<_> = frame.aggregates.drain(..).map(|(column, expr)| expr.alias(column.id)).collect();
        if aggregates.is_empty() && keyed.attributes.is_empty() {
            return Ok(Bound::one_row()?.plan);
        }
        let keys = keyed.attributes.iter().map(Attribute::expr).collect();
        let rows = self.rows_to_group(keyed, &aggregates)?;
        Ok(LogicalPlan::Aggregate(Aggregate::try_new(Arc::new(rows), keys, aggregates)?))
    }

    pub(super) fn check_ungrouped(&self) -> Result<()> {
        if self.frame.aggregates.is_empty() {
            return Ok(());
        }
        Err(Error::new(
            "UNSUPPORTED_EXPR_FOR_OPERATOR",
            "This query makes no groups, so it cannot be sorted by an aggregate.",
        ))
    }

    fn grouping(&mut self, clause: &GroupByExpr) -> Result<Grouping> {
        self.frame.clause = Clause::GroupBy;
        let (exprs, modifiers) = match clause {
            GroupByExpr::Expressions(exprs, modifiers) => (exprs, modifiers),
            GroupByExpr::All(_) => {
                let is_key = |item: &&Typed| item.expr.any_column_refs() && !self.is_computed_late(item);
                return Ok(Grouping { keys: self.frame.aliases.iter().filter(is_key).cloned().collect(), sets: None });
            }
        };
        let mut grouping = Grouping::default();
        let (mut sets, mut is_plain, mut members) = (vec![0], modifiers.is_empty(), Vec::new());
        for expr in exprs {
            let choices = match self.sets(expr, &mut grouping)? {
                Some(choices) => {
                    is_plain = false;
                    choices
                }
                None => vec![self.key_bits(expr, &mut grouping)?],
            };
            check_sets(sets.len().saturating_mul(choices.len()))?;
            sets = sets.iter().flat_map(|set| choices.iter().map(move |choice| set | choice)).collect();
            members.extend(choices);
        }
        match modifiers.first() {
            Some(GroupByWithModifier::Rollup) => sets = rollup(&members)?,
            Some(GroupByWithModifier::Cube) => sets = cube(&members)?,
            Some(GroupByWithModifier::GroupingSets(expr)) => sets = self.sets(expr, &mut grouping)?.unwrap_or(sets),
            Some(GroupByWithModifier::Totals) => {
                return Err(Error::new("PARSE_SYNTAX_ERROR", "Spark has no WITH TOTALS."));
            }
            None => {}
        }
        limits::check(if is_plain { 0 } else { grouping.keys.len() }, 63, "keys in grouping sets")?;
        Ok(Grouping { sets: (!is_plain).then_some(sets), ..grouping })
    }

    fn sets(&mut self, expr: &ast::Expr, grouping: &mut Grouping) -> Result<Option<Sets>> {
        match expr {
            ast::Expr::GroupingSets(sets) => {
                check_sets(sets.len())?;
                let bits =
                    |set: &Vec<ast::Expr>| set.iter().try_fold(0, |bits, key| Ok(bits | self.key_bits(key, grouping)?));
                sets.iter().map(bits).collect::<Result<_>>().map(Some)
            }
            ast::Expr::Function(function) => {
                let name = tree::function_name(&function.name);
                if name != "rollup" && name != "cube" {
                    return Ok(None);
                }
                let members = tree::arguments(function).into_iter().map(|member| self.key_bits(member, grouping));
                let members = members.collect::<Result<Vec<_>>>()?;
                if name == "cube" { cube(&members) } else { rollup(&members) }.map(Some)
            }
            _ => Ok(None),
        }
    }

    /// Adds a key, or several in brackets, to `grouping`.
    fn key_bits(&mut self, expr: &ast::Expr, grouping: &mut Grouping) -> Result<u64> {
        if let ast::Expr::Tuple(members) = expr {
            return members.iter().try_fold(0, |bits, member| Ok(bits | self.key_bits(member, grouping)?));
        }
        let key = self.item_or_expression(expr, "GROUP")?;
        if self.is_computed_late(&key) {
            let class =
                if matches!(expr, ast::Expr::Value(_)) { "GROUP_BY_POS_AGGREGATE" } else { "GROUP_BY_AGGREGATE" };
            return Err(Error::new(
                class,
                format!("`{}` is worked out from groups, so it cannot be what makes them.", key.name),
            ));
        }
        if key.data_type == crate::columnar::types::VARIANT {
            let message = format!("`{}` is a variant, and variants cannot be compared to make groups.", key.name);
            return Err(Error::new("GROUP_EXPRESSION_TYPE_IS_NOT_ORDERABLE", message));
        }
        let position = grouping.keys.iter().position(|known| known.expr == key.expr).unwrap_or_else(|| {
            grouping.keys.push(key);
            grouping.keys.len() - 1
        });
        limits::check(grouping.keys.len(), limits::COLUMNS, "keys in one GROUP BY")?;
        Ok(1_u64.checked_shl(position as u32).unwrap_or(0))
    }

    fn is_computed_late(&self, value: &Typed) -> bool {
        value
            .expr
            .column_refs()
            .iter()
            .any(|column| self.frame.attributes.iter().all(|attribute| attribute.id != column.name))
    }

    /// Gives the keys, then the set's bits, then its number, which tells apart two sets that are alike.
    fn copy_for_sets(&mut self, input: LogicalPlan, keys: Vec<Typed>, sets: &Sets) -> Result<Bound> {
        let bits: ArrayRef = Arc::new(Int64Array::from_iter_values(sets.iter().map(|set| *set as i64)));
        let numbers = Arc::new(Int64Array::from_iter_values(0..sets.len() as i64));
        let attributes = vec![self.attribute("", DataType::Int64), self.attribute("", DataType::Int64)];
        let sets = Bound::of_columns(attributes, vec![bits, numbers], sets.len())?;
        let (set_columns, mut values) = (sets.values(), Vec::new());
        for (position, key) in keys.into_iter().enumerate() {
            let kernel = Kernel::by_row("holds key", &DataType::Boolean, false, |row| {
                Ok((row.int(0) >> row.int(1) & 1 == 1).into())
            });
            let arguments = set_columns.iter().take(1).cloned().chain([Typed::scalar(position as i64)]).collect();
            values.push(functions::call("case when", vec![Typed::apply(kernel, arguments)?, key])?);
        }
        values.extend(set_columns);
        self.extend(join(input, sets.plan, JoinType::Inner, Vec::new(), None, NullEquality::NullEqualsNothing)?, values)
    }
}

fn check_sets(count: usize) -> Result<()> {
    limits::check(count, limits::GROUPING_SETS, "grouping sets")
}

fn rollup(members: &[u64]) -> Result<Sets> {
    check_sets(members.len() + 1)?;
    let set = |length| members.iter().take(length).fold(0, |set, member| set | member);
    Ok((0..=members.len()).rev().map(set).collect())
}

fn cube(members: &[u64]) -> Result<Sets> {
    check_sets(1 << members.len().min(20))?;
    Ok(members.iter().fold(vec![0], |sets, member| sets.iter().flat_map(|set| [set | member, *set]).collect()))
}

fn marker_type(name: &str) -> DataType {
    if name == "grouping" { DataType::Int8 } else { DataType::Int64 }
}

fn misplaced() -> Error {
    Error::new("UNSUPPORTED_GROUPING_EXPRESSION", "grouping and grouping_id need a ROLLUP, a CUBE or GROUPING SETS.")
}

/// Stands for `grouping` or `grouping_id` until the keys are known.
pub(super) fn marker(name: &str, arguments: &[Typed]) -> Result<Typed> {
    if name == "grouping" {
        functions::check_count(name, arguments.len(), 1, 1)?;
    }
    let kernel = Kernel::new(name, &marker_type(name), |_, _| Err(misplaced()));
    let value = Typed::unfolded(arguments.to_vec(), marker_type(name), |arguments| kernel.call(arguments))?;
    Ok(value.named(format!("{name}({})", functions::names(arguments))))
}

/// A bit for each of `asked`, or else for each key, that is 1 where the row's set leaves it out.
fn left_out(name: &str, asked: &[Expr], keys: &[Expr], set: Option<&Attribute>) -> Result<Expr> {
    let set = set.ok_or_else(misplaced)?;
    let positions =
        if asked.is_empty() { keys } else { asked }.iter().map(|expr| keys.iter().position(|key| key == expr));
    let positions = positions.collect::<Option<Vec<_>>>().ok_or_else(|| {
        Error::new(
            &format!("{}_COLUMN_MISMATCH", name.to_uppercase()),
            format!("{name} takes only the keys of the GROUP BY."),
        )
    })?;
    let bits = set.value().map(&format!("left out {positions:?}"), &marker_type(name), move |row| {
        Ok(positions.iter().fold(0, |bits, position| bits << 1 | (!row.int(0) >> position & 1)).into())
    });
    Ok(bits?.expr)
}

fn ungrouped(column: &Attribute, has_no_keys: bool) -> Error {
    let message = format!("`{}` may differ between the rows of a group, so it has no one value to show.", column.name);
    Error::new(if has_no_keys { "MISSING_GROUP_BY" } else { "MISSING_AGGREGATION" }, message)
        .help(format!("Add it to GROUP BY, or put it in an aggregate such as max({}).", column.name))
}
