//! Proves a lesson by playing it: every step starts unsolved, and every answer does what its author says.

use super::{
    Code, Lesson, Problem, Step, keeps_own_lab,
    play::{assess, enter, perform, prepare, replay, solve, test},
};
use crate::lab::{Lab, python::Python};

/// Everything wrong with a lesson, in the order of its lines.
pub fn check(markdown: &str, python: &mut Python) -> Vec<Problem> {
    let lesson = match Lesson::parse(markdown) {
        Ok(lesson) => lesson,
        Err(problems) => return problems,
    };
    let mut problems = Vec::new();
    let played = match lesson.is_exam_copy() {
        true => check_exam_copy(&lesson, &mut problems, python),
        false => play_through(&lesson, keeps_own_lab(markdown), &mut problems, python),
    };
    problems.extend(played.err());
    problems.sort_by_key(|problem| problem.line);
    problems
}

/// With no solutions, only the first step can be reached.
fn check_exam_copy(lesson: &Lesson, problems: &mut Vec<Problem>, python: &mut Python) -> Result<(), Problem> {
    let mut lab = prepare(lesson, python)?;
    for (number, step) in lesson.steps.iter().enumerate() {
        if number == 0 {
            enter(&mut lab, step, python)?;
        }
        problems.extend(check_start(&lab, step).filter(|_| number == 0 || step.goals.is_empty()));
    }
    Ok(())
}

/// Stops at a problem that leaves the later steps with no lab to start from.
fn play_through(
    lesson: &Lesson,
    own_lab: bool,
    problems: &mut Vec<Problem>,
    python: &mut Python,
) -> Result<(), Problem> {
    let mut lab = prepare(lesson, python)?;
    for (number, step) in lesson.steps.iter().enumerate() {
        enter(&mut lab, step, python)?;
        let solution = step.solution.as_ref();
        let solution = solution.ok_or_else(|| Problem::new(step.line, "The step needs a `### Solution`."))?;
        problems.extend(check_start(&lab, step));
        // Python's variables cannot be copied with the lab, so each trial replays the way here.
        let copy = |python: &mut Python| match lesson.needs_python_for(number) {
            true => replay(lesson, number, python).and_then(|mut lab| enter(&mut lab, step, python).map(|()| lab)),
            false => Ok(lab.clone()),
        };
        python.rehearse(|python| {
            for index in 0..step.mistakes.len() {
                problems.extend(check_mistake(copy(python)?, step, index, python));
            }
            for answer in &step.also_right {
                let mut lab = copy(python)?;
                let found = check_answer(&mut lab, step, answer, python).unwrap_or_else(|failure| vec![failure]);
                if own_lab && found.is_empty() {
                    problems.extend(check_way_on(lab, answer, &lesson.steps[number + 1..], python));
                }
                problems.extend(found);
            }
            Ok(())
        })?;
        problems.extend(check_answer(&mut lab, step, solution, python)?);
    }
    Ok(())
}

fn check_start(lab: &Lab, step: &Step) -> Option<Problem> {
    let start = assess(lab, step);
    if step.goals.is_empty() {
        Some(Problem::new(step.line, "The step needs a `### Goal: …`."))
    } else if start.solved() {
        Some(Problem::new(step.line, "The step starts solved: every goal is met before the learner does anything."))
    } else {
        let mistake = step.mistakes.get(start.mistake?)?;
        Some(Problem::new(mistake.when.line, "This mistake shows before the learner does anything."))
    }
}

fn check_answer(lab: &mut Lab, step: &Step, answer: &Code, python: &mut Python) -> Result<Vec<Problem>, Problem> {
    perform(lab, answer, python)?;
    let unmet = step.goals.iter().filter_map(|goal| match test(lab, &goal.query) {
        Ok(finding) if finding.met => None,
        Ok(finding) => {
            let (label, found) = (goal.label.markdown(), finding.found.unwrap_or_default());
            let message = format!("This answer does not meet the goal \"{label}\". {found}");
            Some(Problem::new(answer.line, message.trim_end()))
        }
        Err(error) => Some(Problem::new(goal.query.line, format!("The goal's query fails: {error}"))),
    });
    Ok(unmet.collect())
}

/// Where the learner keeps their own lab, the later solutions must work after each right answer.
fn check_way_on(mut lab: Lab, answer: &Code, later: &[Step], python: &mut Python) -> Option<Problem> {
    let is_passed = |step: &&Step| {
        let is_entered = enter(&mut lab, step, python).is_ok();
        let is_solved = assess(&lab, step).solved();
        is_entered && (is_solved || (solve(&mut lab, step, python).is_ok() && assess(&lab, step).solved()))
    };
    let passed = later.iter().take_while(is_passed).count();
    let stuck = later.get(passed)?;
    Some(Problem::new(answer.line, format!("After this answer, the solution of \"{}\" does not pass.", stuck.title)))
}

fn check_mistake(mut lab: Lab, step: &Step, index: usize, python: &mut Python) -> Option<Problem> {
    let mistake = step.mistakes.get(index)?;
    lab.run_script_with(&mistake.example.text, python);
    let assessment = assess(&lab, step);
    let (code, message) = match test(&lab, &mistake.when) {
        Err(error) => (&mistake.when, format!("The mistake's query fails: {error}")),
        Ok(_) if assessment.solved() => (&mistake.example, "This mistake meets every goal.".to_owned()),
        Ok(finding) if !finding.met => (&mistake.when, "This query does not notice its own example.".to_owned()),
        Ok(_) if assessment.mistake == Some(index) => return None,
        Ok(_) => (&mistake.example, "An earlier mistake's message shows for this example.".to_owned()),
    };
    Some(Problem::new(code.line, message))
}
