//! A browser may delete what a site has saved. This asks it not to, and tells the user if it makes no promise.

use leptos::{prelude::*, task::spawn_local};
use wasm_bindgen::prelude::*;

use crate::ui::route;

#[wasm_bindgen(raw_module = "./store.js")]
extern "C" {
    #[wasm_bindgen(js_name = clearsUnusedSites)]
    fn clears_unused_sites() -> bool;

    #[wasm_bindgen(js_name = requestPersistence)]
    async fn request_persistence(may_prompt: bool) -> JsValue;
}

const SEVEN_DAYS: &str = "This browser may delete your saved work if you do not use the lab for seven days.";

#[derive(Clone, Copy, Default)]
pub(crate) struct Persistence {
    /// `None` until the browser has answered.
    is_granted: RwSignal<Option<bool>>,
    is_warning_closed: RwSignal<bool>,
}

impl Persistence {
    /// Asks the browser, unless that would interrupt the user.
    pub(crate) fn request() -> Self {
        let this = Self::default();
        spawn_local(async move { this.is_granted.set(Some(request_persistence(false).await.is_truthy())) });
        this
    }
}

/// Shows where work is at risk within days. It stays off a lesson's steps, to keep those simple.
#[component]
pub(crate) fn LossWarning() -> impl IntoView {
    let Persistence { is_granted, is_warning_closed } = expect_context();
    move || {
        let is_due = clears_unused_sites() && is_granted.get() == Some(false) && !is_warning_closed.get();
        is_due.then(|| {
            view! {
                <div class="banner actions" role="note">
                    <p>{SEVEN_DAYS}</p>
                    <a class="button" href=route::MY_WORK>"Save it to a file"</a>
                    <button on:click=move |_| is_warning_closed.set(true)>"Not now"</button>
                </div>
            }
        })
    }
}

#[component]
pub fn PersistenceStatus() -> impl IntoView {
    let Persistence { is_granted, .. } = expect_context();
    let was_refused = RwSignal::new(false);
    let ask = move |_| {
        spawn_local(async move {
            is_granted.set(Some(request_persistence(true).await.is_truthy()));
            was_refused.try_set(true);
        });
    };
    let status = move || match is_granted.get() {
        None => String::new(),
        Some(true) => "This browser has agreed to keep your work until you clear its data.".to_owned(),
        Some(false) => {
            let answer = if was_refused.get() { "The browser did not agree. " } else { "" };
            let risk = match clears_unused_sites() {
                true => SEVEN_DAYS,
                false => "This browser may delete your saved work if the disk is nearly full.",
            };
            format!("{answer}{risk} A file is safe from that.")
        }
    };
    view! {
        <h2>"How long it is kept"</h2>
        <p aria-live="polite">{status}</p>
        <Show when=move || is_granted.get() == Some(false)>
            <div class="actions"><button on:click=ask>"Ask the browser to keep it"</button></div>
        </Show>
    }
}
