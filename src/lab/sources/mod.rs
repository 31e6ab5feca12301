//! The rows that a query can read from storage: a version of a Delta table, its change feed, or plain files.

pub mod delta_table;
pub mod file_metadata;
pub mod listing;
pub mod plain_files;
pub mod read_files;
pub mod streams;
pub mod table_changes;
pub mod text_files;
