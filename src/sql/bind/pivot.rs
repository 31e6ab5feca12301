//! `PIVOT`, which turns values into columns, and `UNPIVOT`, which turns columns into values.

use std::{collections::HashSet, sync::Arc};

use arrow::datatypes::DataType;
use datafusion_expr::{Aggregate, Expr, LogicalPlan};
use sqlparser::ast;

use super::{Attribute, Binder, Bound, Clause, filter, scope::Visibility};
use crate::{
    Error, Result,
    error::Span,
    sql::{
        functions::call,
        limits,
        syntax::{
            pivot::{self, members, split_alias},
            tree,
        },
        typed::Typed,
        values::{
            cast,
            types::{self, Strings},
        },
    },
};

impl Binder<'_> {
    pub(super) fn pivot(&mut self, input: Bound, clause: &pivot::Clause) -> Result<Bound> {
        let width = clause.made.len().saturating_mul(clause.choices.len());
        limits::check(width, limits::COLUMNS, "columns in one PIVOT or UNPIVOT")?;
        self.within(input.attributes, |binder| match clause.is_unpivot {
            true => binder.columns_to_rows(input.plan, clause),
            false => binder.rows_to_columns(input.plan, clause),
        })
    }

    /// Groups by all the columns that the clause does not mention.
    fn rows_to_columns(&mut self, input: LogicalPlan, clause: &pivot::Clause) -> Result<Bound> {
        let (values, groups) = self.pivoted(clause)?;
        let reductions = self.frame.aggregates.drain(..).map(|(column, expr)| expr.alias(column.id)).collect();
        let grouped = Aggregate::try_new(Arc::new(input), groups.iter().map(Attribute::expr).collect(), reductions)?;
        let made = self.extend(LogicalPlan::Aggregate(grouped), values)?;
        Ok(Bound { plan: made.plan, attributes: [groups, made.attributes].concat() })
    }

    /// The new columns, each an aggregate of one choice's rows, and then the columns that the clause does not mention.
    pub(super) fn pivoted(&mut self, clause: &pivot::Clause) -> Result<(Vec<Typed>, Vec<Attribute>)> {
        let keys = self.arguments(members(clause.key))?;
        // This clause takes aggregates, and no windows.
        self.frame.clause = Clause::OrderBy;
        let aggregates = self.arguments(clause.made)?;
        let is_input = |id: &str| self.frame.attributes.iter().any(|column| column.id == id);
        let is_loose = |it: &Typed| it.expr.column_refs().iter().any(|column| is_input(&column.name));
        if self.frame.aggregates.is_empty() || aggregates.iter().any(is_loose) {
            return Err(Error::new("LAB_PIVOT_WITHOUT_AGGREGATE", "PIVOT needs an aggregate, such as sum(amount)."));
        }
        let read = std::mem::take(&mut self.frame.aggregates);
        let groups = self.others(read.iter().map(|(_, expr)| expr).chain(keys.iter().map(|key| &key.expr)));
        // For these types Spark aggregates first, so a choice with no rows is null, even for count.
        let is_null_if_absent =
            aggregates.iter().all(|it| it.data_type.is_numeric() || it.data_type == DataType::Boolean);
        let nowhere = Span { start: 0, end: 0 };
        let count = tree::call("count", nowhere, vec![tree::string("", nowhere)]);
        let mut values = Vec::new();
        for choice in clause.choices {
            let (name, condition) = self.choice(choice, &keys)?;
            self.frame.pivot_filter = Some(condition);
            for (written, aggregate) in clause.made.iter().zip(&aggregates) {
                let mut value = self.expression(written)?;
                if is_null_if_absent {
                    value =
                        call("case when", vec![call(">", vec![self.expression(&count)?, Typed::scalar(0)])?, value])?;
                }
                let suffix = if aggregates.len() > 1 { format!("_{}", aggregate.column_name()) } else { String::new() };
                values.push(value.named(format!("{name}{suffix}")));
            }
        }
        self.frame.pivot_filter = None;
        Ok((values, groups))
    }

    /// A choice's name, and the condition that its rows meet.
    fn choice(&mut self, choice: &ast::Expr, keys: &[Typed]) -> Result<(String, Typed)> {
        let (written, alias) = split_alias(choice);
        let whole = self.expression(written)?;
        let value = whole.value()?.ok_or_else(|| {
            Error::new(
                "NON_LITERAL_PIVOT_VALUES",
                format!("PIVOT takes only constants, and `{}` is not one.", whole.name),
            )
        })?;
        let parts = if keys.len() > 1 { self.arguments(members(written))? } else { vec![whole.clone()] };
        let fits = |(part, key): (&Typed, &Typed)| cast::check(&part.data_type, &key.data_type).is_ok();
        if parts.len() != keys.len() || !parts.iter().zip(keys).all(fits) {
            let message = format!("`{}` does not have the type of what follows FOR.", whole.name);
            return Err(Error::new("PIVOT_VALUE_DATA_TYPE_MISMATCH", message));
        }
        let tests =
            parts.into_iter().zip(keys).map(|(part, key)| call("<=>", vec![key.clone(), part.cast(&key.data_type)?]));
        let condition = call("and", tests.collect::<Result<_>>()?)?;
        Ok((alias.map_or_else(|| cast::text(&value, &whole.data_type), |alias| Ok(alias.to_owned()))?, condition))
    }

    fn columns_to_rows(&mut self, input: LogicalPlan, clause: &pivot::Clause) -> Result<Bound> {
        let (mut rows, mut common) = (Vec::new(), vec![DataType::Null; clause.made.len()]);
        for choice in clause.choices {
            let (written, alias) = split_alias(choice);
            let columns = self.arguments(members(written))?;
            if columns.len() != common.len() {
                let message = "Each item after IN needs one column for each name before FOR.";
                return Err(Error::new("UNPIVOT_VALUE_SIZE_MISMATCH", message));
            }
            for (so_far, column) in common.iter_mut().zip(&columns) {
                if column.expr.try_as_col().is_none() {
                    let message = format!("UNPIVOT takes only columns, and `{}` is not one.", column.name);
                    return Err(Error::new("UNPIVOT_REQUIRES_ATTRIBUTES", message));
                }
                *so_far = types::common(so_far, &column.data_type, Strings::Stay).ok_or_else(|| {
                    let message = format!("`{}` has no type in common with the columns before it.", column.name);
                    Error::new("UNPIVOT_VALUE_DATA_TYPE_MISMATCH", message).help("Cast them to one type in a subquery.")
                })?;
            }
            let names = || columns.iter().map(Typed::column_name).collect::<Vec<_>>().join("_");
            rows.push((alias.map_or_else(names, str::to_owned), columns));
        }
        let kept = self.others(rows.iter().flat_map(|(_, columns)| columns).map(|column| &column.expr));
        let rows = rows.into_iter().map(|(name, columns)| {
            let values = columns.into_iter().zip(&common).map(|(column, to)| Ok(column.cast(to)?.named("")));
            call("struct", [Ok(Typed::scalar(name))].into_iter().chain(values).collect::<Result<_>>()?)
        });
        let rows = call("array", rows.collect::<Result<_>>()?)?;
        let fields = self.generate_from("inline", vec![rows], false)?;
        let names = [clause.key].into_iter().chain(clause.made).map(|name| match name {
            ast::Expr::Identifier(name) => name.value.as_str(),
            _ => "",
        });
        let plan = self.evaluate_generators(input)?;
        let made = self.extend(plan, fields.into_iter().zip(names).map(|(field, name)| field.named(name)).collect())?;
        let present = made.values().into_iter().skip(1).map(|value| call("isnotnull", vec![value]));
        let has_value = call("or", present.collect::<Result<_>>()?)?;
        let plan = filter(made.plan, (!clause.includes_nulls).then_some(has_value.expr))?;
        Ok(Bound { plan, attributes: [kept, made.attributes].concat() })
    }

    /// The input's columns that none of `exprs` reads.
    fn others<'e>(&self, exprs: impl Iterator<Item = &'e Expr>) -> Vec<Attribute> {
        let read: HashSet<_> = exprs.flat_map(|expr| expr.column_refs()).map(|column| &column.name).collect();
        let is_other = |column: &&Attribute| column.visibility == Visibility::Shown && !read.contains(&column.id);
        self.frame.attributes.iter().filter(is_other).cloned().collect()
    }
}
