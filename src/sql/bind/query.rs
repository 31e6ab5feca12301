//! Whole queries: `WITH`, set operations and `LIMIT`.

use std::{rc::Rc, sync::Arc};

use arrow::datatypes::DataType;
use datafusion_common::NullEquality;
use datafusion_expr::{
    Aggregate, Expr, JoinType, LogicalPlan, LogicalPlanBuilder, Union, Window, expr::WindowFunction,
};
use datafusion_functions_window::row_number::row_number_udwf;
use sqlparser::ast::{self, SetExpr, SetOperator, SetQuantifier};

use super::{Attribute, Binder, Bound, Clause, TREE_BYTES_A_BYTE, joins::join, same_name};
use crate::{
    Error, Result,
    sql::{
        limits,
        syntax::tree,
        values::{
            Value,
            types::{self, Strings, sql_name},
        },
    },
};

impl Binder<'_> {
    pub fn query(&mut self, query: &ast::Query) -> Result<Bound> {
        self.queries += 1;
        limits::check(
            self.queries,
            limits::QUERIES,
            "queries in one statement, counting each use of a view or a WITH",
        )?;
        let known = self.ctes.len();
        let bound = self.deeper(|binder| {
            binder.declare(query.with.as_ref())?;
            binder.ordered(&query.body, query.order_by.as_ref())
        });
        self.ctes.truncate(known);
        self.limit(bound?, query.limit_clause.as_ref())
    }

    fn deeper(&mut self, bind: impl FnOnce(&mut Self) -> Result<Bound>) -> Result<Bound> {
        limits::check(self.depth + 1, limits::QUERY_NESTING, "levels of queries, counting views and WITH")?;
        self.depth += 1;
        let bound = bind(self);
        self.depth -= 1;
        bound
    }

    fn declare(&mut self, with: Option<&ast::With>) -> Result<()> {
        let known = self.ctes.len();
        for cte in with.iter().flat_map(|with| &with.cte_tables) {
            let name = &cte.alias.name;
            if self.ctes.iter().skip(known).any(|earlier| same_name(&earlier.alias.name.value, &name.value)) {
                let message = format!("This WITH defines `{}` twice.", name.value);
                return Err(Error::new("DUPLICATED_CTE_NAMES", message).at(tree::span(name.span)));
            }
            limits::check(self.ctes.len() + 1, limits::QUERIES, "queries in one statement")?;
            let length = tree::span(cte.closing_paren_token.0.span).end.saturating_sub(tree::span(name.span).start);
            self.charge(length * TREE_BYTES_A_BYTE)?;
            self.ctes.push(Rc::new(cte.clone()));
        }
        Ok(())
    }

    fn ordered(&mut self, body: &SetExpr, order_by: Option<&ast::OrderBy>) -> Result<Bound> {
        let bound = match body {
            SetExpr::Select(select) => return self.select(select, order_by),
            SetExpr::Query(query) => self.query(query)?,
            SetExpr::SetOperation { .. } => self.deeper(|binder| binder.set_operations(body))?,
            _ => return Err(Error::new("PARSE_SYNTAX_ERROR", "Only SELECT, VALUES or TABLE can start a query.")),
        };
        if order_by.is_some() { self.sort_result(bound, order_by) } else { Ok(bound) }
    }

    /// A chain such as `a UNION b UNION c` leans left, and may be too long to recurse through.
    fn set_operations(&mut self, mut first: &SetExpr) -> Result<Bound> {
        let mut steps = Vec::new();
        while let SetExpr::SetOperation { left, op, set_quantifier, right } = first {
            steps.push((*op, *set_quantifier == SetQuantifier::All, right.as_ref()));
            first = left;
        }
        steps.reverse();
        let mut result = self.ordered(first, None)?;
        for run in steps.chunk_by(|a, b| a.0 == SetOperator::Union && (a.0, a.1) == (b.0, b.1)) {
            let Some(&(operator, keeps_duplicates, _)) = run.first() else { continue };
            let mut sides = vec![result];
            for (_, _, right) in run {
                sides.push(self.ordered(right, None)?);
            }
            result = self.set_operation(operator, keeps_duplicates, sides)?;
        }
        Ok(result)
    }

    pub(super) fn set_operation(
        &mut self,
        operator: SetOperator,
        keeps_duplicates: bool,
        sides: Vec<Bound>,
    ) -> Result<Bound> {
        let mut sides = self.align(operator, sides)?.into_iter();
        let first = sides.next().ok_or_else(|| Error::internal("a set operation has no sides"))?;
        let mut attributes = first.attributes.clone();
        for side in sides.as_slice() {
            for (own, other) in attributes.iter_mut().zip(&side.attributes) {
                (own.bulk, own.units) = (own.bulk.max(other.bulk), None);
                match operator {
                    SetOperator::Union => own.nulls = own.nulls.clone().or(&other.nulls),
                    SetOperator::Intersect => own.nulls.is_nullable &= other.nulls.is_nullable,
                    _ => {}
                }
            }
        }
        if !(keeps_duplicates && operator == SetOperator::Union) {
            check_comparable(&attributes)?;
        }
        let plan = match sides.next() {
            Some(second) if operator != SetOperator::Union => {
                let (left, left_keys) = self.keyed(first, keeps_duplicates)?;
                let (right, right_keys) = self.keyed(second, keeps_duplicates)?;
                let kind = if operator == SetOperator::Intersect { JoinType::LeftSemi } else { JoinType::LeftAnti };
                let on = left_keys.into_iter().zip(right_keys).collect();
                let joined = join(left, right, kind, on, None, NullEquality::NullEqualsNull)?;
                super::projection(joined, attributes.iter().map(Attribute::expr).collect())?
            }
            second => {
                let inputs = [first].into_iter().chain(second).chain(sides).map(|side| Arc::new(side.plan));
                LogicalPlan::Union(Union::try_new_with_loose_types(inputs.collect())?)
            }
        };
        let result = Bound { plan, attributes };
        if keeps_duplicates { Ok(result) } else { distinct(result) }
    }

    /// Brings each column to one type on all sides.
    fn align(&mut self, operator: SetOperator, sides: Vec<Bound>) -> Result<Vec<Bound>> {
        let mut common = vec![DataType::Null; sides.first().map_or(0, |first| first.attributes.len())];
        for side in &sides {
            if side.attributes.len() != common.len() {
                let counts = format!("{} and {}", common.len(), side.attributes.len());
                return Err(Error::new(
                    "NUM_COLUMNS_MISMATCH",
                    format!("The sides of this {operator} have {counts} columns."),
                ));
            }
            for (position, (so_far, column)) in (1..).zip(common.iter_mut().zip(&side.attributes)) {
                *so_far = types::common(so_far, &column.data_type, Strings::Convert).ok_or_else(|| {
                    let (left, right) = (sql_name(so_far), sql_name(&column.data_type));
                    Error::new(
                        "INCOMPATIBLE_COLUMN_TYPE",
                        format!("Column {position} of this {operator} is both {left} and {right}."),
                    )
                })?;
            }
        }
        let aligned = sides.into_iter().map(|side| {
            let values = side
                .values()
                .into_iter()
                .zip(&common)
                .map(|(value, to)| crate::sql::typed::Typed { bounded: None, ..value }.cast(to))
                .collect::<Result<_>>()?;
            self.project(side.plan, values)
        });
        aligned.collect()
    }

    /// The keys on which rows match. For `EXCEPT ALL` and `INTERSECT ALL`, the nth copy matches only the nth.
    fn keyed(&mut self, side: Bound, numbers_copies: bool) -> Result<(LogicalPlan, Vec<Expr>)> {
        let mut keys: Vec<_> = side.attributes.iter().map(Attribute::expr).collect();
        if !numbers_copies {
            return Ok((side.plan, keys));
        }
        let (mut copy, number) =
            (WindowFunction::new(row_number_udwf(), Vec::new()), self.attribute("", DataType::UInt64));
        copy.params.partition_by = keys.clone();
        keys.push(number.expr());
        Ok((LogicalPlan::Window(Window::try_new(vec![Expr::from(copy).alias(&number.id)], Arc::new(side.plan))?), keys))
    }

    fn limit(&mut self, bound: Bound, clause: Option<&ast::LimitClause>) -> Result<Bound> {
        let Some(ast::LimitClause::LimitOffset { limit, offset, .. }) = clause else { return Ok(bound) };
        let fetch = limit.as_ref().map(|limit| self.row_count("LIMIT", limit)).transpose()?;
        let skip = offset.as_ref().map_or(Ok(0), |offset| self.row_count("OFFSET", &offset.value))?;
        Ok(Bound { plan: LogicalPlanBuilder::from(bound.plan).limit(skip, fetch)?.build()?, ..bound })
    }

    fn row_count(&mut self, clause: &str, expr: &ast::Expr) -> Result<usize> {
        let count = self.over(Vec::new(), Clause::Value, expr)?;
        let (why, fault) = match count.value()? {
            None => ("IS_UNFOLDABLE", "is not a constant"),
            Some(_) if count.data_type != DataType::Int32 => ("DATA_TYPE", "is not an INT"),
            Some(Value::Int(count @ 0..)) => return Ok(count as usize),
            Some(Value::Null) => ("IS_NULL", "is null"),
            Some(_) => ("IS_NEGATIVE", "is negative"),
        };
        Err(Error::new(
            &format!("INVALID_LIMIT_LIKE_EXPRESSION.{why}"),
            format!("This {clause}, {}, {fault}.", count.name),
        ))
    }
}

pub(super) fn distinct(input: Bound) -> Result<Bound> {
    check_comparable(&input.attributes)?;
    let keys = input.attributes.iter().map(Attribute::expr).collect();
    Ok(Bound { plan: LogicalPlan::Aggregate(Aggregate::try_new(Arc::new(input.plan), keys, Vec::new())?), ..input })
}

fn check_comparable(columns: &[Attribute]) -> Result<()> {
    columns.iter().find(|column| !types::has_order(&column.data_type)).map_or(Ok(()), |column| {
        let message =
            format!("`{}` holds a map or a variant, which cannot be compared to find duplicates.", column.name);
        Err(Error::new("UNSUPPORTED_FEATURE.SET_OPERATION_ON_MAP_TYPE", message))
    })
}
