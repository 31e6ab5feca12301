//! A statement as the engine runs it.

use super::parse;
use crate::{
    Result,
    sql::statement::{RedshiftStatement, Statement},
};

/// The two enums inside are released, and cannot grow. A new statement is a variant of this one.
pub enum Parsed {
    Spark(Statement),
    Redshift(RedshiftStatement),
}

impl Parsed {
    pub fn spark(text: &str) -> Result<Self> {
        parse(text).map(Self::Spark)
    }
}
