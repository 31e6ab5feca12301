//! The files that the page writes, and later reads: receipts and workspaces.

use deltalab::{
    Error,
    lab::Lab,
    lesson::Lesson,
    rules::Rulebook,
    teaching::gradebook,
    view::{Changes, Takeaway},
    workspace::{SANDBOX, SavedEntry, SavedEvent, SavedRun, Workspace},
};

use super::{Fuzzer, read_mangled, texts};
use crate::{
    grading::{ANSWERS, GRADED, grade, sit},
    support::tests_folder,
};

const USES: [&str; 6] = [
    "SELECT * FROM t",
    "SELECT * FROM lab.runs",
    "SELECT * FROM lab.files",
    "%commit slow",
    "CREATE TABLE another AS SELECT 1 AS id",
    "%advance 40 days\nVACUUM t",
];

#[test]
fn receipts() {
    let lesson = Lesson::parse(GRADED).unwrap();
    let receipt: serde_json::Value = serde_json::from_str(&sit(&lesson, &ANSWERS)).unwrap();
    // Without its indentation, the damage falls on what matters.
    read_mangled(&[receipt.to_string()], 300, |text| {
        let row = grade(&lesson, text);
        assert!(row.marks.len() == lesson.steps.len() || (row.marks.is_empty() && !row.problems.is_empty()));
        assert!(!row.problems.concat().contains("a bug of its own"), "{:?}", row.problems);
        assert!(!row.marks.last().is_some_and(|mark| mark.passed) || text.contains("RESTORE"));
        let csv = gradebook::csv(&lesson, std::slice::from_ref(&row)).unwrap();
        assert_eq!(str::from_utf8(&csv).unwrap().lines().count(), 2);
        !row.marks.is_empty()
    });
}

/// The errors of opening the lab, and of what a learner might then do in it.
fn errors_in(saved: &Changes) -> Vec<Error> {
    let mut lab = Lab::new(Rulebook::default());
    if let Err(error) = lab.apply(saved) {
        return vec![error];
    }
    lab.overview(None);
    lab.trail(1);
    let outcomes = USES.iter().flat_map(|script| lab.clone().run_script(script));
    outcomes.filter_map(|outcome| outcome.report(5).error).chain(lab.take_away(&Takeaway::Notebook).err()).collect()
}

fn fixtures() -> Vec<String> {
    texts(&tests_folder().join("workspaces"), "json")
}

#[test]
fn workspace_files() {
    read_mangled(&fixtures(), 200, |text| {
        let Ok(workspace) = Workspace::decode(text.as_bytes()) else { return false };
        let errors: Vec<Error> = workspace.labs.values().flat_map(errors_in).collect();
        assert_eq!(errors.iter().find(|error| error.class == "LAB_INTERNAL"), None);
        assert_eq!(Workspace::decode(&workspace.clone().encode().unwrap()), Ok(workspace));
        true
    });
}

#[test]
fn the_records_in_a_workspace() {
    let saved = Workspace::decode(fixtures()[0].as_bytes()).unwrap().labs.remove(SANDBOX).unwrap();
    Fuzzer::run(|fuzzer| {
        for (at, (key, text)) in saved.records.iter().enumerate() {
            for _ in 0..20 * fuzzer.effort {
                let (mut damaged, text) = (saved.clone(), fuzzer.mangle(text.as_ref().unwrap()));
                damaged.records[at].1 = Some(text.clone());
                fuzzer.attempt(format!("{key}: {text}"), || match serde_json::from_str(&text) {
                    Ok(SavedEntry { event: SavedEvent::Ran(run), .. }) => {
                        let (piece, report) = run.open();
                        assert_eq!(SavedRun::new(&piece, &report).open(), (piece, report));
                        Vec::new()
                    }
                    _ => errors_in(&damaged),
                });
            }
        }
    });
}
