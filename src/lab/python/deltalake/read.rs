//! Calls that only read.

use std::{collections::BTreeMap, sync::Arc};

use arrow::{
    array::{ArrayRef, AsArray, Int64Array, RecordBatch, StringArray, StructArray},
    compute::{cast, concat_batches, filter_record_batch},
    datatypes::DataType,
};
use serde_json::{Value, json};

use super::Handle;
use crate::{
    Result,
    columnar::holds,
    delta::{
        Snapshot,
        data::{
            scan,
            skipping::{self, Selection},
            stats::{self, Leaf},
        },
        log::{
            self,
            actions::{self, Action, Add},
        },
        metadata::indexed_columns,
        operations::Condition,
        time_travel::Miss,
    },
    lab::{
        binding::scope,
        python::spark,
        query::Resolver,
        state::{
            Catalog, View,
            catalog::{DEFAULT_DATABASE, SPARK_CATALOG},
        },
    },
    time::Millis,
    words,
};

type Columns = Vec<(Vec<String>, ArrayRef)>;

impl Handle<'_> {
    pub(super) fn describe(&self) -> Result<Value> {
        let snapshot = self.seen.latest()?;
        self.trace.get().versions_read.push(snapshot.version);
        Ok(json!({"root": snapshot.root, "metadata": snapshot.metadata, "protocol": snapshot.protocol}))
    }

    /// A time outside the history means its nearer end.
    pub(super) fn version_at(&self, instant: Millis) -> Result<u64> {
        Ok(match self.seen.version_at(instant, *self.seen.travel_range()?.start()) {
            Ok(version) | Err(Miss::AfterLatest { version, .. }) => version,
            Err(Miss::BeforeEarliest { version, .. }) => {
                self.trace.note(format!(
                    "{} is before the earliest commit in the log. deltalake silently takes version {version}, where \
                     Spark gives an error.",
                    words::timestamp(instant)
                ));
                version
            }
        })
    }

    pub(super) fn history(&self, limit: Option<usize>) -> Result<Value> {
        let entry = |&version: &u64| {
            let commit = actions::read(&self.lab.env.store, &log::commit_file(&self.seen.root, version))?;
            let info = commit.iter().find_map(|it| if let Action::CommitInfo(info) = it { Some(info) } else { None });
            let mut entry = info.map(|info| info.0.clone()).unwrap_or_default();
            entry.insert("version".to_owned(), version.into());
            Ok(Value::from(entry))
        };
        self.seen.listing.commits.keys().rev().take(limit.unwrap_or(usize::MAX)).map(entry).collect()
    }

    pub(super) fn condition(&self, predicate: Option<&str>) -> Result<Option<Condition>> {
        let (resolver, schema) = (Resolver::new(self.lab, self.trace), &self.seen.latest()?.schema);
        predicate.map(|text| scope::parse_condition(&resolver.session(), text, schema)).transpose()
    }

    /// The package replays the log backwards, so the newest file comes first.
    fn select(&self, condition: Option<&Condition>) -> Result<Selection> {
        let mut selection = skipping::select(self.seen.latest()?, Condition::expression(condition), true)?;
        selection.needed.sort_by_key(|file| std::cmp::Reverse(file.modification_time));
        Ok(selection)
    }

    pub(super) fn list_files(&self, predicate: Option<&str>) -> Result<Value> {
        let snapshot = self.seen.latest()?;
        let file = |file: &Arc<Add>| json!({"path": snapshot.locate(&file.path), "rows": file.rows(), "partition": file.partition_values});
        Ok(self.select(self.condition(predicate)?.as_ref())?.needed.iter().map(file).collect())
    }

    pub(super) fn scan(&self, predicate: Option<&str>) -> Result<RecordBatch> {
        let (lab, snapshot, condition) = (&self.lab, self.seen.latest()?, self.condition(predicate)?);
        let selection = self.select(condition.as_ref())?;
        let files = scan::require_present(&lab.env.store, snapshot, selection.needed.clone(), false)?;
        self.trace.record_scan(&lab.catalog.name_of(&snapshot.root), snapshot, &selection);
        let read = |file| {
            let rows = scan::read(&lab.env.store, snapshot, file)?.rows;
            let Some(condition) = &condition else { return Ok(rows) };
            Ok(filter_record_batch(&rows, &holds(condition.expression.as_ref(), &rows)?)?)
        };
        Ok(concat_batches(&snapshot.schema.arrow(), &files.iter().map(read).collect::<Result<Vec<_>>>()?)?)
    }

    /// The package knows nothing of Spark's catalog, so the query sees only its own names.
    pub(super) fn query(&self, text: &str, views: BTreeMap<String, String>) -> Result<RecordBatch> {
        let home = (SPARK_CATALOG.to_owned(), DEFAULT_DATABASE.to_owned());
        let temporary_views = views
            .into_iter()
            .map(|(name, query)| (name, View { query, home: home.clone(), ..View::default() }))
            .collect();
        let catalog = Catalog { temporary_views, ..Catalog::default() };
        spark::run_query(&Resolver::new(self.lab, self.trace).with_catalog(&catalog), text)
    }

    pub(super) fn add_actions(&self, flatten: bool) -> Result<RecordBatch> {
        let (snapshot, files) = (self.seen.latest()?, self.select(None)?.needed);
        let numbers = |number: fn(&Add) -> Option<i64>| -> ArrayRef {
            Arc::new(files.iter().map(|file| number(file)).collect::<Int64Array>())
        };
        let plain: [(&str, ArrayRef); 4] = [
            ("path", Arc::new(StringArray::from_iter_values(files.iter().map(|file| &file.path)))),
            ("size_bytes", numbers(|file| file.size.try_into().ok())),
            ("modification_time", numbers(|file| Some(file.modification_time))),
            ("num_records", numbers(|file| file.physical_rows()?.try_into().ok())),
        ];
        let mut columns: Columns = plain.map(|(name, values)| (vec![name.to_owned()], values)).into();
        columns.extend(statistics(snapshot, &files)?);
        for field in snapshot.metadata.partition_columns.iter().filter_map(|name| snapshot.schema.field(name)) {
            let stored = snapshot.metadata.column_mapping().physical_name(field);
            let texts: StringArray = files.iter().map(|file| file.partition_values.get(stored)?.as_deref()).collect();
            columns.push((vec!["partition".to_owned(), field.name.clone()], cast(&texts, &field.data_type.arrow())?));
        }
        if files.iter().any(|file| file.deletion_vector.is_some()) {
            let deleted = numbers(|file| file.deletion_vector.as_ref()?.cardinality.try_into().ok());
            columns.push((vec!["deletion_vector".to_owned(), "cardinality".to_owned()], deleted));
        }
        if flatten {
            columns.iter_mut().for_each(|(path, _)| *path = vec![path.join(".")]);
        }
        Ok(nest(&columns, 0)?.as_struct().into())
    }
}

