//! The share link. Once it has been asked for, its field follows the lab and the editor.

use leptos::{prelude::*, task::spawn_local};

use crate::{
    Error, Result, links,
    messages::{Answer, Request},
    ui::{route, session::Session, transfer, widgets::ErrorText},
    view::Takeaway,
};

const COMMANDS: Request = Request::TakeAway(Takeaway::LabScript);

fn link_to(session: Session, commands: Result<Answer>) -> Result<String> {
    let Answer::File(ran) = commands? else { return Err(Error::internal("the engine answered another question")) };
    // Blank Python would still bring its `%python` mark.
    let is_blank = session.draft.text.with(|text| text.trim().is_empty());
    let draft = if is_blank { String::new() } else { session.draft.script() };
    let script = links::script::compose(&String::from_utf8_lossy(&ran.bytes), &draft)?;
    Ok(format!("{}{}", route::page(), links::script::write(&script)?))
}

#[component]
pub fn ShareLink(session: Session) -> impl IntoView {
    let (is_open, copied, failure) = (RwSignal::new(false), RwSignal::new(None), RwSignal::new(None));
    let commands = session.watch(move || is_open.get().then_some(COMMANDS));
    let link = Memo::new(move |_| Some(link_to(session, commands.get()?).ok()));
    // The lab has been emptied, or has outgrown a link.
    Effect::new(move || {
        if link.get() == Some(None) {
            is_open.set(false);
        }
    });
    Effect::new(move || {
        session.settled.track();
        session.draft.text.track();
        failure.set(None);
    });
    let copy = move |_| {
        spawn_local(async move {
            let commands = session.ask(COMMANDS).await;
            match untrack(|| link_to(session, commands)) {
                Ok(link) => {
                    copied.try_set(transfer::copy_text(&link).await.is_ok().then_some(link));
                    is_open.try_set(true);
                }
                Err(error) => _ = failure.try_set(Some(error)),
            }
        });
    };
    let link = move || link.get().flatten();
    let status = move || match copied.get() {
        None => "Copy it from here. ",
        copied if copied == link() => "Copied. ",
        Some(_) => "The link has changed since you copied it. ",
    };
    view! {
        <button on:click=copy>"Copy a share link"</button>
        <Show when=move || link().is_some()>
            <input class="link" readonly aria-label="Share link" prop:value=move || link().unwrap_or_default() />
            <p class="muted" role="status">
                {status}
                "It holds your commands, even those that failed, and the editor's text, with any values in them. It \
                 holds no table or file that you brought in."
            </p>
        </Show>
        {move || failure.get().map(|error| view! { <div class="card bad" role="alert"><ErrorText error /></div> })}
    }
}
