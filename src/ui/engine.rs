//! The page's end of one worker: requests go one at a time and in order, and a worker that ends is replaced.

use std::{cell::RefCell, rc::Rc};

use futures::{
    StreamExt,
    channel::{mpsc, oneshot},
};
use leptos::{prelude::*, task::spawn_local};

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

type Job = (Request, oneshot::Sender<Result<Answer>>);

/// Dropping it ends the worker.
pub struct Engine {
    queue: mpsc::UnboundedSender<Job>,
    /// The worker, while it is busy with a request.
    busy: Rc<RefCell<Option<EngineWorker>>>,
}

impl Engine {
    /// No worker starts until the first request.
    pub fn new(status: RwSignal<Status>, undoable: RwSignal<Option<String>>, kept: Kept) -> Self {
        let (queue, jobs) = mpsc::unbounded();
        let busy = Rc::default();
        let courier = Courier { idle: None, busy: Rc::clone(&busy), kept, status, undoable };
        spawn_local(courier.serve(jobs));
        Self { queue, busy }
    }

    /// Queues the request at once. Dropping the receiver withdraws it, unless it has been sent.
    pub fn ask(&self, request: Request) -> oneshot::Receiver<Result<Answer>> {
        let (answer, receiver) = oneshot::channel();
        self.queue.unbounded_send((request, answer)).ok();
        receiver
    }

    /// Ends whatever the worker is doing. The next request finds the lab as the last finished one left it.
    pub fn interrupt(&self) {
        self.busy.borrow().iter().for_each(EngineWorker::terminate);
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.queue.close_channel();
        self.interrupt();
    }
}

struct Courier {
    idle: Option<EngineWorker>,
    busy: Rc<RefCell<Option<EngineWorker>>>,
    kept: Kept,
    status: RwSignal<Status>,
    undoable: RwSignal<Option<String>>,
}

impl Courier {
    async fn serve(mut self, mut jobs: mpsc::UnboundedReceiver<Job>) {
        while let Some((request, answer)) = jobs.next().await {
            if self.status.is_disposed() {
                break;
            }
            let outcome = match self.worker().await {
                Ok(worker) if answer.is_canceled() || self.status.is_disposed() => {
                    self.idle = Some(worker);
                    continue;
                }
                Ok(worker) => self.deliver(worker, &request).await,
                Err(error) => Err(error),
            };
            answer.send(outcome).ok();
        }
        self.idle.iter().for_each(EngineWorker::terminate);
    }

    async fn worker(&mut self) -> Result<EngineWorker> {
        if let Some(worker) = self.idle.take() {
            return Ok(worker);
        }
        // A second try would give a lab that had missed its setup.
        let started = match self.status.get_untracked() {
            Status::Unavailable(why) => Err(why),
            _ => self.start().await,
        };
        self.status.try_set(started.as_ref().map_or_else(|why| Status::Unavailable(why.clone()), |_| Status::Ready));
        started.map_err(|why| Error::new("LAB_ENGINE_UNAVAILABLE", format!("The engine did not start. {why}")))
    }

    async fn start(&self) -> Result<EngineWorker, String> {
        bridge::when_wanted().await;
        let worker = bridge::start_worker().await.map_err(|thrown| bridge::describe(&thrown))?;
        self.kept.load().await;
        let saved = self.kept.journal().saved();
        if let Err(error) = exchange(&worker, &Request::Restore(saved)).await.and_then(|it| it.answer) {
            worker.terminate();
            return Err(format!("{} To start afresh, discard this lab under My work.", error.message));
        }
        Ok(worker)
    }

    async fn deliver(&mut self, worker: EngineWorker, request: &Request) -> Result<Answer> {
        self.busy.replace(Some(worker.clone()));
        if request.needs_python()
            && let Err(thrown) = worker.load_python().await
        {
            self.busy.take();
            match worker.has_ended() {
                true => drop(self.undoable.try_set(None)),
                false => self.idle = Some(worker),
            }
            let message = format!("Python did not start. {}", bridge::describe(&thrown));
            return Err(Error::new("LAB_PYTHON_UNAVAILABLE", message).help("Press Run to try again."));
        }
        let reply = exchange(&worker, request).await;
        self.busy.take();
        let reply = reply.inspect_err(|_| {
            worker.terminate();
            self.undoable.try_set(None);
        })?;
        self.idle = Some(worker);
        if let Some(changes) = reply.changes {
            self.kept.record(changes).await;
        }
        self.undoable.try_set(reply.undoable);
        reply.answer
    }
}

async fn exchange(worker: &EngineWorker, request: &Request) -> Result<Reply> {
    let reply = worker.send(encode(request)?).await.map_err(|thrown| {
        Error::new("LAB_ENGINE_STOPPED", format!("The engine stopped: {}", bridge::describe(&thrown)))
            .help("A new one takes over, with the lab as the last finished statement left it. Undo starts from there.")
    })?;
    decode(&reply.to_vec())
}
