//! Finding the Delta table that a command names, and refusing what the command cannot work on.

use super::Resolver;
use crate::{
    Error, Result,
    delta::Table,
    lab::state::{Found, Location, TableId},
    sql::statement::Name,
    view::Origin,
    words,
};

/// A command's name in errors, and its policy. A name alone stands for one that needs a Delta table that it can read.
#[derive(Clone, Copy)]
pub struct Command<'a> {
    pub name: &'a str,
    /// If not, it works on a table whose rows the lab cannot read.
    pub needs_columns: bool,
    /// It makes up no row, so it works on stand-ins whatever features the table has.
    pub is_housekeeping: bool,
    /// What else Spark runs it on, and the lab does not.
    pub lacked_for: &'static [Target],
}

#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    ParquetTable,
    View,
    /// A source in any table format.
    AnyFormat,
}

impl<'a> From<&'a str> for Command<'a> {
    fn from(name: &'a str) -> Self {
        Self { name, needs_columns: true, is_housekeeping: false, lacked_for: &[] }
    }
}

/// A Delta table that a statement named.
#[derive(Clone)]
pub struct Named {
    pub table: Table,
    pub location: Location,
    /// `catalog.database.name`, unless it was named by its path.
    pub key: Option<String>,
}

impl Named {
    /// As the history and `DESCRIBE DETAIL` name it.
    pub fn full_name(&self) -> String {
        self.key.clone().unwrap_or_else(|| format!("delta.{}", words::backticked(&self.location.path)))
    }
}

impl Resolver {
    /// The Delta table that `command` is to work on.
    pub fn delta_table<'a>(&self, name: &Name, command: impl Into<Command<'a>>) -> Result<Named> {
        let (typed, policy) = (name.parts.join("."), command.into());
        let (command, lacks) = (policy.name, |target| policy.lacked_for.contains(&target));
        let (location, key) = match self.find(name)? {
            Found::Table { key, entry } if entry.parquet.is_none() => (entry.location, Some(key)),
            Found::Files { format, location } if format == "delta" => (location, None),
            Found::Table { .. } if lacks(Target::ParquetTable) => {
                return Err(Error::unsupported(format!("{command} on a plain Parquet table"))
                    .help("CONVERT TO DELTA gives it a log.")
                    .at(name.span));
            }
            Found::Table { .. } | Found::Files { .. } | Found::Iceberg { .. } if lacks(Target::AnyFormat) => {
                return Err(Error::unsupported(format!("{command} from anything but a Delta table"))
                    .help("CREATE TABLE … AS SELECT copies the columns and the rows.")
                    .at(name.span));
            }
            Found::Table { .. } | Found::Files { .. } => {
                let message = format!("{command} works only on Delta tables, and {typed} is plain files with no log.");
                // Delta leaves these three to Spark.
                let class = match command {
                    "DELETE" => "UNSUPPORTED_FEATURE.TABLE_OPERATION",
                    "UPDATE" | "MERGE" => "LAB_NOT_A_DELTA_TABLE",
                    _ => "DELTA_ONLY_OPERATION",
                };
                return Err(Error::new(class, message)
                    .help("CONVERT TO DELTA gives Parquet files a log.")
                    .at(name.span));
            }
            Found::Iceberg { .. } => {
                let message = format!("{command} works only on Delta tables, and {typed} is an Iceberg table.");
                let help = format!(
                    "Its history is {typed}.snapshots, and it is cleaned up by CALL system.expire_snapshots and \
                     system.remove_orphan_files."
                );
                return Err(Error::new("DELTA_ONLY_OPERATION", message).help(help).at(name.span));
            }
            Found::View(view) if let Some(answer) = self.through_view(name, &view, policy) => {
                return answer.map_err(|error| Error { span: Some(name.span), ..error });
            }
            Found::View(_) if lacks(Target::View) => {
                return Err(Error::unsupported(format!("{command} on a view")).at(name.span));
            }
            Found::View(_) | Found::LabView(_) => {
                let message = format!("{command} needs a table, and {typed} is a view.");
                return Err(Error::new("EXPECT_TABLE_NOT_VIEW.NO_ALTERNATIVE", message).at(name.span));
            }
        };
        let mut table = self.lab.tables.open(&self.lab.env.store, &location.path);
        if !table.exists() && key.is_some() {
            let message = format!("The catalog says that {typed} is at {}, but there is no log there.", location.path);
            return Err(Error::new("DELTA_TABLE_NOT_FOUND", message)
                .help("DROP TABLE takes the name out of the catalog.")
                .at(name.span));
        }
        self.trace.get().table.get_or_insert_with(|| TableId::Delta(table.root.clone()));
        let latest = table.latest().map_err(|error| error.at(name.span))?;
        if policy.needs_columns {
            latest.protocol.check_readable(&table.root).map_err(|error| error.at(name.span))?;
        }
        table.is_model =
            policy.is_housekeeping && self.lab.tables.origins.get(&table.root).is_some_and(|it| *it != Origin::Files);
        Ok(Named { table, location, key })
    }
}
