//! What a lab keeps for a lesson: which runs were the learner's in each step, and whether the rulebook is locked.
//!
//! It is part of the lab so that Undo and saving treat it as they treat the runs.

use std::ops::Range;

use imbl::Vector;
use serde::{Deserialize, Serialize};

use super::Lab;
use crate::{
    Error, Result,
    rules::Rulebook,
    view::{Move, Trail},
};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Steps {
    /// One for each step that is over, with `None` for one that was not the learner's.
    ended: Vector<Option<Stretch>>,
    is_rulebook_locked: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Stretch {
    runs: Range<usize>,
    /// The rulebook at its end. A switch by the page's menu is not a run.
    rulebook: Rulebook,
}

impl Lab {
    /// Says whether it was locked before.
    pub fn lock_rulebook(&mut self, locked: bool) -> bool {
        std::mem::replace(&mut self.steps.is_rulebook_locked, locked)
    }

    /// A switch that the user asks for.
    pub fn choose_rulebook(&mut self, rulebook: Rulebook) -> Result<()> {
        if self.steps.is_rulebook_locked && rulebook != self.rulebook {
            let message = format!("This lesson is graded, so it keeps to the rules of {}.", self.rulebook.title());
            return Err(Error::new("LAB_RULES_LOCKED", message).help("The sandbox can compare the rulebooks."));
        }
        self.set_rulebook(rulebook);
        Ok(())
    }

    pub fn end_own_step(&mut self) {
        self.steps.ended.push_back(Some(self.present_stretch()));
    }

    pub fn end_given_step(&mut self) {
        self.steps.ended.push_back(None);
    }

    /// The way to the present step, which is the lesson's `step`, and through it.
    pub fn trail(&self, step: usize) -> Trail {
        // A lab that was saved before steps were kept knows only of the later ones.
        let unknown = std::iter::repeat_n(None, step.saturating_sub(self.steps.ended.len()));
        let stretches = unknown.chain(self.steps.ended.iter().cloned()).chain([Some(self.present_stretch())]);
        Trail(stretches.map(|stretch| Some(self.moves(&stretch?))).collect())
    }

    fn present_stretch(&self) -> Stretch {
        Stretch { runs: self.step_start..self.runs.len(), rulebook: self.rulebook }
    }

    fn moves(&self, stretch: &Stretch) -> Vec<Move> {
        let (mut moves, mut in_force) = (Vec::new(), None);
        let mut switch_to = |rulebook| {
            let is_news = in_force.replace(rulebook) != Some(rulebook);
            (is_news && !self.steps.is_rulebook_locked).then_some(Move::Rules(rulebook))
        };
        for run in self.runs.iter().take(stretch.runs.end).skip(stretch.runs.start) {
            moves.extend(switch_to(run.rulebook));
            moves.push(match run.statement.clone() {
                code if run.is_python() => Move::Python(code),
                command if command.starts_with('%') => Move::Command(command),
                statement => Move::Sql(statement),
            });
        }
        moves.extend(switch_to(stretch.rulebook));
        moves
    }
}
