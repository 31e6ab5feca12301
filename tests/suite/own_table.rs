//! Bringing a table in, and the retention report on it.

use std::{collections::BTreeMap, fs, io::Write};

use deltalab::{
    lab::{Lab, START},
    rules::Rulebook,
    upload::{Item, MAX_BYTES},
    view::{Origin, Panel, PanelRequest, RetentionReport, Takeaway, Window},
    words::{DAY, HOUR, Millis, SECOND},
};
use serde_json::{Value, json};
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::support::{attempt, python, query, run};

const ROOT: &str = "/imports/t";
const COPIED: Millis = START + 400 * DAY;
/// Each version has one file, which the next removes: on days 2, 10 and 12.
const HISTORY: &str = "CREATE TABLE t AS SELECT 0 AS id;\n%advance 2 days\nINSERT OVERWRITE t VALUES (1);
    %advance 8 days\nINSERT OVERWRITE t VALUES (2);\n%advance 2 days\nINSERT OVERWRITE t VALUES (3);";

fn item(path: &str, bytes: impl Into<Vec<u8>>) -> Item {
    let bytes = bytes.into();
    Item { path: path.to_owned(), size: bytes.len() as u64, modified: COPIED, bytes: Some(bytes) }
}

fn lab_after(script: &str) -> Lab {
    let mut lab = Lab::new(Rulebook::Delta40);
    run(&mut lab, script);
    lab
}

/// A folder under the warehouse, as a copy gives it: with new times.
fn copy(lab: &Lab, folder: &str) -> Vec<Item> {
    let folder = format!("/warehouse/{folder}");
    lab.store()
        .list(&folder)
        .map(|(path, file)| item(&path["/warehouse/".len()..], file.bytes.clone().unwrap()))
        .collect()
}

fn imported(rulebook: Rulebook, items: Vec<Item>) -> Lab {
    let mut lab = Lab::new(rulebook);
    lab.import(items).unwrap();
    lab
}

fn report_on(lab: &Lab, root: &str, retention: Millis) -> RetentionReport {
    let request = PanelRequest::Retention { retention: Some(retention), window: Window { skip: 0, take: 1000 } };
    match lab.panel(root, &request) {
        Ok(Panel::Retention(report)) => report,
        other => panic!("{other:?}"),
    }
}

