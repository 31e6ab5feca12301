//! A call of a Python UDF: one that `spark.udf.register` has named, or one that a `Column` carries.

use std::sync::Arc;

use arrow::datatypes::{Field, Schema};

use super::Binder;
use crate::{
    Error, Result,
    sql::{
        functions,
        python_calls::{PythonCall, PythonFunction},
        run::{self, Kernel},
        syntax::parse_type,
        typed::Typed,
        values::types,
    },
};

/// Its first argument is a [`PythonFunction`], as JSON.
const CARRIED: &str = "python function";

impl Binder<'_> {
    /// Takes a carried function out of the arguments.
    pub(super) fn python_function(&self, name: &str, arguments: &mut Vec<Typed>) -> Result<Option<PythonFunction>> {
        if name != CARRIED || arguments.is_empty() {
            return Ok(self.outside.definitions.and_then(|definitions| definitions.python_function(name)));
        }
        let described = arguments.remove(0).value()?;
        let function = described.and_then(|json| serde_json::from_str(json.text()).ok());
        function.map(Some).ok_or_else(|| Error::new("UNRESOLVED_ROUTINE", "There is no such Python function."))
    }

    pub(super) fn call_python(&mut self, function: PythonFunction, arguments: Vec<Typed>) -> Result<Typed> {
        let shown = format!("{}({})", function.name, functions::names(&arguments));
        let returns = types::canonical(&parse_type(&function.returns)?);
        let fields = arguments.iter().map(|argument| Field::new("", argument.data_type.clone(), true));
        let schema = Arc::new(Schema::new(fields.collect::<Vec<_>>()));
        self.micro_batch().inspect(|batch| batch.get().calls_python = true);
        let calls = self.outside.definitions.map(|definitions| definitions.python_calls()).unwrap_or_default();
        // With no column to read it would pass for a constant, and Spark calls it for each row.
        let is_volatile = !function.is_deterministic || arguments.iter().all(|it| !it.expr.any_column_refs());
        let (site, name) = (calls.new_site(), if is_volatile { self.id() } else { function.key.clone() });
        let kernel = Kernel::new(&name, &returns.clone(), move |arguments, rows| {
            let arguments = run::batch(&schema, rows.columns(arguments)?, rows.count())?;
            let call = PythonCall { key: function.key.clone(), arguments, returns: returns.clone() };
            calls.call(site, &function.name, call)
        });
        let kernel = if is_volatile { kernel.volatile() } else { kernel };
        Ok(Typed::unfolded(arguments, kernel.returns.clone(), |arguments| kernel.call(arguments))?.named(shown))
    }
}
