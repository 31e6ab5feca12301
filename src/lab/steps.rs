//! A lesson's steps: which runs were the learner's in each, and whether the rulebook is locked.

use std::sync::Arc;

use super::{
    Lab,
    state::{Run, Stretch},
};
use crate::{
    Result,
    rules::Rulebook,
    view::{Move, Trail},
};

impl Lab {
    /// Says whether it was locked before.
    pub fn lock_rulebook(&mut self, locked: bool) -> bool {
        std::mem::replace(&mut self.state.steps.is_rulebook_locked, locked)
    }

    /// A switch that the user asks for. It fails while the rulebook is locked.
    pub fn choose_rulebook(&mut self, rulebook: Rulebook) -> Result<()> {
        self.state.choose_rulebook(rulebook)
    }

    /// Runs from here on count as `this_step` in `lab.runs`.
    pub fn begin_step(&mut self) {
        self.state.step_start = self.state.runs.len();
    }

    /// Ends a step that the learner played.
    pub fn end_own_step(&mut self) {
        let stretch = self.present_stretch();
        self.state.steps.ended.push_back(Some(stretch));
    }

    /// Ends a step that its solution played.
    pub fn end_given_step(&mut self) {
        self.state.steps.ended.push_back(None);
    }

    /// The way to the present step, which is the lesson's `step`, and through it.
    pub fn trail(&self, step: usize) -> Trail {
        // A lab that was saved before steps were kept knows only of the later ones.
        let unknown = std::iter::repeat_n(None, step.saturating_sub(self.state.steps.ended.len()));
        let stretches = unknown.chain(self.state.steps.ended.iter().cloned()).chain([Some(self.present_stretch())]);
        Trail(stretches.map(|stretch| Some(self.moves(&stretch?))).collect())
    }

    /// The last statement of this step that changed the lab.
    pub(crate) fn last_change_in_step(&self) -> Option<&str> {
        self.runs_in_step().rfind(|run| run.changed).map(|run| run.statement.as_str())
    }

    /// A copy without the tables that were made in this step.
    pub(crate) fn without_new_tables(&self) -> Self {
        let mut lab = self.clone();
        let is_creation = |run: &&Arc<Run>| run.changed && run.kind == "CREATE TABLE";
        for table in self.runs_in_step().filter(is_creation).filter_map(|run| run.table.as_ref()) {
            lab.run_script(&format!("DROP TABLE {}", self.state.name_of(table)));
        }
        lab
    }

    fn runs_in_step(&self) -> impl DoubleEndedIterator<Item = &Arc<Run>> {
        self.state.runs.iter().skip(self.state.step_start)
    }

    fn present_stretch(&self) -> Stretch {
        Stretch { runs: self.state.step_start..self.state.runs.len(), rulebook: self.state.rulebook }
    }

    fn moves(&self, stretch: &Stretch) -> Vec<Move> {
        let (mut moves, mut in_force) = (Vec::new(), None);
        let mut switch_to = |rulebook| {
            let is_news = in_force.replace(rulebook) != Some(rulebook);
            (is_news && !self.state.steps.is_rulebook_locked).then_some(Move::Rules(rulebook))
        };
        for run in self.state.runs.iter().take(stretch.runs.end).skip(stretch.runs.start) {
            moves.extend(switch_to(run.rulebook));
            moves.extend(run.lost_variables.then(|| Move::Command(Move::CLEAR_VARIABLES.to_owned())));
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
