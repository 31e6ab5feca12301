//! `df.a`: a column that knows its frame, and so still means that frame's column after a join.

use std::ops::ControlFlow;

use sqlparser::ast::{self, FunctionArg, FunctionArgExpr, FunctionArguments, Ident, visit_expressions_mut};

use crate::{
    Error, Result,
    sql::{
        bind::{
            Attribute, Binder, same_name,
            scope::{Visibility, as_reference},
        },
        frame::{Reference, Side},
        syntax::tree,
        typed::Typed,
    },
};

/// The other way from [`as_reference`].
pub fn as_expr(reference: &Reference) -> Result<ast::Expr> {
    let json = serde_json::to_string(reference).map_err(Error::internal)?;
    Ok(ast::Expr::Identifier(Ident::with_quote(tree::MADE_UP, json)))
}

/// In a join of a frame with itself, `a.id == b.id` is one column twice. Spark takes it for the left and the right.
pub fn tell_sides_apart(condition: &mut ast::Expr) {
    let _ = visit_expressions_mut(condition, |expr| {
        if let ast::Expr::Function(ast::Function { name, args: FunctionArguments::List(list), .. }) = expr
            && matches!(tree::function_name(name).as_str(), "=" | "<=>")
            && let [
                FunctionArg::Unnamed(FunctionArgExpr::Expr(left)),
                FunctionArg::Unnamed(FunctionArgExpr::Expr(right)),
            ] = &mut list.args[..]
            && let (Some(first), Some(second)) = (as_reference(left), as_reference(right))
            && first.origin == second.origin
            && let Ok(first) = as_expr(&Reference { side: Some(Side::Left), ..first })
            && let Ok(second) = as_expr(&Reference { side: Some(Side::Right), ..second })
        {
            (*left, *right) = (first, second);
        }
        ControlFlow::<()>::Continue(())
    });
}

impl Binder<'_> {
    pub(in crate::sql::bind) fn referenced(&self, reference: &Reference) -> Result<Typed> {
        let Reference { origin, frame, name, side } = reference;
        let mut copies: Vec<&Attribute> =
            self.frame.attributes.iter().filter(|it| it.origin == Some(*origin)).collect();
        if copies.iter().any(|copy| copy.visibility == Visibility::Shown) {
            copies.retain(|copy| copy.visibility == Visibility::Shown);
        }
        let is_rival = |copy: &&Attribute| copy.copied_for.as_ref().is_some_and(|frames| frames.contains(frame));
        let column = match side {
            Some(Side::Right) => copies.last(),
            None if copies.iter().skip(1).any(is_rival) => {
                let message =
                    format!("Both sides of this join come from one DataFrame, so `{name}` could be either's.");
                return Err(Error::new("LAB_AMBIGUOUS_SELF_JOIN", message)
                    .help(format!("Give each side an alias, and write col(\"a.{name}\"). Spark refuses this too.")));
            }
            _ => copies.first(),
        };
        let column = column.ok_or_else(|| {
            let has_namesake = self.frame.attributes.iter().any(|column| same_name(&column.name, name));
            let subclass = if has_namesake { "APPEAR_IN_OPERATION" } else { "MISSING_FROM_INPUT" };
            let message =
                format!("This `{name}` is a column of another DataFrame, and has not been passed on to here.");
            Error::new(&format!("MISSING_ATTRIBUTES.RESOLVED_ATTRIBUTE_{subclass}"), message)
                .help(format!("Take it from the DataFrame that you are working on, or write col(\"{name}\")."))
        })?;
        Ok(Typed { label: Some(name.clone()), ..column.value().named(name) })
    }
}
