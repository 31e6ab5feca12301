//! The page's end of one worker: requests are answered in order, and a worker that ends is replaced.

mod dispatcher;

use std::{
    cell::{Cell, OnceCell, RefCell},
    rc::Rc,
};

use futures::{
    TryFutureExt,
    channel::{mpsc, oneshot},
};
use js_sys::Uint8Array;
use leptos::{prelude::*, task::spawn_local};
use wasm_bindgen_futures::JsFuture;

use self::dispatcher::Dispatcher;
use super::{
    bridge::{self, EngineWorker},
    saving::Kept,
};
use crate::{
    Error, Result,
    messages::{Answer, Attended, Journal, Reply, Request, decode, encode},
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

/// The page's own records, each with its new text or `None` to drop it.
pub type Records = Vec<(String, Option<String>)>;

/// A request, and the records that are saved in one transaction with what it changes.
pub struct Order {
    pub request: Request,
    pub records: Box<dyn FnOnce(&Answer) -> Records>,
}

struct Job {
    /// Called when the job's turn comes, with the journal as the earlier jobs left it.
    order: Box<dyn FnOnce(&Journal) -> Order>,
    answer: oneshot::Sender<Result<Answer>>,
}

/// Dropping it ends the worker.
pub struct Engine {
    queue: mpsc::UnboundedSender<Job>,
    line: Rc<Line>,
}

/// What an engine shares with its dispatcher.
#[derive(Default)]
struct Line {
    worker: RefCell<Option<EngineWorker>>,
    /// The lesson that each new worker is told of.
    attended: OnceCell<Attended>,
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

    /// It must come before the first request.
    pub fn attend(&self, attended: Attended) {
        self.line.attended.set(attended).ok();
    }

    /// Queues the request at once. Dropping the receiver withdraws it, unless it has been sent.
    pub fn ask(&self, request: Request) -> oneshot::Receiver<Result<Answer>> {
        let is_free = |worker: &EngineWorker| {
            self.line.unfinished_jobs.get() == 0 && worker.count_unanswered() < MAX_LOOKS_POSTED
        };
        // A look changes nothing, so the next need not wait for its answer. The worker then works while the page draws.
        if request.is_look()
            && let Some(worker) = self.line.worker().filter(is_free)
        {
            let ((answer, receiver), reply) = (oneshot::channel(), self.line.clone().exchange(&worker, &request));
            spawn_local(async move { answer.send(reply.await.and_then(|reply| reply.answer)).unwrap_or_default() });
            return receiver;
        }
        self.ask_in_turn(|_| Order { request, records: Box::new(|_| Records::new()) })
    }

    /// The same, for a request that depends on what the ones before it will have done.
    pub fn ask_in_turn(&self, order: impl FnOnce(&Journal) -> Order + 'static) -> oneshot::Receiver<Result<Answer>> {
        let (answer, receiver) = oneshot::channel();
        self.line.unfinished_jobs.update(|count| count + 1);
        self.queue.unbounded_send(Job { order: Box::new(order), answer }).ok();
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

fn stopped(why: &str) -> Error {
    Error::new("LAB_ENGINE_STOPPED", format!("The engine stopped: {why}"))
        .help("A new one takes over, with the lab as the last finished statement left it.")
}
