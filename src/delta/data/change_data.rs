//! Change data: rows of the table, each labelled with what a commit did to it.

use std::sync::Arc;

use arrow::{
    array::{ArrayRef, RecordBatch, StringArray},
    datatypes::{DataType, Field as ArrowField, Schema as ArrowSchema},
};

pub use crate::delta::features::change_data_feed::COLUMNS;
use crate::{
    Result,
    columnar::{Field, Schema, Type},
    delta::features::change_data_feed::CHANGE_TYPE,
};

pub const FOLDER: &str = "_change_data";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChangeType {
    Insert,
    Delete,
    UpdatePreimage,
    UpdatePostimage,
}

/// The columns of a table's change files.
pub fn schema(table: &Schema) -> Schema {
    let mut labelled = table.clone();
    labelled.fields.push(Field::new(CHANGE_TYPE, Type::Primitive(DataType::Utf8)));
    labelled
}

/// `rows` with `_change_type` after them.
pub fn label(rows: &RecordBatch, change: ChangeType) -> Result<RecordBatch> {
    let name = match change {
        ChangeType::Insert => "insert",
        ChangeType::Delete => "delete",
        ChangeType::UpdatePreimage => "update_preimage",
        ChangeType::UpdatePostimage => "update_postimage",
    };
    append(rows, CHANGE_TYPE, Arc::new(StringArray::new_repeated(name, rows.num_rows())))
}

pub fn append(rows: &RecordBatch, name: &str, values: ArrayRef) -> Result<RecordBatch> {
    let added = Arc::new(ArrowField::new(name, values.data_type().clone(), true));
    let fields: Vec<_> = rows.schema_ref().fields().iter().cloned().chain([added]).collect();
    Ok(RecordBatch::try_new(Arc::new(ArrowSchema::new(fields)), [rows.columns(), &[values]].concat())?)
}

/// The columns that a reader of the feed sees.
pub(crate) fn feed_schema(table: &Schema) -> Schema {
    let (mut schema, added) = (table.clone(), [DataType::Utf8, DataType::Int64, crate::columnar::types::timestamp()]);
    schema.fields.extend(COLUMNS.iter().zip(added).map(|(name, it)| Field::new(name, Type::Primitive(it))));
    schema
}
