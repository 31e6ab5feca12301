//! Operators, from the loosest to the tightest.

use sqlparser::{ast, tokenizer::Token};

use super::{
    cursor::{Cursor, is_among},
    pivot,
    tree::{self, call},
};
use crate::{
    Error, Result,
    error::Span,
    sql::{limits, statement::Expr},
};

impl Cursor<'_, '_> {
    pub fn written_expression(&mut self) -> Result<Expr> {
        let start = self.span();
        let tree = self.expression()?;
        Ok(self.dialect.written(Box::new(tree), self.since(start)))
    }

    /// What sqlparser takes for an expression: also the rows after `VALUES`, and `GROUPING SETS`.
    pub fn clause_expression(&mut self) -> Result<ast::Expr> {
        if matches!(self.peek(0), Token::Word(word) if word.quote_style == Some(tree::MADE_UP)) {
            return match self.ident()?.value.as_str() {
                tree::INLINE_TABLE => Ok(ast::Expr::Tuple(self.list(Self::expression)?)),
                kind => self.pivot(kind == pivot::UNPIVOT),
            };
        }
        if self.take("GROUPING SETS") {
            return Ok(ast::Expr::GroupingSets(self.bracketed_list(|cursor| {
                if *cursor.peek(1) == Token::LParen || cursor.at("GROUPING SETS") {
                    cursor.lacks("GROUPING SETS that hold ", &["ROLLUP", "CUBE", "GROUPING SETS"])?;
                }
                if cursor.parser.consume_tokens(&[Token::LParen, Token::RParen]) {
                    return Ok(Vec::new());
                }
                Ok(match cursor.expression()? {
                    ast::Expr::Tuple(members) => members,
                    single => vec![single],
                })
            })?));
        }
        self.expression()
    }

    pub fn expression(&mut self) -> Result<ast::Expr> {
        self.nested(|cursor| cursor.chain("OR", |cursor| cursor.chain("AND", Self::negation)))
    }

    fn chain(&mut self, operator: &str, term: fn(&mut Self) -> Result<ast::Expr>) -> Result<ast::Expr> {
        let first = term(self)?;
        if !self.at(operator) {
            return Ok(first);
        }
        let (span, mut terms) = (self.span(), vec![first]);
        while self.take(operator) {
            terms.push(term(self)?);
            limits::check(terms.len(), limits::TERMS, "terms in one condition").map_err(|error| error.at(span))?;
        }
        Ok(call(operator, span, terms))
    }

    fn negation(&mut self) -> Result<ast::Expr> {
        let span = self.span();
        if self.take("NOT") || self.eat(Token::ExclamationMark) {
            return Ok(call("not", span, vec![self.nested(Self::negation)?]));
        }
        let value = self.value()?;
        if matches!(self.peek(0), Token::Word(_)) { self.predicate(value) } else { Ok(value) }
    }

    fn predicate(&mut self, value: ast::Expr) -> Result<ast::Expr> {
        let span = self.span();
        let negate = |negated, test| if negated { call("not", span, vec![test]) } else { test };
        if self.take("IS") {
            return self.is_test(value, span);
        }
        let negated = is_among(self.peek(1), "BETWEEN IN LIKE ILIKE RLIKE REGEXP") && self.take("NOT");
        let test = match self.take_any(&["BETWEEN", "IN", "LIKE", "ILIKE", "RLIKE", "REGEXP"]) {
            None => value,
            Some("BETWEEN") => {
                let low = self.value()?;
                self.expect("AND")?;
                call("between", span, vec![value, low, self.value()?])
            }
            Some("IN") if self.at_subquery() => ast::Expr::InSubquery {
                expr: Box::new(value),
                subquery: self.bracketed(Self::query)?.tree,
                negated: false,
            },
            Some("IN") => call("in", span, [value].into_iter().chain(self.bracketed_list(Self::expression)?).collect()),
            Some("RLIKE" | "REGEXP") => call("rlike", span, vec![value, self.value()?]),
            Some(like) => {
                if let Some(quantifier) = self.take_quantifier() {
                    let (patterns, pattern) =
                        (call("array", span, self.bracketed_list(Self::expression)?), ast::Ident::new("each pattern"));
                    let test = negate(negated, call(like, span, vec![value, ast::Expr::Identifier(pattern.clone())]));
                    let function = if quantifier == "ALL" { "forall" } else { "exists" };
                    return Ok(call(function, span, vec![patterns, tree::lambda(vec![pattern], test)]));
                }
                let mut arguments = vec![value, self.value()?];
                arguments.extend(self.after("ESCAPE", Self::string)?.map(|escape| tree::string(escape, span)));
                call(like, span, arguments)
            }
        };
        Ok(negate(negated, test))
    }

