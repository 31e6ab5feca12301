//! The DataFrames that Python holds. It knows each by an id, so a new one sends only its own step.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use crate::{
    Error, Result,
    lab::{
        query::Resolver,
        sources::streams,
        state::{Catalog, Location, SharedTrace, State, View, catalog::GLOBAL_TEMP},
        statements::views,
    },
    sql::{
        Settled,
        frame::{Aggregate, Column, FrameId, Operation, Plan, Query, SavedPlan, StreamSource, Term},
        statement::Name,
    },
};

const READ: &str = "SELECT";
/// Temporary views of SQL, inside one another.
const MAX_NESTED_VIEWS: usize = 20;

#[derive(Default)]
pub struct Frames {
    held: BTreeMap<FrameId, (Arc<Plan>, Settled)>,
    last_id: FrameId,
    /// How many this cell has made. Seeds come from this, so that playing a cell again draws the same numbers.
    made_in_cell: u64,
}

impl Frames {
    pub fn start_cell(&mut self) {
        self.made_in_cell = 0;
    }

    pub fn release(&mut self, ids: &[FrameId]) {
        ids.iter().for_each(|id| drop(self.held.remove(id)));
    }

    fn get(&self, id: FrameId) -> Result<&(Arc<Plan>, Settled)> {
        self.held.get(&id).ok_or_else(|| Error::new("LAB_DATAFRAME_GONE", "This DataFrame is gone. Make it again."))
    }

    pub fn columns(&self, id: FrameId) -> Result<&Settled> {
        self.get(id).map(|(_, columns)| columns)
    }

    pub fn plan_of(&self, id: FrameId) -> Result<Arc<Plan>> {
        self.get(id).map(|(plan, _)| plan.clone())
    }

    /// A frame that is refused counts as a query that failed.
    pub fn add(
        &mut self,
        lab: &State,
        trace: &SharedTrace,
        operation: Operation,
        inputs: &[FrameId],
    ) -> Result<FrameId> {
        let inputs = inputs.iter().map(|id| self.get(*id).cloned()).collect::<Result<Vec<_>>>()?;
        let (mut inputs, columns): (Vec<_>, Vec<_>) = inputs.into_iter().unzip();
        let resolver = Resolver::new(lab, trace);
        let operation = match operation {
            Operation::Query(query) => {
                let query = Query { home: lab.catalog.current(), ..query };
                let captured;
                (captured, inputs) = self.capture(&lab.catalog, query, 0)?;
                Operation::Query(captured)
            }
            Operation::Stream(mut source) => {
                source.path =
                    if source.path.is_empty() { source.path } else { Location::new(&source.path).path.to_string() };
                Operation::Stream(StreamSource { schema: streams::columns(lab, &source)?, ..source })
            }
            other => other,
        };
        self.made_in_cell += 1;
        let seed = resolver.session().next_seed() ^ self.made_in_cell.wrapping_mul(0xD1B5_4A32_D192_ED03);
        let analyzed =
            self.plan(operation, seed, inputs).and_then(|plan| Ok((resolver.session().analyze(&plan, columns)?, plan)));
        let (columns, mut plan) = analyzed.inspect_err(|_| READ.clone_into(&mut trace.get().kind))?;
        if let Operation::Query(query) = &mut plan.operation {
            query.columns = Some(columns.columns());
        }
        let id = plan.id;
        self.held.insert(id, (plan.into(), columns));
        Ok(id)
    }

    fn plan(&mut self, operation: Operation, seed: u64, inputs: Vec<Arc<Plan>>) -> Result<Plan> {
        self.last_id = self.last_id.wrapping_add(1);
        Plan::new(self.last_id, operation, seed, inputs)
    }

    /// Ties a query to the temporary views that it may name, as they are now. One that is replaced later changes nothing.
    fn capture(&mut self, catalog: &Catalog, mut query: Query, depth: usize) -> Result<(Query, Vec<Arc<Plan>>)> {
        let (text, mut inputs) = (query.text.to_lowercase(), Vec::new());
        let is_letter = |letter: char| letter.is_alphanumeric() || letter == '_';
        let is_named = |key: &str| {
            let name = key.strip_prefix(GLOBAL_TEMP).map_or(key, |rest| rest.trim_start_matches('.'));
            let stands_alone =
                |at: usize| !text[..at].ends_with(is_letter) && !text[at + name.len()..].starts_with(is_letter);
            text.match_indices(name).any(|(at, _)| stands_alone(at))
        };
        for (key, view) in catalog.temporary_views.iter().filter(|(key, _)| is_named(key)) {
            query.views.push(key.clone());
            inputs.push(match &view.frame {
                Some(SavedPlan(plan)) => plan.clone(),
                None => self.of_view(catalog, key, view, depth)?,
            });
        }
        Ok((query, inputs))
    }

