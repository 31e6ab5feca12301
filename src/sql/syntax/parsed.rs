//! A statement as the engine runs it.

use super::{
    columns::AlterColumns,
    maintenance::{self, Maintenance},
    parse,
};
use crate::{
    Result,
    error::ErrorKind,
    sql::statement::{RedshiftStatement, Statement},
};

/// The two enums inside are released, and cannot grow. A new statement is a variant of this one.
pub enum Parsed {
    Spark(Statement),
    Redshift(RedshiftStatement),
    Maintenance(Maintenance),
    AlterColumns(AlterColumns),
}

impl Parsed {
    pub fn spark(text: &str) -> Result<Self> {
        if let Some(statement) = AlterColumns::parse(text) {
            return statement.map(Self::AlterColumns);
        }
        parse(text).map(Self::Spark).or_else(|error| match error.kind() {
            ErrorKind::Unsupported => maintenance::parse(text)?.map(Self::Maintenance).ok_or(error),
            _ => Err(error),
        })
    }
}
