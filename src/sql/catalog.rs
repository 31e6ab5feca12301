//! What a query asks of the lab: names in, rows out.

use std::sync::Arc;

use arrow::{
    array::{ArrayRef, RecordBatch},
    datatypes::SchemaRef,
};

use super::statement::{Name, Statement};
use crate::{Result, columnar::ExpressionRef, time::Millis};

/// A `VERSION AS OF` or `TIMESTAMP AS OF`, worked out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    Version(i64),
    Timestamp(Millis),
}

pub enum Relation {
    Table(Arc<dyn Source>),
    /// A view's query, and the names that it gives to the columns, if any.
    View {
        query: String,
        columns: Vec<String>,
    },
}

pub trait Catalog {
    fn relation(&self, name: &Name, moment: Option<Moment>) -> Result<Relation>;

    /// A table function of the lab's, such as `table_changes`. Each argument holds one value.
    fn table_function(&self, name: &str, arguments: &[ArrayRef]) -> Result<Option<Arc<dyn Source>>>;

    /// The rows of a `DESCRIBE HISTORY` or `DESCRIBE DETAIL` that stands in a `FROM`.
    fn describe(&self, statement: &Statement) -> Result<Arc<dyn Source>>;

    fn current_catalog(&self) -> String;

    fn current_database(&self) -> String;

    /// Tells the learner something beside the result, such as that a syntax works only on Databricks.
    fn note(&self, note: String);
}

pub trait Source: Send + Sync {
    fn schema(&self) -> SchemaRef;

    /// The number of rows, if it is known without opening a file. An unfiltered `count(*)` asks this and scans nothing.
    fn row_count(&self) -> Option<u64>;

    /// The columns at these positions, for at least the rows that meet `filter`, which knows columns by their
    /// position in [`Source::schema`]. With a `limit`, that many rows are enough.
    fn scan(&self, columns: &[usize], filter: Option<ExpressionRef>, limit: Option<usize>) -> Result<Vec<RecordBatch>>;

    /// For each row that `scan` would give, the columns `file_path`, `file_name`, `file_size` and
    /// `file_modification_time`, as one struct. It is asked for as the position just past the schema's last column.
    fn has_file_metadata(&self) -> bool {
        false
    }
}

impl Source for RecordBatch {
    fn schema(&self) -> SchemaRef {
        RecordBatch::schema(self)
    }

    fn row_count(&self) -> Option<u64> {
        Some(self.num_rows() as u64)
    }

    fn scan(&self, columns: &[usize], _: Option<ExpressionRef>, _: Option<usize>) -> Result<Vec<RecordBatch>> {
        Ok(vec![self.project(columns)?])
    }
}
