//! The workspace file. Each file in `tests/workspaces` was saved by the page, and must open for ever.

use deltalab::{
    lab::Lab,
    rules::Rulebook,
    workspace::{
        DRAFT, LARGEST_FILE, LESSON, RESULT, SANDBOX, SavedEntry, SavedEvent, Workspace, describe, embedded_id,
        shared_id,
    },
};
use serde_json::{Value, json};

use crate::support::{run, tests_folder};

fn fixture() -> Vec<u8> {
    std::fs::read(tests_folder().join("workspaces/format-1.json")).unwrap()
}

#[test]
fn a_file_of_format_1_opens() {
    let workspace = Workspace::decode(&fixture()).unwrap();
    assert_eq!(workspace.progress.passed["vacuum"].len(), 1);
    assert_eq!(workspace.progress.revealed["vacuum"].len(), 1);
    assert!(!workspace.has_stand_ins());

    let saved = &workspace.labs[SANDBOX];
    let records = |start: &'static str| saved.records.iter().filter(move |(key, _)| key.starts_with(start));
    let mut lab = Lab::new(Rulebook::default());
    lab.apply(saved).unwrap();
    assert_eq!(run(&mut lab, records(DRAFT).next().unwrap().1.as_ref().unwrap()), [[json!("first")]]);
    assert_eq!(
        run(&mut lab, "%commit slow\nSELECT count(*), current_date() FROM t"),
        [[json!(3), json!("2026-01-07")]]
    );

    let last: SavedEntry = serde_json::from_str(records(RESULT).next_back().unwrap().1.as_ref().unwrap()).unwrap();
    let SavedEvent::Ran(ran) = last.event else { panic!("{last:?}") };
    let (piece, report) = ran.open();
    assert_eq!((piece.text.as_str(), report.rows.unwrap().total_rows), ("SELECT * FROM t", 2));
}

#[test]
fn what_is_saved_is_what_is_loaded() {
    let workspace = Workspace::decode(&fixture()).unwrap();
    assert_eq!(Workspace::decode(&workspace.clone().encode().unwrap()).unwrap(), workspace);
}

#[test]
fn a_bad_file_is_refused_with_its_cause() {
    let changed = |change: fn(&mut Value)| {
        let mut document = serde_json::from_slice(&fixture()).unwrap();
        change(&mut document);
        serde_json::to_vec(&document).unwrap()
    };
    for (bytes, cause) in [
        (Vec::new(), "not a Delta Lab workspace"),
        (b"{\"cells\": []}".to_vec(), "not a Delta Lab workspace"),
        (fixture()[..500].to_vec(), "damaged: EOF"),
        (changed(|it| it["format"] = json!(2)), "format 2, by a newer"),
        (changed(|it| it["labs"]["sandbox"]["format"] = json!(7)), "format 7, by a newer"),
        (changed(|it| it["labs"]["../x"] = it["labs"]["sandbox"].clone()), "neither the sandbox nor a lesson"),
        (changed(|it| it["labs"]["sandbox"]["records"]["page/result/1"] = json!("{")), "in `page/result/1`"),
        (
            changed(|it| it["labs"]["sandbox"]["files"]["/a"] = json!({"modified": 0, "size": 9, "base64": "AAAA"})),
            "the bytes of /a are not whole",
        ),
        (vec![0; LARGEST_FILE as usize + 1], "may be up to 400"),
    ] {
        let message = Workspace::decode(&bytes).unwrap_err().message;
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_lab_that_is_saved_under_a_hash_goes_by_its_title() {
    assert_eq!(shared_id(&["a"]), "shared-ae6121c88ba555f64c3d812123eb799d", "saved work is found by this");
    for (id, title, words) in [
        (shared_id(&["a"]), Some("Week 4"), "the lesson \"Week 4\" from a link"),
        (embedded_id(&["a"]), Some("Week 4"), "the lesson \"Week 4\" in a course page"),
        (embedded_id(&["a"]), None, "an exercise in a course page"),
        ("shared-tables".to_owned(), None, "the lesson shared-tables"),
    ] {
        assert_eq!(describe(&format!("{LESSON}{id}"), title), words);
    }
}

#[test]
fn a_saved_count_too_large_for_bigint_shows_as_unknown() {
    let text = String::from_utf8(fixture()).unwrap().replace(r#"opened\":0"#, &format!(r#"opened\":{}"#, u64::MAX));
    let text = text.replace(r#"read\":[1]"#, &format!(r#"read\":[{}]"#, u64::MAX));
    let mut lab = Lab::new(Rulebook::default());
    lab.apply(&Workspace::decode(text.as_bytes()).unwrap().labs[SANDBOX]).unwrap();
    assert_eq!(run(&mut lab, "SELECT files_opened FROM lab.runs LIMIT 1"), [[Value::Null]]);
    assert_eq!(
        run(
            &mut lab,
            "SELECT versions_read FROM lab.runs WHERE id = (SELECT max(id) FROM lab.runs WHERE num_rows = 2)"
        ),
        [[json!([null])]]
    );
}
