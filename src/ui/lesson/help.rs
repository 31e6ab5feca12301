//! Hints one at a time, the solution, and a fresh start.

use leptos::prelude::*;

use super::attempt::Attempt;
use crate::{
    lesson::{Code, Prose},
    ui::{
        frame,
        progress::Progress,
        widgets::{Sql, Text},
    },
};

#[component]
pub fn Help(attempt: Attempt, index: usize, title: String, hints: Vec<Prose>, solution: Option<Code>) -> impl IntoView {
    let (progress, title) = (expect_context::<Progress>(), StoredValue::new(title));
    let mark = move || progress.mark(&attempt.id.read_value(), &title.read_value());
    let (offer, grading) = (frame::options(), attempt.lesson.read_value().grading);
    let (total, solution) = (if offer.hints { hints.len() } else { 0 }, solution.filter(|_| offer.solutions));

    // A hint that was paid for in another browser is in sight too.
    let (notes, paid) = (attempt.notes(index), if grading.is_some() { untrack(mark).hints } else { 0 });
    let shown = RwSignal::new(notes.hints.max(paid).min(total));
    let hint = move |number: usize| {
        let prose = hints.get(number).cloned().unwrap_or_default();
        view! { <div class="callout"><p class="eyebrow">{format!("Hint {}", number + 1)}</p> <Text prose /></div> }
    };
    let next = move || Some(shown.get() + 1).filter(|next| *next <= total);
    let label = move |next| if total == 1 { "Hint".to_owned() } else { format!("Hint {next} of {total}") };
    let show_hint = move |_| {
        shown.set(next().unwrap_or(total));
        attempt.change_notes(index, |notes| notes.hints = shown.get());
        if !mark().passed {
            progress.note_hints(&attempt.id.read_value(), &title.read_value(), shown.get());
        }
    };
    let hint_button = view! {
        <button aria-disabled=move || next().is_none().to_string() on:click=show_hint>
            {move || next().map_or("No more hints".to_owned(), label)}
        </button>
    };

    let (revealed, is_asking) = (RwSignal::new(notes.shows_solution), RwSignal::new(false));
    let (hint_cost, solution_cost) = grading.map_or((0, 0), |it| (it.hint_cost, it.solution_cost));
    let flip = move || {
        is_asking.set(false);
        revealed.update(|it| *it = !*it);
        attempt.change_notes(index, |notes| notes.shows_solution = revealed.get());
        if !mark().passed {
            progress.reveal(&attempt.id.read_value(), &title.read_value());
        }
    };
    let toggle = move |_| match solution_cost > 0 && !mark().passed && !mark().revealed {
        true => is_asking.update(|it| *it = !*it),
        false => flip(),
    };
    let price = (total > 0 && hint_cost > 0).then(|| format!("Each hint costs {hint_cost}% of this step's points."));
    let price = move || price.clone().filter(|_| !mark().passed).map(|text| view! { <p class="provenance">{text}</p> });
    let heading = move || match progress.has_revealed(&attempt.id.read_value(), &title.read_value()) {
        true => "One solution · recorded as revealed",
        false => "One solution",
    };
    let solution_button = solution.is_some().then(|| {
        view! {
            <button aria-expanded=move || (revealed.get() || is_asking.get()).to_string() on:click=toggle>
                {move || if attempt.is_solved() { "Compare with the solution" } else { "Solution" }}
            </button>
        }
    });
    let solution = move || {
        let text = solution.as_ref().filter(|_| revealed.get())?.text.clone();
        Some(view! {
            <div class="callout">
                <p class="eyebrow">{heading}</p>
                <Sql text=text.clone() />
                <button on:click=move |_| attempt.session.draft.offer(&text)>"Put it in the editor"</button>
            </div>
        })
    };
    view! {
        <div class="actions">
            {(total > 0).then_some(hint_button)}
            {solution_button}
            <button on:click=move |_| attempt.reset(index)>"Reset step"</button>
            <Show when=move || attempt.can_take_back_reset.get()>
                <button on:click=move |_| attempt.take_back_reset(index)>"Take back the reset"</button>
            </Show>
        </div>
        {price}
        <div aria-live="polite">
            <For each=move || 0..shown.get() key=|number| *number children=hint />
            <Show when=move || is_asking.get() && !mark().passed>
                <div class="callout warning">
                    <p>{format!("Seeing the solution costs {solution_cost}% of this step's points.")}</p>
                    <button on:click=move |_| flip()>"Show it anyway"</button>
                </div>
            </Show>
            {solution}
        </div>
    }
}
