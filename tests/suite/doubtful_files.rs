//! Files that a careless reader gets wrong in silence. `tests/files` has one of each kind.

use std::fs;

use deltalab::{lab::Lab, rules::Rulebook};
use serde_json::{Value, json};
use walkdir::WalkDir;

use crate::support::{attempt, deltalab, run, tests_folder};

/// A lab with a file or folder of `tests/files` at `/f`.
fn mount(name: &str) -> Lab {
    let (mut lab, root) = (Lab::new(Rulebook::default()), tests_folder().join("files").join(name));
    for file in WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path()).filter(|it| it.is_file()) {
        let path = format!("/f/{}", file.strip_prefix(&root).unwrap().display());
        lab.put_file(path.trim_end_matches('/'), fs::read(file).unwrap()).unwrap();
    }
    lab
}

fn holding(content: impl Into<Vec<u8>>) -> Lab {
    let mut lab = Lab::new(Rulebook::default());
    lab.put_file("/f", content.into()).unwrap();
    lab
}

fn rows(lab: &mut Lab, query: &str) -> Value {
    json!(run(lab, query))
}

fn error(lab: &mut Lab, statement: &str) -> String {
    attempt(lab, statement).result.unwrap_err().to_string()
}

/// The SQL at the end of the note or error that holds `words`.
fn advice(lab: &mut Lab, words: &str) -> String {
    let outcome = attempt(lab, "SELECT * FROM csv.`/f`");
    let mut said = outcome.report(1).notes;
    said.extend(outcome.result.err().map(|error| error.to_string()));
    let found = said.iter().find(|it| it.contains(words)).unwrap_or_else(|| panic!("{said:?}"));
    found.rsplit_once(" use ").unwrap().1.trim_end_matches('.').to_owned()
}

#[test]
fn each_file_gives_its_own_values() {
    let cases = [
        ("addresses.csv", "ip, related", json!([["192.168.100.101", "101,102,103"], ["192.168.100.102", "104"]])),
        ("sparse-first-row.csv", "*", json!([[1, null, null], [2, "b", 3], [3, "c", 4]])),
        ("one-column.csv", "tags", json!([["a;b"], ["c;d"]])),
        ("sep-line.csv", "id, item", json!([[1, "tea"], [2, "mug"]])),
        ("title-with-comma.csv", "item, amount", json!([["tea", 12.5], ["mug", 7.25]])),
        ("space-before-quote.csv", "id, item", json!([[1, "tea, green"]])),
        ("backslash-escape.csv", "t", json!([["say \"hi\", ok"]])),
        ("money.csv", "price, share", json!([["$2.50", "10%"], ["$1,200.00", "90%"]])),
        ("data.csv.gz", "id, x", json!([[1, 2]])),
        ("big-ids.json", "count(DISTINCT id), min(typeof(id))", json!([[2, "decimal(20,0)"]])),
        ("nan.json", "isnan(x)", json!([[true]])),
        ("brotli.parquet", "a", json!([[1]])),
        ("time-of-day.parquet", "id, t", json!([[1, "09:30:00"]])),
    ];
    for (name, columns, expected) in cases {
        let format = name.split('.').nth(1).unwrap();
        assert_eq!(rows(&mut mount(name), &format!("SELECT {columns} FROM {format}.`/f`")), expected, "{name}");
    }
}

#[test]
fn a_backslash_or_a_quote_that_escapes_nothing_is_kept() {
    let mut lab = holding("a,b\n\"C:\\dir\\\",5\" nail\n\"Big\" Jo,\"x \"\"y\"\"\"\n");
    assert_eq!(rows(&mut lab, "SELECT * FROM csv.`/f`"), json!([["C:\\dir\\", "5\" nail"], ["\"Big\" Jo", "x \"y\""]]));
}

#[test]
fn spark_read_keeps_a_sparse_first_row() {
    let read = r#"SELECT count(*) FROM lab_read_files('csv', '/f', '{"schema": "a INT, b STRING, c INT"}')"#;
    assert_eq!(rows(&mut mount("sparse-first-row.csv"), read), json!([[3]]));
}

