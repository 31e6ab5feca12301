//! Rewrites the few clauses that sqlparser has no grammar for, token by token, into ones that it has.

use sqlparser::{
    keywords::Keyword,
    parser::Parser,
    tokenizer::{Token, TokenWithSpan, Word},
};

use super::{
    cursor::{Cursor, is_among, is_word},
    dialect::Spark,
    pivot::{PIVOT, UNPIVOT},
    tree,
};
use crate::{Error, Result, error::Span, sql::limits};

const SET_OPERATORS: &str = "UNION EXCEPT MINUS INTERSECT";
/// The words that sqlparser is to act on. It knows a thousand more from other dialects, which here are plain names.
const KEYWORDS: &str = "SELECT FROM AS WHERE BY ORDER GROUP ON JOIN AND DISTINCT ALL HAVING WINDOW QUALIFY SORT \
    CLUSTER DISTRIBUTE LIMIT OFFSET UNION EXCEPT MINUS INTERSECT LATERAL VIEW WITH ROLLUP CUBE GROUPING SETS INNER \
    OUTER LEFT RIGHT FULL CROSS NATURAL SEMI ANTI USING VERSION TIMESTAMP OF ASC DESC NULLS FIRST LAST ROWS RANGE \
    BETWEEN UNBOUNDED PRECEDING FOLLOWING CURRENT ROW";

/// The words of `opening`, then the tokens ahead of `cursor`.
pub fn rewrite(opening: &str, cursor: &Cursor) -> Result<Vec<TokenWithSpan>> {
    let mut rewriter = Rewriter { dialect: cursor.dialect, tokens: Vec::new(), set_operators: 0, in_except: false };
    rewriter.insert(opening, cursor.span());
    rewriter.rewrite(cursor.parser)?;
    Ok(rewriter.tokens)
}

struct Rewriter<'a> {
    dialect: &'a Spark,
    tokens: Vec<TokenWithSpan>,
    set_operators: usize,
    in_except: bool,
}