fn zipped(files: &[Item]) -> Vec<u8> {
    let mut zip = ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for file in files {
        zip.start_file(&file.path, SimpleFileOptions::default()).unwrap();
        zip.write_all(file.bytes.as_ref().unwrap()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn edited(mut items: Vec<Item>, from: &str, to: &str) -> Vec<Item> {
    for commit in items.iter_mut().filter(|item| item.path.ends_with(".json")) {
        *commit = item(&commit.path, String::from_utf8_lossy(commit.bytes.as_ref().unwrap()).replace(from, to));
    }
    items
}

#[test]
fn the_log_only_answer_is_deltalakes_own_dry_run() {
    let folder = tempfile::tempdir().unwrap();
    let printed = python("interop/own_table.py", &["write", folder.path().to_str().unwrap()]);
    let dry_runs: BTreeMap<String, BTreeMap<Millis, BTreeMap<String, u64>>> = serde_json::from_str(&printed).unwrap();
    let mut counts = Vec::new();
    for (name, by_hours) in dry_runs {
        let log = fs::read_dir(folder.path().join(&name).join("_delta_log")).unwrap().map(|entry| entry.unwrap());
        let log =
            log.map(|it| item(&format!("t/_delta_log/{}", it.file_name().display()), fs::read(it.path()).unwrap()));
        let lab = imported(Rulebook::Delta44, log.collect());
        for (hours, theirs) in by_hours {
            let report = report_on(&lab, ROOT, hours * HOUR);
            let ours: BTreeMap<String, u64> =
                report.files.items.iter().map(|(path, size)| (path[ROOT.len() + 1..].to_owned(), *size)).collect();
            if name == "removed twice" {
                // Here the package parts from Spark, and the report says by how much.
                let warning = format!("deltalake may take up to {} files more", theirs.len() - ours.len());
                assert!(ours.keys().all(|path| theirs.contains_key(path)) && report.warnings[0].contains(&warning));
                continue;
            }
            assert_eq!(ours, theirs, "{name} at {hours} hours");
            counts.push(ours.len());
        }
    }
    counts.dedup();
    assert!(counts.len() >= 6, "the retentions should give different answers: {counts:?}");
}

#[test]
fn the_report_is_what_altering_and_vacuuming_the_real_table_does() {
    for rulebook in Rulebook::ALL {
        let original = lab_after(HISTORY);
        let lab = imported(rulebook, copy(&original, "t/_delta_log"));
        assert_eq!(lab.now(), original.now());
        for (days, files) in [(0, 3), (1, 2), (7, 1), (45, 0)] {
            let report = report_on(&lab, ROOT, days * DAY);
            let mut real = original.clone();
            real.set_rulebook(rulebook);
            let listed = run(&mut real, &report.statements);
            assert_eq!((report.doomed.files, listed.len() as u64), (files, files), "{days} days");
            run(&mut real, "VACUUM t");
            let freed = query(&real, "SELECT coalesce(sum(size), 0) FROM lab.files WHERE state = 'deleted'").unwrap();
            assert_eq!(freed, [[json!(report.doomed.bytes)]]);
            for version in 0..3 {
                let error = attempt(&mut real, &format!("SELECT * FROM t VERSION AS OF {version}")).result.err();
                let holds = |runs: &[std::ops::RangeInclusive<u64>]| runs.iter().any(|run| run.contains(&version));
                assert_eq!(holds(&report.readable), error.is_none(), "version {version} at {days} days");
                assert_eq!(holds(&report.lost), version < files);
                assert_eq!(holds(&report.refused), error.is_some() && version >= files);
            }
        }
    }
}

#[test]
fn a_longer_retention_does_not_save_files_whose_removal_a_checkpoint_forgot() {
    let original =
        lab_after(&format!("SET spark.databricks.delta.properties.defaults.checkpointInterval = 3;{HISTORY}"));
    let report = report_on(&imported(Rulebook::Delta40, copy(&original, "t/_delta_log")), ROOT, 11 * DAY);
    assert_eq!(report.lost, [0..=0]);
    assert!(report.warnings[0].contains("too late for 1 file"), "{:?}", report.warnings);
}

#[test]
fn a_vacuum_in_the_history_has_taken_its_files_and_one_that_failed_has_not() {
    let log = copy(&lab_after(&format!("{HISTORY} VACUUM t")), "t/_delta_log");
    let report = report_on(&imported(Rulebook::Delta40, log.clone()), ROOT, 0);
    assert_eq!((report.doomed.files, report.already_lost, report.lost), (2, vec![0..=0], vec![1..=2]));
    assert!(report.unknowns.iter().any(|unknown| unknown.contains("the 1 VACUUM that this log records")));
    let failed = imported(Rulebook::Delta40, edited(log, "COMPLETED", "FAILED"));
    assert_eq!(report_on(&failed, ROOT, 0).doomed.files, 3);
}

#[test]
fn the_oldest_checkpoint_names_files_removed_before_the_log_begins() {
    let script = format!(
        "SET spark.databricks.delta.properties.defaults.checkpointInterval = 2;{HISTORY}
        %advance 20 days\nINSERT INTO t VALUES (4)"
    );
    let mut log = copy(&lab_after(&script), "t/_delta_log");
    log.retain(|file| file.name() >= "00000000000000000002");
    let report = report_on(&imported(Rulebook::Delta40, log), ROOT, 7 * DAY);
    assert_eq!(report.doomed.files, 2, "the file of version 1 is only a tombstone in the checkpoint of version 2");
    assert!(report.unknowns.iter().any(|unknown| unknown.contains("begins, at version 2")));
}

#[test]
fn no_table_feature_blocks_the_report_or_the_dry_run() {
    let plain = r#""minReaderVersion":1,"minWriterVersion":2"#;
    for (reader, writer, column) in
        [("", "rowTracking", "integer"), ("geospatial", "geospatial", "geometry"), ("x", "x", "x")]
    {
        let readers: Vec<&str> = reader.split_terminator(',').collect();
        let protocol = format!(
            r#""minReaderVersion":3,"minWriterVersion":7,"readerFeatures":{readers:?},"writerFeatures":["{writer}"]"#
        );
        let log = edited(edited(copy(&lab_after(HISTORY), "t/_delta_log"), plain, &protocol), "integer", column);
        let mut lab = imported(Rulebook::Delta40, log);
        assert_eq!(report_on(&lab, ROOT, DAY).lost, [0..=1], "{writer}");
        assert_eq!(run(&mut lab, "VACUUM t DRY RUN").len(), 1);
        assert_eq!(run(&mut lab, "VACUUM t; DESCRIBE HISTORY t").len(), 6);
        if reader.is_empty() {
            run(&mut lab, "RESTORE t TO VERSION AS OF 2; OPTIMIZE t");
        } else {
            assert!(attempt(&mut lab, "SELECT count(*) FROM t").result.unwrap_err().message.contains(reader));
        }
        assert!(attempt(&mut lab, "INSERT INTO t VALUES (9)").result.unwrap_err().message.contains(writer));
    }
}

#[test]
fn a_log_has_no_rows_and_a_folder_or_zip_has_them_and_its_strays() {
    let original = lab_after(HISTORY);
    let mut lab = imported(Rulebook::Delta40, copy(&original, "t/_delta_log"));
    assert!(attempt(&mut lab, "SELECT * FROM t").result.unwrap_err().message.contains("rows were not imported"));
    assert_eq!(lab.take_away(&Takeaway::Table(ROOT.to_owned())).unwrap_err().class, "LAB_STAND_IN_FILE");

    let mut folder = copy(&original, "t");
    folder.extend([item("t/stray.parquet", "x"), item("__MACOSX/t/_delta_log/._0.json", "x")]);
    let from_windows: Vec<Item> =
        folder.iter().map(|it| Item { path: it.path.replace('/', "\\"), ..it.clone() }).collect();
    for upload in [vec![item("a.zip", zipped(&folder))], vec![item("a.ZIP", zipped(&from_windows))], folder] {
        let lab = imported(Rulebook::Delta40, upload);
        assert_eq!(query(&lab, "SELECT * FROM t TIMESTAMP AS OF '2026-01-08'").unwrap(), [[json!(1)]]);
        assert_eq!(query(&lab, "SELECT count(*) FROM lab.files WHERE state = 'orphan'").unwrap(), [[json!(1)]]);
        assert_eq!(report_on(&lab, ROOT, DAY).lost, [0..=1]);
    }
}

#[test]
fn a_second_import_gets_its_own_name_and_both_outlast_a_save() {
    let log = copy(&lab_after(HISTORY), "t/_delta_log");
    let mut lab = imported(Rulebook::Delta40, log.clone());
    assert_eq!(lab.import(log).unwrap().table.as_deref(), Some("/imports/t_2"));
    let mut reopened = Lab::new(Rulebook::Delta44);
    reopened.apply(&lab.changes_since(&Lab::new(Rulebook::Delta44))).unwrap();
    assert_eq!(reopened.overview(None).table.unwrap().origin, Some(Origin::Log));
    assert_eq!(report_on(&reopened, ROOT, DAY), report_on(&lab, ROOT, DAY));
}

#[test]
fn a_log_cannot_overwrite_what_the_lab_holds() {
    let mut lab = lab_after("%fs put /notes/a.txt \"mine\"");
    let add = json!({"add": {"path": "../../notes/a.txt", "size": 5, "modificationTime": START + SECOND}});
    let mut log = copy(&lab_after("CREATE TABLE t (id INT)"), "t/_delta_log");
    log.push(item("t/_delta_log/00000000000000000001.json", add.to_string()));
    lab.import(log).unwrap();
    assert!(lab.store().get("/notes/a.txt").unwrap().bytes.as_ref().unwrap().starts_with(b"mine"));
}

#[test]
fn a_bad_upload_names_its_fault_and_changes_nothing() {
    let table = copy(&lab_after(HISTORY), "t");
    let whole = zipped(&table);
    let with = |extra: Item| [table.clone(), vec![extra]].concat();
    let stating_size = |size: u32| {
        let mut zip = whole.clone();
        let directory = zip.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
        zip[directory + 24..][..4].copy_from_slice(&size.to_le_bytes());
        vec![item("t.zip", zip)]
    };
    let gap = table.iter().filter(|file| !file.path.ends_with("1.json")).cloned().collect();
    let cases: Vec<(Vec<Item>, &str)> = vec![
        (vec![item("t.zip", &whole[..whole.len() / 2])], "cut short"),
        (vec![item("t.zip", "")], "not a zip"),
        (stating_size(MAX_BYTES as u32), "unpacks to 300.0 MB"),
        (stating_size(3), "in it is damaged"),
        (vec![item("t.zip", zipped(&with(item("t/../../escape", "x"))))], "t/../../escape leads out"),
        (vec![item("t.zip", zipped(&with(item("/etc/escape", "x"))))], "leads out"),
        (vec![item("t.zip", zipped(&[item("notes.md", "x")]))], "no _delta_log"),
        (vec![item("photos/a.parquet", "x")], "no _delta_log"),
        (vec![item("t/_delta_log/_last_checkpoint", "{}")], "no commit"),
        (with(item("u/_delta_log/00000000000000000000.json", "{}")), "2 tables: t and u"),
        (edited(table.clone(), "\"remove\":{", "\"remove\":"), "1.json cannot be read"),
        (gap, "1.json is missing"),
        (vec![item("a.csv", "x"), item("b.xlsx", "x")], "cannot read b.xlsx"),
        (vec![], "no file"),
    ];
    let before = lab_after("CREATE TABLE kept AS SELECT 1 AS id");
    for (upload, fault) in cases {
        let mut lab = before.clone();
        let error = lab.import(upload).unwrap_err();
        assert!(error.message.contains(fault), "expected `{fault}` in {error}");
        assert_eq!(lab.changes_since(&before), before.changes_since(&before));
    }
}

#[test]
fn deltalake_reads_each_version_of_a_downloaded_table() {
    let lab = lab_after(
        "CREATE TABLE t (id INT, k STRING) PARTITIONED BY (k); INSERT INTO t VALUES (1, 'a b'), (2, 'é/%');
         DELETE FROM t WHERE id = 1",
    );
    let (folder, file) =
        (tempfile::tempdir().unwrap(), lab.take_away(&Takeaway::Table("/warehouse/t".to_owned())).unwrap());
    let place = folder.path().join(&file.name);
    fs::write(&place, file.bytes).unwrap();
    let read: Value =
        serde_json::from_str(&python("interop/own_table.py", &["read", place.to_str().unwrap()])).unwrap();
    assert_eq!(read["versions"], json!([[], [[1, "a b"], [2, "é/%"]], [[2, "é/%"]]]));
    assert_eq!(read["seconds"], json!([0, 1, 2].map(|later| START / SECOND + later)));
}

#[test]
fn a_scheduled_job_follows_the_clock_that_an_import_moves() {
    let (early, late) = ("CREATE TABLE t (id INT)", "%advance 100 days\nCREATE TABLE t (id INT)");
    for (history, wait) in [(late, 0), (early, 100)] {
        let mut lab = lab_after(&format!("%advance {wait} days\n%job set j tables=t schedule=Hourly"));
        lab.import(copy(&lab_after(history), "t")).unwrap();
        assert_eq!(run(&mut lab, "%advance 3 hours\nSELECT count(*) FROM lab.job_runs"), [[json!(3)]]);
    }
}
