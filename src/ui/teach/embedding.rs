//! The HTML that puts the lesson, one step or a sandbox in a course page.

use leptos::prelude::*;

use super::{
    fields::{Copyable, LocalWarning, Tick},
    manuscript::Manuscript,
    script::{Script, ScriptFields},
    share::UrlField,
    verify::Unverified,
};
use crate::{
    Result,
    lesson::Tab,
    links::{self, address::Source},
    teaching::embedding::{Options, Subject, iframe},
    ui::route::{self, Place},
};

const SANDBOX: &str = "sandbox";

fn route_to(subject: &Subject) -> Result<String> {
    Ok(match subject {
        Subject::Lesson(source) => route::lesson_url(&source.address()?, Place::Step(0)),
        Subject::Sandbox(script) if script.trim().is_empty() => route::SANDBOX.to_owned(),
        Subject::Sandbox(script) => links::script::write(script)?,
    })
}

#[component]
pub fn Embedding(manuscript: Manuscript) -> impl IntoView {
    let (query, is_sandbox) = (manuscript.choice::<String>("embed"), manuscript.choice::<bool>("embed-sandbox"));
    let id = format!("lab-{}", manuscript.id.read_value().chars().take(6).collect::<String>());
    let saved = Options::read(&query.get_untracked()).and_then(Result::ok);
    let options = RwSignal::new(Options { id, ..saved.unwrap_or_default() });
    Effect::watch(move || options.read().url("", ""), move |text, _, _| query.set(text.clone()), false);
    // An exam's later steps cannot be set up alone.
    let steps = Memo::new(move |_| {
        manuscript.lesson.with(|it| it.as_ref().filter(|it| !it.is_exam()).map_or(0, |lesson| lesson.steps.len()))
    });
    // A choice that no longer fits the lesson, or whose control is hidden, must not reach the HTML.
    let fitting = Memo::new(move |_| match options.get() {
        Options { id, theme, views, .. } if is_sandbox.get() => Options { id, theme, views, ..Options::default() },
        chosen => Options { step: chosen.step.filter(|at| *at < steps.get()), ..chosen },
    });
    let script = Script::of(manuscript);
    let subject = move || match manuscript.url.get() {
        _ if is_sandbox.get() => Ok(Subject::Sandbox(script.whole())),
        url if url.trim().is_empty() => manuscript.carried().map(Subject::Lesson),
        url => Source::remote(&url).map(Subject::Lesson),
    };
    let url: Memo<Result<String>> = Memo::new(move |_| Ok(fitting.read().url(&route::page(), &route_to(&subject()?)?)));
    let as_iframe = Memo::new(move |_| Ok(iframe(&url.get()?, &manuscript.title())));
    let as_element = Memo::new(move |_| fitting.read().element(&route::page(), &subject()?));

    let choose = move |event| {
        let value = event_target_value(&event);
        is_sandbox.set(value == SANDBOX);
        options.write().step = value.parse().ok();
    };
    let is_whole = move || !is_sandbox.get() && fitting.read().step.is_none();
    let step = move |at: usize| {
        let is_chosen = move || fitting.read().step == Some(at);
        view! { <option value=at prop:selected=is_chosen>{format!("Step {} alone", at + 1)}</option> }
    };
    let theme_option = move |value: &'static str, label: &'static str| {
        let is_chosen = move || options.read().theme.as_deref().unwrap_or_default() == value;
        view! { <option value=value prop:selected=is_chosen>{label}</option> }
    };
    let theme = move |event| options.write().theme = Some(event_target_value(&event)).filter(|it| !it.is_empty());
    let view_tick = move |tab: Tab| {
        let set = move |is_on: bool| {
            let shown = options.read().views.clone();
            options.write().views =
                Tab::ALL.into_iter().filter(|it| if *it == tab { is_on } else { shown.contains(it) }).collect();
        };
        view! { <Tick label=tab.title() is_on=Signal::derive(move || options.read().views.contains(&tab)) set /> }
    };
    let offer = move |label, field: fn(&mut Options) -> &mut bool| {
        let is_on = Signal::derive(move || *field(&mut options.get()));
        view! { <Tick label is_on set=move |is_on| *field(&mut options.write()) = is_on /> }
    };
    view! {
        <Unverified manuscript />
        <div class="entries">
            <label class="entry">
                "Show"
                <select on:change=choose>
                    <option value="" prop:selected=is_whole>"The whole lesson"</option>
                    <For each=move || 0..steps.get() key=|at| *at children=step />
                    <option value=SANDBOX prop:selected=is_sandbox>"A sandbox with a script"</option>
                </select>
            </label>
            <label class="entry">
                "Theme"
                <select on:change=theme>
                    {theme_option("", "As the reader's system")}
                    {theme_option("light", "Light")}
                    {theme_option("dark", "Dark")}
                </select>
            </label>
        </div>
        <fieldset class="entries"><legend>"Views"</legend> {Tab::ALL.map(view_tick)}</fieldset>
        <Show when=move || !is_sandbox.get() fallback=move || view! { <ScriptFields script /> }>
            <fieldset class="entries">
                <legend>"Offer"</legend>
                {offer("Hints", |it| &mut it.hints)}
                {offer("Solutions", |it| &mut it.solutions)}
                {offer("A receipt", |it| &mut it.receipt)}
            </fieldset>
            <UrlField manuscript />
        </Show>
        <LocalWarning />
        <Copyable label="Iframe" text=as_iframe />
        <p class="muted">
            "For a platform's HTML editor, which allows no script. Runestone and other SPLICE hosts record its score."
        </p>
        <Copyable label="Element" text=as_element />
        <p class="muted">"For a page of your own. It sets its own height, and raises events with the score."</p>
        {move || url.get().ok().map(|url| view! {
            <p><a href=url target="_blank" rel="noopener">"See how it looks"</a></p>
        })}
    }
}
