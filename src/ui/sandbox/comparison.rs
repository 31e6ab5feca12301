//! The button that runs the editor's script under both rulebooks.

use leptos::prelude::*;

use crate::{
    messages::{Answer, Request},
    samples,
    ui::session::{Event, Session, for_spark, put_in_editor},
};

#[component]
pub fn CompareButton(session: Session) -> impl IntoView {
    let compare = move |_| {
        if session.draft.pieces().is_empty() {
            let typed = session.draft.text.get();
            let gap = if typed.is_empty() { "" } else { "\n" };
            put_in_editor(session.draft, &format!("{typed}{gap}{}", for_spark(session, samples::RULEBOOKS_PART)));
        }
        let pieces = session.draft.pieces();
        session.perform(async move {
            match session.ask(Request::Compare(pieces)).await {
                Ok(Answer::Compared(steps)) => session.transcript.add(Event::Compared(steps)),
                Ok(_) => {}
                Err(error) => session.transcript.add(Event::Failed(error)),
            }
        });
    };
    view! {
        <h2 class="eyebrow">"Old rules, new rules"</h2>
        <p class="muted">"Try the editor's script, or an example if it is empty, on two copies of this lab."</p>
        <div class="actions">
            <button aria-disabled=move || session.is_running().to_string() on:click=compare>
                "Compare both rulebooks"
            </button>
        </div>
    }
}
