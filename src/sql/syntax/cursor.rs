//! A cursor over tokens, which fails with Spark's error classes.

use std::collections::HashSet;

use sqlparser::{ast::Ident, parser::Parser, tokenizer::Token};

use super::{dialect::Spark, tree};
use crate::{
    Error, Result,
    error::Span,
    sql::{
        limits,
        statement::{FieldPath, Name, Properties},
    },
};

pub struct Cursor<'a, 'p> {
    pub parser: &'a mut Parser<'p>,
    pub dialect: &'a Spark,
    /// Whether the tokens are those of a query, already rewritten for sqlparser.
    pub in_query: bool,
}

pub fn is_word(token: &Token, wanted: &str) -> bool {
    matches!(token, Token::Word(word) if word.quote_style.is_none() && word.value.eq_ignore_ascii_case(wanted))
}

/// Whether `token` is one of `words`, which spaces part.
pub fn is_among(token: &Token, words: &str) -> bool {
    matches!(token, Token::Word(_)) && words.split(' ').any(|word| is_word(token, word))
}

impl Cursor<'_, '_> {
    pub fn peek(&self, ahead: usize) -> &Token {
        &self.parser.peek_nth_token_ref(ahead).token
    }

    pub fn advance(&mut self) {
        self.parser.advance_token();
    }

    /// Where the next token is.
    pub fn span(&self) -> Span {
        match self.peek(0) {
            Token::EOF => tree::span(self.parser.get_current_token().span),
            _ => tree::span(self.parser.peek_token_ref().span),
        }
    }

    /// From `start` to the end of the last token read.
    pub fn since(&self, start: Span) -> Span {
        Span { start: start.start, end: tree::span(self.parser.get_current_token().span).end.max(start.start) }
    }

    /// Whether `phrase`, such as `IF NOT EXISTS`, comes next.
    pub fn at(&self, phrase: &str) -> bool {
        matches!(self.peek(0), Token::Word(_))
            && phrase.split(' ').enumerate().all(|(ahead, word)| is_word(self.peek(ahead), word))
    }

    pub fn take(&mut self, phrase: &str) -> bool {
        let found = self.at(phrase);
        if found {
            phrase.split(' ').for_each(|_| self.advance());
        }
        found
    }

