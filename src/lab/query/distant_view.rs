//! A view made while another database was current. Its names mean what they meant then, so it runs on its own.

use std::sync::Arc;

use arrow::{
    array::RecordBatch,
    datatypes::{Schema, SchemaRef},
};

use super::Resolver;
use crate::{
    Error, Result,
    columnar::{self, ExpressionRef},
    lab::state::View,
    sql::{
        self,
        catalog::Source,
        statement::{Query, Statement},
    },
};

const MAX_NESTED: usize = 8;

pub struct DistantView {
    resolver: Resolver,
    query: Query,
    schema: SchemaRef,
}

impl DistantView {
    pub fn new(outer: &Resolver, view: View) -> Result<Self> {
        if outer.depth >= MAX_NESTED {
            return Err(Error::limit(format!("Views from other databases can nest at most {MAX_NESTED} deep.")));
        }
        let mut resolver = Resolver { depth: outer.depth + 1, ..outer.clone() };
        (resolver.lab.catalog.current_catalog, resolver.lab.catalog.current_database) = view.home;
        let Statement::Query(query) = sql::parse(&view.query)? else {
            return Err(Error::internal("a view is not a query"));
        };
        let found = resolver.session().schema_of(&query)?;
        let named = found
            .fields()
            .iter()
            .enumerate()
            .map(|(at, field)| (**field).clone().with_name(view.columns.get(at).unwrap_or(field.name())));
        Ok(Self { schema: Arc::new(Schema::new(named.collect::<Vec<_>>())), resolver, query })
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
        let rows = self.resolver.session().query(&self.query).map_err(|error| Error { span: None, ..error })?;
        Ok(vec![columnar::batch(self.schema.clone(), rows.columns().to_vec(), rows.num_rows())?.project(columns)?])
    }
}
