//! `df.write` into plain Parquet, CSV, JSON or text files. With no log, an overwrite deletes the old files at once.

use std::{io::Write, sync::Arc};

use arrow::array::{AsArray, RecordBatch};
use flate2::{Compression, write::GzEncoder};
use serde::Deserialize;

use crate::{
    Error, Result,
    columnar::{Schema, parquet_file},
    delta::{
        data::{
            partition,
            writer::{self, Writer},
        },
        metadata::Metadata,
    },
    env::Env,
    lab::{
        binding::{definition::check_distinct, row_plan},
        state::{Location, SharedTrace, State},
        statements::save::SaveMode,
    },
    sql::Settled,
    storage::{Cause, File, path},
};

#[derive(Deserialize)]
pub struct FileWrite {
    path: String,
    mode: SaveMode,
    partition_by: Vec<String>,
    /// `None` for Parquet.
    text: Option<TextLayout>,
}

/// The columns are strings already. But for a CSV there is only one, which holds the whole line.
#[derive(Deserialize)]
struct TextLayout {
    extension: String,
    line_end: String,
    is_gzip: bool,
    csv: Option<Csv>,
}

#[derive(Deserialize)]
struct Csv {
    has_header: bool,
    separator: String,
    quote: String,
    escape: String,
    quotes_all: bool,
    null: String,
    empty: String,
}

impl FileWrite {
    pub fn apply(&self, lab: &mut State, trace: &SharedTrace, settled: &Settled) -> Result<()> {
        let (rows, root) = (settled.batch()?, Location::new(&self.path).path);
        let schema = Schema::from_arrow(rows.schema_ref().fields())?;
        let is_taken = lab.env.store.is_folder(&root) || lab.env.store.contains(&root);
        if is_taken && self.mode != SaveMode::Error { "INSERT" } else { "CREATE TABLE" }
            .clone_into(&mut trace.get().kind);
        check_distinct(schema.names())?;
        let known = |name: &String| {
            schema.field(name).map(|field| field.name.clone()).ok_or_else(|| row_plan::unknown_column(&schema, name))
        };
        let partition_columns: Vec<_> = self.partition_by.iter().map(known).collect::<Result<_>>()?;
        if partition_columns.len() >= schema.fields.len() {
            let message = "Every column is a partition column, which leaves none for the files.";
            return Err(Error::new("ALL_PARTITION_COLUMNS_NOT_ALLOWED", message));
        }
        match self.mode {
            SaveMode::Error if is_taken => {
                return Err(Error::new("PATH_ALREADY_EXISTS", format!("{root} already has files in it."))
                    .help("Choose the mode \"append\" or \"overwrite\"."));
            }
            SaveMode::Ignore if is_taken => return Ok(()),
            SaveMode::Overwrite
                if trace.get().files_weighed.keys().any(|file| path::relative(file, &root).is_some()) =>
            {
                trace.note(
                    "This write replaces the files that it reads. Spark would delete them first, fail to read them, and \
                     so lose the rows. Only a Delta table can safely overwrite itself.",
                );
            }
            _ => {}
        }
        let metadata = Metadata { partition_columns, ..Metadata::default() };
        let writer = Writer { root: &root, metadata: &metadata, schema: &schema, marks_tight_bounds: false };
        lab.tables.change_files(&mut lab.env, |env| {
            if self.mode == SaveMode::Overwrite {
                clear(env, writer, &rows)?;
            }
            env.store.check_free_for_file(&path::join(&root, "_"))?;
            match &self.text {
                Some(layout) => layout.write(env, writer, &rows, &settled.partition_sizes())?,
                None if rows.num_rows() == 0 && self.partition_by.is_empty() => {
                    writer.store_file(env, 0, &Default::default(), File::new(parquet_file::encode(&rows)?, env.now));
                }
                None => drop(writer.write_tasks(env, &rows, &settled.partition_sizes())?),
            }
            env.store.put(&path::join(&root, "_SUCCESS"), File::new(Vec::new(), env.now));
            Ok(())
        })
    }
}

