//! Databricks's `COPY INTO`.

use sqlparser::tokenizer::Token;

use super::cursor::{Cursor, is_word};
use crate::{Result, sql::statement::Name};

pub struct CopyInto {
    pub table: Name,
    pub path: String,
    /// What `SELECT` takes from the files, as it was typed.
    pub items: String,
    pub format: String,
    /// Names within `path`.
    pub files: Vec<String>,
    pub pattern: Option<String>,
    pub format_options: Vec<(String, String)>,
    pub copy_options: Vec<(String, String)>,
}

impl Cursor<'_, '_> {
    pub fn copy_into(&mut self) -> Result<Option<CopyInto>> {
        if !self.take("COPY INTO") {
            return Ok(None);
        }
        let table = self.name()?;
        if *self.peek(0) == Token::LParen || self.at("BY POSITION") {
            return Err(crate::Error::unsupported("COPY INTO with a list of columns, or BY POSITION"));
        }
        self.expect("FROM")?;
        let (items, path) = match self.maybe_string() {
            Some(path) => ("*".to_owned(), path),
            None => self.bracketed(Self::selection_from_path)?,
        };
        self.lacks("COPY INTO ", &["WITH"])?;
        self.expect("FILEFORMAT")?;
        self.require(Token::Eq)?;
        let format = self.maybe_string().map_or_else(|| self.identifier(), Ok)?.to_lowercase();
        self.lacks("COPY INTO ", &["VALIDATE"])?;
        let files =
            self.after("FILES", |cursor| cursor.require(Token::Eq).and_then(|()| cursor.bracketed_list(Self::string)))?;
        let pattern = self.after("PATTERN", |cursor| cursor.require(Token::Eq).and_then(|()| cursor.string()))?;
        let mut options = |word| self.after(word, Self::properties).map(Option::unwrap_or_default);
        let (format_options, copy_options) = (options("FORMAT_OPTIONS")?, options("COPY_OPTIONS")?);
        let files = files.unwrap_or_default();
        Ok(Some(CopyInto { table, path, items, format, files, pattern, format_options, copy_options }))
    }

    fn selection_from_path(&mut self) -> Result<(String, String)> {
        self.expect("SELECT")?;
        let (start, mut depth) = (self.span(), 0);
        while depth > 0 || !is_word(self.peek(0), "FROM") {
            if self.at_end() {
                return Err(self.expected("FROM and a path in quotes"));
            }
            depth += i32::from(*self.peek(0) == Token::LParen) - i32::from(*self.peek(0) == Token::RParen);
            self.advance();
        }
        let items = self.dialect.text(self.since(start)).to_owned();
        self.expect("FROM")?;
        Ok((items, self.string()?))
    }
}
