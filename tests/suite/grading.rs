//! Scores, the locked rulebook, exams, and receipts from the learner's worker to the instructor's table.

use deltalab::{
    lesson::{Lesson, Mark},
    messages::{Answer, Opening, Request},
    rules::Rulebook,
    teaching::{
        Handout,
        gradebook::{self, Row},
        receipt::Receipt,
        templates,
    },
    view::Trail,
};
use futures::executor::block_on;

use crate::workbench::Page;

/// Its steps are worth 1 and 3. A hint costs 25%, the solution all, and 70% passes.
pub const GRADED: &str = templates::ALL[1].2;
const PASSED: Mark = Mark { passed: true, revealed: false, hints: 0 };
pub const ANSWERS: [&str; 2] = ["SELECT * FROM orders VERSION AS OF 1", "RESTORE TABLE orders TO VERSION AS OF 1"];

pub fn exam() -> String {
    GRADED.replace("pass_mark:", "exam: true\npass_mark:")
}

pub fn open(page: &mut Page, lesson: &Lesson, step: usize, carry_on: bool) -> Opening {
    match page.ask(Request::OpenStep { lesson: Box::new(lesson.clone()), step, carry_on, may_run_python: true }) {
        Ok(Answer::Opened(opening)) => opening,
        other => panic!("{other:?}"),
    }
}

fn trail(page: &mut Page, step: usize) -> Option<Trail> {
    let Ok(Answer::Trail(trail)) = page.ask(Request::Trail { step }) else { panic!("no trail") };
    Some(trail)
}

/// The receipt of a learner who runs one script in each step.
pub fn sit(lesson: &Lesson, scripts: &[&str]) -> String {
    let mut page = Page::default();
    let mut steps = Vec::new();
    for (step, script) in scripts.iter().enumerate() {
        assert_ne!(open(&mut page, lesson, step, step > 0), Opening::Realigned);
        page.run(script);
        steps.push((Mark { hints: step, ..PASSED }, trail(&mut page, step)));
        page = page.restarted();
    }
    String::from_utf8(Receipt::new("Learner One", lesson, steps).encode().unwrap()).unwrap()
}

pub fn grade(lesson: &Lesson, receipt: &str) -> Row {
    let mut page = Page::default();
    block_on(Row::replay("one.json", receipt.as_bytes(), lesson, async |request| page.ask(request)))
}

fn passed(row: &Row) -> Vec<bool> {
    row.marks.iter().map(|mark| mark.passed).collect()
}

#[test]
fn help_takes_its_share_of_a_steps_points() {
    let lesson = Lesson::parse(GRADED).unwrap();
    let outcome = |marks: &[Mark]| (lesson.score(marks).percent(), lesson.score(marks).passes());
    assert_eq!(outcome(&[PASSED]), (25.0, false));
    assert_eq!(outcome(&[Mark::default(), PASSED]), (75.0, true));
    assert_eq!(outcome(&[PASSED, Mark { hints: 1, ..PASSED }]), (81.25, true));
    assert_eq!(outcome(&[PASSED, Mark { hints: usize::MAX, ..PASSED }]), (81.25, true), "the step has one hint");
    assert_eq!(outcome(&[PASSED, Mark { hints: 1, revealed: true, ..PASSED }]), (25.0, false), "never below 0");

    let practice = Lesson::parse(templates::ALL[0].2).unwrap();
    assert_eq!(practice.score(&[Mark { hints: 1, revealed: true, ..PASSED }]).to_string(), "1 of 1 point");
}

#[test]
fn faults_in_the_grading_name_their_line() {
    let cases = [
        ("pass_mark: 70", "pass_mark: 170", "line 6: `pass_mark` is a percentage"),
        ("pass_mark: 70", "minutes: 5", "line 7: `hint_cost` is for a graded lesson"),
        ("hint_cost: 25", "exam: perhaps", "line 7: `exam` must be true or false"),
        ("Points: 1", "Points: 1.5", "line 25: A step's points are a whole number"),
        ("## Bring the rows back", "## Look at the last good version", "line 44: In a graded lesson, each step needs"),
    ];
    for (sound, faulty, expected) in cases {
        let found = Lesson::parse(&GRADED.replace(sound, faulty)).unwrap_err()[0].to_string();
        assert!(found.starts_with(expected), "{expected}: {found}");
    }
    let worthless = GRADED.replace("Points: 1", "Points: 0").replace("Points: 3", "Points: 0");
    assert!(Lesson::parse(&worthless).unwrap_err()[0].message.starts_with("Every step has 0 points"));
}

