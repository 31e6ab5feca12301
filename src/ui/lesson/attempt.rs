//! A learner's way through one lesson: which step the lab is set up for, and how it stands against the goals.

use std::sync::Arc;

use leptos::{prelude::*, task::spawn_local};

use crate::{
    lesson::{Assessment, Lesson, Step},
    messages::{Answer, Opening, Request},
    ui::{
        progress::Progress,
        route::{self, Place},
        session::{SavedSession, Session},
    },
    view::Trail,
    workspace::{PROOF, STEP, TITLE},
};

#[derive(Clone, Copy)]
pub struct Attempt {
    pub session: Session,
    saved: SavedSession,
    address: StoredValue<String>,
    /// What the learner's work is saved under.
    pub id: StoredValue<String>,
    pub lesson: StoredValue<Lesson>,
    /// Where the learner is. An exam may keep them from where they asked to go.
    pub place: RwSignal<Place>,
    /// `None` until the step's lab is ready.
    pub opening: RwSignal<Option<Opening>>,
    pub assessment: RwSignal<Option<Assessment>>,
    /// Whether the step's known answers have stopped working.
    pub is_dead_end: RwSignal<bool>,
    /// Whether the lab is the one that the learner left on an earlier visit.
    pub is_resumed: RwSignal<bool>,
    /// The step that the lab was last set up for.
    current: StoredValue<Option<usize>>,
    /// Counts the times that a step was opened, so that a late answer about an earlier one is dropped.
    openings: StoredValue<u64>,
}

impl Attempt {
    /// Sets the lab up for each place that the learner goes to, and assesses it after all that they run.
    pub fn start(saved: SavedSession, address: String, id: String, lesson: Lesson, wanted: Memo<Place>) -> Self {
        let (session, progress) = (saved.session, expect_context::<Progress>());
        let last = lesson.steps.len().saturating_sub(1);
        let start = match lesson.is_exam() {
            true => {
                let kept = saved.kept.get_value();
                let is_saved = |step: &Step| kept.journal().text(STEP) == Some(&step.title);
                Place::Step(lesson.steps.iter().position(is_saved).unwrap_or(0))
            }
            false => wanted.get_untracked(),
        };
        let attempt = Self {
            address: StoredValue::new(address),
            place: RwSignal::new(start),
            session,
            saved,
            is_dead_end: RwSignal::default(),
            is_resumed: RwSignal::default(),
            id: StoredValue::new(id),
            lesson: StoredValue::new(lesson),
            opening: RwSignal::default(),
            assessment: RwSignal::default(),
            current: StoredValue::default(),
            openings: StoredValue::default(),
        };
        let arrive = move |place: Place| match (place, attempt.current.get_value()) {
            // The summary keeps the lab that the learner finished with.
            (Place::End, Some(_)) => {}
            (Place::End, None) => attempt.open(last, false),
            (Place::Step(index), Some(current)) if index == current => {}
            (Place::Step(index), current) => {
                attempt.open(index, current.is_some_and(|current| current + 1 == index) && attempt.is_solved());
            }
        };
        let follow = move |place: Place| {
            if attempt.admits(place) {
                attempt.place.set(place);
                arrive(place);
            } else {
                route::replace(&attempt.url(attempt.place.get()));
            }
        };
        untrack(|| {
            attempt.resume(start, last);
            arrive(start);
            follow(wanted.get());
        });
        Effect::new(move || {
            progress.visit(&attempt.id.read_value(), &attempt.lesson.read_value(), attempt.place.get())
        });
        Effect::watch(move || wanted.get(), move |place, _, _| untrack(|| follow(*place)), false);
        Effect::watch(move || session.settled.track(), move |_, _, _| attempt.assess(progress), true);
        attempt
    }

    /// Takes up the saved lab, if it was set up for this place. That runs nothing.
    fn resume(self, place: Place, last: usize) {
        self.saved.lay_out();
        let index = if let Place::Step(index) = place { index } else { last };
        let is_saved = |step: &Step| self.saved.kept.read_value().journal().text(STEP) == Some(&step.title);
        let Some(step) = self.step(index).filter(is_saved) else { return self.session.forget() };
        self.current.set_value(Some(index));
        self.opening.set(Some(Opening::CarriedOn));
        self.is_resumed.set(true);
        step.show.into_iter().for_each(|tab| self.session.focus.tab.set(tab));
        self.session.refresh();
    }

    pub fn url(self, place: Place) -> String {
        route::lesson_url(&self.address.read_value(), place)
    }

