//! What instructors write: lessons, and the files of a course.

use deltalab::{
    lab::python::Python,
    lesson::{Course, ErrorIndex, Glossary, Lesson, Prose, check, editing::Document},
    teaching::{Handout, templates},
};

use super::{read_mangled, texts};
use crate::{grading::exam, support::tests_folder};

#[test]
fn lessons_and_course_files() {
    let folder = tests_folder().join("../lessons");
    let mut seeds = texts(&folder, "md");
    // Most of a lesson is prose, so its head is also tried alone.
    seeds.extend(seeds.clone().iter().map(|text| text.chars().take(400).collect()));
    read_mangled(&seeds, 300, |text| Lesson::parse(text).is_ok());
    read_mangled(&texts(&folder, "yaml"), 100, |text| {
        [Course::parse(text).is_ok(), Glossary::parse(text).is_ok(), ErrorIndex::parse(text).is_ok()].contains(&true)
    });
}

#[test]
fn a_lesson_that_can_be_read_can_be_checked() {
    read_mangled(&[templates::ALL[0].2, templates::ALL[1].2], 100, |text| {
        let problems = check(text, &mut Python::absent());
        assert!(problems.iter().all(|problem| !problem.message.contains("LAB_INTERNAL")), "{problems:?}");
        problems.is_empty()
    });
}

#[test]
fn an_exams_handout_lacks_its_answers_and_nothing_else() {
    let python = templates::ALL[2].2.replace("pass_mark:", "exam: true\npass_mark:").replace("Starter", "Setup");
    let outline = |lesson: Lesson| -> Vec<_> {
        let steps = lesson.steps.into_iter();
        steps.map(|it| (it.title, it.goals.len(), it.hints, it.starter.map(|code| code.text), it.solution)).collect()
    };
    read_mangled(&[exam(), python], 1000, |text| {
        let Ok(Handout { lesson, markdown }) = Handout::new(text) else { return false };
        assert_eq!(outline(Lesson::parse(&markdown).unwrap()), outline(lesson.for_learners()));
        true
    });
}

#[test]
fn any_attached_text_stays_a_file() {
    read_mangled(&["a,b\n1,2\n```\n## c\n---\n\t3,4\n"], 300, |text| {
        let edited = Document::read(templates::ALL[0].2).unwrap().with_file("/a", text.as_bytes()).unwrap();
        let lesson = Lesson::parse(&edited).unwrap();
        // Text may lose a byte order mark, and change its line endings.
        let lines = |text: &str| text.replace('\u{feff}', "").replace("\r\n", "\n").replace('\r', "\n");
        let stored = str::from_utf8(&lesson.files[0].bytes).unwrap();
        assert_eq!((lines(stored).trim_end(), lesson.steps.len()), (lines(text).trim_end(), 1));
        true
    });
}

#[test]
fn prose_brings_no_markup_of_its_own() {
    let seeds = [
        "<script>a</script>\n\n[b](javascript:c) <img src=d> ![e](f)",
        "| <img> |\n|---|\n| [a] |\n\n[a]: javascript:b",
    ];
    read_mangled(&seeds, 1000, |text| {
        let html = Prose::new(text).html();
        assert!(["<script", "<img", "href=\"j"].iter().all(|markup| !html.contains(markup)), "{html}");
        true
    });
}
