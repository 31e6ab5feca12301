//! SET and RESET.

use arrow::array::RecordBatch;
use serde_json::json;

use crate::{
    Error, Result,
    columnar::zone::{self, Zone},
    lab::{rows, settings, state::Context},
};

pub fn set(context: &mut Context, key: Option<&str>, value: Option<&str>) -> Result<RecordBatch> {
    let settings = &mut *context.settings;
    let shown = match (key, value) {
        (None, _) => settings.0.iter().map(|pair| json!(pair)).collect(),
        (Some(key), None) => {
            vec![json!([key, settings.in_force().remove(key).flatten().unwrap_or("<undefined>".to_owned())])]
        }
        (Some(zone::SETTING), Some(value)) if Zone::named(value).is_none() => {
            return Err(Error::new("INVALID_CONF_VALUE.TIME_ZONE", format!("{value:.200} is not a time zone.")).help(
                "Write SET TIME ZONE 'Europe/Oslo', or an offset such as '+01:00'. After an =, leave out the quotes.",
            ));
        }
        (Some(key), Some(_)) if context.catalog.variables.contains_key(&key.to_lowercase()) => {
            return Err(Error::new("UNSUPPORTED_FEATURE.SET_VARIABLE_USING_SET", format!("{key} is a variable."))
                .help(format!("Write SET VAR {key} = …")));
        }
        (Some(key), Some(value)) => {
            settings.0.insert(key.to_owned(), value.to_owned());
            context.env.options = settings.options()?;
            match settings::caution(key) {
                Some(caution) => context.trace.note(caution),
                None if key == zone::SETTING => context.trace.summarize(format!(
                    "SQL now reads and shows times in {value}. The lab's clock and its panels stay in UTC."
                )),
                None => context.trace.summarize("The setting holds for this session, on every table."),
            }
            vec![json!([key, value])]
        }
    };
    rows::texts(&["key", "value"], shown)
}

pub fn reset(context: &mut Context, key: Option<&str>) -> Result<()> {
    match key {
        Some(key) => drop(context.settings.0.remove(key)),
        None => context.settings.0.clear(),
    }
    context.env.options = context.settings.options()?;
    Ok(())
}
