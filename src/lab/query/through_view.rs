//! Delta's commands on a view. UPDATE, DELETE and MERGE reach the table behind a temporary view that shows all of it.

use super::{
    Resolver,
    lookup::{Command, Named},
};
use crate::{
    Error, Result,
    columnar::same_name,
    lab::state::{View, catalog},
    sql::{
        self,
        statement::{Name, Statement},
        views::plain_scan,
    },
};

impl Resolver {
    /// Gives `None` for a command that has no rule of its own for views.
    pub(super) fn through_view(&self, name: &Name, view: &View, command: Command) -> Option<Result<Named>> {
        let class = match command.name {
            "UPDATE" | "DELETE" | "MERGE" => return Some(self.table_behind(name, view, command)),
            "RESTORE" => "DELTA_ONLY_OPERATION",
            "CLONE" => "DELTA_CLONE_UNSUPPORTED_SOURCE",
            _ => return None,
        };
        Some(Err(Error::new(class, format!("{} needs a table, and {} is a view.", command.name, name.parts.join(".")))))
    }

    fn table_behind(&self, name: &Name, view: &View, command: Command) -> Result<Named> {
        let refusal = |class: &str, why: &str| {
            let message =
                format!("{} cannot change rows through the view {}: {why}.", command.name, name.parts.join("."));
            Err(Error::new(class, message).help("Name the table itself."))
        };
        if view.frame.is_some() {
            return refusal("DELTA_UNSUPPORTED_SOURCE", "it is a DataFrame that is more than one whole table");
        }
        let scan = if let Statement::Query(query) = sql::parse(&view.query)? { plain_scan(&query.tree) } else { None };
        if scan.as_ref().is_some_and(|scan| scan.is_of_the_past || catalog::split_moment(&scan.table).1.is_some()) {
            return refusal("DELTA_FAILED_SCAN_WITH_HISTORICAL_VERSION", "it reads an earlier version");
        }
        if self.lab.catalog.temporary_view(name).is_none() {
            return refusal("DELTA_UNSUPPORTED_SOURCE", "it is not a temporary view");
        }
        let partial =
            || Error::unsupported(format!("{} through a view that is more than SELECT * of one table", command.name));
        let scan = scan.ok_or_else(partial)?;
        if scan.is_filtered {
            return refusal("DELTA_UNEXPECTED_PARTIAL_SCAN", "it has a WHERE");
        }
        let named = self.inside_view(view)?.delta_table(&scan.table, command)?;
        let (shown, stored) = (super::describe::columns_of(self, name)?, &named.table.latest()?.schema);
        let is_renamed =
            view.schema.iter().flat_map(|schema| &schema.columns).any(|it| !same_name(&it.name, &it.source));
        let is_whole = shown.fields.len() == stored.fields.len()
            && shown.fields.iter().zip(&stored.fields).all(|(shown, stored)| {
                same_name(&shown.name, &stored.name) && shown.data_type.arrow() == stored.data_type.arrow()
            });
        if is_whole && !is_renamed && view.columns.is_empty() { Ok(named) } else { Err(partial()) }
    }
}
