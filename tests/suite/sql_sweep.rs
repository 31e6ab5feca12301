//! Nothing that a learner can type may panic, or be blamed on the lab.
#![cfg(test)]

use deltalab::sql;
use proptest::{prelude::*, sample::select, test_runner::RngSeed};

use crate::sql_support::Tables;

#[rustfmt::skip]
const VALUES: [&str; 36] = [
    "NULL", "t", "i", "b", "f", "d", "n", "s", "yes", "day", "ts", "l", "m", "r", "nothing", "0", "-1", "2", "0.5",
    "2147483647", "-2147483648", "9223372036854775807", "-9223372036854775808", "double('NaN')", "1e308",
    "99999999999999999999999999999999999999", "''", "'é東%'", "'day'", "X'FF'", "array()", "map()", "array(r)",
    "INTERVAL 1 DAY", "INTERVAL 178956970 YEARS", "CAST(9223372036854 AS TIMESTAMP)",
];
#[rustfmt::skip]
const OPERATORS: [&str; 16] = ["+", "-", "*", "/", "%", "DIV", "=", "<", "<=>", "AND", "||", "&", ">>>", "LIKE", "RLIKE", "IS DISTINCT FROM"];

fn documented_functions() -> Vec<&'static str> {
    let (_, rest) = include_str!("../../docs/queries.md").split_once("## Functions").unwrap();
    let (lists, _) = rest.split_once("The time comes").unwrap();
    lists.split('`').skip(1).step_by(2).flat_map(str::split_whitespace).collect()
}

fn recorded_queries() -> Vec<&'static str> {
    let files = [
        include_str!("../spark/queries.sql"),
        include_str!("../spark/edges.sql"),
        include_str!("../spark/expressions.sql"),
    ];
    files.iter().flat_map(|file| file.lines()).filter(|line| !line.starts_with("--")).collect()
}

fn check(text: &str) -> Result<(), TestCaseError> {
    thread_local!(static TABLES: Tables = Tables::recorded().unwrap());
    if let Err(error) = sql::parse(text).and_then(|_| TABLES.with(|tables| tables.query(text))) {
        prop_assert!(error.class != "LAB_INTERNAL" || error.message.ends_with("not a query"), "{text}: {error}");
        prop_assert!(error.span.is_none_or(|span| text.get(span.start..span.end).is_some()), "{text}: {error:?}");
    }
    Ok(())
}

#[test]
fn every_documented_function_exists() {
    let tables = Tables::default();
    for name in documented_functions() {
        let outcome = tables.show(&format!("SELECT {name}()"));
        assert!(outcome != "UNRESOLVED_ROUTINE" && outcome != "LAB_UNSUPPORTED", "{name}");
    }
}

#[test]
fn forms_that_only_spark_has_are_not_called_mistakes() {
    for call in ["percentile(1, 0.5, 2)", "mode(1, true)", "mode() WITHIN GROUP (ORDER BY 1)"] {
        assert_eq!(Tables::default().show(&format!("SELECT {call}")), "LAB_UNSUPPORTED", "{call}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 4000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_function_of_any_values(
        name in select(documented_functions()),
        arguments in prop::collection::vec(select(&VALUES), 1..4),
        ending in select(&["FROM kinds", "FROM kinds, range(2) GROUP BY ALL", "OVER (ORDER BY id) FROM kinds, range(2)"]),
    ) {
        check(&format!("SELECT {name}({}) {ending}", arguments.join(", ")))?;
    }

    #[test]
    fn any_operator_on_any_values(left in select(&VALUES), operator in select(&OPERATORS), right in select(&VALUES)) {
        check(&format!("SELECT {left} {operator} {right} FROM kinds"))?;
    }

    #[test]
    fn any_two_queries_spliced(first in select(recorded_queries()), second in select(recorded_queries()), cut in 0..20_usize, resume in 0..20_usize) {
        check(&first.split(' ').take(cut).chain(second.split(' ').skip(resume)).collect::<Vec<_>>().join(" "))?;
    }
}
