//! One lab with its undo, behind one synchronous entry.

use super::{
    planning::Planning,
    undo::{UNDO_BUDGET, UndoStack},
};
use crate::{
    Error, Result,
    lab::{Lab, python::Python},
    lesson::{Lesson, Problem, check, is_dead_end, play, retrace},
    messages::{Answer, MAX_ROWS, Opening, Reply, Request, Undone},
    planner,
    rules::Rulebook,
    script::Piece,
    view::{Changes, Report},
};

pub struct Workbench {
    lab: Lab,
    undo: UndoStack,
    planning: Planning,
    python: Python,
}

impl Default for Workbench {
    fn default() -> Self {
        Self::with_undo_budget(UNDO_BUDGET)
    }
}

impl Workbench {
    pub fn with_undo_budget(bytes: u64) -> Self {
        Self {
            lab: Lab::new(Rulebook::default()),
            undo: UndoStack::new(bytes),
            planning: Planning::default(),
            python: Python::absent(),
        }
    }

    pub fn with_python(python: Python) -> Self {
        Self { python, ..Self::default() }
    }

    pub fn handle(&mut self, request: Request) -> Reply {
        // Looking changes nothing, and what is restored came from the journal.
        let is_news = !request.is_look()
            && !matches!(
                request,
                Request::Restore(_)
                    | Request::Compare(_)
                    | Request::TakeAway(_)
                    | Request::Plan(_)
                    | Request::Derive { .. }
                    | Request::IsDeadEnd(_)
                    | Request::Retrace { .. }
                    | Request::Check(_)
            );
        let before = is_news.then(|| self.lab.clone());
        let answer = self.answer(request);
        let changes = before.map(|before| self.lab.changes_since(&before));
        Reply { answer, changes, undoable: self.undo.last_statement().map(str::to_owned) }
    }

    fn answer(&mut self, request: Request) -> Result<Answer> {
        Ok(match request {
            Request::Restore(saved) => self.start_from(restored(&saved)?, Answer::Done),
            Request::Clear => self.start_from(Lab::new(self.lab.rulebook()), Answer::Done),
            Request::OpenStep { lesson, step, may_run_python: false, .. } if lesson.needs_python_for(step) => {
                self.start_from(play::stock(&lesson).map_err(broken_lesson)?, Answer::Opened(Opening::Waiting))
            }
            Request::OpenStep { lesson, step, carry_on, .. } => {
                let (lab, opening) = self.open_step(&lesson, step, carry_on)?;
                self.start_from(lab, Answer::Opened(opening))
            }
            Request::Run(piece) => Answer::Ran(self.run(&piece)),
            Request::SetRulebook(rulebook) => {
                let before = self.lab.clone();
                self.lab.choose_rulebook(rulebook)?;
                let statement = format!("the switch to {}", rulebook.title());
                self.undo.push(before, &self.lab, Undone { statement, revived_files: false, cleared_variables: false });
                Answer::Done
            }
            Request::Replace { saved, what } => {
                let before = std::mem::replace(&mut self.lab, restored(&saved)?);
                self.undo.push(before, &self.lab, Undone { statement: format!("opening {what}"), ..Undone::default() });
                Answer::Done
            }
            Request::Plan(plan) => Answer::Planned(self.planning.answer(*plan)?),
            Request::Derive { table } => Answer::Derived(planner::derive(&self.lab, &table)?.into()),
            Request::Undo => {
                let nothing = || Error::new("LAB_NOTHING_TO_UNDO", "There is nothing to undo.");
                let (lab, undone) = self.undo.pop().ok_or_else(nothing)?;
                // Variables may describe what has just been taken back, and cannot be taken back themselves.
                let cleared_variables = std::mem::replace(&mut self.lab, lab).forget_variables();
                self.lab.forget_variables();
                Answer::Undone(Undone { cleared_variables, ..undone })
            }
            Request::Overview { table } => Answer::Overview(self.lab.overview(table.as_deref())),
            Request::Panel { table, request } => Answer::Panel(self.lab.panel(&table, &request)?),
            Request::Import(items) => {
                let before = self.lab.clone();
                let arrival = self.lab.import(items)?;
                self.undo.push(before, &self.lab, Undone { statement: "the import".to_owned(), ..Undone::default() });
                Answer::Imported(arrival)
            }
            Request::Compare(pieces) => Answer::Compared(self.lab.compare_rulebooks(&pieces)?),
            Request::TakeAway(what) => Answer::File(self.lab.take_away(&what)?),
            Request::Assess(step) => Answer::Assessment(play::assess(&self.lab, &step)),
            Request::IsDeadEnd(step) => Answer::DeadEnd(is_dead_end(&self.lab, &step)),
            Request::Trail { step } => Answer::Trail(self.lab.trail(step)),
            Request::RestartStep { lesson, step } => {
                let lab = retrace::restart(&lesson, self.lab.trail(step), &mut self.python)?;
                self.start_from(lab, Answer::Opened(Opening::Retraced))
            }
            Request::Retrace { lesson, trail } => {
                Answer::Assessment(retrace::assess(&lesson, &trail, &mut self.python)?)
            }
            Request::Check(markdown) => Answer::Checked(check(&markdown, &mut self.python)),
        })
    }

    fn start_from(&mut self, lab: Lab, answer: Answer) -> Answer {
        self.lab = lab;
        self.undo.clear();
        answer
    }

    fn run(&mut self, piece: &Piece) -> Report {
        let before = self.lab.clone();
        let report = self.lab.run_with(piece, &mut self.python).report(MAX_ROWS);
        if report.changed {
            let undone =
                Undone { statement: piece.text.clone(), revived_files: report.deleted_files, cleared_variables: false };
            self.undo.push(before, &self.lab, undone);
        }
        report
    }

    fn open_step(&mut self, lesson: &Lesson, index: usize, carry_on: bool) -> Result<(Lab, Opening)> {
        let step = lesson.steps.get(index).ok_or_else(|| Error::internal("the lesson has no such step"))?;
        let replay = |python: &mut Python| play::replay(lesson, index, python).map_err(broken_lesson);
        let (mut lab, opening) = match carry_on {
            // An exam has no solutions to compare with.
            true if lesson.is_exam() || play::is_on_track(&self.lab, &self.python.rehearse(replay)?) => {
                let mut lab = self.lab.clone();
                lab.end_own_step();
                (lab, Opening::CarriedOn)
            }
            true => (replay(&mut self.python)?, Opening::Realigned),
            false => (replay(&mut self.python)?, Opening::Replayed),
        };
        play::enter(&mut lab, step, &mut self.python).map_err(broken_lesson)?;
        Ok((lab, opening))
    }
}

fn restored(saved: &Changes) -> Result<Lab> {
    let mut lab = Lab::new(Rulebook::default());
    lab.apply(saved)?;
    Ok(lab)
}

fn broken_lesson(problem: Problem) -> Error {
    Error::new("LAB_INVALID_LESSON", format!("The lesson cannot be set up. At {problem}"))
        .help("Its author can find faults like this with `deltalab check`.")
}
