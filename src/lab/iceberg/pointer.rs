//! The catalog points to each table's metadata file, and moving that pointer is the commit.

use crate::{
    Error, Result,
    iceberg::Table,
    lab::state::{Catalog, Context, Entry, TableId},
    storage::Store,
};

pub fn keys(catalog: &Catalog) -> impl Iterator<Item = &String> {
    catalog.entries.iter().filter(|(_, entry)| matches!(entry, Entry::Iceberg { .. })).map(|(key, _)| key)
}

pub fn open(catalog: &Catalog, store: &Store, key: &str) -> Result<Table> {
    match catalog.entries.get(key) {
        Some(Entry::Iceberg { metadata_file }) => Table::open(store, metadata_file),
        Some(_) => Err(Error::new("LAB_NOT_AN_ICEBERG_TABLE", format!("{key} is not an Iceberg table."))
            .help("A Delta table is cleaned up by VACUUM.")),
        None => Err(Error::new("TABLE_OR_VIEW_NOT_FOUND", format!("There is no table {key}."))),
    }
}

/// Opens the table that a statement is about.
pub fn open_in(context: &Context, key: &str) -> Result<Table> {
    context.trace.set_table(TableId::Iceberg(key.to_owned()));
    open(context.catalog, &context.env.store, key)
}

pub fn point_to(context: &mut Context, key: &str, table: &Table) {
    context.catalog.entries.insert(key.to_owned(), Entry::Iceberg { metadata_file: table.metadata_file.clone() });
}
