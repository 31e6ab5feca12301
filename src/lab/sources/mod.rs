//! What a query reads: Delta tables, plain files, the change feed and the lab's own views.

pub mod delta_table;
mod distant_view;
pub mod listing;
pub mod plain_files;
mod text_files;

use std::sync::Arc;

use arrow::{
    array::{Array, ArrayRef, AsArray},
    datatypes::{DataType, Int64Type, TimestampMicrosecondType},
};

use self::{delta_table::DeltaSource, distant_view::DistantView};
use super::{
    Lab,
    catalog::{self, Found, Location, View},
    views,
    work::{SharedTrace, Work},
};
use crate::{
    Error, Result,
    columnar::types,
    delta::{Snapshot, Table, operations::change_feed, time_travel::Miss},
    sql::{
        self, Session,
        catalog::{Catalog, Moment, Relation, Source},
        statement::{Name, Statement},
    },
    view::Origin,
    words,
};

/// These work on a table whose rows the lab cannot read.
const NEED_NO_COLUMNS: [&str; 4] = ["VACUUM", "DESCRIBE HISTORY", "DESCRIBE DETAIL", "SHOW TBLPROPERTIES"];
/// These make up no row, so they work on stand-ins whatever features the table has.
const HOUSEKEEPING: [&str; 4] = ["VACUUM", "RESTORE", "OPTIMIZE", "ALTER TABLE"];
/// Spark has these for a plain Parquet table or a view too, and the lab does not.
const LACKED_FOR_PARQUET: [&str; 6] =
    ["ALTER TABLE", "TRUNCATE", "DESCRIBE DETAIL", "SHOW CREATE TABLE", "SHOW PARTITIONS", "SHOW TBLPROPERTIES"];
const LACKED_FOR_VIEWS: [&str; 3] = ["CREATE TABLE LIKE", "SHOW CREATE TABLE", "SHOW TBLPROPERTIES"];
/// Their source may be a table in any format.
const TAKE_ANY_SOURCE: [&str; 2] = ["CLONE", "CREATE TABLE LIKE"];

pub struct Reader {
    pub lab: Lab,
    pub trace: SharedTrace,
    /// How many views from other databases it is inside.
    pub depth: usize,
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

impl Reader {
    pub fn session(&self) -> Session<'_> {
        self.session_over(self)
    }

