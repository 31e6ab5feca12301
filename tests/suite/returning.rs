//! A lesson that is left and come back to, and a learner who takes a way of their own.

use deltalab::{
    lab::python::Python,
    lesson::{Lesson, check},
    messages::{Answer, Attended, Opening, Request},
    teaching::Handout,
};

use crate::{
    grading::{ANSWERS, GRADED, exam, grade, open, sit},
    support::deltalab,
    workbench::Page,
};

const COPYING: &str = "---
format: 1
title: Copying
rules: delta-4.4
own_lab: true
---
### Setup
```sql
CREATE TABLE t AS SELECT 1 AS id;
```
## Copy it
### Goal: There is a copy
```sql
SELECT count(*) = 1 FROM copy
```
### Solution
```sql
CREATE TABLE copy AS SELECT * FROM t;
```
### Also right
```sql
CREATE TABLE copy (id INT); INSERT INTO copy SELECT * FROM t;
```
## Empty the copy
### Goal: It is empty
```sql
SELECT count(*) = 0 FROM copy
```
### Solution
```sql
DELETE FROM copy;
```
";

fn attending(mut page: Page, lesson: &Lesson, own_lab: bool) -> Page {
    page.ask(Request::Attend(Box::new(Attended { lesson: lesson.clone(), own_lab }))).unwrap();
    page
}

#[test]
fn undo_outlasts_the_worker_and_stops_at_the_start_of_the_step() {
    let lesson = Lesson::parse(GRADED).unwrap();
    let mut page = Page::default();
    open(&mut page, &lesson, 1, false);
    page.run("INSERT INTO orders VALUES (7, 'cup', 1); SELECT nonsense; DELETE FROM orders; SELECT 1");

    let mut page = attending(page.restarted(), &lesson, false);
    assert_eq!(page.undoable.as_deref(), Some("DELETE FROM orders"));
    page.undo();
    assert_eq!(page.value("SELECT sum(id) FROM orders"), "8");
    page.undo();
    assert_eq!((page.value("SELECT sum(id) FROM orders"), &page.undoable), ("1".to_owned(), &None));
    assert_eq!(page.restarted().value("SELECT sum(id) FROM orders"), "1");
}

#[test]
fn undo_refuses_to_go_back_by_a_lesson_that_has_changed() {
    let mut page = Page::default();
    open(&mut page, &Lesson::parse(GRADED).unwrap(), 0, false);
    page.run("UPDATE orders SET qty = 9");
    let mut page = attending(page.restarted(), &Lesson::parse(&GRADED.replace("'tea'", "'pot'")).unwrap(), false);
    assert!(page.ask(Request::Undo).unwrap_err().message.contains("no longer give the same files"));
    assert_eq!(page.value("SELECT concat(item, qty) FROM orders"), "tea9");
}

#[test]
fn a_step_is_resumed_with_the_lab_that_it_was_left_with() {
    let lesson = Lesson::parse(GRADED).unwrap();
    let mut page = attending(Page::default(), &lesson, false);
    open(&mut page, &lesson, 1, false);
    page.run("CREATE TABLE mine AS SELECT 5 AS id");
    let left = page.saved();
    open(&mut page, &lesson, 0, false);
    page.run("CREATE TABLE other (id INT)");

    assert_eq!(page.ask(Request::Resume(left)), Ok(Answer::Opened(Opening::Resumed)));
    assert_eq!(page.undoable.as_deref(), Some("CREATE TABLE mine AS SELECT 5 AS id"));
    let tables = "SELECT concat_ws(' ', sort_array(collect_list(table_name))) FROM lab.tables";
    assert_eq!(page.restarted().value(tables), "mine orders");
}

#[test]
fn a_lesson_may_keep_the_learners_own_lab_whatever_their_answer() {
    let lesson = Lesson::parse(COPYING).unwrap();
    for (own_lab, opening, versions) in [(true, Opening::CarriedOn, "2"), (false, Opening::Realigned, "1")] {
        let mut page = attending(Page::default(), &lesson, own_lab);
        open(&mut page, &lesson, 0, false);
        page.run(&lesson.steps[0].also_right[0].text);
        assert_eq!(open(&mut page, &lesson, 1, true), opening);
        assert_eq!(page.value("SELECT count(*) FROM lab.versions WHERE table_name = 'copy'"), versions);
    }
}

#[test]
fn check_plays_such_a_lesson_on_from_each_right_answer() {
    let problems = |markdown: &str| check(markdown, &mut Python::absent()).iter().map(|it| it.to_string()).collect();
    let by_version = COPYING.replace(
        "DELETE FROM copy;",
        "INSERT OVERWRITE copy SELECT * FROM t EXCEPT SELECT * FROM copy VERSION AS OF 0;",
    );
    let found: [Vec<String>; 3] = [COPYING, &by_version, &by_version.replace("own_lab: true\n", "")].map(problems);
    let stuck = "line 22: After this answer, the solution of \"Empty the copy\" does not pass.";
    assert_eq!(found, [vec![], vec![stuck], vec![]]);
}

#[test]
fn a_table_of_the_learners_own_is_no_dead_end() {
    let lesson = Lesson::parse(COPYING).unwrap();
    for (typed, is_stuck) in [("CREATE TABLE copy (id INT)", false), ("CREATE OR REPLACE TABLE t (id INT)", true)] {
        let mut page = Page::default();
        open(&mut page, &lesson, 0, false);
        page.run(typed);
        assert_eq!(page.ask(Request::IsDeadEnd(lesson.steps[0].clone().into())), Ok(Answer::DeadEnd(is_stuck)));
    }
}

#[test]
fn check_passes_an_exam_as_it_is_handed_out_and_says_how_little_that_shows() {
    let copy = Handout::new(&exam()).unwrap().markdown;
    let printed = |markdown: &str| String::from_utf8(deltalab(&["check", "-"], markdown.as_bytes()).stdout).unwrap();
    assert!(printed(&copy).ends_with("start of step 1 were checked.\n1 passed, 0 failed\n"), "{}", printed(&copy));
    assert!(printed(&copy.replace("DELETE FROM orders", "DELETE FROM absent")).contains("This statement fails"));
    assert!(printed(&copy.replace("exam: true\n", "")).contains("needs a `### Solution`"));
}

#[test]
fn a_later_attempt_and_a_second_name_are_shown_and_cost_nothing() {
    let lesson = Lesson::parse(GRADED).unwrap();
    let receipt = sit(&lesson, &ANSWERS);
    let row = grade(&lesson, &receipt.replacen('{', r#"{"attempt": 2, "first_name": "Learner Zero","#, 1));
    assert_eq!(row.marks, grade(&lesson, &receipt).marks);
    let remarks = ["This is attempt 2 in its browser.", "The same attempt was first handed in as \"Learner Zero\"."];
    assert_eq!(row.problems, remarks);
}
