//! What the catalog holds for queries besides tables: the columns of views, variables and functions.

use std::sync::Arc;

use super::Resolver;
use crate::{
    lab::state::{Found, View},
    sql::{
        definitions::{Definitions, Routine, Variable, ViewSchema},
        frame::{Plan, SavedPlan},
        micro_batch::SharedBatch,
        python_calls::{PythonCalls, PythonFunction},
        statement::Name,
    },
};

impl Definitions for Resolver {
    fn view_schema(&self, name: &Name) -> Option<ViewSchema> {
        let Ok(Found::View(view)) = self.lab.catalog.find(name) else { return None };
        view.schema.as_deref().cloned()
    }

    fn micro_batch(&self) -> Option<SharedBatch> {
        self.micro_batch.clone()
    }

    fn divides_integers_whole(&self) -> bool {
        !self.lab.env.rules.writes().analyzes_as_spark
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

    fn elsewhere(&self, home: &(String, String), views: Vec<(String, Arc<Plan>)>) -> Box<dyn Definitions> {
        let mut catalog = self.lab.catalog.clone();
        let view = |plan| View { frame: Some(SavedPlan(plan)), ..View::default() };
        catalog.temporary_views = views.into_iter().map(|(name, plan)| (name, view(plan))).collect();
        (catalog.current_catalog, catalog.current_database) = home.clone();
        Box::new(self.with_catalog(&catalog))
    }

    fn frame(&self, name: &Name) -> Option<Arc<Plan>> {
        self.lab.catalog.temporary_view(name)?.1.frame.clone().map(|SavedPlan(plan)| plan)
    }

    fn python_function(&self, name: &str) -> Option<PythonFunction> {
        self.lab.catalog.python_functions.get(name).cloned()
    }

    fn python_calls(&self) -> PythonCalls {
        self.trace.get().python_calls.clone()
    }
}
