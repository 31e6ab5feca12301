//! `CREATE VIEW` and `ALTER VIEW`, and what the rules for views ask about a query's form.

use sqlparser::{
    ast::{self, GroupByExpr, SelectItem, SetExpr, TableFactor},
    tokenizer::Token,
};

use super::{cursor::Cursor, tree};
use crate::{
    Error, Result,
    sql::{
        definitions::SchemaMode,
        statement::{IfExists, Name, Query, Statement},
    },
};

pub struct ViewDefinition {
    pub name: Name,
    /// Each with its comment.
    pub columns: Vec<(String, Option<String>)>,
    pub query: Query,
    pub is_temporary: bool,
    pub is_global: bool,
    pub existing: IfExists,
    pub mode: Option<SchemaMode>,
    pub comment: Option<String>,
}

pub enum ViewChange {
    Query(Query),
    Rename(Name),
    Mode(SchemaMode),
}

impl ViewDefinition {
    pub fn new(name: &Name, columns: &[String], query: &Query, is_temporary: bool, existing: IfExists) -> Self {
        let (name, query) = (name.clone(), query.clone());
        let columns = columns.iter().map(|column| (column.clone(), None)).collect();
        Self { name, columns, query, is_temporary, is_global: false, existing, mode: None, comment: None }
    }

    /// The released form, which has no place for comments or a schema mode.
    pub fn into_statement(self) -> Result<Statement> {
        let Self { name, columns, query, is_temporary, existing, mode, comment, .. } = self;
        if mode.is_some() || comment.is_some() || columns.iter().any(|(_, comment)| comment.is_some()) {
            return Err(Error::unsupported("a view's COMMENT or WITH SCHEMA here"));
        }
        let columns = columns.into_iter().map(|(name, _)| name).collect();
        Ok(Statement::CreateView { name, columns, query, temporary: is_temporary, existing })
    }
}

impl Cursor<'_, '_> {
    pub fn view_definition(&mut self, replace: bool, is_temporary: bool) -> Result<ViewDefinition> {
        let (existing, name) = (self.if_exists(replace)?, self.name()?);
        let column = |cursor: &mut Self| {
            let column = (cursor.identifier()?, cursor.after("COMMENT", Self::string)?);
            if matches!(cursor.peek(0), Token::Word(_)) {
                return Err(Error::unsupported("types on a view's columns").at(cursor.span()));
            }
            Ok(column)
        };
        let columns = if *self.peek(0) == Token::LParen { self.bracketed_list(column)? } else { Vec::new() };
        let (mut mode, mut comment) = (None, None);
        while let Some(clause) = self.take_any(&["COMMENT", "WITH SCHEMA"]) {
            if clause == "COMMENT" { comment = Some(self.string()?) } else { mode = Some(self.schema_mode()?) }
        }
        self.lacks("CREATE VIEW with ", &["USING", "TBLPROPERTIES"])?;
        self.expect("AS")?;
        let query = self.query()?;
        Ok(ViewDefinition { name, columns, query, is_temporary, is_global: false, existing, mode, comment })
    }

    pub fn view_change(&mut self) -> Result<ViewChange> {
        self.lacks("ALTER VIEW … ", &["SET", "UNSET", "OWNER TO"])?;
        if self.take("RENAME TO") {
            self.name().map(ViewChange::Rename)
        } else if self.take("WITH SCHEMA") {
            self.schema_mode().map(ViewChange::Mode)
        } else {
            self.take("AS");
            self.query().map(ViewChange::Query)
        }
    }

    fn schema_mode(&mut self) -> Result<SchemaMode> {
        let mode = SchemaMode::ALL.into_iter().find(|mode| self.take(mode.keywords()));
        mode.ok_or_else(|| self.expected("BINDING, COMPENSATION, TYPE EVOLUTION or EVOLUTION"))
    }
}

/// A query that only lists columns of one table.
pub struct PlainScan {
    pub table: Name,
    pub is_filtered: bool,
    pub is_of_the_past: bool,
}

pub fn plain_scan(query: &ast::Query) -> Option<PlainScan> {
    let select = query.body.as_select()?;
    let is_column = |item: &SelectItem| match item {
        SelectItem::UnnamedExpr(ast::Expr::Identifier(_) | ast::Expr::CompoundIdentifier(_)) => true,
        SelectItem::ExprWithAlias { expr: ast::Expr::Identifier(column), alias } => column.value == alias.value,
        other => matches!(other, SelectItem::Wildcard(_) | SelectItem::QualifiedWildcard(..)),
    };
    let is_plain = query.with.is_none()
        && query.order_by.is_none()
        && query.limit_clause.is_none()
        && select.distinct.is_none()
        && select.having.is_none()
        && select.qualify.is_none()
        && select.lateral_views.is_empty()
        && matches!(&select.group_by, GroupByExpr::Expressions(keys, _) if keys.is_empty())
        && select.projection.iter().all(is_column);
    let [from] = select.from.as_slice() else { return None };
    let scan = match &from.relation {
        _ if !is_plain || !from.joins.is_empty() => return None,
        TableFactor::Table { name, args: None, version, .. } if !tree::is_made_up(name) => {
            PlainScan { table: tree::object_name(name), is_filtered: false, is_of_the_past: version.is_some() }
        }
        TableFactor::Derived { subquery, .. } => plain_scan(subquery)?,
        _ => return None,
    };
    Some(PlainScan { is_filtered: scan.is_filtered || select.selection.is_some(), ..scan })
}

/// Whether the select list has an expression with no alias, whose name Spark would make up.
pub fn has_unnamed_column(query: &ast::Query) -> bool {
    fn is_named(expr: &ast::Expr) -> bool {
        let ast::Expr::Function(function) = expr else {
            return !matches!(expr, ast::Expr::Subquery(_) | ast::Expr::Exists { .. } | ast::Expr::InSubquery { .. });
        };
        match (tree::function_name(&function.name).as_str(), tree::arguments(function).first()) {
            ("cast" | "try_cast", Some(value)) => {
                matches!(value, ast::Expr::Identifier(_) | ast::Expr::CompoundIdentifier(_))
            }
            ("." | "[]", Some(value)) => is_named(value),
            (name, _) => {
                let base = name.trim_end_matches("_outer");
                matches!(base, "explode" | "posexplode" | "inline" | "stack" | "json_tuple" | "window")
            }
        }
    }
    let mut body = query.body.as_ref();
    loop {
        body = match body {
            SetExpr::SetOperation { left, .. } => left,
            SetExpr::Query(inner) => &inner.body,
            SetExpr::Select(select) => {
                return select
                    .projection
                    .iter()
                    .any(|item| matches!(item, SelectItem::UnnamedExpr(it) if !is_named(it)));
            }
            _ => return false,
        }
    }
}
