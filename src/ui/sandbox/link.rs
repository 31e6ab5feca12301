//! What the sandbox does with a link that carries a script: it fills the editor, and runs nothing.

use leptos::{ev, prelude::*};

use super::emptying::EmptyButton;
use crate::{
    links::script::read,
    messages::Request,
    rules::Rulebook,
    ui::{
        sandbox_work::holds_work,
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

    let holds_work = holds_work(session);
    let has_other_rules = move || session.overview.read().as_ref().is_some_and(|it| it.rulebook != Rulebook::default());
    let start_afresh = move || {
        session.clear();
        if untrack(has_other_rules) {
            session.act(Request::SetRulebook(Rulebook::default()), drop);
        }
    };
    let notice = move |script: String| {
        let script = StoredValue::new(script);
        let is_elsewhere = move || session.draft.text.with(|text| script.with_value(|script| text != script));
        let has_run = Memo::new(move |had: Option<&bool>| had == Some(&true) || session.is_running());
        let take = move |_| {
            session.draft.set_aside();
            put_in_editor(session.draft, &script.read_value());
            session.draft.wanted.notify();
        };
        view! {
            <div class="card" role="note" aria-label="Shared script">
                <p><strong>"This link carries a script. "</strong> "It runs only when you press Run, so read it first."</p>
                <Show when=is_elsewhere>
                    <button on:click=take>"Replace the editor's text with it"</button>
                </Show>
                <Show when=move || !has_run.get() && (holds_work.get() || has_other_rules())>
                    <p>"Its author started from a new lab. Yours is not new, so your results may differ."</p>
                    <EmptyButton session label="Start from a new lab" on_confirm=start_afresh />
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