#[test]
fn a_graded_lesson_locks_the_learners_rulebook_and_not_the_authors() {
    let markdown = GRADED.replace("### Points: 3", "### Setup\n```sql\n%rules delta-4.0\n```");
    let (lesson, mut page) = (Lesson::parse(&markdown).unwrap(), Page::default());
    open(&mut page, &lesson, 1, false);
    let mut page = page.restarted();
    assert_eq!(page.ask(Request::SetRulebook(Rulebook::Delta44)).unwrap_err().class, "LAB_RULES_LOCKED");
    assert!(page.run("%rules delta-4.4").error.unwrap().message.contains("keeps to the rules of Delta 4.0"));

    open(&mut page, &Lesson::parse(templates::ALL[0].2).unwrap(), 0, false);
    assert_eq!(page.run("%rules delta-4.0").error, None);
}

#[test]
fn an_exam_goes_on_from_the_learners_own_work_and_restarts_a_step_from_it() {
    let handout = Handout::new(&exam()).unwrap();
    assert!(!handout.markdown.contains(ANSWERS[0]) && !handout.markdown.contains(ANSWERS[1]), "{}", handout.markdown);
    let (lesson, mut page) = (Lesson::parse(&handout.markdown).unwrap(), Page::default());
    open(&mut page, &lesson, 0, false);
    page.run(&format!("CREATE TABLE mine AS SELECT 1 AS id; {}", ANSWERS[0]));
    assert_eq!(open(&mut page, &lesson, 1, true), Opening::CarriedOn);
    page.run("DROP TABLE mine");

    let mut page = page.restarted();
    for _ in 0..2 {
        page.ask(Request::RestartStep { lesson: Box::new(lesson.clone()), step: 1 }).unwrap();
        assert_eq!(page.run("DROP TABLE mine").error, None);
    }
}

#[test]
fn an_exams_python_step_is_still_in_python_without_its_solution() {
    let python = exam().replace(&format!("```sql\n{};", ANSWERS[0]), "```python\nprint('the answer')");
    let started = python.replace("### Points: 1", "### Starter\n```python\nprint()\n```");
    for (markdown, starter) in [(python, "%python\n"), (started, "%python\nprint()")] {
        let Handout { lesson, markdown } = Handout::new(&markdown).unwrap();
        assert!(!markdown.contains("the answer"), "{markdown}");
        for lesson in [lesson.for_learners(), Lesson::parse(&markdown).unwrap()] {
            let starters: Vec<_> = lesson.steps.iter().map(|step| Some(&*step.starter.as_ref()?.text)).collect();
            assert_eq!(starters, [Some(starter), None]);
        }
    }
}

#[test]
fn a_receipt_passes_as_it_was_earned_and_fails_once_altered() {
    let lesson = Lesson::parse(GRADED).unwrap();
    let receipt = sit(&lesson, &ANSWERS);
    let row = grade(&lesson, &receipt);
    assert_eq!((row.name.as_str(), row.counts(), &row.problems), ("Learner One", [2, 1, 0], &vec![]));
    assert_eq!(grade(&lesson, &format!("\u{feff}{}", receipt.replace('\n', "\r\n"))), row);

    let altered = grade(&lesson, &receipt.replace("TO VERSION AS OF 1", "TO VERSION AS OF 2"));
    assert_eq!(passed(&altered), [true, false]);
    assert_eq!(altered.problems, ["Step 2 fails. Its commands do not meet the goals."]);

    let stricter = Lesson::parse(&GRADED.replace("count(*) = 3", "count(*) = 4")).unwrap();
    assert_eq!(passed(&grade(&stricter, &receipt)), [true, false], "the instructor's copy decides");
}

#[test]
fn a_receipt_cannot_lean_on_the_solution_or_on_another_step() {
    let lesson = Lesson::parse(GRADED).unwrap();
    let honest = Receipt::decode(sit(&lesson, &ANSWERS).as_bytes()).unwrap();
    let with_second = |lesson: &Lesson, trail: Trail| {
        let mut receipt = honest.clone();
        receipt.steps[1].commands = Some(trail);
        grade(lesson, str::from_utf8(&receipt.encode().unwrap()).unwrap()).problems.concat()
    };
    assert!(with_second(&lesson, Trail(vec![None, None])).contains("leave the step to its solution"));
    assert!(with_second(&lesson, honest.steps[0].commands.clone().unwrap()).contains("for another step"));

    let jumped = Trail(vec![None, honest.steps[1].commands.clone().unwrap().0.remove(1)]);
    assert_eq!(with_second(&lesson, jumped.clone()), "");
    assert!(with_second(&Lesson::parse(&exam()).unwrap(), jumped).contains("skip a step of an exam"));
}

