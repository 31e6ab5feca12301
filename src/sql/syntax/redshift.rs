//! Redshift's statements. Queries and expressions inside them are read as Spark's, but with Redshift's quotes and types.

use arrow::datatypes::DataType;
use sqlparser::{
    ast,
    tokenizer::{Token, TokenWithSpan},
};

use super::{
    cursor::{Cursor, is_among, is_word},
    tree,
};
use crate::{
    Error, Result,
    columnar::types,
    redshift::vacuum::{DEFAULT_PERCENT, Mode, Request},
    sql::{
        statement::{ColumnDefinition, RedshiftStatement, RedshiftTable, Statement},
        values::types::type_name,
    },
};

#[rustfmt::skip]
const MISSING_STATEMENTS: [&str; 30] = [
    "ABORT", "ALTER", "ANALYZE", "BEGIN", "CALL", "CANCEL", "CLOSE", "COMMENT", "COMMIT", "COPY", "DEALLOCATE",
    "DECLARE", "DESC", "END", "EXECUTE", "EXPLAIN", "FETCH", "GRANT", "LOCK", "MERGE", "PREPARE", "REFRESH", "RESET",
    "REVOKE", "ROLLBACK", "SET", "SHOW", "START TRANSACTION", "UNLOAD", "USE",
];
/// These may stand anywhere in a statement.
#[rustfmt::skip]
const MISSING_FORMS: [&str; 8] = [
    "APPROXIMATE COUNT", "APPROXIMATE PERCENTILE_DISC", "AT TIME ZONE", "CONNECT BY", "DEFAULT VALUES", "SIMILAR TO",
    "START WITH", "SYSDATE",
];
const IN_MODEL: &str = "in its Redshift model";

/// Double quotes hold a name, and `''` inside a string is a quote.
pub fn requote(text: &str, tokens: Vec<TokenWithSpan>) -> Vec<TokenWithSpan> {
    let mut last_string_end = None;
    let requote = |TokenWithSpan { token, span }| {
        let place = tree::span(span);
        let token = match token {
            Token::SingleQuotedString(name) if text.as_bytes().get(place.start) == Some(&b'"') => {
                Token::make_word(&name, Some('`'))
            }
            Token::SingleQuotedString(part) => {
                let goes_on = last_string_end.replace(place.end) == Some(place.start);
                Token::SingleQuotedString(if goes_on { format!("'{part}") } else { part })
            }
            other => other,
        };
        TokenWithSpan { token, span }
    };
    tokens.into_iter().map(requote).collect()
}

impl Cursor<'_, '_> {
    pub fn redshift_statement(&mut self) -> Result<RedshiftStatement> {
        if self.take("SET search_path") {
            if !self.take("TO") {
                self.require(Token::Eq)?;
            }
            let schema = self.maybe_string().map_or_else(|| self.identifier(), Ok)?;
            if *self.peek(0) == Token::Comma {
                return Err(Error::unsupported("a search_path of more than one schema").at(self.span()));
            }
            return Ok(RedshiftStatement::SearchPath(schema));
        }
        self.model_lacks(&MISSING_STATEMENTS)?;
        self.refuse_missing_forms()?;
        let statement = if self.take("VACUUM") {
            return self.redshift_vacuum();
        } else if self.take("CREATE") {
            return self.redshift_create();
        } else if self.take("TRUNCATE") {
            self.take("TABLE");
            Statement::Truncate { table: self.name()?, has_partition_clause: false }
        } else if self.take("DELETE") {
            self.take("FROM");
            let table = self.name()?;
            Statement::Delete { table, alias: None, condition: self.after("WHERE", Self::written_expression)? }
        } else if self.take("DROP") {
            self.only("DROP", "TABLE")?;
            let (if_exists, table) = (self.take("IF EXISTS"), self.name()?);
            self.take_any(&["CASCADE", "RESTRICT"]);
            Statement::DropTable { table, if_exists, purge: false }
        } else if self.at_query(0) || self.at("INSERT INTO") || self.at("UPDATE") || self.at_end() {
            self.statement()?
        } else {
            return Err(self
                .expected("a Redshift statement, such as SELECT, INSERT INTO or VACUUM")
                .help("Spark's statements run after %use spark."));
        };
        self.model_lacks(&["FROM", "USING"])?;
        Ok(RedshiftStatement::Shared(statement))
    }

    fn model_lacks(&self, phrases: &[&str]) -> Result<()> {
        match phrases.iter().find(|phrase| self.at(phrase)) {
            Some(phrase) => Err(Error::unsupported(format!("{phrase} here {IN_MODEL}")).at(self.span())),
            None => Ok(()),
        }
    }

