//! A job's fields as text: what the form shows, and what `%job set` takes.

use super::{ENVIRONMENT_DEFAULT, Job, Link, Platform, Schedule, Unit, VacuumOption};
use crate::{Error, Result, words};

const MAX_TABLES: usize = 50;
const LONGEST_NAME: usize = 128;

pub struct Field {
    pub key: &'static str,
    pub label: &'static str,
    /// Empty for one that is typed.
    pub choices: &'static [&'static str],
    /// The platform that has it, unless both do.
    pub only: Option<Platform>,
}

const fn field(
    key: &'static str,
    label: &'static str,
    choices: &'static [&'static str],
    only: Option<Platform>,
) -> Field {
    Field { key, label, choices, only }
}

pub const FIELDS: [Field; 12] = [
    field("platform", "Platform", Platform::LABELS, None),
    field("catalog", "Catalog", &[], Some(Platform::Delta)),
    field("database", "Database", &[], Some(Platform::Delta)),
    field("schema", "Schema", &[], Some(Platform::Redshift)),
    field("tables", "Tables to vacuum", &[], None),
    field("retention", "Retention period", &[], Some(Platform::Delta)),
    field("unit", "Retention unit", Unit::LABELS, Some(Platform::Delta)),
    field("option", "Vacuum option", VacuumOption::LABELS, Some(Platform::Redshift)),
    field("success", "Success link", Link::LABELS, None),
    field("failure", "Failure link", Link::LABELS, None),
    field("schedule", "Schedule", Schedule::LABELS, None),
    field("at", "At (UTC)", &[], None),
];

impl Field {
    pub fn applies_to(&self, platform: Platform) -> bool {
        self.only.is_none_or(|only| only == platform)
    }

    fn invalid(&self, wanted: &str, text: &str) -> Error {
        invalid(format!("{} takes {wanted}, not \"{text}\".", self.label))
    }

    /// Case, spaces, hyphens and a plural make no difference.
    fn choose<T: Copy>(&self, all: &[T], text: &str) -> Result<T> {
        let bare = |text: &str| text.to_lowercase().replace([' ', '-', '_'], "").trim_end_matches('s').to_owned();
        let found = self.choices.iter().zip(all).find(|(label, _)| bare(label) == bare(text));
        found
            .map(|(_, choice)| *choice)
            .ok_or_else(|| self.invalid(&format!("one of {}", self.choices.join(", ")), text))
    }

    /// Only these characters, so that a name in a statement can be nothing but a name.
    fn identifier(&self, text: &str) -> Result<String> {
        let is_plain = text.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
        match is_plain && (1..=LONGEST_NAME).contains(&text.len()) {
            true => Ok(text.to_owned()),
            false => Err(self.invalid("a plain name of letters, digits and _", text)),
        }
    }

    fn place(&self, text: &str) -> Result<Option<String>> {
        (!text.is_empty() && !text.eq_ignore_ascii_case(ENVIRONMENT_DEFAULT)).then(|| self.identifier(text)).transpose()
    }
}

fn invalid(message: String) -> Error {
    Error::new("LAB_INVALID_JOB", message)
}

fn minutes(time: &str) -> Option<u16> {
    let (hours, minutes) = time.split_once(':')?;
    let (hours, minutes): (u16, u16) = (hours.parse().ok()?, minutes.parse().ok()?);
    (hours < 24 && minutes < 60).then(|| hours * 60 + minutes)
}

impl Job {
    pub fn get(&self, key: &str) -> String {
        let place = |name: &Option<String>| name.as_deref().unwrap_or(ENVIRONMENT_DEFAULT).to_owned();
        match key {
            "platform" => self.platform.label().to_owned(),
            "catalog" => place(&self.catalog),
            "database" => place(&self.database),
            "schema" => place(&self.schema),
            "tables" => self.tables.join(", "),
            "retention" => self.retention.to_string(),
            "unit" => self.unit.label().to_owned(),
            "option" => self.option.label().to_owned(),
            "success" => self.on_success.label().to_owned(),
            "failure" => self.on_failure.label().to_owned(),
            "schedule" => self.schedule.label().to_owned(),
            _ => format!("{:02}:{:02}", self.at / 60, self.at % 60),
        }
    }

    fn set(&mut self, field: &Field, text: &str) -> Result<()> {
        match field.key {
            "platform" => self.platform = field.choose(Platform::ALL, text)?,
            "catalog" => self.catalog = field.place(text)?,
            "database" => self.database = field.place(text)?,
            "schema" => self.schema = field.place(text)?,
            "tables" => {
                let names = text.split([',', ' ']).filter(|name| !name.is_empty());
                self.tables = names.map(|name| field.identifier(name)).collect::<Result<_>>()?;
            }
            "retention" => {
                self.retention = text.parse().map_err(|_| field.invalid("a whole number, 0 or more", text))?
            }
            "unit" => self.unit = field.choose(Unit::ALL, text)?,
            "option" => self.option = field.choose(VacuumOption::ALL, text)?,
            "success" => self.on_success = field.choose(Link::ALL, text)?,
            "failure" => self.on_failure = field.choose(Link::ALL, text)?,
            "schedule" => self.schedule = field.choose(Schedule::ALL, text)?,
            _ => self.at = minutes(text).ok_or_else(|| field.invalid("a time such as 02:00", text))?,
        }
        Ok(())
    }

    /// The job with these fields changed, if that makes a whole one.
    pub fn with(mut self, changes: &[(String, String)]) -> Result<Self> {
        let is_plain = self.name.chars().all(|letter| letter.is_alphanumeric() || " _-".contains(letter));
        if !is_plain || self.name.trim().is_empty() || self.name.len() > LONGEST_NAME {
            return Err(invalid(format!(
                "A job needs a name of up to {LONGEST_NAME} letters, digits, spaces, _ and -."
            )));
        }
        let mut changed: Vec<&Field> = Vec::new();
        for (key, text) in changes {
            let field = FIELDS.iter().find(|field| field.key.eq_ignore_ascii_case(key)).ok_or_else(|| {
                let keys = FIELDS.map(|field| field.key);
                invalid(format!("A job has no field {key}."))
                    .help(format!("It has {}.", words::list(&keys, keys.len())))
            })?;
            if changed.iter().any(|earlier| earlier.key == field.key) {
                return Err(invalid(format!("{key} is given twice.")));
            }
            self.set(field, text.trim())?;
            changed.push(field);
        }
        if let Some(foreign) = changed.iter().find(|field| !field.applies_to(self.platform)) {
            return Err(invalid(format!("A {} job has no {}.", self.platform.label(), foreign.key))
                .help("platform=Delta or platform=Redshift says which kind it is."));
        }
        match self.tables.len() {
            0 => Err(invalid("Name at least one table to vacuum.".to_owned())),
            1..=MAX_TABLES => Ok(self),
            _ => Err(Error::limit(format!("A job vacuums at most {MAX_TABLES} tables."))),
        }
    }
}