#[test]
fn a_trail_has_failures_and_switches_but_nothing_undone_and_no_solution() {
    let lesson = Lesson::parse(&GRADED.replace("pass_mark: 70\nhint_cost: 25\nsolution_cost: 100\n", "")).unwrap();
    let mut page = Page::default();
    open(&mut page, &lesson, 1, false);
    page.run("SELECT nonsense; DROP TABLE orders");
    page.undo();
    page.ask(Request::SetRulebook(Rulebook::Delta40)).unwrap();
    page.run("%advance 1 day");
    assert_eq!(
        serde_json::to_string(&trail(&mut page, 1)).unwrap(),
        r#"[null,[{"rules":"delta-4.4"},{"sql":"SELECT nonsense"},{"rules":"delta-4.0"},{"command":"%advance 1 day"}]]"#
    );
}

#[test]
fn the_receipts_of_built_in_lessons_replay() {
    for id in ["which-retention", "two-writers", "redshift-vacuum", "the-nightly-job"] {
        let markdown = std::fs::read_to_string(format!("{}/lessons/{id}.md", env!("CARGO_MANIFEST_DIR"))).unwrap();
        let lesson = Lesson::parse(&markdown).unwrap();
        let solutions: Vec<&str> = lesson.steps.iter().map(|step| &*step.solution.as_ref().unwrap().text).collect();
        let row = grade(&lesson, &sit(&lesson, &solutions));
        assert_eq!((row.counts()[0], row.problems), (lesson.steps.len(), vec![]), "{id}");
    }
}

#[test]
fn a_file_that_is_no_usable_receipt_gets_its_reason() {
    let lesson = Lesson::parse(GRADED).unwrap();
    let receipt = sit(&lesson, &ANSWERS);
    let cases = [
        ("name,grade".to_owned(), "This is not a Delta Lab receipt."),
        (receipt[..receipt.len() / 2].to_owned(), "The receipt is damaged: EOF"),
        (receipt.replace("\"format\": 1", "\"format\": 2"), "The receipt is in format 2"),
        (receipt.replace("Learner One", " "), "A receipt needs a name"),
        (receipt.replace(&lesson.title, "Other"), "This receipt is for another lesson: \"Other\""),
        (receipt.clone() + &" ".repeat(5_000_000), "A receipt may be up to 5.0 MB"),
    ];
    for (text, expected) in cases {
        let row = grade(&lesson, &text);
        assert!(row.marks.is_empty() && row.problems[0].starts_with(expected), "{expected}: {row:?}");
    }
}

#[test]
fn an_engine_that_did_not_start_gives_no_grade_and_not_a_zero() {
    let lesson = Lesson::parse(GRADED).unwrap();
    let broken = async |_| Err(deltalab::Error::new("LAB_PYTHON_UNAVAILABLE", "Python did not start."));
    let row = block_on(Row::replay("one.json", sit(&lesson, &ANSWERS).as_bytes(), &lesson, broken));
    assert_eq!((row.marks, row.problems), (vec![], vec!["Python did not start.".to_owned()]));
}

#[test]
fn the_csv_has_the_grades_and_keeps_names_as_text() {
    let lesson = Lesson::parse(GRADED).unwrap();
    let row = |name: &str, marks: &[Mark]| Row {
        file: "a.json".into(),
        name: name.into(),
        marks: marks.into(),
        problems: vec![],
    };
    let rows = [row("One, \"Learner\"", &[PASSED, Mark { hints: 1, ..PASSED }]), row("\t=1+1;@x", &[])];
    assert_eq!(
        String::from_utf8(gradebook::csv(&lesson, &rows).unwrap()).unwrap(),
        "\u{feff}name,percent,points,passed,steps_passed,hints_used,solutions_revealed,step_1_points,step_2_points,file,problems\n\
         \"One, \"\"Learner\"\"\",81.25,3.25,yes,2,1,0,1,2.25,a.json,\n\
         '=1+1;'@x,,,,,,,,,a.json,\n"
    );
}
