//! What the lab calls to run the queries and expressions inside one statement.

use std::{cell::Cell, sync::Arc};

use arrow::{
    array::{ArrayRef, AsArray, RecordBatch, UInt32Array},
    datatypes::{DataType, Schema, SchemaRef, UInt32Type},
};

use super::{
    bind::{Attribute, Binder, Bound, Clause, frames::Settled, surroundings::Surroundings},
    catalog::{Catalog, Moment},
    definitions::{Definitions, Routine},
    frame::Plan,
    run::{self, Compiled, Rows, Slot},
    statement::{AsOf, Expr, Query},
    typed::Typed,
};
use crate::{
    Error, Result,
    columnar::{Expression, ExpressionRef, bounded},
    time::Millis,
};

pub struct Session<'a>(Surroundings<'a>);

/// A table that an expression may read.
#[derive(Clone, Debug)]
pub struct Input {
    /// An alias, or the parts of the table's name. Any suffix of it qualifies a column.
    pub qualifier: Vec<String>,
    pub schema: SchemaRef,
}

impl<'a> Session<'a> {
    /// `now()`, `rand()` and `uuid()` come from `now` and `seed` alone.
    pub fn new(catalog: &'a dyn Catalog, now: Millis, seed: u64) -> Self {
        Self(Surroundings { catalog, definitions: None, now, seed: Cell::new(seed) })
    }

    pub(crate) fn with_definitions(self, definitions: &'a dyn Definitions) -> Self {
        Self(Surroundings { definitions: Some(definitions), ..self.0 })
    }

    /// Fails if the function's body or its defaults do not make sense.
    pub(crate) fn check_routine(&self, routine: &Routine) -> Result<()> {
        Binder::new(&self.0).without_scans().check_routine(routine)
    }

    pub(crate) fn is_built_in(&self, function: &str) -> bool {
        Binder::new(&self.0).is_built_in(function)
    }

    /// The columns of a new DataFrame, from those of its inputs. It scans nothing.
    pub(crate) fn analyze(&self, plan: &Plan, inputs: Vec<Settled>) -> Result<Settled> {
        Binder::new(&self.0).without_scans().analyze(plan, inputs)
    }

    pub(crate) fn run_frame(&self, plan: &Plan) -> Result<Settled> {
        Binder::new(&self.0).run_frame(plan)
    }

    /// Binds all of a frame's steps, and scans nothing.
    pub(crate) fn check_frame(&self, plan: &Plan) -> Result<Settled> {
        Binder::new(&self.0).without_scans().run_frame(plan)
    }

    pub(crate) fn next_seed(&self) -> u64 {
        self.0.next_seed()
    }

    pub fn query(&self, query: &Query) -> Result<RecordBatch> {
        self.query_for_insert(query, &[])
    }

    /// As [`Session::query`], where `DEFAULT` as the whole of a value stands for the expression at its position in
    /// `defaults`, or for null if there is none there.
    pub fn query_for_insert(&self, query: &Query, defaults: &[Option<Expr>]) -> Result<RecordBatch> {
        let bound = Binder::new(&self.0).with_defaults(defaults).query(&query.tree)?;
        let schema = output_schema(&bound);
        let rows = run::run(bound.plan)?;
        run::batch(&schema, rows.columns().to_vec(), rows.num_rows())
    }

    /// The columns that a query would give. It scans nothing.
    pub fn schema_of(&self, query: &Query) -> Result<SchemaRef> {
        Ok(output_schema(&Binder::new(&self.0).without_scans().query(&query.tree)?))
    }

    pub fn constant(&self, expr: &Expr) -> Result<ArrayRef> {
        let (typed, _) = self.bind(expr, &[], Clause::Value)?;
        Rows::constant(&typed.expr).map_err(|error| error.at(expr.span))
    }

    pub fn moment(&self, as_of: &AsOf) -> Result<Moment> {
        match as_of {
            AsOf::Version(version) => Ok(Moment::Version(*version)),
            AsOf::Timestamp(expr) => Binder::new(&self.0).instant(&expr.tree).map_err(|error| error.at(expr.span)),
        }
    }

