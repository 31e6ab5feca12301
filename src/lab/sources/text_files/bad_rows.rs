//! What `spark.read` does with a row that does not fit its columns: the option `mode`.

use std::sync::Arc;

use arrow::{
    array::{ArrayRef, BooleanArray, StringArray},
    compute::filter,
    datatypes::Fields,
};

use super::options::Options;
use crate::{Error, Result, lab::state::SharedTrace, words::count};

/// All the files' rows, end to end.
#[derive(Default)]
pub struct Parsed {
    pub columns: Vec<(String, ArrayRef)>,
    /// How many of the rows came from each file.
    pub counts: Vec<usize>,
    pub bad_rows: Vec<BadRow>,
}

pub struct BadRow {
    pub row: usize,
    pub text: String,
    /// Where it is and what is wrong, as in `line 3 of /a.csv has 4 values`.
    pub fault: String,
}

fn corrupt_column(options: &Options) -> &str {
    options.get("columnNameOfCorruptRecord").unwrap_or("_corrupt_record")
}

/// The caller's columns, but for the one that is to hold bad rows.
pub fn data_fields(options: &Options) -> Result<Option<Fields>> {
    let is_data = |name: &str| options.is_sql || name != corrupt_column(options);
    Ok(options.schema()?.map(|fields| fields.iter().filter(|field| is_data(field.name())).cloned().collect()))
}

impl Parsed {
    /// Gives the error that reading the rows is to raise, in the mode FAILFAST.
    pub fn apply_mode(&mut self, options: &Options, trace: &SharedTrace) -> Result<Option<Error>> {
        let (name, rows) = (corrupt_column(options), self.counts.iter().sum());
        let place = match options.schema()? {
            _ if options.is_sql => None,
            Some(fields) => fields.iter().position(|field| field.name() == name),
            None if options.format == "json" && !self.bad_rows.is_empty() => {
                Some(self.columns.partition_point(|(other, _)| other.as_str() < name))
            }
            None => None,
        };
        let mode = options.get("mode").unwrap_or_default().to_uppercase();
        let mut texts = vec![None; rows];
        self.bad_rows.iter().for_each(|bad| texts[bad.row] = Some(bad.text.as_str()));
        if let Some(place) = place.filter(|_| options.get("schema").is_some() || mode != "DROPMALFORMED") {
            self.columns.insert(place, (name.to_owned(), Arc::new(StringArray::from(texts.clone()))));
        }
        let Some(BadRow { fault, .. }) = self.bad_rows.first() else { return Ok(None) };
        let bad = count(self.bad_rows.len(), "bad row");
        match mode.as_str() {
            "FAILFAST" => {
                let message = format!("[MALFORMED_RECORD_IN_PARSING] The mode is FAILFAST, and {fault}.");
                return Ok(Some(Error::new("FAILED_READ_FILE.NO_HINT", message)));
            }
            "DROPMALFORMED" => {
                trace.note(format!("The mode DROPMALFORMED left out {bad}, as Spark does in silence: {fault}."));
                let kept: BooleanArray = texts.iter().map(|text| Some(text.is_none())).collect();
                for (_, values) in &mut self.columns {
                    *values = filter(values, &kept)?;
                }
                let mut texts = texts.iter();
                self.counts
                    .iter_mut()
                    .for_each(|it| *it = texts.by_ref().take(*it).filter(|text| text.is_none()).count());
            }
            _ if place.is_some() => trace.note(format!("{name} holds {bad}: {fault}.")),
            _ => trace.note(format!(
                "This read met {bad}: {fault}. As in Spark, a value that is missing or does not fit is NULL, and one \
                 too many is lost. To stop at such a row, use {}",
                options.advice(&[("mode", "FAILFAST")])
            )),
        }
        Ok(None)
    }
}
