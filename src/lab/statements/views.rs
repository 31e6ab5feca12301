//! CREATE VIEW and ALTER VIEW.

use std::{collections::BTreeSet, sync::Arc};

use super::namespaces::name_for_new;
use crate::{
    Error, Result,
    columnar::{Type, zone::Zone},
    lab::{
        binding::definition::check_distinct,
        query::Resolver,
        state::{Catalog, Context, Entry, Found, View, catalog::GLOBAL_TEMP},
    },
    sql::{
        self,
        definitions::{SchemaMode, ViewColumn, ViewSchema},
        statement::{IfExists, Name, Statement},
        views::{ViewChange, ViewDefinition, has_unnamed_column},
    },
    words,
};

pub fn create(resolver: &Resolver, context: &mut Context, definition: &ViewDefinition) -> Result<()> {
    let ViewDefinition { name, is_temporary, existing, .. } = definition;
    let key = match &name.parts[..] {
        [only] if definition.is_global => format!("{GLOBAL_TEMP}.{}", only.to_lowercase()),
        [only] if *is_temporary => only.to_lowercase(),
        _ if *is_temporary => return Err(no_database(name)),
        _ => name_for_new(context, name)?.0,
    };
    let view = define(&resolver.with_catalog(context.catalog), definition)?;
    let stored = context.catalog.entries.get(&key).filter(|_| !is_temporary);
    let is_taken = stored.is_some() || (*is_temporary && context.catalog.temporary_views.contains_key(&key));
    match existing {
        IfExists::Skip if is_taken => Ok(()),
        IfExists::Fail if is_taken => Err(already_exists(name, *is_temporary)),
        _ if matches!(stored, Some(Entry::Table(_) | Entry::Iceberg { .. })) => Err(not_a_view(name)),
        _ => store(resolver, context.catalog, key, view, definition),
    }
}

/// A temporary view of a query, which is not yet in the catalog.
pub fn of_query(resolver: &Resolver, name: &Name, text: &str) -> Result<View> {
    let Statement::Query(query) = sql::parse(text)? else { return Err(Error::internal("a view is not a query")) };
    define(resolver, &ViewDefinition::new(name, &[], &query, true, IfExists::Replace))
}

pub fn put_temporary(catalog: &mut Catalog, name: &Name, view: View, is_global: bool, replaces: bool) -> Result<()> {
    let [only] = &name.parts[..] else { return Err(no_database(name)) };
    let key = if is_global { format!("{GLOBAL_TEMP}.{only}") } else { only.clone() };
    let is_new = catalog.temporary_views.insert(key.to_lowercase(), view).is_none();
    if is_new || replaces { Ok(()) } else { Err(already_exists(name, true)) }
}

pub fn alter(resolver: &Resolver, context: &mut Context, name: &Name, change: &ViewChange) -> Result<()> {
    let Found::View(view) = resolver.find(name)? else { return Err(not_a_view(name)) };
    let temporary_key = context.catalog.temporary_view(name).map(|(key, _)| key.clone());
    let (is_temporary, key) = (temporary_key.is_some(), temporary_key.map_or_else(|| context.catalog.key(name), Ok)?);
    match change {
        ViewChange::Query(query) => {
            let mode = view.schema.map(|schema| schema.mode).filter(|_| !is_temporary);
            let plain = ViewDefinition::new(name, &[], query, is_temporary, IfExists::Replace);
            let definition = ViewDefinition { mode, comment: view.comment, ..plain };
            store(resolver, context.catalog, key, define(resolver, &definition)?, &definition)
        }
        ViewChange::Mode(_) if is_temporary => Err(no_schema_mode()),
        ViewChange::Mode(mode) => {
            let columns = view.schema.as_ref().map(|schema| schema.columns.clone());
            let schema = columns.map(|columns| Arc::new(ViewSchema { mode: fitting(*mode, &columns), columns }));
            context.catalog.entries.insert(key, Entry::View(View { schema, ..view }));
            Ok(())
        }
        ViewChange::Rename(to) if is_temporary => {
            let [new] = &to.parts[..] else { return Err(no_database(to)) };
            let is_global = name.parts.len() > 1;
            let new = if is_global { format!("{GLOBAL_TEMP}.{new}") } else { new.clone() }.to_lowercase();
            context.catalog.temporary_views.remove(&key);
            context.catalog.temporary_views.insert(new, view).map_or(Ok(()), |_| Err(already_exists(to, false)))
        }
        ViewChange::Rename(to) => {
            let database = key.split('.').take(if to.parts.len() == 1 { 2 } else { 0 }).map(str::to_owned);
            let (new, _) =
                name_for_new(context, &Name { parts: database.chain(to.parts.clone()).collect(), span: to.span })?;
            context.catalog.entries.remove(&key);
            context.catalog.entries.insert(new, Entry::View(view)).map_or(Ok(()), |_| Err(already_exists(to, false)))
        }
    }
}

