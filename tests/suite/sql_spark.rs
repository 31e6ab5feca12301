//! Replays what real Spark answered to the queries in `tests/spark`.

use deltalab::{Result, sql};
use serde::Deserialize;

use crate::sql_support::{Rows, Tables, texts};

#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(default)]
struct Answer {
    query: String,
    columns: Vec<String>,
    types: Vec<String>,
    rows: Rows,
    error: Option<String>,
}

fn answer(tables: &Tables, query: &str) -> Result<Answer> {
    let batch = tables.query(query)?;
    let fields = batch.schema_ref().fields();
    Ok(Answer {
        columns: fields.iter().map(|field| field.name().clone()).collect(),
        types: fields.iter().map(|field| sql::type_name(field.data_type())).collect(),
        rows: texts(&batch)?,
        ..Answer::default()
    })
}

/// Java's and Rust's maths libraries may differ in the last digit.
fn same_value(spark: &Option<String>, lab: &Option<String>, data_type: &str) -> bool {
    let number = |text: &Option<String>| text.as_deref()?.parse::<f64>().ok().filter(|_| data_type == "double");
    spark == lab || number(spark).zip(number(lab)).is_some_and(|(a, b)| a != b && (a - b).abs() <= a.abs() * 1e-14)
}

fn differences(tables: &Tables, spark: &Answer) -> Vec<String> {
    let lab = match (answer(tables, &spark.query), spark.error.as_deref()) {
        (Ok(lab), None) if lab.columns.len() == spark.columns.len() && lab.rows.len() == spark.rows.len() => lab,
        (Err(error), Some(class)) if error.class == class => return Vec::new(),
        // Where Spark's error has no class, any will do that does not blame the lab.
        (Err(error), Some(class))
            if class.starts_with("_LEGACY") && !["LAB_INTERNAL", "LAB_UNSUPPORTED"].contains(&&*error.class) =>
        {
            return Vec::new();
        }
        (lab, _) => return vec![format!("Spark {:?} {:?}, the lab {lab:?}", spark.error, spark.rows)],
    };
    let names = spark.columns.iter().zip(&lab.columns).chain(spark.types.iter().zip(&lab.types));
    let mut found: Vec<_> = names
        .filter(|(spark, lab)| spark != lab)
        .map(|(spark, lab)| format!("Spark `{spark}`, the lab `{lab}`"))
        .collect();
    for (position, (name, data_type)) in spark.columns.iter().zip(&spark.types).enumerate() {
        let [spark, lab] = [spark, &lab].map(|side| side.rows.iter().map(|row| &row[position]).collect::<Vec<_>>());
        if !spark.iter().zip(&lab).all(|(spark, lab)| same_value(spark, lab, data_type)) {
            found.push(format!("in `{name}`, Spark {spark:?}, the lab {lab:?}"));
        }
    }
    found
}

#[cfg(test)]
fn replay(queries: &str, recording: &str) {
    let tables = Tables::recorded().unwrap();
    let answers: Vec<Answer> = recording.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let asked = queries.lines().filter(|line| !line.starts_with("--"));
    assert!(asked.eq(answers.iter().map(|answer| &answer.query)), "the recording is stale: run tests/spark/record.py");
    let report =
        answers.iter().map(|spark| (spark, differences(&tables, spark))).filter(|(_, found)| !found.is_empty());
    let report: Vec<_> =
        report.map(|(spark, found)| format!("{}\n    {}", spark.query, found.join("\n    "))).collect();
    assert!(report.is_empty(), "{} of {} differ:\n{}", report.len(), answers.len(), report.join("\n"));
}

#[test]
fn queries() {
    replay(include_str!("../spark/queries.sql"), include_str!("../spark/queries.jsonl"));
}

#[test]
fn expressions() {
    replay(include_str!("../spark/expressions.sql"), include_str!("../spark/expressions.jsonl"));
}

#[test]
fn functions() {
    replay(include_str!("../spark/functions.sql"), include_str!("../spark/functions.jsonl"));
}

/// The lab's answer to each query of `differences.sql`: its rows, or its error's class.
const DIFFERENT_ANSWERS: [&str; 7] = [
    "PARSE_SYNTAX_ERROR",
    r#"[["SOUTH"],["NORTH"],[null]]"#,
    r#"[[null,null],["north","Ana"],["south",null]]"#,
    r#"[["INTERVAL '0 01:00:00' DAY TO SECOND"]]"#,
    "[[null]]",
    "LAB_UNSUPPORTED",
    "CAST_INVALID_INPUT",
];

/// A difference that is fixed has to move to another file.
#[test]
fn known_differences() {
    let tables = Tables::recorded().unwrap();
    let answer_in_short = |line: &str| {
        let spark: Answer = serde_json::from_str(line).unwrap();
        assert_ne!(differences(&tables, &spark), [""; 0], "{}", spark.query);
        answer(&tables, &spark.query).map_or_else(|error| error.class, |lab| serde_json::to_string(&lab.rows).unwrap())
    };
    let found: Vec<_> = include_str!("../spark/differences.jsonl").lines().map(answer_in_short).collect();
    assert_eq!(found, DIFFERENT_ANSWERS);
}

#[test]
fn edges() {
    replay(include_str!("../spark/edges.sql"), include_str!("../spark/edges.jsonl"));
}
