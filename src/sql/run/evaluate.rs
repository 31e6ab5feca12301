//! Evaluates expressions. As in Spark, `x <> 0 AND 10 / x > 1` never divides by a zero.

use std::sync::Arc;

use arrow::{
    array::{
        Array, ArrayRef, AsArray, BooleanArray, Datum, RecordBatch, Scalar, UInt32Array, new_empty_array,
        new_null_array,
    },
    compute::{self, kernels::cmp},
    datatypes::{DataType, Schema},
};
use datafusion_expr::{BinaryExpr, Expr, Operator, expr::Placeholder};

use super::{Budget, CHUNK, Context, Kernel, batch, batch_size, end_to_end, keys, pick};
use crate::{Error, Result, sql::values::size};

pub struct Rows<'a> {
    pub batch: RecordBatch,
    pub context: Context<'a>,
}

impl Rows<'_> {
    /// Evaluates an expression that reads no column.
    pub fn constant(expr: &Expr) -> Result<ArrayRef> {
        let one_row = batch(&Arc::new(Schema::empty()), Vec::new(), 1)?;
        Context { outer: &[], budget: &Budget::default() }.on(&one_row).evaluate(expr)
    }

    pub fn count(&self) -> usize {
        self.batch.num_rows()
    }

    pub fn columns<'e>(&self, exprs: impl IntoIterator<Item = &'e Expr>) -> Result<Vec<ArrayRef>> {
        self.context.budget.collect(exprs.into_iter().map(|expr| self.column(expr)))
    }

    /// One value for each row.
    pub fn column(&self, expr: &Expr) -> Result<ArrayRef> {
        match expr {
            Expr::Alias(alias) => return self.column(&alias.expr),
            Expr::Column(_) | Expr::Literal(..) => return self.spread(self.evaluate(expr)?),
            _ if self.count() <= CHUNK => return self.spread(self.evaluate(expr)?),
            _ => {}
        }
        let chunks =
            self.context.budget.collect((0..self.count()).step_by(CHUNK).map(|start| {
                self.context.on(&self.batch.slice(start, CHUNK.min(self.count() - start))).column(expr)
            }))?;
        end_to_end(&chunks)
    }

    /// One value for each row, or a single value that stands for them all.
    pub fn evaluate(&self, expr: &Expr) -> Result<ArrayRef> {
        match expr {
            Expr::Alias(alias) => self.evaluate(&alias.expr),
            Expr::Column(column) => self.named(&column.name),
            Expr::Placeholder(Placeholder { id, .. }) => self.named(id),
            Expr::Literal(value, _) => Ok(value.to_array()?),
            Expr::BinaryExpr(binary) if binary.op.is_logic_operator() => self.logic(binary),
            Expr::BinaryExpr(binary) => self.comparison(binary),
            Expr::Not(inner) => Ok(Arc::new(compute::not(self.evaluate(inner)?.as_boolean())?)),
            Expr::IsNull(inner) => Ok(Arc::new(compute::is_null(&self.evaluate(inner)?)?)),
            Expr::IsNotNull(inner) => Ok(Arc::new(compute::is_not_null(&self.evaluate(inner)?)?)),
            Expr::ScalarFunction(call) => match call.func.inner().downcast_ref::<Kernel>() {
                Some(kernel) if self.count() == 0 => Ok(new_empty_array(&kernel.returns)),
                Some(kernel) => (kernel.body)(&call.args, self),
                None => Err(Error::internal(format!("{} is not one of the lab's functions", call.name()))),
            },
            _ => Err(Error::internal(format!("the binder never makes {}", expr.variant_name()))),
        }
    }

    /// Evaluates one of a kernel's arguments.
    pub fn argument(&self, arguments: &[Expr], index: usize) -> Result<ArrayRef> {
        self.evaluate(arguments.get(index).ok_or_else(|| Error::internal("a function lost an argument"))?)
    }

    /// Evaluates `expr` for some of the rows only.
    pub fn column_at(&self, expr: &Expr, positions: &[u32]) -> Result<ArrayRef> {
        if positions.len() == self.count() {
            return self.column(expr);
        }
        let subset = self.subset(expr, &UInt32Array::from(positions.to_vec()))?;
        let _held = self.context.budget.hold(batch_size(&subset.batch))?;
        subset.column(expr)
    }

    /// The rows at `positions`, with just the columns that `expr` reads.
    pub fn subset(&self, expr: &Expr, positions: &UInt32Array) -> Result<Self> {
        let read = super::compiled::names_in(expr);
        let fields = self.batch.schema_ref().fields().iter().enumerate();
        let narrow = self
            .batch
            .project(&fields.filter(|(_, field)| read.contains(field.name())).map(|(at, _)| at).collect::<Vec<_>>())?;
        Ok(self.context.on(&batch(narrow.schema_ref(), self.context.on(&narrow).pick(positions)?, positions.len())?))
    }

    /// All the columns, for the rows at `positions`.
    pub(super) fn pick(&self, positions: &UInt32Array) -> Result<Vec<ArrayRef>> {
        self.context.budget.collect(self.batch.columns().iter().map(|column| pick(column, positions)))
    }

    fn named(&self, name: &str) -> Result<ArrayRef> {
        let outer = || self.context.outer.iter().find(|(id, _)| id == name).map(|(_, value)| value);
        self.batch
            .column_by_name(name)
            .or_else(outer)
            .cloned()
            .ok_or_else(|| Error::internal(format!("no column {name}")))
    }

    pub fn spread(&self, values: ArrayRef) -> Result<ArrayRef> {
        if values.len() == self.count() { Ok(values) } else { pick(&values, &UInt32Array::from(vec![0; self.count()])) }
    }

    fn comparison(&self, BinaryExpr { left, op, right }: &BinaryExpr) -> Result<ArrayRef> {
        let left = self.evaluate(left)?;
        let _held = self.context.budget.hold(size::of(&left))?;
        compare(*op, left, self.evaluate(right)?)
    }

    fn logic(&self, BinaryExpr { left, op, right }: &BinaryExpr) -> Result<ArrayRef> {
        let (left, decisive) = (self.column(left)?, Some(*op == Operator::Or));
        let open: Vec<u32> =
            (0..).zip(left.as_boolean()).filter(|(_, truth)| *truth != decisive).map(|(at, _)| at).collect();
        if open.is_empty() {
            return Ok(left);
        }
        let right = scatter(&[(self.column_at(right, &open)?, open)], &DataType::Boolean, self.count())?;
        let join = if *op == Operator::Or { compute::or_kleene } else { compute::and_kleene };
        Ok(Arc::new(join(left.as_boolean(), right.as_boolean())?))
    }
}

