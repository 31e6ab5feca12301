//! Whether the sandbox has anything to lose.

use leptos::prelude::*;

use super::{saving::Shelf, session::Session};
use crate::{view::Overview, workspace::SANDBOX};

/// It needs no answer from the sandbox's engine, which the planner does not start.
pub fn holds_work(sandbox: Session) -> Signal<bool> {
    let shelf = expect_context::<Shelf>();
    let has_tables =
        |it: &Overview| !(it.tables.is_empty() && it.systems.tables.is_empty() && it.systems.jobs.is_empty());
    Signal::derive(move || {
        sandbox.is_running()
            || !sandbox.transcript.entries.read().is_empty()
            || sandbox.overview.read().as_ref().is_some_and(has_tables)
            || shelf.lab(SANDBOX).journal().stored_bytes() > 0
    })
}
