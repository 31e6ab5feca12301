//! The button that empties the sandbox.

use leptos::prelude::*;

use crate::ui::{confirm::Confirm, sandbox_work::holds_work, session::Session};

#[component]
pub fn EmptyButton(session: Session, label: &'static str, #[prop(into)] on_confirm: Callback<()>) -> impl IntoView {
    view! {
        <div class="actions">
            <Confirm
                label
                question="This deletes the sandbox's tables, files and results, and Undo cannot bring them back. \
                          To keep them, go to My work and save a file."
                yes="Delete them"
                ask_if=holds_work(session)
                on_confirm
            />
        </div>
    }
}
