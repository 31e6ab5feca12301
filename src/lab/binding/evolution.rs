//! Schema enforcement and evolution, for a write to a Delta table.

use super::{definition, row_plan};
use crate::{
    Error, Result,
    columnar::{Schema, Type, key, nested},
    delta::{
        features::type_widening::{self, Widening},
        transaction::{
            Transaction,
            evolution::{self, Evolution},
        },
    },
    env::Env,
    sql::{self, Session},
    words,
};

/// The schema that the table needs, to hold rows of `incoming` as they are.
pub fn needed(env: &Env, transaction: &Transaction, incoming: &Schema) -> Result<Schema> {
    needed_if(false, env, transaction, incoming)
}

/// The same, for a write that `casts` a column of another type.
pub fn needed_if(casts: bool, env: &Env, transaction: &Transaction, incoming: &Schema) -> Result<Schema> {
    let widening = Widening::automatic(env, &transaction.metadata);
    Evolution { widening, casts }.merge(&transaction.schema, incoming)
}

/// For a write that needs `merged`, and may not change the schema.
pub fn refusal(env: &Env, own: &Schema, merged: &Schema) -> Error {
    let extra: Vec<&str> = merged.names().into_iter().skip(own.fields.len()).collect();
    let message = match own.fields.iter().zip(&merged.fields).find(|(old, new)| old != new) {
        Some((old, new)) if extra.is_empty() => {
            let [from, to] = [old, new].map(|field| sql::type_name(&field.data_type.arrow()));
            format!("The table stores {} as {from}, and the rows need {to}.", old.name)
        }
        _ => format!(
            "The table has no place for {}. Its columns are {}.",
            words::list(&extra, 5),
            words::list(&own.names(), 12)
        ),
    };
    env.rules.newer_error("DELTA_METADATA_MISMATCH", message)
}

/// Gives the transaction the schema `merged`, and constraints that fit it.
pub fn evolve(session: &Session, env: &mut Env, transaction: &mut Transaction, mut merged: Schema) -> Result<()> {
    if merged == *transaction.schema {
        return Ok(());
    }
    let retyped = evolution::retyped(&transaction.schema, &merged);
    let classes = ["DELTA_CONSTRAINT_DATA_TYPE_MISMATCH", "DELTA_GENERATED_COLUMNS_DATA_TYPE_MISMATCH"];
    retyped.iter().try_for_each(|path| check_type_is_free(transaction, path, classes))?;
    if Widening::by_hand(&transaction.metadata) != Widening::Off {
        type_widening::record(&transaction.schema, &mut merged);
    }
    transaction.alter(env, (*transaction.metadata).clone(), merged)?;
    if !retyped.is_empty() {
        definition::check_expressions(session, &transaction.schema)?;
    }
    transaction.checks = row_plan::checks(session, transaction)?;
    Ok(())
}

/// An expression may mean something else for another type. The classes are for a constraint and a generated column.
pub fn check_type_is_free(transaction: &Transaction, path: &[String], classes: [&str; 2]) -> Result<()> {
    // An expression reaches into an array or a map without naming the step.
    let is_named = |end: &usize| !matches!(transaction.schema.type_at(&path[..*end]), Some(Type::Struct(_)));
    let named = &path[..(1..path.len()).find(is_named).unwrap_or(path.len())];
    let uses = |text: &str| {
        let paths = sql::parse_expression(text).map(|expr| sql::names_used(&expr)).unwrap_or_default();
        paths.iter().any(|used| nested::overlap(used, named))
    };
    let refuse = |class, user: String| {
        Err(Error::new(class, format!("The type of {} cannot change, because {user} uses it.", path.join("."))))
    };
    if let Some((name, text)) = transaction.metadata.constraints().find(|(_, text)| uses(text)) {
        return refuse(classes[0], format!("the constraint {name} ({text})"));
    }
    match transaction.schema.fields.iter().find(|field| field.text(key::GENERATION).is_some_and(uses)) {
        Some(field) => refuse(classes[1], format!("the generated column {}", field.name)),
        None => Ok(()),
    }
}
