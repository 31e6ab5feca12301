//! Each limit in `docs/queries.md` refuses what is past it, by name, and lets through what people really write.

use crate::sql_support::Tables;

fn repeated(part: &str, separator: &str, times: usize) -> String {
    vec![part; times].join(separator)
}

/// `step` once for each number from 1, with `$n` for the number and `$p` for the one before.
fn numbered(step: &str, times: usize) -> String {
    (1..=times).map(|at| step.replace("$n", &at.to_string()).replace("$p", &(at - 1).to_string())).collect()
}

fn nested(before: &str, inside: &str, after: &str, times: usize) -> String {
    format!("{}{inside}{}", before.repeat(times), after.repeat(times))
}

fn check_each(cases: Vec<(String, &'static str)>, fault: fn(&Tables, &str, &str) -> Option<String>) {
    let check = move || {
        let mut tables = Tables::recorded().unwrap();
        tables.views.insert("itself".into(), "SELECT * FROM itself".into());
        let faults = cases.iter().filter_map(|(query, expected)| {
            fault(&tables, query, expected).map(|found| format!("{query:.100}\n    gave {found:.200}, not {expected}"))
        });
        faults.collect::<Vec<_>>().join("\n")
    };
    let faults = crate::support::on_the_workers_stack(check);
    assert!(faults.is_empty(), "{faults}");
}

fn refused<const N: usize>(cases: [(String, &'static str); N]) {
    check_each(cases.into(), |tables, query, limit| match tables.query(query) {
        Err(error) if error.class == "LAB_LIMIT_EXCEEDED" && error.message.contains(limit) => None,
        Err(error) => Some(error.to_string()),
        Ok(_) => Some("rows".to_owned()),
    });
}

#[test]
fn a_text_that_is_too_long_or_too_deep_is_refused() {
    refused([
        (format!("SELECT '{}'", "x".repeat(4_000_000)), "4.0 MB of text"),
        (format!("SET a = {}", "x".repeat(4_000_000)), "4.0 MB of text"),
        (format!("SELECT 1 AS {}", "x".repeat(10_001)), "10.0 kB in one name"),
        (format!("SELECT {}", repeated("1", " + ", 100_000)), "256 operations"),
        (format!("SELECT {}", repeated("'a'", " || ", 1_000)), "256 operations"),
        (format!("SELECT {}", nested("(", "1", &format!("{})", " + 1".repeat(100)), 30)), "256 operations"),
        (format!("SELECT 1{}", "::INT".repeat(10_000)), "256 operations"),
        (format!("SELECT {}", repeated("true", " OR ", 100_000)), "5000 terms"),
        (format!("SELECT {}", nested("(", "1", ")", 10_000)), "40 levels of nesting"),
        (format!("SELECT {}true", "NOT ".repeat(10_000)), "40 levels of nesting"),
        (format!("SELECT {}1", "CASE WHEN true THEN ".repeat(10_000)), "40 levels of nesting"),
        (format!("SELECT CAST(NULL AS {}", "ARRAY<".repeat(10_000)), "40 levels of nesting"),
        (nested("SELECT * FROM (", "SELECT 1", ")", 30), "24 levels of queries"),
        (repeated("SELECT 1", " UNION ", 10_000), "200 set operations"),
        (format!("CREATE TABLE t (c0 INT{})", numbered(", c$n INT", 2_000)), "2000 columns"),
    ]);
}

#[test]
fn a_plan_that_grows_too_large_is_refused() {
    let plan = "256.0 MB of expressions";
    let tables = format!("({})", repeated("kinds", " CROSS JOIN ", 20));
    let branches = "WHEN '' THEN '' ".repeat(300);
    refused([
        (format!("SELECT 1 FROM {}", repeated("range(1)", ", ", 5_000)), "128 "),
        (format!("SELECT 1 FROM {}", repeated(&tables, ", ", 20)), "128 joins"),
        (format!("SELECT 1 FROM kinds{}", " LATERAL VIEW explode(l) e".repeat(100)), "128 steps"),
        ("TABLE itself".to_owned(), "48 levels of queries"),
        (
            format!("WITH c0 AS (SELECT 1){} TABLE c12", numbered(", c$n AS (TABLE c$p UNION ALL TABLE c$p)", 12)),
            "2000 queries",
        ),
        (format!("SELECT {} FROM kinds", repeated("*", ", ", 200)), "2000 columns"),
        (format!("SELECT i AS a0{} FROM kinds", numbered(", a$p + a$p AS a$n", 40)), "100000 parts"),
        (format!("SELECT i AS a0{} FROM kinds", numbered(", a$p + 1 AS a$n", 300)), "256 operations"),
        (format!("SELECT 1 AS a0{}", numbered(", array(a$p) AS a$n", 1_000)), "40 levels of nesting"),
        (format!("SELECT 1 AS a0{}", numbered(", struct(a$p, a$p) AS a$n", 30)), "10000 fields"),
        (format!("SELECT repeat('x', 10000000) AS a, array({})", repeated("a", ", ", 1_000)), plan),
        (format!("SELECT CASE repeat('x', 10000000) {branches} END"), plan),
        (
            format!(
                "SELECT 1 FROM ({}) WHERE a = repeat('x', 10000000)",
                repeated("SELECT '' AS a", " UNION ALL ", 100)
            ),
            plan,
        ),
        (format!("SELECT 1 FROM kinds GROUP BY CUBE({})", repeated("i", ", ", 13)), "4096 grouping sets"),
        (format!("SELECT 1 FROM kinds GROUP BY {} WITH ROLLUP", repeated("i", ", ", 5_000)), "4096 grouping sets"),
    ]);
}

#[test]
fn too_many_rows_are_refused() {
    refused(
        [
            ("SELECT * FROM range(1e12)", "5000000 rows"),
            ("SELECT count(*) FROM range(3000) a, range(3000) b", "5000000 rows"),
            ("SELECT count(*) FROM range(100000) a, range(100000) b", "200000000 rows of work"),
            ("SELECT 1 FROM range(100000) a JOIN range(100000) b ON a.id < b.id", "200000000 rows of work"),
            ("SELECT collect_list(id) OVER () FROM range(20000)", "200000000 rows of work"),
        ]
        .map(|(query, limit)| (query.to_owned(), limit)),
    );
}

#[test]
fn values_that_explode_are_refused() {
    let (value, array, step) = ("16.0 MB in one value", "1000000 elements", "256.0 MB of data in one step");
    let one_long = "(SELECT id, IF(id = 0, repeat('x', 10000000), '') AS s FROM range(1000))";
    let wide = format!("STRUCT<c0: INT{}>", numbered(", c$n: INT", 2_000));
    refused([
        ("SELECT repeat('x', 2000000000)".to_owned(), value),
        ("SELECT space(2000000000)".to_owned(), value),
        ("SELECT lpad('x', 2000000000)".to_owned(), value),
        ("SELECT aggregate(sequence(1, 40), 'x', (s, n) -> s || s)".to_owned(), value),
        ("SELECT replace(repeat('x', 10000), 'x', repeat('y', 10000))".to_owned(), value),
        ("SELECT to_json(array_repeat(named_struct(repeat('x', 100000), 1), 100000))".to_owned(), value),
        ("SELECT array_repeat(1, 2000000000)".to_owned(), array),
        ("SELECT sequence(1, 2000000000)".to_owned(), array),
        ("SELECT repeat('x', 1000000 + id) FROM range(100000)".to_owned(), step),
        ("SELECT repeat('x', 1000000) FROM range(100000)".to_owned(), step),
        ("SELECT array_repeat(NULL, 100000) FROM range(100000)".to_owned(), step),
        (
            format!("SELECT a.* FROM (SELECT id, array(s) FROM {one_long}) a JOIN range(1000) b ON a.id = b.id * 0"),
            step,
        ),
        (format!("SELECT max(s) OVER () FROM {one_long}"), step),
        (format!("SELECT collect_list(s) OVER () FROM {one_long}"), step),
        (format!("SELECT arrays_zip(sequence(1, 100000), {})", repeated("array(1)", ", ", 1_000)), step),
        (format!("SELECT from_json('[' || repeat('{{}},', 100000) || '{{}}]', 'ARRAY<{wide}>')"), step),
        (format!("SELECT array_repeat(CAST(NULL AS {wide}), 1000000)"), "1.0 GB of working memory"),
        ("SELECT format_string(repeat('%1$s', 1000), repeat('x', 10000000))".to_owned(), step),
        ("SELECT format_string('%2000000000d', 1)".to_owned(), "10000 characters as a width"),
        ("SELECT 'x' RLIKE repeat('x', 10000000)".to_owned(), "100.0 kB in one pattern"),
        ("SELECT regexp_extract('x', repeat('(x?)', 1000))".to_owned(), "100 groups"),
    ]);
}

#[test]
fn steps_that_wait_for_one_another_share_one_limit() {
    let large = "(SELECT repeat('x', 10000000) AS s FROM range(20))";
    let joins = nested(&format!("(SELECT a.s FROM {large} a JOIN "), large, " b ON a.s < b.s)", 10);
    refused([(format!("SELECT * FROM {joins}"), "1.0 GB of working memory")]);
}

#[test]
fn much_is_allowed() {
    let quadrupled = nested("(SELECT id + id + id + id AS id FROM ", "range(2)", ")", 20);
    let filtered = nested("(SELECT id + 1 AS id FROM ", "sales", " WHERE id > 0)", 20);
    let pipeline = numbered(", c$n AS (SELECT id + 1 AS id FROM c$p WHERE id > 0)", 45);
    let cases = [
        (format!("SELECT {} FROM kinds", repeated("i", " + ", 250)), "750"),
        (format!("SELECT {} FROM kinds", nested("abs(", &repeated("i", " + ", 100), ")", 35)), "300"),
        (format!("SELECT i FROM kinds WHERE {}", repeated("i = 3", " OR ", 2_000)), "3"),
        (format!("SELECT i FROM kinds WHERE i IN ({})", repeated("3", ", ", 10_000)), "3"),
        (format!("SELECT CASE i * 1000 {} END FROM kinds", numbered("WHEN $n THEN $p ", 3_000)), "2999"),
        (format!("SELECT max(id) FROM {filtered}"), "25"),
        (format!("WITH c0 AS (TABLE sales){pipeline} SELECT max(id) FROM c45"), "50"),
        (format!("SELECT * FROM {quadrupled} WHERE id > 0"), "1099511627776"),
        (format!("SELECT count(*) FROM {}", repeated("kinds", ", ", 60)), "1"),
        (format!("SELECT count(*) FROM ({})", repeated("SELECT 1", " UNION ALL ", 200)), "200"),
        (format!("SELECT sum(col1) FROM VALUES {}", repeated("(1, 'a', 2.5)", ", ", 10_000)), "10000"),
        ("SELECT count(*), max(id * 2) FROM range(1000000)".to_owned(), "1000000 1999998"),
        (
            "SELECT sum(f) FROM (SELECT first_value(id) OVER (ORDER BY id) AS f FROM range(1, 10001))".to_owned(),
            "10000",
        ),
        (
            "SELECT sum(m) FROM (SELECT median(id) OVER (ORDER BY id ROWS 2 PRECEDING) AS m FROM range(10000))"
                .to_owned(),
            "4.99850015E7",
        ),
    ];
    check_each(cases.into(), |tables, query, rows| Some(tables.show(query)).filter(|found| found != rows));
}
