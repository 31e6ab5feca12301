//! The lesson as a file, as a link that carries it, and as a link to its URL.

use leptos::prelude::*;

use super::{
    fields::{Copyable, LocalWarning},
    manuscript::Manuscript,
    verify::Unverified,
};
use crate::{
    Error, Result,
    links::address::Source,
    teaching::{confidential, slug},
    ui::{
        route::{self, Place},
        transfer::offer_download,
    },
};

impl Manuscript {
    /// The lesson as learners get it, to go in a link.
    pub fn carried(self) -> Result<Source> {
        let markdown = self.handout.with(|it| it.as_ref().ok().map(|it| it.markdown.clone()));
        markdown
            .map(Source::Carried)
            .ok_or_else(|| Error::new("LAB_INVALID_LESSON", "First fix the lesson's problems."))
    }

    pub fn carrying_link(self) -> Result<String> {
        link_to(&self.carried()?)
    }
}

fn link_to(source: &Source) -> Result<String> {
    Ok(route::page() + &route::lesson_url(&source.address()?, Place::Step(0)))
}

#[component]
pub fn Share(manuscript: Manuscript) -> impl IntoView {
    let download = move |ending: &str, text: &str| {
        offer_download(&format!("{}{ending}", slug(&manuscript.title())), text.as_bytes())
    };
    let own_copy = move || download(".md", &confidential::removed_from(&manuscript.text.get()));
    let exam = move || manuscript.handout.get().ok().filter(|it| it.lesson.is_exam());
    let learners_copy = move |_| exam().iter().for_each(|exam| download("-learners.md", &exam.markdown));
    let pointing = Memo::new(move |_| link_to(&Source::remote(&manuscript.url.get())?));
    view! {
        <Unverified manuscript />
        <h2 class="eyebrow">"As a file"</h2>
        <div class="actions">
            <button on:click=move |_| own_copy()>"Download the lesson"</button>
            <Show when=move || exam().is_some()>
                <button on:click=learners_copy>"Download it without solutions"</button>
            </Show>
        </div>
        <p class="muted">
            "Keep a copy: drafts are only in this browser, and receipts are graded against your own lesson."
        </p>
        <h2 class="eyebrow">"As a link"</h2>
        <LocalWarning />
        <Copyable label="Link that carries the lesson" text=Memo::new(move |_| manuscript.carrying_link()) />
        <p class="muted">
            "It needs no hosting. Any change to the lesson makes a new link, with no progress on it. "
            {move || exam().map(|_| "It has no solutions in it.")}
        </p>
        <h2 class="eyebrow">"From your own site"</h2>
        <UrlField manuscript />
        <Show when=move || !manuscript.url.read().trim().is_empty()>
            <Copyable label="Link to that URL" text=pointing />
        </Show>
        <p class="muted">
            "You can then correct the file, and learners keep their link and their progress. The site must let others \
             read the file, with " <code>"Access-Control-Allow-Origin: *"</code> ". "
            {move || exam().map(|_| "Put the copy without solutions there.")}
        </p>
    }
}

#[component]
pub fn UrlField(manuscript: Manuscript) -> impl IntoView {
    view! {
        <label class="entry">
            "URL of the lesson's file, if you have put it on a site"
            <input
                type="url"
                placeholder="https://example.edu/week-4.md"
                prop:value=manuscript.url
                on:change=move |event| manuscript.url.set(event_target_value(&event))
            />
        </label>
    }
}
