//! Verify, which plays the draft as `deltalab check` does, and the list of what is wrong with it.

use leptos::prelude::*;

use super::{manuscript::Manuscript, task::Task};
use crate::{
    lesson::Problem,
    messages::{Answer, Request},
    ui::errand::Errand,
    words,
};

#[component]
pub fn VerifyButton(manuscript: Manuscript) -> impl IntoView {
    let task = Task::idle();
    let press = move |_| {
        if task.is_running() {
            return task.stop();
        }
        let text = manuscript.text.get();
        manuscript.verified.set(None);
        manuscript.failure.set(None);
        task.run(async move {
            match Errand::begin().ask(Request::Check(text.clone())).await {
                Ok(Answer::Checked(problems)) => manuscript.verified.set(Some((text, problems))),
                other => manuscript.failure.set(other.err()),
            }
        });
    };
    view! {
        <button class="primary" on:click=press>
            {move || if task.is_running() { "Verifying… Stop" } else { "Verify" }}
        </button>
    }
}

#[component]
pub fn Findings(manuscript: Manuscript) -> impl IntoView {
    let problems = Memo::new(move |_| manuscript.problems());
    let verdict = move || {
        Some(match manuscript.verdict()?.len() {
            0 => "✓ Verified: each step starts unsolved, and its solution solves it.".to_owned(),
            found => format!("Verify found {}.", words::count(found, "problem")),
        })
    };
    let item = move |Problem { line, message }| {
        view! {
            <li>
                <button class="quiet" on:click=move |_| manuscript.sought.set(Some(line))>"Line " {line}</button>
                <span>{message}</span>
            </li>
        }
    };
    view! {
        <p class="verdict" class:good-text=move || problems.with(Vec::is_empty) role="status" aria-label="Verdict">
            {verdict}
        </p>
        <Show when=move || !problems.with(Vec::is_empty)>
            <ul class="card bad problems" aria-label="Problems">
                {move || problems.get().into_iter().map(item).collect_view()}
            </ul>
        </Show>
    }
}

/// Beside each way to hand the lesson out.
#[component]
pub fn Unverified(manuscript: Manuscript) -> impl IntoView {
    move || {
        let text = match manuscript.verdict() {
            Some(problems) if problems.is_empty() => return None,
            Some(_) => "Verify found problems, so learners may not be able to finish this lesson.",
            None => "This text has not been verified. Press Verify before you hand it out.",
        };
        Some(view! { <p class="note">{text}</p> })
    }
}
