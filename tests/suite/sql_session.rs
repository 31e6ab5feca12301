//! What the lab relies on from the SQL layer: pushdown, expressions by position, and seeded values.
#![cfg(test)]

use std::sync::{Arc, Mutex};

use arrow::{
    array::{ArrayRef, RecordBatch},
    datatypes::{DataType, SchemaRef},
};
use deltalab::{
    Error, Result,
    delta::expression::{Bounds, ExpressionRef},
    sql::{
        self, Input,
        catalog::{Moment, Source},
        statement::Statement,
    },
};

use crate::sql_support::{Tables, texts};

fn line(values: &ArrayRef) -> String {
    let rows = texts(&RecordBatch::try_from_iter([("", values.clone())]).unwrap()).unwrap();
    rows.iter().map(|row| row[0].as_deref().unwrap_or("NULL")).collect::<Vec<_>>().join(" ")
}

fn describe(bounds: &Bounds) -> String {
    let each = |parts: &[Bounds]| parts.iter().map(describe).collect::<Vec<_>>().join(", ");
    match bounds {
        Bounds::Compare { column, comparison, value } => format!("{column:?} {comparison:?} {}", line(value)),
        Bounds::StartsWith { column, prefix } => format!("{column:?} starts {prefix}"),
        Bounds::All(parts) => format!("all({})", each(parts)),
        Bounds::Any(parts) => format!("any({})", each(parts)),
        other => format!("{other:?}"),
    }
}

fn table(tables: &Tables, name: &str) -> (Input, RecordBatch) {
    let rows = tables.query(&format!("TABLE {name}")).unwrap();
    (Input { qualifier: vec!["default".into(), name.into()], schema: rows.schema() }, rows)
}

/// Notes each scan, and has one more column, `_metadata`.
struct Watched {
    rows: RecordBatch,
    scans: Mutex<Vec<String>>,
}

impl Source for Watched {
    fn schema(&self) -> SchemaRef {
        Arc::new(self.rows.schema().project(&[0, 1, 2]).unwrap())
    }

    fn row_count(&self) -> Option<u64> {
        Some(self.rows.num_rows() as u64)
    }

    fn scan(&self, columns: &[usize], filter: Option<ExpressionRef>, limit: Option<usize>) -> Result<Vec<RecordBatch>> {
        let filter = filter.map_or(String::new(), |filter| format!(" where {}", describe(&filter.bounds())));
        if filter.contains("missing") {
            return Err(Error::new("FAILED_READ_FILE.FILE_NOT_EXIST", "gone"));
        }
        self.scans
            .lock()
            .unwrap()
            .push(format!("{columns:?}{filter}{}", limit.map_or(String::new(), |limit| format!(" limit {limit}"))));
        Ok(vec![self.rows.project(columns)?])
    }

    fn has_file_metadata(&self) -> bool {
        true
    }
}

fn watched() -> (Tables, Arc<Watched>) {
    let mut tables = Tables::recorded().unwrap();
    let file =
        "named_struct('file_path', '/t/' || id, 'file_name', '', 'file_size', 1L, 'file_modification_time', now())";
    let rows = tables.query(&format!("SELECT id, region, amount, {file} FROM sales")).unwrap();
    let source = Arc::new(Watched { rows, scans: Mutex::default() });
    tables.sources.insert("t".into(), source.clone());
    tables.views.insert("v".into(), "SELECT id AS n, region FROM t".into());
    (tables, source)
}

#[test]
fn scans_get_only_what_the_query_needs() {
    let (tables, source) = watched();
    for (query, rows, scans) in [
        ("SELECT count(*) FROM v", "5", ""),
        ("SELECT count(*) FROM t WHERE id > 3", "2", "[0] where [0] Greater 3"),
        ("SELECT region FROM v WHERE n = 1 + 1", "north", "[0, 1] where [0] Equal 2"),
        ("SELECT id FROM t LIMIT 1", "1", "[0] limit 1"),
        ("SELECT id FROM t LIMIT 0", "", ""),
        ("SELECT id FROM t WHERE id = (SELECT max(id) FROM sales)", "5", "[0] where [0] Equal 5"),
        (
            "SELECT id FROM t JOIN regions r USING (region) WHERE r.region = 'north'",
            "1; 2",
            "[0, 1] where [1] Equal north",
        ),
        ("SELECT boss FROM regions r WHERE EXISTS (SELECT 1 FROM t WHERE t.region = r.region)", "Ana", "[1]"),
        ("SELECT input_file_name() FROM t WHERE _metadata.file_path = '/t/2'", "/t/2", "[3]"),
        ("SELECT * FROM t WHERE region = 'missing'", "FAILED_READ_FILE.FILE_NOT_EXIST", ""),
    ] {
        assert_eq!(tables.show(query), rows, "{query}");
        assert_eq!(std::mem::take(&mut *source.scans.lock().unwrap()).join("; "), scans, "{query}");
    }
    let Statement::Query(query) = sql::parse("SELECT (SELECT max(id) FROM t) AS top, * FROM t").unwrap() else {
        panic!()
    };
    assert_eq!(tables.session().schema_of(&query).unwrap().fields().len(), 4);
    assert!(source.scans.lock().unwrap().is_empty());
}

