//! What operators work on: literals, names, calls and Spark's special forms.

use sqlparser::{
    ast::{self, Ident, helpers::attached_token::AttachedToken},
    tokenizer::Token,
};

use super::{
    cursor::{Cursor, is_among, is_word},
    tree::{self, call},
};
use crate::{Error, Result};

const UNITS: &str = "YEAR YEARS MONTH MONTHS WEEK WEEKS DAY DAYS HOUR HOURS MINUTE MINUTES SECOND SECONDS MILLISECOND \
    MILLISECONDS MICROSECOND MICROSECONDS";
const SINGULAR_UNITS: &str = "YEAR QUARTER MONTH WEEK DAY DAYOFYEAR HOUR MINUTE SECOND MILLISECOND MICROSECOND";
/// Functions whose first argument may be a bare unit.
const TAKE_A_UNIT: &str = "TIMESTAMPADD DATEADD DATE_ADD TIMESTAMPDIFF DATEDIFF DATE_DIFF TIMEDIFF";

impl Cursor<'_, '_> {
    pub fn operand(&mut self) -> Result<ast::Expr> {
        let span = self.span();
        let literal = match self.peek(0) {
            Token::Number(digits, _) => ast::Value::Number(digits.clone(), false),
            Token::HexStringLiteral(digits) => ast::Value::HexStringLiteral(digits.clone()),
            Token::SingleQuotedString(_) => return Ok(tree::string(self.string()?, self.since(span))),
            Token::LParen => return self.in_brackets(),
            Token::Word(_) if self.at("NULL") => ast::Value::Null,
            Token::Word(_) if self.at("TRUE") || self.at("FALSE") => ast::Value::Boolean(self.at("TRUE")),
            Token::Word(_) => return self.starting_with_word(),
            Token::Colon | Token::Question => {
                return Err(Error::new("UNBOUND_SQL_PARAMETER", "This parameter has no value.")
                    .help("Write the value in its place.")
                    .at(span));
            }
            _ => return Err(self.expected("a value, a column or a function")),
        };
        self.advance();
        Ok(ast::Expr::Value(literal.with_span(tree::location(span))))
    }

    /// Whether the bracket that comes next holds a query, and not an expression that merely starts with one.
    pub fn at_subquery(&self) -> bool {
        let (mut depth, mut at) = (0, 1);
        if *self.peek(0) != Token::LParen || !self.at_query(1) {
            return false;
        }
        while (at == 1 && *self.peek(at) == Token::LParen) || (depth > 0 && *self.peek(at) != Token::EOF) {
            depth += i32::from(*self.peek(at) == Token::LParen) - i32::from(*self.peek(at) == Token::RParen);
            at += 1;
        }
        at == 1 || is_among(self.peek(at), "UNION EXCEPT MINUS INTERSECT ORDER LIMIT")
    }

    fn in_brackets(&mut self) -> Result<ast::Expr> {
        if self.at_subquery() {
            return Ok(ast::Expr::Subquery(self.bracketed(Self::query)?.tree));
        }
        Ok(match <[_; 1]>::try_from(self.bracketed_list(Self::aliased)?) {
            Ok([single]) => single,
            Err(members) => ast::Expr::Tuple(members),
        })
    }

    fn aliased(&mut self) -> Result<ast::Expr> {
        let expr = self.expression()?;
        Ok(match self.after("AS", Self::ident)? {
            Some(name) => ast::Expr::Named { expr: Box::new(expr), name },
            None => expr,
        })
    }

