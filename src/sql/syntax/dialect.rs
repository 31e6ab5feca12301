//! Lets sqlparser read the clauses of Spark's queries.
//!
//! sqlparser hands every expression back to [`Cursor`].

use std::cell::{Cell, RefCell};

use sqlparser::{
    ast,
    dialect::Dialect,
    keywords::Keyword,
    parser::{Parser, ParserError},
    tokenizer::{Token, TokenWithSpan},
};

use super::{
    cursor::{Cursor, is_among},
    rewrite::rewrite,
    tree,
};
use crate::{
    Error, Result,
    error::Span,
    sql::{
        limits,
        statement::{Query, Written},
    },
};

/// Words that start a clause, and so are no alias unless `AS` comes first.
const CLAUSES: &str = "FROM WHERE GROUP HAVING WINDOW QUALIFY ORDER SORT CLUSTER DISTRIBUTE LIMIT OFFSET UNION EXCEPT \
    MINUS INTERSECT LATERAL SELECT WITH INTO";
const AFTER_TABLE: &str = "JOIN INNER LEFT RIGHT FULL CROSS NATURAL SEMI ANTI ON USING FOR";

/// Whose quotes and types a text has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Spelling {
    Spark,
    Redshift,
}

#[derive(Debug)]
pub struct Spark {
    text: String,
    pub spelling: Spelling,
    /// How many expressions and types are open.
    pub depth: Cell<usize>,
    /// How many operators stand on top of one another in what has been read of the innermost chain of them.
    pub height: Cell<usize>,
    /// Why an expression could not be read. It stands, whatever other reading sqlparser goes on to try.
    failure: RefCell<Option<Error>>,
}

impl Spark {
    pub fn new(text: &str, spelling: Spelling) -> Self {
        Self { text: text.to_owned(), spelling, depth: Cell::new(0), height: Cell::new(0), failure: RefCell::new(None) }
    }

    pub fn parser(&self, tokens: Vec<TokenWithSpan>) -> Parser<'_> {
        // sqlparser counts two for each level: the query, and its table or expression.
        Parser::new(self).with_recursion_limit(2 * limits::SUBQUERY_NESTING).with_tokens_with_locations(tokens)
    }

    pub fn text(&self, span: Span) -> &str {
        self.text.get(span.start..span.end).unwrap_or_default()
    }

    pub fn written<T>(&self, tree: Box<T>, span: Span) -> Written<T> {
        Written { tree, text: self.text(span).to_owned(), span }
    }

    /// `found` is the token at fault, or none if the text ran out.
    pub fn syntax_error(&self, found: Option<Span>, expected: Option<&str>) -> Error {
        let token = found.map(|span| self.text(span).chars().take(40).collect::<String>());
        let fault = token
            .as_ref()
            .map_or("The statement ends too soon".to_owned(), |token| format!("Syntax error at '{token}'"));
        let message = expected.map_or(format!("{fault}."), |what| format!("{fault}: expected {what}."));
        let error = Error { span: found, ..Error::new("PARSE_SYNTAX_ERROR", message) };
        match token.as_deref() {
            Some("‘" | "’" | "“" | "”") => error.help("That is a curly quote. SQL needs a straight one: '."),
            _ => error,
        }
    }

    pub fn invalid_identifier(&self, span: Span) -> Error {
        let name = self.text(span);
        Error::new("INVALID_IDENTIFIER", format!("The name {name} has more in it than ASCII letters, digits and _."))
            .help(format!("Put it in backticks: `{name}`."))
            .at(span)
    }

    /// Has one of sqlparser's rules read from `parser`, and says in our words why it stopped, if it did.
    pub fn delegate<T>(&self, parser: &mut Parser, rule: impl Fn(&mut Parser) -> Result<T, ParserError>) -> Result<T> {
        let (start, read) = (parser.index(), rule(parser));
        match (self.failure.take(), read) {
            (Some(failure), _) => Err(failure),
            (None, Ok(tree)) => Ok(tree),
            (None, Err(ParserError::RecursionLimitExceeded)) => {
                Err(limits::exceeded(format!("{} levels of queries in brackets", limits::SUBQUERY_NESTING)))
            }
            (None, Err(error)) => {
                // A rule stops just before the token at fault or just after it. In the second case it fails in the same
                // way whatever comes next.
                let taken = (start..parser.index()).map(|at| parser.token_at(at).clone());
                let cut_short = taken.chain([TokenWithSpan::wrap(Token::Char(char::REPLACEMENT_CHARACTER))]).collect();
                let has_taken_it = rule(&mut self.parser(cut_short)).err() == Some(error);
                self.failure.take();
                let fault = if has_taken_it { parser.get_current_token() } else { parser.peek_token_ref() };
                let tokens = (0..).map(|at| parser.token_at(at)).take_while(|it| it.token != Token::EOF);
                Err(match fault.token {
                    Token::EOF => {
                        Error { span: tokens.last().map(|it| tree::span(it.span)), ..self.syntax_error(None, None) }
                    }
                    _ => self.syntax_error(Some(tree::span(fault.span)), None),
                })
            }
        }
    }
}

