//! The frames that a chain starts from: a query, or rows.

use std::sync::Arc;

use arrow::array::{RecordBatch, new_null_array};
use sqlparser::ast;

use crate::{
    Error, Result,
    sql::{
        bind::{Attribute, Binder, Bound, flow::Flow, same_name, scope::Visibility},
        frame::{FrameId, LocalRows, Plan, Query, StreamSource},
        nulls::Nulls,
        statement::Statement,
        syntax,
        values::{cast::cast, types::type_name},
    },
};

impl Binder<'_> {
    pub(super) fn frame_query(&mut self, query: &Query, views: &[Arc<Plan>]) -> Result<Bound> {
        let views = query.views.iter().cloned().zip(views.iter().cloned()).collect();
        let definitions = self.outside.definitions.map(|definitions| definitions.elsewhere(&query.home, views));
        let bound = self.apart(definitions.as_deref(), &query.text, |binder| {
            let text = if query.is_relation { format!("SELECT * FROM {}", query.text) } else { query.text.clone() };
            match syntax::parse(&text)? {
                Statement::Query(parsed) => match &*parsed.tree.body {
                    ast::SetExpr::Select(select) if query.is_relation => binder.from(select),
                    _ => binder.query(&parsed.tree),
                },
                _ => Err(Error::internal("a DataFrame's SQL is not a query")),
            }
        })?;
        query.columns.as_ref().into_iter().try_fold(bound, |bound, columns| as_first_seen(bound, columns))
    }

    pub(super) fn local_rows(&mut self, LocalRows { rows, schema, failure }: &LocalRows) -> Result<Bound> {
        failure.clone().filter(|_| self.may_scan).map_or(Ok(()), Err)?;
        let mut attributes = self.attributes(rows.schema_ref(), &[]);
        for (column, declared) in attributes.iter_mut().zip(schema["fields"].as_array().into_iter().flatten()) {
            column.nulls = Nulls::declared(&declared["type"], &declared["nullable"]);
            let metadata = declared["metadata"].as_object().filter(|metadata| !metadata.is_empty());
            column.metadata = metadata.map(|_| declared["metadata"].to_string().into());
        }
        Bound::of_columns(attributes, rows.columns().to_vec(), rows.num_rows())
    }

    /// The rows of the batch under way.
    pub(super) fn stream_rows(&mut self, frame: FrameId, source: &StreamSource) -> Result<Bound> {
        let batch = self.micro_batch();
        if batch.is_none() && self.may_scan {
            return Err(Error::new(
                "LAB_STREAM_NOT_STARTED",
                "This query reads a stream, which has no end, and so no result.",
            )
            .help("Start it with writeStream, and read its sink."));
        }
        let mut attributes = self.attributes(&source.schema.arrow(), &[]);
        if !source.path.is_empty() && source.schema.field("_change_type").is_none() {
            attributes.push(self.file_metadata());
        }
        attributes.iter_mut().for_each(|column| column.id = Flow::Rows.mark(&column.id));
        let rows = batch.and_then(|batch| batch.get().new_rows.get(&frame).cloned());
        let values = |(at, column): (usize, &Attribute)| match rows.as_ref().and_then(|rows| rows.columns().get(at)) {
            Some(values) => cast(values, &column.data_type),
            None => Ok(new_null_array(&column.data_type, rows.as_ref().map_or(0, RecordBatch::num_rows))),
        };
        let values = attributes.iter().enumerate().map(values).collect::<Result<_>>()?;
        Bound::of_columns(attributes, values, rows.map_or(0, |rows| rows.num_rows()))
    }
}

/// A frame keeps the columns that it was made with. Delta refuses to read a table that has since lost or changed one.
fn as_first_seen(Bound { plan, attributes }: Bound, columns: &[(String, String)]) -> Result<Bound> {
    let (mut unused, hidden): (Vec<_>, Vec<_>) =
        attributes.into_iter().partition(|it| it.visibility == Visibility::Shown);
    unused.reverse();
    let mut take = |(name, data_type): &(String, String)| {
        let at = unused.iter().rposition(|column| same_name(&column.name, name));
        match at.map(|at| unused.remove(at)) {
            Some(column) if type_name(&column.data_type) == *data_type => {
                Ok(Attribute { name: name.clone(), ..column })
            }
            found => {
                let now =
                    found.map_or("is gone".to_owned(), |column| format!("is now {}", type_name(&column.data_type)));
                let message = format!("This DataFrame was made when `{name}` was {data_type}, and that column {now}.");
                Err(Error::new("DELTA_SCHEMA_CHANGE_SINCE_ANALYSIS", message)
                    .help("Make the DataFrame or the DeltaTable again."))
            }
        }
    };
    let shown = columns.iter().map(&mut take).collect::<Result<Vec<_>>>()?;
    Ok(Bound { plan, attributes: [shown, hidden].concat() })
}
