//! The drafts, and the ways to start one.

use leptos::{prelude::*, task::spawn_local};

use super::{
    catalogue::{self, Entry},
    fields::{Failure, FileButton},
};
use crate::{
    Error, Result,
    lesson::LARGEST_FILE,
    messages::{Answer, Request},
    teaching::templates,
    text,
    ui::{
        bridge, route,
        saving::Shelf,
        session::SavedSession,
        transfer::{Picked, receive_drops},
    },
    view::{Changes, Takeaway},
    words,
    workspace::{AUTHORED, MARKDOWN},
};

#[derive(Clone, Copy)]
struct Starter {
    shelf: Shelf,
    failure: RwSignal<Option<Error>>,
    is_waiting: RwSignal<bool>,
}

impl Starter {
    fn begin(self, markdown: impl Future<Output = Result<String>> + 'static) {
        self.failure.set(None);
        self.is_waiting.set(true);
        spawn_local(async move {
            let markdown = markdown.await;
            // The instructor has gone elsewhere, or another start came first.
            if self.is_waiting.try_update(std::mem::take) != Some(true) {
                return;
            }
            match markdown {
                Ok(markdown) => {
                    let id = bridge::random_name();
                    self.shelf.load(&format!("{AUTHORED}{id}")).await.note(MARKDOWN, Some(markdown));
                    location().set_hash(&format!("{}/{id}", route::TEACH)).unwrap_or_default();
                }
                Err(error) => self.failure.set(Some(error)),
            }
        });
    }
}

async fn from_sandbox(sandbox: SavedSession) -> Result<String> {
    match sandbox.session.ask(Request::TakeAway(Takeaway::LabScript)).await? {
        Answer::File(file) if !file.bytes.is_empty() => {
            let saved = sandbox.kept.get_value().journal().saved();
            Ok(templates::from_sandbox(&String::from_utf8_lossy(&file.bytes), &saved))
        }
        _ => Err(Error::new("LAB_NOTHING_RUN", "Nothing has run in the sandbox yet. Make your tables there first.")),
    }
}

async fn from_file(picked: Picked) -> Result<String> {
    let items = picked.listing(1).await?;
    let [item] = &items[..] else { return Err(Error::new("LAB_INVALID_LESSON", "Open one lesson's file at a time.")) };
    if item.size > LARGEST_FILE as u64 {
        let limit = words::size(LARGEST_FILE as u64);
        return Err(Error::limit(format!("{} is larger than a lesson's limit of {limit}.", item.path)));
    }
    let unreadable = |why| Error::new("LAB_UNREADABLE_FILE", format!("{} cannot be read: {why}.", item.path));
    Ok(text::decode(&picked.bytes(0).await?).map_err(unreadable)?.replace("\r\n", "\n").replace('\r', "\n"))
}

#[component]
pub fn Start(sandbox: SavedSession) -> impl IntoView {
    let starter = Starter { shelf: expect_context(), failure: RwSignal::default(), is_waiting: RwSignal::default() };
    let open = move |picked| starter.begin(from_file(picked));
    receive_drops(open);
    let template = move |(name, about, markdown): (&'static str, &'static str, &'static str)| {
        let begin = move |_| starter.begin(async move { Ok(markdown.to_owned()) });
        view! { <li><button on:click=begin><strong>{name}</strong> ": " {about}</button></li> }
    };
    let (course, chosen) = (LocalResource::new(catalogue::course), RwSignal::new(0_usize));
    let options = move || {
        let option = |(at, entry): (usize, Entry)| view! { <option value=at>{entry.title}</option> };
        course.get().unwrap_or_default().into_iter().enumerate().map(option).collect_view()
    };
    let copy = move |_| {
        if let Some(entry) = course.get().and_then(|course| course.into_iter().nth(chosen.get())) {
            starter.begin(async move { Ok(entry.markdown) });
        }
    };
    view! {
        <main class="sheet stack teach">
            <h1>"Teach"</h1>
            <p>
                "Write an exercise in Markdown, with goals in SQL. Then hand it out as a link, put it in a course page, \
                 or download it for Moodle or Canvas, with grades. To grade receipts, open their lesson here."
            </p>
            <Failure failure=starter.failure />
            <Drafts />
            <h2>"Start from a template"</h2>
            <ul class="ideas" aria-label="Templates">{templates::ALL.map(template)}</ul>
            <h2>"Or from what there is"</h2>
            <div class="actions">
                <select
                    aria-label="Lesson to copy"
                    on:change=move |event| chosen.set(event_target_value(&event).parse().unwrap_or(0))
                >
                    {options}
                </select>
                <button on:click=copy>"Copy this lesson"</button>
            </div>
            <div class="actions">
                <button on:click=move |_| starter.begin(from_sandbox(sandbox))>"Start from my sandbox"</button>
                <span class="muted">"What you ran there becomes the setup, with the data files that fit."</span>
            </div>
            <div class="actions"><FileButton label="Open a lesson's file" receive=open /></div>
            <p class="muted" role="status">{move || starter.is_waiting.get().then_some("Opening…")}</p>
        </main>
    }
}

#[component]
fn Drafts() -> impl IntoView {
    let (shelf, doomed) = (expect_context::<Shelf>(), RwSignal::new(None::<String>));
    let drafts = LocalResource::new(move || catalogue::drafts(shelf));
    let item = move |Entry { id, title, .. }| {
        let (url, id) = (format!("{}/{id}", route::TEACH), StoredValue::new(id));
        let is_doomed = move || doomed.get() == Some(id.get_value());
        let press = move |_| {
            if !is_doomed() {
                return doomed.set(Some(id.get_value()));
            }
            shelf.lab(&format!("{AUTHORED}{}", id.get_value())).replace(Changes::default());
            drafts.refetch();
        };
        view! {
            <li>
                <a href=url>{title.clone()}</a>
                <button on:click=press on:blur=move |_| _ = doomed.try_set(None)>
                    {move || if is_doomed() { "Delete for good?" } else { "Delete" }}
                    <span class="unseen">" " {title}</span>
                </button>
            </li>
        }
    };
    move || {
        let items = drafts.get().filter(|drafts| !drafts.is_empty())?.into_iter().map(item).collect_view();
        Some(view! { <h2>"Your drafts"</h2> <ul class="labs" aria-label="Drafts">{items}</ul> })
    }
}
