//! Downloads, and the share link.

use leptos::{prelude::*, task::spawn_local};

use crate::{
    Error, Result, links,
    messages::{Answer, Request},
    ui::{route, session::Session, transfer, widgets::ErrorText},
    view::{NamedFile, System, Takeaway},
};

async fn fetch(session: Session, what: Takeaway) -> Result<NamedFile> {
    match session.ask(Request::TakeAway(what)).await? {
        Answer::File(file) => Ok(file),
        _ => Err(Error::internal("the engine answered another question")),
    }
}

async fn share(session: Session) -> Result<String> {
    let ran = fetch(session, Takeaway::LabScript).await?.bytes;
    // Blank Python would still bring its `%python` mark.
    let is_blank = session.draft.text.with_untracked(|text| text.trim().is_empty());
    let draft = if is_blank { String::new() } else { untrack(|| session.draft.script()) };
    let script = links::script::compose(&String::from_utf8_lossy(&ran), &draft)?;
    Ok(format!("{}{}", route::page(), links::script::write(&script)?))
}

#[component]
pub fn Takeaways(session: Session) -> impl IntoView {
    let (failure, shared) = (RwSignal::new(None), RwSignal::new(None));
    let download = move |what: Takeaway| {
        spawn_local(async move {
            let offered = fetch(session, what).await.map(|file| transfer::offer_download(&file.name, &file.bytes));
            failure.try_set(offered.err());
        });
    };
    let copy_link = move |_| {
        spawn_local(async move {
            let link = share(session).await;
            failure.try_set(link.as_ref().err().cloned());
            shared.try_set(match link {
                Ok(link) => Some((transfer::copy_text(&link).await.is_ok(), link)),
                Err(_) => None,
            });
        });
    };
    let table = Memo::new(move |_| {
        let overview = session.overview.get()?;
        let iceberg = overview.systems.table_on_show().filter(|(system, _)| *system == System::Iceberg);
        let iceberg = iceberg.map(|(_, table)| (table.root.clone(), table.name.clone()));
        iceberg.or(overview.table.map(|table| (table.root, table.name)))
    });
    let zip_button = move |(root, name): (String, String)| {
        view! { <button on:click=move |_| download(Takeaway::Table(root.clone()))>"Download " {name} " as a zip"</button> }
    };
    let link_field = |(copied, link): (bool, String)| {
        view! {
            <input class="link" readonly aria-label="Share link" prop:value=link />
            <p class="muted" role="status">
                {if copied { "Copied. " } else { "Copy it from here. " }}
                "It holds your commands and the editor's text, with any values in them, and no table or file."
            </p>
        }
    };
    view! {
        <h2 class="eyebrow">"Take it with you"</h2>
        <div class="actions">
            {move || table.get().map(zip_button)}
            <button on:click=move |_| download(Takeaway::Script)>"Download as SQL"</button>
            <button on:click=move |_| download(Takeaway::Notebook)>"Download as a notebook"</button>
            <button on:click=copy_link>"Copy a share link"</button>
        </div>
        {move || shared.get().map(link_field)}
        {move || failure.get().map(|error| view! { <div class="card bad" role="alert"><ErrorText error /></div> })}
    }
}
