//! A graded lesson's score, and what each step is worth.

use leptos::prelude::*;

use super::attempt::Attempt;
use crate::{
    ui::{frame, progress::Progress},
    words,
};

#[component]
pub fn Standing(attempt: Attempt) -> impl IntoView {
    let progress = expect_context::<Progress>();
    let grading = attempt.lesson.read_value().grading.filter(|_| frame::options().step.is_none())?;
    let score = Memo::new(move |_| {
        let lesson = attempt.lesson.read_value();
        lesson.score(&progress.marks(&attempt.id.read_value(), &lesson))
    });
    let verdict = move || match score.get().passes() {
        true => "✓ Passed.".to_owned(),
        false => format!("{}% passes.", grading.pass_mark),
    };
    Some(view! {
        <p class="score" role="status" aria-label="Score">
            <strong>{move || format!("{} ({}%). ", score.get(), score.get().percent())}</strong>
            {verdict}
            {grading.is_exam.then_some(" This is an exam: its steps go in order.")}
        </p>
    })
}

#[component]
pub fn Worth(attempt: Attempt, index: usize) -> impl IntoView {
    let progress = expect_context::<Progress>();
    move || {
        let lesson = attempt.lesson.read_value();
        let step = lesson.grading.and(lesson.steps.get(index))?;
        let mark = progress.mark(&attempt.id.read_value(), &step.title);
        let text = match mark.passed {
            true => format!("You earned {} in this step.", lesson.step_score(index, mark)),
            false => format!("This step is worth {}.", words::count(step.worth(), "point")),
        };
        Some(view! { <p class="provenance">{text}</p> })
    }
}