fn define(resolver: &Resolver, definition: &ViewDefinition) -> Result<View> {
    let ViewDefinition { name, columns, query, is_temporary, .. } = definition;
    let (catalog, given) = (&resolver.lab.catalog, resolver.session().schema_of(query)?);
    let width = given.fields().len();
    if !columns.is_empty() && columns.len() != width {
        let message = format!("The view names {}, and its query gives {width}.", words::count(columns.len(), "column"));
        return Err(Error::new("CREATE_VIEW_COLUMN_ARITY_MISMATCH", message));
    }
    let fixed = given.fields().iter().enumerate().map(|(position, field)| {
        let (name, comment) = columns.get(position).cloned().unwrap_or_else(|| (field.name().clone(), None));
        ViewColumn { name, source: field.name().clone(), data_type: Type::from_arrow(field.data_type()).ok(), comment }
    });
    let fixed: Vec<_> = fixed.collect();
    let (shadowed, stored_names): (Vec<_>, Vec<_>) =
        stored_names(catalog, &query.text).into_iter().partition(|name| catalog.temporary_views.contains_key(name));
    let mode = match (definition.mode, is_temporary) {
        (Some(_), true) => return Err(no_schema_mode()),
        (None, true) => SchemaMode::Binding,
        (mode, false) => fitting(mode.unwrap_or(SchemaMode::Compensation), &fixed),
    };
    if !is_temporary {
        let lasting = resolver.with_catalog(&catalog.without_temporary());
        if !shadowed.is_empty() || lasting.session().schema_of(query).is_err() {
            return Err(refers_to_temporary("view", name));
        }
        if columns.is_empty() && has_unnamed_column(&query.tree) {
            let message = "A view that is not temporary needs a name for each column that it works out.";
            return Err(Error::new("CREATE_PERMANENT_VIEW_WITHOUT_ALIAS", message)
                .help("Add AS and a name.")
                .at(query.span));
        }
        check_distinct(fixed.iter().map(|column| column.name.as_str()))?;
    }
    Ok(View {
        query: query.text.clone(),
        frame: None,
        columns: Vec::new(),
        home: catalog.current(),
        schema: Some(Arc::new(ViewSchema { columns: fixed, mode })),
        time_zone: Some(Zone::session().name().to_owned()),
        stored_names,
        comment: definition.comment.clone(),
    })
}

/// A view that renames its columns cannot take on new ones.
fn fitting(mode: SchemaMode, columns: &[ViewColumn]) -> SchemaMode {
    let is_renamed = columns.iter().any(|column| column.name != column.source);
    if mode == SchemaMode::Evolution && is_renamed { SchemaMode::TypeEvolution } else { mode }
}

/// The words of a query that stand alone, and are names in the current database.
fn stored_names(catalog: &Catalog, query: &str) -> BTreeSet<String> {
    let (text, (within, database)) = (query.to_lowercase().replace('`', ""), catalog.current());
    let words: BTreeSet<_> = text.split(|letter: char| !letter.is_alphanumeric() && !"_./".contains(letter)).collect();
    let is_stored = |word: &&str| catalog.entries.contains_key(&format!("{within}.{database}.{word}"));
    words.into_iter().filter(is_stored).map(str::to_owned).collect()
}

fn store(
    resolver: &Resolver,
    catalog: &mut Catalog,
    key: String,
    view: View,
    definition: &ViewDefinition,
) -> Result<()> {
    let is_new = match definition.is_temporary {
        true => catalog.temporary_views.insert(key, view).is_none(),
        false => catalog.entries.insert(key, Entry::View(view)).is_none(),
    };
    // A view that now reads itself, directly or through others, fails here.
    if !is_new && resolver.with_catalog(catalog).session().schema_of(&definition.query).is_err() {
        let message = format!("{} would read from itself.", definition.name.parts.join("."));
        return Err(Error::new("RECURSIVE_VIEW", message).at(definition.name.span));
    }
    Ok(())
}

pub fn refers_to_temporary(kind: &str, name: &Name) -> Error {
    let message = format!(
        "The {kind} {} would outlast a temporary view, function or variable that it uses.",
        name.parts.join(".")
    );
    Error::new("INVALID_TEMP_OBJ_REFERENCE", message).help(format!("Make the {kind} TEMPORARY too.")).at(name.span)
}

fn already_exists(name: &Name, is_temporary: bool) -> Error {
    let class = if is_temporary { "TEMP_TABLE_OR_VIEW_ALREADY_EXISTS" } else { "TABLE_OR_VIEW_ALREADY_EXISTS" };
    Error::new(class, format!("{} already exists.", name.parts.join("."))).at(name.span)
}

fn not_a_view(name: &Name) -> Error {
    Error::new("EXPECT_VIEW_NOT_TABLE.NO_ALTERNATIVE", format!("{} is not a view.", name.parts.join("."))).at(name.span)
}

fn no_database(name: &Name) -> Error {
    Error::new("TEMP_VIEW_NAME_TOO_MANY_NAME_PARTS", "A temporary view belongs to no database.").at(name.span)
}

fn no_schema_mode() -> Error {
    let class = "UNSUPPORTED_FEATURE.TEMPORARY_VIEW_WITH_SCHEMA_BINDING_MODE";
    Error::new(class, "A temporary view takes no WITH SCHEMA.")
}