/// Puts each part's values at its positions. The rest are null.
pub fn scatter(parts: &[(ArrayRef, Vec<u32>)], data_type: &DataType, rows: usize) -> Result<ArrayRef> {
    let null = new_null_array(data_type, 1);
    let (mut arrays, mut sources) = (vec![null.as_ref()], vec![(0, 0); rows]);
    for (values, positions) in parts {
        for (index, position) in positions.iter().enumerate() {
            if let Some(source) = sources.get_mut(*position as usize) {
                *source = (arrays.len(), index);
            }
        }
        arrays.push(values.as_ref());
    }
    Ok(compute::interleave(&arrays, &sources)?)
}

fn compare(operator: Operator, left: ArrayRef, right: ArrayRef) -> Result<ArrayRef> {
    let datum = |array: ArrayRef| -> Result<Box<dyn Datum>> {
        let array = keys::comparable(&array)?;
        Ok(if array.len() == 1 { Box::new(Scalar::new(array)) } else { Box::new(array) })
    };
    let kernel = match operator {
        Operator::Eq => cmp::eq,
        Operator::NotEq => cmp::neq,
        Operator::Lt => cmp::lt,
        Operator::LtEq => cmp::lt_eq,
        Operator::Gt => cmp::gt,
        Operator::GtEq => cmp::gt_eq,
        Operator::IsNotDistinctFrom => cmp::not_distinct,
        other => return Err(Error::internal(format!("the binder never makes the operator {other}"))),
    };
    let truths: BooleanArray = kernel(datum(left)?.as_ref(), datum(right)?.as_ref())?;
    Ok(Arc::new(truths))
}
