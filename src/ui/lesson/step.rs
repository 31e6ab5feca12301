//! One step's text, prediction, goals and help.

use leptos::prelude::*;

use super::{
    Heading, attempt::Attempt, dead_end::DeadEnd, goals::Goals, help::Help, prediction::Predict, score::Worth,
};
use crate::{
    lesson::{Prose, Step},
    messages::Opening,
    ui::{
        frame,
        route::Place,
        widgets::{Text, revealed},
    },
};

#[component]
pub fn StepGuide(attempt: Attempt, index: usize, step: Step) -> impl IntoView {
    let introduction = Some(attempt.lesson.read_value().introduction.clone()).filter(|it| index == 0 && !it.is_empty());
    let solved = Memo::new(move |_| attempt.is_solved());
    let provenance = move || match attempt.opening.get()? {
        _ if attempt.is_resumed.get() => Some("Your lab is as you left it. Undo starts from here."),
        Opening::Replayed if index > 0 => {
            Some("The lab was set up for this step by running the earlier steps' solutions.")
        }
        Opening::Retraced => Some("The lab was set up for this step by running your own earlier commands again."),
        Opening::Waiting => Some("This step's setup is in Python, so it waits until you first press Run."),
        Opening::Realigned => {
            Some("Your lab had gone its own way, so it was set up afresh from the earlier steps' solutions.")
        }
        _ => None,
    };
    let takeaway = step.takeaway;
    view! {
        <Heading text=step.title.clone() />
        <Worth attempt index />
        {move || provenance().map(|text| view! { <p class="provenance">{text}</p> })}
        {introduction.map(|prose| view! { <div class="introduction"><Text prose /></div> })}
        <Text prose=step.prose />
        {step.prediction.map(|prediction| view! { <Predict prediction solved /> })}
        <Goals attempt goals=step.goals mistakes=step.mistakes />
        <div aria-live="polite">
            <DeadEnd attempt index />
            {move || solved.get().then(|| view! { <Passed attempt index takeaway=takeaway.clone() /> })}
        </div>
        <Help attempt index hints=step.hints solution=step.solution title=step.title />
    }
}

#[component]
fn Passed(attempt: Attempt, index: usize, takeaway: Option<Prose>) -> impl IntoView {
    let (place, label) = match attempt.step(index + 1) {
        Some(_) => (Place::Step(index + 1), "Next step"),
        None => (Place::End, "Finish the lesson"),
    };
    view! {
        <div class="callout good" node_ref=revealed()>
            <p><strong>"✓ Step passed"</strong></p>
            {takeaway.map(|prose| view! { <Text prose /> })}
            {frame::options().step.is_none().then(|| view! {
                <a class="button primary" href=attempt.url(place)>{label}</a>
            })}
        </div>
    }
}
