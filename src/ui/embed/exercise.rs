//! An embedded lesson, and what it tells its host.
//!
//! It starts at once from what this browser has, since a host may never answer. If one does, its word holds: the
//! browser's attempt may be another learner's.

use leptos::{ev, prelude::*};
use serde_json::json;
use wasm_bindgen::prelude::*;

use super::options;
use crate::{
    Error,
    lesson::{Lesson, Score},
    teaching::state::State,
    ui::{
        bridge,
        lesson::{SavedLesson, Unopened, fetched},
        progress::{Progress, storage},
        route::{self, Place, Route},
    },
    words,
    workspace::{embedded_id, fingerprint},
};

/// Followed by the embed's fingerprint. The number is the format, as in `progress.rs`.
const KEY: &str = "deltalab.embed.1.";

#[derive(Clone, Copy)]
struct Embed {
    address: StoredValue<String>,
    lesson: StoredValue<Lesson>,
    /// Tells it from every other embed in this browser.
    fingerprint: StoredValue<String>,
    /// The host's answer, as JSON.
    told: RwSignal<Option<String>>,
    /// The state that the attempt on screen started from.
    begun: RwSignal<State>,
    /// The step that a new attempt starts at, counted from 1.
    first_step: usize,
}

#[component]
pub fn Exercise(address: String, place: Place) -> impl IntoView {
    let told = RwSignal::new(None);
    let on_answer = Closure::<dyn Fn(String)>::new(move |json| _ = told.try_set(Some(json)));
    bridge::ask_for_state(on_answer.into_js_value().unchecked_ref());
    fetched(address, move |address, id, lesson| {
        if let Some(why) = unfit(&lesson) {
            return view! { <Unopened details=vec![why] /> }.into_any();
        }
        let fingerprint = fingerprint(&[&id, &options().id, &options().step.map_or(0, |index| index + 1).to_string()]);
        let stored = storage().and_then(|storage| storage.get_item(&format!("{KEY}{fingerprint}")).ok()?);
        let stored = stored.and_then(|json| State::read(&json, &lesson).ok()?);
        let first_step = number_of(place, &lesson);
        let embed = Embed {
            begun: RwSignal::new(stored.unwrap_or_else(|| State::new(bridge::random_name(), first_step, &[]))),
            address: StoredValue::new(address),
            lesson: StoredValue::new(lesson),
            fingerprint: StoredValue::new(fingerprint),
            told,
            first_step,
        };
        let sitting = move || {
            let begun = embed.begun.get();
            view! { <Sitting embed begun /> }.into_any()
        };
        sitting.into_any()
    })
}

/// Why the step that was asked for cannot be shown alone.
fn unfit(lesson: &Lesson) -> Option<String> {
    match options().step? {
        index if index >= lesson.steps.len() => Some(format!(
            "There is no step {}: the lesson has {}.",
            index + 1,
            words::count(lesson.steps.len(), "step")
        )),
        1.. if lesson.is_exam() => {
            Some("An exam's steps go in order, so a later one cannot be shown alone.".to_owned())
        }
        _ => None,
    }
}

fn number_of(place: Place, lesson: &Lesson) -> usize {
    let steps = lesson.steps.len();
    1 + if let Place::Step(index) = place { index.min(steps) } else { steps }
}

impl Embed {
    fn place_at(self, number: usize) -> Place {
        let index = options().step.unwrap_or(number.saturating_sub(1));
        if index < self.lesson.read_value().steps.len() { Place::Step(index) } else { Place::End }
    }

    fn score(self, state: &State) -> Score {
        let lesson = self.lesson.read_value();
        match options().step {
            Some(index) => lesson.step_score(index, state.mark(index)),
            None => lesson.score(&(0..lesson.steps.len()).map(|index| state.mark(index)).collect::<Vec<_>>()),
        }
    }

    fn send_event(self, name: &str, step: usize, state: &State) {
        let data = json!({"format": State::FORMAT, "step": step, "score": self.score(state).fraction()});
        bridge::send_event(name, &data.to_string());
    }
}

