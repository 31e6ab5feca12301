//! Delta Lake: a table is a folder of Parquet files, and a log that says which of them count.
//!
//! ```text
//! orders/
//!   part-…-a.parquet                 version 0 added it, version 1 removed it, and it is still here
//!   part-…-b.parquet                 version 1 added it
//!   _delta_log/
//!     00000000000000000000.json      protocol, metaData, add a
//!     00000000000000000001.json      remove a, add b
//! ```
//!
//! No file is ever edited. A write stores new files and then one more commit; a read replays the commits up to some
//! version and opens the files that are left. Time travel is that replay stopped early, which is why it works only
//! while both the commits and the old files are stored. VACUUM deletes the files, and log clean-up the commits.
//!
//! A good order to read in: [`log`], [`metadata`], `features`, [`data`], [`transaction`], then [`operations`] and [`time_travel`].

pub mod data;
pub(crate) mod features;
pub mod ledger;
pub mod log;
pub mod metadata;
pub mod operations;
pub(crate) mod small_files;
mod table;
pub mod time_travel;
pub mod transaction;

pub use log::snapshot::Snapshot;
pub use table::Table;

pub use crate::{
    columnar::{expression, types},
    env::{Env, LogDetail, Options},
};