fn clear(env: &mut Env, Writer { root, metadata, schema, .. }: Writer, rows: &RecordBatch) -> Result<()> {
    let cause = Arc::new(Cause::new("an overwrite of plain files", env.now));
    if !env.options.dynamic_partition_overwrite || metadata.partition_columns.is_empty() {
        env.store.delete_folder(root, &cause);
        return Ok(());
    }
    for (values, _) in partition::split(metadata, schema, rows)? {
        env.store.delete_folder(&path::join(root, &partition::folder(&values)), &cause);
    }
    Ok(())
}

impl TextLayout {
    /// As in Spark, the first task writes a file even if it has no rows.
    fn write(&self, env: &mut Env, writer: Writer, rows: &RecordBatch, tasks: &[usize]) -> Result<()> {
        let Writer { root, metadata, schema, .. } = writer;
        let is_stored = |at: &usize| !metadata.is_partition_column(&schema.fields[*at].name);
        let stored: Vec<_> = schema.all_positions().into_iter().filter(is_stored).collect();
        let most_rows =
            usize::try_from(env.options.max_rows_per_file).ok().filter(|most| *most > 0).unwrap_or(usize::MAX);
        let (job, mut files) = (env.ids.uuid(), 0);
        for (task, rows) in writer::by_task(rows, tasks).filter(|(task, rows)| *task == 0 || rows.num_rows() > 0) {
            for (values, rows) in partition::split(metadata, schema, &rows)? {
                let separator = if values.is_empty() { '-' } else { '.' };
                let folder = [root, &partition::folder(&values)].join("/");
                for (number, start) in (0..rows.num_rows().max(1)).step_by(most_rows).enumerate() {
                    files += 1;
                    writer::check_file_count(files)?;
                    let name = format!("part-{task:05}-{job}{separator}c{number:03}.{}", self.extension);
                    let bytes =
                        self.encode(&rows.slice(start, most_rows.min(rows.num_rows() - start)).project(&stored)?)?;
                    env.store.put(&path::join(folder.trim_end_matches('/'), &name), File::new(bytes, env.now));
                }
            }
        }
        Ok(())
    }

    fn encode(&self, rows: &RecordBatch) -> Result<Vec<u8>> {
        let columns = rows.columns().iter().map(|values| Some(values.as_string_opt::<i32>()?.iter()));
        let mut columns = columns.collect::<Option<Vec<_>>>().ok_or_else(|| Error::internal("a line is not text"))?;
        let mut text = String::new();
        if let Some(csv) = self.csv.as_ref().filter(|csv| csv.has_header) {
            text =
                csv.line(rows.schema_ref().fields().iter().map(|field| Some(field.name().as_str()))) + &self.line_end;
        }
        for _ in 0..rows.num_rows() {
            let values = columns.iter_mut().map(|column| column.next().flatten());
            text += &match &self.csv {
                Some(csv) => csv.line(values),
                None => values.flatten().collect(),
            };
            text += &self.line_end;
        }
        if !self.is_gzip {
            return Ok(text.into_bytes());
        }
        let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
        encoder.write_all(text.as_bytes()).and_then(|()| encoder.finish()).map_err(Error::internal)
    }
}

impl Csv {
    /// The `csv` crate cannot write null and an empty string differently, as Spark does.
    fn line<'a>(&self, values: impl Iterator<Item = Option<&'a str>>) -> String {
        let Self { separator, quote, escape, .. } = self;
        let needs_quotes = |text: &str| text.contains(separator) || text.contains(quote) || text.contains(['\n', '\r']);
        let spell = |value: Option<&str>| match value {
            None if self.quotes_all => format!("{quote}{}{quote}", self.null),
            None => self.null.clone(),
            Some("") => self.empty.clone(),
            Some(text) if !quote.is_empty() && (self.quotes_all || needs_quotes(text)) => {
                let text = if escape == quote { text.to_owned() } else { text.replace(escape, &escape.repeat(2)) };
                format!("{quote}{}{quote}", text.replace(quote, &format!("{escape}{quote}")))
            }
            Some(text) => text.to_owned(),
        };
        values.map(spell).collect::<Vec<_>>().join(separator)
    }
}
