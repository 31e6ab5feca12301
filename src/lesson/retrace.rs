//! Plays a lesson by a learner's own commands: to check a receipt, to start an exam's step again, or to get back
//! what is never saved, which is Python's variables and the labs that Undo goes back to.

use super::{Assessment, Lesson, Problem, Step, play};
use crate::{
    Error, Result,
    lab::{Lab, Outcome, python::Python},
    script::{Piece, PieceKind},
    view::{Move, Report, Trail},
};

/// How the trail's last step stands at its end.
pub fn assess(lesson: &Lesson, trail: &Trail, python: &mut Python) -> Result<Assessment> {
    let (lab, step) = follow(lesson, trail, python, |_| {})?;
    Ok(play::assess(&lab, step))
}

/// The lab as the trail's last step began.
pub fn restart(lesson: &Lesson, mut trail: Trail, python: &mut Python) -> Result<Lab> {
    trail.0.last_mut().into_iter().flatten().for_each(Vec::clear);
    Ok(follow(lesson, &trail, python, |_| {})?.0)
}

/// One statement of the trail's last step.
pub(crate) struct Stride<'a> {
    pub before: Lab,
    pub after: &'a Lab,
    pub piece: Piece,
    pub report: Report,
}

/// The lab at the trail's end, and the step that it is in.
pub(crate) fn follow<'a>(
    lesson: &'a Lesson,
    trail: &Trail,
    python: &mut Python,
    mut watch: impl FnMut(Stride),
) -> Result<(Lab, &'a Step)> {
    let misfit = |why: &str| Error::new("LAB_INVALID_TRAIL", format!("These commands {why}."));
    let broken =
        |problem: Problem| Error::new("LAB_INVALID_LESSON", format!("The lesson cannot be played. At {problem}"));
    let last = trail.last_step();
    let last_step = lesson.steps.get(last).ok_or_else(|| misfit("go on past the lesson's last step"))?;
    if !matches!(trail.0.last(), Some(Some(_))) {
        return Err(misfit("leave the step to its solution"));
    }
    if lesson.is_exam() && trail.0.contains(&None) {
        return Err(misfit("skip a step of an exam"));
    }
    let mut lab = play::prepare(lesson, python).map_err(broken)?;
    for (index, (step, moves)) in lesson.steps.iter().zip(&trail.0).enumerate() {
        play::enter(&mut lab, step, python).map_err(broken)?;
        let Some(moves) = moves else {
            play::solve(&mut lab, step, python).map_err(broken)?;
            continue;
        };
        for made in moves {
            let before = lab.clone();
            if let Some((piece, outcome)) = make(&mut lab, made, python)?.filter(|_| index == last) {
                watch(Stride { before, after: &lab, piece, report: outcome.report(0) });
            }
        }
        if index < last {
            lab.end_own_step();
        }
    }
    Ok((lab, last_step))
}

/// A statement that fails is part of the way too: it takes time, and a goal may ask for its error.
fn make(lab: &mut Lab, made: &Move, python: &mut Python) -> Result<Option<(Piece, Outcome)>> {
    let (kind, text) = match made {
        Move::Rules(rulebook) => return lab.choose_rulebook(*rulebook).map(|()| None),
        Move::Command(text) if text == Move::CLEAR_VARIABLES => {
            lab.forget_variables();
            return Ok(None);
        }
        Move::Sql(text) => (PieceKind::Sql, text),
        Move::Command(text) => (PieceKind::Command, text),
        Move::Python(text) => (PieceKind::Python, text),
    };
    let piece = Piece { kind, text: text.clone(), start: 0 };
    let outcome = lab.run_with(&piece, python);
    Ok(Some((piece, outcome)))
}
