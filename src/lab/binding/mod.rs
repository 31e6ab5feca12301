//! Binds the parts of a statement to a table's columns. It needs only a SQL session, so every system can use it.

pub mod casting;
pub mod definition;
pub mod evolution;
pub mod insert;
pub mod insert_casts;
pub mod new_columns;
pub mod quoted_names;
mod row_change;
pub mod row_plan;
pub mod scope;

pub use self::{
    casting::Casting,
    row_change::RowChange,
    row_plan::{Fill, RowPlan},
    scope::Scope,
};