    fn of_view(&mut self, catalog: &Catalog, key: &str, view: &View, depth: usize) -> Result<Arc<Plan>> {
        if depth >= MAX_NESTED_VIEWS {
            return Err(Error::limit(format!(
                "A DataFrame can read through at most {MAX_NESTED_VIEWS} temporary views."
            )));
        }
        let mut catalog = catalog.clone();
        for name in view.stored_names.iter().map(String::as_str).chain([key]) {
            catalog.temporary_views.remove(name);
        }
        let query = Query { text: view.query.clone(), home: view.home.clone(), ..Query::default() };
        let (query, inputs) = self.capture(&catalog, query, depth + 1)?;
        let read = self.plan(Operation::Query(query), 0, inputs)?.into();
        let operation = match view.schema.as_deref().map(|schema| &schema.columns) {
            Some(columns) if columns.iter().map(|it| &it.source).collect::<BTreeSet<_>>().len() == columns.len() => {
                let named = |source: &String, name: &String| {
                    Column(vec![Term::Name(vec![source.clone()]), Term::Alias(vec![name.clone()])])
                };
                Operation::Select { items: columns.iter().map(|it| named(&it.source, &it.name)).collect() }
            }
            Some(columns) => Operation::Rename { names: columns.iter().map(|it| it.name.clone()).collect() },
            None if view.columns.is_empty() => return Ok(read),
            None => Operation::Rename { names: view.columns.clone() },
        };
        self.plan(operation, 0, vec![read]).map(Arc::new)
    }

    /// Looking at rows that are at hand, such as a command's result, is no query.
    pub fn run(&self, lab: &State, trace: &SharedTrace, id: FrameId) -> Result<Settled> {
        let (plan, _) = self.get(id)?;
        let rows = Resolver::new(lab, trace).session().run_frame(plan);
        if rows.is_err() || plan.lineage().iter().any(|step| matches!(step.operation, Operation::Query(_))) {
            READ.clone_into(&mut trace.get().kind);
        }
        rows
    }

    /// Counting a table's rows weighs each of its files, and opens none of Delta's.
    pub fn input_files(&mut self, lab: &State, id: FrameId) -> Result<Vec<String>> {
        let (plan, trace) = (self.get(id)?.0.clone(), SharedTrace::default());
        for source in plan.lineage().into_iter().filter(|step| matches!(step.operation, Operation::Query(_))) {
            let call = Term::Call { name: "count".to_owned(), count: 1, is_distinct: false, ignores_nulls: false };
            let items = vec![Column(vec![Term::Star(Vec::new()), call])];
            let count = Operation::Aggregate(Aggregate { keys: Vec::new(), sets: None, items, pivot: None });
            let source = self.plan(source.operation.clone(), 0, source.inputs.clone())?.into();
            Resolver::new(lab, &trace).session().run_frame(&self.plan(count, 0, vec![source])?)?;
        }
        Ok(trace.get().files_weighed.keys().cloned().collect())
    }

    /// A view of a whole table is kept as SQL, since UPDATE, DELETE and MERGE can go through that.
    pub fn name(
        &self,
        lab: &mut State,
        trace: &SharedTrace,
        id: FrameId,
        name: &Name,
        is_global: bool,
        replaces: bool,
    ) -> Result<()> {
        "CREATE VIEW".clone_into(&mut trace.get().kind);
        let (plan, _) = self.get(id)?;
        let whole_table = match &plan.operation {
            Operation::Query(Query { text, is_relation: true, home, views, .. }) if views.is_empty() => {
                let is_shadowed = name
                    .parts
                    .first()
                    .is_some_and(|it| text.to_lowercase().contains(&it.to_lowercase()) && !text.contains('/'));
                (*home == lab.catalog.current() && !is_shadowed).then(|| format!("SELECT * FROM {text}"))
            }
            _ => None,
        };
        let resolver = Resolver::new(lab, trace);
        let view = match whole_table.and_then(|query| views::of_query(&resolver, name, &query).ok()) {
            Some(view) => view,
            None => View { frame: Some(SavedPlan(plan.clone())), home: lab.catalog.current(), ..View::default() },
        };
        views::put_temporary(&mut lab.catalog, name, view, is_global, replaces)
    }
}