/// One attempt. Another takes its place, with a lab and a worker of its own, if the host names one.
#[component]
fn Sitting(embed: Embed, begun: State) -> impl IntoView {
    let progress = expect_context::<Progress>();
    let id = StoredValue::new(embedded_id(&[&embed.fingerprint.read_value(), &begun.attempt]));
    let wanted = RwSignal::new(Place::End);
    let go_to = move |number: usize| {
        wanted.set(embed.place_at(number));
        route::replace(&route::lesson_url(&embed.address.read_value(), embed.place_at(number)));
    };
    let take_in = move |state: &State| progress.take_in(state.progress(&id.read_value(), &embed.lesson.read_value()));
    take_in(&begun);
    go_to(begun.step);
    let listener = window_event_listener(ev::hashchange, move |_| match Route::current() {
        Route::Lesson(address, place) if address == *embed.address.read_value() => {
            wanted.set(embed.place_at(number_of(place, &embed.lesson.read_value())));
        }
        // The host has pointed its frame at something else.
        _ => location().reload().unwrap_or_default(),
    });
    on_cleanup(move || listener.remove());

    let state = Memo::new(move |_| {
        let lesson = embed.lesson.read_value();
        State::new(begun.attempt.clone(), number_of(wanted.get(), &lesson), &progress.marks(&id.read_value(), &lesson))
    });
    let trouble = talk_to_host(embed, state, move |told, goes_there| {
        take_in(told);
        if goes_there {
            go_to(told.step);
        }
    });
    let alert = |error: Error| view! { <p class="banner" role="alert">{error.message} " It was not restored."</p> };
    view! {
        {move || trouble.get().map(alert)}
        <SavedLesson
            address=embed.address.get_value()
            id=id.get_value()
            lesson=embed.lesson.get_value()
            place=Memo::new(move |_| wanted.get())
        />
    }
}

/// Reports each change to `state`, and has `restore` add what the host has kept. Gives any fault in that.
fn talk_to_host(embed: Embed, state: Memo<State>, restore: impl Fn(&State, bool) + 'static) -> RwSignal<Option<Error>> {
    let trouble = RwSignal::new(None);
    // What the host need not be told.
    let known = RwSignal::new(state.get_untracked());
    let (is_confirmed, has_reported) = (StoredValue::new(false), StoredValue::new(false));
    embed.send_event("ready", known.get_untracked().step, &known.get_untracked());

    let hear = move |json: &str| {
        let (here, is_under_way) = (state.get(), has_reported.get_value());
        let told = State::read(json, &embed.lesson.read_value());
        match told {
            Err(error) => trouble.set(Some(error)),
            Ok(None) if here.has_marks() && !is_under_way => {
                embed.begun.set(State::new(bridge::random_name(), embed.first_step, &[]));
            }
            Ok(None) => {}
            Ok(Some(told)) if told.attempt != here.attempt && !is_under_way => embed.begun.set(told),
            Ok(Some(told)) => {
                // If the host is ahead, the learner has since worked in another browser.
                restore(&told, !bridge::is_used() && !told.events_since(&here).is_empty());
                is_confirmed.set_value(true);
                known.set(told);
            }
        }
    };
    Effect::new(move || embed.told.get().iter().for_each(|json| untrack(|| hear(json))));

    Effect::new(move || {
        let (now, before) = (state.get(), known.get());
        let json = serde_json::to_string(&now).unwrap_or_default();
        storage()
            .and_then(|storage| storage.set_item(&format!("{KEY}{}", *embed.fingerprint.read_value()), &json).ok());
        // Until the learner acts or the host knows the attempt, a report could put another's score in place of theirs.
        if now == before || !(bridge::is_used() || is_confirmed.get_value()) {
            return;
        }
        bridge::report_score(embed.score(&now).fraction(), &json);
        now.events_since(&before).into_iter().for_each(|(name, step)| embed.send_event(name, step, &now));
        has_reported.set_value(true);
        known.set(now);
    });
    trouble
}
