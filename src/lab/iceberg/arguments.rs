//! A procedure's arguments, matched to its parameters by position and then by name.

use arrow::{
    array::{Array, ArrayRef, AsArray},
    datatypes::{DataType, Int64Type, TimestampMicrosecondType},
};
use chrono::NaiveDateTime;

use crate::{
    Error, Result,
    columnar::types,
    sql::{self, Session, statement::Call},
    time::Millis,
    words,
};

/// Those that were given, and are neither NULL nor DEFAULT.
pub struct Arguments(Vec<(&'static str, ArrayRef)>);

impl Arguments {
    /// The first `required` of the parameters must be given.
    pub fn bind(session: &Session, call: &Call, parameters: &[&'static str], required: usize) -> Result<Self> {
        let procedure = call.procedure.parts.join(".");
        let help = format!("The parameters of {procedure} are {}.", words::list(parameters, parameters.len()));
        let (mut seen, mut given) = (Vec::new(), Vec::new());
        for (at, argument) in call.arguments.iter().enumerate() {
            let fault = |class: &str, message: String| Error::new(class, message).help(&help).at(argument.value.span);
            let parameter = match &argument.name {
                Some(name) => parameters.iter().find(|known| known.eq_ignore_ascii_case(name)).ok_or_else(|| {
                    fault("UNRECOGNIZED_PARAMETER_NAME", format!("There is no parameter named {name}."))
                })?,
                None if call.arguments[..at].iter().any(|earlier| earlier.name.is_some()) => {
                    let message = "After a named argument, the rest need names too.".to_owned();
                    return Err(fault("UNEXPECTED_POSITIONAL_ARGUMENT", message));
                }
                None => parameters.get(at).ok_or_else(|| {
                    fault("WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "There are too many arguments.".to_owned())
                })?,
            };
            if seen.contains(&parameter) {
                return Err(fault("DUPLICATE_ROUTINE_PARAMETER_ASSIGNMENT", format!("{parameter} is given twice.")));
            }
            seen.push(parameter);
            if !sql::is_default_keyword(&argument.value) {
                let value = session.constant(&argument.value)?;
                given.extend((value.logical_null_count() == 0).then_some((*parameter, value)));
            }
        }
        let arguments = Self(given);
        match parameters.iter().take(required).find(|parameter| !arguments.has(parameter)) {
            Some(missing) => {
                Err(Error::new("REQUIRED_PARAMETER_NOT_FOUND", format!("{procedure} needs {missing}.")).help(help))
            }
            None => Ok(arguments),
        }
    }

    pub fn has(&self, parameter: &str) -> bool {
        self.0.iter().any(|(name, _)| *name == parameter)
    }

    /// The argument as `wanted`, if it is text or of a type that `fits`.
    fn cast(&self, parameter: &str, wanted: &DataType, fits: fn(&DataType) -> bool) -> Result<Option<ArrayRef>> {
        let Some((_, value)) = self.0.iter().find(|(name, _)| *name == parameter) else { return Ok(None) };
        let is_fit = fits(value.data_type()) || *value.data_type() == DataType::Utf8;
        let cast = sql::cast(value, wanted).ok().filter(|cast| is_fit && cast.logical_null_count() == 0);
        cast.map(Some).ok_or_else(|| {
            let given = crate::lab::rows::to_json(value, 0);
            Error::new("LAB_INVALID_ARGUMENT", format!("{parameter} takes a {}, not {given}.", sql::type_name(wanted)))
        })
    }

    pub fn text(&self, parameter: &str) -> Result<Option<String>> {
        Ok(self.cast(parameter, &DataType::Utf8, |_| false)?.map(|value| value.as_string::<i32>().value(0).to_owned()))
    }

    pub fn flag(&self, parameter: &str) -> Result<Option<bool>> {
        let value = self.cast(parameter, &DataType::Boolean, |given| *given == DataType::Boolean)?;
        Ok(value.map(|value| value.as_boolean().value(0)))
    }

    pub fn number(&self, parameter: &str) -> Result<Option<i64>> {
        let value = self.cast(parameter, &DataType::Int64, DataType::is_integer)?;
        Ok(value.map(|value| value.as_primitive::<Int64Type>().value(0)))
    }

    pub fn numbers(&self, parameter: &str) -> Result<Vec<i64>> {
        let list = self.cast(parameter, &types::array(DataType::Int64), DataType::is_nested)?;
        let items = list.map(|list| list.as_list::<i32>().value(0));
        Ok(items.iter().flat_map(|items| items.as_primitive::<Int64Type>().iter().flatten()).collect())
    }

    pub fn instant(&self, parameter: &str) -> Result<Option<Millis>> {
        let value = self.cast(parameter, &types::timestamp(), DataType::is_temporal)?;
        Ok(value.map(|value| value.as_primitive::<TimestampMicrosecondType>().value(0).div_euclid(1000)))
    }

    /// Db2 also writes a time as `2024-07-16-05.39.49`.
    pub fn db2_instant(&self, parameter: &str) -> Result<Option<Millis>> {
        let text = self.text(parameter).ok().flatten().unwrap_or_default();
        match NaiveDateTime::parse_from_str(text.trim(), "%Y-%m-%d-%H.%M.%S%.f") {
            Ok(time) => Ok(Some(time.and_utc().timestamp_millis())),
            Err(_) => self.instant(parameter).map_err(|error| error.help("Db2 writes one as '2024-07-16-05.39.49'.")),
        }
    }
}
