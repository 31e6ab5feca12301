//! Spark's functions, in the form that DataFusion's plans carry.

use std::{
    fmt,
    hash::{Hash, Hasher},
};

use arrow::{array::ArrayRef, datatypes::DataType};
use datafusion_common::DataFusionError;
use datafusion_expr::{ColumnarValue, Expr, ScalarFunctionArgs, ScalarUDF, ScalarUDFImpl, Signature, Volatility};

use super::{Budget, Rows};
use crate::{
    Result,
    columnar::zone::Zone,
    sql::{
        limits,
        values::{Value, calendar, size},
    },
};

/// A call of up to this many steps is paid for with its row.
const FREE_STEPS: usize = 10_000;
const STEPS_A_ROW: usize = 5;
const BYTES_A_STEP: usize = 8;

type Body = dyn Fn(&[Expr], &Rows) -> Result<ArrayRef> + Send + Sync;

/// A function that evaluates its own arguments, so that `CASE` and `coalesce` can leave some alone, as in Spark.
///
/// Two kernels with one name and one result type must do the same: `GROUP BY` matches expressions by that.
pub struct Kernel {
    name: String,
    pub returns: DataType,
    signature: Signature,
    pub(super) body: Box<Body>,
}

impl Kernel {
    pub fn new(
        name: &str,
        returns: &DataType,
        body: impl Fn(&[Expr], &Rows) -> Result<ArrayRef> + Send + Sync + 'static,
    ) -> Self {
        let signature = Signature::user_defined(Volatility::Immutable);
        Self { name: name.to_owned(), returns: returns.clone(), signature, body: Box::new(body) }
    }

    /// Just gives its argument, which the optimizer then leaves alone.
    pub fn identity(name: &str, data_type: &DataType) -> Self {
        Self::new(name, data_type, |arguments, rows| rows.argument(arguments, 0))
    }

    /// Works a row at a time. Unless it `sees_nulls`, a null argument gives null.
    pub fn by_row(
        name: &str,
        returns: &DataType,
        sees_nulls: bool,
        function: impl Fn(&Row) -> Result<Value> + Send + Sync + 'static,
    ) -> Self {
        let (function, data_type): (Box<RowBody>, _) = (Box::new(function), returns.clone());
        Self::shared_by_row(name, data_type, sees_nulls, function)
    }

    /// Apart from `by_row`, so that this is compiled once and not for every function.
    fn shared_by_row(name: &str, returns: DataType, sees_nulls: bool, function: Box<RowBody>) -> Self {
        Self::new(name, &returns.clone(), move |arguments, rows| {
            let (mut held, mut arrays) = (rows.context.budget.hold(0)?, Vec::new());
            for argument in arguments {
                let array = rows.evaluate(argument)?;
                held.add(size::of(&array).saturating_add(size::unpacked(&array)))?;
                arrays.push(array);
            }
            let columns = arrays.iter().map(|array| Value::read(array)).collect::<Result<Vec<_>>>()?;
            let types: Vec<_> = arrays.iter().map(|array| array.data_type()).collect();
            let mut row = Row { values: Vec::new(), types: &types, returns: &returns, budget: rows.context.budget };
            let (mut results, mut bytes) = (Vec::new(), 0);
            for at in 0..columns.iter().map(Vec::len).max().unwrap_or(1) {
                row.values.clear();
                row.values.extend(columns.iter().filter_map(|column| column.get(at).or(column.first())));
                let is_null = !sees_nulls && row.values.iter().any(|value| value.is_null());
                row.spend(row.values.iter().map(|value| value.bytes().len() / BYTES_A_STEP).sum())?;
                let result = if is_null { Value::Null } else { function(&row)? };
                bytes += result.weight();
                limits::check_value_bytes(result.bytes().len())?;
                limits::check_step_bytes(bytes)?;
                results.push(result);
            }
            Value::array(&results, &returns)
        })
    }

    /// Marks a function that gives something new each time, so that no filter on it is moved or repeated.
    pub fn volatile(self) -> Self {
        Self { signature: Signature::user_defined(Volatility::Volatile), ..self }
    }

    pub fn call(self, arguments: Vec<Expr>) -> Expr {
        ScalarUDF::from(self).call(arguments)
    }
}

type RowBody = dyn Fn(&Row) -> Result<Value> + Send + Sync;

/// The arguments of one call.
pub struct Row<'a> {
    pub values: Vec<&'a Value>,
    types: &'a [&'a DataType],
    pub returns: &'a DataType,
    budget: &'a Budget,
}

impl<'a> Row<'a> {
    /// An argument that was left out reads as null.
    pub fn value(&self, index: usize) -> &'a Value {
        self.values.get(index).copied().unwrap_or(&Value::Null)
    }

    pub fn has(&self, index: usize) -> bool {
        index < self.values.len()
    }

    pub fn data_type(&self, index: usize) -> &'a DataType {
        self.types.get(index).copied().unwrap_or(&DataType::Null)
    }

    pub fn int(&self, index: usize) -> i64 {
        self.value(index).int()
    }

    /// The date and time that a timestamp shows.
    pub fn local(&self, index: usize) -> i64 {
        calendar::zone_of(self.data_type(index)).local(self.int(index))
    }

    /// The instant of a timestamp. One with no zone is taken to be in the session's.
    pub fn instant(&self, index: usize) -> i64 {
        match self.data_type(index) {
            DataType::Timestamp(_, None) => Zone::session().instant(self.int(index)),
            _ => self.int(index),
        }
    }

    /// Counts a long call against the query's work, before it starts.
    pub fn spend(&self, steps: usize) -> Result<()> {
        if steps > FREE_STEPS { self.budget.spend(steps / STEPS_A_ROW) } else { Ok(()) }
    }

    /// For a call that may compare each byte of one string with each byte of another.
    pub fn spend_pairs(&self, left: usize, right: usize) -> Result<()> {
        self.spend(self.text(left).len().saturating_mul(self.text(right).len()))
    }

    pub fn float(&self, index: usize) -> f64 {
        self.value(index).float()
    }

    pub fn text(&self, index: usize) -> &'a str {
        self.value(index).text()
    }

    pub fn list(&self, index: usize) -> &'a [Value] {
        self.value(index).list()
    }
}

impl ScalarUDFImpl for Kernel {
    fn name(&self) -> &str {
        &self.name
    }

    fn signature(&self) -> &Signature {
        &self.signature
    }

    fn return_type(&self, _: &[DataType]) -> Result<DataType, DataFusionError> {
        Ok(self.returns.clone())
    }

    fn coerce_types(&self, types: &[DataType]) -> Result<Vec<DataType>, DataFusionError> {
        Ok(types.to_vec())
    }

    fn invoke_with_args(&self, _: ScalarFunctionArgs) -> Result<ColumnarValue, DataFusionError> {
        Err(DataFusionError::Internal(format!("{} takes its arguments unevaluated", self.name)))
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.name)
    }
}

impl PartialEq for Kernel {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && self.returns == other.returns
    }
}

impl Eq for Kernel {}

impl Hash for Kernel {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}
