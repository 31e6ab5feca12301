//! `CREATE FUNCTION`, from its parameters on.

use sqlparser::tokenizer::Token;

use super::cursor::{Cursor, is_among};
use crate::{
    Error, Result,
    columnar::same_name,
    sql::{
        definitions::{Parameter, Returns, Routine},
        limits,
    },
};

/// None of these changes what a function gives.
const CHARACTERISTICS: [&str; 6] =
    ["LANGUAGE SQL", "DETERMINISTIC", "NOT DETERMINISTIC", "CONTAINS SQL", "READS SQL DATA", "COMMENT"];

impl Cursor<'_, '_> {
    pub fn routine(&mut self) -> Result<Routine> {
        if self.at("AS") {
            return Err(Error::unsupported("a function that is written in Java or Scala").at(self.span()));
        }
        let is_empty = self.parser.consume_tokens(&[Token::LParen, Token::RParen]);
        let parameters = if is_empty { Vec::new() } else { self.parameters("DUPLICATE_ROUTINE_PARAMETER_NAMES")? };
        if parameters.iter().skip_while(|it| it.default.is_none()).any(|it| it.default.is_none()) {
            let message = "Parameters with a DEFAULT must come after all the others.";
            return Err(Error::new("USER_DEFINED_FUNCTIONS.NOT_A_VALID_DEFAULT_PARAMETER_POSITION", message));
        }
        let returns = if self.take("RETURNS TABLE") {
            let has_columns = *self.peek(0) == Token::LParen;
            Returns::Table(if has_columns { self.parameters("DUPLICATE_ROUTINE_RETURNS_COLUMNS")? } else { Vec::new() })
        } else {
            self.after("RETURNS", Self::written_type)?.map_or(Returns::Inferred, Returns::Value)
        };
        while let Some(characteristic) = self.take_any(&CHARACTERISTICS) {
            (characteristic == "COMMENT").then(|| self.string()).transpose()?;
        }
        self.lacks("a function with ", &["LANGUAGE PYTHON", "SPECIFIC", "SQL SECURITY", "RETURNS NULL", "CALLED ON"])?;
        self.expect("RETURN")?;
        let body = match returns {
            Returns::Table(_) => self.query()?.text,
            _ if is_among(self.peek(0), "SELECT WITH VALUES") => format!("({})", self.query()?.text),
            _ => self.written_expression()?.text,
        };
        Ok(Routine { parameters, returns, body, ..Routine::default() })
    }

    /// `repeated` is the class of the error for a name that comes twice.
    fn parameters(&mut self, repeated: &str) -> Result<Vec<Parameter>> {
        let parameters = self.bracketed_list(|cursor| {
            let (name, data_type) = (cursor.identifier()?, cursor.written_type()?);
            let default = cursor.after("DEFAULT", Self::written_expression)?.map(|default| default.text);
            cursor.after("COMMENT", Self::string)?;
            Ok(Parameter { name, data_type, default })
        })?;
        limits::check(parameters.len(), limits::COLUMNS, "parameters or columns of a function")?;
        for (position, parameter) in parameters.iter().enumerate() {
            if parameters.iter().take(position).any(|earlier| same_name(&earlier.name, &parameter.name)) {
                return Err(Error::new(repeated, format!("The name `{}` is given twice.", parameter.name)));
            }
        }
        Ok(parameters)
    }

    pub fn written_type(&mut self) -> Result<String> {
        let start = self.span();
        self.data_type()?;
        Ok(self.dialect.text(self.since(start)).to_owned())
    }
}
