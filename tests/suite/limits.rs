//! The limits of the lab as a whole that `docs/sql.md` states. `sql_limits.rs` has those of a query.

use std::sync::Arc;

use bytes::Bytes;
use deltalab::{Error, lab::Lab, messages, rules::Rulebook, storage::File, upload};
use parquet::{
    file::metadata::{ColumnChunkMetaData, FileMetaData, ParquetMetaData, ParquetMetaDataWriter, RowGroupMetaData},
    schema::{parser::parse_message_type, types::SchemaDescriptor},
};

use crate::support::{attempt, deltalab, run};

fn lab() -> Lab {
    Lab::new(Rulebook::default())
}

#[track_caller]
fn assert_names(error: Error, limit: &str) {
    assert!(error.class == "LAB_LIMIT_EXCEEDED" && error.message.contains(limit), "{error}");
}

#[test]
fn storage_holds_a_gigabyte() {
    let (mut lab, content) = (lab(), Bytes::from(vec![0; 10_000_000]));
    lab.put_files((0..100).map(|at| (format!("/big/{at}"), File::new(content.clone(), 0)))).unwrap();
    assert_names(attempt(&mut lab, "CREATE TABLE t (a INT)").result.unwrap_err(), "1.0 GB");
    assert_eq!(lab.store().file_count(), 100);
}

#[test]
fn storage_holds_half_a_million_files() {
    let files = (0..=500_000).map(|at| (format!("/{at}"), File::stand_in(1, 0)));
    assert_names(lab().put_files(files).unwrap_err(), "500000 files");
}

#[test]
fn a_statement_writes_only_so_many_files() {
    let statement = "CREATE TABLE t PARTITIONED BY (id) AS SELECT id, 0 AS a FROM range(20001)";
    assert_names(attempt(&mut lab(), statement).result.unwrap_err(), "20000 in one statement");
}

#[test]
fn a_parquet_file_is_refused_by_the_rows_in_its_footer() {
    let schema =
        Arc::new(SchemaDescriptor::new(Arc::new(parse_message_type("message m { optional int32 a; }").unwrap())));
    let column = ColumnChunkMetaData::builder(schema.column(0)).build().unwrap();
    let group = RowGroupMetaData::builder(schema.clone()).set_num_rows(20_000_001).set_column_metadata(vec![column]);
    let footer =
        ParquetMetaData::new(FileMetaData::new(1, 20_000_001, None, None, schema, None), vec![group.build().unwrap()]);
    let (mut lab, mut content) = (lab(), b"PAR1".to_vec());
    ParquetMetaDataWriter::new(&mut content, &footer).finish().unwrap();
    lab.put_file("/p/a.parquet", content).unwrap();
    assert_names(attempt(&mut lab, "SELECT * FROM parquet.`/p`").result.unwrap_err(), "20000000");
}

#[test]
fn an_upload_has_only_so_many_files() {
    assert_eq!(upload::check_count(400_000), Ok(()));
    assert_names(upload::check_count(400_001).unwrap_err(), "400000 files");
}

#[test]
fn the_clock_stops_at_the_year_9000() {
    assert_names(attempt(&mut lab(), "%advance 400000 weeks").result.unwrap_err(), "9000");
}

#[test]
fn a_script_of_over_50_mb_is_a_wrong_call() {
    let output = deltalab(&["run", "-"], &vec![b' '; 50_000_001]);
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8(output.stderr).unwrap().contains("50.0 MB"));
}

#[test]
fn a_long_result_is_cut_only_where_it_is_shown() {
    let (mut lab, query) = (lab(), "SELECT * FROM range(1500)");
    assert_eq!(run(&mut lab, query).len(), 1500);
    let shown = attempt(&mut lab, query).report(messages::MOST_ROWS).rows.unwrap();
    assert_eq!((shown.rows.len(), shown.total_rows), (500, 1500));
    let printed = String::from_utf8(deltalab(&["run", "-"], query.as_bytes()).stdout).unwrap();
    assert!(printed.contains(" 999 ") && !printed.contains("| 1000 "), "{printed}");
}
