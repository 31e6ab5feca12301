//! One `SELECT`. Its clauses take effect in this order:
//!
//! ```text
//! FROM, WHERE, GROUP BY, HAVING, windows, QUALIFY, explode, the select list, DISTINCT, ORDER BY
//! ```

use std::sync::Arc;

use datafusion_common::tree_node::{Transformed, TreeNode, TreeNodeRecursion};
use datafusion_expr::{Expr, LogicalPlan, LogicalPlanBuilder, Sort, SortExpr, Window};
use sqlparser::ast::{self, SelectItem};

use super::{Attribute, Binder, Bound, Clause, count_tables, filter, projection};
use crate::{
    Error, Result,
    sql::{
        functions::{self, generators},
        limits,
        statement::Name,
        syntax::tree,
        typed::Typed,
        values::types,
    },
    words,
};

/// The expressions that are evaluated after grouping.
pub(super) struct Outputs {
    pub items: Vec<Typed>,
    pub having: Option<Expr>,
    pub qualify: Option<Expr>,
    pub order: Vec<SortExpr>,
}

impl Binder<'_> {
    pub(super) fn select(&mut self, select: &ast::Select, order_by: Option<&ast::OrderBy>) -> Result<Bound> {
        if matches!(select.distinct, Some(ast::Distinct::On(_))) {
            return Err(Error::new("PARSE_SYNTAX_ERROR", "Spark's SELECT has no DISTINCT ON."));
        }
        let input = self.from(select)?;
        let Bound { plan, attributes } = self.add_time_window(input, select)?;
        self.within(attributes, |binder| binder.clauses(plan, select, order_by))
    }

    fn clauses(&mut self, input: LogicalPlan, select: &ast::Select, order_by: Option<&ast::OrderBy>) -> Result<Bound> {
        self.frame.named_windows = select.named_window.clone();
        let tables = count_tables(&input);
        let input = filter(input, self.condition(Clause::Where, &select.selection, tables)?)?;
        self.select_list(select)?;
        let is_grouped = !self.frame.aggregates.is_empty() || select.having.is_some();
        let mut outputs = Outputs {
            items: self.frame.aliases.clone(),
            having: self.condition(Clause::Having, &select.having, tables)?,
            qualify: self.condition(Clause::Qualify, &select.qualify, tables)?,
            order: self.order(order_by, Some(select))?,
        };
        if outputs.qualify.is_some() {
            self.outside.catalog.note("QUALIFY works on Databricks, but not in open-source Spark 4.0.".to_owned());
        }
        let grouped = self.group(input, &select.group_by, is_grouped, &mut outputs)?;
        let windowed = self.evaluate_windows(filter(grouped, outputs.having)?)?;
        let exploded = self.evaluate_generators(filter(windowed, outputs.qualify)?)?;
        let drawn = self.draw_once(exploded, &mut outputs.items, &mut outputs.order)?;
        self.finish(drawn, outputs.items, outputs.order, select.distinct == Some(ast::Distinct::Distinct))
    }

    fn condition(&mut self, clause: Clause, expr: &Option<ast::Expr>, tables: usize) -> Result<Option<Expr>> {
        let Some(expr) = expr else { return Ok(None) };
        let condition = self.in_clause(clause, expr)?;
        self.charge_condition(&condition, tables)?;
        Ok(Some(condition.expr))
    }

    /// Binds the select list into the frame's aliases, where later items can read earlier ones.
    fn select_list(&mut self, select: &ast::Select) -> Result<()> {
        self.frame.clause = Clause::Select;
        if select.projection.is_empty() {
            self.frame.aliases = self.star(None)?;
        }
        for item in &select.projection {
            let values = match item {
                SelectItem::UnnamedExpr(expr) => self.select_item(expr, &[])?,
                SelectItem::ExprWithAlias { expr, alias } => self.select_item(expr, std::slice::from_ref(alias))?,
                SelectItem::ExprWithAliases { expr, aliases } => self.select_item(expr, aliases)?,
                SelectItem::Wildcard(options) => self.star_except(None, options)?,
                SelectItem::QualifiedWildcard(ast::SelectItemQualifiedWildcardKind::ObjectName(name), options) => {
                    self.star_except(Some(&tree::object_name(name)), options)?
                }
                SelectItem::QualifiedWildcard(..) => return Err(Error::unsupported("a * after an expression")),
            };
            self.frame.aliases.extend(values);
            limits::check(self.frame.aliases.len(), limits::COLUMNS, "columns in one query")?;
        }
        Ok(())
    }

    pub(super) fn select_item(&mut self, expr: &ast::Expr, aliases: &[ast::Ident]) -> Result<Vec<Typed>> {
        if let Some(alias) = aliases.iter().find(|alias| alias.quote_style == Some('\'')) {
            return Err(Error::new(
                "PARSE_SYNTAX_ERROR",
                format!("Syntax error at '{}': a string cannot be an alias.", alias.value),
            )
            .help(format!("Quote a name with backticks: {}.", words::backticked(&alias.value)))
            .at(tree::span(alias.span)));
        }
        let values = match generator(expr) {
            Some((name, arguments)) => self.generate(&name, arguments, false)?,
            None if aliases.len() > 1 => {
                return Err(Error::new("MULTI_ALIAS_WITHOUT_GENERATOR", "One value cannot take several names."));
            }
            None => vec![self.value_or_default(expr, self.frame.aliases.len())?],
        };
        rename(values, aliases)
    }

    fn star_except(&mut self, of: Option<&Name>, options: &ast::WildcardAdditionalOptions) -> Result<Vec<Typed>> {
        let mut values = self.star(of)?;
        for left_out in options
            .opt_except
            .iter()
            .flat_map(|except| [&except.first_element].into_iter().chain(&except.additional_elements))
        {
            let mut name = tree::name([left_out]);
            if left_out.quote_style == Some(tree::MADE_UP) {
                name.parts = left_out.value.split('.').map(str::to_owned).collect();
            }
            if let Some(of) = of.filter(|_| name.parts.len() == 1) {
                name.parts.splice(..0, of.parts.clone());
            }
            let (column, before) =
                (self.resolve(&name)?.ok_or_else(|| self.unresolved(&name).at(name.span))?, values.len());
            values.retain(|value| value.expr != column.expr);
            if values.len() == before {
                return Err(Error::unsupported("EXCEPT of anything but one of the star's own columns").at(name.span));
            }
        }
        Ok(values)
    }

    /// Notes that the query needs a generator's rows, and gives the columns that they will have.
    pub(super) fn generate(&mut self, name: &str, arguments: Vec<&ast::Expr>, is_outer: bool) -> Result<Vec<Typed>> {
        let arguments = self.arguments(arguments)?;
        self.generate_from(name, arguments, is_outer)
    }

    pub(super) fn generate_from(&mut self, name: &str, arguments: Vec<Typed>, is_outer: bool) -> Result<Vec<Typed>> {
        let (rows, fields) = generators::rows(name, arguments, is_outer)?;
        let row = Attribute { nulls: rows.nulls.part(0), ..self.attribute("", types::structure(fields.clone())) };
        self.frame.generators.push((row.clone(), rows.expr));
        (0..).zip(fields).map(|(index, (name, _))| Ok(functions::field_at(row.value(), index)?.named(name))).collect()
    }

    pub(super) fn evaluate_generators(&mut self, mut plan: LogicalPlan) -> Result<LogicalPlan> {
        for (row, rows) in std::mem::take(&mut self.frame.generators) {
            let exprs = plan.schema().columns().into_iter().map(Expr::Column).chain([rows.alias(&row.id)]).collect();
            plan = LogicalPlanBuilder::from(projection(plan, exprs)?)
                .unnest_column(datafusion_common::Column::from_name(&row.id))?
                .build()?;
        }
        Ok(plan)
    }

    pub(super) fn evaluate_windows(&mut self, mut plan: LogicalPlan) -> Result<LogicalPlan> {
        let mut waiting = std::mem::take(&mut self.frame.windows);
        while !waiting.is_empty() {
            // A window may read another, through an alias.
            let is_ready = |expr: &Expr| expr.column_refs().iter().all(|column| plan.schema().has_column(column));
            let count = waiting.iter().take_while(|(_, expr)| is_ready(expr)).count().max(1);
            let exprs = waiting.drain(..count).map(|(column, expr)| expr.alias(column.id)).collect();
            plan = LogicalPlan::Window(Window::try_new(exprs, Arc::new(plan))?);
            super::check_depth(&plan)?;
        }
        Ok(plan)
    }

    /// In `SELECT rand() AS a, a + 1`, both items must see the same number.
    pub(super) fn draw_once(
        &mut self,
        mut plan: LogicalPlan,
        items: &mut [Typed],
        order: &mut [SortExpr],
    ) -> Result<LogicalPlan> {
        for position in 0..items.len() {
            let Some([item, later @ ..]) = items.get(position..) else { break };
            let holds_item = |other: &Typed| other.expr.exists(|part| Ok(*part == item.expr)).unwrap_or(false);
            if item.expr.is_volatile() && later.iter().any(holds_item) {
                let (random, drawn) = (item.expr.clone(), self.extend(plan, vec![item.clone()])?);
                for expr in items.iter_mut().map(|item| &mut item.expr).chain(order.iter_mut().map(|key| &mut key.expr))
                {
                    replace(expr, &mut |part| {
                        Ok(drawn.attributes.first().filter(|_| *part == random).map(Attribute::expr))
                    })?;
                }
                plan = drawn.plan;
            }
        }
        Ok(plan)
    }

    /// Sorts the result of a set operation, or of a query in brackets.
    pub(super) fn sort_result(&mut self, input: Bound, order_by: Option<&ast::OrderBy>) -> Result<Bound> {
        let items = input.values();
        self.within(input.attributes, |binder| {
            binder.frame.aliases = items.clone();
            let order = binder.order(order_by, None)?;
            binder.check_ungrouped()?;
            binder.finish(input.plan, items, order, false)
        })
    }

    /// With one partition, `SORT BY` and `CLUSTER BY` sort it all, and `DISTRIBUTE BY` moves nothing.
    fn order(&mut self, order_by: Option<&ast::OrderBy>, select: Option<&ast::Select>) -> Result<Vec<SortExpr>> {
        self.frame.clause = Clause::OrderBy;
        self.arguments(select.iter().flat_map(|select| &select.distribute_by))?;
        let ascending = ast::OrderByOptions::default();
        let keys: Vec<_> = match (order_by.map(|order_by| &order_by.kind), select) {
            (Some(ast::OrderByKind::All(options)), _) => {
                return self.frame.aliases.iter().map(|item| sort_key(item.clone(), options)).collect();
            }
            (Some(ast::OrderByKind::Expressions(keys)), _) => {
                keys.iter().map(|key| (&key.expr, &key.options)).collect()
            }
            (None, Some(select)) => {
                let clustered = select.cluster_by.iter().map(|key| (key, &ascending));
                select.sort_by.iter().map(|key| (&key.expr, &key.options)).chain(clustered).collect()
            }
            (None, None) => Vec::new(),
        };
        keys.into_iter().map(|(key, options)| sort_key(self.item_or_expression(key, "ORDER")?, options)).collect()
    }

    /// In `GROUP BY` and `ORDER BY`, a whole number stands for that item of the select list.
    pub(super) fn item_or_expression(&mut self, expr: &ast::Expr, clause: &str) -> Result<Typed> {
        let ast::Expr::Value(ast::ValueWithSpan { value: ast::Value::Number(digits, _), span }) = expr else {
            return self.expression(expr);
        };
        let Ok(position) = digits.parse::<i32>() else { return self.expression(expr) };
        let items = &self.frame.aliases;
        let item = (1..).zip(items).find(|(at, _)| *at == position).map(|(_, item)| item.clone()).ok_or_else(|| {
            let message =
                format!("{clause} BY {position} points outside the select list, which runs from 1 to {}.", items.len());
            Error::new(&format!("{clause}_BY_POS_OUT_OF_RANGE"), message).at(tree::span(*span))
        })?;
        self.charge(item.footprint()).map(|()| item)
    }

    fn finish(
        &mut self,
        input: LogicalPlan,
        items: Vec<Typed>,
        mut order: Vec<SortExpr>,
        is_distinct: bool,
    ) -> Result<Bound> {
        if order.is_empty() {
            let result = self.project(input, items)?;
            return if is_distinct { self.distinct(result) } else { Ok(result) };
        }
        let exprs: Vec<_> = items.iter().map(|item| item.expr.clone()).collect();
        let result = match is_distinct {
            true => self.project(input, items).and_then(|rows| self.distinct(rows))?,
            false => self.extend(input, items)?,
        };
        for key in &mut order {
            replace(&mut key.expr, &mut |part| {
                Ok(exprs
                    .iter()
                    .zip(&result.attributes)
                    .find(|(item, _)| *item == part)
                    .map(|(_, column)| column.expr()))
            })?;
            if key.expr.column_refs().iter().any(|column| !result.plan.schema().has_column(column)) {
                return Err(Error::new(
                    "UNRESOLVED_COLUMN.WITH_SUGGESTION",
                    "After DISTINCT, ORDER BY can use only the selected columns.",
                ));
            }
        }
        let sorted = LogicalPlan::Sort(Sort { expr: order, input: Arc::new(result.plan), fetch: None });
        Ok(Bound { plan: projection(sorted, result.attributes.iter().map(Attribute::expr).collect())?, ..result })
    }
}

