//! What people load: commits, checkpoints, data files and deletion vectors.

use deltalab::{
    Error,
    lab::Lab,
    rules::Rulebook,
    view::{PanelRequest, Window},
};

use super::Fuzzer;
use crate::support::{attempt, run};

const ROOT: &str = "/warehouse/t";
const TABLE: &str = "
    CREATE TABLE t (id INT, word STRING, tags ARRAY<STRING>, day DATE) PARTITIONED BY (day) TBLPROPERTIES (
      'delta.enableDeletionVectors' = 'true', 'delta.enableChangeDataFeed' = 'true', 'delta.checkpointInterval' = '3');
    INSERT INTO t SELECT id, 'w' || id % 3, array('a', NULL), DATE'2026-01-01' FROM range(20);
    INSERT INTO t VALUES (30, NULL, NULL, NULL);
    DELETE FROM t WHERE id = 3;
    UPDATE t SET word = 'new' WHERE id = 4;
    ALTER TABLE t ADD CONSTRAINT positive CHECK (id >= 0)";
const USES: [&str; 11] = [
    "SELECT * FROM t",
    "SELECT count(*) FROM t VERSION AS OF 2 WHERE id > 3",
    "SELECT * FROM t TIMESTAMP AS OF '2026-01-05 09:00:03'",
    "SELECT * FROM table_changes('t', 1)",
    "DESCRIBE HISTORY t",
    "DESCRIBE DETAIL t",
    "SELECT * FROM lab.files",
    "DELETE FROM t WHERE id = 5",
    "OPTIMIZE t",
    "RESTORE t VERSION AS OF 1",
    "%advance 40 days\nVACUUM t",
];

fn table() -> Lab {
    let mut lab = Lab::new(Rulebook::default());
    run(&mut lab, TABLE);
    lab
}

fn files(lab: &Lab, endings: &[&str]) -> Vec<(String, Vec<u8>)> {
    let chosen = lab.store().list(ROOT).filter(|(path, _)| endings.iter().any(|ending| path.ends_with(ending)));
    chosen.map(|(path, file)| (path.to_string(), file.bytes.as_deref().unwrap().to_vec())).collect()
}

/// The errors of everything that a learner might do with the table, once the file holds these bytes.
fn errors_with(lab: &Lab, path: &str, bytes: &[u8]) -> Vec<Error> {
    let mut lab = lab.clone();
    lab.put_file(path, bytes.to_vec()).unwrap();
    lab.overview(Some(ROOT));
    let window = Window { skip: 0, take: 20 };
    let panels = [
        PanelRequest::Timeline { versions: window, files: window },
        PanelRequest::Log { version: Some(4), window },
        PanelRequest::File { path: path.to_owned(), window },
        PanelRequest::Retention { retention: Some(0), window },
    ];
    let outcomes = USES.iter().flat_map(|script| lab.clone().run_script(script));
    let errors = outcomes.filter_map(|outcome| outcome.report(30).error);
    errors.chain(panels.iter().filter_map(|panel| lab.panel(ROOT, panel).err())).collect()
}

#[test]
fn commits() {
    let lab = table();
    Fuzzer::run(|fuzzer| {
        for (path, bytes) in files(&lab, &[".json", "_last_checkpoint"]) {
            for _ in 0..15 * fuzzer.effort {
                let text = fuzzer.mangle(std::str::from_utf8(&bytes).unwrap());
                fuzzer.attempt(format!("{path}: {text}"), || errors_with(&lab, &path, text.as_bytes()));
            }
        }
    });
}

#[test]
fn a_number_past_the_protocols_range_is_the_commits_fault() {
    let lab = table();
    let (path, bytes) = files(&lab, &["4.json"]).remove(0);
    let errors = |key: &str, number: u64| {
        let text = std::str::from_utf8(&bytes).unwrap();
        let (before, after) = text.split_once(key).unwrap();
        let damaged = format!("{before}{key}{number}{}", after.trim_start_matches(|it: char| it.is_ascii_digit()));
        errors_with(&lab, &path, damaged.as_bytes())
    };
    for (key, number) in [("\"sizeInBytes\":", 1 << 31), ("\"offset\":", 1 << 31), ("\"size\":", 1 << 63)] {
        let errors = errors(key, number);
        assert!(errors[0].message.contains("00004.json"), "{key} {errors:?}");
    }
    // Statistics are optional, so a count that cannot be right is as good as none.
    assert_eq!(errors("numRecords\\\":", u64::MAX), []);
}

#[test]
fn parquet_and_deletion_vectors() {
    let lab = table();
    Fuzzer::run(|fuzzer| {
        for (path, bytes) in files(&lab, &[".parquet", ".bin"]) {
            for _ in 0..15 * fuzzer.effort {
                let damaged = fuzzer.corrupt(&bytes);
                let first_change = bytes.iter().zip(&damaged).take_while(|(a, b)| a == b).count();
                let input = format!("{path}, from byte {first_change} of {}", bytes.len());
                fuzzer.attempt(input, || errors_with(&lab, &path, &damaged));
            }
        }
    });
}

#[test]
fn the_error_for_a_damaged_file_names_it() {
    let lab = table();
    let needed = files(&lab, &["c000.snappy.parquet", ".bin", "checkpoint.parquet", "5.json"]);
    assert!(needed.len() > 5);
    for (path, bytes) in needed {
        let mut lab = lab.clone();
        if path.ends_with("checkpoint.parquet") {
            // A reader falls back on the commits, if it can.
            run(&mut lab, &format!("%fs rm {ROOT}/_delta_log/{:020}.json", 0));
        }
        // A Parquet file with its footer whole opens, and fails only as its first page is read.
        let mut overwritten = bytes.clone();
        overwritten[4..20].fill(0xff);
        for damaged in [bytes[..bytes.len() / 2].to_vec(), overwritten] {
            lab.put_file(&path, damaged).unwrap();
            let reads = ["t", "t VERSION AS OF 3", "table_changes('t', 3)"];
            let error = reads.iter().find_map(|from| attempt(&mut lab, &format!("SELECT * FROM {from}")).result.err());
            let name = path.rsplit('/').next().unwrap();
            assert!(error.as_ref().is_some_and(|error| error.message.contains(name)), "{path}: {error:?}");
        }
    }
}

#[test]
fn iceberg_files() {
    let mut lab = Lab::new(Rulebook::default());
    run(
        &mut lab,
        "CREATE TABLE t USING iceberg AS SELECT id, array(1.5) AS a FROM range(3); DELETE FROM t WHERE id = 1",
    );
    let uses = [
        "SELECT * FROM t",
        "SELECT * FROM t.snapshots",
        "SELECT * FROM lab.files",
        "DELETE FROM t WHERE id = 2",
        "CALL system.expire_snapshots('t', now())",
        "CALL system.remove_orphan_files('t')",
    ];
    Fuzzer::run(|fuzzer| {
        for (path, bytes) in files(&lab, &[".json", ".avro"]) {
            for _ in 0..8 * fuzzer.effort {
                let damaged = match str::from_utf8(&bytes) {
                    Ok(text) => fuzzer.mangle(text).into_bytes(),
                    Err(_) => fuzzer.corrupt(&bytes),
                };
                fuzzer.attempt(String::from_utf8_lossy(&damaged), || {
                    let mut lab = lab.clone();
                    lab.put_file(&path, damaged.clone()).unwrap();
                    uses.iter().filter_map(|statement| attempt(&mut lab, statement).result.err()).collect()
                });
            }
        }
    });
}
