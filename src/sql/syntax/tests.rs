//! What the parser reads, and where it says a fault is.

use super::*;
use crate::sql::statement::{Alteration, AsOf, Content, IfExists, MergeAction, When};

/// The error's class, and the text that it marks.
fn fault(text: &str) -> (String, &str) {
    let error = parse(text).unwrap_err();
    (error.class, error.span.map_or("", |span| &text[span.start..span.end]))
}

#[test]
fn errors_mark_the_token_at_fault() {
    for (text, class, marked) in [
        ("SELEC 1", "PARSE_SYNTAX_ERROR", "SELEC"),
        ("SELECT 'é', 1 + ) FROM t", "PARSE_SYNTAX_ERROR", ")"),
        ("SELECT * FROM t ORDER id", "PARSE_SYNTAX_ERROR", "ORDER"),
        ("SELECT * FROM t VERSION AS OF x", "PARSE_SYNTAX_ERROR", "x"),
        ("VACUUM t RETAIN 7 DAYS", "PARSE_SYNTAX_ERROR", "DAYS"),
        ("CREATE TABLE my-table (id INT)", "INVALID_IDENTIFIER", "my-table"),
        ("SELECT * FROM my-table", "INVALID_IDENTIFIER", "my-table"),
        ("CREATE TABLE t (id TEXT)", "UNSUPPORTED_DATATYPE", "TEXT"),
        ("CREATE TABLE t (id BIGINT PRIMARY KEY)", "LAB_UNSUPPORTED", "PRIMARY"),
        ("ALTER TABLE t DROP FEATURE deletionVectors", "LAB_UNSUPPORTED", "DROP"),
        ("SELECT * FROM t PIVOT (sum(a) FOR b (1))", "PARSE_SYNTAX_ERROR", ")"),
        ("SELECT sum(a) OVER (DISTRIBUTE BY b) FROM t", "LAB_UNSUPPORTED", "DISTRIBUTE"),
        ("SELECT a FROM t GROUP BY GROUPING SETS (ROLLUP(a), ())", "LAB_UNSUPPORTED", "ROLLUP"),
        ("SELECT TRANSFORM(a) USING 'cat' FROM t", "LAB_UNSUPPORTED", "USING"),
        ("(SELECT 1 AS a) DISTRIBUTE BY a", "LAB_UNSUPPORTED", "DISTRIBUTE"),
        ("FROM s INSERT INTO t SELECT a", "LAB_UNSUPPORTED", "INSERT"),
        ("SELECT CAST(1 AS INTERVAL HOUR)", "LAB_UNSUPPORTED", "INTERVAL HOUR"),
        ("ANALYZE TABLE t COMPUTE STATISTICS", "LAB_UNSUPPORTED", "ANALYZE"),
        (
            "MERGE INTO t USING s ON a WHEN MATCHED THEN DELETE WHEN MATCHED THEN DELETE",
            "NON_LAST_MATCHED_CLAUSE_OMIT_CONDITION",
            "WHEN",
        ),
    ] {
        assert_eq!(fault(text), (class.to_owned(), marked), "{text}");
    }
}

#[test]
fn vacuum_takes_its_clauses_in_any_order() {
    let Statement::Vacuum { table, retain_hours, dry_run, lite } =
        parse("vacuum '/t' DRY RUN lite RETAIN -0.5 HOURS;").unwrap()
    else {
        panic!()
    };
    assert_eq!((table.parts, retain_hours, dry_run, lite), (vec!["delta".into(), "/t".into()], Some(-0.5), true, true));
}

#[test]
fn a_setting_keeps_its_raw_value() {
    let expected = Statement::Set { key: Some("a.b".into()), value: Some("it's = 'x'".into()) };
    assert_eq!(parse("-- why\nSET a.b = it's = 'x';").unwrap(), expected);
    assert_eq!(parse("SET CATALOG main").unwrap(), Statement::UseCatalog { name: "main".into() });
}

#[test]
fn create_table_gathers_its_clauses() {
    let text = "CREATE OR REPLACE TABLE a.t (id INT NOT NULL, v VARCHAR(3)) USING Delta PARTITIONED BY (day DATE) \
        TBLPROPERTIES (delta.appendOnly = TRUE, 'n' 1) AS VALUES 1, 2";
    let Statement::CreateTable(table) = parse(text).unwrap() else { panic!() };
    assert_eq!((table.existing, table.format.as_deref()), (IfExists::Replace, Some("delta")));
    assert_eq!(table.columns.iter().map(|column| column.name.as_str()).collect::<Vec<_>>(), ["id", "v", "day"]);
    assert_eq!(table.columns[1].bounded_string.as_deref(), Some("varchar(3)"));
    assert_eq!(table.properties, [("delta.appendOnly".into(), "true".into()), ("n".into(), "1".into())]);
    assert!(matches!(table.content, Content::Query(query) if query.text == "VALUES 1, 2"));
}

#[test]
fn expressions_keep_their_text() {
    let Statement::AlterTable { change: Alteration::AddConstraint { check, .. }, .. } =
        parse("ALTER TABLE t ADD CONSTRAINT c CHECK ( a  > (1) )").unwrap()
    else {
        panic!()
    };
    assert_eq!(check.text, "a  > (1)");
    let Statement::Insert(insert) = parse("INSERT INTO t REPLACE WHERE k = 'a' VALUES (1, 'a')").unwrap() else {
        panic!()
    };
    assert_eq!(
        (insert.replace_where.unwrap().text.as_str(), insert.query.text.as_str()),
        ("k = 'a'", "VALUES (1, 'a')")
    );
    assert!(matches!(parse("RESTORE t VERSION AS OF '3'").unwrap(), Statement::Restore { to: AsOf::Version(3), .. }));
    assert!(has_subquery(&parse_expression("abs(a) > 1 OR b IN (VALUES 1)").unwrap()));
    assert!(!has_subquery(&parse_expression("b IN (1)").unwrap()));
}

#[test]
fn merge_takes_a_leading_with_into_its_source() {
    let text = "WITH s AS (SELECT 1 id) MERGE INTO t USING s ON t.id = s.id \
        WHEN NOT MATCHED THEN INSERT (id) VALUES (s.id) WHEN NOT MATCHED BY SOURCE THEN DELETE";
    let Statement::Merge(merge) = parse(text).unwrap() else { panic!() };
    assert_eq!((merge.source_alias.as_deref(), merge.on.text.as_str()), (Some("s"), "t.id = s.id"));
    assert!(merge.source.tree.with.is_some());
    assert_eq!((merge.clauses[1].when, &merge.clauses[1].action), (When::NotMatchedBySource, &MergeAction::Delete));
}
