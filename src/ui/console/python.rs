//! What the console shows for Python: the choice of language, its download, and a cell's output.

use leptos::{prelude::*, task::spawn_local};
use wasm_bindgen::prelude::*;

use crate::{
    ui::{bridge, session::Session},
    view::CellOutput,
};

#[component]
pub fn Languages(session: Session) -> impl IntoView {
    let is_python = session.draft.is_python;
    let lifetime = if session.is_lessons() { "from one run to the next." } else { "until Stop, Undo or a reload." };
    let choice = move |label: &'static str, python: bool| {
        view! {
            <button aria-pressed=move || (is_python.get() == python).to_string() on:click=move |_| is_python.set(python)>
                {label}
            </button>
        }
    };
    view! {
        <div class="languages" role="group" aria-label="Language">
            {choice("SQL", false)}
            {choice("Python", true)}
            <Show when=move || is_python.get()>
                <span class="muted">"Variables last " {lifetime}</span>
            </Show>
        </div>
    }
}

#[component]
pub fn PythonProgress() -> impl IntoView {
    let fraction = RwSignal::new(None);
    let listener = Closure::<dyn Fn(Option<f64>)>::new(move |now| _ = fraction.try_set(now));
    bridge::watch_python(listener.into_js_value().unchecked_ref());
    let label =
        move || if fraction.get() < Some(1.0) { "Downloading Python, just this once…" } else { "Starting Python…" };
    view! {
        <Show when=move || fraction.get().is_some()>
            <label class="python-progress muted">{label} <progress value=move || fraction.get()></progress></label>
        </Show>
    }
}

/// What a cell printed, and then the lines that led to its error.
#[component]
pub fn Printed(cell: CellOutput) -> impl IntoView {
    let block = |text: String, label: &'static str| {
        (!text.is_empty())
            .then(|| view! { <pre class="printed" role="group" aria-label=label tabindex="0">{text}</pre> })
    };
    view! { {block(cell.printed, "Output")} {block(cell.traceback, "Traceback")} }
}

#[derive(Clone, PartialEq)]
enum Offer {
    Open,
    Loading,
    Loaded,
    Failed(String),
}

/// Nothing is asked of the package index until the button is pressed.
#[component]
pub fn PackageOffer(package: String) -> impl IntoView {
    let Some(index) = bridge::package_index() else {
        let text = format!(
            "{package} is too large to come with the lab, and this site names no package index to load it from. \
             arro3 is here, and write_deltalake takes its tables."
        );
        return view! { <p class="note">{text}</p> }.into_any();
    };
    let offer = RwSignal::new(Offer::Open);
    let (label, name) = (format!("Load {package}"), StoredValue::new(package));
    let load = move |_| {
        if matches!(offer.get_untracked(), Offer::Open | Offer::Failed(_)) {
            offer.set(Offer::Loading);
            let package = name.get_value();
            spawn_local(async move {
                let loaded = bridge::load_package(&package).await;
                offer
                    .try_set(loaded.map_or_else(|thrown| Offer::Failed(bridge::describe(&thrown)), |()| Offer::Loaded));
            });
        }
    };
    let text = move || match (offer.get(), name.get_value()) {
        (Offer::Open, package) => {
            format!("{package} is too large to come with the lab. It can be downloaded from {index}, if you agree.")
        }
        (Offer::Loading, package) => format!("Downloading {package}…"),
        (Offer::Loaded, package) => format!("{package} is ready. Run your code again."),
        (Offer::Failed(why), package) => format!("{package} could not be loaded from {index}. {why}"),
    };
    view! {
        <div class="callout">
            <p>{text}</p>
            <button aria-disabled=move || matches!(offer.get(), Offer::Loading | Offer::Loaded).to_string() on:click=load>
                {label}
            </button>
        </div>
    }
    .into_any()
}