    /// One that looks names up elsewhere.
    pub fn session_over<'a>(&self, catalog: &'a dyn Catalog) -> Session<'a> {
        let seed = (self.lab.runs.len() as u64) << 44 ^ self.lab.now().unsigned_abs();
        Session::new(catalog, self.lab.now(), seed)
    }

    pub fn find(&self, name: &Name) -> Result<Found> {
        if name.parts.len() == 3 && !name.parts[0].eq_ignore_ascii_case(catalog::SPARK_CATALOG) {
            self.trace.note(super::statements::CATALOGS_NOTE);
        }
        self.lab.catalog.find(name).or_else(|missing| self.refuse_iceberg_state(name).and(Err(missing)))
    }

    /// The Delta table that `command` is to work on.
    pub fn delta_table(&self, name: &Name, command: &str) -> Result<Named> {
        let typed = name.parts.join(".");
        let (location, key) = match self.find(name)? {
            Found::Table { key, entry } if entry.parquet.is_none() => (entry.location, Some(key)),
            Found::Files { format, location } if format == "delta" => (location, None),
            Found::Table { .. } if LACKED_FOR_PARQUET.contains(&command) => {
                return Err(Error::unsupported(format!("{command} on a plain Parquet table"))
                    .help("CONVERT TO DELTA gives it a log.")
                    .at(name.span));
            }
            Found::Table { .. } | Found::Files { .. } | Found::Iceberg { .. } if TAKE_ANY_SOURCE.contains(&command) => {
                return Err(Error::unsupported(format!("{command} from anything but a Delta table"))
                    .help("CREATE TABLE … AS SELECT copies the columns and the rows.")
                    .at(name.span));
            }
            Found::Table { .. } | Found::Files { .. } => {
                let message = format!("{command} works only on Delta tables, and {typed} is plain files with no log.");
                return Err(Error::new("DELTA_ONLY_OPERATION", message)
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
            Found::View(_) if LACKED_FOR_VIEWS.contains(&command) => {
                return Err(Error::unsupported(format!("{command} on a view")).at(name.span));
            }
            Found::View(_) | Found::LabView(_) => {
                let message = format!("{command} needs a table, and {typed} is a view.");
                return Err(Error::new("EXPECT_TABLE_NOT_VIEW.NO_ALTERNATIVE", message).at(name.span));
            }
        };
        let mut table = self.lab.table(&location.path);
        if !table.exists() && key.is_some() {
            let message = format!("The catalog says that {typed} is at {}, but there is no log there.", location.path);
            return Err(Error::new("DELTA_TABLE_NOT_FOUND", message)
                .help("DROP TABLE takes the name out of the catalog.")
                .at(name.span));
        }
        self.trace.get().table.get_or_insert_with(|| table.root.clone());
        let latest = table.latest().map_err(|error| error.at(name.span))?;
        if !NEED_NO_COLUMNS.contains(&command) {
            latest.protocol.check_readable(&table.root).map_err(|error| error.at(name.span))?;
        }
        table.is_model =
            HOUSEKEEPING.contains(&command) && self.lab.imports.get(&table.root).is_some_and(|it| *it != Origin::Files);
        Ok(Named { table, location, key })
    }

    pub fn snapshot(&self, table: &Table, moment: Option<Moment>) -> Result<Snapshot> {
        match moment {
            None => table.latest().cloned(),
            Some(Moment::Version(version)) => table.as_of_version(&self.lab.env, version),
            Some(Moment::Timestamp(instant)) => table.as_of_timestamp(&self.lab.env, instant),
        }
    }

    fn delta_source(&self, name: &Name, moment: Option<Moment>) -> Result<Arc<dyn Source>> {
        let table = self.delta_table(name, "Time travel")?.table;
        let snapshot = self.snapshot(&table, moment);
        if let Some(version) = snapshot.as_ref().ok().map(|snapshot| snapshot.version).or(match moment {
            Some(Moment::Version(version)) => u64::try_from(version).ok(),
            _ => None,
        }) {
            let read = &mut self.trace.get().versions_read;
            read.extend((!read.contains(&version)).then_some(version));
        }
        Ok(Arc::new(DeltaSource::new(self, snapshot.map_err(|error| error.at(name.span))?)?))
    }

    /// A bound of `table_changes`: a version, or a time that stands for one.
    fn feed_bound(&self, table: &Table, bound: &ArrayRef, is_start: bool) -> Result<i64> {
        if bound.logical_null_count() > 0 {
            return Err(Error::new("DELTA_CDC_READ_NULL_RANGE_BOUNDARY", "table_changes cannot start or end at NULL."));
        }
        if bound.data_type().is_integer() {
            return Ok(sql::cast(bound, &DataType::Int64)?.as_primitive::<Int64Type>().value(0));
        }
        let instant =
            sql::cast(bound, &types::timestamp())?.as_primitive::<TimestampMicrosecondType>().value(0).div_euclid(1000);
        let version = match table.version_at(instant, *table.travel_range()?.start()) {
            Err(Miss::BeforeEarliest { version, .. }) if is_start => version,
            // The feed starts at the first commit at or after the time, and ends at the last one up to it.
            Ok(version) if is_start && table.commit_times().all(|commit| commit != (version, instant)) => version + 1,
            Ok(version) => version,
            Err(miss) => return Err(miss.for_reading(&self.lab.env, instant)),
        };
        Ok(version as i64)
    }
}

impl Catalog for Reader {
    fn relation(&self, name: &Name, moment: Option<Moment>) -> Result<Relation> {
        let (name, suffix) = catalog::split_moment(name);
        if moment.is_some() && suffix.is_some() {
            return Err(Error::new(
                "DELTA_UNSUPPORTED_TIME_TRAVEL_MULTIPLE_FORMATS",
                "Name the version once: with @ or with AS OF.",
            )
            .at(name.span));
        }
        let moment = moment.or(suffix);
        if let Some(rows) = self.iceberg_metadata_table(&name, moment).map_err(|error| error.at(name.span))? {
            return Ok(Relation::Table(Arc::new(rows)));
        }
        let store = &self.lab.env.store;
        Ok(match self.find(&name)? {
            Found::Iceberg { key } => {
                Relation::Table(self.iceberg_source(&key, moment).map_err(|error| error.at(name.span))?)
            }
            Found::Files { location, .. }
                if !store.contains(&location.path)
                    && !store.is_folder(&location.path)
                    && !listing::is_pattern(&location.path) =>
            {
                return Err(listing::nothing_at(store, &location.path).at(name.span));
            }
            Found::Files { format, .. } if format == "delta" => Relation::Table(self.delta_source(&name, moment)?),
            Found::Table { entry, .. } if entry.parquet.is_none() => Relation::Table(self.delta_source(&name, moment)?),
            _ if moment.is_some() => {
                let message =
                    format!("{} is not a Delta table, so it has no versions to travel to.", name.parts.join("."));
                return Err(Error::new("UNSUPPORTED_FEATURE.TIME_TRAVEL", message).at(name.span));
            }
            Found::Table { entry, .. } => {
                Relation::Table(plain_files::source(self, "parquet", &entry.location.path, entry.parquet)?)
            }
            Found::Files { format, location } if text_files::FORMATS.contains(&format.as_str()) => {
                let options = text_files::Options::detecting(&format);
                Relation::Table(Arc::new(text_files::read(self, &format, &location.path, &options)?))
            }
            Found::Files { format, location } => {
                Relation::Table(plain_files::source(self, &format, &location.path, None)?)
            }
            Found::View(View { query, columns, home }) if home == self.lab.catalog.current() => {
                Relation::View { query, columns }
            }
            Found::View(view) => Relation::Table(Arc::new(
                DistantView::new(self, view).map_err(|error| Error { span: Some(name.span), ..error })?,
            )),
            Found::LabView(view) => {
                Relation::Table(Arc::new(views::lab_view(&self.lab, &view).map_err(|error| error.at(name.span))?))
            }
        })
    }

    fn table_function(&self, function: &str, arguments: &[ArrayRef]) -> Result<Option<Arc<dyn Source>>> {
        if function.eq_ignore_ascii_case(text_files::FUNCTION) {
            return Ok(Some(Arc::new(text_files::call(self, arguments)?)));
        }
        let by_path = function.eq_ignore_ascii_case("table_changes_by_path");
        if !by_path && !function.eq_ignore_ascii_case("table_changes") {
            return Ok(None);
        }
        let usage = || {
            Error::new(
                "INCORRECT_NUMBER_OF_ARGUMENTS",
                format!("{function} takes the table as a string, a start, and maybe an end."),
            )
        };
        let ([table, start] | [table, start, _]) = arguments else { return Err(usage()) };
        let typed = table.as_string_opt::<i32>().and_then(|texts| texts.iter().next()?).ok_or_else(usage)?;
        let spelled = if by_path { format!("delta.{}", words::backticked(typed)) } else { typed.to_owned() };
        // Spans in the argument are not spans in the statement.
        let named = sql::parse_name(&spelled).and_then(|name| self.delta_table(&name, function));
        let table = named.map_err(|error| Error { span: None, ..error })?.table;
        let end = arguments.get(2).map(|end| self.feed_bound(&table, end, false)).transpose()?;
        Ok(Some(Arc::new(change_feed::read(&self.lab.env, &table, self.feed_bound(&table, start, true)?, end)?)))
    }

    fn describe(&self, statement: &Statement) -> Result<Arc<dyn Source>> {
        let rows = Work { lab: self.lab.clone(), trace: self.trace.clone() }.dispatch(statement)?;
        Ok(Arc::new(rows.ok_or_else(|| Error::internal("a DESCRIBE gave no rows"))?))
    }

    fn current_catalog(&self) -> String {
        self.lab.catalog.current_catalog.clone()
    }

    fn current_database(&self) -> String {
        self.lab.catalog.current_database.clone()
    }

    fn note(&self, note: String) {
        self.trace.note(note);
    }
}
