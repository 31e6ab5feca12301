//! Casting a value to its column's type. Statements differ in how they line up the fields of a struct.

use std::sync::Arc;

use arrow::{
    array::{Array, ArrayRef, StructArray, new_null_array},
    buffer::NullBuffer,
    datatypes::{DataType, Fields},
};

use crate::{
    Error, Result,
    columnar::{Field, Schema, Type, nested, physical, same_name},
    error::ErrorKind,
    rules::Rules,
    sql,
};

#[derive(Clone, Copy, PartialEq)]
pub enum Structs {
    ByPosition,
    /// By name where each field has a place, and otherwise by position.
    ByName,
    /// Delta's UPDATE and MERGE: by name. A field may be left out only under schema evolution.
    Assigned {
        evolves: bool,
    },
}

#[derive(Clone, Copy)]
pub struct Casting {
    pub structs: Structs,
    /// If not, a NULL struct that has to be cast becomes a struct of NULLs.
    keeps_null_structs: bool,
    /// The class of an overflow, where it is not INSERT's.
    overflow_class: Option<&'static str>,
}

impl Casting {
    pub const INSERT: Self = Self { structs: Structs::ByPosition, keeps_null_structs: true, overflow_class: None };
    pub const UPDATE: Self =
        Self { structs: Structs::ByName, overflow_class: Some("DELTA_CAST_OVERFLOW_IN_TABLE_WRITE"), ..Self::INSERT };

    /// For UPDATE and MERGE on a Delta table.
    pub fn assignment(rules: &Rules, evolves: bool) -> Self {
        let rules = rules.writes();
        let structs = if rules.analyzes_as_spark { Structs::Assigned { evolves } } else { Structs::ByName };
        Self { structs, keeps_null_structs: rules.keeps_null_structs, ..Self::UPDATE }
    }

    /// With `old`, the values that are being replaced, a struct keeps the fields that `values` lacks.
    pub fn cast(self, values: &ArrayRef, wanted: &Type, old: Option<&ArrayRef>, column: &str) -> Result<ArrayRef> {
        let arrow_type = wanted.arrow();
        if *values.data_type() == arrow_type && (old.is_none() || self.keeps_null_structs) {
            return Ok(values.clone());
        }
        let members = || {
            let pairs = nested::members(values).into_iter().zip(wanted.members());
            let members = pairs.map(|((_, values), (_, wanted))| self.cast(values, wanted, None, column));
            Ok(physical::rebuild(values, &arrow_type, members.collect::<Result<_>>()?)?)
        };
        match (values.data_type(), wanted, self.structs) {
            (_, _, Structs::ByPosition) => self.plain(values, &arrow_type, column),
            (DataType::Struct(given), Type::Struct(wanted), structs) => {
                let has_places = given.iter().all(|field| wanted.field(field.name()).is_some());
                match structs {
                    Structs::Assigned { evolves }
                        if !has_places || (!evolves && given.len() != wanted.fields.len()) =>
                    {
                        Err(mismatch(values.data_type(), &arrow_type, column))
                    }
                    _ if has_places => self.by_name(values, given, wanted, old, column),
                    _ => self.plain(values, &arrow_type, column),
                }
            }
            // Delta looks inside an array only if its elements are structs.
            (DataType::List(_), Type::Array { element, .. }, structs)
                if structs == Structs::ByName || element.as_struct().is_some() =>
            {
                members()
            }
            (DataType::Map(..), Type::Map { .. }, _) if !wanted.structs().is_empty() => members(),
            _ => self.plain(values, &arrow_type, column),
        }
    }

    fn by_name(
        self,
        values: &ArrayRef,
        given: &Fields,
        wanted: &Schema,
        old: Option<&ArrayRef>,
        column: &str,
    ) -> Result<ArrayRef> {
        let (new_fields, old_fields) = (nested::fields_of(values)?, old.map(nested::fields_of).transpose()?);
        let field = |(at, field): (usize, &Field)| {
            let old = old_fields.as_ref().and_then(|fields| fields.get(at));
            match given.iter().position(|candidate| same_name(candidate.name(), &field.name)) {
                Some(from) => self.cast(&new_fields[from], &field.data_type, old, column),
                None => Ok(old.cloned().unwrap_or_else(|| new_null_array(&field.data_type.arrow(), values.len()))),
            }
        };
        let fields = wanted.fields.iter().enumerate().map(field).collect::<Result<_>>()?;
        let nulls = match old {
            _ if !self.keeps_null_structs => None,
            // The fields that are kept need a struct to be in.
            Some(old) if lacks_fields(given, wanted) => {
                values.nulls().zip(old.nulls()).map(|(new, old)| NullBuffer::new(new.inner() | old.inner()))
            }
            _ => values.nulls().cloned(),
        };
        Ok(Arc::new(StructArray::try_new_with_length(wanted.arrow_fields(), fields, nulls, values.len())?))
    }

    fn plain(self, values: &ArrayRef, wanted: &DataType, column: &str) -> Result<ArrayRef> {
        sql::cast_for_column(values, wanted, column).map_err(|error| match self.overflow_class {
            Some(class) if error.kind() == ErrorKind::CastOverflow => Error { class: class.to_owned(), ..error },
            _ => error,
        })
    }
}

fn lacks_fields(given: &Fields, wanted: &Schema) -> bool {
    wanted.fields.iter().any(|field| {
        let found = given.iter().find(|candidate| same_name(candidate.name(), &field.name));
        match (found.map(|found| found.data_type()), field.data_type.as_struct()) {
            (Some(DataType::Struct(given)), Some(wanted)) => lacks_fields(given, wanted),
            (found, _) => found.is_none(),
        }
    })
}

fn mismatch(given: &DataType, wanted: &DataType, column: &str) -> Error {
    let (given, wanted) = (sql::type_name(given), sql::type_name(wanted));
    Error::new(
        "DELTA_UPDATE_SCHEMA_MISMATCH_EXPRESSION",
        format!("The column {column} holds {wanted}, and the new value has other fields: {given}."),
    )
    .help("UPDATE and MERGE match fields by name. Use named_struct, or MERGE WITH SCHEMA EVOLUTION.")
}

/// Each NULL struct, as a struct of NULLs.
pub fn without_null_structs(values: &ArrayRef) -> Result<ArrayRef> {
    let DataType::Struct(fields) = values.data_type() else { return Ok(values.clone()) };
    let members = nested::fields_of(values)?.iter().map(without_null_structs).collect::<Result<_>>()?;
    Ok(Arc::new(StructArray::try_new_with_length(fields.clone(), members, None, values.len())?))
}