impl Dialect for Spark {
    fn is_identifier_start(&self, character: char) -> bool {
        self.is_identifier_part(character)
    }

    fn is_identifier_part(&self, character: char) -> bool {
        character.is_alphanumeric() || character == '_'
    }

    fn parse_prefix(&self, parser: &mut Parser) -> Option<Result<ast::Expr, ParserError>> {
        let read = || Cursor { parser, dialect: self, in_query: true }.clause_expression();
        let expression = self.failure.take().map_or_else(read, Err);
        Some(
            expression
                .map_err(|error| ParserError::ParserError(self.failure.borrow_mut().insert(error).message.clone())),
        )
    }

    /// `parse_prefix` has read the operators too.
    fn get_next_precedence(&self, _: &Parser) -> Option<Result<u8, ParserError>> {
        Some(Ok(0))
    }

    fn is_column_alias(&self, _: &Keyword, parser: &mut Parser) -> bool {
        let is_last = matches!(parser.peek_token_ref().token, Token::Comma) || parser.peek_keyword(Keyword::FROM);
        is_last || !is_among(&parser.get_current_token().token, CLAUSES)
    }

    fn is_table_alias(&self, _: &Keyword, parser: &mut Parser) -> bool {
        let word = &parser.get_current_token().token;
        !is_among(word, CLAUSES) && !is_among(word, AFTER_TABLE)
    }

    fn supports_group_by_with_modifier(&self) -> bool {
        true
    }

    fn supports_select_wildcard_except(&self) -> bool {
        true
    }

    fn supports_select_item_multi_column_alias(&self) -> bool {
        true
    }

    fn supports_table_versioning(&self) -> bool {
        true
    }

    fn supports_parens_around_table_factor(&self) -> bool {
        true
    }

    fn supports_from_first_select(&self) -> bool {
        true
    }

    fn supports_cte_without_as(&self) -> bool {
        true
    }

    fn supports_order_by_all(&self) -> bool {
        true
    }
}

impl Cursor<'_, '_> {
    /// Whether a query starts `ahead` tokens on, perhaps inside brackets.
    pub fn at_query(&self, ahead: usize) -> bool {
        let first = (ahead..).find(|at| *self.peek(*at) != Token::LParen).unwrap_or(ahead);
        let starts_operand = !matches!(self.peek(first + 1), Token::Comma | Token::RParen | Token::Period | Token::Eq);
        starts_operand && is_among(self.peek(first), "SELECT WITH VALUES TABLE FROM")
    }

    pub fn query(&mut self) -> Result<Query> {
        let start = self.span();
        if !self.at_query(0) {
            return Err(self.expected("a query, such as SELECT or VALUES"));
        }
        let tree = if self.in_query {
            self.dialect.delegate(self.parser, |parser| parser.parse_query())?
        } else {
            self.with_sqlparser("", |parser| parser.parse_query())?
        };
        self.lacks("a query in brackets with ", &["SORT BY", "DISTRIBUTE BY", "CLUSTER BY"])?;
        Ok(self.dialect.written(tree, self.since(start)))
    }

    /// Has sqlparser `read` from here, as if `opening` had been typed first.
    pub fn with_sqlparser<T>(
        &mut self,
        opening: &str,
        read: impl Fn(&mut Parser) -> Result<T, ParserError>,
    ) -> Result<T> {
        let mut parser = self.dialect.parser(rewrite(opening, self)?);
        let tree = self.dialect.delegate(&mut parser, read)?;
        let end = tree::span(parser.get_current_token().span).end;
        while !self.at_end() && self.span().start < end {
            self.advance();
        }
        Ok(tree)
    }
}
