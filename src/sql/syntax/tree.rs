//! How Spark's expressions are kept in sqlparser's trees.
//!
//! As in Spark, an operator is a function with an odd name: `a + b` is a call of `+`. A typed literal is
//! `Prefixed`. A position is kept as a column on line 1, where the column is an offset in bytes.

use sqlparser::{
    ast::{self, FunctionArg, FunctionArgExpr, FunctionArguments, Ident},
    tokenizer::{self, Location},
};

use crate::{error::Span, sql::statement::Name};

/// Stands as a table's name for `VALUES`.
pub const INLINE_TABLE: &str = "VALUES";
/// Stands as a table function for a `DESCRIBE` in brackets, whose text is its argument.
pub const DESCRIPTION: &str = "DESCRIBE";
/// The quote around these stand-ins, which no typed name has.
pub const MADE_UP: char = '[';

pub fn location(span: Span) -> tokenizer::Span {
    tokenizer::Span::new(Location::new(1, span.start as u64), Location::new(1, span.end as u64))
}

pub fn span(location: tokenizer::Span) -> Span {
    Span { start: location.start.column as usize, end: location.end.column as usize }
}

pub fn name<'a>(parts: impl IntoIterator<Item = &'a Ident>) -> Name {
    let parts: Vec<_> = parts.into_iter().collect();
    let start = parts.first().map_or(0, |first| span(first.span).start);
    let end = parts.last().map_or(0, |last| span(last.span).end);
    Name { parts: parts.iter().map(|part| part.value.clone()).collect(), span: Span { start, end } }
}

pub fn object_name(object: &ast::ObjectName) -> Name {
    name(object.0.iter().filter_map(ast::ObjectNamePart::as_ident))
}

pub fn is_made_up(name: &ast::ObjectName) -> bool {
    name.0.first().and_then(ast::ObjectNamePart::as_ident).is_some_and(|part| part.quote_style == Some(MADE_UP))
}

/// Functions are known by their names in lower case.
pub fn function_name(object: &ast::ObjectName) -> String {
    object_name(object).parts.join(".").to_lowercase()
}

pub fn is_word(expr: &ast::Expr, word: &str) -> bool {
    matches!(expr, ast::Expr::Identifier(name) if name.quote_style.is_none() && name.value.eq_ignore_ascii_case(word))
}

pub fn string(text: impl Into<String>, span: Span) -> ast::Expr {
    ast::Expr::Value(ast::Value::SingleQuotedString(text.into()).with_span(location(span)))
}

pub fn call(name: &str, span: Span, arguments: Vec<ast::Expr>) -> ast::Expr {
    ast::Expr::Function(function(vec![Ident::with_span(location(span), name)], arguments, false))
}

pub fn function(name: Vec<Ident>, arguments: Vec<ast::Expr>, distinct: bool) -> ast::Function {
    ast::Function {
        name: name.into(),
        args: FunctionArguments::List(ast::FunctionArgumentList {
            duplicate_treatment: distinct.then_some(ast::DuplicateTreatment::Distinct),
            args: arguments.into_iter().map(|argument| FunctionArg::Unnamed(FunctionArgExpr::Expr(argument))).collect(),
            clauses: Vec::new(),
        }),
        uses_odbc_syntax: false,
        parameters: FunctionArguments::None,
        within_group: Vec::new(),
        filter: None,
        null_treatment: None,
        over: None,
    }
}

pub fn lambda(variables: Vec<Ident>, body: ast::Expr) -> ast::Expr {
    let variables = variables.into_iter().map(|name| ast::LambdaFunctionParameter { name, data_type: None });
    ast::Expr::Lambda(ast::LambdaFunction {
        params: ast::OneOrManyWithParens::Many(variables.collect()),
        body: Box::new(body),
        syntax: ast::LambdaSyntax::Arrow,
    })
}

pub fn is_distinct(function: &ast::Function) -> bool {
    matches!(&function.args, FunctionArguments::List(list) if list.duplicate_treatment.is_some())
}

pub fn arguments(function: &ast::Function) -> Vec<&ast::Expr> {
    match &function.args {
        FunctionArguments::List(list) => list.args.iter().filter_map(unnamed).collect(),
        _ => Vec::new(),
    }
}

pub fn unnamed(argument: &FunctionArg) -> Option<&ast::Expr> {
    match argument {
        FunctionArg::Unnamed(FunctionArgExpr::Expr(expr)) => Some(expr),
        _ => None,
    }
}

pub fn has_subquery(expr: &ast::Expr) -> bool {
    match expr {
        ast::Expr::Subquery(_) | ast::Expr::Exists { .. } | ast::Expr::InSubquery { .. } => true,
        ast::Expr::Function(function) => arguments(function).into_iter().any(has_subquery),
        ast::Expr::Tuple(members) => members.iter().any(has_subquery),
        ast::Expr::Named { expr, .. } | ast::Expr::Lambda(ast::LambdaFunction { body: expr, .. }) => has_subquery(expr),
        _ => false,
    }
}

/// Joins `terms` in order into a tree of the least depth, so that a long chain cannot exhaust the stack.
pub fn balance<T>(mut terms: Vec<T>, join: impl Fn(T, T) -> T) -> Option<T> {
    while terms.len() > 1 {
        let mut rest = terms.into_iter();
        terms = Vec::new();
        while let Some(left) = rest.next() {
            terms.push(match rest.next() {
                Some(right) => join(left, right),
                None => left,
            });
        }
    }
    terms.pop()
}
