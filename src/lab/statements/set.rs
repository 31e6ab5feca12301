//! SET and RESET.

use arrow::array::RecordBatch;
use serde_json::json;

use crate::{
    Result,
    lab::{rows, settings, state::Context},
};

pub fn set(context: &mut Context, key: Option<&str>, value: Option<&str>) -> Result<RecordBatch> {
    let settings = &mut *context.settings;
    let shown = match (key, value) {
        (None, _) => settings.0.iter().map(|pair| json!(pair)).collect(),
        (Some(key), None) => {
            vec![json!([key, settings.in_force().remove(key).flatten().unwrap_or("<undefined>".to_owned())])]
        }
        (Some(key), Some(value)) => {
            settings.0.insert(key.to_owned(), value.to_owned());
            context.env.options = settings.options()?;
            match settings::caution(key) {
                Some(caution) => context.trace.note(caution),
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