    pub fn take_any(&mut self, phrases: &[&'static str]) -> Option<&'static str> {
        phrases.iter().copied().find(|phrase| self.take(phrase))
    }

    pub fn expect(&mut self, phrase: &str) -> Result<()> {
        phrase.split(' ').try_for_each(|word| if self.take(word) { Ok(()) } else { Err(self.expected(word)) })
    }

    pub fn eat(&mut self, token: Token) -> bool {
        self.parser.consume_token(&token)
    }

    pub fn require(&mut self, token: Token) -> Result<()> {
        if self.parser.consume_token(&token) { Ok(()) } else { Err(self.expected(&format!("'{token}'"))) }
    }

    pub fn at_end(&self) -> bool {
        *self.peek(0) == Token::EOF
    }

    pub fn end(&self) -> Result<()> {
        let (error, last) =
            (self.expected("the end of the statement"), tree::span(self.parser.get_current_token().span));
        match self.peek(0) {
            Token::EOF => Ok(()),
            Token::Minus if last.end == self.span().start && matches!(self.peek(1), Token::Word(_)) => Err(self
                .dialect
                .invalid_identifier(Span { end: tree::span(self.parser.peek_nth_token_ref(1).span).end, ..last })),
            word if is_among(word, "VERSION TIMESTAMP") => {
                Err(error.help("VERSION AS OF and TIMESTAMP AS OF come straight after the table's name."))
            }
            word if is_among(
                word,
                "SELECT INSERT UPDATE DELETE MERGE CREATE ALTER DROP DESCRIBE SHOW VACUUM OPTIMIZE RESTORE",
            ) =>
            {
                Err(error.help("Is a ; missing before it?"))
            }
            _ => Err(error),
        }
    }

    pub fn expected(&self, what: &str) -> Error {
        self.dialect.syntax_error(Some(self.span()).filter(|_| !self.at_end()), Some(what)).at(self.span())
    }

    /// Refuses any of `phrases` as valid, but missing from the lab.
    pub fn lacks(&self, before: &str, phrases: &[&str]) -> Result<()> {
        match phrases.iter().find(|phrase| self.at(phrase)) {
            Some(phrase) => Err(Error::unsupported(format!("{before}{phrase}")).at(self.span())),
            None => Ok(()),
        }
    }

    /// Reads what follows `phrase`, if the phrase is there.
    pub fn after<T>(&mut self, phrase: &str, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        self.take(phrase).then(|| read(self)).transpose()
    }

    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(Token::Comma) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    pub fn bracketed<T>(&mut self, inside: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.require(Token::LParen)?;
        let value = inside(self)?;
        self.require(Token::RParen)?;
        Ok(value)
    }

    pub fn bracketed_list<T>(&mut self, item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.bracketed(|cursor| cursor.list(item))
    }

    pub fn maybe_bracketed_list<T>(&mut self, item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        if *self.peek(0) == Token::LParen { self.bracketed_list(item) } else { self.list(item) }
    }

    /// Reads something that may hold more of its own kind.
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let depth = self.dialect.depth.get();
        limits::check_nesting(depth).map_err(|error| error.at(self.span()))?;
        self.dialect.depth.set(depth + 1);
        let value = read(self);
        self.dialect.depth.set(depth);
        value
    }

    pub fn ident(&mut self) -> Result<Ident> {
        let Token::Word(word) = self.peek(0) else { return Err(self.expected("a name")) };
        let ident =
            Ident { value: word.value.clone(), quote_style: word.quote_style, span: tree::location(self.span()) };
        self.advance();
        Ok(ident)
    }

    /// A name outside an expression, where a hyphen cannot be a minus.
    pub fn identifier(&mut self) -> Result<String> {
        let start = self.span();
        let ident = self.ident()?;
        let is_foreign = ident.quote_style.is_none() && !ident.value.is_ascii();
        if is_foreign || (*self.peek(0) == Token::Minus && matches!(self.peek(1), Token::Word(_))) {
            while self.eat(Token::Minus) && self.ident().is_ok() {}
            return Err(self.dialect.invalid_identifier(self.since(start)));
        }
        Ok(ident.value)
    }

    pub fn path(&mut self) -> Result<FieldPath> {
        let mut parts = vec![self.identifier()?];
        while self.eat(Token::Period) {
            parts.push(self.identifier()?);
        }
        Ok(parts)
    }

    pub fn name(&mut self) -> Result<Name> {
        let start = self.span();
        if *self.peek(1) == Token::LParen && matches!(self.peek(2), Token::SingleQuotedString(_)) {
            self.lacks("", &["IDENTIFIER"])?;
        }
        Ok(Name { parts: self.path()?, span: self.since(start) })
    }

    /// Delta's own commands also take a path in quotes.
    pub fn name_or_path(&mut self) -> Result<Name> {
        let span = self.span();
        match self.maybe_string() {
            Some(path) => Ok(Name { parts: vec!["delta".to_owned(), path], span }),
            None => self.name(),
        }
    }

    /// Strings side by side are one string.
    pub fn maybe_string(&mut self) -> Option<String> {
        let mut text: Option<String> = None;
        while let Token::SingleQuotedString(part) = self.peek(0) {
            text.get_or_insert_default().push_str(part);
            self.advance();
        }
        text
    }

    pub fn string(&mut self) -> Result<String> {
        self.maybe_string().ok_or_else(|| self.expected("a string in quotes"))
    }

    /// A number with its sign, if it fits a `T`.
    pub fn number<T: std::str::FromStr>(&mut self, what: &str) -> Result<T> {
        let sign = if self.eat(Token::Minus) { "-" } else { "" };
        let Token::Number(digits, _) = self.peek(0) else { return Err(self.expected(what)) };
        let number = format!("{sign}{digits}").parse().map_err(|_| self.expected(what))?;
        self.advance();
        Ok(number)
    }

    pub fn property_key(&mut self) -> Result<String> {
        self.maybe_string().map_or_else(|| Ok(self.path()?.join(".")), Ok)
    }

    pub fn properties(&mut self) -> Result<Properties> {
        let mut keys = HashSet::new();
        self.bracketed_list(|cursor| {
            let span = cursor.span();
            let key = cursor.property_key()?;
            cursor.eat(Token::Eq);
            let value = cursor.property_value(&key)?;
            if !keys.insert(key.clone()) {
                return Err(Error::new("DUPLICATE_KEY", format!("The key `{key}` is given twice.")).at(span));
            }
            Ok((key, value))
        })
    }

    fn property_value(&mut self, key: &str) -> Result<String> {
        if let Some(truth) = self.take_any(&["true", "false"]) {
            return Ok(truth.to_owned());
        }
        match self.peek(0) {
            Token::Number(..) => self.number("a value"),
            _ => self.maybe_string().ok_or_else(|| {
                self.expected(&format!("a value for `{key}`")).help("Write a property as 'key' = 'value'.")
            }),
        }
    }
}
