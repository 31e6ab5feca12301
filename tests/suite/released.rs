//! What each release wrote must open whole. `tests/released/README.md` describes the samples.

use std::{collections::BTreeMap, fs};

use deltalab::{
    lab::{Lab, python::Python},
    lesson::{Lesson, retrace},
    links::{
        address::Source,
        route::{Place, Route},
        scenarios, script,
    },
    rules::Rulebook,
    teaching::{Handout, embedding::Options, receipt::Receipt, scorm::Package, state::State},
    view::Changes,
    workspace::{AUTHORED, RESULT, SANDBOX, SavedEntry, SavedEvent, Workspace},
};
use serde::Serialize;
use serde_json::{Value, json};

use crate::support::{attempt, run, tests_folder};

const RELEASES: [Release; 1] = [Release("83fdfe0")];

struct Release(&'static str);

impl Release {
    fn text(&self, name: &str) -> String {
        fs::read_to_string(tests_folder().join("released").join(self.0).join(name)).unwrap()
    }

    fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.text(name)).unwrap()
    }

    fn link(&self, name: &str) -> String {
        self.json("links.json")[name].as_str().unwrap().to_owned()
    }

    fn lesson(&self, name: &str) -> Lesson {
        Lesson::parse(&self.text(&format!("{name}.md"))).unwrap()
    }

    fn workspace(&self) -> Workspace {
        Workspace::decode(self.text("workspace.json").as_bytes()).unwrap()
    }

    fn sandbox(&self) -> Lab {
        opened(&self.workspace().labs[SANDBOX])
    }
}

fn opened(saved: &Changes) -> Lab {
    let mut lab = Lab::new(Rulebook::default());
    lab.apply(saved).unwrap();
    lab
}

/// A later build may add a field, but must keep each that was saved.
fn assert_keeps(later: &Value, saved: &Value, place: &str) {
    match (later, saved) {
        (Value::Object(later), Value::Object(saved)) => {
            for (key, value) in saved {
                assert_keeps(later.get(key).unwrap_or(&Value::Null), value, &format!("{place}.{key}"));
            }
        }
        (Value::Array(later), Value::Array(saved)) if later.len() == saved.len() => {
            later.iter().zip(saved).for_each(|(later, saved)| assert_keeps(later, saved, place));
        }
        _ => assert_eq!(later, saved, "{place}"),
    }
}

fn as_json(value: &impl Serialize) -> Value {
    serde_json::to_value(value).unwrap()
}

fn records(changes: &Changes) -> BTreeMap<&str, &str> {
    changes.records.iter().map(|(key, text)| (key.as_str(), text.as_deref().unwrap())).collect()
}

#[test]
fn a_workspace_file_is_saved_again_whole() {
    for release in RELEASES {
        let again = serde_json::from_slice(&release.workspace().encode().unwrap()).unwrap();
        assert_keeps(&again, &release.json("workspace.json"), "workspace");
    }
}

#[test]
fn each_lab_keeps_every_file_and_record() {
    for release in RELEASES {
        let workspace = release.workspace();
        for kind in ["catalog", "writers", "imports", "systems", "redshift/", "run/", "deleted/", RESULT] {
            assert!(records(&workspace.labs[SANDBOX]).keys().any(|key| key.starts_with(kind)), "no sample of {kind}");
        }
        for (name, saved) in workspace.labs.iter().filter(|(name, _)| !name.starts_with(AUTHORED)) {
            let again = opened(saved).changes_since(&Lab::new(Rulebook::default()));
            assert!(again.files == saved.files, "the files of {name}");
            let again = records(&again);
            for (key, text) in records(saved) {
                let later = match again.get(key) {
                    Some(later) => serde_json::from_str(later).unwrap(),
                    None if key.starts_with(RESULT) => as_json(&serde_json::from_str::<SavedEntry>(text).unwrap()),
                    None if key.starts_with("page/") => continue,
                    None => panic!("{name} lost {key}"),
                };
                assert_keeps(&later, &serde_json::from_str(text).unwrap(), &format!("{name}: {key}"));
            }
        }
    }
}

#[test]
fn the_sandbox_gives_the_results_that_the_release_gave() {
    for release in RELEASES {
        let (saved, mut lab) = (release.workspace().labs.remove(SANDBOX).unwrap(), release.sandbox());
        let results = records(&saved).into_iter().filter(|(key, _)| key.starts_with(RESULT));
        let runs = results.filter_map(|(_, text)| match serde_json::from_str::<SavedEntry>(text).unwrap().event {
            SavedEvent::Ran(ran) => Some(ran.open()),
            SavedEvent::Remark(_) => None,
        });
        let probes: Vec<_> = runs.skip_while(|(piece, _)| !piece.text.contains("SELECT 'probes'")).collect();
        assert!(probes.len() > 20);
        for (piece, released) in probes {
            let today = attempt(&mut lab, &piece.text).report(1000);
            assert_eq!((today.error, &released.error), (None, &None), "{}", piece.text);
            let Some((today, released)) = today.rows.zip(released.rows) else {
                assert!(piece.text.starts_with('%'), "{}", piece.text);
                continue;
            };
            // A view may gain a column, at its end.
            let kept = today.rows.iter().map(|row| &row[..released.columns.len()]).take(released.rows.len());
            assert_eq!(kept.collect::<Vec<_>>(), released.rows, "{}", piece.text);
            assert_eq!(today.total_rows, released.total_rows, "{}", piece.text);
        }
    }
}

