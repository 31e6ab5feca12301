//! Resolves a query's names and types as Spark's analyzer does, and gives one of DataFusion's plans.
//!
//! Every column gets a name of its own in the plan, such as `#12`, like Spark's expression ids. So the names that the
//! learner sees may repeat, and differ in case, without DataFusion knowing.

mod calls;
mod defined;
mod expression;
mod flow;
pub mod frames;
mod from;
mod grouping;
mod joins;
mod lambda;
mod literal;
mod pivot;
mod python_functions;
mod query;
mod range;
mod read_files;
mod scope;
mod select;
mod stateful;
mod subquery;
pub mod surroundings;
mod time_window;
mod window;

use std::{rc::Rc, sync::Arc};

use arrow::{
    array::ArrayRef,
    datatypes::{DataType, Schema},
};
use datafusion_expr::{Expr, Filter, LogicalPlan, LogicalPlanBuilder, Projection};
use sqlparser::ast;

pub use self::scope::{Attribute, Clause};
use self::{scope::Frame, surroundings::Surroundings};
use super::{
    catalog::Source,
    limits,
    nulls::Nulls,
    run::{self, Kernel, Table},
    statement,
    typed::{Bulk, Typed},
    values::types,
};
use crate::{Result, columnar::key};

const MAX_PARTS_COPIED: usize = 100;
const MAX_CONSTANT_BYTES_COPIED: usize = 10_000;
/// Roughly how many times larger a tree is than its text.
const TREE_BYTES_A_BYTE: usize = 25;

pub struct Binder<'a> {
    outside: &'a Surroundings<'a>,
    /// The query being bound.
    frame: Frame,
    /// The queries around it, outermost first.
    outer_frames: Vec<Frame>,
    /// Columns of outer queries that subqueries have read, each with the position of its frame.
    outer_references: Vec<(usize, Attribute)>,
    /// The `WITH` queries in reach. Each sees those before it.
    ctes: Vec<Rc<ast::Cte>>,
    defaults: &'a [Option<statement::Expr>],
    /// Those of the table function that is being bound, each with its value.
    parameters: Vec<(Attribute, Typed)>,
    /// Each call of `window`, with the id of the column that was added for it.
    time_windows: Vec<(Expr, String)>,
    may_scan: bool,
    ids: usize,
    queries: usize,
    /// What has been bound so far takes about this much.
    bytes: usize,
    /// How many queries, and how many calls, are open.
    depth: usize,
    calls: usize,
}

/// A plan, and what a query may call its columns.
pub struct Bound {
    pub plan: LogicalPlan,
    pub attributes: Vec<Attribute>,
}

impl<'a> Binder<'a> {
    pub fn new(outside: &'a Surroundings<'a>) -> Self {
        Self {
            outside,
            frame: Frame::default(),
            outer_frames: Vec::new(),
            outer_references: Vec::new(),
            ctes: Vec::new(),
            defaults: &[],
            parameters: Vec::new(),
            time_windows: Vec::new(),
            may_scan: true,
            ids: 0,
            queries: 0,
            bytes: 0,
            depth: 0,
            calls: 0,
        }
    }

    pub fn without_scans(self) -> Self {
        Self { may_scan: false, ..self }
    }

    pub fn with_defaults(self, defaults: &'a [Option<statement::Expr>]) -> Self {
        Self { defaults, ..self }
    }

    /// An alias, a star, a view or a `WITH` query is copied at each use, so a short text can make a vast plan.
    fn charge(&mut self, bytes: usize) -> Result<()> {
        self.bytes = self.bytes.saturating_add(bytes);
        limits::check_plan_bytes(self.bytes)
    }

    /// The optimizer may give a copy of a condition to each table below it.
    fn charge_condition(&mut self, condition: &Typed, tables: usize) -> Result<()> {
        self.charge(condition.footprint().saturating_mul(tables))
    }

    fn id(&mut self) -> String {
        self.ids += 1;
        format!("#{}", self.ids)
    }

    pub fn attribute(&mut self, name: &str, data_type: DataType) -> Attribute {
        Attribute::new(self.id(), name, data_type)
    }

    pub fn attributes(&mut self, schema: &Schema, qualifier: &[String]) -> Vec<Attribute> {
        let attribute = |field: &arrow::datatypes::FieldRef| Attribute {
            qualifier: qualifier.to_vec(),
            bounded: field.metadata().get(key::BOUNDED_STRING).cloned(),
            nulls: Nulls::at_top(field.is_nullable()),
            metadata: field.metadata().get(key::USER_METADATA).map(|json| json.as_str().into()),
            ..self.attribute(field.name(), types::canonical(field.data_type()))
        };
        schema.fields().iter().map(attribute).collect()
    }

