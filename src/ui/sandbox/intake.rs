//! Where a user's own table or files come in.

use std::sync::Arc;

use leptos::{ev::Event as DomEvent, html, prelude::*};

use crate::{
    Error, Result,
    messages::{Answer, Request},
    ui::{
        session::{Entry, Event, Session},
        transfer::{self, Picked},
        widgets::ErrorText,
    },
};

const COPY_COMMANDS: [(&str, &str); 3] = [
    ("S3", "aws s3 sync s3://BUCKET/PATH/orders/_delta_log orders/_delta_log"),
    ("ADLS", "azcopy copy 'https://ACCOUNT.dfs.core.windows.net/CONTAINER/PATH/orders/_delta_log' orders/ --recursive"),
    ("GCS", "gcloud storage rsync --recursive gs://BUCKET/PATH/orders/_delta_log orders/_delta_log"),
];

#[component]
pub fn Intake(session: Session) -> impl IntoView {
    let outcome = RwSignal::new(None::<Result<Entry>>);
    // It is told of only until it is undone, or the lab is emptied.
    let arrival = move || {
        let Entry { event, undone, .. } = outcome.get()?.ok()?;
        let is_listed = session.transcript.entries.read().iter().any(|entry| Arc::ptr_eq(&entry.event, &event));
        match &*event {
            Event::Imported(arrival) if is_listed && !undone.get() => Some(arrival.clone()),
            _ => None,
        }
    };
    let receive = move |picked: Picked| {
        outcome.set(None);
        let started = session.perform(async move {
            outcome.try_set(Some(import(session, &picked).await));
        });
        if !started {
            outcome.set(Some(Err(Error::new("LAB_BUSY", "Something is still running. Wait for it, or press Stop."))));
        }
    };

    let is_over = transfer::receive_drops(receive);

    let (folder, files) = (NodeRef::<html::Input>::new(), NodeRef::<html::Input>::new());
    folder.on_load(|input| input.set_webkitdirectory(true));
    let chosen = move |event: DomEvent| receive(transfer::take_chosen(&event_target(&event)));
    let open = |input: NodeRef<html::Input>| move |_| input.get().iter().for_each(|input| input.click());
    let to_report =
        |_| document().query_selector(".retention").into_iter().flatten().for_each(|it| it.scroll_into_view());
    let command = |(store, command)| view! { <dt>{store}</dt> <dd><code>{command}</code></dd> };
    view! {
        <h2 class="eyebrow">"Bring your own table"</h2>
        <div class="drop-zone" class:over=is_over>
            <p>
                <strong>"Drop a table's folder or zip, or only its " <code>"_delta_log"</code> ","</strong>
                " to see what VACUUM would take. Or drop CSV, JSON Lines or Parquet files to query."
            </p>
            <div class="actions">
                <button on:click=open(folder)>"Choose a folder"</button>
                <button on:click=open(files)>"Choose a zip or files"</button>
            </div>
            <input type="file" hidden aria-label="Folder to import" node_ref=folder on:change=chosen />
            <input type="file" hidden multiple aria-label="Files to import" node_ref=files on:change=chosen />
            <p class="muted">
                "Nothing leaves this browser. A log's statistics and partition values are real data, and become part \
                 of your saved work and of any workspace file."
            </p>
            <p class="good-text" role="status">{move || Some(arrival()?.headline)}</p>
            <Show when=move || arrival().is_some_and(|arrival| arrival.table.is_some())>
                <div class="actions far-from-answer"><button on:click=to_report>"Go to the answer"</button></div>
            </Show>
        </div>
        {move || outcome.get().and_then(Result::err).map(|error| view! {
            <div class="card bad" role="alert">
                <ErrorText error />
                <p>"Nothing was imported. The lab is as it was."</p>
            </div>
        })}
        <details class="copying">
            <summary>"Copy a log from S3, ADLS or GCS"</summary>
            <dl>{COPY_COMMANDS.map(command)}</dl>
            <p class="muted">
                "Each only reads from the bucket. Then drop the " <code>"orders"</code> " folder here. "
                <code>"DESCRIBE DETAIL"</code> " gives a table's location."
            </p>
        </details>
    }
}

/// Gives its entry in the results.
async fn import(session: Session, picked: &Picked) -> Result<Entry> {
    let Answer::Imported(arrival) = session.ask(Request::Import(picked.items().await?)).await? else {
        return Err(Error::internal("the engine answered another question"));
    };
    if arrival.table.is_some() {
        session.focus.look_at(arrival.table.clone());
    }
    session.transcript.add(Event::Imported(arrival));
    let entry = session.transcript.entries.read_untracked().front().cloned();
    entry.ok_or_else(|| Error::internal("the import left no result"))
}
