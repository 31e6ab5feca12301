//! An expression whose names are resolved, with Spark's type and Spark's name for it.

use std::sync::Arc;

use arrow::{array::ArrayRef, datatypes::DataType};
use datafusion_common::{ScalarValue, tree_node::TreeNode};
use datafusion_expr::Expr;

use super::{
    limits,
    nulls::{self, Nulls},
    run::{Kernel, Row, Rows},
    values::{Value, cast, interval::Interval, size},
};
use crate::Result;

#[derive(Clone)]
pub struct Typed {
    pub expr: Expr,
    pub data_type: DataType,
    /// How Spark prints it, such as `(a + 1)`.
    pub name: String,
    /// The column's name when this stands alone in a `SELECT`, where that differs: `y` for `n.y`.
    pub label: Option<String>,
    pub bulk: Bulk,
    /// The declared type of a column that holds CHAR or VARCHAR.
    pub bounded: Option<String>,
    /// An interval literal as it was written. Its type does not keep its units.
    pub interval: Option<Interval>,
    pub nulls: Nulls,
    /// A plain column's comment and the like, as JSON.
    pub metadata: Option<Arc<str>>,
}

/// Roughly what one column, constant or operation takes in a plan.
pub const PART_BYTES: usize = 100;

/// How large an expression is, with its aliases spelled out.
#[derive(Clone, Copy)]
pub struct Bulk {
    pub depth: usize,
    pub parts: usize,
    /// The bytes of its strings, arrays and the like.
    pub constants: usize,
}

impl Bulk {
    pub const LEAF: Self = Self { depth: 0, parts: 1, constants: 0 };

    pub fn max(self, other: Self) -> Self {
        Self {
            depth: self.depth.max(other.depth),
            parts: self.parts.max(other.parts),
            constants: self.constants.max(other.constants),
        }
    }

    fn above(arguments: &[Typed]) -> Self {
        arguments.iter().fold(Self { depth: 1, ..Self::LEAF }, |all, Typed { bulk, .. }| Self {
            depth: all.depth.max(bulk.depth + 1),
            parts: all.parts.saturating_add(bulk.parts),
            constants: all.constants.saturating_add(bulk.constants),
        })
    }
}

impl Typed {
    pub fn leaf(expr: Expr, data_type: DataType) -> Self {
        let (name, bulk, nulls) = (String::new(), Bulk::LEAF, Nulls::ANYWHERE);
        Self { expr, data_type, name, label: None, bulk, bounded: None, interval: None, nulls, metadata: None }
    }

    pub fn scalar(value: impl Into<ScalarValue>) -> Self {
        let value = value.into();
        let (data_type, constants) = (value.data_type(), value.size().saturating_sub(size_of::<ScalarValue>()));
        let nulls = Nulls::at_top(value.is_null());
        Self { bulk: Bulk { constants, ..Bulk::LEAF }, nulls, ..Self::leaf(Expr::Literal(value, None), data_type) }
    }

    pub fn literal(value: &Value, data_type: &DataType) -> Result<Self> {
        Self::from_array(&Value::build(&[value], data_type)?)
    }

    pub fn from_array(array: &ArrayRef) -> Result<Self> {
        Ok(Self::scalar(ScalarValue::try_from_array(array, 0)?))
    }

    /// Builds an expression on `arguments`, and works it out now if they are all constants.
    pub fn combine(arguments: Vec<Self>, data_type: DataType, build: impl FnOnce(Vec<Expr>) -> Expr) -> Result<Self> {
        let is_constant = arguments.iter().all(Self::is_constant);
        let combined = Self::unfolded(arguments, data_type, build)?;
        // An error waits for a row that meets it: `CASE WHEN false THEN 1 / 0 END` is no error.
        match is_constant.then(|| Rows::constant(&combined.expr)) {
            Some(Ok(value)) => Self::from_array(&value),
            Some(Err(error)) if error.is_the_labs_own() => Err(error),
            _ => Ok(combined),
        }
    }

    pub fn unfolded(arguments: Vec<Self>, data_type: DataType, build: impl FnOnce(Vec<Expr>) -> Expr) -> Result<Self> {
        let bulk = Bulk::above(&arguments);
        limits::check_expression_depth(bulk.depth)?;
        limits::check(bulk.parts, limits::EXPRESSION_PARTS, "parts in one expression")?;
        size::count_fields(&data_type)?;
        let expr = build(arguments.into_iter().map(|argument| argument.expr).collect());
        Ok(Self { bulk, ..Self::leaf(expr, data_type) })
    }

    pub fn apply(kernel: Kernel, arguments: Vec<Self>) -> Result<Self> {
        Self::combine(arguments, kernel.returns.clone(), |arguments| kernel.call(arguments))
    }

    /// Applies a function to the value in each row, unless that is null.
    pub fn map(
        self,
        name: &str,
        returns: &DataType,
        function: impl Fn(&Row) -> Result<Value> + Send + Sync + 'static,
    ) -> Result<Self> {
        Self::apply(Kernel::by_row(name, returns, false, function), vec![self])
    }

    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), label: None, ..self }
    }

    /// As in `struct(1 AS a)`.
    pub fn aliased(self, alias: &str) -> Self {
        Self { name: format!("{} AS {alias}", self.name), label: Some(alias.to_owned()), ..self }
    }

    /// A cast that the learner did not write, and that leaves no mark on the name.
    pub fn cast(self, to: &DataType) -> Result<Self> {
        if self.data_type == *to {
            return Ok(self);
        }
        cast::check(&self.data_type, to)?;
        let (name, label, target) = (self.name.clone(), self.label.clone(), to.clone());
        let kernel = Kernel::new("cast", to, move |arguments, rows| cast::cast(&rows.argument(arguments, 0)?, &target));
        let nulls = Nulls::at_top(self.nulls.is_nullable || nulls::cast_may_give_null(&self.data_type, to));
        Ok(Self { name, label, nulls, ..Self::apply(kernel, vec![self.in_written_units(to)])? })
    }

    /// An interval literal casts to its own spelling, and to a count of its own last unit.
    pub fn in_written_units(self, to: &DataType) -> Self {
        match self.interval {
            Some(interval) if *to == DataType::Utf8 => Self::scalar(interval.text()),
            Some(interval) if to.is_numeric() => interval.count().map_or(self, Self::scalar),
            _ => self,
        }
    }

    /// Roughly what a copy of it takes.
    pub fn footprint(&self) -> usize {
        (self.name.len() + self.bulk.parts * PART_BYTES).saturating_add(self.bulk.constants)
    }

    /// For a function that is about to repeat this argument.
    pub fn check_copies(&self, count: usize) -> Result<()> {
        limits::check_plan_bytes(self.footprint().saturating_mul(count))
    }

    pub fn is_constant(&self) -> bool {
        matches!(self.expr, Expr::Literal(..))
    }

    /// The value of an expression that reads no column.
    pub fn value(&self) -> Result<Option<Value>> {
        if self.expr.any_column_refs() || self.expr.is_volatile() || self.reads_outer_row() {
            return Ok(None);
        }
        Ok(Value::read(&Rows::constant(&self.expr)?)?.pop())
    }

    fn reads_outer_row(&self) -> bool {
        self.expr.exists(|part| Ok(matches!(part, Expr::Placeholder(_)))).unwrap_or(true)
    }

    pub fn column_name(&self) -> &str {
        self.label.as_ref().unwrap_or(&self.name)
    }
}