#[test]
fn waiting_writers_and_jobs_go_on() {
    for release in RELEASES {
        let mut lab = release.sandbox();
        let merged = run(&mut lab, "%commit merger\nSELECT id, note FROM shop.orders ORDER BY id");
        assert_eq!(merged, [[json!(1), json!("tea")], [json!(3), json!("kettle")]]);
        assert_eq!(run(&mut lab, "%commit appender\nSELECT id FROM old ORDER BY id"), [[2], [3]]);
        let lost = attempt(&mut lab, "%commit loser").result.unwrap_err();
        assert!(lost.class.starts_with("DELTA_CONCURRENT_APPEND"), "{lost}");
        assert_eq!(run(&mut lab, "%commit loader\n%commit expiry\nSELECT id FROM trips ORDER BY id"), [[1], [3]]);

        let unsorted = "%use redshift\nSELECT unsorted > 0 FROM svv_table_info WHERE \"table\" = 'visits'";
        assert_eq!(run(&mut lab, unsorted), [[true]]);
        assert_eq!(run(&mut lab, &format!("%commit sorter\n{unsorted}")), [[false]]);

        let nightly = "%use spark\nSELECT count(*) FROM lab.job_runs WHERE job = 'nightly'";
        assert_eq!(run(&mut lab, nightly), [[1]]);
        assert_eq!(run(&mut lab, &format!("%advance 2 days\n{nightly}")), [[3]]);
    }
}

#[test]
fn links_give_what_they_carried() {
    for release in RELEASES {
        let script = script::read(&release.link("script")).unwrap().unwrap();
        assert_eq!(script, "CREATE TABLE linked AS SELECT '<b>é/#%' AS k;\nSELECT k FROM linked");

        let source = |fragment: &str| match Route::parse(fragment) {
            Route::Lesson(address, Place::Step(0)) => Source::read(&address).unwrap(),
            other => panic!("{other:?}"),
        };
        let carried = Source::Carried(release.text("graded.md"));
        assert_eq!(source(&release.link("carried")), carried);
        assert!(release.workspace().labs.contains_key(&format!("lessons/{}", carried.id())), "its saved lab is found");
        assert_eq!(source(&release.link("remote")), Source::remote("https://example.edu/week 4.md").unwrap());

        let embed = release.link("embed");
        let options = Options::read(embed.split('#').next().unwrap()).unwrap().unwrap();
        assert!(!options.id.is_empty() && embed.contains(&format!("&id={}&", options.id)));
        assert_eq!(options, Options { id: options.id.clone(), theme: Some("dark".into()), ..Options::default() });

        let link = release.link("planner");
        let Route::Planner(carried) = Route::parse(&link) else { panic!("{link}") };
        let policies = scenarios::read(&carried).unwrap();
        for (policy, text) in policies.iter().zip(carried.split('/')) {
            let text = percent_encoding::percent_decode_str(text).decode_utf8().unwrap();
            let again = policy.to_text();
            assert!(text.lines().all(|line| again.lines().any(|it| it == line)), "{text}\nbecame\n{again}");
        }
        assert_eq!(policies.len(), 2);
    }
}

#[test]
fn an_embeds_state_is_read_and_written_back() {
    for release in RELEASES {
        let messages = release.json("embed-messages.json");
        let saved = messages.as_array().unwrap().iter().rev().find_map(|message| message.get("state")).unwrap();
        let state = State::read(&saved.to_string(), &release.lesson("graded")).unwrap().unwrap();
        assert_eq!((state.step, &state.passed[..], &state.hints[..]), (2, &[1][..], &[1, 0][..]));
        assert_keeps(&as_json(&state), saved, "state");
    }
}

/// The browser's test replays the third, which needs Python.
#[test]
fn receipts_still_pass_their_steps() {
    for release in RELEASES {
        for name in ["graded", "practice"] {
            let (lesson, file) = (release.lesson(name), format!("{name}.receipt.json"));
            let receipt = Receipt::decode(release.text(&file).as_bytes()).unwrap();
            assert_keeps(&as_json(&receipt), &release.json(&file), &file);
            receipt.check_fits(&lesson).unwrap();
            let assess = |trail| retrace::assess(&lesson, trail, &mut Python::absent()).unwrap().solved();
            let passed: Vec<_> = receipt.steps.iter().flat_map(|claim| &claim.commands).map(assess).collect();
            assert_eq!(passed, vec![true; lesson.steps.len()], "{name}");
        }
    }
}

/// A platform keeps a learner's progress under the names in these files.
#[test]
fn a_released_site_is_packed_under_the_same_names() {
    for release in RELEASES {
        let handout = Handout::new(&release.text("graded.md")).unwrap();
        let package = Package::plan("", &[handout], &release.text("files.json"), None).unwrap();
        let written: BTreeMap<_, _> = package.written.into_iter().collect();
        assert_eq!(written["imsmanifest.xml"], release.text("imsmanifest.xml"));
        assert_keeps(&serde_json::from_str(&written["unit.json"]).unwrap(), &release.json("unit.json"), "unit");
    }
}
