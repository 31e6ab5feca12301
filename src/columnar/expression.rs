//! How a table format takes expressions, without knowing any SQL.

use std::sync::Arc;

use arrow::array::{ArrayRef, RecordBatch};

use crate::Result;

pub type ExpressionRef = Arc<dyn Expression>;

/// An expression over columns that it knows by position.
pub trait Expression: Send + Sync {
    /// One value for each row. Only the columns in [`Expression::columns`] need hold real values.
    fn evaluate(&self, rows: &RecordBatch) -> Result<ArrayRef>;

    fn columns(&self) -> Vec<usize>;

    /// False if it draws random numbers, and so may give a row two answers.
    fn is_repeatable(&self) -> bool;

    /// The repeatable parts of a condition that `AND` joins. A row that meets the condition meets every part.
    fn conjuncts(&self) -> Vec<ExpressionRef>;

    /// What a row's values must be for a condition to hold.
    fn bounds(&self) -> Bounds;
}

/// The part of a condition that a file's minimum, maximum and null count can rule out.
#[derive(Clone, Debug)]
pub enum Bounds {
    /// Any file may hold a match.
    Unknown,
    /// `value` holds one value, not null, of the column's own type.
    Compare {
        column: ColumnPath,
        comparison: Comparison,
        value: ArrayRef,
    },
    StartsWith {
        column: ColumnPath,
        prefix: String,
    },
    IsNull(ColumnPath),
    IsNotNull(ColumnPath),
    /// Empty, it always holds.
    All(Vec<Bounds>),
    /// Empty, it never holds.
    Any(Vec<Bounds>),
}

/// A column's position, then the position of each struct field inside it.
pub type ColumnPath = Vec<usize>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}
