//! Makes a SCORM package of the draft, or of a unit that has it.

use leptos::prelude::*;

use super::{
    bridge::zip_package,
    catalogue::{self, Entry},
    fields::Failure,
    manuscript::Manuscript,
    task::Task,
    verify::Unverified,
};
use crate::{
    Error, Result,
    lesson::{Glossary, Problem},
    teaching::{
        Handout,
        scorm::{Package, SITE_LIST},
    },
    ui::{bridge::describe, library, saving::Shelf, transfer::offer_download},
    words,
};

struct Made {
    package: Package,
    zip: Vec<u8>,
}

async fn make(title: String, lessons: Vec<Entry>) -> Result<Made> {
    let handout = |entry: &Entry| {
        let listed =
            |problems: Vec<Problem>| problems.iter().map(|it| format!("{}, {it}\n", entry.title)).collect::<String>();
        Handout::new(&entry.markdown).map_err(|problems| Error::new("LAB_INVALID_LESSON", listed(problems)))
    };
    let handouts = lessons.iter().map(handout).collect::<Result<Vec<_>>>()?;
    let unavailable = |why| Error::new("LAB_SITE_UNAVAILABLE", why).help("Reload the page, and try again.");
    let site_list = library::fetch(SITE_LIST).await.map_err(|lines| unavailable(lines.join(" ")))?;
    let glossary = library::fetch(&format!("lessons/{}", Glossary::FILE)).await.ok();
    let package = Package::plan(&title, &handouts, &site_list, glossary)?;
    let zip = zip_package(&serde_json::to_string(&package).map_err(Error::internal)?).await;
    Ok(Made { package, zip: zip.map_err(|thrown| unavailable(describe(&thrown)))?.to_vec() })
}

#[component]
pub fn Packaging(manuscript: Manuscript) -> impl IntoView {
    // `None` is the open draft, which may yet change.
    let (members, title) = (RwSignal::new(vec![None::<Entry>]), RwSignal::new(String::new()));
    let resolve = move |member: Option<Entry>| {
        member.unwrap_or_else(|| Entry {
            id: manuscript.id.get_value(),
            title: manuscript.title(),
            markdown: manuscript.text.get(),
        })
    };
    let (task, made, failure) = (Task::idle(), RwSignal::new(None::<Made>), RwSignal::new(None));
    let outdate = move |_: &_, _: Option<&_>, _| {
        task.stop();
        made.set(None);
    };
    Effect::watch(move || (members.track(), title.track(), manuscript.text.track()), outdate, false);
    let summary = move || match &*made.read() {
        _ if task.is_running() => Some("Making the package…".to_owned()),
        Some(Made { package, zip }) => {
            let python = if package.has_python { "with Python" } else { "without Python" };
            Some(format!("{} is {}, {python}.", package.file_name, words::size(zip.len() as u64)))
        }
        None => None,
    };
    let press = move |_| {
        if let Some(Made { package, zip }) = &*made.read() {
            return offer_download(&package.file_name, zip);
        }
        let making = make(title.get(), members.get().into_iter().map(resolve).collect());
        failure.set(None);
        task.run(async move {
            match making.await {
                Ok(package) => made.set(Some(package)),
                Err(error) => failure.set(Some(error)),
            }
        });
    };
    let item = move |(at, member): (usize, Option<Entry>)| {
        let (is_other, title) = (member.is_some(), resolve(member).title);
        let button = |label: &'static str, change: fn(&mut Vec<Option<Entry>>, usize)| {
            let press = move |_| members.update(|members| change(members, at));
            view! { <button class="quiet" aria-label=format!("{label}: {title}") on:click=press>{label}</button> }
        };
        view! {
            <li>
                <span>{format!("{}. {title}", at + 1)}</span>
                {(at > 0).then(|| button("Move up", |members, at| members.swap(at - 1, at)))}
                {is_other.then(|| button("Remove", |members, at| drop(members.remove(at))))}
            </li>
        }
    };
    view! {
        <Unverified manuscript />
        <p>
            "A SCORM 1.2 package has the whole lab in it, and reports a score to Moodle, Canvas, Blackboard or \
             Open edX. With several lessons, it has a menu and one score."
        </p>
        <ol class="labs members" aria-label="Lessons in the package">
            {move || members.get().into_iter().enumerate().map(item).collect_view()}
        </ol>
        <AddLesson manuscript members />
        <label class="entry">"Title, if not the first lesson's" <input type="text" bind:value=title /></label>
        <div class="actions">
            <button class="primary" on:click=press>
                {move || if made.read().is_some() { "Download the package" } else { "Make the package" }}
            </button>
            <span role="status" aria-label="Package">{summary}</span>
        </div>
        <Failure failure />
        <p class="muted">
            "In Moodle, add a SCORM package activity with this zip, and set its grading method to Highest grade. In \
             Canvas, upload it under SCORM, and import it as a graded assignment."
        </p>
    }
}

#[component]
fn AddLesson(manuscript: Manuscript, members: RwSignal<Vec<Option<Entry>>>) -> impl IntoView {
    let (shelf, own_id) = (expect_context::<Shelf>(), manuscript.id.get_value());
    let at_hand =
        LocalResource::new(move || async move { [catalogue::drafts(shelf).await, catalogue::course().await] });
    let chosen = RwSignal::new(String::new());
    let groups = move || {
        let option = |entry: Entry| view! { <option value=entry.id>{entry.title}</option> };
        let group = |(label, entries): (&'static str, Vec<Entry>)| {
            let others = entries.into_iter().filter(|entry| entry.id != own_id);
            view! { <optgroup label=label>{others.map(option).collect_view()}</optgroup> }
        };
        Some(["Your drafts", "This site's course"].into_iter().zip(at_hand.get()?).map(group).collect_view())
    };
    let add = move |_| {
        let entry = at_hand.get().into_iter().flatten().flatten().find(|entry| entry.id == chosen.get());
        if entry.is_some() && !members.read().contains(&entry) {
            members.write().push(entry);
        }
    };
    view! {
        <div class="actions">
            <select aria-label="Lesson to add" on:change=move |event| chosen.set(event_target_value(&event))>
                <option value="">"Another lesson…"</option>
                {groups}
            </select>
            <button on:click=add>"Add it"</button>
        </div>
    }
}
