//! The page's end of one worker: requests are answered in order, and a worker that ends is replaced.

use std::{
    cell::{Cell, OnceCell, RefCell},
    rc::Rc,
};

use futures::{
    StreamExt, TryFutureExt,
    channel::{mpsc, oneshot},
};
use js_sys::Uint8Array;
use leptos::{prelude::*, task::spawn_local};
use wasm_bindgen::{JsCast, closure::Closure};
use wasm_bindgen_futures::JsFuture;

use super::{
    bridge::{self, EngineWorker},
    saving::Kept,
};
use crate::{
    Error, Result,
    messages::{Answer, Reply, Request, decode, encode},
};

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Status {
    #[default]
    Starting,
    Ready,
    Unavailable(String),
}

/// A worker has ended without being told to.
pub struct Death {
    /// `None` if it was at work for the user, who sees that request fail.
    pub unreported: Option<Error>,
    /// Whether the last worker died too, and the user has asked for nothing since. Restarting could go on for ever.
    pub is_repeat: bool,
}

/// More looks than this wait in the queue, from which a stale one can still be withdrawn.
const MAX_LOOKS_POSTED: usize = 6;

type Job = (Request, oneshot::Sender<Result<Answer>>);

/// Dropping it ends the worker.
pub struct Engine {
    queue: mpsc::UnboundedSender<Job>,
    line: Rc<Line>,
}

/// What an engine shares with its dispatcher.
#[derive(Default)]
struct Line {
    worker: RefCell<Option<EngineWorker>>,
    /// The job that the worker has from the queue.
    state: Cell<WorkerState>,
    unfinished_jobs: Cell<usize>,
    has_died_unprompted: Cell<bool>,
    on_death: OnceCell<Box<dyn Fn(Death)>>,
    undoable: RwSignal<Option<String>>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum WorkerState {
    #[default]
    Free,
    ForPage,
    ForUser,
}

impl Line {
    fn worker(&self) -> Option<EngineWorker> {
        self.worker.borrow().clone()
    }

    fn abandon_worker(&self) {
        self.worker.take().iter().for_each(EngineWorker::terminate);
        self.undoable.try_set(None);
    }

    fn note_death(&self, why: &str) {
        self.abandon_worker();
        let unreported = (self.state.get() != WorkerState::ForUser).then(|| stopped(why));
        let death = Death { unreported, is_repeat: self.has_died_unprompted.replace(true) };
        if let Some(listener) = self.on_death.get() {
            listener(death);
        }
    }

    /// Posts the request at once.
    fn exchange(
        self: Rc<Self>,
        worker: &EngineWorker,
        request: &Request,
    ) -> impl Future<Output = Result<Reply>> + use<> {
        let posted = encode(request).map(|bytes| JsFuture::from(worker.send(bytes)));
        let reply = async move {
            let bytes = posted?.await.map_err(|thrown| stopped(&bridge::describe(&thrown)))?;
            decode(&Uint8Array::from(bytes).to_vec())
        };
        reply.inspect_err(move |_| self.abandon_worker())
    }
}

impl Engine {
    /// No worker starts until the first request.
    pub fn new(status: RwSignal<Status>, undoable: RwSignal<Option<String>>, kept: Kept) -> Self {
        let (queue, jobs) = mpsc::unbounded();
        let line = Rc::new(Line { undoable, ..Line::default() });
        spawn_local(Dispatcher { line: Rc::clone(&line), kept, status }.serve(jobs));
        Self { queue, line }
    }

    pub fn watch_deaths(&self, listener: impl Fn(Death) + 'static) {
        self.line.on_death.set(Box::new(listener)).ok();
    }

    /// Queues the request at once. Dropping the receiver withdraws it, unless it has been sent.
    pub fn ask(&self, request: Request) -> oneshot::Receiver<Result<Answer>> {
        let (answer, receiver) = oneshot::channel();
        let is_free = |worker: &EngineWorker| {
            self.line.unfinished_jobs.get() == 0 && worker.count_unanswered() < MAX_LOOKS_POSTED
        };
        // A look changes nothing, so the next need not wait for its answer. The worker then works while the page draws.
        if request.is_look()
            && let Some(worker) = self.line.worker().filter(is_free)
        {
            let reply = self.line.clone().exchange(&worker, &request);
            spawn_local(async move { answer.send(reply.await.and_then(|reply| reply.answer)).unwrap_or_default() });
        } else {
            self.line.unfinished_jobs.update(|count| count + 1);
            self.queue.unbounded_send((request, answer)).ok();
        }
        receiver
    }

