//! Reading lessons and course files.

use deltalab::{
    lesson::{Course, Lesson, Prose, Tab},
    rules::Rulebook,
};
use proptest::{prelude::*, test_runner::RngSeed};

const HEAD: &str = "---\nformat: 1\ntitle: Test\nrules: delta-4.0\n---\n";
const BUILT_IN: &str = include_str!("../../lessons/a-table-is-a-folder.md");

fn problems(markdown: &str) -> Vec<String> {
    Lesson::parse(markdown).err().unwrap_or_default().iter().map(ToString::to_string).collect()
}

#[test]
fn a_lesson_is_read_into_steps_and_parts() {
    let lesson = Lesson::parse(&format!(
        "{HEAD}Welcome.\n## First\nText.\n\n```sql\n## not a step\n```\n### Show: log\n\
         ### Predict: Which?\n- [ ] This\n  > No,\n  > not this.\n- [x] That\n  Yes.\n\
         ### Hint\nOne.\n### Hint\nTwo.\n### Solution\n```sql fails\nSELECT x;\n```\n## At work\nBye."
    ))
    .unwrap();
    let [step] = &lesson.steps[..] else { panic!("{lesson:?}") };
    assert_eq!((lesson.rulebook, lesson.introduction.markdown()), (Rulebook::Delta40, "Welcome."));
    assert_eq!(step.prose.markdown(), "Text.\n\n```sql\n## not a step\n```");
    assert_eq!((step.show, step.hints.len()), (Some(Tab::Log), 2));
    let choices = &step.prediction.as_ref().unwrap().choices;
    let choices: Vec<_> = choices.iter().map(|it| (it.label.markdown(), it.right, it.feedback.markdown())).collect();
    assert_eq!(choices, [("This", false, "No,\nnot this."), ("That", true, "Yes.")]);
    let solution = step.solution.as_ref().unwrap();
    assert_eq!((solution.line, solution.text.as_str(), solution.fails), (26, "SELECT x;", true));
    assert_eq!(lesson.at_work, Some(Prose::new("Bye.")));
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    let windows = format!("\u{feff}{}", BUILT_IN.replace('\n', "\r\n"));
    assert_eq!(Lesson::parse(&windows).unwrap(), Lesson::parse(BUILT_IN).unwrap());
}

#[test]
fn a_file_with_mixed_line_endings_reads_the_same() {
    assert_eq!(Lesson::parse(&BUILT_IN.replace("\n###", "\r###")).unwrap(), Lesson::parse(BUILT_IN).unwrap());
}

#[test]
fn headings_copied_from_a_web_page_read_the_same() {
    let copied = BUILT_IN.replace("## ", "##\u{a0}").replace("Also right", "Also\u{a0}right");
    assert_eq!(Lesson::parse(&copied).unwrap(), Lesson::parse(BUILT_IN).unwrap());
}

#[test]
fn faults_in_the_settings_name_their_line() {
    let cases = [
        ("## Step", "line 1: A lesson starts with its settings"),
        ("---\ntitle: T\n---\n", "line 2: Say which format"),
        ("---\ntitle: T\nformat: 2\nnew: yes\n---\n", "line 3: This file has format 2"),
        ("---\nformat: 1\ntitel: T\n---\n", "line 3: There is no setting `titel`"),
        ("---\nformat: 1\ntitle: a: b\n---\n", "line 3: This is not valid YAML"),
        ("---\nformat: 1\ntitle: &a T\nsummary: *a\n---\n", "line 4: YAML aliases"),
        ("---\nformat: 1\ntitle: [[[[[[[[[T]]]]]]]]]\n---\n", "line 3: The settings are nested too deeply"),
        ("---\nformat: 1\ntitle: T\nrules: delta-9\n---\n", "line 4: There is no rulebook"),
        ("---\nformat: 1\ntitle: T\nrules: delta-4.4\nstart: soon\n---\n", "line 5: Write `start` as"),
        ("---\nformat: 1\ntitle: T\nrules: delta-4.4\nstart: 9999-01-01\n---\n", "line 5: Write `start` as"),
        (HEAD, "line 1: The lesson has no steps"),
        (&"x".repeat(3_000_000), "line 1: The file is larger than the limit of 2.0 MB"),
    ];
    for (markdown, expected) in cases {
        let found = problems(markdown);
        assert!(found.len() == 1 && found[0].starts_with(expected), "{expected}: {found:?}");
    }
}

#[test]
fn every_fault_in_the_parts_is_listed() {
    let found = problems(&format!(
        "{HEAD}### Hint\n## Step\n### Gaol\n### Goal\n### Solution\nJust prose.\n### Starter\n```js\n```\n\
         ### Show: Log\n### Show: Rows\n### Predict: Eh?\n- [x] Only\n### Mistake\nOops.\n## At work\n## More"
    ));
    let lines: Vec<&str> = found.iter().map(|problem| problem.split(':').next().unwrap()).collect();
    assert_eq!(lines, [6, 8, 9, 10, 13, 16, 17, 19, 22].map(|line| format!("line {line}")), "{found:#?}");
}

#[test]
fn prose_keeps_markup_and_unsafe_links_as_text() {
    let html = |markdown| Prose::new(markdown).inline_html().trim().to_owned();
    assert_eq!(html("<script>a()</script>"), "&lt;script&gt;a()&lt;/script&gt;");
    assert_eq!(html("a <b onclick=x>b"), "a &lt;b onclick=x&gt;b");
    assert_eq!(
        html("[a](javascript:x) [b](JaVa&#83;cript:x) [c](data:text/html,x) <javascript:d>"),
        "a b c javascript:d"
    );
    assert_eq!(html("![a picture](https://example.com/a.png)"), "a picture");
    assert_eq!(html("[`go`](#/sandbox)"), "<a href=\"#/sandbox\"><code>go</code></a>");
    assert_eq!(html("[docs](https://example.com/)"), "<a href=\"https://example.com/\">docs</a>");
}

#[test]
fn the_course_lists_each_lesson_file_once() {
    let course = Course::parse(include_str!("../../lessons/course.yaml")).unwrap();
    let mut listed: Vec<String> = course.lessons().map(|id| format!("{id}.md")).collect();
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/lessons")).unwrap();
    let names = folder.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut stored: Vec<String> = names.filter(|name| name.ends_with(".md")).collect();
    listed.sort();
    stored.sort();
    assert_eq!(listed, stored);
}

#[test]
fn a_course_cannot_name_a_file_outside_its_folder() {
    let problem = Course::parse("format: 1\ntitle: T\nunits:\n- title: U\n  lessons:\n  - ../secret\n").unwrap_err();
    assert_eq!((problem.line, problem.message.ends_with("not `../secret`.")), (6, true));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_lesson_is_read_or_refused_with_a_line_that_it_has(
        at in 0..BUILT_IN.len(),
        cut in 0..200_usize,
        junk in "(#|`|\n|\r|-|:|>|\\[x\\]|é| |\t){0,12}",
    ) {
        let kept = |range: std::ops::Range<usize>| String::from_utf8_lossy(&BUILT_IN.as_bytes()[range]);
        let damaged = format!("{}{junk}{}", kept(0..at), kept(BUILT_IN.len().min(at + cut)..BUILT_IN.len()));
        match Lesson::parse(&damaged) {
            Ok(lesson) => prop_assert!(!lesson.steps.is_empty()),
            Err(problems) => {
                let lines = 1..=damaged.matches(['\n', '\r']).count() + 2;
                prop_assert!(problems.iter().all(|problem| lines.contains(&problem.line)));
            }
        }
    }
}
