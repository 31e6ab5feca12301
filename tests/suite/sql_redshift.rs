//! Where Redshift's spelling of a query is not Spark's.

use deltalab::{lab::Lab, rules::Rulebook};
use serde_json::json;

use crate::support::{attempt, run};

fn lab() -> Lab {
    let mut lab = Lab::new(Rulebook::default());
    run(&mut lab, "%use redshift\nCREATE TABLE t (a INT, s VARCHAR); INSERT INTO t VALUES (1234, 'abc')");
    lab
}

#[test]
fn a_cast_takes_redshifts_types() {
    for (value, expected) in [
        ("a::varchar", json!("1234")),
        ("CAST(a AS TEXT)", json!("1234")),
        ("a::character varying(2)", json!("12")),
        ("s::char", json!("a")),
        ("length(repeat(s, 100)::varchar)", json!(300)),
        ("'7'::int8 + 1", json!(8)),
        ("16777217::float", json!(16_777_217.0)),
        ("a::numeric(6, 1)", json!("1234.0")),
    ] {
        assert_eq!(run(&mut lab(), &format!("SELECT {value} FROM t")), [[expected]], "{value}");
    }
}

#[test]
fn what_the_model_lacks_is_named() {
    for (statement, lacked) in [
        ("SELECT * INTO u FROM t", "SELECT INTO"),
        ("WITH w AS (SELECT a FROM t) SELECT a INTO TEMP TABLE u FROM w", "SELECT INTO"),
        ("SELECT * FROM (SELECT TOP 1 a FROM t)", "SELECT TOP"),
        ("SELECT a FROM t WHERE s ~ '^a'", "~"),
        ("SELECT a FROM t WHERE s SIMILAR TO 'a%'", "SIMILAR TO"),
        ("SELECT sysdate", "SYSDATE"),
        ("SELECT s::super FROM t", "SUPER"),
        ("INSERT INTO t DEFAULT VALUES", "DEFAULT VALUES"),
    ] {
        let error = attempt(&mut lab(), statement).result.unwrap_err();
        assert!(error.class == "LAB_UNSUPPORTED" && error.message.contains(lacked), "{statement}: {error}");
    }
    let script = "WITH w AS (SELECT 1, 'x') INSERT INTO t SELECT * FROM w; SELECT count(*) AS top FROM t";
    assert_eq!(run(&mut lab(), script), [[json!(2)]]);
}
