//! What PySpark shares with the rest of the lab. What it prints is compared with Spark's recordings in `python.rs`.

use serde_json::{Value, json};

use crate::python::notebook;

fn python(code: &str) -> String {
    format!("%python\nfrom pyspark.sql import functions as F\nfrom delta.tables import DeltaTable\n{code}")
}

/// What the last cell printed. None may fail.
fn printed(cells: &[&str]) -> String {
    let lines = notebook(cells);
    assert!(lines.iter().all(|line| line["error"].is_null()), "{lines:#?}");
    lines.last().unwrap()["output"].as_str().unwrap().to_owned()
}

#[test]
fn an_action_is_listed_as_its_twin_in_sql_is() {
    let twins = [
        ("CREATE TABLE t AS SELECT * FROM range(3)", "spark.range(3).write.saveAsTable('t')"),
        ("INSERT INTO t SELECT * FROM range(1)", "spark.range(1).write.mode('append').saveAsTable('t')"),
        ("DELETE FROM t WHERE id = 0", "DeltaTable.forName(spark, 't').delete('id = 0')"),
        ("SELECT * FROM t VERSION AS OF 1", "spark.read.option('versionAsOf', 1).table('t').show()"),
        ("SELECT * FROM t VERSION AS OF 9", "spark.read.option('versionAsOf', 9).table('t').show()"),
        ("OPTIMIZE t", "DeltaTable.forName(spark, 't').optimize().executeCompaction()"),
        ("RESTORE t VERSION AS OF 0", "DeltaTable.forName(spark, 't').restoreToVersion(0)"),
        ("VACUUM t RETAIN 1 HOURS", "DeltaTable.forName(spark, 't').vacuum(1)"),
    ];
    let listed = |cells: Vec<String>| -> Value {
        let query = "SELECT kind, table_name, versions_read, error_class FROM lab.runs WHERE kind <> 'PYTHON'";
        let cells: Vec<_> = cells.iter().map(String::as_str).chain([query]).collect();
        notebook(&cells).pop().unwrap()["rows"].take()
    };
    let in_sql = listed(twins.iter().map(|(sql, _)| (*sql).to_owned()).collect());
    assert_eq!(in_sql.as_array().unwrap().len(), twins.len());
    assert_eq!(listed(twins.iter().map(|(_, code)| python(code)).collect()), in_sql);
}

#[test]
fn long_chains_and_many_rows_meet_no_limit_of_sql() {
    let code = "import functools, operator
df = spark.range(2)
for n in range(300): df = df.withColumn('id', df.id + 1)
united = functools.reduce(lambda a, b: a.union(b), [spark.range(1)] * 60)
wanted = functools.reduce(operator.or_, [F.col('id') == n for n in range(400)])
print(df.first().id, united.count(), spark.range(1000).filter(wanted).count())
print(spark.createDataFrame([(n,) for n in range(100_000)], 'n LONG').agg(F.sum('n')).first()[0])";
    assert_eq!(printed(&[&python(code)]), "300 60 400\n4999950000\n");
}

#[test]
fn a_frame_that_doubles_for_ever_is_refused_in_the_terms_of_pyspark() {
    let lines = notebook(&[&python("df = spark.range(1)\nwhile True: df = df.union(df)")]);
    let message = lines[0]["error"]["message"].as_str().unwrap();
    assert!(message.contains("LAB_LIMIT_EXCEEDED") && message.contains("DataFrame"), "{message}");
}

#[test]
fn sql_reads_the_views_and_the_functions_that_python_made() {
    let made = "spark.range(2).write.saveAsTable('t')
spark.table('t').withColumn('n', F.col('id') + 1).createOrReplaceTempView('v')
spark.udf.register('twice', lambda n: n * 2, 'long')";
    let lines = notebook(&[&python(made), "INSERT INTO t VALUES (7); SELECT twice(n) FROM v ORDER BY 1"]);
    assert_eq!(lines[2]["rows"], json!([[2], [4], [16]]));
}

#[test]
fn two_writers_for_one_application_conflict() {
    let lines = notebook(&[
        "CREATE TABLE t (id BIGINT);
         SET spark.databricks.delta.write.txnAppId = loader; SET spark.databricks.delta.write.txnVersion = 1;
         %begin a INSERT INTO t VALUES (1)",
        &python("spark.range(1).write.options(txnAppId='loader', txnVersion=1).mode('append').saveAsTable('t')"),
        "%commit a",
    ]);
    assert_eq!(lines.last().unwrap()["error"]["class"], "DELTA_CONCURRENT_TRANSACTION", "{lines:#?}");
}

#[test]
fn what_pandas_counts_as_missing_is_null() {
    let code = "import pandas as pd
frame = pd.DataFrame({'s': ['a', None], 't': pd.to_datetime(['2026-01-05', None]), 'n': pd.array([1, None], 'Int64')})
df = spark.createDataFrame(frame)
print(df.dtypes, df.collect()[1])";
    let expected = "[('s', 'string'), ('t', 'timestamp'), ('n', 'bigint')] Row(s=None, t=None, n=None)\n";
    assert_eq!(printed(&[&python(code)]), expected);
}
