//! What the catalog holds for queries besides tables: the columns of views, variables and functions.

use super::Resolver;
use crate::{
    lab::state::Found,
    sql::{
        definitions::{Definitions, Routine, Variable, ViewSchema},
        statement::Name,
    },
};

impl Definitions for Resolver {
    fn view_schema(&self, name: &Name) -> Option<ViewSchema> {
        let Ok(Found::View(view)) = self.lab.catalog.find(name) else { return None };
        view.schema.as_deref().cloned()
    }

    fn variable(&self, name: &str) -> Option<Variable> {
        self.lab.catalog.variables.get(name).cloned()
    }

    fn routine(&self, name: &Name) -> Option<Routine> {
        (!self.lab.catalog.functions.is_empty()).then(|| self.lab.catalog.function(name).cloned())?
    }

    fn inside(&self, routine: &Routine) -> Box<dyn Definitions> {
        let catalog = &self.lab.catalog;
        let mut catalog = if routine.is_temporary { catalog.clone() } else { catalog.without_temporary() };
        (catalog.current_catalog, catalog.current_database) = routine.home.clone();
        Box::new(self.with_catalog(&catalog))
    }
}
