//! Parquet bytes to Arrow and back.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
};

use arrow::{
    array::RecordBatch,
    compute::concat_batches,
    datatypes::{DataType, FieldRef, Schema, SchemaRef, TimeUnit},
};
use bytes::Bytes;
use parquet::{
    arrow::{
        ArrowWriter, ProjectionMask,
        arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder},
        arrow_writer::ArrowWriterOptions,
    },
    basic::{Compression, Type as PhysicalType},
    file::{
        metadata::{ColumnChunkMetaData, ParquetMetaData},
        properties::{EnabledStatistics, WriterProperties},
    },
};

use super::types;
use crate::{Error, Result};

/// The most rows that one file may hold, since a file is read whole.
pub const MAX_ROWS: u64 = 20_000_000;
#[deprecated = "use MAX_ROWS"]
pub const MOST_ROWS: u64 = MAX_ROWS;
const BATCH_ROWS: usize = 1 << 16;

pub struct ParquetFile {
    pub(super) path: String,
    bytes: Bytes,
    metadata: ArrowReaderMetadata,
}

impl ParquetFile {
    pub fn open(path: &str, bytes: Bytes) -> Result<Self> {
        let options = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
        let mut metadata = ArrowReaderMetadata::load(&bytes, options).map_err(|error| unreadable(path, error))?;
        if !is_sound(metadata.metadata(), bytes.len()) {
            return Err(unreadable(path, "its footer is damaged"));
        }
        if metadata.parquet_schema().columns().iter().any(|column| column.physical_type() == PhysicalType::INT96) {
            let schema = Schema::new(metadata.schema().fields().iter().map(int96_as_micros).collect::<Vec<_>>());
            let options = ArrowReaderOptions::new().with_schema(Arc::new(schema));
            metadata = ArrowReaderMetadata::try_new(metadata.metadata().clone(), options)
                .map_err(|error| unreadable(path, error))?;
        }
        let file = Self { path: path.to_owned(), bytes, metadata };
        if file.row_count() > MAX_ROWS {
            return Err(Error::limit(format!(
                "{path} has {} rows; the lab reads at most {MAX_ROWS} in a file.",
                file.row_count()
            )));
        }
        Ok(file)
    }

    pub fn schema(&self) -> &SchemaRef {
        self.metadata.schema()
    }

    pub fn row_count(&self) -> u64 {
        self.metadata.metadata().file_metadata().num_rows().unsigned_abs()
    }

    pub fn read_all(&self) -> Result<RecordBatch> {
        self.read(&(0..self.schema().fields().len()).collect::<Vec<_>>())
    }

    /// The top-level columns at these positions, which must be in order.
    pub fn read(&self, columns: &[usize]) -> Result<RecordBatch> {
        let schema = Arc::new(self.schema().project(columns)?);
        if columns.is_empty() {
            return super::batch(schema, Vec::new(), self.row_count() as usize);
        }
        let mut chunks = self.metadata.metadata().row_groups().iter().flat_map(|group| group.columns());
        if !cfg!(feature = "cli") && chunks.any(|chunk| matches!(chunk.compression(), Compression::BROTLI(_))) {
            return Err(Error::unsupported(format!("Brotli in a browser, and {} is compressed with it", self.path))
                .help("The lab's command line reads it. Or write the file again with Snappy or Zstandard."));
        }
        let mask = ProjectionMask::roots(self.metadata.parquet_schema(), columns.iter().copied());
        let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(self.bytes.clone(), self.metadata.clone());
        let reader = builder.with_projection(mask).with_batch_size(BATCH_ROWS).build();
        let reader = reader.map_err(|error| unreadable(&self.path, error))?;
        // The decoders panic on some damaged pages. A browser cannot catch that, and starts a new worker.
        let batches = catch_unwind(AssertUnwindSafe(|| reader.collect::<Result<Vec<_>, _>>()))
            .map_err(|_| unreadable(&self.path, "a page is damaged"))?
            .map_err(|error| unreadable(&self.path, error))?;
        let rows = concat_batches(&batches.first().map_or(schema, RecordBatch::schema), &batches)?;
        match rows.num_rows() as u64 == self.row_count() {
            true => Ok(rows),
            false => Err(unreadable(&self.path, "it does not hold the rows that its footer counts")),
        }
    }
}

/// The reader trusts a footer's numbers, and panics on some that cannot be.
fn is_sound(footer: &ParquetMetaData, file_size: usize) -> bool {
    let is_inside = |chunk: &ColumnChunkMetaData| {
        let (start, size) =
            (chunk.dictionary_page_offset().unwrap_or(chunk.data_page_offset()), chunk.compressed_size());
        start >= 0 && size >= 0 && start.saturating_add(size) <= file_size as i64
    };
    let groups = footer.row_groups();
    groups.iter().all(|group| group.num_rows() >= 0 && group.columns().iter().all(is_inside))
        && groups.iter().map(|group| i128::from(group.num_rows())).sum::<i128>()
            == i128::from(footer.file_metadata().num_rows())
}

/// Spark's INT96 timestamps are instants, and reach years that 64 bits of nanoseconds cannot.
fn int96_as_micros(field: &FieldRef) -> FieldRef {
    let data_type = match field.data_type() {
        DataType::Timestamp(TimeUnit::Nanosecond, None) => types::timestamp(),
        DataType::Struct(fields) => DataType::Struct(fields.iter().map(int96_as_micros).collect()),
        DataType::List(element) => DataType::List(int96_as_micros(element)),
        DataType::Map(entry, sorted) => DataType::Map(int96_as_micros(entry), *sorted),
        other => other.clone(),
    };
    Arc::new(field.as_ref().clone().with_data_type(data_type))
}

fn unreadable(path: &str, cause: impl std::fmt::Display) -> Error {
    Error::new(
        "FAILED_READ_FILE.CANNOT_READ_FILE_FOOTER",
        format!("{path} is not a Parquet file that can be read ({cause})."),
    )
}

pub fn encode(rows: &RecordBatch) -> Result<Vec<u8>> {
    encode_with(rows, Compression::SNAPPY, EnabledStatistics::Chunk)
}

pub fn encode_zstd(rows: &RecordBatch) -> Result<Vec<u8>> {
    encode_with(rows, Compression::ZSTD(Default::default()), EnabledStatistics::Chunk)
}

/// Nothing skips within a checkpoint, so statistics would only make it bigger.
pub fn encode_checkpoint(rows: &RecordBatch) -> Result<Vec<u8>> {
    encode_with(rows, Compression::SNAPPY, EnabledStatistics::None)
}

fn encode_with(rows: &RecordBatch, compression: Compression, statistics: EnabledStatistics) -> Result<Vec<u8>> {
    let properties = WriterProperties::builder()
        .set_compression(compression)
        .set_statistics_enabled(statistics)
        .set_created_by("Delta Lab".to_owned())
        .build();
    let options = ArrowWriterOptions::new().with_properties(properties).with_skip_arrow_metadata(true);
    let mut writer = ArrowWriter::try_new_with_options(Vec::new(), rows.schema(), options).map_err(Error::internal)?;
    writer.write(rows).map_err(Error::internal)?;
    let mut bytes = writer.into_inner().map_err(Error::internal)?;
    bytes.shrink_to_fit();
    Ok(bytes)
}
