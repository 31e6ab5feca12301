//! What every row must satisfy before it is written. One bad row fails the whole write.

use arrow::{
    array::{Array, ArrayRef, AsArray, RecordBatch},
    buffer::NullBuffer,
    util::display::{ArrayFormatter, FormatOptions},
};

use super::{
    bounded,
    expression::{Expression, ExpressionRef},
    holds,
    schema::{Field, Schema},
};
use crate::{Error, Result};

/// A CHECK constraint, ready to run.
#[derive(Clone)]
pub struct Check {
    pub name: String,
    pub text: String,
    pub condition: ExpressionRef,
}

pub fn enforce(schema: &Schema, checks: &[Check], rows: &RecordBatch) -> Result<()> {
    for (field, values) in schema.fields.iter().zip(rows.columns()) {
        enforce_field(&field.name, field, values, None)?;
        bounded::check(field, values, false)?;
    }
    for check in checks {
        if let Some(values) = first_failure(check.condition.as_ref(), rows)? {
            let message = format!("A row breaks the CHECK constraint {} ({}): {values}.", check.name, check.text);
            return Err(Error::new("DELTA_VIOLATE_CONSTRAINT_WITH_VALUES", message)
                .help("Nothing was written. In Delta a condition that comes out NULL fails too."));
        }
    }
    Ok(())
}

fn enforce_field(name: &str, field: &Field, values: &ArrayRef, parent_nulls: Option<&NullBuffer>) -> Result<()> {
    let nulls = NullBuffer::union(parent_nulls, values.logical_nulls().as_ref());
    if !field.nullable && nulls.as_ref().is_some_and(|nulls| nulls.null_count() > 0) {
        let message = format!("The column {name} is NOT NULL, and a row has no value for it.");
        return Err(Error::new("DELTA_NOT_NULL_CONSTRAINT_VIOLATED", message).help("Nothing was written."));
    }
    if let (Some(schema), Some(values)) = (field.data_type.as_struct(), values.as_struct_opt()) {
        for (inner, values) in schema.fields.iter().zip(values.columns()) {
            enforce_field(&format!("{name}.{}", inner.name), inner, values, nulls.as_ref())?;
        }
    }
    Ok(())
}

/// The values that a condition looked at, in the first row where it is not true.
pub fn first_failure(condition: &dyn Expression, rows: &RecordBatch) -> Result<Option<String>> {
    let Some(row) = holds(condition, rows)?.values().iter().position(|holds| !holds) else { return Ok(None) };
    let options = FormatOptions::new().with_null("NULL");
    let shown = |at: usize| -> Result<String> {
        let value = ArrayFormatter::try_new(rows.column(at), &options)?.value(row).to_string();
        Ok(format!("{} = {value}", rows.schema_ref().field(at).name()))
    };
    Ok(Some(condition.columns().into_iter().map(shown).collect::<Result<Vec<_>>>()?.join(", ")))
}
