//! Statements about views, functions, variables and the cache.

use sqlparser::{ast, tokenizer::Token};

use super::{
    cursor::{Cursor, is_among},
    views::{ViewChange, ViewDefinition},
};
use crate::{
    Error, Result,
    sql::{
        definitions::Routine,
        statement::{Assignment, Expr, FieldPath, IfExists, Name, Query},
        values::{
            calendar::{self, HOUR, MINUTE},
            interval::Interval,
            types::DAY_TIME,
        },
    },
};

pub enum SessionStatement {
    CreateView(ViewDefinition),
    AlterView {
        name: Name,
        change: ViewChange,
    },
    CreateFunction {
        name: Name,
        existing: IfExists,
        routine: Routine,
    },
    DropFunction {
        name: Name,
        is_temporary: bool,
        if_exists: bool,
    },
    Declare {
        name: Name,
        replace: bool,
        data_type: Option<String>,
        default: Option<Expr>,
    },
    SetVariables(Vec<Assignment>),
    /// `SET VAR (a, b) = (query)`.
    SetVariablesFrom {
        names: Vec<Name>,
        query: Query,
    },
    DropVariable {
        name: Name,
        if_exists: bool,
    },
    Cache {
        table: Name,
        is_lazy: bool,
        query: Option<Query>,
    },
    /// With no table, it is `CLEAR CACHE`.
    Uncache {
        table: Option<Name>,
        if_exists: bool,
    },
    Analyze {
        table: Name,
    },
    DescribeColumn {
        table: Name,
        column: FieldPath,
        extended: bool,
    },
}

impl Cursor<'_, '_> {
    pub fn session_statement(&mut self) -> Result<Option<SessionStatement>> {
        use SessionStatement::*;
        Ok(Some(if self.take("CREATE") {
            return self.session_create();
        } else if self.take_any(&["DESCRIBE", "DESC"]).is_some() {
            return self.describe_column();
        } else if self.take("ALTER VIEW") {
            AlterView { name: self.name()?, change: self.view_change()? }
        } else if let Some(form) = self.take_any(&["DROP FUNCTION", "DROP TEMPORARY FUNCTION"]) {
            DropFunction {
                if_exists: self.take("IF EXISTS"),
                name: self.name()?,
                is_temporary: form != "DROP FUNCTION",
            }
        } else if self.take("DECLARE") {
            self.declare()?
        } else if self.take_any(&["SET VARIABLE", "SET VAR"]).is_some() {
            self.set_variables()?
        } else if self.take_any(&["DROP TEMPORARY VARIABLE", "DROP TEMPORARY VAR"]).is_some() {
            DropVariable { if_exists: self.take("IF EXISTS"), name: self.name()? }
        } else if let Some(form) = self.take_any(&["CACHE TABLE", "CACHE LAZY TABLE"]) {
            let table = self.name()?;
            self.after("OPTIONS", Self::properties)?;
            let query = (self.take("AS") || !self.at_end()).then(|| self.query()).transpose()?;
            Cache { table, is_lazy: form != "CACHE TABLE", query }
        } else if self.take("UNCACHE TABLE") {
            Uncache { if_exists: self.take("IF EXISTS"), table: Some(self.name()?) }
        } else if self.take("CLEAR CACHE") {
            Uncache { table: None, if_exists: false }
        } else if self.take("ANALYZE TABLE") {
            self.analyze()?
        } else {
            return Ok(None);
        }))
    }

    fn session_create(&mut self) -> Result<Option<SessionStatement>> {
        let replace = self.take("OR REPLACE");
        let is_global = self.take_any(&["GLOBAL TEMPORARY", "GLOBAL TEMP"]).is_some();
        let is_temporary = is_global || self.take_any(&["TEMPORARY", "TEMP"]).is_some();
        if self.take("VIEW") {
            let view = self.view_definition(replace, is_temporary)?;
            return Ok(Some(SessionStatement::CreateView(ViewDefinition { is_global, ..view })));
        }
        if is_global || !self.take("FUNCTION") {
            return Ok(None);
        }
        let (existing, name) = (self.if_exists(replace)?, self.name()?);
        Ok(Some(SessionStatement::CreateFunction {
            name,
            existing,
            routine: Routine { is_temporary, ..self.routine()? },
        }))
    }