fn statistics(snapshot: &Snapshot, files: &[Arc<Add>]) -> Result<Columns> {
    let (mapping, mut columns) = (snapshot.metadata.column_mapping(), Columns::new());
    let leaves: Vec<Leaf> = indexed_columns::indexed(&snapshot.metadata, &snapshot.schema);
    for (title, key) in [("null_count", "nullCount"), ("min", "minValues"), ("max", "maxValues")] {
        for leaf in &leaves {
            let data_type = match leaf.last().map(|(_, field)| field.data_type.arrow()) {
                _ if key == "nullCount" => DataType::Int64,
                Some(data_type) if indexed_columns::has_bounds(&data_type) => data_type,
                _ => continue,
            };
            let stored: Vec<&str> =
                [key].into_iter().chain(leaf.iter().map(|(_, it)| mapping.physical_name(it))).collect();
            let texts: StringArray = files.iter().map(|file| stats::lookup(file.stats.as_ref()?, &stored)).collect();
            let path = [title.to_owned()].into_iter().chain(leaf.iter().map(|(_, field)| field.name.clone()));
            columns.push((path.collect(), cast(&texts, &data_type)?));
        }
    }
    Ok(columns)
}

/// One struct of all the columns, with a struct inside for each run of paths that agree at `depth`.
fn nest(columns: &[(Vec<String>, ArrayRef)], depth: usize) -> Result<ArrayRef> {
    let mut fields = Vec::new();
    for group in columns.chunk_by(|(left, _), (right, _)| left.get(depth) == right.get(depth)) {
        let Some(name) = group[0].0.get(depth) else { return Ok(group[0].1.clone()) };
        fields.push((name.as_str(), nest(group, depth + 1)?));
    }
    Ok(Arc::new(StructArray::try_from(fields)?))
}
