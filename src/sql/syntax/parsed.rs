//! A statement as the engine runs it.

use super::{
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
}

impl Parsed {
    pub fn spark(text: &str) -> Result<Self> {
        parse(text).map(Self::Spark).or_else(|error| match error.kind() {
            ErrorKind::Unsupported => maintenance::parse(text)?.map(Self::Maintenance).ok_or(error),
            _ => Err(error),
        })
    }
}
