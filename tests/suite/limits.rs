//! The limits of the lab as a whole that `docs/sql.md` states. Those of a query and of storage have their own files.

use std::sync::Arc;

use deltalab::{Error, lab::Lab, messages, rules::Rulebook};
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
fn the_clock_stops_at_the_year_9000() {
    assert_names(attempt(&mut lab(), "%advance 400000 weeks").result.unwrap_err(), "9000");
}

#[test]
fn a_long_result_is_cut_only_where_it_is_shown() {
    let (mut lab, query) = (lab(), "SELECT * FROM range(1500)");
    assert_eq!(run(&mut lab, query).len(), 1500);
    let shown = attempt(&mut lab, query).report(messages::MAX_ROWS).rows.unwrap();
    assert_eq!((shown.rows.len(), shown.total_rows), (500, 1500));
    let printed = String::from_utf8(deltalab(&["run", "-"], query.as_bytes()).stdout).unwrap();
    assert!(printed.contains(" 999 ") && !printed.contains("| 1000 "), "{printed}");
}
