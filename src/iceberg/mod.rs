//! Apache Iceberg, format version 2: unpartitioned, and copy-on-write.
//!
//! Delta replays a log. Iceberg follows a tree, from one pointer that a catalog keeps:
//!
//! ```text
//! catalog ─▶ 00002-….metadata.json          the schema, and every snapshot that is kept
//!              ├─ snap-….avro               one snapshot's manifest list
//!              │    ├─ …-m0.avro            a manifest, which snapshots share
//!              │    │    └─ ….parquet       a data file
//!              │    └─ …-m0.avro
//!              └─ snap-….avro
//!
//!            ….parquet                      an orphan: nothing leads to it
//! ```
//!
//! A commit writes a new metadata file and moves the pointer. Cleaning up is two jobs: [`expire`] cuts old snapshots
//! off the tree, and [`orphans`] lists storage for what was never on it. Like `delta`, whose Parquet code and column
//! types it borrows, it knows no SQL.

mod avro;
pub mod commit;
pub mod expire;
pub mod manifest;
pub mod metadata;
pub mod orphans;
pub mod properties;
pub mod reach;
mod schema;
mod table;

use std::{fmt::Display, sync::Arc};

pub use self::table::Table;
use crate::{
    Error,
    env::Env,
    storage::{Cause, path},
};

pub fn delete<'a>(env: &mut Env, uris: impl IntoIterator<Item = &'a String>, by: &str) {
    let cause = Arc::new(Cause::new(by, env.now));
    uris.into_iter().for_each(|uri| env.store.delete(&path::normalize(uri), &cause));
}

fn damaged(uri: &str, cause: impl Display) -> Error {
    Error::new("LAB_ICEBERG_DAMAGED", format!("The Iceberg file {} cannot be read: {cause}.", path::normalize(uri)))
}
