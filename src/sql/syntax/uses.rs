//! What an expression that a table stores refers to, and how Delta spells it.

use std::ops::ControlFlow;

use sqlparser::ast::{self, visit_expressions};

use super::{lexer, parse_expression, tree};
use crate::sql::statement::{Expr, FieldPath};

fn collect<T>(expr: &Expr, pick: impl Fn(&ast::Expr) -> Option<T>) -> Vec<T> {
    let mut found = Vec::new();
    let _: ControlFlow<()> = visit_expressions(&*expr.tree, |part| {
        found.extend(pick(part));
        ControlFlow::Continue(())
    });
    found
}

/// The columns and struct fields that it names.
pub fn names_used(expr: &Expr) -> Vec<FieldPath> {
    collect(expr, |part| match part {
        ast::Expr::Identifier(name) => Some(vec![name.value.clone()]),
        ast::Expr::CompoundIdentifier(parts) => Some(tree::name(parts).parts),
        _ => None,
    })
}

pub fn functions_used(expr: &Expr) -> Vec<String> {
    collect(
        expr,
        |part| if let ast::Expr::Function(call) = part { Some(tree::function_name(&call.name)) } else { None },
    )
}

/// Delta keeps a CHECK constraint as its tokens, with a space between each two.
pub fn spaced_out(text: &str) -> String {
    let tokens = lexer::tokens(text).unwrap_or_default();
    let spans = tokens.iter().map(|token| tree::span(token.span));
    let spaced = spans.filter_map(|span| text.get(span.start..span.end)).collect::<Vec<_>>().join(" ");
    if parse_expression(&spaced).is_ok() { spaced } else { text.to_owned() }
}
