//! Lining the columns of an INSERT's query up with a table's.

use std::sync::Arc;

use arrow::array::RecordBatch;

use super::{
    casting::Structs,
    row_plan::{self, Fill, RowPlan},
};
use crate::{
    Error, Result,
    columnar::{Field, Schema, key, same_name},
    delta::features::identity_columns,
    sql::{
        self, Session,
        statement::{Expr, Insert},
    },
    words::{self, count},
};

/// The rows of an INSERT into a table that is not Delta's, and so takes no new columns.
pub fn plain_rows(
    session: &Session,
    insert: &Insert,
    schema: &Arc<Schema>,
    partition_columns: &[String],
) -> Result<RecordBatch> {
    let given = session.query_for_insert(&insert.query, &defaults(insert, schema)?)?;
    let names = column_names(insert, partition_columns, schema, &given)?;
    if let Some(extra) = names.iter().find(|name| schema.field(name).is_none()) {
        let message = format!("The table has no place for the column {extra}.");
        return Err(Error::new("INSERT_COLUMN_ARITY_MISMATCH.TOO_MANY_DATA_COLUMNS", message));
    }
    let mut plan = arrange(session, insert, schema, &names)?;
    if insert.by_name {
        plan.casting.structs = Structs::ByName;
    }
    plan.compile(session)?(&given)
}

fn is_static(insert: &Insert, name: &str) -> bool {
    insert.partition.iter().any(|(fixed, value)| value.is_some() && fixed.eq_ignore_ascii_case(name))
}

/// What `DEFAULT` stands for at each position of a row.
pub fn defaults(insert: &Insert, schema: &Schema) -> Result<Vec<Option<Expr>>> {
    let targets: Vec<Option<&Field>> = match &insert.columns[..] {
        [] => schema.fields.iter().filter(|field| !is_static(insert, &field.name)).map(Some).collect(),
        listed => listed.iter().map(|name| schema.field(name)).collect(),
    };
    targets
        .into_iter()
        .map(|field| field.and_then(|field| field.text(key::DEFAULT)).map(sql::parse_expression).transpose())
        .collect()
}

/// The table column that each of the query's goes to. One that has no place keeps its own name.
pub fn column_names(
    insert: &Insert,
    partition_columns: &[String],
    schema: &Schema,
    given: &RecordBatch,
) -> Result<Vec<String>> {
    let is_partition_column = |name: &str| partition_columns.iter().any(|known| same_name(known, name));
    if let Some((name, _)) = insert.partition.iter().find(|(name, _)| !is_partition_column(name)) {
        return Err(Error::new(
            "NON_PARTITION_COLUMN",
            format!("PARTITION names {name}, which is not a partition column."),
        ));
    }
    let own: Vec<String> = given.schema_ref().fields().iter().map(|field| field.name().clone()).collect();
    let names = match &insert.columns {
        _ if insert.by_name => own,
        listed if listed.is_empty() => {
            let open: Vec<&str> = schema.names().into_iter().filter(|name| !is_static(insert, name)).collect();
            if own.len() < open.len() {
                let message = format!(
                    "The rows have {}, and the table needs {}: {}.",
                    count(own.len(), "column"),
                    open.len(),
                    words::list(&open, 12)
                );
                return Err(Error::new("DELTA_INSERT_COLUMN_ARITY_MISMATCH", message)
                    .help("To fill only some, list them: INSERT INTO t (a, b) …"));
            }
            open.iter().map(|name| (*name).to_owned()).chain(own.iter().skip(open.len()).cloned()).collect()
        }
        listed => {
            if let Some(unknown) = listed.iter().find(|name| schema.field(name).is_none()) {
                return Err(row_plan::unknown_column(schema, unknown));
            }
            if listed.len() != own.len() {
                let fault = if own.len() > listed.len() { "TOO_MANY_DATA_COLUMNS" } else { "NOT_ENOUGH_DATA_COLUMNS" };
                let message =
                    format!("The statement lists {}, and the rows have {}.", count(listed.len(), "column"), own.len());
                return Err(Error::new(&format!("INSERT_COLUMN_ARITY_MISMATCH.{fault}"), message));
            }
            listed.clone()
        }
    };
    for (at, name) in names.iter().enumerate() {
        if is_static(insert, name) {
            return Err(Error::new(
                "STATIC_PARTITION_COLUMN_IN_INSERT_COLUMN_LIST",
                format!("{name} already has its value in PARTITION."),
            ));
        }
        if names[..at].iter().any(|earlier| earlier.eq_ignore_ascii_case(name)) {
            return Err(Error::new("COLUMN_ALREADY_EXISTS", format!("The rows give the column {name} twice.")));
        }
    }
    Ok(names)
}

/// How each column is filled, from a query whose columns go to `names`.
pub fn arrange(session: &Session, insert: &Insert, schema: &Arc<Schema>, names: &[String]) -> Result<RowPlan> {
    let mut plan = RowPlan::empty(schema);
    let mut fills: Vec<(&String, Fill)> = names.iter().zip((0..).map(Fill::Input)).collect();
    for (name, value) in &insert.partition {
        fills.extend(
            value.as_ref().map(|value| session.constant(value)).transpose()?.map(|value| (name, Fill::Constant(value))),
        );
    }
    for (name, fill) in fills {
        let at = schema.position(name).ok_or_else(|| row_plan::unknown_column(schema, name))?;
        identity_columns::check_given(&schema.fields[at], false)?;
        plan.fills[at] = fill;
    }
    Ok(plan)
}