    /// Spark's grammar would call these mistakes, so they are looked for before it reads the statement.
    fn refuse_missing_forms(&self) -> Result<()> {
        let token = |at: usize| &self.parser.token_at(at).token;
        let mut is_in_query = false;
        for at in (0..).take_while(|at| *token(*at) != Token::EOF) {
            is_in_query = is_word(token(at), "SELECT") || (is_in_query && !is_among(token(at), "INSERT MERGE"));
            let is_here = |phrase: &&str| phrase.split(' ').zip(at..).all(|(word, at)| is_word(token(at), word));
            let form = if is_in_query && is_word(token(at), "INTO") {
                Some("SELECT INTO")
            } else if is_here(&"SELECT TOP") && matches!(token(at + 2), Token::Number(..)) {
                Some("SELECT TOP")
            } else if *token(at) == Token::Tilde
                && matches!(token(at + 1), Token::SingleQuotedString(_) | Token::Mul | Token::Tilde)
            {
                Some("matching patterns with ~")
            } else {
                MISSING_FORMS.into_iter().find(is_here)
            };
            if let Some(form) = form {
                return Err(
                    Error::unsupported(format!("{form} {IN_MODEL}")).at(tree::span(self.parser.token_at(at).span))
                );
            }
        }
        Ok(())
    }

    fn only(&mut self, verb: &str, kind: &str) -> Result<()> {
        match self.peek(0) {
            Token::Word(word) if !self.at(kind) => {
                Err(Error::unsupported(format!("{verb} {} {IN_MODEL}", word.value.to_uppercase())).at(self.span()))
            }
            _ => self.expect(kind),
        }
    }

    fn redshift_vacuum(&mut self) -> Result<RedshiftStatement> {
        self.model_lacks(&["RECLUSTER"])?;
        let mode = match self.take_any(&["FULL", "SORT ONLY", "DELETE ONLY", "REINDEX"]) {
            Some("SORT ONLY") => Mode::SortOnly,
            Some("DELETE ONLY") => Mode::DeleteOnly,
            Some("REINDEX") => Mode::Reindex,
            _ => Mode::Full,
        };
        let table = (!self.at_end() && !self.at("TO") && !self.at("BOOST")).then(|| self.name()).transpose()?;
        let percent = self.after("TO", |cursor| {
            let wrong = cursor.expected("a whole number from 0 to 100");
            let percent = cursor.number::<u8>("").ok().filter(|percent| *percent <= 100).ok_or(wrong)?;
            cursor.expect("PERCENT").map(|()| percent)
        })?;
        self.model_lacks(&["BOOST"])?;
        self.end().map_err(|error| {
            error.help("Redshift writes it VACUUM [FULL | SORT ONLY | DELETE ONLY | REINDEX] [table [TO n PERCENT]].")
        })?;
        let fault = match (&table, mode, percent) {
            (None, Mode::Reindex, _) => "VACUUM REINDEX needs a table.",
            (None, _, Some(_)) => "TO … PERCENT needs a table.",
            (_, Mode::Reindex, Some(_)) => "VACUUM REINDEX always does the whole table, so it takes no TO … PERCENT.",
            _ => {
                let request = Request { mode, percent: percent.unwrap_or(DEFAULT_PERCENT) };
                return Ok(RedshiftStatement::Vacuum { table, request });
            }
        };
        Err(Error::new("LAB_REDSHIFT_INVALID_VACUUM", fault))
    }

    fn redshift_create(&mut self) -> Result<RedshiftStatement> {
        if self.take("SCHEMA") {
            let (if_not_exists, name) = (self.take("IF NOT EXISTS"), self.identifier()?);
            self.model_lacks(&["AUTHORIZATION", "QUOTA"])?;
            return Ok(RedshiftStatement::CreateSchema { name, if_not_exists });
        }
        self.only("CREATE", "TABLE")?;
        let mut table = RedshiftTable {
            if_not_exists: self.take("IF NOT EXISTS"),
            name: self.name()?,
            columns: Vec::new(),
            sort_key: Vec::new(),
            is_interleaved: false,
            unmodelled: Vec::new(),
            query: None,
        };
        if *self.peek(0) == Token::LParen {
            table.columns = self.bracketed_list(|cursor| cursor.redshift_column(&mut table))?;
        }
        let clauses =
            ["SORTKEY", "COMPOUND SORTKEY", "INTERLEAVED SORTKEY", "DISTKEY", "DISTSTYLE", "ENCODE", "BACKUP"];
        while let Some(clause) = self.take_any(&clauses) {
            if !clause.ends_with("SORTKEY") {
                table.unmodelled.push(clause);
                self.maybe_bracketed_list(Self::identifier)?;
            } else if self.take("AUTO") {
                table.unmodelled.push("SORTKEY AUTO");
            } else {
                let columns = self.bracketed_list(Self::identifier)?;
                self.set_sort_key(&mut table, columns)?;
                table.is_interleaved = clause.starts_with("INTERLEAVED");
            }
        }
        if table.columns.is_empty() {
            self.expect("AS")?;
            table.query = Some(self.query()?);
        }
        Ok(RedshiftStatement::CreateTable(table))
    }

    fn set_sort_key(&self, table: &mut RedshiftTable, columns: Vec<String>) -> Result<()> {
        if !std::mem::replace(&mut table.sort_key, columns).is_empty() {
            return Err(Error::new("DUPLICATE_CLAUSES", "A table has only one sort key.")
                .help("For a key of several columns, write SORTKEY (a, b) after the list of columns.")
                .at(self.span()));
        }
        Ok(())
    }

