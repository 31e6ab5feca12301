//! How much one statement may ask of a browser tab, which has a small stack and no disk to spill to.

use crate::{Error, Result, words};

pub const STATEMENT_BYTES: usize = 4_000_000;
pub const NAME_BYTES: usize = 10_000;
/// Brackets, `CASE`s and types inside one another.
pub const NESTING: usize = 40;
/// Queries inside one another's brackets.
pub const SUBQUERY_NESTING: usize = 24;
/// The same, through views and `WITH` too.
pub const QUERY_NESTING: usize = 48;
/// Operations on top of one another, through subqueries too. A chain of `AND` or `OR` is one: it becomes a balanced tree.
pub const EXPRESSION_DEPTH: usize = 256;
/// Columns, constants and operations in one expression, once its aliases are spelled out.
pub const EXPRESSION_PARTS: usize = 100_000;
/// Terms in one chain of `AND` or `OR`.
pub const TERMS: usize = 5_000;
pub const SET_OPERATIONS: usize = 200;
pub const JOINS: usize = 128;
/// Steps of a plan, one on top of another.
pub const PLAN_DEPTH: usize = 128;
/// Queries in one statement, once its views and `WITH` queries are spelled out.
pub const QUERIES: usize = 2_000;
/// The rows that one step of a stream keeps for later batches.
pub const STREAM_STATE_ROWS: usize = 1_000_000;
/// Operations behind one DataFrame.
pub const FRAME_STEPS: usize = 20_000;
pub const PARTITIONS: usize = 100_000;
pub const COLUMNS: usize = 2_000;
/// Aggregates and windows in one `SELECT`.
pub const AGGREGATES: usize = 10_000;
pub const GROUPING_SETS: usize = 4096;
/// Fields and elements in one type, at all its levels.
pub const TYPE_FIELDS: usize = 10_000;
/// What a statement's expressions and constants take before it runs.
pub const PLAN_BYTES: usize = 256_000_000;
/// Rows and bytes of a result, or of any step on the way to it.
pub const ROWS: usize = 5_000_000;
pub const STEP_BYTES: usize = 256_000_000;
/// What all the unfinished steps of a query hold together.
pub const HELD_BYTES: usize = 1_000_000_000;
/// Bytes of one string.
pub const VALUE_BYTES: usize = 16_000_000;
/// Elements of one array.
pub const ELEMENTS: usize = 1_000_000;
pub const PATTERN_BYTES: usize = 100_000;
pub const PATTERN_GROUPS: usize = 100;
/// A width or a precision in `format_string`.
pub const FORMAT_WIDTH: usize = 10_000;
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
    check_bytes(bytes, STEP_BYTES, "of data in one step of a query")
}

pub fn check_held_bytes(bytes: usize) -> Result<()> {
    check_bytes(bytes, HELD_BYTES, "of working memory for one query")
}

pub fn check_plan_bytes(bytes: usize) -> Result<()> {
    check_bytes(bytes, PLAN_BYTES, "of expressions in one statement, counting each use of an alias, a view or a WITH")
}

pub fn exceeded(limit: String) -> Error {
    Error::limit(format!("The lab allows at most {limit}."))
        .help("Spark has no such limit, but the lab has to fit in a browser tab. Try something smaller.")
}
