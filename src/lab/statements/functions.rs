//! CREATE FUNCTION and DROP FUNCTION.

use super::{namespaces::name_for_new, views::refers_to_temporary};
use crate::{
    Error, Result,
    columnar::zone::Zone,
    lab::{query::Resolver, state::Context},
    sql::{
        definitions::Routine,
        statement::{IfExists, Name},
    },
};

pub fn create(
    resolver: &Resolver,
    context: &mut Context,
    name: &Name,
    existing: IfExists,
    written: &Routine,
) -> Result<()> {
    let key = if written.is_temporary { temporary_key(name)? } else { name_for_new(context, name)?.0 };
    let is_built_in = written.is_temporary && resolver.session().is_built_in(&key);
    let is_taken = is_built_in || context.catalog.functions.contains_key(&key);
    match existing {
        IfExists::Skip if is_taken => return Ok(()),
        IfExists::Fail if is_taken => {
            return Err(
                Error::new("ROUTINE_ALREADY_EXISTS", format!("The function {key} already exists.")).at(name.span)
            );
        }
        _ if is_built_in => return Err(Error::unsupported("replacing a built-in function").at(name.span)),
        _ => {}
    }
    let (home, time_zone) = (context.catalog.current(), Zone::session().name().to_owned());
    let routine = Routine { name: key.clone(), home, time_zone, ..written.clone() };
    let before = resolver.with_catalog(context.catalog);
    before.session().check_routine(&Routine { is_temporary: true, ..routine.clone() })?;
    before.session().check_routine(&routine).map_err(|_| refers_to_temporary("function", name))?;
    context.catalog.functions.insert(key.clone(), routine.clone());
    // A function that now calls itself, directly or through others, fails here.
    resolver.with_catalog(context.catalog).session().check_routine(&routine).map_err(|_| {
        Error::new("USER_DEFINED_FUNCTIONS.CYCLIC_FUNCTION_REFERENCE", format!("{key} would call itself."))
            .at(name.span)
    })
}

pub fn drop(context: &mut Context, name: &Name, is_temporary: bool, if_exists: bool) -> Result<()> {
    let key = if is_temporary { temporary_key(name)? } else { context.catalog.key(name)? };
    if context.catalog.functions.remove(&key).is_some() || if_exists {
        return Ok(());
    }
    let error = Error::new("ROUTINE_NOT_FOUND", format!("There is no function {key}.")).at(name.span);
    Err(match context.catalog.function(name) {
        Some(_) => error.help("DROP FUNCTION drops a stored function, and DROP TEMPORARY FUNCTION a temporary one."),
        None => error,
    })
}

fn temporary_key(name: &Name) -> Result<String> {
    match &name.parts[..] {
        [only] if !only.contains('.') => Ok(only.to_lowercase()),
        _ => {
            let class = "INVALID_SQL_SYNTAX.CREATE_TEMP_FUNC_WITH_DATABASE";
            Err(Error::new(class, "A temporary function belongs to no database.").at(name.span))
        }
    }
}
