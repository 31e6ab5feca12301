//! What makes a step the same step after its author has edited the lesson: its title, or else its goals.

use serde::{Deserialize, Serialize};

use super::Lesson;
use crate::fingerprint::fingerprint;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct StepId {
    pub title: String,
    /// A fingerprint of the goals' queries.
    goals: String,
}

impl Lesson {
    pub(crate) fn step_ids(&self) -> Vec<StepId> {
        let id = |step: &super::Step| StepId {
            title: step.title.clone(),
            goals: fingerprint(&step.goals.iter().map(|goal| goal.query.text.as_str()).collect::<Vec<_>>()),
        };
        self.steps.iter().map(id).collect()
    }

    /// The old and the new title of each step that has been renamed since the lesson had the steps `known`.
    pub(crate) fn renamed_since(&self, known: &[StepId]) -> Vec<(String, String)> {
        let is_among = |id: &StepId, ids: &[StepId]| ids.iter().any(|other| other.title == id.title);
        let present = self.step_ids();
        let mut new: Vec<&StepId> = present.iter().filter(|id| !is_among(id, known)).collect();
        let successor = |gone: &StepId| {
            let at = new.iter().position(|id| id.goals == gone.goals)?;
            Some((gone.title.clone(), new.remove(at).title.clone()))
        };
        known.iter().filter(|id| !is_among(id, &present)).filter_map(successor).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lesson(steps: &[(&str, &str)]) -> Lesson {
        let step = |(title, goal): &(&str, &str)| format!("## {title}\n### Goal: G\n```sql\nSELECT {goal}\n```\n");
        let steps: String = steps.iter().map(step).collect();
        Lesson::parse(&format!("---\nformat: 1\ntitle: T\nrules: delta-4.4\n---\n{steps}")).unwrap()
    }

    #[test]
    fn a_step_is_followed_through_a_new_title_and_a_move_but_not_through_new_goals_too() {
        let known = lesson(&[("One", "a"), ("Two", "b"), ("Three", "b"), ("Four", "c")]).step_ids();
        let edited = lesson(&[("New", "z"), ("Second", "b"), ("Third", "b"), ("One", "x"), ("Fourth", "y")]);
        let renamed = [("Two", "Second"), ("Three", "Third")].map(|(old, new)| (old.to_owned(), new.to_owned()));
        assert_eq!(edited.renamed_since(&known), renamed);
    }
}