    fn starting_with_word(&mut self) -> Result<ast::Expr> {
        let is_quantity = |token: &Token| matches!(token, Token::Number(..) | Token::SingleQuotedString(_));
        let is_signed = matches!(self.peek(1), Token::Minus | Token::Plus) && is_among(self.peek(3), UNITS);
        if self.at("INTERVAL") && (is_quantity(self.peek(1)) || is_signed) {
            return self.interval();
        }
        if self.at("CASE") && !matches!(self.peek(1), Token::Comma | Token::RParen | Token::EOF) {
            return self.case();
        }
        if self.at("FROM") && *self.parser.get_current_token() == Token::Comma && !is_among(self.peek(1), "AS FROM") {
            return Err(Error::new("TRAILING_COMMA_IN_SELECT", "The select list ends with a comma.")
                .help("Remove the comma before FROM.")
                .at(self.span()));
        }
        // Spark would take these for columns, and stumble a word later.
        if is_among(self.peek(0), "FROM WHERE SELECT")
            && matches!(self.peek(1), Token::Word(_))
            && !is_among(self.peek(1), "AS FROM")
        {
            return Err(self.expected("a value, a column or a function"));
        }
        let is_exists = self.at("EXISTS");
        let first = self.ident()?;
        if is_exists && self.at_subquery() {
            return Ok(ast::Expr::Exists { subquery: self.bracketed(Self::query)?.tree, negated: false });
        }
        if first.quote_style.is_none() && matches!(self.peek(0), Token::SingleQuotedString(_)) {
            return Ok(ast::Expr::Prefixed { prefix: first, value: Box::new(self.operand()?) });
        }
        let mut parts = vec![first];
        while self.eat(Token::Period) {
            if self.eat(Token::Mul) {
                return Ok(ast::Expr::QualifiedWildcard(parts.into(), AttachedToken::empty()));
            }
            parts.push(self.ident()?);
        }
        if *self.peek(0) == Token::LParen {
            return self.function(parts);
        }
        Ok(<[_; 1]>::try_from(parts).map_or_else(ast::Expr::CompoundIdentifier, |[only]| ast::Expr::Identifier(only)))
    }

    /// Gives `INTERVAL '1 day 2 hours'` for a list of units, and `DAY TO HOUR '1 2'` for a range of them.
    fn interval(&mut self) -> Result<ast::Expr> {
        let start = self.span();
        self.advance();
        let (mut prefix, mut words) = ("INTERVAL".to_owned(), Vec::new());
        loop {
            let signs = usize::from(matches!(self.peek(0), Token::Minus | Token::Plus));
            let (Token::Number(amount, _) | Token::SingleQuotedString(amount)) = self.peek(signs) else { break };
            let has_unit = is_among(self.peek(signs + 1), UNITS);
            if !has_unit && !words.is_empty() {
                break;
            }
            words.push(if *self.peek(0) == Token::Minus { format!("-{amount}") } else { amount.clone() });
            (0..=signs).for_each(|_| self.advance());
            if !has_unit {
                break;
            }
            let unit = self.ident()?.value;
            if let Some(last) = self.after("TO", Self::ident)? {
                prefix = format!("{unit} TO {}", last.value);
                break;
            }
            words.push(unit);
        }
        let value = Box::new(tree::string(words.join(" "), self.since(start)));
        Ok(ast::Expr::Prefixed { prefix: Ident::with_span(tree::location(start), prefix), value })
    }

    /// Gives a call with each condition followed by its result, and the `ELSE` last.
    fn case(&mut self) -> Result<ast::Expr> {
        let span = self.span();
        self.advance();
        let mut arguments = Vec::new();
        let name = if self.at("WHEN") { "case when" } else { "case of" };
        if !self.at("WHEN") {
            arguments.push(self.expression()?);
        }
        self.expect("WHEN")?;
        loop {
            arguments.push(self.expression()?);
            self.expect("THEN")?;
            arguments.push(self.expression()?);
            if !self.take("WHEN") {
                break;
            }
        }
        arguments.extend(self.after("ELSE", Self::expression)?);
        self.expect("END")?;
        Ok(call(name, span, arguments))
    }

    fn function(&mut self, mut name: Vec<Ident>) -> Result<ast::Expr> {
        self.require(Token::LParen)?;
        let distinct = !matches!(self.peek(1), Token::RParen | Token::Comma)
            && self.take_any(&["DISTINCT", "ALL"]) == Some("DISTINCT");
        let arguments = match name.as_mut_slice() {
            _ if *self.peek(0) == Token::RParen => Vec::new(),
            [only] => self.arguments(&mut only.value)?,
            _ => self.list(Self::argument)?,
        };
        let mut ignore_nulls = self.take("IGNORE NULLS");
        self.require(Token::RParen)?;
        if matches!(name.as_slice(), [only] if only.value.eq_ignore_ascii_case("TRANSFORM")) {
            self.lacks("TRANSFORM with ", &["USING", "ROW FORMAT"])?;
        }
        let mut function = tree::function(name, arguments, distinct);
        if self.take("WITHIN GROUP") {
            function.within_group =
                self.bracketed(|cursor| cursor.expect("ORDER BY").and_then(|()| cursor.list(Self::sort_key)))?;
        }
        if *self.peek(1) == Token::LParen && self.take("FILTER") {
            let condition = self.bracketed(|cursor| cursor.expect("WHERE").and_then(|()| cursor.expression()))?;
            function.filter = Some(Box::new(condition));
        }
        ignore_nulls |= self.take_any(&["IGNORE NULLS", "RESPECT NULLS"]) == Some("IGNORE NULLS");
        function.null_treatment = ignore_nulls.then_some(ast::NullTreatment::IgnoreNulls);
        function.over = self.after("OVER", Self::window)?;
        Ok(ast::Expr::Function(function))
    }

