//! Reading files with no log: JSON, folders, patterns and faults. `data_files.rs` has the ways to save a CSV.

use deltalab::{lab::Lab, rules::Rulebook};
use serde_json::{Value, json};

use crate::support::{attempt, query, run};

fn read(format: &str, content: &[u8]) -> Result<Value, String> {
    let mut lab = Lab::new(Rulebook::default());
    lab.put_file("/f", content.to_vec()).unwrap();
    query(&lab, &format!("SELECT * FROM {format}.`/f`")).map(|rows| json!(rows)).map_err(|error| error.to_string())
}

#[test]
fn json_takes_lines_or_an_array() {
    for form in
        ["{\"b\": 1, \"a\": \"x\"}\r\n\r\n{\"b\": 2.5}", "\u{feff}[\n {\"b\": 1, \"a\": \"x\"},\n {\"b\": 2.5}\n]"]
    {
        assert_eq!(read("json", form.as_bytes()), Ok(json!([["x", 1.0], [null, 2.5]])));
    }
}

#[test]
fn a_file_that_cannot_be_read_says_where() {
    assert!(read("csv", b"id,name\n1,a\n2,b\n3,Smith, Jo\n").unwrap_err().contains("line 4 has 3 values"));
    assert!(read("csv", b"id,name\n1,a\n2,b\n\n\n3,Smith, Jo\n").unwrap_err().contains("line 6 has 3 values"));
    assert!(read("csv", "a,".repeat(100_000).as_bytes()).unwrap_err().contains("at most 20480 columns"));
    assert!(read("json", b"{\"a\": 1}\n{a}").unwrap_err().contains("line 2"));
}

#[test]
fn a_file_whose_header_differs_from_the_first_is_named() {
    let mut lab = Lab::new(Rulebook::default());
    run(&mut lab, "%fs put /in/1.csv 'a,b\\n1,2'\n%fs put /in/2.csv 'b,a\\n3,4'");
    let notes = attempt(&mut lab, "SELECT * FROM csv.`/in`").notes().join(" ");
    assert!(notes.contains("The header of /in/2.csv is not the first file's"), "{notes}");
}

#[test]
fn a_pattern_works_for_every_format_and_passes_over_hidden_files() {
    let mut lab = Lab::new(Rulebook::default());
    run(&mut lab, "%fs put /in/a.txt one\n%fs put /in/_SUCCESS done\n%fs put /in/.a.txt.crc sum");
    for pattern in ["/in/*", "/in/?.txt", "/i*"] {
        assert_eq!(run(&mut lab, &format!("SELECT * FROM text.`{pattern}`")), [[json!("one")]], "{pattern}");
    }
    run(&mut lab, "CREATE TABLE t AS SELECT 1 AS id; UPDATE t SET id = 2");
    assert_eq!(run(&mut lab, "SELECT sum(id) FROM parquet.`/warehouse/t/*.parquet`"), [[json!(3)]]);
    assert_eq!(query(&lab, "SELECT * FROM parquet.`/in/*.parquet`").unwrap_err().class, "PATH_NOT_FOUND");
}
