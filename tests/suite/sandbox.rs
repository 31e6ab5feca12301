//! The sandbox's samples, its comparison of rulebooks, and the commands that a user takes away.

use deltalab::{
    lab::{Lab, python::Python},
    lesson::check,
    rules::Rulebook,
    samples, script,
    teaching::templates,
    view::{Panel, PanelRequest, Takeaway, Window},
};
use serde_json::{Value, json};

use crate::support::{attempt, query, run};

fn text(lab: &Lab, what: Takeaway) -> String {
    String::from_utf8(lab.take_away(&what).unwrap().bytes).unwrap()
}

#[test]
fn each_sample_makes_its_table_under_either_rulebook() {
    for rulebook in Rulebook::ALL {
        let mut lab = Lab::new(rulebook);
        for sample in samples::ALL {
            run(&mut lab, sample.script);
            assert!(query(&lab, &format!("SELECT * FROM {}", sample.table)).unwrap().len() > 50);
        }
    }
}

#[test]
fn a_comparison_marks_just_where_the_rulebooks_part() {
    let script = format!("{} DESCRIBE HISTORY trial; SELECT nonsense", samples::RULEBOOKS_PART);
    let steps = Lab::new(Rulebook::Delta44).compare_rulebooks(&script::split(&script)).unwrap();
    let parted: Vec<_> = steps.iter().filter_map(|it| Some((&it.piece.text[..8], it.difference.as_deref()?))).collect();
    assert_eq!(
        parted,
        [
            ("VACUUM t", "Delta 4.0 refuses it, and Delta 4.4 runs it."),
            ("%advance", "It has a different effect."),
            ("SELECT *", "Delta 4.4 refuses it, and Delta 4.0 runs it.")
        ]
    );
    assert!(Lab::new(Rulebook::Delta44).compare_rulebooks(&script::split("%rules delta-4.0")).is_err());
}

#[test]
fn the_script_for_spark_runs_only_what_spark_has_and_what_succeeded() {
    let mut lab = Lab::new(Rulebook::Delta44);
    let long = format!("INSERT INTO t VALUES ('{}')", "x".repeat(20_000));
    run(&mut lab, &format!("CREATE TABLE t (k STRING);\n%advance 1 day\n{long}; SELECT * FROM lab.files"));
    attempt(&mut lab, "SELECT 'a;\nDROP TABLE t;' + nonsense");
    let exported = text(&lab, Takeaway::Script);
    let statements: Vec<String> = script::split(&exported).into_iter().map(|piece| piece.text).collect();
    assert_eq!(statements[statements.len() - 3..], ["USE delta_lab", "CREATE TABLE t (k STRING)", &long]);
    assert!(exported.contains("-- %advance 1 day") && exported.contains("-- DROP TABLE t;"));
}

#[test]
fn the_script_for_spark_tells_the_labs_views_from_tables_with_like_names() {
    let mut lab = Lab::new(Rulebook::Delta44);
    run(&mut lab, "CREATE DATABASE my_lab; CREATE TABLE my_lab.files (id INT); SELECT * FROM `lab`.variables");
    let last = script::split(&text(&lab, Takeaway::Script)).pop().unwrap();
    assert_eq!(last.text, "CREATE TABLE my_lab.files (id INT)");
}

#[test]
fn the_notebook_keeps_quotes_and_backslashes_inside_its_strings() {
    let mut lab = Lab::new(Rulebook::Delta44);
    run(&mut lab, "SELECT '\"\"\"',\n'a\\\\b'");
    let notebook: Value = serde_json::from_str(&text(&lab, Takeaway::Notebook)).unwrap();
    let last = notebook["cells"].as_array().unwrap().last().unwrap();
    let source = ["spark.sql(\"\"\"SELECT '\\\"\\\"\\\"',\n", r#"'a\\\\b'""").show(truncate=False)"#];
    assert_eq!(last["source"], json!(source));
}

#[test]
fn the_script_in_a_link_rebuilds_the_lab_under_its_rulebook() {
    let mut lab = Lab::new(Rulebook::Delta40);
    run(&mut lab, samples::ALL[0].script);
    let mut other = Lab::new(Rulebook::Delta44);
    run(&mut other, &text(&lab, Takeaway::LabScript));
    assert_eq!(other.overview(None), lab.overview(None));
}

#[test]
fn the_script_in_a_link_gets_past_what_failed_and_gives_the_same_rows() {
    let mut lab = Lab::new(Rulebook::Delta40);
    let row = "INSERT INTO t SELECT uuid(), rand(), current_timestamp()";
    run(&mut lab, "CREATE TABLE t (k STRING, n DOUBLE, at TIMESTAMP)");
    for typed in ["SELECT nonsense", "SELECT 'open", "SELECT 1 /* open", "%fs", "%advance soon", "% 5", "%rules 9"] {
        assert!(attempt(&mut lab, typed).result.is_err(), "{typed}");
        run(&mut lab, row);
    }
    run(&mut lab, "%rules delta-4.4\n%rules DELTA-4.4\n%begin slow DELETE FROM t WHERE n < 2\nOPTIMIZE t");
    assert!(attempt(&mut lab, "%commit slow").result.is_err());
    lab.set_rulebook(Rulebook::Delta40);
    run(&mut lab, row);

    let (script, mut other) = (text(&lab, Takeaway::LabScript), Lab::new(Rulebook::default()));
    run(&mut other, &script);
    assert_eq!(query(&other, "SELECT * FROM t").unwrap(), query(&lab, "SELECT * FROM t").unwrap());
    assert_eq!(other.overview(None), lab.overview(None));
}

#[test]
fn a_script_stops_at_a_failure_that_it_does_not_expect() {
    let mut lab = Lab::new(Rulebook::default());
    attempt(&mut lab, "SELECT nonsense");
    let script = text(&lab, Takeaway::LabScript) + "SELECT other_nonsense; SELECT 1";
    assert_eq!(Lab::new(Rulebook::default()).run_script(&script).len(), 2);
}

#[test]
fn a_lesson_from_the_sandbox_leaves_out_sql_that_failed() {
    let mut lab = Lab::new(Rulebook::default());
    attempt(&mut lab, "SELECT nonsense");
    attempt(&mut lab, "%commit nobody");
    run(&mut lab, "CREATE TABLE t (id INT)");
    let markdown = templates::from_sandbox(&text(&lab, Takeaway::LabScript), &lab.changes_since(&lab));
    assert!(!markdown.contains("nonsense"), "{markdown}");
    assert_eq!(check(&markdown, &mut Python::absent()), []);
}

#[test]
fn the_views_follow_each_change_and_each_copy_of_a_lab() {
    let readable = |lab: &Lab| {
        let request = PanelRequest::History { window: Window { skip: 0, take: 9 } };
        let Ok(Panel::History(versions)) = lab.panel("/warehouse/t", &request) else { panic!() };
        versions.items.iter().filter(|version| version.readable).count()
    };
    let mut lab = Lab::new(Rulebook::Delta44);
    run(&mut lab, "CREATE TABLE t AS SELECT 1 AS id; INSERT INTO t VALUES (2)");
    let earlier = lab.clone();
    assert_eq!(readable(&lab), 2);
    run(&mut lab, "%advance 8 days");
    assert_eq!((readable(&lab), readable(&earlier), readable(&lab)), (1, 2, 1));
    lab.set_rulebook(Rulebook::Delta40);
    assert_eq!(readable(&lab), 2);
    run(&mut lab, "%fs rm /warehouse/t/_delta_log/00000000000000000000.json");
    assert_eq!(readable(&lab), 0);
}
