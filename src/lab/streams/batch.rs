//! One batch of a stream, from its `offsets` file to its `commits` file.

use arrow::array::RecordBatch;

use super::{end, inputs, next_due, put, sinks};
use crate::{
    Error, Result,
    error::ErrorKind,
    lab::{
        query::Resolver,
        sources::streams::{Reach, checkpoint::Checkpoint},
        state::{
            SharedTrace, State, check_limits,
            streams::{Planned, Progress, Query, Sink, Status, Stream, Trigger},
        },
    },
    sql::{
        Settled,
        frame::LocalRows,
        micro_batch::{MicroBatch, SharedBatch},
    },
};

/// As many as Spark's `recentProgress` has.
const PROGRESS_KEPT: usize = 100;

/// Binds the query over no rows. It gives the result's columns, and what the query turned out to need.
pub fn rehearse(lab: &State, query: &Query) -> Result<(Settled, MicroBatch)> {
    let batch = SharedBatch::new(MicroBatch { mode: query.mode, ..MicroBatch::default() });
    let columns = Resolver::new(lab, &SharedTrace::default()).in_batch(&batch).session().check_frame(&query.plan.0)?;
    Ok((columns, std::mem::take(&mut *batch.get())))
}

/// Whether the watermark has moved since the last batch, so that one with no rows is worth taking.
pub fn has_state_to_close(stream: &Stream) -> bool {
    let has_moved = stream.place.next_watermark > stream.place.done.watermark;
    has_moved && stream.closes_state && stream.batches > 0
}

/// Takes the stream's next batch, if it has one. If its sink is a function, this gives the batch's number and rows, and
/// the caller then calls [`finish`].
pub fn take(lab: &mut State, trace: &SharedTrace, mut stream: Stream) -> Option<(u64, LocalRows)> {
    let own = SharedTrace::default();
    own.get().python_calls = trace.get().python_calls.clone();
    let result = run(lab, &own, &mut stream);
    own.get().notes.drain(..).for_each(|note| trace.note(note));
    match result {
        Ok(Some(rows)) if stream.query.sink == Sink::Function => {
            let batch = stream.place.batch;
            put(lab, Stream { due: None, ..stream });
            return Some((batch, rows));
        }
        Ok(Some(_)) => finish(lab, stream),
        Ok(None) if matches!(stream.query.trigger, Trigger::Every(_)) => put(lab, Stream { due: None, ..stream }),
        Ok(None) => end(lab, stream, Status::Stopped),
        Err(error) => end(lab, stream, Status::Failed(Error { span: None, ..error })),
    }
    None
}

fn run(lab: &mut State, trace: &SharedTrace, stream: &mut Stream) -> Result<Option<LocalRows>> {
    let Some(planned) = stream.place.pending.clone().map_or_else(|| plan(lab, stream), |it| Ok(Some(it)))? else {
        return Ok(None);
    };
    stream.not_before = stream.due.unwrap_or(lab.env.now);
    let (batch, from) = (stream.place.batch, stream.place.done.offsets.clone());
    let mut progress = Progress { batch, at: lab.env.now, from, to: planned, ..Progress::default() };
    let (result, failure) = match (query(lab, trace, stream, &mut progress), &stream.query.sink) {
        (Ok(result), _) => (result, None),
        // The function meets this only when it reads its rows.
        (Err(error), Sink::Function) if error.kind() == ErrorKind::FilesGone && !stream.keeps_state => {
            (rehearse(lab, &stream.query)?.0, Some(error))
        }
        (Err(error), Sink::Delta(_)) if error.kind() == ErrorKind::FilesGone && !stream.keeps_state => {
            let message = format!("Batch {batch} could not be written. [{}] {}", error.class, error.message);
            return Err(Error { class: "TASK_WRITE_FAILED".to_owned(), message, ..error });
        }
        (Err(error), _) => return Err(error),
    };
    let rows = LocalRows { failure, ..LocalRows::of(&result)? };
    progress.rows_written = rows.rows.num_rows() as u64;
    let mut written = lab.clone();
    sinks::write(&mut written, trace, stream, &result)?;
    check_limits(&written.env.store)?;
    (*lab, stream.place.in_flight) = (written, Some(progress));
    Ok(Some(rows))
}

