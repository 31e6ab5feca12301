//! What guides a learner besides the lessons: the reference, the glossary, the index of errors and dead ends.

use deltalab::{
    lab::Lab,
    lesson::{Code, ErrorIndex, Glossary, Goal, Prose, Step, is_dead_end},
    reference::Reference,
    rules::Rulebook,
    script,
};

use crate::support::{attempt, deltalab, run};

#[test]
fn each_example_in_the_reference_shows_what_it_claims() {
    let reference = Reference::built_in().unwrap();
    let mut start = Lab::new(Rulebook::default());
    run(&mut start, &reference.setup);
    let mut faults = Vec::new();
    for entry in reference.entries() {
        let mut lab = start.clone();
        let mut reports: Vec<_> = script::split(&entry.example).iter().map(|it| lab.run(it).report(100)).collect();
        let last = reports.pop().unwrap();
        let cells = last.rows.into_iter().flat_map(|grid| {
            grid.columns.into_iter().map(|column| column.name).chain(grid.rows.into_iter().flatten().flatten())
        });
        let shown = match last.error {
            Some(error) => error.class,
            None => cells.chain(last.notes).chain([last.effect]).collect::<Vec<_>>().join("\n"),
        };
        if reports.iter().any(|it| it.error.is_some()) || !shown.to_lowercase().contains(&entry.shows.to_lowercase()) {
            faults.push(format!("{}: {shown}", entry.name));
        }
    }
    assert_eq!(faults, [""; 0]);
}

#[test]
fn an_error_finds_its_lesson_whatever_its_prefix() {
    let index = ErrorIndex::parse("format: 1\nerrors: [{class: TOO_SHORT, lesson: a}, {class: CONFLICT_*, lesson: b}]");
    let index = index.unwrap();
    let classes = ["DELTA_TOO_SHORT", "LAB_TOO_SHORT", "DELTA_CONFLICT_APPEND.WITH_HINT", "TOO_SHORTLY"];
    assert_eq!(classes.map(|class| index.lesson_for(class)), [Some("a"), Some("a"), Some("b"), None]);
}

#[test]
fn an_entry_for_one_cause_is_not_the_lesson_of_its_whole_class() {
    let index = |entries: &str| ErrorIndex::parse(&format!("format: 1\nerrors: [{entries}]"));
    let (cause, rest) = ("{class: X, says: [by hand], lesson: a}", "{class: X, lesson: b}");
    assert_eq!(index(cause).unwrap().lesson_for("X"), None);
    assert_eq!(index(&format!("{cause}, {rest}")).unwrap().lesson_for("X"), Some("b"));
    assert!(index(&format!("{rest}, {cause}")).unwrap_err().to_string().contains("match both"));
}

#[test]
fn the_hint_for_a_string_as_an_alias_is_valid_sql() {
    let mut lab = Lab::new(Rulebook::default());
    let error = attempt(&mut lab, "SELECT 1 AS 'a`b'").result.unwrap_err();
    assert_eq!(error.help.as_deref(), Some("Quote a name with backticks: `a``b`."));
    assert_eq!(run(&mut lab, "SELECT 1 AS `a``b`")[0][0], 1);
}

#[test]
fn check_names_a_fault_in_a_glossary_or_an_index_of_errors() {
    for (name, list, fault) in [
        (Glossary::FILE, "terms:\n- {term: log}", "Entry 1 of `terms` needs"),
        (Glossary::FILE, "terms:\n- {term: a, definition: x}\n- {term: b, also: [A], definition: y}", "line 4: `A`"),
        (ErrorIndex::FILE, "errors:\n- {class: DELTA_X, lesson: a}", "without its prefix"),
        (ErrorIndex::FILE, "errors:\n- {class: X_*, lesson: a}\n- {class: X_Y, lesson: a}", "match both"),
        (ErrorIndex::FILE, "errors:\n- {class: X, lesson: absent}", "there is no absent.md"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(name), format!("format: 1\n{list}")).unwrap();
        let output = deltalab(&["check", folder.path().to_str().unwrap()], b"");
        let printed = String::from_utf8_lossy(&output.stdout);
        assert!(printed.contains(fault) && printed.ends_with("0 passed, 1 failed\n"), "{printed}");
    }
}

#[test]
fn a_dead_end_is_a_lab_in_which_no_ending_of_the_solution_works() {
    let code = |text: &str| Code { line: 1, text: text.to_owned(), fails: false };
    let step = Step {
        goals: vec![Goal { label: Prose::default(), query: code("SELECT count(*) = 3 FROM t") }],
        solution: Some(code("INSERT INTO t VALUES (2); INSERT INTO t VALUES (3)")),
        ..Step::default()
    };
    for (typed, is_stuck) in [("SELECT 1", false), ("INSERT INTO t VALUES (2)", false), ("DELETE FROM t", true)] {
        let mut lab = Lab::new(Rulebook::default());
        run(&mut lab, &format!("CREATE TABLE t AS SELECT 1 AS id; {typed}"));
        assert_eq!(is_dead_end(&lab, &step), is_stuck, "{typed}");
    }
}