    /// Ends whatever the worker is doing. The next request finds the lab as the last finished one left it.
    pub fn interrupt(&self) {
        let is_at_work =
            |worker: &EngineWorker| self.line.state.get() != WorkerState::Free || worker.count_unanswered() > 0;
        if self.line.worker().as_ref().is_some_and(is_at_work) {
            self.line.abandon_worker();
        }
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.queue.close_channel();
        self.interrupt();
    }
}

struct Dispatcher {
    line: Rc<Line>,
    kept: Kept,
    status: RwSignal<Status>,
}

impl Dispatcher {
    async fn serve(self, mut jobs: mpsc::UnboundedReceiver<Job>) {
        while let Some((request, answer)) = jobs.next().await {
            if self.status.is_disposed() {
                break;
            }
            let outcome = match self.worker().await {
                Ok(_) if answer.is_canceled() || self.status.is_disposed() => None,
                Ok(worker) => Some(self.deliver(worker, &request).await),
                Err(error) => Some(Err(error)),
            };
            self.line.unfinished_jobs.update(|count| count - 1);
            if let Some(outcome) = outcome {
                answer.send(outcome).ok();
            }
        }
        self.line.abandon_worker();
    }

    async fn worker(&self) -> Result<EngineWorker> {
        if let Some(worker) = self.line.worker() {
            return Ok(worker);
        }
        // A second try would give a lab that had missed its setup.
        let started = match self.status.get_untracked() {
            Status::Unavailable(why) => Err(why),
            _ => self.start().await,
        };
        self.line.worker.replace(started.clone().ok());
        self.status.try_set(started.as_ref().map_or_else(|why| Status::Unavailable(why.clone()), |_| Status::Ready));
        started.map_err(|why| Error::new("LAB_ENGINE_UNAVAILABLE", format!("The engine did not start. {why}")))
    }

    async fn start(&self) -> Result<EngineWorker, String> {
        bridge::when_wanted().await;
        let worker = bridge::start_worker().await.map_err(|thrown| bridge::describe(&thrown))?;
        self.kept.load().await;
        let saved = self.kept.journal().saved();
        if let Err(error) = self.line.clone().exchange(&worker, &Request::Restore(saved)).await.and_then(|it| it.answer)
        {
            worker.terminate();
            return Err(format!("{} To start afresh, discard this lab under My work.", error.message));
        }
        let line = Rc::downgrade(&self.line);
        let on_death =
            Closure::once_into_js(move |why: String| line.upgrade().iter().for_each(|it| it.note_death(&why)));
        worker.watch_death(on_death.unchecked_ref());
        Ok(worker)
    }

    async fn deliver(&self, worker: EngineWorker, request: &Request) -> Result<Answer> {
        if request.is_unprompted() {
            self.line.state.set(WorkerState::ForPage);
        } else {
            self.line.state.set(WorkerState::ForUser);
            self.line.has_died_unprompted.set(false);
        }
        let reply = self.have_answered(worker, request).await;
        self.line.state.set(WorkerState::Free);
        let reply = reply?;
        if let Some(changes) = reply.changes {
            self.kept.record(changes).await;
        }
        self.line.undoable.try_set(reply.undoable);
        reply.answer
    }

    async fn have_answered(&self, worker: EngineWorker, request: &Request) -> Result<Reply> {
        if request.needs_python()
            && let Err(thrown) = worker.load_python().await
        {
            let message = format!("Python did not start. {}", bridge::describe(&thrown));
            return Err(Error::new("LAB_PYTHON_UNAVAILABLE", message).help("Press Run to try again."));
        }
        self.line.clone().exchange(&worker, request).await
    }
}

fn stopped(why: &str) -> Error {
    Error::new("LAB_ENGINE_STOPPED", format!("The engine stopped: {why}"))
        .help("A new one takes over, with the lab as the last finished statement left it. Undo starts from there.")
}
