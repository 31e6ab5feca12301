//! Spark's SQL.
//!
//! ```text
//! text ─ syntax ─▶ Statement ─ bind ─▶ DataFusion's plan ─ run ─▶ rows
//!                               │
//!                           functions, values
//! ```
//!
//! The layer knows no table format: [`catalog`] is all that it asks of the lab. `docs/queries.md` describes the language.

mod bind;
pub mod catalog;
pub(crate) mod definitions;
mod functions;
mod limits;
mod run;
mod session;
pub mod statement;
mod syntax;
mod typed;
mod values;

pub use session::{Input, Session};
pub(crate) use syntax::maintenance::{Inventory, Maintenance};
pub(crate) use syntax::parsed::Parsed;
pub(crate) use syntax::{
    columns::ColumnEdit,
    uses::{functions_used, names_used, spaced_out},
};
pub use syntax::{has_subquery, is_default_keyword, parse, parse_expression, parse_name, parse_redshift, parse_type};
pub(crate) use syntax::{session::SessionStatement, substitution::substitute, views};
pub use values::{
    cast::{cast, cast_for_column},
    types::type_name,
};
pub(crate) use values::{up_cast::can_up_cast, variant_casts::variant_text};