impl Rewriter<'_> {
    /// Copies the tokens ahead of `parser`, as far as the bracket that closes around them.
    fn rewrite(&mut self, parser: &Parser) -> Result<()> {
        let ahead = |at: usize| parser.token_at(parser.index() + at);
        let (mut at, mut depth) = (0, 0);
        while ahead(at).token != Token::EOF && depth >= 0 {
            let (token, span) = (&ahead(at).token, tree::span(ahead(at).span));
            depth += i32::from(*token == Token::LParen) - i32::from(*token == Token::RParen);
            let previous = self.tokens.last().map_or(&Token::EOF, |last| &last.token);
            let is_description = is_among(token, "DESCRIBE DESC") && is_among(&ahead(at + 1).token, "HISTORY DETAIL");
            if is_description && matches!(previous, Token::LParen) {
                while !matches!(ahead(at).token, Token::RParen | Token::EOF) {
                    at += 1;
                }
                self.description(Span { start: span.start, end: tree::span(ahead(at - 1).span).end });
            } else {
                self.token(token, [&ahead(at + 1).token, &ahead(at + 2).token], span)?;
                at += 1;
            }
        }
        Ok(())
    }

    fn token(&mut self, token: &Token, [next, after_next]: [&Token; 2], span: Span) -> Result<()> {
        let is_from_first = self.tokens.first().is_some_and(|first| is_word(&first.token, "FROM"));
        if let Some(missing) = lacking(token, next, is_from_first) {
            return Err(Error::unsupported(missing).at(span));
        }
        let Token::Word(word) = token else {
            self.push(token.clone(), span);
            return Ok(());
        };
        if word.quote_style.is_none() && !word.value.is_ascii() {
            return Err(self.dialect.invalid_identifier(span));
        }
        self.set_operators += usize::from(is_among(token, SET_OPERATORS));
        limits::check(self.set_operators, limits::SET_OPERATIONS, "set operations in one query")?;

        let mut earlier = self.tokens.iter().rev().map(|earlier| &earlier.token);
        let (previous, before) = (earlier.next().unwrap_or(&Token::EOF), earlier.next().unwrap_or(&Token::EOF));
        let ends_name = matches!(next, Token::Comma | Token::RParen | Token::Period | Token::Eq | Token::EOF);
        let starts_query = !ends_name
            && (matches!(previous, Token::EOF | Token::LParen | Token::RParen)
                || is_among(previous, SET_OPERATORS)
                || (is_among(previous, "ALL DISTINCT") && is_among(before, SET_OPERATORS)));
        let starts_table =
            (is_among(previous, "FROM JOIN") && !ends_name) || (*previous == Token::Comma && *next == Token::LParen);

        if is_word(token, "VALUES") && (starts_query || starts_table) {
            // Spark's rows need no brackets, and this is the one place in FROM where sqlparser takes a bare expression.
            self.insert(if starts_query { "SELECT * FROM" } else { "" }, span);
            self.made_up_table(tree::INLINE_TABLE, span);
        } else if (is_word(token, PIVOT) && *next == Token::LParen)
            || (is_word(token, UNPIVOT) && (*next == Token::LParen || is_word(after_next, "NULLS")))
        {
            self.insert("CROSS JOIN", span);
            self.made_up_table(&word.value.to_uppercase(), span);
        } else if is_word(token, "TABLE") && starts_query && matches!(next, Token::Word(_)) {
            self.insert("SELECT * FROM", span);
        } else if is_word(token, "FOR")
            && is_among(next, "VERSION SYSTEM_VERSION TIMESTAMP SYSTEM_TIME")
            && is_word(after_next, "AS")
        {
            // FOR adds nothing.
        } else if is_among(token, "SYSTEM_VERSION SYSTEM_TIME") && is_word(next, "AS") && is_word(after_next, "OF") {
            self.insert(if is_word(token, "SYSTEM_TIME") { "TIMESTAMP" } else { "VERSION" }, span);
        } else if is_among(token, KEYWORDS) || (is_word(token, "PARTITION") && is_word(next, "BY")) {
            self.push(token.clone(), span);
        } else {
            self.push(Token::Word(Word { keyword: Keyword::NoKeyword, ..word.clone() }), span);
        }
        Ok(())
    }

    /// What follows is read by [`Cursor::clause_expression`].
    fn made_up_table(&mut self, name: &str, span: Span) {
        self.push(Token::make_word(name, Some(tree::MADE_UP)), span);
        self.insert("TIMESTAMP AS OF", span);
        self.push(Token::make_word(name, Some(tree::MADE_UP)), span);
    }

    fn description(&mut self, span: Span) {
        self.insert("SELECT * FROM", span);
        self.push(Token::make_word(tree::DESCRIPTION, Some(tree::MADE_UP)), span);
        let text = Token::SingleQuotedString(self.dialect.text(span).to_owned());
        [Token::LParen, text, Token::RParen].into_iter().for_each(|token| self.push(token, span));
    }

    fn insert(&mut self, words: &str, span: Span) {
        for word in words.split_whitespace() {
            self.push(if word == "*" { Token::Mul } else { Token::make_keyword(word) }, span);
        }
    }

    fn push(&mut self, token: Token, span: Span) {
        let mut earlier = self.tokens.iter().rev().map(|earlier| &earlier.token);
        let is_version =
            ["OF", "AS", "VERSION"].iter().all(|word| earlier.next().is_some_and(|last| is_word(last, word)));
        let token = match (token, self.tokens.as_slice()) {
            (Token::SingleQuotedString(version), _) if is_version => Token::Number(version, false),
            // sqlparser takes only single words after `* EXCEPT`.
            (Token::Word(last), [.., TokenWithSpan { token: Token::Word(first), .. }, dot])
                if self.in_except && *dot == Token::Period =>
            {
                let dotted = Token::make_word(&format!("{}.{}", first.value, last.value), Some(tree::MADE_UP));
                self.tokens.truncate(self.tokens.len() - 2);
                dotted
            }
            (Token::LParen, [.., star, except]) if *star == Token::Mul && is_word(&except.token, "EXCEPT") => {
                self.in_except = true;
                Token::LParen
            }
            (other, _) => other,
        };
        self.in_except &= token != Token::RParen;
        self.tokens.push(TokenWithSpan::new(token, tree::location(span)));
    }
}

/// Names the valid Spark that starts here, if the lab lacks it.
fn lacking(token: &Token, next: &Token, is_from_first: bool) -> Option<&'static str> {
    match (token, next) {
        (Token::VerticalBarRightAngleBracket, _) => Some("the pipe operator |>"),
        (Token::Word(_), Token::LParen) if is_word(token, "TABLESAMPLE") => Some("TABLESAMPLE"),
        (Token::Word(_), Token::LParen) if is_word(token, "IDENTIFIER") => Some("IDENTIFIER"),
        (Token::Word(_), Token::LParen) if is_word(token, "WITH") => Some("table options in WITH (…)"),
        _ if is_word(token, "INSERT") && is_among(next, "INTO OVERWRITE") && is_from_first => {
            Some("FROM before INSERT")
        }
        _ if is_word(token, "WITH") && is_word(next, "RECURSIVE") => Some("WITH RECURSIVE"),
        _ => None,
    }
}
