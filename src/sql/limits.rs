//! How much one statement may ask of a browser tab, which has a small stack and no disk to spill to.

use crate::{Error, Result, words};

pub const STATEMENT_BYTES: usize = 4 << 20;
/// Brackets, `CASE`s and types inside one another.
pub const NESTING: usize = 40;
/// Queries inside one another, through views and `WITH` too.
pub const QUERY_NESTING: usize = 24;
/// Operations on top of one another, through subqueries too. A chain of `AND` or `OR` is one: it becomes a balanced tree.
pub const EXPRESSION_DEPTH: usize = 256;
/// Columns, constants and operations in one expression, once its aliases are spelled out.
pub const EXPRESSION_PARTS: usize = 100_000;
/// Terms in one chain of `AND` or `OR`.
pub const TERMS: usize = 5_000;
pub const SET_OPERATIONS: usize = 200;
/// Steps of a plan, one on top of another.
pub const PLAN_DEPTH: usize = 128;
/// Queries in one statement, once its views and `WITH` queries are spelled out.
pub const QUERIES: usize = 2_000;
pub const COLUMNS: usize = 2_000;
/// Rows and bytes of a result, or of any step on the way to it.
pub const ROWS: usize = 5_000_000;
pub const BYTES: usize = 256 << 20;
/// Bytes of one string.
pub const VALUE_BYTES: usize = 16 << 20;
/// Elements of one array.
pub const ELEMENTS: usize = 1_000_000;
/// Rows handled by all the steps of a query together.
pub const WORK: usize = 200_000_000;

pub fn check(amount: usize, most: usize, what: &str) -> Result<()> {
    if amount <= most { Ok(()) } else { Err(exceeded(format!("{most} {what}"))) }
}

pub fn check_bytes(amount: usize, most: usize, place: &str) -> Result<()> {
    if amount <= most { Ok(()) } else { Err(exceeded(format!("{} {place}", words::size(most as u64)))) }
}

pub fn check_rows(rows: usize) -> Result<()> {
    check(rows, ROWS, "rows in one step of a query")
}

pub fn check_value_bytes(bytes: usize) -> Result<()> {
    check_bytes(bytes, VALUE_BYTES, "in one value")
}

pub fn check_elements(count: usize) -> Result<()> {
    check(count, ELEMENTS, "elements in one array")
}

pub fn check_nesting(depth: usize) -> Result<()> {
    check(depth, NESTING, "levels of nesting")
}

pub fn check_expression_depth(depth: usize) -> Result<()> {
    check(depth, EXPRESSION_DEPTH, "operations on top of one another")
}

pub fn check_step_bytes(bytes: usize) -> Result<()> {
    check_bytes(bytes, BYTES, "of data in one step of a query")
}

fn exceeded(limit: String) -> Error {
    Error::limit(format!("The lab allows at most {limit}."))
        .help("Spark has no such limit, but the lab has to fit in a browser tab. Try something smaller.")
}
