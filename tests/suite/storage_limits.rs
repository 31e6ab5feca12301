//! Storage and uploads at their limits. A refusal names the limit, and changes nothing.

use std::fs;

use deltalab::{
    lab::{Lab, MAX_FILES, MAX_STORED_BYTES, START},
    rules::Rulebook,
    script,
    storage::{File, Ids, Store},
    upload::{self, Item, MAX_BYTES, MAX_ITEMS},
};

use crate::support::{attempt, deltalab, run};

fn lab_of_stand_ins(count: usize, size: u64) -> Lab {
    let mut store = Store::default();
    (0..count).for_each(|number| store.put(&format!("/a/{number:06}"), File::stand_in(size, START)));
    Lab::with_store(Rulebook::default(), START, store, Ids::default())
}

fn assert_refuses(lab: &mut Lab, statements: &[&str], limit: &str) {
    for statement in statements {
        let outcome = attempt(lab, statement);
        assert!(!outcome.changed(), "{statement}");
        let error = outcome.result.unwrap_err();
        assert!(error.class == "LAB_LIMIT_EXCEEDED" && error.message.contains(limit), "{statement}: {error}");
    }
}

#[test]
fn full_storage_refuses_every_way_in_until_there_is_room() {
    let mut lab = Lab::new(Rulebook::default());
    // Zeroed memory that is never read costs nothing.
    lab.put_file("/big", vec![0; MAX_STORED_BYTES as usize]).unwrap();
    let create = "CREATE TABLE t AS SELECT 1 AS id";
    assert_refuses(&mut lab, &["%fs put /x y", "%fs cp /big /bigger", create], "at most 1.0 GB");
    let upload = Item { path: "a.csv".to_owned(), size: 1, modified: 0, bytes: Some(vec![b'a']) };
    assert!(lab.import(vec![upload]).unwrap_err().message.contains("at most 1.0 GB"));
    run(&mut lab, &format!("%fs rm /big\n{create}"));
    assert!(lab.table("/warehouse/t").exists());
}

#[test]
fn the_last_file_fits_and_the_next_is_refused() {
    let mut lab = lab_of_stand_ins(MAX_FILES - 1, 1);
    run(&mut lab, "%fs put /last x");
    assert_refuses(&mut lab, &["%fs put /x y", "%fs cp -r /a /b", "CREATE TABLE t (id INT)"], "at most 500000 files");
}

#[test]
fn sizes_that_add_up_past_any_number_are_still_reported() {
    let mut lab = lab_of_stand_ins(3, i64::MAX as u64);
    assert_eq!(attempt(&mut lab, "%fs cp -r /a /b").effect(), "Storage grew by 18.4 EB.");
    assert_eq!(attempt(&mut lab, "%fs rm -r /a").effect(), "Deleted 3 files (18.4 EB).");
}

#[test]
fn an_upload_is_refused_before_any_of_it_is_read() {
    let unread = |path: &str, size| Item { path: path.to_owned(), size, modified: 0, bytes: None };
    let refusal = |items: &[Item]| upload::sort(items).unwrap_err().message;
    assert_eq!(upload::sort(&[unread("a.csv", MAX_BYTES)]).unwrap().wanted, [0]);
    assert!(refusal(&[unread("a.csv", MAX_BYTES), unread("b.csv", 1)]).contains("at most 300.0 MB"));
    assert!(refusal(&[unread("t.zip", u64::MAX)]).contains("at most 300.0 MB"));
    assert!(refusal(&vec![unread("a.csv", 1); MAX_ITEMS + 1]).contains("at most 400000 files"));
}

#[test]
fn the_command_line_refuses_a_mount_or_a_script_that_is_too_large() {
    let folder = tempfile::tempdir().unwrap();
    let sparse = folder.path().join("big");
    fs::File::create(&sparse).unwrap().set_len(MAX_STORED_BYTES + 1).unwrap();
    let (path, mount) = (sparse.to_str().unwrap(), format!("{}=/big", sparse.display()));
    for (arguments, limit) in [(vec!["run", "--mount", &mount, "-"], "1.0 GB"), (vec!["run", path], "50.0 MB")] {
        let output = deltalab(&arguments, b"");
        assert_eq!(output.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&output.stderr).contains(limit), "{output:?}");
    }
}

#[test]
fn jobs_and_comparisons_have_their_limits() {
    let mut lab = Lab::new(Rulebook::default());
    run(&mut lab, &(0..20).map(|number| format!("%job set j{number} tables=t")).collect::<Vec<_>>().join("\n"));
    assert_refuses(&mut lab, &["%job set extra tables=t"], "at most 20 jobs");
    let refused = lab.compare_rulebooks(&script::split(&"SELECT 1;".repeat(501))).unwrap_err();
    assert!(refused.message.contains("at most 500 statements"), "{refused}");
}