    fn take_quantifier(&mut self) -> Option<&'static str> {
        if *self.peek(1) == Token::LParen { self.take_any(&["ANY", "SOME", "ALL"]) } else { None }
    }

    fn is_test(&mut self, value: ast::Expr, span: Span) -> Result<ast::Expr> {
        let negated = self.take("NOT");
        let (other, negated) = match self.take_any(&["NULL", "UNKNOWN", "TRUE", "FALSE", "DISTINCT FROM"]) {
            Some("NULL" | "UNKNOWN") => {
                return Ok(call(if negated { "isnotnull" } else { "isnull" }, span, vec![value]));
            }
            Some("DISTINCT FROM") => (self.value()?, !negated),
            Some(truth) => (ast::Expr::value(ast::Value::Boolean(truth == "TRUE")), negated),
            None => return Err(self.expected("NULL, TRUE, FALSE or DISTINCT FROM")),
        };
        let same = call("<=>", span, vec![value, other]);
        Ok(if negated { call("not", span, vec![same]) } else { same })
    }

    /// An expression without `AND`, `OR`, `NOT`, `IN`, `LIKE` and the like.
    pub fn value(&mut self) -> Result<ast::Expr> {
        self.binary(0)
    }

    fn binary(&mut self, loosest: u8) -> Result<ast::Expr> {
        let beside = self.dialect.height.replace(0);
        let mut left = self.signed()?;
        while let Some((operator, tightness, tokens)) = self.operator().filter(|(_, tightness, _)| *tightness > loosest)
        {
            let span = self.span();
            (0..tokens).for_each(|_| self.advance());
            left = call(operator, span, vec![left, self.binary(tightness)?]);
            self.grow(span)?;
        }
        self.dialect.height.set(self.dialect.height.get().max(beside));
        Ok(left)
    }

    /// The operator that comes next, how tightly it binds, and how many tokens spell it.
    fn operator(&self) -> Option<(&'static str, u8, usize)> {
        Some(match (self.peek(0), self.peek(1), self.peek(2)) {
            // Shifts are not single tokens, because `>>` also closes `array<array<int>>`.
            (Token::Gt, Token::Gt, Token::Gt) => (">>>", 5, 3),
            (Token::Gt, Token::Gt, _) => (">>", 5, 2),
            (Token::Lt, Token::Lt, _) => ("<<", 5, 2),
            (Token::Eq, ..) => ("=", 1, 1),
            (Token::Neq, ..) => ("!=", 1, 1),
            (Token::Spaceship, ..) => ("<=>", 1, 1),
            (Token::Lt, ..) => ("<", 1, 1),
            (Token::LtEq, ..) => ("<=", 1, 1),
            (Token::Gt, ..) => (">", 1, 1),
            (Token::GtEq, ..) => (">=", 1, 1),
            (Token::Pipe, ..) => ("|", 2, 1),
            (Token::Caret, ..) => ("^", 3, 1),
            (Token::Ampersand, ..) => ("&", 4, 1),
            (Token::Plus, ..) => ("+", 6, 1),
            (Token::Minus, ..) => ("-", 6, 1),
            (Token::StringConcat, ..) => ("concat", 6, 1),
            (Token::Mul, ..) => ("*", 7, 1),
            (Token::Div, ..) => ("/", 7, 1),
            (Token::Mod, ..) => ("%", 7, 1),
            _ if self.at("DIV") => ("div", 7, 1),
            _ => return None,
        })
    }

    /// A chain of operators is read in a loop, but makes a tree as tall as it is long, which later code recurses through.
    fn grow(&self, operator: Span) -> Result<()> {
        self.dialect.height.set(self.dialect.height.get() + 1);
        limits::check_expression_depth(self.dialect.height.get()).map_err(|error| error.at(operator))
    }

    fn signed(&mut self) -> Result<ast::Expr> {
        let span = self.span();
        let function = match (self.peek(0), self.peek(1)) {
            (Token::Minus, Token::Number(digits, _)) => {
                let number = ast::Value::Number(format!("-{digits}"), false);
                (0..2).for_each(|_| self.advance());
                return self.suffixes(ast::Expr::Value(number.with_span(tree::location(self.since(span)))));
            }
            (Token::Minus, _) => "unary -",
            (Token::Plus, _) => "positive",
            (Token::Tilde, _) => "~",
            _ => return self.operand().and_then(|operand| self.suffixes(operand)),
        };
        self.advance();
        Ok(call(function, span, vec![self.nested(Self::signed)?]))
    }

    fn suffixes(&mut self, mut value: ast::Expr) -> Result<ast::Expr> {
        loop {
            let span = self.span();
            value = if self.eat(Token::LBracket) {
                let index = self.value()?;
                self.require(Token::RBracket)?;
                call("[]", self.since(span), vec![value, index])
            } else if self.eat(Token::Period) {
                let field = self.ident()?.value;
                call(".", self.since(span), vec![value, tree::string(field, span)])
            } else if self.eat(Token::DoubleColon) {
                call("cast", span, self.cast_arguments(value)?)
            } else if *self.peek(0) == Token::Colon && matches!(self.peek(1), Token::Word(_)) {
                return Err(Error::unsupported("reading JSON with a colon").help("Use get_json_object.").at(span));
            } else {
                break;
            };
            self.grow(span)?;
        }
        self.lacks("", &["COLLATE"])?;
        Ok(value)
    }
}
