//! A view made while another database was current. Its names mean what they meant then, so it runs on its own.

use std::sync::Arc;

use arrow::{
    array::RecordBatch,
    datatypes::{Schema, SchemaRef},
};

use super::Reader;
use crate::{
    Error, Result,
    columnar::{self, expression::ExpressionRef},
    lab::catalog::View,
    sql::{
        self,
        catalog::Source,
        statement::{Query, Statement},
    },
};

const MOST_NESTED: usize = 8;

pub struct DistantView {
    reader: Reader,
    query: Query,
    schema: SchemaRef,
}

impl DistantView {
    pub fn new(outer: &Reader, view: View) -> Result<Self> {
        if outer.depth >= MOST_NESTED {
            return Err(Error::limit(format!("Views from other databases can nest at most {MOST_NESTED} deep.")));
        }
        let mut reader = Reader { lab: outer.lab.clone(), trace: outer.trace.clone(), depth: outer.depth + 1 };
        (reader.lab.catalog.current_catalog, reader.lab.catalog.current_database) = view.home;
        let Statement::Query(query) = sql::parse(&view.query)? else {
            return Err(Error::internal("a view is not a query"));
        };
        let found = reader.session().schema_of(&query)?;
        let named = found
            .fields()
            .iter()
            .enumerate()
            .map(|(at, field)| (**field).clone().with_name(view.columns.get(at).unwrap_or(field.name())));
        Ok(Self { schema: Arc::new(Schema::new(named.collect::<Vec<_>>())), reader, query })
    }
}

impl Source for DistantView {
    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    fn row_count(&self) -> Option<u64> {
        None
    }

    fn scan(&self, columns: &[usize], _: Option<ExpressionRef>, _: Option<usize>) -> Result<Vec<RecordBatch>> {
        let rows = self.reader.session().query(&self.query).map_err(|error| Error { span: None, ..error })?;
        Ok(vec![columnar::batch(self.schema.clone(), rows.columns().to_vec(), rows.num_rows())?.project(columns)?])
    }
}
