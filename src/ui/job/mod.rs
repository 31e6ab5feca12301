//! A maintenance job: its flow, its form, the statements that it runs, and how its runs went.
//!
//! Its buttons run `%job` commands, so all that the form does can be typed, undone and graded.

mod flow;
mod runs;

use leptos::prelude::*;

use self::{flow::Flow, runs::Runs};
use super::{confirm::Confirm, session::Session, widgets::Sql};
use crate::{
    Result,
    job::{FIELDS, Field, Job, Platform},
    view::JobView,
};

const FIRST_NAME: &str = "nightly";
const UNSAVED: &str = "What you changed in the form is not saved, and will be lost.";

/// What has been typed, which may not yet make a job.
#[derive(Clone, Copy)]
struct Form {
    name: RwSignal<String>,
    /// In the order of `FIELDS`.
    values: [RwSignal<String>; FIELDS.len()],
    /// Whether anything has been typed since it was filled.
    is_touched: RwSignal<bool>,
}

impl Form {
    fn fill(self, job: &Job) {
        self.is_touched.set(false);
        self.name.set(job.name.clone());
        FIELDS.iter().zip(self.values).for_each(|(field, value)| value.set(job.get(field.key)));
    }

    fn shows(self, field: &Field) -> bool {
        let is_redshift = self.values[0].with(|platform| platform == Platform::Redshift.label());
        field.applies_to(if is_redshift { Platform::Redshift } else { Platform::Delta })
    }

    fn read(self, earlier: Job) -> Result<Job> {
        let shown = FIELDS.iter().zip(self.values).filter(|(field, _)| self.shows(field));
        earlier.with(&shown.map(|(field, value)| (field.key.to_owned(), value.get())).collect::<Vec<_>>())
    }
}

#[component]
pub fn Jobs(session: Session) -> impl IntoView {
    let jobs =
        Memo::new(move |_| session.overview.with(|it| it.iter().flat_map(|it| it.systems.jobs.clone()).collect()));
    let is_shown = move || session.focus.wants_job.get() || jobs.with(|jobs: &Vec<JobView>| !jobs.is_empty());
    view! { <Show when=is_shown><Card session jobs /></Show> }
}

#[component]
fn Card(session: Session, jobs: Memo<Vec<JobView>>) -> impl IntoView {
    let values = std::array::from_fn(|_| RwSignal::default());
    let form = Form { name: RwSignal::default(), values, is_touched: RwSignal::default() };
    form.fill(&Job::new(FIRST_NAME));
    let name = move || form.name.get().trim().to_owned();
    let saved = Memo::new(move |_| jobs.get().into_iter().find(|it| it.job.name == name()));
    let earlier = move || saved.get().map_or_else(|| Job::new(&name()), |it| it.job);
    let draft = Memo::new(move |_| form.read(earlier()));
    let is_unsaved = move || draft.get().ok() != saved.get().map(|it| it.job);
    let has_edits = Signal::derive(move || form.is_touched.get() && is_unsaved());
    // The form turns to whichever job was changed or run last, unless that would wipe what is being typed.
    Effect::new(move |before: Option<Vec<JobView>>| {
        let (before, now) = (before.unwrap_or_default(), jobs.get());
        if let Some(changed) = now.iter().find(|it| !before.contains(it))
            && !has_edits.get_untracked()
        {
            form.fill(&changed.job);
        }
        now
    });

    let cannot_act = move || session.is_running() || draft.with(Result::is_err);
    let act = move |then_run: bool| {
        let Ok(job) = draft.get() else { return };
        let commands = [is_unsaved().then(|| job.command_from(&earlier())), then_run.then(|| job.command("run"))];
        session.run_command(commands.into_iter().flatten().collect::<Vec<_>>().join("\n"));
    };
    let remove = move || {
        session.focus.wants_job.set(false);
        saved.get().iter().for_each(|it| session.run_command(it.job.command("drop")));
    };
    let other = move |JobView { job, .. }| {
        let label = format!("Open {}", job.name);
        (job.name != name()).then(|| view! {
            <Confirm label question=UNSAVED yes="Drop my changes" ask_if=has_edits on_confirm=move || form.fill(&job) />
        })
    };
    let input = move |(field, value): (&'static Field, RwSignal<String>)| {
        view! { <Show when=move || form.shows(field)><Input label=field.label choices=field.choices value /></Show> }
    };
    let shape = Signal::derive(move || draft.get().unwrap_or_else(|_| earlier()));
    let last_run = Signal::derive(move || saved.get()?.runs.into_iter().next());
    view! {
        <section class="card job" aria-label="Maintenance job">
            <h2 class="eyebrow">"Maintenance job, after Matillion's Vacuum Tables"</h2>
            <Flow job=shape last_run />
            <div class="job-form" on:input=move |_| form.is_touched.set(true)>
                <Input label="Name" choices=&[] value=form.name />
                {FIELDS.iter().zip(form.values).map(input).collect_view()}
            </div>
            <div aria-live="polite">{move || preview(session, draft.get())}</div>
            <div class="actions">
                <button class="primary" aria-disabled=move || cannot_act().to_string() on:click=move |_| act(true)>
                    "Start the job"
                </button>
                <button aria-disabled=move || (cannot_act() || !is_unsaved()).to_string() on:click=move |_| act(false)>
                    "Save the job"
                </button>
                <Confirm label="Remove the job" question=UNSAVED yes="Remove it" ask_if=has_edits on_confirm=remove />
                {move || jobs.get().into_iter().map(other).collect_view()}
                <span class="muted">{move || is_unsaved().then_some("Not saved yet.")}</span>
            </div>
            {move || saved.get().map(|job| view! { <Runs job /> })}
        </section>
    }
}

fn preview(session: Session, draft: Result<Job>) -> AnyView {
    let context = session.overview.with(|it| it.as_ref().map(|it| (it.systems.environment.clone(), it.rulebook)));
    let (environment, rulebook) = context.unwrap_or_default();
    let warning = |text| view! { <p class="note"><strong>"Warning: "</strong> {text}</p> };
    match draft {
        Ok(job) => view! {
            <h3 class="eyebrow">"It runs"</h3>
            <Sql text=job.statements(&environment).join(";\n") + ";" />
            {job.warnings(rulebook).into_iter().map(warning).collect_view()}
        }
        .into_any(),
        Err(error) => view! { <p class="note">{error.message}</p> }.into_any(),
    }
}

#[component]
fn Input(label: &'static str, choices: &'static [&'static str], value: RwSignal<String>) -> impl IntoView {
    let set = move |event| value.set(event_target_value(&event));
    let option = move |choice: &'static &'static str| {
        view! { <option value=*choice prop:selected=move || value.get() == *choice>{*choice}</option> }
    };
    let control = match choices {
        [] => view! { <input type="text" spellcheck="false" prop:value=value on:input=set /> }.into_any(),
        _ => view! { <select on:change=set>{choices.iter().map(option).collect_view()}</select> }.into_any(),
    };
    view! { <label><span>{label}</span> {control}</label> }
}
