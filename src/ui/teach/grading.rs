//! A form for the settings that make a lesson graded. They are kept in the Markdown, and nowhere else.

use leptos::prelude::*;

use super::{fields::Tick, manuscript::Manuscript};
use crate::lesson::{Grading, MAX_POINTS};

#[component]
pub fn GradingForm(manuscript: Manuscript) -> impl IntoView {
    let grading = Memo::new(move |_| manuscript.lesson.with(|lesson| lesson.as_ref()?.grading));
    let set = move |key: &str, value: Option<&str>| {
        manuscript.failure.set(manuscript.edit(|document| Ok(document.with_setting(key, value))).err());
    };
    let set_graded = move |is_on: bool| match is_on {
        true => set("pass_mark", Some("70")),
        false => ["exam", "solution_cost", "hint_cost", "pass_mark"].into_iter().for_each(|key| set(key, None)),
    };
    let percentage = move |label: &str, key: &'static str, of: fn(Grading) -> u32| {
        let value = Signal::derive(move || grading.get().map_or(0, of));
        view! { <Number label=label.to_owned() value most=100 set=move |number| set(key, Some(&number.to_string())) /> }
    };
    let titles = Memo::new(move |_| {
        manuscript
            .lesson
            .with(|it| it.iter().flat_map(|it| &it.steps).map(|step| step.title.clone()).collect::<Vec<_>>())
    });
    let points = move |(at, title): (usize, String)| {
        let value =
            Signal::derive(move || manuscript.lesson.with(|it| Some(it.as_ref()?.steps.get(at)?.worth())).unwrap_or(0));
        let set = move |points| manuscript.failure.set(manuscript.edit(|it| Ok(it.with_points(at, points))).err());
        view! { <Number label=format!("Step {}: {title}", at + 1) value most=MAX_POINTS set /> }
    };
    view! {
        <Tick label="Grade this lesson" is_on=Signal::derive(move || grading.get().is_some()) set=set_graded />
        <p class="muted">
            "A graded lesson shows its score and locks its rulebook. Without this, help is free and every \
             step must be passed."
        </p>
        <Show when=move || grading.get().is_some()>
            {percentage("Pass mark, in % of all the points", "pass_mark", |it| it.pass_mark)}
            {percentage("A hint costs, in % of its step's points", "hint_cost", |it| it.hint_cost)}
            {percentage("The solution costs, in % of its step's points", "solution_cost", |it| it.solution_cost)}
            <Tick
                label="Exam: hand it out with no solutions, and keep its steps in order"
                is_on=Signal::derive(move || grading.get().is_some_and(|it| it.is_exam))
                set=move |is_on| set("exam", is_on.then_some("true"))
            />
        </Show>
        <h2 class="eyebrow">"Points"</h2>
        {move || titles.get().into_iter().enumerate().map(points).collect_view()}
    }
}

#[component]
fn Number(label: String, value: Signal<u32>, most: u32, set: impl Fn(u32) + 'static) -> impl IntoView {
    let is_refused = RwSignal::new(false);
    let change = move |event| {
        let number = event_target_value(&event).parse().ok().filter(|number| *number <= most);
        is_refused.set(number.is_none());
        number.into_iter().for_each(&set);
    };
    let refusal = move || is_refused.get().then(|| format!("Not changed: it takes a whole number from 0 to {most}."));
    view! {
        <label class="number-entry">
            <input type="number" min="0" max=most prop:value=move || value.get().to_string() on:change=change />
            <span>{label} " " <span class="bad-text" role="status">{refusal}</span></span>
        </label>
    }
}
