//! The sandbox's samples, its comparison of rulebooks, and the commands that a user takes away.

use deltalab::{
    lab::Lab,
    rules::Rulebook,
    samples, script,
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