    /// Reads the arguments of `name`. A special form may rename it to the function that it stands for.
    fn arguments(&mut self, name: &mut String) -> Result<Vec<ast::Expr>> {
        let span = self.span();
        let function = Token::make_word(name, None);
        if is_among(self.peek(0), SINGULAR_UNITS) && is_among(&function, TAKE_A_UNIT) {
            let mut arguments = self.list(Self::argument)?;
            if let [first, _, _] = arguments.as_mut_slice() {
                *first = tree::string(self.dialect.text(span), span);
                *name = if name.to_lowercase().ends_with("add") { "timestampadd" } else { "timestampdiff" }.to_owned();
            }
            return Ok(arguments);
        }
        if is_word(&function, "EXTRACT") && is_word(self.peek(1), "FROM") {
            let field = self.maybe_string().map_or_else(|| self.identifier(), Ok)?;
            self.advance();
            return Ok(vec![tree::string(field, span), self.value()?]);
        }
        if is_among(&function, "CAST TRY_CAST") {
            let value = self.expression()?;
            self.expect("AS")?;
            return self.cast_arguments(value);
        }
        if is_word(&function, "TRIM") {
            return self.trim(name);
        }
        let is_position = is_word(&function, "POSITION");
        let mut arguments = vec![if is_position { self.value()? } else { self.argument()? }];
        if is_position && self.at("IN") {
            "locate".clone_into(name);
        }
        let has_keywords = is_position || is_among(&function, "SUBSTRING SUBSTR OVERLAY");
        while self.eat(Token::Comma) || (has_keywords && self.take_any(&["IN", "PLACING", "FROM", "FOR"]).is_some()) {
            arguments.push(self.argument()?);
        }
        Ok(arguments)
    }

    fn trim(&mut self, name: &mut String) -> Result<Vec<ast::Expr>> {
        match self.take_any(&["LEADING", "TRAILING", "BOTH"]) {
            Some("LEADING") => "ltrim".clone_into(name),
            Some("TRAILING") => "rtrim".clone_into(name),
            _ => {}
        }
        let mut arguments = if self.at("FROM") { Vec::new() } else { self.list(Self::expression)? };
        arguments.extend(self.after("FROM", Self::value)?);
        Ok(arguments)
    }

    fn argument(&mut self) -> Result<ast::Expr> {
        if self.eat(Token::Mul) {
            return Ok(ast::Expr::Wildcard(AttachedToken::empty()));
        }
        if *self.peek(1) == Token::RArrow {
            return Err(Error::unsupported("named arguments").at(self.span()));
        }
        let names = (1..).take_while(|at| matches!(self.peek(*at), Token::Word(_) | Token::Comma)).take(8).count();
        let parameters = match (self.peek(0), self.peek(1)) {
            (Token::Word(_), Token::Arrow) => vec![self.ident()?],
            (Token::LParen, _) if *self.peek(names + 2) == Token::Arrow => self.bracketed_list(Self::ident)?,
            _ => return self.aliased(),
        };
        self.require(Token::Arrow)?;
        Ok(tree::lambda(parameters, self.expression()?))
    }

    fn sort_key(&mut self) -> Result<ast::OrderByExpr> {
        self.dialect.delegate(self.parser, |parser| parser.parse_order_by_expr())
    }

    fn window(&mut self) -> Result<ast::WindowType> {
        if !self.eat(Token::LParen) {
            return Ok(ast::WindowType::NamedWindow(self.ident()?));
        }
        self.lacks("a window with ", &["DISTRIBUTE BY", "CLUSTER BY", "SORT BY"])?;
        let window = self.dialect.delegate(self.parser, |parser| parser.parse_window_spec())?;
        Ok(ast::WindowType::WindowSpec(window))
    }
}
