//! What arrives in a URL, or from an embed's host. Whatever is accepted must be written and read again unchanged.

use deltalab::{
    lesson::Lesson,
    links::{
        address::Source,
        route::{Route, lesson_url},
        scenarios, script,
    },
    planner::{PRESETS, Scenario},
    teaching::{embedding::Options, state::State},
};

use super::{Fuzzer, read_mangled};
use crate::grading::GRADED;

const SCRIPT: &str = "SELECT 'é/#%' FROM t WHERE id = 2;\n%advance 8 days";

#[test]
fn routes() {
    let seeds = ["#/lessons/vacuum/3", "#/lessons/url.1.https%3A%2F%2Fa/end", "#/teach/a1", "#/planner/a/b"];
    read_mangled(&seeds, 2000, |text| {
        let Route::Lesson(address, place) = Route::parse(text) else { return false };
        assert_eq!(Route::parse(&lesson_url(&address, place)), Route::Lesson(address.clone(), place));
        if let Ok(Source::Listed(id)) = Source::read(&address) {
            assert!(!id.contains(['.', '/', '\\', '%']), "it could leave the lessons' folder");
        }
        true
    });
}

#[test]
fn script_links() {
    let survives = |text: &str| {
        let link = script::write(text).unwrap();
        assert_eq!((Route::parse(&link), script::read(&link)), (Route::Sandbox, Some(Ok(text.to_owned()))));
        true
    };
    read_mangled(&[SCRIPT], 1000, survives);
    let link = script::write(SCRIPT).unwrap();
    read_mangled(&[link], 2000, |text| script::read(text).is_some_and(|read| read.is_ok_and(|it| survives(&it))));
}

#[test]
fn links_to_a_lessons_url() {
    let address = Source::remote("https://example.com:8080/week 4/é.md?v=2").unwrap().address().unwrap();
    read_mangled(&[address], 2000, |text| {
        let Ok(Source::Remote(url)) = Source::read(text) else { return false };
        assert!(["https://", "http://"].iter().any(|scheme| url.to_lowercase().starts_with(scheme)));
        let source = Source::Remote(url);
        assert_eq!(Source::read(&source.address().unwrap()), Ok(source));
        true
    });
}

#[test]
fn a_damaged_link_never_carries_another_lesson() {
    let address = Source::Carried(GRADED.to_owned()).address().unwrap();
    Fuzzer::run(|fuzzer| {
        for _ in 0..300 * fuzzer.effort {
            let corrupted = String::from_utf8_lossy(&fuzzer.corrupt(address.as_bytes())).into_owned();
            for text in [corrupted, fuzzer.mangle(&address)] {
                fuzzer.attempt(&text, || {
                    let read = Source::read(&text);
                    assert!(!matches!(&read, Ok(Source::Carried(markdown)) if markdown != GRADED));
                    read.err().into_iter().collect()
                });
            }
        }
    });
}

#[test]
fn scenarios_and_their_links() {
    let presets: Vec<Scenario> = PRESETS.iter().map(|preset| Scenario::parse(preset.text).unwrap()).collect();
    let survive = |read: &[Scenario]| {
        let link = scenarios::write(read);
        let Route::Planner(carried) = Route::parse(&link) else { panic!("another route") };
        assert_eq!(scenarios::read(&carried).map(|again| scenarios::write(&again)), Ok(link));
        true
    };
    let files: Vec<String> = presets.iter().map(Scenario::to_text).collect();
    read_mangled(&files, 1000, |text| Scenario::parse(text).is_ok_and(|it| survive(&[it])));
    let carried = scenarios::write(&presets[..2]).replace("#/planner/", "");
    read_mangled(&[carried], 300, |text| scenarios::read(text).is_ok_and(|read| survive(&read)));
}

#[test]
fn an_embeds_url() {
    let query = "?embed=1&id=week+4%26%C3%A9&step=2&theme=dark&views=log,files&hints=no&python=no";
    read_mangled(&[query], 2000, |text| {
        let Some(Ok(options)) = Options::read(text) else { return false };
        assert_eq!(Options::read(&options.url("", "")), Some(Ok(options)));
        true
    });
}

#[test]
fn an_embeds_state() {
    let lesson = Lesson::parse(GRADED).unwrap();
    let json = r#"{"format":1,"attempt":"a1","step":2,"passed":[1,2],"revealed":[2],"hints":[1,0]}"#;
    read_mangled(&[json], 2000, |text| {
        let Ok(Some(state)) = State::read(text, &lesson) else { return false };
        let marks = state.progress("id", &lesson).marks("id", &lesson);
        assert!(lesson.score(&marks).fraction() <= 1.0);
        let reported = State::new(state.attempt.clone(), state.step, &marks);
        assert!(reported.events_since(&state).is_empty(), "resuming is no news");
        assert_eq!(State::read(&serde_json::to_string(&reported).unwrap(), &lesson), Ok(Some(reported)));
        true
    });
}
