//! The table functions that read files with options: Databricks's `read_files`, and the lab's own for `spark.read`.

use std::sync::Arc;

use arrow::array::ArrayRef;

use super::{
    plain_files,
    text_files::{self, Options},
};
use crate::{Result, lab::state::SharedTrace, sql::catalog::Source, storage::Store};

pub fn call(store: &Store, trace: &SharedTrace, name: &str, arguments: &[ArrayRef]) -> Result<Option<Arc<dyn Source>>> {
    let options = match name.to_lowercase().as_str() {
        "lab_read_files" => Options::of_spark_read(arguments)?,
        "read_files" => {
            trace.note("read_files works on Databricks. In open-source Spark, give the options to spark.read.");
            Options::of_read_files(arguments)?
        }
        _ => return Ok(None),
    };
    open(store, trace, &options).map(Some)
}

pub fn open(store: &Store, trace: &SharedTrace, options: &Options) -> Result<Arc<dyn Source>> {
    if text_files::FORMATS.contains(&options.format.as_str()) {
        return Ok(Arc::new(text_files::read(store, trace, options)?));
    }
    match options.format.as_str() {
        "parquet" => plain_files::read(store, trace, options),
        other => Err(crate::Error::unsupported(format!("reading {other} files"))),
    }
}
