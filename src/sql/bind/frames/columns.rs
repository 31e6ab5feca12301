//! A `Column` as the tree that the parser would make of it.

use sqlparser::ast::{self, Ident, helpers::attached_token::AttachedToken};

use super::references;
use crate::{
    Error, Result,
    error::Span,
    sql::{
        frame::{Column, Order, Term, WindowFrame},
        limits,
        syntax::{parse_expression, parse_select_item, tree},
    },
};

const NOWHERE: Span = Span { start: 0, end: 0 };

pub struct Item {
    pub expr: ast::Expr,
    pub aliases: Vec<Ident>,
    pub order: ast::OrderByOptions,
    depth: usize,
}

impl Item {
    fn new(expr: ast::Expr) -> Self {
        Self { expr, aliases: Vec::new(), order: ast::OrderByOptions::default(), depth: 0 }
    }

    /// As an argument, where an alias names a struct's field.
    pub fn named(mut self) -> ast::Expr {
        match self.aliases.pop() {
            Some(name) => ast::Expr::Named { expr: Box::new(self.expr), name },
            None => self.expr,
        }
    }
}

pub fn read_all(columns: &[Column]) -> Result<Vec<Item>> {
    columns.iter().map(read).collect()
}

pub fn read(column: &Column) -> Result<Item> {
    let mut stack: Vec<Item> = Vec::new();
    for term in &column.0 {
        let count = match term {
            Term::Call { count, .. } => *count,
            Term::Over { partition_keys, order_keys, .. } => {
                partition_keys.saturating_add(*order_keys).saturating_add(1)
            }
            Term::Lambda(_) | Term::Alias(_) | Term::Order(_) => 1,
            _ => 0,
        };
        let operands = stack.split_off(stack.len().checked_sub(count).ok_or_else(malformed)?);
        let depth = operands.iter().map(|operand| operand.depth + 1).max().unwrap_or(0);
        limits::check_expression_depth(depth)?;
        stack.push(Item { depth, ..apply(term, operands)? });
    }
    stack.pop().ok_or_else(malformed)
}

fn malformed() -> Error {
    Error::internal("a Column lacks an operand")
}

pub fn identifier(name: &str) -> Ident {
    Ident::with_quote_and_span('`', tree::location(NOWHERE), name)
}

fn apply(term: &Term, operands: Vec<Item>) -> Result<Item> {
    let identifiers = |names: &[String]| names.iter().map(|name| identifier(name)).collect::<Vec<_>>();
    let mut operands = operands.into_iter();
    let mut operand = || operands.next().ok_or_else(malformed);
    Ok(Item::new(match term {
        Term::Name(parts) => ast::Expr::CompoundIdentifier(identifiers(parts)),
        Term::Star(parts) if parts.is_empty() => ast::Expr::Wildcard(AttachedToken::empty()),
        Term::Star(parts) => ast::Expr::QualifiedWildcard(identifiers(parts).into(), AttachedToken::empty()),
        Term::Reference(reference) => references::as_expr(reference)?,
        Term::Text(text) => tree::string(text, NOWHERE),
        Term::Constant(text) => *parse_expression(text)?.tree,
        Term::Sql(text) => {
            let (expr, aliases) = parse_select_item(text)?;
            return Ok(Item { aliases, ..Item::new(expr) });
        }
        Term::Call { name, is_distinct, ignores_nulls, .. } => {
            let name = name.split('.').filter(|part| !part.is_empty()).map(identifier).collect::<Vec<_>>();
            let name = if name.is_empty() { vec![identifier(".")] } else { name };
            let mut function = tree::function(name, operands.map(Item::named).collect(), *is_distinct);
            function.null_treatment = ignores_nulls.then_some(ast::NullTreatment::IgnoreNulls);
            ast::Expr::Function(function)
        }
        Term::Over { partition_keys, frame, .. } => {
            let ast::Expr::Function(mut function) = operand()?.expr else {
                return Err(Error::new(
                    "UNSUPPORTED_EXPR_FOR_WINDOW",
                    "over() follows an aggregate or a window function.",
                ));
            };
            let sort_key = |key: Item| ast::OrderByExpr { expr: key.expr, options: key.order, with_fill: None };
            function.over = Some(ast::WindowType::WindowSpec(ast::WindowSpec {
                window_name: None,
                partition_by: operands.by_ref().take(*partition_keys).map(|key| key.expr).collect(),
                order_by: operands.map(sort_key).collect(),
                window_frame: frame.map(window_frame),
            }));
            ast::Expr::Function(function)
        }
        Term::Lambda(variables) => tree::lambda(identifiers(variables), operand()?.expr),
        Term::Alias(names) => return Ok(Item { aliases: identifiers(names), ..operand()? }),
        Term::Order(Order { ascends, nulls_first }) => {
            let sort = Some(if *ascends { ast::OrderBySort::Asc } else { ast::OrderBySort::Desc });
            return Ok(Item { order: ast::OrderByOptions { sort, nulls_first: Some(*nulls_first) }, ..operand()? });
        }
    }))
}

fn window_frame(WindowFrame { counts_rows, start, end }: WindowFrame) -> ast::WindowFrame {
    use ast::WindowFrameBound::{CurrentRow, Following, Preceding};
    let bound = |offset: i64| {
        let distance = Box::new(ast::Expr::value(ast::Value::Number(offset.unsigned_abs().to_string(), false)));
        match offset {
            0 => CurrentRow,
            ..0 => Preceding(Some(distance)),
            _ => Following(Some(distance)),
        }
    };
    ast::WindowFrame {
        units: if counts_rows { ast::WindowFrameUnits::Rows } else { ast::WindowFrameUnits::Range },
        start_bound: start.map_or(Preceding(None), bound),
        end_bound: Some(end.map_or(Following(None), bound)),
    }
}
