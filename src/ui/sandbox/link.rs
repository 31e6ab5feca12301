//! What the sandbox does with a link that carries a script: it fills the editor, and runs nothing.

use leptos::{ev, prelude::*};

use crate::{
    links::script::read,
    ui::{
        session::{Session, put_in_editor},
        widgets::ErrorText,
    },
};

#[component]
pub fn LinkNotice(session: Session) -> impl IntoView {
    let carried = RwSignal::new(None);
    let follow = move || {
        let link = read(&location().hash().unwrap_or_default());
        if let Some(Ok(script)) = &link
            && session.draft.text.with_untracked(|text| text.trim().is_empty())
        {
            put_in_editor(session.draft, script);
        }
        carried.set(link);
    };
    follow();
    let listener = window_event_listener(ev::hashchange, move |_| follow());
    on_cleanup(move || listener.remove());

    let notice = move |script: String| {
        let script = StoredValue::new(script);
        let is_elsewhere = move || session.draft.text.with(|text| script.with_value(|script| text != script));
        let take = move |_| {
            put_in_editor(session.draft, &script.read_value());
            session.draft.wanted.notify();
        };
        view! {
            <div class="card" role="note" aria-label="Shared script">
                <p><strong>"This link carries a script. "</strong> "It runs only when you press Run, so read it first."</p>
                <Show when=is_elsewhere>
                    <button on:click=take>"Replace the editor's text with it"</button>
                </Show>
            </div>
        }
    };
    move || {
        carried.get().map(|link| match link {
            Ok(script) => notice(script).into_any(),
            Err(error) => view! { <div class="card bad" role="alert"><ErrorText error /></div> }.into_any(),
        })
    }
}
