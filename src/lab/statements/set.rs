//! SET and RESET.

use arrow::array::RecordBatch;
use serde_json::json;

use crate::{
    Result,
    lab::{rows, settings, work::Work},
};

impl Work {
    pub(super) fn set(&mut self, key: Option<&str>, value: Option<&str>) -> Result<RecordBatch> {
        let settings = &mut self.lab.settings;
        let shown = match (key, value) {
            (None, _) => settings.0.iter().map(|pair| json!(pair)).collect(),
            (Some(key), None) => {
                vec![json!([key, settings.in_force().remove(key).flatten().unwrap_or("<undefined>".to_owned())])]
            }
            (Some(key), Some(value)) => {
                settings.0.insert(key.to_owned(), value.to_owned());
                self.lab.env.options = settings.options()?;
                match settings::caution(key) {
                    Some(caution) => self.trace.note(caution),
                    None => self.summarize("The setting holds for this session, on every table."),
                }
                vec![json!([key, value])]
            }
        };
        rows::texts(&["key", "value"], shown)
    }

    pub(super) fn reset(&mut self, key: Option<&str>) -> Result<()> {
        match key {
            Some(key) => drop(self.lab.settings.0.remove(key)),
            None => self.lab.settings.0.clear(),
        }
        self.lab.env.options = self.lab.settings.options()?;
        Ok(())
    }
}
