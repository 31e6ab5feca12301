//! Schema evolution: the schema that holds both a table's rows and those of a write.

use arrow::datatypes::DataType::{self, *};

use crate::{
    Error, Result,
    columnar::{Field, Schema, Type},
    delta::features::type_widening::Widening,
};

#[derive(Clone, Copy)]
pub(crate) struct Evolution {
    pub widening: Widening,
    /// Whether the write casts what Spark casts unasked, as MERGE does.
    pub casts: bool,
}

impl Evolution {
    /// New columns and fields go at the end.
    pub(crate) fn merge(self, table: &Schema, incoming: &Schema) -> Result<Schema> {
        let mut merged = table.clone();
        for (at, field) in incoming.fields.iter().enumerate() {
            if incoming.position(&field.name) != Some(at) {
                let message = format!("The rows have two columns named {}.", field.name);
                return Err(Error::new("DELTA_DUPLICATE_COLUMNS_FOUND", message));
            }
            match table.position(&field.name) {
                Some(at) => self.merge_types(&mut merged.fields[at].data_type, &field.data_type, &field.name)?,
                None => merged.fields.push(Field { nullable: true, ..field.clone() }),
            }
        }
        Ok(merged)
    }

    fn merge_types(self, known: &mut Type, incoming: &Type, name: &str) -> Result<()> {
        match (&mut *known, incoming) {
            (Type::Struct(known), Type::Struct(incoming)) => *known = self.merge(known, incoming)?,
            (Type::Array { .. }, Type::Array { .. }) | (Type::Map { .. }, Type::Map { .. }) => {
                for ((_, known), (_, incoming)) in known.members_mut().into_iter().zip(incoming.members()) {
                    self.merge_types(known, incoming, name)?;
                }
            }
            _ => *known = self.merge_leaves(known, incoming).ok_or_else(|| mismatch(name, known, incoming))?.clone(),
        }
        Ok(())
    }

    fn merge_leaves<'a>(self, known: &'a Type, incoming: &'a Type) -> Option<&'a Type> {
        match (known, incoming) {
            _ if self.widening.allows(known, incoming) => Some(incoming),
            (Type::Primitive(to), Type::Primitive(from)) if to == from || (self.casts && is_implicit(from, to)) => {
                Some(known)
            }
            // Parquet stores these three alike, so they need no table feature.
            (Type::Primitive(to @ (Int8 | Int16 | Int32)), Type::Primitive(from @ (Int8 | Int16 | Int32))) => {
                Some(if from.primitive_width() > to.primitive_width() { incoming } else { known })
            }
            (Type::Primitive(Null), other) | (other, Type::Primitive(Null)) => Some(other),
            _ => None,
        }
    }
}

fn is_implicit(from: &DataType, to: &DataType) -> bool {
    *to == Utf8
        || (to.is_numeric() && from.is_numeric())
        || (to.is_temporal() && from.is_temporal())
        || (*from == Utf8 && (to.is_numeric() || to.is_temporal() || *to == Binary))
}

fn mismatch(name: &str, known: &Type, incoming: &Type) -> Error {
    let [known, incoming] = [known, incoming].map(crate::columnar::bounded::type_name);
    Error::new(
        "DELTA_FAILED_TO_MERGE_FIELDS",
        format!("The table stores {name} as {known}, and the rows have {incoming}."),
    )
    .help("Cast the column, or replace the table and its schema.")
}

/// The path to each value that has another type in `after`.
pub(crate) fn retyped(before: &Schema, after: &Schema) -> Vec<Vec<String>> {
    fn paths(name: &str, before: &Type, after: &Type) -> Vec<Vec<String>> {
        if matches!(before, Type::Primitive(_)) && before != after {
            return vec![vec![name.to_owned()]];
        }
        let members =
            before.members().into_iter().filter_map(|(step, old)| Some(paths(step, old, after.member(step)?)));
        members.flatten().map(|rest| [vec![name.to_owned()], rest].concat()).collect()
    }
    let columns = before.fields.iter().zip(&after.fields);
    columns.flat_map(|(old, new)| paths(&old.name, &old.data_type, &new.data_type)).collect()
}
