//! DROP FEATURE, GENERATE and VACUUM USING INVENTORY.

use arrow::{
    array::{AsArray, RecordBatch},
    datatypes::{DataType, Int64Type},
};

use super::housekeeping;
use crate::{
    Error, Result,
    delta::operations::{
        drop_feature, manifest,
        vacuum::{self, Listed, Request},
    },
    lab::{
        query::{Command, Resolver},
        state::Context,
    },
    sql::{
        self, Inventory,
        statement::{Name, Statement},
    },
    words::{self, count},
};

const MANIFEST_MODE: &str = "symlink_format_manifest";

const INVENTORY_COLUMNS: [(&str, DataType); 4] = [
    ("path", DataType::Utf8),
    ("length", DataType::Int64),
    ("isDir", DataType::Boolean),
    ("modificationTime", DataType::Int64),
];

pub fn drop_feature(
    resolver: &Resolver,
    context: &mut Context,
    name: &Name,
    feature: &str,
    truncates_history: bool,
) -> Result<()> {
    let table = resolver.delta_table(name, "DROP FEATURE")?.table;
    let first = table.latest()?.version + 1;
    let last = context.tables.update(table, |table| {
        drop_feature::drop_feature(context.env, table, feature, truncates_history)?;
        Ok(table.latest()?.version)
    })?;
    context
        .trace
        .summarize(format!("Dropping {feature} took {}, up to version {last}.", count(last + 1 - first, "commit")));
    Ok(())
}

pub fn generate(resolver: &Resolver, context: &mut Context, name: &Name, mode: &str) -> Result<()> {
    let table = resolver.delta_table(name, "GENERATE")?.table;
    if !mode.eq_ignore_ascii_case(MANIFEST_MODE) {
        let message = format!("GENERATE has no mode {mode}. Its only mode is {MANIFEST_MODE}.");
        return Err(Error::new("DELTA_MODE_NOT_SUPPORTED", message));
    }
    let snapshot = table.latest()?;
    let written = manifest::generate(context.env, snapshot)?;
    context.trace.summarize(format!(
        "Listed the files of version {} in {}.",
        snapshot.version,
        count(written, "manifest")
    ));
    Ok(())
}

pub fn vacuum(
    resolver: &Resolver,
    context: &mut Context,
    name: &Name,
    inventory: &Inventory,
    request: Request,
    dry_run: bool,
) -> Result<RecordBatch> {
    let named =
        resolver.delta_table(name, Command { needs_columns: false, is_housekeeping: true, .."VACUUM".into() })?;
    let rows = read_inventory(resolver, inventory)?;
    let plan = vacuum::plan_by_inventory(context.env, &named.table, request, &listed(&rows)?)?;
    let why_nothing = format!(
        "The inventory lists {} of this table, and none is both unused and past the retention.",
        count(plan.files_examined, "file")
    );
    housekeeping::carry_out(resolver, context, named, &plan, dry_run, |_, _| Ok(why_nothing))
}

fn read_inventory(resolver: &Resolver, inventory: &Inventory) -> Result<RecordBatch> {
    let name = match inventory {
        Inventory::Query(query) => return resolver.session().query(query),
        Inventory::Table(name) => name,
    };
    resolver.delta_table(name, "USING INVENTORY")?;
    let parts: Vec<String> = name.parts.iter().map(|part| words::backticked(part)).collect();
    match sql::parse(&format!("SELECT * FROM {}", parts.join(".")))? {
        Statement::Query(query) => {
            resolver.session().query(&query).map_err(|error| Error { span: Some(name.span), ..error })
        }
        _ => Err(Error::internal("a SELECT that is no query")),
    }
}

fn listed(rows: &RecordBatch) -> Result<Vec<Listed<'_>>> {
    let named = rows.schema_ref().fields().iter().zip(rows.columns());
    let (found, columns): (Vec<_>, Vec<_>) = named
        .filter(|(field, _)| INVENTORY_COLUMNS.iter().any(|(name, _)| name == field.name()))
        .map(|(field, values)| ((field.name().as_str(), values.data_type().clone()), values))
        .unzip();
    if found != INVENTORY_COLUMNS {
        let message = "An inventory needs path STRING, length BIGINT, isDir BOOLEAN and modificationTime BIGINT.";
        return Err(Error::new("DELTA_INVALID_INVENTORY_SCHEMA", message)
            .help("Give them in that order, and with those capitals. Other columns are ignored."));
    }
    let (sizes, times) = (columns[1].as_primitive::<Int64Type>(), columns[3].as_primitive::<Int64Type>());
    let facts = sizes.iter().zip(columns[2].as_boolean()).zip(times);
    let row = |(uri, facts)| match (uri, facts) {
        (None, _) => None,
        (Some(uri), ((Some(size), Some(is_folder)), Some(modified))) => {
            Some(Ok(Listed { uri, size: u64::try_from(size).unwrap_or(0), is_folder, modified }))
        }
        (Some(uri), _) => {
            Some(Err(Error::new("LAB_NULL_IN_INVENTORY", format!("The inventory's row for {uri} has a NULL."))))
        }
    };
    columns[0].as_string::<i32>().iter().zip(facts).filter_map(row).collect()
}
