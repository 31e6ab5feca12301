//! The casts that an INSERT into a Delta table makes before its rows are compared with the schema.
//!
//! Rows that already have the table's names and types are left alone, and their struct fields go by name. Otherwise
//! every column is cast, and struct fields go by position, even under `BY NAME`.

use arrow::{array::RecordBatch, datatypes::DataType};

use super::casting;
use crate::{
    Error, Result,
    columnar::{self, Field, Schema, Type, key},
    delta::{
        features::{identity_columns::Identity, type_widening::Widening},
        transaction::Transaction,
    },
    env::Env,
    rules::WriteRules,
    sql::{self, statement::Insert},
    words::count,
};

const VOID: Type = Type::Primitive(DataType::Null);

struct Casts {
    widening: Widening,
    rules: WriteRules,
}

/// The rows under the `names` of their columns in the table, with the types that Delta then sees.
pub fn cast(
    env: &Env,
    transaction: &Transaction,
    insert: &Insert,
    names: &[String],
    given: &RecordBatch,
) -> Result<(Schema, RecordBatch)> {
    let (table, evolves) = (&*transaction.schema, env.options.merge_schema);
    let widening = if evolves { Widening::automatic(env, &transaction.metadata) } else { Widening::Off };
    let casts = Casts { widening, rules: env.rules.writes() };
    let mut incoming = Schema::from_arrow(given.schema_ref().fields())?;
    for (field, name) in incoming.fields.iter_mut().zip(names).filter(|_| !insert.columns.is_empty()) {
        if let Some(wanted) = table.field(name) {
            field.name.clone_from(&wanted.name);
            rename_fields(&mut field.data_type, &wanted.data_type);
        }
    }
    let fits =
        |(field, name): (&Field, &String)| table.field(name).is_none_or(|wanted| casts.field_fits(field, wanted));
    let needs_casts = !incoming.fields.iter().zip(names).all(fits);
    if insert.by_name || !insert.columns.is_empty() {
        check_names(insert, table, names, needs_casts, evolves && casts.rules.evolves_casts_by_name)?;
    }

    let mut columns = Vec::new();
    for ((field, name), values) in incoming.fields.iter_mut().zip(names).zip(given.columns()) {
        name.clone_into(&mut field.name);
        if let Some(wanted) = table.field(name).filter(|_| needs_casts) {
            field.data_type = casts.column_type(&field.data_type, &wanted.data_type, name)?;
        }
        let cast = sql::cast_for_column(values, &field.data_type.arrow(), name)?;
        let is_rebuilt = needs_casts && values.data_type().is_nested() && values.data_type() != cast.data_type();
        columns.push(match is_rebuilt && !casts.rules.keeps_null_structs {
            true => casting::without_null_structs(&cast)?,
            false => cast,
        });
    }
    let rows = columnar::batch(incoming.arrow(), columns, given.num_rows())?;
    Ok((incoming, rows))
}

/// A list of columns also names the fields of each struct that has the right number of them.
fn rename_fields(given: &mut Type, wanted: &Type) {
    if let (Type::Struct(given), Type::Struct(wanted)) = (given, wanted)
        && given.fields.len() == wanted.fields.len()
    {
        for (field, wanted) in given.fields.iter_mut().zip(&wanted.fields) {
            field.name.clone_from(&wanted.name);
            rename_fields(&mut field.data_type, &wanted.data_type);
        }
    }
}