    fn redshift_column(&mut self, table: &mut RedshiftTable) -> Result<ColumnDefinition> {
        self.model_lacks(&["PRIMARY KEY", "FOREIGN KEY", "UNIQUE", "CONSTRAINT", "LIKE"])?;
        let name = self.identifier()?.to_lowercase();
        let (data_type, length) = self.redshift_type()?;
        let mut column = ColumnDefinition {
            name,
            data_type,
            bounded_string: length.map(|length| format!("varchar({length})")),
            not_null: false,
            comment: None,
            generated: None,
            default: None,
        };
        loop {
            self.model_lacks(&["IDENTITY", "GENERATED", "REFERENCES", "COLLATE", "UNIQUE"])?;
            match self.take_any(&["NOT NULL", "NULL", "DEFAULT", "SORTKEY", "DISTKEY", "ENCODE", "PRIMARY KEY"]) {
                // Redshift never checks that a primary key is unique.
                Some("NOT NULL" | "PRIMARY KEY") => column.not_null = true,
                Some("NULL") => column.not_null = false,
                Some("DEFAULT") => column.default = Some(self.written_expression()?),
                Some("SORTKEY") => self.set_sort_key(table, vec![column.name.clone()])?,
                Some("ENCODE") => table.unmodelled.push(self.identifier().map(|_| "ENCODE")?),
                Some(clause) => table.unmodelled.push(clause),
                None => return Ok(column),
            }
        }
    }

    /// The type in Spark's words, then the length that the cast cuts text to, if it has one.
    pub fn redshift_cast_target(&mut self) -> Result<Vec<ast::Expr>> {
        let (start, is_char) =
            (self.span(), is_among(self.peek(0), "CHAR CHARACTER NCHAR") && !is_word(self.peek(1), "VARYING"));
        let (data_type, length) = self.redshift_type()?;
        // A bare VARCHAR holds 256 characters as a column, and any number in a cast.
        let length = length.filter(|_| is_char || *self.parser.get_current_token() == Token::RParen);
        let texts = [type_name(&data_type)].into_iter().chain(length.map(|length| length.to_string()));
        Ok(texts.map(|text| tree::string(text, self.since(start))).collect())
    }

    /// A type, and for text its greatest length.
    fn redshift_type(&mut self) -> Result<(DataType, Option<u32>)> {
        self.model_lacks(&["SUPER", "GEOMETRY", "GEOGRAPHY", "HLLSKETCH", "VARBYTE", "TIME", "TIMETZ", "INTERVAL"])?;
        let (span, wrong) = (self.span(), self.expected("a Redshift type, such as INTEGER, VARCHAR(20) or DATE"));
        let phrases =
            ["DOUBLE PRECISION", "CHARACTER VARYING", "TIMESTAMP WITH TIME ZONE", "TIMESTAMP WITHOUT TIME ZONE"];
        let name = match self.take_any(&phrases) {
            Some(phrase) => phrase.to_owned(),
            None => self.ident().map_err(|_| wrong.clone())?.value.to_uppercase(),
        };
        let size = |cursor: &mut Self| if cursor.take("MAX") { Ok(65_535) } else { cursor.number::<u32>("a size") };
        let sizes = if *self.peek(0) == Token::LParen { self.bracketed_list(size)? } else { Vec::new() };
        let data_type = match (name.as_str(), &sizes[..]) {
            ("SMALLINT" | "INT2", []) => DataType::Int16,
            ("INTEGER" | "INT" | "INT4", []) => DataType::Int32,
            ("BIGINT" | "INT8", []) => DataType::Int64,
            ("REAL" | "FLOAT4", []) => DataType::Float32,
            ("DOUBLE PRECISION" | "FLOAT8" | "FLOAT", []) => DataType::Float64,
            ("BOOLEAN" | "BOOL", []) => DataType::Boolean,
            ("DATE", []) => DataType::Date32,
            ("TIMESTAMP" | "TIMESTAMP WITHOUT TIME ZONE", []) => types::timestamp_ntz(),
            ("TIMESTAMPTZ" | "TIMESTAMP WITH TIME ZONE", []) => types::timestamp(),
            ("DECIMAL" | "NUMERIC", [] | [_] | [_, _]) => {
                super::types::decimal(*sizes.first().unwrap_or(&18), *sizes.get(1).unwrap_or(&0))
                    .map_err(|error| error.at(span))?
            }
            ("CHAR" | "CHARACTER" | "NCHAR", []) => return Ok((DataType::Utf8, Some(1))),
            ("VARCHAR" | "CHARACTER VARYING" | "NVARCHAR" | "TEXT" | "BPCHAR", []) => {
                return Ok((DataType::Utf8, Some(256)));
            }
            ("CHAR" | "CHARACTER" | "NCHAR" | "VARCHAR" | "CHARACTER VARYING" | "NVARCHAR", [length]) => {
                return Ok((DataType::Utf8, Some(*length)));
            }
            _ => return Err(wrong),
        };
        Ok((data_type, None))
    }
}
