//! `read_files(path, name => value, …)`, the one table function whose arguments have names.

use std::sync::Arc;

use arrow::array::{ArrayRef, StringArray};
use sqlparser::ast::{FunctionArg, FunctionArgExpr};

use super::Binder;
use crate::{
    Error, Result,
    sql::{catalog::Source, run::Rows},
};

pub(super) const NAME: &str = "read_files";

impl Binder<'_> {
    /// The catalog gets each argument's name, and then its value.
    pub(super) fn read_files(&mut self, arguments: &[FunctionArg]) -> Result<Arc<dyn Source>> {
        let mut pairs: Vec<ArrayRef> = Vec::new();
        for argument in arguments {
            let (name, expr) = match argument {
                FunctionArg::Unnamed(FunctionArgExpr::Expr(expr)) if pairs.is_empty() => ("path", expr),
                FunctionArg::Named { name, arg: FunctionArgExpr::Expr(expr), .. } => (name.value.as_str(), expr),
                _ => {
                    let message = "After its path, read_files takes options with names, as in header => true.";
                    return Err(Error::new("UNEXPECTED_POSITIONAL_ARGUMENT", message));
                }
            };
            let value = self.within(Vec::new(), |binder| binder.expression(expr))?;
            pairs.push(Arc::new(StringArray::from(vec![name])));
            pairs.push(Rows::constant(&value.expr)?);
        }
        self.outside.catalog.table_function(NAME, &pairs)?.ok_or_else(|| Error::unsupported(NAME))
    }
}
