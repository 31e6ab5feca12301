//! Every writer commits in one way, so the same hooks follow each.

use deltalab::{lab::Lab, rules::Rulebook};
use serde_json::{Value, json};

use crate::support::{deltalab, run};

const SMALL_FILES: &str =
    "SET spark.databricks.delta.autoCompact.minNumFiles = 3; SET spark.sql.files.maxRecordsPerFile = 1;";
const COMPACTS: &str = "TBLPROPERTIES ('delta.autoOptimize.autoCompact' = 'true')";
const OPERATIONS: &str = "SELECT operation FROM lab.versions WHERE table_name = 't' ORDER BY version";

fn operations(script: &str) -> Vec<Value> {
    run(&mut Lab::new(Rulebook::default()), &format!("{SMALL_FILES}\n{script}\n{OPERATIONS}")).concat()
}

fn operations_after_python(code: &str) -> Value {
    let script = format!(
        "{SMALL_FILES} CREATE TABLE t (id BIGINT) {COMPACTS};\n%python\n{code}\n-- COMMAND ----------\n{OPERATIONS}"
    );
    let printed = String::from_utf8(deltalab(&["run", "--json", "-"], script.as_bytes()).stdout).unwrap();
    serde_json::from_str::<Value>(printed.lines().last().unwrap()).unwrap()["rows"].take()
}

#[test]
fn auto_compaction_follows_create_table_as_select() {
    let made = operations(&format!("CREATE TABLE t {COMPACTS} AS SELECT * FROM range(3);"));
    assert_eq!(made, ["CREATE TABLE AS SELECT", "OPTIMIZE"]);
}

#[test]
fn auto_compaction_follows_a_paused_writer_when_it_commits() {
    let paused = format!("CREATE TABLE t (id BIGINT) {COMPACTS};\n%begin w INSERT INTO t SELECT * FROM range(3)");
    assert_eq!(operations(&paused), ["CREATE TABLE"]);
    assert_eq!(operations(&format!("{paused}\n%commit w")), ["CREATE TABLE", "WRITE", "OPTIMIZE"]);
}

#[test]
fn auto_compaction_follows_a_dataframe_and_not_the_deltalake_package() {
    let spark = "spark.range(3).write.format('delta').mode('append').save('/warehouse/t')";
    assert_eq!(operations_after_python(spark), json!([["CREATE TABLE"], ["WRITE"], ["OPTIMIZE"]]));

    // The package ignores Spark's settings, so it takes the default of 50 small files.
    let package = "from arro3.core import Array, DataType, Table\nfrom deltalake import write_deltalake\n\
        rows = Table.from_pydict({'id': Array([1], DataType.int64())})\n\
        for _ in range(51): write_deltalake('/warehouse/t', rows, mode='append')";
    let expected = [vec![json!(["CREATE TABLE"])], vec![json!(["WRITE"]); 51]].concat();
    assert_eq!(operations_after_python(package), json!(expected));
}

/// Delta makes these with `commitLarge`, which runs no hook but the checkpoint's.
#[test]
fn auto_compaction_follows_neither_restore_nor_clone() {
    let on = "SET spark.databricks.delta.autoCompact.enabled = true;";
    let restored = format!("CREATE TABLE t AS SELECT * FROM range(3); DELETE FROM t; {on} RESTORE t VERSION AS OF 0;");
    assert_eq!(operations(&restored), ["CREATE TABLE AS SELECT", "DELETE", "RESTORE"]);
    let cloned = format!("CREATE TABLE s AS SELECT * FROM range(3); {on} CREATE TABLE t SHALLOW CLONE s;");
    assert_eq!(operations(&cloned), ["CLONE"]);
}
