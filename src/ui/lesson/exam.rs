//! Attempts at an exam. A computer may be shared, so work from another sitting is shown only to one who claims it.

use leptos::prelude::*;

use super::{
    SavedLesson,
    attempt::Attempt,
    records::{self, HANDED_IN, RESTARTS},
};
use crate::{
    ui::{
        confirm::Confirm, header::Header, library::Opened, progress::Progress, route::Place, saving::Shelf,
        widgets::set_title,
    },
    workspace::{LESSON, attempt_id},
};

/// Followed by an exam's id. The number is the format.
const SEAT_KEY: &str = "deltalab.seat.1.";

/// Which attempt at an exam this tab is sitting. It lasts over a reload, and ends with the tab or with a receipt.
#[derive(Clone, Copy)]
pub struct Seat(StoredValue<String>);

impl Seat {
    pub fn at(exam: &str) -> Self {
        Self(StoredValue::new(format!("{SEAT_KEY}{exam}")))
    }

    pub fn attempt(self) -> Option<usize> {
        tab_storage()?.get_item(&self.0.read_value()).ok()??.parse().ok()
    }

    pub fn take(self, number: usize) {
        tab_storage().iter().for_each(|storage| _ = storage.set_item(&self.0.read_value(), &number.to_string()));
    }

    pub fn leave(self) {
        tab_storage().iter().for_each(|storage| _ = storage.remove_item(&self.0.read_value()));
    }
}

fn tab_storage() -> Option<web_sys::Storage> {
    window().session_storage().ok().flatten()
}

/// The attempt on screen, for the parts of the page that end it or hand it in.
#[derive(Clone, Copy)]
pub struct Sitting {
    pub seat: Seat,
    /// Counted from 1.
    pub number: usize,
    /// Whether a course keeps this learner's marks. A new attempt then keeps them too.
    pub is_hosted: Signal<bool>,
    pub start_another: Callback<()>,
}

impl Sitting {
    pub fn attempt_number(self, attempt: Attempt) -> usize {
        self.number.saturating_add(records::read(&attempt.kept().journal(), RESTARTS).unwrap_or(0))
    }
}

/// An attempt that has work in it.
#[derive(Clone)]
pub struct Held {
    pub number: usize,
    handed_in_as: Option<String>,
}

impl Held {
    pub async fn find(shelf: Shelf, id: &str, number: usize) -> Option<Self> {
        let kept = shelf.load(&format!("{LESSON}{id}")).await;
        let journal = kept.journal();
        records::has_work(&journal).then(|| Self { number, handed_in_as: journal.text(HANDED_IN).map(str::to_owned) })
    }
}

/// An exam on the site itself. Each attempt has a lab and marks of its own, so a new one destroys nothing.
#[component]
pub fn Exam(opened: Opened, place: Memo<Option<Place>>) -> impl IntoView {
    let (shelf, progress, seat) = (expect_context::<Shelf>(), expect_context::<Progress>(), Seat::at(&opened.id));
    let opened = StoredValue::new(opened);
    let count = move || progress.count_attempts(&opened.read_value().id);
    let chosen = RwSignal::new(seat.attempt().filter(|number| (1..=count()).contains(number)));
    let choose = move |number| {
        seat.take(number);
        chosen.set(Some(number));
    };
    let door = move || {
        let (exam, count) = (opened.read_value().id.clone(), count());
        let held = LocalResource::new(move || {
            let exam = exam.clone();
            async move {
                let mut held = Vec::new();
                for number in 1..=count {
                    held.extend(Held::find(shelf, &attempt_id(&exam, number), number).await);
                }
                held
            }
        });
        move || {
            let held = held.get()?;
            let unused = count + usize::from(held.last().is_some_and(|last| last.number == count));
            let title = opened.read_value().lesson.title.clone();
            Some(view! { <Door title held on_continue=choose on_new=move |()| choose(unused) /> })
        }
    };
    move || match chosen.get() {
        Some(number) => untrack(|| {
            let mut opened = opened.get_value();
            opened.id = attempt_id(&opened.id, number);
            let start_another = Callback::new(move |()| choose(count() + 1));
            let sitting = Some(Sitting { seat, number, is_hosted: Signal::stored(false), start_another });
            view! { <SavedLesson opened place sitting /> }.into_any()
        }),
        None => untrack(door).into_any(),
    }
}

/// Asks whose the saved work is. With none, it lets the learner straight in.
#[component]
pub fn Door(
    title: String,
    held: Vec<Held>,
    #[prop(into)] on_continue: Callback<usize>,
    #[prop(into)] on_new: Callback<()>,
) -> impl IntoView {
    if held.is_empty() {
        Effect::new(move || on_new.run(()));
        return view! { <Header /> }.into_any();
    }
    set_title(&title);
    let way_back = move |Held { number, handed_in_as }| {
        let standing = handed_in_as.map_or("not handed in".to_owned(), |name| format!("handed in as {name}"));
        view! {
            <li>
                <span>{format!("Attempt {number}, {standing}")}</span>
                <button on:click=move |_| on_continue.run(number)>{format!("Continue attempt {number}")}</button>
            </li>
        }
    };
    view! {
        <Header />
        <main class="sheet my-work">
            <h1>{title}</h1>
            <p>"This browser already holds work on this exam. Continue it only if it is yours."</p>
            <ul class="labs">{held.into_iter().map(way_back).collect_view()}</ul>
            <div class="actions"><button class="primary" on:click=move |_| on_new.run(())>"Start a new attempt"</button></div>
        </main>
    }
    .into_any()
}

/// The way out of an exam that can no longer be won, and the way in for the next learner.
#[component]
pub fn NewAttempt(attempt: Attempt, sitting: Sitting) -> impl IntoView {
    let question = Signal::derive(move || {
        let marks = match sitting.is_hosted.get() {
            true => "You keep the points that you have earned.",
            false => "It starts with no points.",
        };
        format!(
            "A new attempt goes back to step 1, with new tables. {marks} Your receipt will say which attempt it is."
        )
    });
    let begin = move |()| if sitting.is_hosted.get() { attempt.restart_exam() } else { sitting.start_another.run(()) };
    view! {
        <div class="actions">
            <Confirm label="Start a new attempt" question yes="Go back to step 1" on_confirm=begin />
        </div>
    }
}
