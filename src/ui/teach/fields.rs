//! Controls that several of the tools use.

use leptos::{ev::Event, prelude::*, task::spawn_local};

use crate::{
    Error, Result,
    ui::{
        transfer::{self, Picked},
        widgets::ErrorText,
    },
};

#[component]
pub fn Failure(#[prop(into)] failure: Signal<Option<Error>>) -> impl IntoView {
    move || failure.get().map(|error| view! { <div class="card bad" role="alert"><ErrorText error /></div> })
}

#[component]
pub fn FileButton(label: &'static str, receive: impl Fn(Picked) + 'static) -> impl IntoView {
    let chosen = move |event: Event| receive(transfer::take_chosen(&event_target(&event)));
    view! { <label class="button">{label} <input class="unseen" type="file" multiple on:change=chosen /></label> }
}

#[component]
pub fn Tick(label: &'static str, #[prop(into)] is_on: Signal<bool>, set: impl Fn(bool) + 'static) -> impl IntoView {
    view! {
        <label class="tick">
            <input type="checkbox" prop:checked=is_on on:change=move |event| set(event_target_checked(&event)) />
            {label}
        </label>
    }
}

/// Text to copy, or why there is none.
#[component]
pub fn Copyable(label: &'static str, text: Memo<Result<String>>) -> impl IntoView {
    let news = RwSignal::new("");
    Effect::watch(move || text.track(), move |_, _, _| news.set(""), false);
    let value = move || text.get().unwrap_or_default();
    let copy = move |_| {
        let text = value();
        spawn_local(async move {
            let is_copied = transfer::copy_text(&text).await.is_ok();
            news.try_set(if is_copied { "Copied." } else { "The browser refused. Copy it from the field." });
        });
    };
    view! {
        <Show when=move || text.with(Result::is_ok)>
            <div class="copyable">
                <label class="entry">{label} <input class="link" readonly prop:value=value /></label>
                <button on:click=copy>"Copy" <span class="unseen">": " {label}</span></button>
                <span class="muted" role="status">{news}</span>
            </div>
        </Show>
        <Failure failure=Signal::derive(move || text.get().err()) />
    }
}

/// Links that are made on `make serve` lead nowhere for anyone else.
#[component]
pub fn LocalWarning() -> impl IntoView {
    let is_local = location().hostname().is_ok_and(|name| ["localhost", "127.0.0.1", "[::1]"].contains(&name.as_str()));
    let text = "This copy of Delta Lab is on your own computer, so its links work only here. For a class, make them \
                on a published copy, or use a SCORM package.";
    is_local.then(|| view! { <p class="note">{text}</p> })
}
