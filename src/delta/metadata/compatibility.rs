//! Whether files that were written under one schema can be read under a later one, with no value lost or mistaken.

use std::collections::BTreeMap;

use arrow::datatypes::DataType;

use crate::columnar::{Field, Schema, Type, physical::ColumnMapping};

/// A schema, and how its files name its columns.
pub type Mapped<'a> = (&'a Schema, ColumnMapping);

/// Whether a field of `old` is missing from `new`, or has another name there. The files' own names tell which is which.
pub fn drops_or_renames(old: Mapped, new: Mapped) -> bool {
    let new = names_by_physical_path(new);
    names_by_physical_path(old).iter().any(|(path, name)| new.get(path) != Some(name))
}

fn names_by_physical_path<'a>((schema, mapping): Mapped<'a>) -> BTreeMap<Vec<&'a str>, &'a str> {
    let mut names = BTreeMap::new();
    for field in &schema.fields {
        let physical = mapping.physical_name(field);
        names.insert(vec![physical], field.name.as_str());
        for inner in field.data_type.structs() {
            let below = names_by_physical_path((inner, mapping)).into_iter();
            names.extend(below.map(|(path, name)| ([vec![physical], path].concat(), name)));
        }
    }
    names
}

/// `new` may add fields and allow more nulls. It may not change a type, even to a wider one.
pub fn can_read(old: &Schema, new: &Schema) -> bool {
    old.fields.iter().all(|old| {
        let fits = |new: &Field| {
            new.name == old.name && (new.nullable || !old.nullable) && can_read_type(&old.data_type, &new.data_type)
        };
        new.field(&old.name).is_some_and(fits)
    })
}

fn can_read_type(old: &Type, new: &Type) -> bool {
    match (old, new) {
        (Type::Struct(old), Type::Struct(new)) => can_read(old, new),
        (Type::Array { element, contains_null }, Type::Array { element: new, contains_null: allows_null }) => {
            (*allows_null || !contains_null) && can_read_type(element, new)
        }
        (
            Type::Map { key, value, value_contains_null },
            Type::Map { key: new_key, value: new_value, value_contains_null: allows_null },
        ) => (*allows_null || !value_contains_null) && can_read_type(key, new_key) && can_read_type(value, new_value),
        (Type::Primitive(DataType::Null), _) => true,
        _ => old == new,
    }
}
