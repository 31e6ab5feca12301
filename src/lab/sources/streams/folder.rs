//! A folder of files as a stream's source. It knows a file by its path, so one that is written again is not read again.

use arrow::array::RecordBatch;
use imbl::OrdMap;
use serde_json::{Value, json};

use super::{Input, Next, Reach, limits};
use crate::{
    Result,
    columnar::Schema,
    delta::data::partition,
    env::Env,
    lab::{
        sources::{
            listing::{Listing, Search},
            read_files,
            text_files::Options,
        },
        state::{SharedTrace, State},
    },
    sql::frame::StreamSource,
    storage::{Store, path},
    time::{Millis, WEEK},
};

/// Spark passes over a file that is this much older than the newest that it has taken.
const MAX_FILE_AGE: Millis = WEEK;
/// The options that choose files. The others say how to read one.
const CHOOSING: [&str; 4] = ["maxfilespertrigger", "maxbytespertrigger", "pathglobfilter", "recursivefilelookup"];

type Seen = OrdMap<String, Millis>;

fn is_flat(source: &StreamSource) -> bool {
    source.options.get("recursivefilelookup").is_some_and(|flag| flag == "true")
}

/// An empty folder is not there, since storage is flat.
fn list(store: &Store, source: &StreamSource) -> Listing {
    let names = source.options.get("pathglobfilter").cloned();
    Search { paths: vec![source.path.clone()], names, base: None, has_partitions: !is_flat(source) }
        .files(store)
        .unwrap_or_default()
}

fn options(source: &StreamSource, files: &Listing) -> Options {
    let given = source.options.clone().into_iter().filter(|(name, _)| !CHOOSING.contains(&name.as_str()));
    Options::of_listing(&source.format, &source.path, given.collect(), files)
}

/// Those that were given, and then those that the folders name.
pub fn columns(lab: &State, source: &StreamSource) -> Result<Schema> {
    limits(source)?;
    let files = list(&lab.env.store, source).into_iter().take(1).collect();
    let reader = read_files::open(&lab.env.store, &SharedTrace::default(), &options(source, &files))?;
    Schema::from_arrow(reader.schema().fields())
}

fn number(offset: Option<&Value>) -> Option<u64> {
    offset?["logOffset"].as_u64()
}

fn logged(store: &Store, input: Input, entry: u64) -> Result<impl Iterator<Item = (String, Millis)>> {
    let lines = input.checkpoint.read_lines(store, &format!("{}/{entry}", input.log()))?;
    Ok(lines.into_iter().flatten().filter_map(|it| Some((it["path"].as_str()?.to_owned(), it["timestamp"].as_i64()?))))
}

/// The files of each entry in the source's log, or of those up to `last`.
pub fn seen(store: &Store, input: Input, last: Option<u64>) -> Result<Seen> {
    let mut seen = Seen::new();
    for entry in input.checkpoint.numbers(store, &input.log()) {
        seen.extend(logged(store, input, entry)?.filter(|_| last.is_none_or(|last| entry <= last)));
    }
    Ok(seen)
}

/// Oldest first.
fn unseen(store: &Store, source: &StreamSource, seen: &Seen) -> Vec<(Millis, String, u64)> {
    let files = list(store, source).into_iter().filter(|(file, _)| !seen.contains_key(file));
    let mut files: Vec<_> =
        files.filter_map(|(it, _)| store.get(&it).map(|file| (file.modified, it, file.size))).collect();
    if !files.is_empty() {
        let oldest = seen.values().max().map_or(Millis::MIN, |newest| newest - MAX_FILE_AGE);
        files.retain(|(modified, ..)| *modified >= oldest);
    }
    files.sort();
    files
}

pub fn next(
    store: &Store,
    source: &StreamSource,
    seen: &Seen,
    from: Option<&Value>,
    reach: Reach,
) -> Result<Option<Next>> {
    let (max_files, max_bytes) = if reach.is_limited { limits(source)? } else { (None, None) };
    let (mut files, mut bytes) = (Vec::new(), 0_i64);
    for (modified, file, size) in unseen(store, source, seen) {
        bytes = bytes.saturating_add_unsigned(size);
        let is_full =
            max_files.is_some_and(|most| files.len() as i64 >= most) || max_bytes.is_some_and(|most| bytes > most);
        if (is_full && !files.is_empty()) || (reach.is_bounded && modified > reach.at) {
            break;
        }
        files.push((file, modified));
    }
    let offset = json!({"logOffset": number(from).map_or(0, |last| last.saturating_add(1))});
    Ok((!files.is_empty()).then_some(Next { offset, files }))
}

pub fn take(env: &mut Env, input: Input, seen: &mut Seen, next: &Next) -> Result<()> {
    let entry = number(Some(&next.offset)).unwrap_or(0);
    let lines = next.files.iter().map(|(file, time)| Some(json!({"path": file, "timestamp": time, "batchId": entry})));
    seen.extend(next.files.iter().cloned());
    input.checkpoint.write_lines(env, &format!("{}/{entry}", input.log()), lines)
}

pub fn read(
    store: &Store,
    trace: &SharedTrace,
    input: Input,
    from: Option<&Value>,
    to: &Value,
) -> Result<Vec<RecordBatch>> {
    let (source, mut files) = (input.source, Listing::new());
    let last = number(Some(to)).ok_or_else(|| input.checkpoint.damaged("is for another kind of source"))?;
    for entry in number(from).map_or(0, |last| last.saturating_add(1))..=last {
        for (file, _) in logged(store, input, entry)? {
            let relative = path::relative(&file, &source.path).filter(|_| !is_flat(source));
            let values = relative.map(partition::from_folders).unwrap_or_default();
            files.push((file, values));
        }
    }
    let given = options(source, &files).with_schema(&source.schema);
    let reader = read_files::open(store, trace, &given)?;
    let schema = reader.schema();
    let positions = source.schema.fields.iter().map(|field| Ok(schema.index_of(&field.name)?));
    reader.scan(&positions.chain([Ok(schema.fields().len())]).collect::<Result<Vec<_>>>()?, None, None)
}

pub fn lag(store: &Store, input: Input, from: Option<&Value>) -> Result<(Option<u64>, u64)> {
    let seen = number(from).map(|last| seen(store, input, Some(last))).transpose()?.unwrap_or_default();
    Ok((number(from), unseen(store, input.source, &seen).len() as u64))
}
