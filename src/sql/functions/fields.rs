//! PySpark's `withField` and `dropFields`, which SQL has no spelling for. Each takes a struct, and a path of names last.

use arrow::datatypes::DataType;

use super::{
    call,
    definition::{Call, Function, Kind::Any, custom, wrong_type},
    field, field_at, mismatch,
};
use crate::{Result, columnar::same_name, sql::typed::Typed};

pub const FUNCTIONS: &[Function] = &[
    custom("with field", &[Any, Any, Any], |call| {
        let (whole, new) = (call.argument(0)?, call.argument(1)?);
        let name = format!("update_fields({}, WithField({}))", whole.name, new.name);
        Ok(update(whole, &path(&call, 2)?, Some(new))?.named(name))
    })
    .repeating()
    .shown(""),
    custom("without field", &[Any, Any], |call| {
        let whole = call.argument(0)?;
        let name = format!("update_fields({}, dropfield())", whole.name);
        Ok(update(whole, &path(&call, 1)?, None)?.named(name))
    })
    .repeating()
    .shown(""),
];

fn path(call: &Call, start: usize) -> Result<Vec<String>> {
    (start..call.arguments.len()).map(|at| Ok(call.constant(at)?.text().to_owned())).collect()
}

/// A null struct stays null.
fn update(whole: Typed, path: &[String], new: Option<Typed>) -> Result<Typed> {
    let (DataType::Struct(fields), Some((name, deeper))) = (&whole.data_type, path.split_first()) else {
        return Err(wrong_type("update_fields", "a STRUCT", &whole));
    };
    whole.check_copies(fields.len())?;
    let new = if deeper.is_empty() { new } else { Some(update(field(whole.clone(), name)?, deeper, new)?) };
    let mut members = Vec::new();
    for (at, old) in fields.iter().enumerate() {
        members.extend(match same_name(old.name(), name) {
            true => new.clone().map(|new| (name.as_str(), new)),
            false => Some((old.name().as_str(), field_at(whole.clone(), at)?)),
        });
    }
    if fields.iter().all(|old| !same_name(old.name(), name)) {
        members.extend(new.map(|new| (name.as_str(), new)));
    }
    if members.is_empty() {
        return Err(mismatch("CANNOT_DROP_ALL_FIELDS", "A struct must keep at least one field."));
    }
    let made = call("named_struct", members.into_iter().flat_map(|(name, it)| [Typed::scalar(name), it]).collect())?;
    let nulls = made.nulls.clone().or_if(whole.nulls.is_nullable);
    Ok(Typed { nulls, ..call("case when", vec![call("isnotnull", vec![whole])?, made])? })
}
