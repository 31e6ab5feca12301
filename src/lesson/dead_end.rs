//! Whether a learner has left the lab in a state from which the step's known answers no longer work.

use super::{Code, Step, play};
use crate::{
    lab::Lab,
    script::{self, Piece, PieceKind},
};

/// How many of an answer's endings are tried. Each try runs on a copy of the lab, after every Run.
const MAX_ENDINGS: usize = 12;

/// A learner may be part of the way through an answer, so its endings are tried as well as the whole of it.
/// Python runs only when the learner says so, and so a step that is answered in Python is never a dead end.
pub fn is_dead_end(lab: &Lab, step: &Step) -> bool {
    let pieces = |answer: &Code| script::split(&answer.text);
    let answers: Vec<Vec<Piece>> = step.solution.iter().chain(&step.also_right).map(pieces).collect();
    if answers.is_empty() || answers.iter().flatten().any(|piece| piece.kind == PieceKind::Python) {
        return false;
    }
    let solves = |lab: &Lab, ending: &[Piece]| {
        let mut lab = lab.clone();
        for piece in ending {
            lab.run(piece);
        }
        play::assess(&lab, step).solved()
    };
    // A new table takes nothing away, though an answer that makes one of the same name would now fail.
    let tidied = lab.without_new_tables();
    !answers.iter().any(|answer| {
        let later_starts = answer.len().saturating_sub(MAX_ENDINGS).max(1)..=answer.len();
        solves(lab, answer)
            || later_starts.into_iter().any(|start| solves(lab, &answer[start..]))
            || solves(&tidied, answer)
    })
}
