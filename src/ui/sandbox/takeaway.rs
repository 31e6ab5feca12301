//! Downloads, and the share link.

use leptos::{prelude::*, task::spawn_local};

use super::share::ShareLink;
use crate::{
    Error, Result,
    messages::{Answer, Request},
    ui::{session::Session, transfer, widgets::ErrorText},
    view::{NamedFile, System, Takeaway},
};

async fn fetch(session: Session, what: Takeaway) -> Result<NamedFile> {
    match session.ask(Request::TakeAway(what)).await? {
        Answer::File(file) => Ok(file),
        _ => Err(Error::internal("the engine answered another question")),
    }
}

#[component]
pub fn Takeaways(session: Session) -> impl IntoView {
    let failure = RwSignal::new(None);
    let download = move |what: Takeaway| {
        spawn_local(async move {
            let offered = fetch(session, what).await.map(|file| transfer::offer_download(&file.name, &file.bytes));
            failure.try_set(offered.err());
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
    view! {
        <h2 class="eyebrow">"Take it with you"</h2>
        <div class="actions">
            {move || table.get().map(zip_button)}
            <button on:click=move |_| download(Takeaway::Script)>"Download as SQL"</button>
            <button on:click=move |_| download(Takeaway::Notebook)>"Download as a notebook"</button>
            <ShareLink session />
        </div>
        {move || failure.get().map(|error| view! { <div class="card bad" role="alert"><ErrorText error /></div> })}
    }
}