    /// Binds one expression that reads `attributes`.
    pub fn over(&mut self, attributes: Vec<Attribute>, clause: Clause, expr: &ast::Expr) -> Result<Typed> {
        self.within(attributes, |binder| binder.in_clause(clause, expr))
    }

    fn within<T>(&mut self, attributes: Vec<Attribute>, bind: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let before = std::mem::replace(&mut self.frame, Frame { attributes, ..Frame::default() });
        let bound = bind(self);
        self.frame = before;
        bound
    }

    /// A plan that gives `values` and nothing else.
    pub fn project(&mut self, input: LogicalPlan, values: Vec<Typed>) -> Result<Bound> {
        let (attributes, exprs) = values.into_iter().map(|value| self.output(value)).unzip();
        Ok(Bound { plan: projection(input, exprs)?, attributes })
    }

    /// A plan that gives `values` after the columns of `input`.
    fn extend(&mut self, input: LogicalPlan, values: Vec<Typed>) -> Result<Bound> {
        let (attributes, added): (_, Vec<_>) = values.into_iter().map(|value| self.output(value)).unzip();
        let exprs = input.schema().columns().into_iter().map(Expr::Column).chain(added).collect();
        Ok(Bound { plan: projection(input, exprs)?, attributes })
    }

    /// A filter that is pushed down gets a copy of each expression that it reads, so through nested queries it can
    /// grow exponentially. A large expression is marked volatile, which stops filters there.
    fn output(&mut self, value: Typed) -> (Attribute, Expr) {
        let mut attribute = Attribute {
            bulk: value.bulk,
            bounded: value.bounded.clone(),
            nulls: value.nulls.clone(),
            units: value.interval,
            metadata: value.metadata.clone(),
            ..self.attribute(value.column_name(), value.data_type.clone())
        };
        let mut expr = value.expr;
        if attribute.bulk.parts > MAX_PARTS_COPIED || attribute.bulk.constants > MAX_CONSTANT_BYTES_COPIED {
            attribute.bulk = Bulk { depth: attribute.bulk.depth, ..Bulk::LEAF };
            expr = Kernel::identity(&attribute.id, &attribute.data_type).volatile().call(vec![expr]);
        }
        let expr = expr.alias(&attribute.id);
        (attribute, expr)
    }
}

impl Bound {
    fn of_source(attributes: Vec<Attribute>, source: Arc<dyn Source>) -> Result<Self> {
        let attributes: Vec<_> =
            attributes.into_iter().map(|attribute| Attribute { is_scanned: true, ..attribute }).collect();
        let table =
            Table::new(source, Arc::new(Schema::new(attributes.iter().map(Attribute::field).collect::<Vec<_>>())));
        Ok(Self { plan: LogicalPlanBuilder::scan(scope::SCAN, Arc::new(table), None)?.build()?, attributes })
    }

    pub fn of_columns(attributes: Vec<Attribute>, columns: Vec<ArrayRef>, rows: usize) -> Result<Self> {
        let schema = Arc::new(Schema::new(attributes.iter().map(Attribute::field).collect::<Vec<_>>()));
        Self::of_source(attributes, Arc::new(run::batch(&schema, columns, rows)?))
    }

    fn one_row() -> Result<Self> {
        Ok(Self { plan: LogicalPlanBuilder::empty(true).build()?, attributes: Vec::new() })
    }

    fn values(&self) -> Vec<Typed> {
        self.attributes.iter().map(Attribute::value).collect()
    }
}

fn projection(input: LogicalPlan, exprs: Vec<Expr>) -> Result<LogicalPlan> {
    check_depth(&input)?;
    Ok(LogicalPlan::Projection(Projection::try_new(exprs, Arc::new(input))?))
}

fn filter(input: LogicalPlan, condition: Option<Expr>) -> Result<LogicalPlan> {
    let Some(condition) = condition else { return Ok(input) };
    Ok(LogicalPlan::Filter(Filter::try_new(condition, Arc::new(input))?))
}

/// The optimizer recurses through a plan, so its depth is what the stack has to hold.
fn check_depth(plan: &LogicalPlan) -> Result<()> {
    limits::check(depth(plan), limits::PLAN_DEPTH, "steps on top of one another in a query")
}

fn depth(plan: &LogicalPlan) -> usize {
    1 + plan.inputs().into_iter().map(depth).max().unwrap_or(0)
}

fn count_tables(plan: &LogicalPlan) -> usize {
    plan.inputs().into_iter().map(count_tables).sum::<usize>().max(1)
}

fn same_name(left: &str, right: &str) -> bool {
    if left.is_ascii() && right.is_ascii() {
        return left.eq_ignore_ascii_case(right);
    }
    left.chars().flat_map(char::to_lowercase).eq(right.chars().flat_map(char::to_lowercase))
}
