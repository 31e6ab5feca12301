//! One file for each thing that can be done to a table. An operation that writes fills a transaction and returns its
//! proposal; committing that is a separate step, so another writer can come between.

pub mod alter;
mod auto_compact;
pub(crate) mod change_columns;
pub mod change_feed;
pub mod clone;
mod commit;
pub mod convert;
pub mod create;
pub mod curve;
pub mod delete;
pub(crate) mod drop_feature;
pub mod insert;
pub(crate) mod manifest;
pub mod merge;
pub mod optimize;
pub(crate) mod remove_mapping;
pub mod repair;
pub mod restore;
pub mod rewrite;
pub(crate) mod stream;
pub(crate) mod stream_failures;
pub mod update;
pub mod vacuum;

use arrow::array::RecordBatch;

use crate::{
    Result,
    columnar::{Expression, ExpressionRef},
};

/// A condition, with its text for the history.
#[derive(Clone)]
pub struct Condition {
    pub text: String,
    pub expression: ExpressionRef,
}

impl Condition {
    pub fn expression(condition: Option<&Self>) -> Option<&dyn Expression> {
        condition.map(|condition| condition.expression.as_ref())
    }

    pub fn texts(condition: Option<&Self>) -> Vec<&str> {
        condition.iter().map(|condition| condition.text.as_str()).collect()
    }
}

/// Turns each input row into a whole row of the table.
pub type RowMaker = Box<dyn Fn(&RecordBatch) -> Result<RecordBatch>>;
