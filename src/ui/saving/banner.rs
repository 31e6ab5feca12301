//! Says when work is not being saved, and what can be done about it.

use leptos::prelude::*;

use super::{Kept, Shelf, store::Obstacle};
use crate::{
    ui::{frame, progress::Progress, route},
    workspace::describe,
};

#[component]
pub fn Banner() -> impl IntoView {
    let (shelf, progress) = (expect_context::<Shelf>(), expect_context::<Progress>());
    let first = Memo::new(move |_| shelf.obstacles.with(|all| all.clone().into_iter().next()));
    let retry = move |_| shelf.held.with_value(|held| held.values().for_each(Kept::save));
    move || {
        let lasts = "What you do now lasts only while this tab is open.";
        let (why, remedy) = match first.get() {
            Some((name, Obstacle::OtherTab)) => (
                format!("Another tab has changed {} since this one opened it.", describe(&name, None)),
                view! { <Choice shelf name /> }.into_any(),
            ),
            Some(_) if frame::is_embedded() => {
                let text = "This browser lets the lab store nothing here, so your tables last until you leave. \
                            A score that the course records is not affected.";
                return Some(view! { <p class="banner" role="note">{text}</p> }.into_any());
            }
            Some((_, Obstacle::Full)) => (
                format!("This browser's storage is full. {lasts}"),
                view! { <button on:click=retry>"Try again"</button> }.into_any(),
            ),
            Some((_, Obstacle::Refused(cause))) => {
                (format!("This browser refused to store it ({}). {lasts}", cause.trim_end_matches('.')), ().into_any())
            }
            None if progress.is_unsaved() => {
                (format!("This browser refused to store your progress. {lasts}"), ().into_any())
            }
            None => return None,
        };
        Some(view! {
            <div class="banner actions" role="alert">
                <p><strong>"Your work is not being saved. "</strong> {why}</p>
                {remedy}
                <Show when=|| !frame::is_embedded()><a class="button" href=route::MY_WORK>"Save it to a file"</a></Show>
            </div>
        }.into_any())
    }
}

#[component]
fn Choice(shelf: Shelf, name: String) -> impl IntoView {
    let name = StoredValue::new(name);
    let keep = move |_| {
        let kept = shelf.lab(&name.read_value());
        let saved = kept.journal().saved();
        kept.replace(saved);
    };
    let give_way = move |_| {
        shelf.held.write_value().remove(&*name.read_value());
        location().reload().unwrap_or_default();
    };
    view! {
        <button on:click=keep>"Keep this tab's"</button>
        <button on:click=give_way>"Take the other tab's"</button>
    }
}
