//! `CALL`, as Spark and Db2 both write it.

use sqlparser::tokenizer::Token;

use super::cursor::Cursor;
use crate::{
    Result,
    sql::statement::{Argument, Call},
};

impl Cursor<'_, '_> {
    pub fn procedure_call(&mut self) -> Result<Call> {
        let procedure = self.name()?;
        self.require(Token::LParen)?;
        let arguments = if *self.peek(0) == Token::RParen { Vec::new() } else { self.list(Self::procedure_argument)? };
        self.require(Token::RParen)?;
        Ok(Call { procedure, arguments })
    }

    fn procedure_argument(&mut self) -> Result<Argument> {
        let name = (*self.peek(1) == Token::RArrow).then(|| self.identifier()).transpose()?;
        if name.is_some() {
            self.advance();
        }
        self.lacks("Db2's ", &["CURRENT TIMESTAMP", "CURRENT DATE"])
            .map_err(|error| error.help("Write a time in quotes, or current_timestamp() - INTERVAL 2 DAYS."))?;
        // Spark's TIMESTAMP cannot read Db2's spelling, so the procedure is given the text.
        let text = self.peek(if *self.peek(1) == Token::LParen { 2 } else { 1 });
        if matches!(text, Token::SingleQuotedString(text) if text.as_bytes().get(10) == Some(&b'-')) {
            self.take("TIMESTAMP");
        }
        Ok(Argument { name, value: self.written_expression()? })
    }
}