    fn describe_column(&mut self) -> Result<Option<SessionStatement>> {
        let is_other = is_among(self.peek(0), "HISTORY DETAIL QUERY FUNCTION CATALOG DATABASE SCHEMA NAMESPACE");
        if !self.take("TABLE") && (is_other || self.at_query(0)) {
            return Ok(None);
        }
        let extended = self.take_any(&["EXTENDED", "FORMATTED"]).is_some();
        let Ok(table) = self.name() else { return Ok(None) };
        if !matches!((self.peek(0), self.peek(1)), (Token::Word(_), Token::EOF | Token::Period)) {
            return Ok(None);
        }
        Ok(Some(SessionStatement::DescribeColumn { table, column: self.path()?, extended }))
    }

    fn declare(&mut self) -> Result<SessionStatement> {
        let replace = self.take("OR REPLACE");
        self.take_any(&["VARIABLE", "VAR"]);
        let name = self.name()?;
        let has_type = matches!(self.peek(0), Token::Word(_)) && !self.at("DEFAULT");
        let data_type = has_type.then(|| self.written_type()).transpose()?;
        let default = (self.take("DEFAULT") || self.eat(Token::Eq)).then(|| self.written_expression()).transpose()?;
        Ok(SessionStatement::Declare { name, replace, data_type, default })
    }

    fn set_variables(&mut self) -> Result<SessionStatement> {
        if *self.peek(0) != Token::LParen {
            return self.list(Self::assignment).map(SessionStatement::SetVariables);
        }
        let names = self.bracketed_list(Self::name)?;
        self.require(Token::Eq)?;
        Ok(SessionStatement::SetVariablesFrom { names, query: self.bracketed(Self::query)? })
    }

    fn analyze(&mut self) -> Result<SessionStatement> {
        let table = self.name()?;
        self.partition()?;
        self.lacks("ANALYZE TABLE … ", &["COMPUTE DELTA STATISTICS"])?;
        self.expect("COMPUTE STATISTICS")?;
        if self.take_any(&["NOSCAN", "FOR ALL COLUMNS"]).is_none() {
            self.after("FOR COLUMNS", |cursor| cursor.list(Self::path))?;
        }
        Ok(SessionStatement::Analyze { table })
    }

    /// What follows `SET TIME ZONE`, as the setting's value.
    pub fn time_zone(&mut self) -> Result<String> {
        if self.take("LOCAL") {
            return Ok("UTC".to_owned());
        }
        let span = self.span();
        let offset = match self.operand() {
            Ok(ast::Expr::Value(ast::ValueWithSpan { value: ast::Value::SingleQuotedString(name), .. })) => {
                return Ok(name);
            }
            Ok(ast::Expr::Prefixed { prefix, value }) => match *value {
                ast::Expr::Value(ast::ValueWithSpan { value: ast::Value::SingleQuotedString(text), .. }) => {
                    Interval::parse(&prefix.value.to_uppercase(), &text).ok()
                }
                _ => None,
            },
            _ => None,
        };
        let is_offset = |it: &Interval| it.data_type() == DAY_TIME && it.amount.unsigned_abs() <= 18 * HOUR as u64;
        match offset.filter(is_offset).map(|interval| interval.amount) {
            Some(0) => Ok("Z".to_owned()),
            Some(offset) if offset % MINUTE == 0 => Ok(calendar::offset_text(offset, ":")),
            Some(_) => Err(Error::unsupported("a time zone whose offset has seconds").at(span)),
            None => {
                let message = "SET TIME ZONE takes a zone's name in quotes, LOCAL, or an interval of up to 18 hours.";
                Err(Error::new("LAB_INVALID_TIME_ZONE", message).at(span))
            }
        }
    }
}
