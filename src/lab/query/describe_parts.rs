//! DESCRIBE of a view, and of one column.

use arrow::array::RecordBatch;
use serde_json::{Value, json};

use super::{
    Resolver,
    describe::{DESCRIPTION, select_all, type_text},
};
use crate::{
    Error, Result,
    columnar::{key, same_name},
    lab::{
        rows,
        state::{Found, View},
    },
    sql::{self, statement::Name},
    words,
};

/// What Spark would know of a column after an ANALYZE TABLE, which Delta does not allow.
const STATISTICS: [&str; 7] = ["min", "max", "num_nulls", "distinct_count", "avg_col_len", "max_col_len", "histogram"];

/// The name, type and comment of each column of anything that can be selected from.
fn columns(resolver: &Resolver, name: &Name, view: Option<&View>) -> Result<Vec<(String, String, Option<String>)>> {
    let schema =
        resolver.session().schema_of(&select_all(name)?).map_err(|error| Error { span: Some(name.span), ..error })?;
    let fixed = view.and_then(|view| view.schema.as_ref()).map_or(&[][..], |schema| &schema.columns);
    let comment = |name: &str| fixed.iter().find(|column| column.name == name)?.comment.clone();
    Ok(schema
        .fields()
        .iter()
        .map(|it| (it.name().clone(), sql::type_name(it.data_type()), comment(it.name())))
        .collect())
}

pub fn view(resolver: &Resolver, name: &Name, view: &View, extended: bool) -> Result<RecordBatch> {
    let mut lines: Vec<Value> = columns(resolver, name, Some(view))?.into_iter().map(|column| json!(column)).collect();
    if extended && resolver.lab.catalog.temporary_view(name).is_none() {
        let key = resolver.lab.catalog.key(name)?;
        let sources = view.schema.as_ref().map(|it| it.columns.iter().map(|it| it.source.as_str()).collect::<Vec<_>>());
        let facts = [
            ("Type", Some("VIEW".to_owned())),
            ("Comment", view.comment.clone()),
            ("View Text", Some(view.query.clone())),
            ("View Original Text", Some(view.query.clone())),
            ("View Schema Mode", view.schema.as_ref().map(|schema| schema.mode.keywords().to_owned())),
            ("View Catalog and Namespace", Some(format!("{}.{}", view.home.0, view.home.1))),
            ("View Query Output Columns", sources.map(|names| format!("[{}]", names.join(", ")))),
        ];
        lines.extend([json!(["", "", ""]), json!(["# Detailed Table Information", "", ""])]);
        lines.extend(
            ["Catalog", "Database", "Table"].iter().zip(key.split('.')).map(|(fact, it)| json!([fact, it, ""])),
        );
        lines.extend(facts.into_iter().filter_map(|(fact, value)| Some(json!([fact, value?, ""]))));
    }
    rows::texts(&DESCRIPTION, lines)
}

pub fn column(resolver: &Resolver, table: &Name, path: &[String], extended: bool) -> Result<RecordBatch> {
    let found = resolver.find(table)?;
    let is_delta = match &found {
        Found::Table { entry, .. } => entry.parquet.is_none(),
        other => matches!(other, Found::Files { format, .. } if format == "delta"),
    };
    let all = if is_delta {
        let named = resolver.delta_table(table, "DESCRIBE")?;
        let fields = named.table.latest()?.schema.fields.iter();
        fields.map(|it| (it.name.clone(), type_text(it), it.text(key::COMMENT).map(str::to_owned))).collect()
    } else {
        columns(resolver, table, if let Found::View(view) = &found { Some(view) } else { None })?
    };
    let is_qualified = path.len() > 1 && table.parts.last().zip(path.first()).is_some_and(|(a, b)| same_name(a, b));
    let mut path = path.iter().skip(usize::from(is_qualified));
    let name = path.next().map_or("", String::as_str);
    let Some((_, data_type, comment)) = all.iter().find(|(own, ..)| same_name(own, name)) else {
        let known: Vec<_> = all.iter().map(|(name, ..)| name).collect();
        return Err(Error::new(
            "UNRESOLVED_COLUMN.WITH_SUGGESTION",
            format!("There is no column called `{name}` here."),
        )
        .help(format!("The columns are {}.", words::list(&known, 12))));
    };
    if path.next().is_some() {
        return Err(Error::new("LAB_DESCRIBE_NESTED_COLUMN", "DESCRIBE takes a whole column, and not a field of one."));
    }
    let facts =
        [("col_name", name), ("data_type", data_type.as_str()), ("comment", comment.as_deref().unwrap_or("NULL"))];
    let statistics = STATISTICS.into_iter().filter(|_| extended && !is_delta).map(|fact| (fact, "NULL"));
    rows::texts(&["info_name", "info_value"], facts.into_iter().chain(statistics).map(|fact| json!(fact)))
}