#[test]
fn bounds_are_in_the_columns_own_types() {
    let tables = Tables::recorded().unwrap();
    let inputs = [table(&tables, "kinds").0];
    for (condition, bounds) in [
        ("5 > i", "[2] Less 5"),
        ("NOT (i < 5L OR i IS NULL)", "all([2] GreaterOrEqual 5, IsNotNull([2]))"),
        ("i >= 2.5", "[2] Greater 2"),
        ("i > -2.5", "[2] GreaterOrEqual -2"),
        ("i = 2.5D", "any()"),
        ("i = '7'", "[2] Equal 7"),
        ("i < 9999999999", "Unknown"),
        ("i = NULL", "any()"),
        ("i IN (1, 2)", "any([2] Equal 1, [2] Equal 2)"),
        ("i NOT IN (1, b)", "all([2] NotEqual 1, Unknown)"),
        ("n BETWEEN 1 AND 2.005", "all([6] GreaterOrEqual 1.00, [6] Less 2.01)"),
        ("day < now() - INTERVAL 1 DAY", "[9] LessOrEqual 2026-01-04"),
        ("ts >= '2026-01-05'", "[10] GreaterOrEqual 2026-01-05 00:00:00"),
        ("i <=> NULL", "IsNull([2])"),
        ("NOT i <=> 1", "any(IsNull([2]), [2] NotEqual 1)"),
        ("s LIKE 'He_l%' OR startswith(s, 'x%')", "any([7] starts He, [7] starts x%)"),
        ("s NOT LIKE 'He%'", "Unknown"),
        ("NOT yes", "[8] Equal false"),
        ("default.kinds.r.y = 'z'", "[13, 1] Equal z"),
        ("CAST(d AS INT) = 2", "Unknown"),
        ("s = 5", "Unknown"),
    ] {
        let expression = tables.session().condition(&sql::parse_expression(condition).unwrap(), &inputs).unwrap();
        assert_eq!(describe(&expression.bounds()), bounds, "{condition}");
    }
}

#[test]
fn expressions_know_columns_by_position() {
    let tables = Tables::recorded().unwrap();
    let ((sales, rows), (regions, bosses)) = (table(&tables, "sales"), table(&tables, "regions"));
    let (session, parse) = (tables.session(), |text| sql::parse_expression(text).unwrap());
    let both = [sales.clone(), regions.clone()];

    let (double, data_type) = session.expression(&parse("amount * 2 + (SELECT count(*) FROM regions)"), &both).unwrap();
    assert_eq!((line(&double.evaluate(&rows).unwrap()).as_str(), data_type), ("23 53 17 NULL 3", DataType::Int64));
    let condition = session.condition(&parse("id > 1 AND rand() < 2 AND boss = 'x'"), &both).unwrap();
    assert_eq!(condition.conjuncts().iter().map(|part| part.columns()).collect::<Vec<_>>(), [[0], [6]]);

    let pairs = |on| session.matches(&parse(on), (&sales, &rows), (&regions, &bosses)).unwrap();
    assert_eq!(pairs("sales.region <=> regions.region AND id > 1"), [(1, 0), (3, 2)]);
    assert_eq!(pairs("id = 5 OR (id = 1 AND boss = 'Ben')"), [(0, 1), (4, 0), (4, 1), (4, 2)]);
    assert_eq!(pairs("false"), []);
}

#[test]
fn values_on_their_way_into_a_table() {
    let tables = Tables::default();
    let Statement::Insert(insert) = sql::parse("INSERT INTO t VALUES (DEFAULT, DEFAULT), (300, 'b')").unwrap() else {
        panic!()
    };
    let rows = tables.session().query_for_insert(&insert.query, &[sql::parse_expression("1 + 1").ok(), None]).unwrap();
    assert_eq!((line(rows.column(0)), line(rows.column(1))), ("2 300".into(), "NULL b".into()));
    assert_eq!(
        sql::cast_for_column(rows.column(0), &DataType::Int8, "a").unwrap_err().class,
        "CAST_OVERFLOW_IN_TABLE_INSERT"
    );
    assert_eq!(sql::cast_for_column(rows.column(1), &DataType::Int8, "b").unwrap_err().class, "CAST_INVALID_INPUT");
}

#[test]
fn time_travel_and_databricks_syntax_reach_the_catalog() {
    let (tables, _) = watched();
    let versions = "SELECT count(*) FROM t VERSION AS OF 1 a, t FOR SYSTEM_VERSION AS OF '2', t FOR SYSTEM_TIME AS OF current_date() AS c";
    assert_eq!(tables.show(versions), "125");
    assert_eq!(
        *tables.moments.borrow(),
        [Moment::Version(1), Moment::Version(2), Moment::Timestamp(1_767_571_200_000)]
    );
    assert_eq!(tables.show("SELECT * FROM t TIMESTAMP AS OF 'soon'"), "INVALID_TIME_TRAVEL_TIMESTAMP_EXPR.INPUT");
    assert_eq!(tables.show("SELECT h.described FROM (DESCRIBE HISTORY delta.`/x` LIMIT 1) h"), "delta./x");
    assert_eq!(tables.query("SELECT * FROM t@v3").unwrap_err().message, "t@v3");
    assert_eq!(tables.show("SELECT id FROM t QUALIFY rank() OVER (PARTITION BY region ORDER BY id) = 2"), "2; 5");
    assert_eq!(tables.notes.borrow().len(), 3);
}

#[test]
fn randomness_comes_from_the_seed() {
    let (tables, query) = (Tables::default(), "SELECT rand(), rand(), uuid() FROM range(2)");
    let values = tables.show(query);
    assert_eq!(values, tables.show(query));
    assert_eq!(
        values.split([' ', ';']).filter(|value| !value.is_empty()).collect::<std::collections::BTreeSet<_>>().len(),
        6
    );
}