fn plan(lab: &mut State, stream: &mut Stream) -> Result<Option<Planned>> {
    let mut has_work = has_state_to_close(stream);
    let (query, place) = (&stream.query, &mut stream.place);
    let is_bounded = query.trigger == Trigger::AvailableNow;
    let at = if is_bounded { stream.started } else { stream.due.unwrap_or(lab.env.now) };
    let reach = Reach { is_limited: query.trigger != Trigger::Once, at, is_bounded };
    let (inputs, mut offsets) = (inputs(query), Vec::new());
    let next =
        |((_, input), opened): (&(_, super::Input), _)| input.next(lab, opened, place.done.offset(input.number), reach);
    let ends = inputs.iter().zip(&place.opened).map(next).collect::<Result<Vec<_>>>()?;
    for (((_, input), opened), next) in inputs.into_iter().zip(&mut place.opened).zip(ends) {
        has_work |= next.is_some();
        next.iter().try_for_each(|next| input.take(&mut lab.env, opened, next))?;
        offsets.push(next.map(|next| next.offset).or_else(|| place.done.offset(input.number).cloned()));
    }
    let planned = Planned { watermark: place.next_watermark, offsets };
    has_work
        .then(|| Checkpoint(&query.checkpoint).plan(&mut lab.env, place.batch, &planned).map(|()| planned))
        .transpose()
}

fn query(lab: &mut State, trace: &SharedTrace, stream: &mut Stream, progress: &mut Progress) -> Result<Settled> {
    let Stream { query, place, .. } = stream;
    let checkpoint = Checkpoint(&query.checkpoint);
    let mut batch = MicroBatch {
        mode: query.mode,
        salt: lab.env.ids.seed(),
        late_until: place.done.watermark,
        watermark: progress.to.watermark,
        old_state: checkpoint.state_before(&lab.env.store, place.batch)?,
        ..MicroBatch::default()
    };
    if stream.keeps_state && place.batch > 0 && batch.old_state.is_empty() {
        return Err(checkpoint.damaged("lacks the state that this query needs"));
    }
    for ((id, input), opened) in inputs(query).into_iter().zip(&place.opened) {
        let rows = input.read(lab, trace, opened, place.done.offset(input.number), progress.to.offset(input.number))?;
        progress.rows_read.push(rows.as_ref().map_or(0, RecordBatch::num_rows) as u64);
        batch.new_rows.extend(rows.map(|rows| (id, rows)));
    }
    let batch = SharedBatch::new(batch);
    let result = Resolver::new(lab, trace).in_batch(&batch).session().run_frame(&query.plan.0)?;
    let batch = batch.get();
    checkpoint.keep_state(&mut lab.env, place.batch, &batch.new_state)?;
    for (frame, proposed) in &batch.proposed_watermarks {
        let known = place.proposed_watermarks.entry(*frame).or_default();
        *known = *proposed.max(known);
    }
    // The slowest source decides.
    place.next_watermark = place.proposed_watermarks.values().min().map_or(0, |it| *it).max(place.next_watermark);
    Ok(result)
}

/// The sink has the batch, and the checkpoint is to say so.
pub fn finish(lab: &mut State, mut stream: Stream) {
    let Some(progress) = stream.place.in_flight.take() else { return };
    let committed = match stream.crashes {
        true => Err(crash(progress.batch)),
        false => Checkpoint(&stream.query.checkpoint).commit(&mut lab.env, progress.batch, stream.place.next_watermark),
    };
    if let Err(error) = committed {
        return end(lab, stream, Status::Failed(error));
    }
    (stream.place.batch, stream.place.done, stream.place.pending) = (progress.batch + 1, progress.to.clone(), None);
    (stream.batches, stream.rows_read) =
        (stream.batches + 1, stream.rows_read + progress.rows_read.iter().sum::<u64>());
    // A function may have taken some of the lab's time.
    stream.not_before += lab.env.now - progress.at + i64::from(matches!(stream.query.trigger, Trigger::Every(1..)));
    stream.progress.push_back(progress);
    if stream.progress.len() > PROGRESS_KEPT {
        stream.progress.pop_front();
    }
    match stream.query.trigger {
        Trigger::Once => end(lab, stream, Status::Stopped),
        _ => put(lab, Stream { due: next_due(lab, &stream, stream.not_before.min(lab.env.now)), ..stream }),
    }
}

fn crash(batch: u64) -> Error {
    let message = format!("The stream crashed after its sink took batch {batch}, and before its checkpoint said so.");
    Error::new("LAB_STREAM_CRASHED", message)
        .help("Start it again. It runs that batch once more, and a Delta sink skips it.")
}