    /// The result knows columns by their position among those of `inputs`, laid side by side.
    pub fn expression(&self, expr: &Expr, inputs: &[Input]) -> Result<(ExpressionRef, DataType)> {
        let (typed, slots) = self.bind(expr, inputs, Clause::Value)?;
        Ok((Arc::new(Compiled::new(typed.expr, &slots)), typed.data_type))
    }

    pub fn condition(&self, expr: &Expr, inputs: &[Input]) -> Result<ExpressionRef> {
        let (typed, slots) = self.bind(expr, inputs, Clause::Where)?;
        Ok(Arc::new(Compiled::new(typed.expr, &slots)))
    }

    /// The numbers of the left and right rows that meet `on` together, in order.
    pub fn matches(
        &self,
        on: &Expr,
        left: (&Input, &RecordBatch),
        right: (&Input, &RecordBatch),
    ) -> Result<Vec<(u32, u32)>> {
        let mut binder = Binder::new(&self.0);
        let (left, left_number) = numbered(&mut binder, left)?;
        let (right, right_number) = numbered(&mut binder, right)?;
        let joined = binder.inner_join(left, right, &on.tree).map_err(|error| error.at(on.span))?;
        let numbers = [left_number, right_number].map(|number| number.value());
        let rows = run::run(binder.project(joined.plan, numbers.into())?.plan)?;
        let [left, right] = rows.columns() else { return Err(Error::internal("a join lost its row numbers")) };
        let numbers = |column: &ArrayRef| column.as_primitive::<UInt32Type>().values().to_vec();
        Ok(numbers(left).into_iter().zip(numbers(right)).collect())
    }

    fn bind(&self, expr: &Expr, inputs: &[Input], clause: Clause) -> Result<(Typed, Vec<Slot>)> {
        let mut binder = Binder::new(&self.0);
        let attributes: Vec<_> =
            inputs.iter().flat_map(|input| binder.attributes(&input.schema, &input.qualifier)).collect();
        let slots =
            attributes.iter().enumerate().map(|(position, attribute)| Slot { position, field: attribute.field() });
        let slots = slots.collect();
        Ok((binder.over(attributes, clause, &expr.tree).map_err(|error| error.at(expr.span))?, slots))
    }
}

/// Calls one of Spark's functions on each of `values` and a constant.
pub(crate) fn apply(function: &str, values: &ArrayRef, constant: &str) -> Result<ArrayRef> {
    let column = Attribute::new("#0".to_owned(), "value", values.data_type().clone());
    let call = super::functions::call(function, vec![column.value(), Typed::scalar(constant)])?;
    let rows = run::batch(&Arc::new(Schema::new([column.field()])), vec![values.clone()], values.len())?;
    Compiled::new(call.expr, &[Slot { position: 0, field: column.field() }]).evaluate(&rows)
}

fn output_schema(bound: &Bound) -> SchemaRef {
    let fields = bound
        .attributes
        .iter()
        .map(|column| bounded::arrow_field(&column.name, column.data_type.clone(), column.bounded.as_deref()));
    Arc::new(Schema::new(fields.collect::<Vec<_>>()))
}

/// A table of `rows`, and an extra column that numbers them.
fn numbered(binder: &mut Binder, (input, rows): (&Input, &RecordBatch)) -> Result<(Bound, Attribute)> {
    let mut attributes = binder.attributes(&input.schema, &input.qualifier);
    attributes.push(binder.attribute("", DataType::UInt32));
    let numbers: ArrayRef = Arc::new(UInt32Array::from_iter_values(0..rows.num_rows() as u32));
    let columns = rows.columns().iter().take(input.schema.fields().len()).cloned().chain([numbers]).collect();
    let mut table = Bound::of_columns(attributes, columns, rows.num_rows())?;
    let number = table.attributes.pop().ok_or_else(|| Error::internal("a table lost its row numbers"))?;
    Ok((table, number))
}
