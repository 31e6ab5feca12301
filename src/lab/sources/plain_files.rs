//! Parquet files read with no log, so every file in the folder counts: live, removed or never committed.

use std::sync::Arc;

use arrow::{
    array::{Array, RecordBatch, StringArray},
    compute::cast,
    datatypes::{DataType, SchemaRef},
};

use super::{
    file_metadata::with_file_metadata,
    listing::{self, Listing},
};
use crate::{
    Error, Result,
    columnar::{ExpressionRef, Field, Schema, Type},
    delta::{
        data::scan,
        log::{self, actions::PartitionValues},
        metadata::Metadata,
        operations::convert,
    },
    lab::state::{ParquetLayout, SharedTrace},
    sql::catalog::Source,
    storage::Store,
};

struct PlainFiles {
    store: Store,
    place: String,
    files: Listing,
    metadata: Metadata,
    schema: Schema,
    trace: SharedTrace,
}

pub fn source(
    store: &Store,
    trace: &SharedTrace,
    format: &str,
    place: &str,
    layout: Option<ParquetLayout>,
) -> Result<Arc<dyn Source>> {
    if format != "parquet" {
        return Err(Error::unsupported(format!("reading {format} files")));
    }
    let mut files = listing::list(store, place)?;
    if store.is_folder(&log::folder(place)) {
        trace.note(
            "This read ignores the log, so it shows rows from every stored file, removed ones too. Databricks refuses \
             to read a Delta folder this way.",
        );
        if files.iter().any(|(path, _)| path.ends_with(".bin")) {
            trace.note(
                "The lab passed over the deletion vector files here. Spark fails on them, unless you name one Parquet \
                 file or filter on *.parquet.",
            );
            files.retain(|(path, _)| !path.ends_with(".bin"));
        }
    }
    let ParquetLayout { schema, partition_columns } = layout.map_or_else(|| infer_layout(store, place, &files), Ok)?;
    let metadata = Metadata { partition_columns, ..Metadata::default() };
    Ok(Arc::new(PlainFiles {
        store: store.clone(),
        place: place.to_owned(),
        files,
        metadata,
        schema,
        trace: trace.clone(),
    }))
}

pub fn infer_layout(store: &Store, place: &str, files: &[(String, PartitionValues)]) -> Result<ParquetLayout> {
    let Some((_, first)) = files.first() else {
        return Err(Error::new(
            "UNABLE_TO_INFER_SCHEMA",
            format!("{place} holds no Parquet file to take columns from."),
        ));
    };
    let mut schema = convert::schema_of(store, files.iter().map(|(path, _)| path))?;
    schema.fields.retain(|field| !first.contains_key(&field.name));
    for name in first.keys() {
        let texts: StringArray = files.iter().map(|(_, values)| values.get(name)?.as_deref()).collect();
        let fits = |data_type: &DataType| {
            cast(&texts, data_type).is_ok_and(|values| values.null_count() == texts.null_count())
        };
        let data_type = [DataType::Int32, DataType::Int64, DataType::Float64, DataType::Date32].into_iter().find(fits);
        schema.fields.push(Field::new(name, Type::Primitive(data_type.unwrap_or(DataType::Utf8))));
    }
    Ok(ParquetLayout { schema, partition_columns: first.keys().cloned().collect() })
}

impl Source for PlainFiles {
    fn schema(&self) -> SchemaRef {
        self.schema.arrow()
    }

    fn row_count(&self) -> Option<u64> {
        None
    }

    fn scan(&self, columns: &[usize], _: Option<ExpressionRef>, _: Option<usize>) -> Result<Vec<RecordBatch>> {
        let mut trace = self.trace.get();
        trace.files_weighed.extend(self.files.iter().map(|(path, _)| (path.clone(), true)));
        trace.scans.push(listing::scan_report(&self.store, "parquet", &self.place, &self.files));
        let read = |(path, values): &(String, PartitionValues)| {
            let read =
                |stored: &[usize]| scan::read_physical(&self.store, path, &self.metadata, &self.schema, values, stored);
            with_file_metadata(&self.store, path, columns, self.schema.fields.len(), read)
        };
        self.files.iter().map(read).collect()
    }

    fn has_file_metadata(&self) -> bool {
        true
    }
}
