//! The commands that have been run, spelled for Spark. What only the lab can do is kept as a comment that says why.

use serde_json::{Value, json};

use crate::{
    Error, Result,
    lab::{
        state::{Run, State},
        views::lab_views::VIEWS,
    },
    view::Dialect,
};

/// The lab makes Delta tables by default and works in UTC. A database of their own keeps its names off real tables.
const SETUP: [&str; 5] = [
    "SET spark.sql.sources.default = delta",
    "SET spark.sql.legacy.createHiveTableByDefault = false",
    "SET TIME ZONE 'UTC'",
    "CREATE DATABASE IF NOT EXISTS delta_lab",
    "USE delta_lab",
];

const SESSION: &str = r#"# Outside Databricks: pip install delta-spark
if "spark" not in globals():
    from delta import configure_spark_with_delta_pip
    from pyspark.sql import SparkSession

    spark = configure_spark_with_delta_pip(
        SparkSession.builder
        .config("spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension")
        .config("spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog")
    ).getOrCreate()"#;

enum Step<'a> {
    Sql(&'a str),
    Python(&'a str),
    /// Why it is left out, and its text.
    LeftOut(String, &'a str),
}

/// Whole names count, so `delta_lab.files` is an ordinary table.
fn names_lab_view(statement: &str) -> bool {
    let plain = statement.to_lowercase().replace('`', "");
    let names = plain.split(|letter: char| !letter.is_alphanumeric() && !"_.".contains(letter));
    names.filter_map(|name| name.strip_prefix("lab.")).any(|view| VIEWS.iter().any(|(name, _)| *name == view))
}

fn step(run: &Run) -> Step<'_> {
    let left_out = |why: &str| Step::LeftOut(why.to_owned(), &run.statement);
    match &run.error_class {
        Some(class) => left_out(&format!("This failed in the lab, with {class}:")),
        None if run.is_python() => Step::Python(&run.statement),
        None if run.kind == "%advance" => left_out("A real clock cannot be moved, so what follows may differ:"),
        None if run.statement.starts_with('%') => left_out("This is a lab command:"),
        None if run.dialect == Dialect::Redshift => left_out("This is for Redshift:"),
        None if run.kind == "CALL DELETE_ORPHAN_FILES" => left_out("This is for Db2:"),
        None if names_lab_view(&run.statement) => left_out("Only the lab has this view:"),
        None => Step::Sql(&run.statement),
    }
}

fn steps(lab: &State) -> Result<impl Iterator<Item = Step<'_>>> {
    if lab.runs.is_empty() {
        return Err(Error::new("LAB_NOTHING_RUN", "Nothing has been run in this lab yet, so there are no commands."));
    }
    Ok(lab.runs.iter().map(|run| step(run)))
}

fn preface(lab: &State) -> String {
    format!(
        "Commands from Delta Lab, where they ran under the rules of {}.\n\
         Read them before you run them: on a real table, VACUUM and DROP cannot be undone.\n\
         Paths, and tables or files that you brought into the lab, need changing to your own.",
        lab.rulebook.title()
    )
}

/// A bare carriage return ends a comment too.
fn prefixed(mark: &str, text: &str) -> String {
    let lines = text.lines().flat_map(|line| line.split('\r'));
    lines.map(|line| format!("{mark} {line}")).collect::<Vec<_>>().join("\n")
}

pub fn spark_script(lab: &State) -> Result<String> {
    let mut parts = vec![prefixed("--", &preface(lab)), SETUP.map(|setting| format!("{setting};")).join("\n")];
    parts.extend(steps(lab)?.map(|step| match step {
        Step::Sql(text) => format!("{text};"),
        Step::Python(code) => prefixed("--", &format!("This is Python, which the notebook runs:\n{code}")),
        Step::LeftOut(why, text) => prefixed("--", &format!("{why}\n{text}")),
    }));
    Ok(parts.join("\n\n") + "\n")
}

pub fn notebook(lab: &State) -> Result<String> {
    let setup = SETUP.map(|setting| format!("spark.sql({})", python_string(setting))).join("\n");
    let mut sources = vec![prefixed("#", &preface(lab)), SESSION.to_owned(), setup];
    sources.extend(steps(lab)?.map(|step| match step {
        Step::Sql(text) => format!("spark.sql({}).show(truncate=False)", python_string(text)),
        Step::Python(code) => code.to_owned(),
        Step::LeftOut(why, text) => prefixed("#", &format!("{why}\n{text}")),
    }));
    let cell = |source: &String| {
        let lines: Vec<&str> = source.split_inclusive('\n').collect();
        json!({"cell_type": "code", "execution_count": null, "metadata": {}, "outputs": [], "source": lines})
    };
    let notebook = json!({
        "nbformat": 4,
        "nbformat_minor": 4,
        "metadata": {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}},
        "cells": sources.iter().map(cell).collect::<Value>(),
    });
    Ok(format!("{notebook:#}\n"))
}

fn python_string(text: &str) -> String {
    let escaped = text.replace('\\', r"\\").replace('"', "\\\"").replace('\r', r"\r").replace('\0', r"\0");
    if text.contains('\n') { format!("\"\"\"{escaped}\"\"\"") } else { format!("\"{escaped}\"") }
}
