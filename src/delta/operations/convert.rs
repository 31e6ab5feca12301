//! CONVERT TO DELTA. A folder of Parquet files becomes a table by gaining a log; no file is rewritten.

use super::create::{self, NewTable};
use crate::{
    Error, Result,
    columnar::{Field, ParquetFile, Schema, file_types::MergedSchema, same_name},
    delta::{
        data::{partition, scan, stats},
        log::actions::{Action, Add, PartitionValues, to_uri},
        metadata::Metadata,
        transaction::{CommitMode, Operation, Proposal, Transaction},
    },
    env::Env,
    storage::{Store, path, reading},
    words,
};

/// The files that a plain Parquet reader takes from a path, each with the partition values that its folders spell.
pub fn plain_files(store: &Store, place: &str) -> Vec<(String, PartitionValues)> {
    if store.contains(place) {
        return vec![(place.to_owned(), PartitionValues::new())];
    }
    let is_hidden = |name: &str| name.starts_with('.') || (name.starts_with('_') && !name.contains('='));
    let below = store.list(place).filter_map(|(file, _)| Some((file, path::relative(file, place)?)));
    let visible = below.filter(|(_, relative)| !relative.split('/').any(is_hidden));
    visible.map(|(file, relative)| (file.to_string(), partition::from_folders(relative))).collect()
}

/// Every column that any of the files has. They must agree on each one's type, since no file is rewritten.
pub fn schema_of<'a>(store: &Store, files: impl IntoIterator<Item = &'a String>) -> Result<Schema> {
    let merged = merge_file_schemas(store, files)?;
    if let Some(conflict) = merged.conflicts.first() {
        return Err(Error::new("DELTA_FAILED_MERGE_SCHEMA_FILE", &conflict.message)
            .help("Make a new table instead: read each file by itself, and cast the column to one type."));
    }
    if let Some(fact) = merged.foreign.values().next() {
        return Err(Error::new("PARQUET_TYPE_ILLEGAL", format!("{fact}, which a Delta table cannot hold."))
            .help("Make a new table instead, with CREATE TABLE … AS SELECT from the files."));
    }
    Ok(merged.schema)
}

pub(crate) fn merge_file_schemas<'a>(
    store: &Store,
    files: impl IntoIterator<Item = &'a String>,
) -> Result<MergedSchema> {
    let mut merged = MergedSchema::default();
    for path in files {
        merged.add(path, ParquetFile::open(path, reading::content(store, path)?)?.schema().fields())?;
    }
    Ok(merged)
}

pub fn convert(
    env: &mut Env,
    transaction: &mut Transaction,
    partitions: Vec<Field>,
    collect_stats: bool,
) -> Result<Proposal> {
    convert_as(env, transaction, NewTable::default(), partitions, collect_stats)
}

/// The same, with the description and the properties of `table`.
pub(crate) fn convert_as(
    env: &mut Env,
    transaction: &mut Transaction,
    table: NewTable,
    partitions: Vec<Field>,
    collect_stats: bool,
) -> Result<Proposal> {
    let root = transaction.root.clone();
    let files = plain_files(&env.store, &root);
    if files.is_empty() {
        let class = if env.store.is_folder(&root) { "DELTA_EMPTY_DIRECTORY" } else { "LAB_NOTHING_TO_CONVERT" };
        return Err(Error::new(class, format!("There are no files in {root} to convert.")));
    }
    let partition_columns: Vec<String> = partitions.iter().map(|field| field.name.clone()).collect();
    let mut schema = schema_of(&env.store, files.iter().map(|(path, _)| path))?;
    schema.fields.retain(|field| !partition_columns.iter().any(|name| same_name(name, &field.name)));
    schema.fields.extend(partitions);
    create::define(env, transaction, &NewTable { schema, partition_columns: partition_columns.clone(), ..table })?;

    let (metadata, schema) = (transaction.metadata.clone(), transaction.schema.clone());
    if metadata.column_mapping().is_on() {
        let message = "New tables are set to use column mapping, but these files hold their columns by plain names.";
        return Err(Error::new("DELTA_CONVERSION_UNSUPPORTED_COLUMN_MAPPING", message).help(
            "RESET spark.databricks.delta.properties.defaults.columnMapping.mode, convert, and then switch it on.",
        ));
    }
    for (stored, spelled) in &files {
        let partition_values = partition_values(&metadata, stored, spelled)?;
        let rows =
            scan::read_physical(&env.store, stored, &metadata, &schema, &partition_values, &schema.all_positions())?;
        let stats = collect_stats.then(|| stats::collect(&metadata, &schema, &rows, false)).transpose()?;
        let (size, modification_time) =
            env.store.get(stored).map(|file| (file.size, file.modified)).unwrap_or_default();
        let path = to_uri(path::relative(stored, &root).unwrap_or(stored));
        let add = Add { path, partition_values, size, modification_time, data_change: true, stats, ..Add::default() };
        transaction.push(Action::Add(add.into()));
    }
    let operation = Operation::new("CONVERT")
        .with("numFiles", files.len())
        .with("partitionedBy", partition_columns)
        .with("collectStats", collect_stats)
        .with("sourceFormat", "parquet")
        .counting([("numConvertedFiles", files.len() as u64)]);
    Ok(transaction.propose(operation, CommitMode::Wholesale))
}

fn partition_values(metadata: &Metadata, stored: &str, spelled: &PartitionValues) -> Result<PartitionValues> {
    let declared = &metadata.partition_columns;
    let class = match declared.len() == spelled.len() {
        true if declared.iter().zip(spelled.keys()).all(|(declared, spelled)| same_name(declared, spelled)) => {
            return Ok(declared.iter().cloned().zip(spelled.values().cloned()).collect());
        }
        true => "DELTA_UNEXPECTED_PARTITION_COLUMN_FROM_FILE_NAME",
        false => "DELTA_UNEXPECTED_NUM_PARTITION_COLUMNS_FROM_FILE_NAME",
    };
    let list = |names: Vec<&String>| if names.is_empty() { "none".to_owned() } else { words::list(&names, 10) };
    let message = format!(
        "The folders of {stored} name these partition columns: {}. The statement names these: {}.",
        list(spelled.keys().collect()),
        list(declared.iter().collect())
    );
    Err(Error::new(class, message).help("List them in order, with their types, as in PARTITIONED BY (day DATE)."))
}
