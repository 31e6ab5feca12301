//! Uploaded CSV, JSON and Parquet files. They are stored as they came, and read when a query names them.

use super::{free_name, has_name, sql_name, stem};
use crate::{
    Error, Result,
    lab::{state::State, statements},
    storage::File,
    upload::Item,
    view::{Arrival, Dialect},
    words,
};

const FOLDER: &str = "/uploads";
/// Statements are suggested for this many files.
const MAX_SUGGESTED: usize = 5;

pub fn receive(lab: &mut State, items: Vec<Item>) -> Result<Arrival> {
    let (mut paths, mut tables, mut suggestions) = (Vec::new(), Vec::<String>::new(), Vec::new());
    for item in items {
        let (format, file_name) = (item.format().unwrap_or_default(), item.name().to_owned());
        let is_packed = file_name.to_lowercase().ends_with(".gz");
        let bare = stem(if is_packed { stem(&file_name) } else { &file_name });
        let ending = file_name.strip_prefix(bare).unwrap_or_default().to_lowercase();
        // Spark passes over a name that starts with _ or a dot, and reads * and ? as patterns.
        let plain = sql_name(bare);
        let place = |name: &str| format!("{FOLDER}/{name}{ending}");
        let path = place(&free_name(&plain, |name| lab.env.store.contains(&place(name))));
        let bytes = item.bytes.ok_or_else(|| Error::internal("an uploaded file was not read"))?;
        lab.put_files([(path.clone(), File::new(bytes, lab.env.now))])?;
        if paths.len() < MAX_SUGGESTED {
            let table = free_name(&plain, |name| has_name(lab, name) || tables.iter().any(|it| it == name));
            let query = format!("SELECT * FROM {format}.{}", words::backticked(&path));
            suggestions.push((format!("Query {file_name}"), format!("{query};")));
            suggestions.push((format!("Make the table {table}"), create_from(lab, &table, &query)));
            tables.push(table);
        }
        paths.push(path);
    }
    let headline = format!("Stored {}.", words::list(&paths, MAX_SUGGESTED));
    let note = "What is stored here is part of this browser's saved work, and of any workspace file that you pass on.";
    Ok(Arrival { headline, notes: vec![note.to_owned()], table: None, suggestions })
}

/// Delta allows a space and the like in a column's name only with column mapping.
fn create_from(lab: &State, table: &str, query: &str) -> String {
    let is_awkward = |name: &str| name.contains([' ', ',', ';', '{', '}', '(', ')', '\n', '\t', '=']);
    let columns =
        statements::query(lab, Dialect::Spark, &format!("{query} LIMIT 0")).ok().flatten().map(|rows| rows.schema());
    match columns.is_some_and(|columns| columns.fields().iter().any(|field| is_awkward(field.name()))) {
        true => format!("CREATE TABLE {table} TBLPROPERTIES ('delta.columnMapping.mode' = 'name') AS\n{query};"),
        false => format!("CREATE TABLE {table} AS {query};"),
    }
}