#[test]
fn the_sql_in_a_note_settles_its_doubt() {
    let cases = [
        (mount("years-as-header.csv"), "first row for data", json!([["Peru", 10, 12], ["Chad", 7, 9]])),
        (holding("Jo,Ulm\nAl,Bonn\n"), "first row for a header", json!([["Jo", "Ulm"], ["Al", "Bonn"]])),
        (holding("Staff\nname;city\nJo;Ulm\n"), "If that line is a title", json!([["Jo", "Ulm"]])),
        (holding("Staff\nname,city\nJo,Ulm\n"), "If it is a title", json!([["Jo", "Ulm"]])),
        (holding("price\n1,5\n2,5\n"), "one column", json!([[1.5], [2.5]])),
        (holding("Staff,\nname,city\nJo,Ulm\n"), "If it is a title", json!([["Jo", "Ulm"]])),
        (holding(b"city\nK\xf6ln\n"), "line 2 is not UTF-8", json!([["Köln"]])),
    ];
    for (mut lab, words, expected) in cases {
        let query = advice(&mut lab, words);
        assert_eq!(rows(&mut lab, &query), expected, "{query}");
    }
    let mut lab = mount("money.csv");
    let cast = advice(&mut lab, "The column price");
    assert_eq!(rows(&mut lab, &format!("SELECT string(sum({cast})) FROM csv.`/f`")), json!([["1202.50"]]));
}

#[test]
fn json_is_never_cut_to_fit() {
    let mut lab = holding("{\"a\": 2.75}");
    assert!(error(&mut lab, "SELECT * FROM read_files('/f', format => 'json', schema => 'a INT')").contains("2.75"));
    assert!(error(&mut holding("{}\n{\"a\": 1, \"a\": 2}"), "SELECT * FROM json.`/f`").contains("line 2"));
    assert_eq!(
        rows(&mut holding("{\"a\": \"NaN\"} {\"a\": 1.10}"), "SELECT * FROM json.`/f`"),
        json!([["NaN"], ["1.10"]])
    );
}

#[test]
fn parquet_files_that_differ_in_a_type_are_both_named() {
    let mut lab = mount("mixed-types");
    for statement in ["SELECT * FROM parquet.`/f`", "CONVERT TO DELTA parquet.`/f`"] {
        let message = error(&mut lab, statement);
        assert!(message.contains("price is long in /f/a.parquet, but double in /f/b.parquet"), "{message}");
    }
    assert_eq!(rows(&mut lab, "SELECT sum(id) FROM parquet.`/f`"), json!([[3]]));
    run(&mut lab, "CREATE TABLE p (id BIGINT, price BIGINT) USING parquet LOCATION '/f'");
    assert!(error(&mut lab, "SELECT * FROM p").contains("/f/b.parquet"));
}

#[test]
fn a_parquet_file_that_cannot_be_read_whole_is_refused() {
    for (name, class) in [("two-cases", "COLUMN_ALREADY_EXISTS"), ("damaged-footer", "CANNOT_READ_FILE_FOOTER")] {
        let message = error(&mut mount(&format!("{name}.parquet")), "SELECT * FROM parquet.`/f`");
        assert!(message.contains(class) && message.contains("/f "), "{message}");
    }
}

#[test]
fn a_name_that_deltalake_quoted_in_a_constraint_is_a_column() {
    let mut lab = mount("quoted-constraint");
    run(&mut lab, "INSERT INTO delta.`/f` VALUES (4)");
    assert!(error(&mut lab, "INSERT INTO delta.`/f` VALUES (-1)").contains("DELTA_VIOLATE_CONSTRAINT_WITH_VALUES"));

    run(&mut lab, "CREATE TABLE t (kind STRING, Amt INT); ALTER TABLE t ADD CONSTRAINT c CHECK (kind <> \"Amt\")");
    assert!(error(&mut lab, "INSERT INTO t VALUES ('Amt', 1)").contains("DELTA_VIOLATE_CONSTRAINT_WITH_VALUES"));
}

#[test]
fn an_export_with_too_long_a_name_writes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let target = folder.path().join("out");
    let script = b"CREATE TABLE t PARTITIONED BY (p) AS SELECT 1 AS id, repeat('x', 300) AS p";
    let output = deltalab(&["run", "--export", target.to_str().unwrap(), "-"], script);
    assert!(!output.status.success() && !target.exists());
    assert!(String::from_utf8(output.stderr).unwrap().contains("p=xxx"));
}
