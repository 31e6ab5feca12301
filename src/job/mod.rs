//! A maintenance job, after Matillion's Vacuum Tables step: one step that vacuums a list of tables, and two links out.
//!
//! ```text
//! Start ─▶ Vacuum Tables ─ success ─▶ End Success
//!                        └ failure ─▶ nothing, which fails the job
//! ```
//!
//! It builds without the engine, so the page's form and the `%job` command share one definition.

mod command;
mod fields;
mod run;

use serde::{Deserialize, Serialize};

#[cfg(feature = "engine")]
pub(crate) use self::command::split_words;
pub use self::{
    command::Command,
    fields::{FIELDS, Field},
    run::{JobRun, TableOutcome, TableRun},
};
use crate::{
    rules::Rulebook,
    time::{DAY, HOUR, MINUTE, Millis, WEEK},
};

const ENVIRONMENT_DEFAULT: &str = "[Environment Default]";

/// An enum with a label for each choice. The first is the default.
macro_rules! choices {
    ($name:ident { $first:ident = $first_label:literal $(, $rest:ident = $label:literal)* }) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
        pub enum $name { #[default] $first $(, $rest)* }

        impl $name {
            const ALL: &[Self] = &[Self::$first $(, Self::$rest)*];
            const LABELS: &[&str] = &[$first_label $(, $label)*];

            pub fn label(self) -> &'static str {
                Self::LABELS[self as usize]
            }
        }
    };
}

choices!(Platform { Delta = "Delta", Redshift = "Redshift" });
choices!(Unit { Day = "Day", Hour = "Hour", Week = "Week" });
choices!(VacuumOption {
    None = "None", Full = "FULL", DeleteOnly = "DELETE ONLY", SortOnly = "SORT ONLY", Reindex = "REINDEX"
});
choices!(Link { None = "None", EndSuccess = "End Success", EndFailure = "End Failure" });
choices!(Schedule { None = "None", Hourly = "Hourly", Daily = "Daily", Weekly = "Weekly" });

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Job {
    pub name: String,
    pub platform: Platform,
    /// For these three, `None` is the environment's default.
    pub catalog: Option<String>,
    pub database: Option<String>,
    pub schema: Option<String>,
    pub tables: Vec<String>,
    pub retention: u32,
    pub unit: Unit,
    pub option: VacuumOption,
    pub on_success: Link,
    pub on_failure: Link,
    pub schedule: Schedule,
    /// Minutes after midnight, in UTC.
    pub at: u16,
}

/// What `[Environment Default]` stands for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Environment {
    pub catalog: String,
    pub database: String,
    pub schema: String,
}

impl Job {
    pub fn new(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            platform: Platform::Delta,
            catalog: None,
            database: None,
            schema: None,
            tables: Vec::new(),
            retention: 7,
            unit: Unit::Day,
            option: VacuumOption::None,
            on_success: Link::EndSuccess,
            on_failure: Link::None,
            schedule: Schedule::None,
            at: 2 * 60,
        }
    }

    pub fn retention_hours(&self) -> i64 {
        let unit = match self.unit {
            Unit::Hour => HOUR,
            Unit::Day => DAY,
            Unit::Week => WEEK,
        };
        i64::from(self.retention) * (unit / HOUR)
    }

    /// One for each table.
    pub fn statements(&self, environment: &Environment) -> Vec<String> {
        let catalog = self.catalog.as_ref().unwrap_or(&environment.catalog);
        let database = self.database.as_ref().unwrap_or(&environment.database);
        let schema = self.schema.as_ref().unwrap_or(&environment.schema);
        let statement = |table: &String| match (self.platform, self.option) {
            (Platform::Delta, _) => {
                format!("VACUUM {catalog}.{database}.{table} RETAIN {} HOURS", self.retention_hours())
            }
            (Platform::Redshift, VacuumOption::None) => format!("VACUUM {schema}.{table}"),
            (Platform::Redshift, option) => format!("VACUUM {} {schema}.{table}", option.label()),
        };
        self.tables.iter().map(statement).collect()
    }

    pub fn warnings(&self, rulebook: Rulebook) -> Vec<String> {
        let mut warnings = Vec::new();
        if self.platform == Platform::Delta && self.retention > 0 && !rulebook.rules().honours_retain_hours {
            warnings.push(format!(
                "{} ignores this job's retention period. Each table's delta.deletedFileRetentionDuration decides.",
                rulebook.title()
            ));
        }
        if self.on_failure == Link::EndSuccess {
            warnings.push("This job reports success even when it vacuums nothing.".to_owned());
        }
        warnings
    }

    /// The time between runs, if it is scheduled.
    pub fn period(&self) -> Option<Millis> {
        match self.schedule {
            Schedule::None => None,
            Schedule::Hourly => Some(HOUR),
            Schedule::Daily => Some(DAY),
            Schedule::Weekly => Some(WEEK),
        }
    }

    /// A weekly job runs on Sundays, and an hourly one at its time's minutes.
    pub fn next_run_after(&self, now: Millis) -> Option<Millis> {
        const FIRST_SUNDAY: Millis = 3 * DAY;
        let (period, origin) = (self.period()?, FIRST_SUNDAY + Millis::from(self.at) * MINUTE);
        Some(origin + ((now - origin).div_euclid(period) + 1) * period)
    }
}
