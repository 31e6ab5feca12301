//! CACHE, UNCACHE and ANALYZE, which in Spark only make queries faster.

use super::views;
use crate::{
    Error, Result,
    lab::{
        query::{Resolver, describe},
        state::{Context, Found},
    },
    sql::{
        statement::{IfExists, Name, Query},
        views::ViewDefinition,
    },
};

/// With a query, it makes a temporary view of that.
pub fn cache(
    resolver: &Resolver,
    context: &mut Context,
    name: &Name,
    is_lazy: bool,
    query: Option<&Query>,
) -> Result<()> {
    if let Some(query) = query {
        views::create(resolver, context, &ViewDefinition::new(name, &[], query, true, IfExists::Fail))?;
    }
    let (resolver, all) = (resolver.with_catalog(context.catalog), describe::select_all(name)?);
    let read =
        if is_lazy { resolver.session().schema_of(&all).map(drop) } else { resolver.session().query(&all).map(drop) };
    read.map_err(|error| Error { span: Some(name.span), ..error })?;
    context
        .trace
        .note("The lab keeps no cache, so later queries read storage again. Spark would answer them from memory.");
    Ok(())
}

pub fn uncache(resolver: &Resolver, name: Option<&Name>, if_exists: bool) -> Result<()> {
    name.filter(|_| !if_exists).map_or(Ok(()), |name| resolver.find(name).map(drop))
}

pub fn analyze(resolver: &Resolver, name: &Name) -> Result<()> {
    match resolver.find(name)? {
        Found::Table { entry, .. } if entry.parquet.is_some() => {
            Err(Error::unsupported("ANALYZE TABLE on a plain Parquet table"))
        }
        Found::View(_) | Found::LabView(_) => Err(Error::unsupported("ANALYZE TABLE on a view")),
        _ => Err(Error::new(
            "NOT_SUPPORTED_COMMAND_FOR_V2_TABLE",
            "Open-source Spark cannot run ANALYZE TABLE on this table.",
        )
        .help("Databricks can. Delta keeps statistics for each file as it writes, with no need of it.")),
    }
    .map_err(|error| error.at(name.span))
}
