//! One step's text, prediction, goals and help.

use leptos::prelude::*;

use super::{
    Heading, attempt::Attempt, dead_end::DeadEnd, goals::Goals, help::Help, prediction::Predict, score::Worth,
    switching::PARKING_BUDGET,
};
use crate::{
    lesson::{Prose, Step},
    messages::Opening,
    ui::{
        frame,
        route::Place,
        widgets::{Text, revealed},
    },
    words,
};

#[component]
pub fn StepGuide(attempt: Attempt, index: usize, step: Step) -> impl IntoView {
    let introduction = Some(attempt.lesson.read_value().introduction.clone()).filter(|it| index == 0 && !it.is_empty());
    let solved = Memo::new(move |_| attempt.is_solved());
    let was_passed =
        Memo::new(move |_| attempt.assessment.read().is_some() && !solved.get() && attempt.has_passed(index));
    let takeaway = step.takeaway;
    view! {
        <Heading text=step.title.clone() />
        <Worth attempt index />
        {move || provenance(attempt, index).map(|text| view! { <p class="provenance">{text}</p> })}
        {introduction.map(|prose| view! { <div class="introduction"><Text prose /></div> })}
        <Text prose=step.prose />
        {step.prediction.map(|prediction| view! { <Predict attempt step=index prediction /> })}
        <Goals attempt goals=step.goals mistakes=step.mistakes />
        <div aria-live="polite">
            <DeadEnd attempt index />
            {move || solved.get().then(|| view! { <Passed attempt index takeaway=takeaway.clone() /> })}
            <Show when=move || was_passed.get()><PassedEarlier attempt index /></Show>
        </div>
        <Help attempt index hints=step.hints solution=step.solution title=step.title />
    }
}

/// Where the step's lab came from, if the learner might wonder.
fn provenance(attempt: Attempt, index: usize) -> Option<String> {
    let text = match attempt.opening.get()? {
        Opening::Resumed => "Your lab is as you left it.",
        _ if attempt.was_dropped.get() => {
            let budget = words::size(PARKING_BUDGET as u64);
            return Some(format!(
                "This step was set up again, since a lesson keeps only {budget} of its other steps' labs."
            ));
        }
        Opening::Replayed if index > 0 => "The lab was set up for this step by running the earlier steps' solutions.",
        Opening::Retraced => "The lab was set up for this step by running your own earlier commands again.",
        Opening::Waiting => "This step's setup is in Python, so it waits until you first press Run.",
        Opening::Realigned => {
            return Some(format!(
                "Your lab had gone its own way, so this step was set up from the earlier steps' solutions. \
                 Your own lab is still in step {index}."
            ));
        }
        Opening::Replayed | Opening::CarriedOn => return None,
    };
    Some(text.to_owned())
}

#[component]
fn Passed(attempt: Attempt, index: usize, takeaway: Option<Prose>) -> impl IntoView {
    view! {
        <div class="callout good" node_ref=revealed()>
            <p><strong>"✓ Step passed"</strong></p>
            {takeaway.map(|prose| view! { <Text prose /> })}
            <Onward attempt index class="button primary" />
        </div>
    }
}

/// A pass stays, whatever has become of the lab since.
#[component]
fn PassedEarlier(attempt: Attempt, index: usize) -> impl IntoView {
    let way_on = match attempt.is_exam() {
        true => view! { <p>"The next step starts from this lab, so meet the goals again to go on."</p> }.into_any(),
        false => view! { <Onward attempt index class="button" /> }.into_any(),
    };
    view! {
        <div class="callout">
            <p>"You passed this step earlier, and that still counts. The lab does not meet its goals now."</p>
            {way_on}
        </div>
    }
}

#[component]
fn Onward(attempt: Attempt, index: usize, class: &'static str) -> impl IntoView {
    let (place, label) = match attempt.step(index + 1) {
        Some(_) => (Place::Step(index + 1), "Next step"),
        None => (Place::End, "Finish the lesson"),
    };
    frame::options().step.is_none().then(|| view! { <a class=class href=attempt.url(place)>{label}</a> })
}