/// The name and arguments of a call of `explode` or the like.
pub(super) fn generator(expr: &ast::Expr) -> Option<(String, Vec<&ast::Expr>)> {
    let ast::Expr::Function(function) = expr else { return None };
    let name = tree::function_name(&function.name);
    generators::exists(&name).then(|| (name, tree::arguments(function)))
}

pub(super) fn rename(values: Vec<Typed>, aliases: &[ast::Ident]) -> Result<Vec<Typed>> {
    if aliases.is_empty() {
        return Ok(values);
    }
    if aliases.len() != values.len() {
        let message = format!(
            "This gives {}, but has {}.",
            crate::words::count(values.len(), "column"),
            crate::words::count(aliases.len(), "name")
        );
        return Err(Error::new("UDTF_ALIAS_NUMBER_MISMATCH", message).at(tree::name(aliases).span));
    }
    Ok(values.into_iter().zip(aliases).map(|(value, alias)| value.named(&alias.value)).collect())
}

pub(super) fn is_ascending(options: &ast::OrderByOptions) -> bool {
    options.sort != Some(ast::OrderBySort::Desc)
}

/// In Spark, nulls are the smallest values.
pub(super) fn sort_key(key: Typed, options: &ast::OrderByOptions) -> Result<SortExpr> {
    if !types::has_order(&key.data_type) {
        let message = format!("`{}` holds a map or a variant, which has no order.", key.name);
        return Err(Error::new("DATATYPE_MISMATCH.INVALID_ORDERING_TYPE", message));
    }
    Ok(key.expr.sort(is_ascending(options), options.nulls_first.unwrap_or(is_ascending(options))))
}

/// Replaces the outermost parts of `expr` for which `substitute` has something else.
pub(super) fn replace(expr: &mut Expr, substitute: &mut dyn FnMut(&Expr) -> Result<Option<Expr>>) -> Result<()> {
    let mut failure = None;
    let replaced = std::mem::take(expr).transform_down(|part| {
        Ok(match substitute(&part) {
            Ok(Some(other)) => Transformed::new(other, true, TreeNodeRecursion::Jump),
            Ok(None) => Transformed::no(part),
            Err(error) => {
                failure = Some(error);
                Transformed::new(part, false, TreeNodeRecursion::Stop)
            }
        })
    });
    *expr = replaced?.data;
    failure.map_or(Ok(()), Err)
}
