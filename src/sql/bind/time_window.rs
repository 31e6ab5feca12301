//! `window(time, '5 minutes')`. As in Spark, it gives the input a column `window`, with a row for each window that the
//! time is in. So a query may group by the call, and then select `window.start`.

use sqlparser::ast::{self, GroupByExpr, SelectItem};

use super::{Attribute, Binder, Bound, scope::Visibility, stateful::is_event_time};
use crate::{
    Error, Result,
    sql::{functions::time_windows, nulls::Nulls, syntax::tree, typed::Typed},
};

impl Binder<'_> {
    pub(super) fn add_time_window(&mut self, input: Bound, select: &ast::Select) -> Result<Bound> {
        let keys = if let GroupByExpr::Expressions(keys, _) = &select.group_by { keys.as_slice() } else { &[] };
        let items = select.projection.iter().filter_map(|item| match item {
            SelectItem::UnnamedExpr(expr) | SelectItem::ExprWithAlias { expr, .. } => Some(expr),
            _ => None,
        });
        self.add_window_for(input, keys.iter().chain(items))
    }

    pub(super) fn add_window_for<'e>(
        &mut self,
        input: Bound,
        mut exprs: impl Iterator<Item = &'e ast::Expr>,
    ) -> Result<Bound> {
        let Some(call) = exprs.find_map(find_call) else { return Ok(input) };
        let Bound { plan, mut attributes } = input;
        let mut metadata = None;
        let (windows, made) = self.within(attributes.clone(), |binder| {
            let arguments = binder.arguments(tree::arguments(call))?;
            metadata = arguments.first().and_then(|time| time.metadata.clone()).filter(|it| is_event_time(Some(it)));
            let windows = time_windows::of(arguments)?;
            let window = binder.generate_from("explode", vec![windows.clone()], false)?;
            let plan = binder.evaluate_generators(plan)?;
            Ok((windows, binder.extend(plan, window.into_iter().map(|it| it.named(time_windows::NAME)).collect())?))
        })?;
        for column in made.attributes {
            self.time_windows.push((windows.expr.clone(), column.id.clone()));
            attributes.push(Attribute {
                visibility: Visibility::Qualified,
                nulls: Nulls::at_top(false),
                metadata: metadata.clone(),
                ..column
            });
        }
        Ok(Bound { plan: made.plan, attributes })
    }

    /// The column that was added for this call.
    pub(super) fn time_window(&self, arguments: Vec<Typed>) -> Result<Typed> {
        let windows = time_windows::of(arguments)?.expr;
        let is_it = |column: &&Attribute| self.time_windows.iter().any(|(of, id)| *id == column.id && *of == windows);
        let column = self.frame.attributes.iter().find(is_it);
        column
            .map(Attribute::value)
            .ok_or_else(|| Error::unsupported("window, except once in a select list or a GROUP BY"))
    }
}

fn find_call(expr: &ast::Expr) -> Option<&ast::Function> {
    let ast::Expr::Function(function) = expr else { return None };
    if tree::function_name(&function.name) == time_windows::NAME {
        return Some(function);
    }
    tree::arguments(function).into_iter().find_map(find_call)
}