fn check_names(insert: &Insert, table: &Schema, names: &[String], needs_casts: bool, evolves: bool) -> Result<()> {
    let fixed = insert.partition.iter().filter(|(_, value)| value.is_some()).map(|(name, _)| name);
    let given: Vec<&String> = names.iter().chain(fixed).collect();
    let is_missing = |field: &&Field| {
        let fills_itself = field.text(key::DEFAULT).or(field.text(key::GENERATION)).is_some();
        let is_given = given.iter().any(|name| columnar::same_name(name, &field.name));
        !(is_given || field.nullable || fills_itself || Identity::of(field).is_some())
    };
    if (given.len() < table.fields.len() || (needs_casts && evolves))
        && let Some(field) = table.fields.iter().find(is_missing)
    {
        let message = format!("The column {} is NOT NULL and has no default, and the rows leave it out.", field.name);
        return Err(Error::new("DELTA_INSERT_COLUMN_MISMATCH", message));
    }
    match given.iter().find(|name| needs_casts && !evolves && table.field(name).is_none()) {
        Some(_) if given.len() > table.fields.len() => Err(Error::new(
            "INSERT_COLUMN_ARITY_MISMATCH.TOO_MANY_DATA_COLUMNS",
            format!("The rows have {}, and the table has {}.", count(given.len(), "column"), table.fields.len()),
        )),
        Some(extra) => Err(Error::new("DELTA_MISSING_COLUMN", format!("The table has no column {extra}."))),
        None => Ok(()),
    }
}

impl Casts {
    /// Whether a column of this type takes the value's type, and not the other way round.
    fn gives_way(&self, given: &Type, wanted: &Type) -> bool {
        (*wanted == VOID && self.rules.retypes_void) || self.widening.allows(wanted, given)
    }

    fn field_fits(&self, given: &Field, wanted: &Field) -> bool {
        given.name == wanted.name && self.fits(&given.data_type, &wanted.data_type)
    }

    fn fits(&self, given: &Type, wanted: &Type) -> bool {
        match (given, wanted) {
            (Type::Struct(given), Type::Struct(wanted)) => (wanted.fields.iter())
                .all(|wanted| given.field(&wanted.name).is_some_and(|given| self.field_fits(given, wanted))),
            (Type::Array { .. }, Type::Array { .. }) | (Type::Map { .. }, Type::Map { .. }) => given
                .members()
                .into_iter()
                .zip(wanted.members())
                .all(|((_, given), (_, wanted))| self.fits(given, wanted)),
            _ => given == wanted || self.gives_way(given, wanted),
        }
    }

    fn column_type(&self, given: &Type, wanted: &Type, name: &str) -> Result<Type> {
        let inner = |given: &Type, wanted: &Type| self.column_type(given, wanted, name).map(Box::new);
        Ok(match (given, wanted) {
            (Type::Struct(given), Type::Struct(wanted)) => Type::Struct(self.struct_type(given, wanted, name)?),
            (Type::Array { element: given, .. }, Type::Array { element, .. }) if element.as_struct().is_some() => {
                Type::Array { element: inner(given, element)?, contains_null: true }
            }
            (Type::Map { key: given_key, value: given_value, .. }, Type::Map { key, value, .. }) => {
                Type::Map { key: inner(given_key, key)?, value: inner(given_value, value)?, value_contains_null: true }
            }
            _ => if self.gives_way(given, wanted) { given } else { wanted }.clone(),
        })
    }

    /// Fields past the table's keep their own names.
    fn struct_type(&self, given: &Schema, wanted: &Schema, name: &str) -> Result<Schema> {
        if given.fields.len() < wanted.fields.len() {
            let (needed, found) = (count(wanted.fields.len(), "field"), given.fields.len());
            let message = format!("The struct {name} has {needed}, and the rows give it {found}.");
            return Err(Error::new("DELTA_INSERT_COLUMN_ARITY_MISMATCH", message));
        }
        let mut cast = given.clone();
        for (field, wanted) in cast.fields.iter_mut().zip(&wanted.fields) {
            let name = format!("{name}.{}", wanted.name);
            let data_type = match (&field.data_type, &wanted.data_type) {
                (Type::Struct(given), Type::Struct(wanted)) => Type::Struct(self.struct_type(given, wanted, &name)?),
                (given, wanted) if self.gives_way(given, wanted) => given.clone(),
                (Type::Struct(_), _) => {
                    let message = format!("The rows have a struct for {name}, which is not one.");
                    return Err(Error::new("DELTA_COLUMN_STRUCT_TYPE_MISMATCH", message));
                }
                (_, wanted) => wanted.clone(),
            };
            *field = Field::new(&wanted.name, data_type);
        }
        Ok(cast)
    }
}
