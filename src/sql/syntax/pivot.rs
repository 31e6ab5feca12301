//! `PIVOT` and `UNPIVOT`. Each applies to all that stands before it in a `FROM`, as a join does. So it is handed to
//! sqlparser as a join to a made-up table, whose `TIMESTAMP AS OF` holds the clause's three lists.

use sqlparser::{ast, tokenizer::Token};

use super::{cursor::Cursor, tree};
use crate::Result;

pub const PIVOT: &str = "PIVOT";
pub const UNPIVOT: &str = "UNPIVOT";

/// `PIVOT (made FOR key IN (choices))`, or the same with `UNPIVOT`. An item with an alias is `Named`.
pub struct Clause<'a> {
    pub is_unpivot: bool,
    /// The aggregates of a `PIVOT`, or the names of an `UNPIVOT`'s value columns.
    pub made: &'a [ast::Expr],
    pub key: &'a ast::Expr,
    pub choices: &'a [ast::Expr],
    pub includes_nulls: bool,
}

impl<'a> Clause<'a> {
    pub fn of(factor: &'a ast::TableFactor) -> Option<(Self, Option<&'a ast::TableAlias>)> {
        use ast::Expr::Tuple;
        let ast::TableFactor::Table { name, alias, version, .. } = factor else { return None };
        let Some(ast::TableVersion::TimestampAsOf(Tuple(parts))) = version else { return None };
        let kind = tree::function_name(name).to_uppercase();
        let [Tuple(made), key, Tuple(choices), includes_nulls] = parts.as_slice() else { return None };
        let includes_nulls = *includes_nulls == truth(true);
        let clause = Self { is_unpivot: kind == UNPIVOT, made, key, choices, includes_nulls };
        (tree::is_made_up(name) && [PIVOT, UNPIVOT].contains(&kind.as_str())).then_some((clause, alias.as_ref()))
    }
}

fn truth(value: bool) -> ast::Expr {
    ast::Expr::value(ast::Value::Boolean(value))
}

/// One item, or several in brackets.
pub fn members(expr: &ast::Expr) -> &[ast::Expr] {
    if let ast::Expr::Tuple(members) = expr { members } else { std::slice::from_ref(expr) }
}

pub fn split_alias(item: &ast::Expr) -> (&ast::Expr, Option<&str>) {
    if let ast::Expr::Named { expr, name } = item { (expr, Some(&name.value)) } else { (item, None) }
}

impl Cursor<'_, '_> {
    pub fn pivot(&mut self, is_unpivot: bool) -> Result<ast::Expr> {
        let includes_nulls = self.take_any(&["INCLUDE NULLS", "EXCLUDE NULLS"]) == Some("INCLUDE NULLS");
        let name = |cursor: &mut Self| cursor.ident().map(ast::Expr::Identifier);
        self.bracketed(|cursor| {
            let made = if is_unpivot { cursor.maybe_bracketed_list(name) } else { cursor.list(Self::pivot_item) }?;
            cursor.expect("FOR")?;
            let key = if is_unpivot { name(cursor) } else { cursor.value() }?;
            cursor.expect("IN")?;
            let choices = cursor.bracketed_list(Self::pivot_item)?;
            Ok(ast::Expr::Tuple(vec![ast::Expr::Tuple(made), key, ast::Expr::Tuple(choices), truth(includes_nulls)]))
        })
    }

    fn pivot_item(&mut self) -> Result<ast::Expr> {
        let expr = self.expression()?;
        let has_alias = self.take("AS") || (matches!(self.peek(0), Token::Word(_)) && !self.at("FOR"));
        Ok(if has_alias { ast::Expr::Named { expr: Box::new(expr), name: self.ident()? } } else { expr })
    }
}
