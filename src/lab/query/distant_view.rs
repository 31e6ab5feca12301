//! A view whose query would mean something else now: it was made in another database or time zone, or a temporary view
//! has since taken a name that it reads. It keeps its first meaning, so it runs on its own.

use std::sync::Arc;

use arrow::{
    array::RecordBatch,
    datatypes::{Schema, SchemaRef},
};

use super::Resolver;
use crate::{
    Error, Result,
    columnar::{self, ExpressionRef, zone::Zone},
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
    zone: Zone,
    schema: SchemaRef,
}

impl Resolver {
    pub(super) fn is_distant(&self, view: &View) -> bool {
        let catalog = &self.lab.catalog;
        view.home != catalog.current()
            || view.time_zone.as_ref().is_some_and(|name| name != Zone::session().name())
            || view.stored_names.iter().any(|name| catalog.temporary_views.contains_key(name))
    }

    /// The names as the query of `view` sees them.
    pub(super) fn inside_view(&self, view: &View) -> Result<Self> {
        if self.depth >= MAX_NESTED {
            let message = format!("Views from other databases or time zones can nest at most {MAX_NESTED} deep.");
            return Err(Error::limit(message));
        }
        let mut resolver = Self { depth: self.depth + 1, ..self.clone() };
        let catalog = &mut resolver.lab.catalog;
        (catalog.current_catalog, catalog.current_database) = view.home.clone();
        view.stored_names.iter().for_each(|name| drop(catalog.temporary_views.remove(name)));
        Ok(resolver)
    }
}

impl DistantView {
    pub fn new(outer: &Resolver, view: View) -> Result<Self> {
        let resolver = outer.inside_view(&view)?;
        let zone = view.time_zone.as_deref().and_then(Zone::named).unwrap_or_else(Zone::session);
        let _zone = zone.clone().enter();
        let Statement::Query(query) = sql::parse(&view.query)? else {
            return Err(Error::internal("a view is not a query"));
        };
        let found = resolver.session().schema_of(&query)?;
        let named = found
            .fields()
            .iter()
            .enumerate()
            .map(|(at, field)| (**field).clone().with_name(view.columns.get(at).unwrap_or(field.name())));
        Ok(Self { schema: Arc::new(Schema::new(named.collect::<Vec<_>>())), resolver, query, zone })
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
        let _zone = self.zone.clone().enter();
        let rows = self.resolver.session().query(&self.query).map_err(|error| Error { span: None, ..error })?;
        Ok(vec![columnar::batch(self.schema.clone(), rows.columns().to_vec(), rows.num_rows())?.project(columns)?])
    }
}
