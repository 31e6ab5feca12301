//! `writeStream`, and what a `StreamingQuery` asks. Python itself asks for each batch of a stream that calls it.

use serde::Deserialize;
use serde_json::{Value, json};

use super::Frames;
use crate::{
    Error, Result,
    lab::{
        state::{
            Location, SharedTrace, State,
            streams::{Query, Sink, Status, Stream},
        },
        streams::{self, batch},
    },
    sql::{
        frame::{FrameId, Operation, SavedPlan},
        micro_batch::OutputMode,
    },
    time::Millis,
};

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    Start {
        frame: FrameId,
        name: Option<String>,
        checkpoint: Option<String>,
        mode: OutputMode,
        trigger: String,
        sink: Sink,
    },
    /// The ids of the runs that are under way.
    Running {},
    Describe {
        run_id: String,
        with_progress: bool,
    },
    Stop {
        run_id: String,
    },
    /// The run that has waited longest for Python.
    Due {
        until: Millis,
    },
    /// Takes a batch. For a function, it gives the batch's number and its DataFrame.
    Take {
        run_id: String,
    },
    /// The function has returned, or else it or a UDF has raised.
    Finish {
        run_id: String,
        error: Option<Error>,
    },
}

impl Request {
    pub fn answer(self, lab: &mut State, trace: &SharedTrace, frames: &mut Frames) -> Result<Value> {
        let running = |lab: &State, run_id: &str| streams::find(lab, |it| it.run_id == run_id && it.is_running());
        Ok(match self {
            Self::Start { frame, name, checkpoint, mode, trigger, sink } => {
                let checkpoint = checkpoint.map(|typed| Location::new(&typed).path.to_string()).unwrap_or_default();
                let (plan, trigger) = (SavedPlan(frames.plan_of(frame)?), streams::parse_trigger(&trigger)?);
                let query = Query { name, checkpoint, is_temporary: false, plan, mode, trigger, sink, fields: None };
                streams::start(lab, trace, query)?.into()
            }
            Self::Running {} => {
                lab.waiting.streams().filter(|it| it.is_running()).map(|it| it.run_id.clone()).collect()
            }
            Self::Describe { run_id, with_progress } => {
                json!(streams::find(lab, |it| it.run_id == run_id).map(|it| describe(&it, with_progress)))
            }
            Self::Stop { run_id } => {
                "%stream stop".clone_into(&mut trace.get().kind);
                running(lab, &run_id).into_iter().for_each(|stream| streams::end(lab, stream, Status::Stopped));
                Value::Null
            }
            Self::Due { until } => json!(streams::first_due(lab, until, true).map(|it| it.run_id)),
            Self::Take { run_id } => match running(lab, &run_id).and_then(|stream| batch::take(lab, trace, stream)) {
                Some((batch, rows)) => json!([batch, frames.add(lab, trace, Operation::Rows(rows), &[])?]),
                None => Value::Null,
            },
            Self::Finish { run_id, error } => {
                match (running(lab, &run_id), error) {
                    (Some(stream), Some(error)) => streams::end(lab, stream, Status::Failed(error)),
                    (Some(stream), None) => batch::finish(lab, stream),
                    (None, _) => {}
                }
                Value::Null
            }
        })
    }
}

fn describe(stream: &Stream, with_progress: bool) -> Value {
    let sources = stream.query.sources().into_iter().map(|(_, it)| json!({"format": it.format, "path": it.path}));
    json!({
        "id": stream.id,
        "name": stream.query.name,
        "is_running": stream.is_running(),
        "error": if let Status::Failed(error) = &stream.status { Some(error) } else { None },
        "due": stream.due,
        "is_endless": streams::is_endless(stream),
        "sources": sources.collect::<Value>(),
        "sink": stream.query.sink,
        "progress": with_progress.then_some(&stream.progress),
    })
}
