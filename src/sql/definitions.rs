//! What statements define for later queries to use: a view's columns, variables and SQL functions. All are saved.

use std::sync::Arc;

use arrow::{array::ArrayRef, datatypes::DataType};
use serde::{Deserialize, Serialize};

use super::{
    catalog::Catalog,
    frame::Plan,
    micro_batch::SharedBatch,
    python_calls::{PythonCalls, PythonFunction},
    statement::Name,
    values::{Value, spelling, types},
};
use crate::{Result, columnar::Type};

/// What a query asks of the lab beyond [`Catalog`], which is released and cannot grow.
pub trait Definitions: Catalog {
    fn view_schema(&self, name: &Name) -> Option<ViewSchema>;

    /// `name` is in lower case.
    fn variable(&self, name: &str) -> Option<Variable>;

    fn routine(&self, name: &Name) -> Option<Routine>;

    /// The names as the body of `routine` sees them.
    fn inside(&self, routine: &Routine) -> Box<dyn Definitions>;

    /// The names as a DataFrame's query saw them: from this catalog and database, with just these temporary views.
    fn elsewhere(&self, home: &(String, String), views: Vec<(String, Arc<Plan>)>) -> Box<dyn Definitions>;

    /// The DataFrame that a temporary view stands for.
    fn frame(&self, name: &Name) -> Option<Arc<Plan>>;

    /// `name` is in lower case.
    fn python_function(&self, name: &str) -> Option<PythonFunction>;

    fn python_calls(&self) -> PythonCalls;

    /// The batch of a stream that the query is run for.
    fn micro_batch(&self) -> Option<SharedBatch>;

    /// Whether `7 / 2` is 3, as for Python's `deltalake`.
    fn divides_integers_whole(&self) -> bool;
}

/// A view's columns are fixed when it is made. Each later read finds them by name among those of its query.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ViewSchema {
    pub columns: Vec<ViewColumn>,
    pub mode: SchemaMode,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ViewColumn {
    pub name: String,
    /// What the query calls it.
    pub source: String,
    /// `None` for a type that no table can hold, such as an interval.
    pub data_type: Option<Type>,
    pub comment: Option<String>,
}

/// What a view does when its query comes to give other types or other columns.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum SchemaMode {
    /// It casts back to its own type, if that can lose nothing.
    Binding,
    /// It casts back to its own type.
    Compensation,
    /// It takes the new type.
    TypeEvolution,
    /// It takes the new types and the new columns.
    Evolution,
}

impl SchemaMode {
    pub const ALL: [Self; 4] = [Self::Binding, Self::Compensation, Self::TypeEvolution, Self::Evolution];

    pub fn keywords(self) -> &'static str {
        match self {
            Self::Binding => "BINDING",
            Self::Compensation => "COMPENSATION",
            Self::TypeEvolution => "TYPE EVOLUTION",
            Self::Evolution => "EVOLUTION",
        }
    }
}

/// Each part is SQL.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variable {
    pub data_type: String,
    /// A constant that reads the same in any time zone.
    pub value: String,
    pub default: String,
}

impl Variable {
    /// `value` holds one value.
    pub fn new(value: &ArrayRef, default: String) -> Result<Self> {
        let data_type: DataType = types::canonical(value.data_type());
        let value = spelling::constant(Value::read(value)?.first().unwrap_or(&Value::Null), &data_type)?;
        Ok(Self { data_type: spelling::data_type(&data_type), value, default })
    }
}

/// A function that is written in SQL. Types and expressions are kept as they were typed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Routine {
    /// With its catalog and database, unless it is temporary.
    pub name: String,
    pub is_temporary: bool,
    pub parameters: Vec<Parameter>,
    pub returns: Returns,
    /// An expression, or the query of a table function.
    pub body: String,
    /// The catalog and database that were current when it was made.
    pub home: (String, String),
    pub time_zone: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parameter {
    pub name: String,
    pub data_type: String,
    pub default: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Returns {
    /// A value of whatever type the body has.
    #[default]
    Inferred,
    Value(String),
    /// With no columns, it has those of the body.
    Table(Vec<Parameter>),
}