    /// With no solutions to set a step up from, an exam only goes on from a step that is solved.
    pub fn admits(self, place: Place) -> bool {
        let steps = self.lesson.read_value().steps.len();
        let position = |place| if let Place::Step(index) = place { index } else { steps };
        !self.is_exam() || {
            let here = position(self.place.get()).min(steps.saturating_sub(1));
            position(place) == here || (position(place) == here + 1 && self.is_solved())
        }
    }

    pub fn is_exam(self) -> bool {
        self.lesson.read_value().is_exam()
    }

    /// The commands by which a step was last passed in this browser.
    pub fn proof(self, title: &str) -> Option<Trail> {
        let kept = self.saved.kept.get_value();
        serde_json::from_str(kept.journal().text(&format!("{PROOF}{title}"))?).ok()
    }

    pub fn step(self, index: usize) -> Option<Step> {
        self.lesson.read_value().steps.get(index).cloned()
    }

    pub fn is_solved(self) -> bool {
        self.assessment.with(|assessment| assessment.as_ref().is_some_and(Assessment::solved))
    }

    /// Gives the step the lab and the code that it starts with.
    pub fn open(self, index: usize, carry_on: bool) {
        let Some(step) = self.step(index) else { return };
        let session = self.session;
        session.stop();
        self.current.set_value(Some(index));
        self.openings.update_value(|count| *count += 1);
        self.opening.set(None);
        self.assessment.set(None);
        session.draft.load(step.starter.as_ref().or(step.solution.as_ref()).map_or("", |code| &code.text));
        if step.starter.is_none() {
            // The solution was loaded only for its language.
            session.draft.replace("");
        }
        self.is_dead_end.set(false);
        self.is_resumed.set(false);
        self.saved.kept.read_value().note(STEP, None);
        session.focus.look_at(None);
        step.show.into_iter().for_each(|tab| session.focus.tab.set(tab));

        if self.is_exam() && index > 0 {
            // Nobody comes this far without it, though it may have been on an earlier visit.
            session.has_pressed_run.set_value(true);
        }
        let waits = !session.has_pressed_run.get_value() && self.lesson.read_value().needs_python_for(index);
        session.before_run.set_value(waits.then_some(Arc::new(move || self.set_up(index, false))));
        self.set_up(index, carry_on);
    }

    fn set_up(self, index: usize, carry_on: bool) {
        let session = self.session;
        let (lesson, may_run_python) = (Box::new(self.lesson.get_value()), session.has_pressed_run.get_value());
        let request = match self.is_exam() && index > 0 && !carry_on {
            true => Request::RestartStep { lesson, step: index },
            false => Request::OpenStep { lesson, step: index, carry_on, may_run_python },
        };
        let this_opening = self.openings.get_value();
        session.act(request, move |answer| {
            let Answer::Opened(opening) = answer else { return };
            if opening != Opening::CarriedOn {
                session.forget();
            }
            if self.openings.get_value() == this_opening {
                self.opening.set(Some(opening));
                self.saved.kept.read_value().note(TITLE, Some(self.lesson.read_value().title.clone()));
                if opening != Opening::Waiting {
                    session.before_run.set_value(None);
                    self.saved.kept.read_value().note(STEP, self.step(index).map(|step| step.title));
                }
            }
        });
    }

    fn assess(self, progress: Progress) {
        let Some(index) = self.current.get_value() else { return };
        let Some(step) = self.step(index).filter(|_| self.opening.get_untracked().is_some()) else { return };
        let (title, this_opening) = (step.title.clone(), self.openings.get_value());
        let answer = self.session.ask(Request::Assess(Box::new(step.clone())));
        // Asked now, so that nothing can run between the two.
        let trail = self.session.ask(Request::Trail { step: index });
        spawn_local(async move {
            if let Ok(Answer::Assessment(assessment)) = answer.await
                && let Ok(Answer::Trail(trail)) = trail.await
                && self.openings.get_value() == this_opening
            {
                if assessment.solved() {
                    self.saved.kept.read_value().note(&format!("{PROOF}{title}"), serde_json::to_string(&trail).ok());
                    progress.pass(&self.id.read_value(), &title);
                }
                // A mistake that the author foresaw has its own, better, message.
                let is_touched = self.session.undoable.get_untracked().is_some() || self.is_resumed.get_untracked();
                let is_in_doubt = is_touched && !assessment.solved() && assessment.mistake.is_none();
                self.assessment.set(Some(assessment));
                let is_dead_end = is_in_doubt
                    && self.session.ask(Request::IsDeadEnd(Box::new(step))).await == Ok(Answer::DeadEnd(true));
                if self.openings.get_value() == this_opening {
                    self.is_dead_end.set(is_dead_end);
                }
            }
        });
    }
}
