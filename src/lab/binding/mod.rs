//! Binds the parts of a statement to a table's columns. It needs only a SQL session, so every system can use it.

pub mod definition;
pub mod insert;
pub mod row_change;
pub mod row_plan;
pub mod scope;
