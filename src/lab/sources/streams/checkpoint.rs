//! A stream's checkpoint folder, laid out as Spark's is.
//!
//! ```text
//! metadata      the query's id, which its Delta sink records with each batch
//! offsets/N     written before batch N: where it will end
//! commits/N     written after it
//! sources/S/N   the files that a folder gave as its offset N
//! state/O/N     what step O keeps after batch N, in a format of the lab's own
//! ```

use arrow::array::RecordBatch;
use serde_json::{Value, json};

use crate::{
    Error, Result,
    columnar::ipc,
    env::Env,
    lab::state::streams::Planned,
    storage::{File, Store, path, reading},
    time::Millis,
};

/// Spark keeps this many batches' files.
const BATCHES_KEPT: u64 = 100;
/// The version of the state's format is in its files' names.
const STATE_ENDING: &str = ".lab-v1.arrow";

#[derive(Clone, Copy)]
pub struct Checkpoint<'a>(pub &'a str);

/// Where a stream is to go on.
#[derive(Default)]
pub struct Resumption {
    /// The number of the last batch that was planned, with what it covers.
    pub last: Option<(u64, Planned)>,
    pub before_last: Planned,
    /// The watermark that the last batch left, if it was finished.
    pub finished: Option<Millis>,
}

impl Resumption {
    pub fn done(&self) -> &Planned {
        self.last.as_ref().filter(|_| self.finished.is_some()).map_or(&self.before_last, |(_, last)| last)
    }
}

impl Checkpoint<'_> {
    fn path(self, relative: impl AsRef<str>) -> String {
        path::join(self.0, relative.as_ref())
    }

    pub fn damaged(self, what: &str) -> Error {
        Error::new("LAB_CHECKPOINT_DAMAGED", format!("The checkpoint {} {what}.", self.0))
            .help("A new checkpoint reads the source again from the start.")
    }

    fn put(self, env: &mut Env, relative: &str, bytes: Vec<u8>) -> Result<()> {
        let place = self.path(relative);
        env.store.check_free_for_file(&place)?;
        env.store.put(&place, File::new(bytes, env.now));
        Ok(())
    }

    /// A line with the format's version, and then one of JSON for each entry. `None` is a dash.
    pub fn write_lines(
        self,
        env: &mut Env,
        relative: &str,
        lines: impl IntoIterator<Item = Option<Value>>,
    ) -> Result<()> {
        let lines = lines.into_iter().map(|line| line.map_or("\n-".to_owned(), |line| format!("\n{line}")));
        self.put(env, relative, format!("v1{}", lines.collect::<String>()).into_bytes())
    }

    pub fn read_lines(self, store: &Store, relative: &str) -> Result<Vec<Option<Value>>> {
        let damaged = || self.damaged(&format!("lacks {relative}, or it cannot be read"));
        let bytes = reading::content(store, &self.path(relative)).map_err(|_| damaged())?;
        let text = String::from_utf8_lossy(&bytes);
        let parse = |line: &str| (line != "-").then(|| line.parse().map_err(|_| damaged())).transpose();
        text.strip_prefix("v1").ok_or_else(damaged)?.trim().lines().map(parse).collect()
    }

    /// The numbers that name the files of a folder, in order.
    pub fn numbers(self, store: &Store, folder: &str) -> Vec<u64> {
        let number = |file: &str| path::name(file).parse::<u32>().ok().map(u64::from);
        let mut numbers: Vec<u64> = store.list(&self.path(folder)).filter_map(|(file, _)| number(file)).collect();
        numbers.sort_unstable();
        numbers
    }

    /// Makes one up for a new checkpoint.
    pub fn query_id(self, env: &mut Env) -> Result<String> {
        if !env.store.contains(&self.path("metadata")) {
            let id = env.ids.uuid().to_string();
            self.put(env, "metadata", json!({"id": id}).to_string().into_bytes())?;
        }
        let metadata = serde_json::from_slice::<Value>(&reading::content(&env.store, &self.path("metadata"))?);
        metadata
            .ok()
            .and_then(|it| Some(it["id"].as_str()?.to_owned()))
            .ok_or_else(|| self.damaged("has no id in its metadata"))
    }

    pub fn resumption(self, store: &Store) -> Result<Resumption> {
        let (planned, finished) = (self.numbers(store, "offsets").pop(), self.numbers(store, "commits").pop());
        if finished > planned {
            return Err(self.damaged("has a file in commits with none in offsets to match"));
        }
        let Some(batch) = planned else { return Ok(Resumption::default()) };
        let read = |batch: u64| -> Result<Planned> {
            let mut lines = self.read_lines(store, &format!("offsets/{batch}"))?.into_iter();
            let watermark = lines.next().flatten().and_then(|it| it["batchWatermarkMs"].as_i64()).unwrap_or(0);
            Ok(Planned { watermark, offsets: lines.collect() })
        };
        let commit = (finished == planned).then(|| self.read_lines(store, &format!("commits/{batch}"))).transpose()?;
        Ok(Resumption {
            last: Some((batch, read(batch)?)),
            before_last: batch.checked_sub(1).map(read).transpose()?.unwrap_or_default(),
            finished: commit
                .map(|lines| lines.iter().flatten().find_map(|it| it["nextBatchWatermarkMs"].as_i64()).unwrap_or(0)),
        })
    }

    pub fn plan(self, env: &mut Env, batch: u64, planned: &Planned) -> Result<()> {
        let head = json!({"batchWatermarkMs": planned.watermark, "batchTimestampMs": env.now, "conf": {}});
        self.write_lines(env, &format!("offsets/{batch}"), [Some(head)].into_iter().chain(planned.offsets.clone()))
    }

    pub fn commit(self, env: &mut Env, batch: u64, next_watermark: Millis) -> Result<()> {
        if let Some(old) = batch.checked_sub(BATCHES_KEPT + 1) {
            ["offsets", "commits"].iter().for_each(|log| drop(env.store.discard(&self.path(format!("{log}/{old}")))));
        }
        self.write_lines(env, &format!("commits/{batch}"), [Some(json!({"nextBatchWatermarkMs": next_watermark}))])
    }

    /// What each step kept after the batch before this one.
    pub fn state_before(self, store: &Store, batch: u64) -> Result<Vec<RecordBatch>> {
        let files = (0..).map_while(|step| store.get(&self.path(state_file(step, batch.checked_sub(1)?))));
        let read = |file: &File| ipc::decode(file.bytes.as_deref().unwrap_or_default());
        files.map(read).collect::<Result<_>>().map_err(|_| self.damaged("has state that cannot be read"))
    }

    /// The state before the batch stays too, in case the batch has to run again.
    pub fn keep_state(self, env: &mut Env, batch: u64, state: &[RecordBatch]) -> Result<()> {
        for (step, rows) in state.iter().enumerate() {
            self.put(env, &state_file(step, batch), ipc::encode(rows)?)?;
            batch.checked_sub(2).and_then(|old| env.store.discard(&self.path(state_file(step, old))));
        }
        Ok(())
    }
}

fn state_file(step: usize, batch: u64) -> String {
    format!("state/{step}/{batch}{STATE_ENDING}")
}
