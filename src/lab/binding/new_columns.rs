//! What Spark and Delta ask of the columns of a new table, beyond what every change of schema must meet.

use super::row_plan;
use crate::{
    Error, Result,
    columnar::{Field, Schema, Type, key, same_name, types::VARIANT},
    error::ErrorKind,
    sql::{self, Session},
};

/// Their answers depend on who asks, and when.
const SESSION_FUNCTIONS: [&str; 9] = [
    "current_catalog",
    "current_database",
    "current_date",
    "current_schema",
    "current_timestamp",
    "current_timezone",
    "current_user",
    "localtimestamp",
    "session_user",
];

pub fn check(session: &Session, schema: &Schema) -> Result<()> {
    for field in &schema.fields {
        field.text(key::GENERATION).map_or(Ok(()), |text| check_generated(session, schema, field, text))?;
    }
    let collections = schema.all_fields().into_iter().filter(|field| !matches!(field.data_type, Type::Struct(_)));
    for field in collections {
        let mut inner = field.data_type.structs().into_iter().flat_map(Schema::all_fields);
        if let Some(inner) = inner.find(|inner| !inner.nullable) {
            let message = format!("Delta cannot enforce NOT NULL on {}, inside {}.", inner.name, field.name);
            return Err(Error::new("DELTA_NESTED_NOT_NULL_CONSTRAINT", message)
                .help("It checks the fields of structs, but not those in arrays or maps."));
        }
    }
    Ok(())
}

fn check_generated(session: &Session, schema: &Schema, field: &Field, text: &str) -> Result<()> {
    let refuse =
        |class: &str, why: &str| Error::new(class, format!("{} cannot be generated as {text}: {why}.", field.name));
    let by_spark = |why: &str| refuse("UNSUPPORTED_EXPRESSION_GENERATED_COLUMN", why);
    let expr = sql::parse_expression(text)?;
    if sql::has_subquery(&expr) {
        return Err(by_spark("it can look only at its own row"));
    }
    let (expression, given) =
        row_plan::stored_expression(session, text, schema).map_err(|error| match error.kind() {
            ErrorKind::UnresolvedRoutine => by_spark("it can call only built-in functions"),
            _ => error,
        })?;
    let wanted = field.data_type.arrow();
    if expression.columns().iter().any(|&at| schema.fields[at].text(key::GENERATION).is_some()) {
        return Err(by_spark("it cannot use itself, or another generated column"));
    }
    if !expression.is_repeatable() {
        return Err(by_spark("it must always give a row the same answer"));
    }
    if !sql::can_up_cast(&given, &wanted) {
        let why = format!("that gives {}, and the column is {}", sql::type_name(&given), sql::type_name(&wanted));
        return Err(by_spark(&why).help("CAST the expression."));
    }
    if wanted == VARIANT {
        return Err(refuse("DELTA_UNSUPPORTED_DATA_TYPE_IN_GENERATED_COLUMN", "it is a VARIANT"));
    }
    let is_session_function =
        |name: &String| SESSION_FUNCTIONS.iter().any(|it| same_name(it, name)) && schema.field(name).is_none();
    let bare = sql::names_used(&expr).into_iter().filter_map(|path| path.into_iter().next());
    match sql::functions_used(&expr).into_iter().chain(bare).find(is_session_function) {
        Some(name) => {
            Err(refuse("DELTA_UNSUPPORTED_EXPRESSION_GENERATED_COLUMN", &format!("{name} does not stay the same")))
        }
        None => Ok(()),
    }
}
