//! Data files: writing them, reading them, and knowing which need not be read.
//!
//! A data file is plain Parquet, and is only part of the story. Its `add` action holds the rest:
//!
//! ```text
//! path              the file              writer makes it, and scan reads it
//! partitionValues   day = mon             columns that the file leaves out
//! stats             id from 1 to 90       what skipping goes by
//! deletionVector    rows 2 and 7          rows that a reader passes over
//! ```
//!
//! So an engine that reads the folder as Parquet, without the log, also finds removed files and deleted rows.

pub mod change_data;
pub mod deletion_vector;
pub mod partition;
mod partition_times;
pub mod scan;
pub mod skipping;
pub mod stats;
pub mod writer;

pub use crate::columnar::{batch, constraints, floats, holds, parquet_file, physical, true_where};
