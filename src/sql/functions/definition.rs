//! How a function is declared, and how its arguments are brought to the types that it takes.

use arrow::datatypes::DataType;
use datafusion_common::ScalarValue;

use super::{check_count, mismatch, names, nullability};
use crate::{
    Error, Result,
    columnar::types::{array, timestamp},
    sql::{
        limits,
        run::{Kernel, Row},
        typed::Typed,
        values::{
            Value, size,
            types::{self, Strings, sql_name},
        },
    },
};

/// What a parameter takes, or a function gives.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// As a result, the type of the first argument.
    Any,
    Bool,
    Int,
    Long,
    Double,
    /// Any type of number, kept as it is.
    Number,
    /// Any type of integer, kept as it is.
    Integer,
    Text,
    Binary,
    /// A string or a binary, kept as it is.
    Bytes,
    Date,
    /// A timestamp, with or without a zone.
    Time,
    Texts,
    Array,
    Map,
}

impl Kind {
    /// The type that a value of type `from` takes on as this kind, if Spark converts it unasked.
    fn adopt(self, from: &DataType) -> Option<DataType> {
        use DataType::{Null, Utf8};
        let is_atom = !from.is_nested();
        let (is_kept, converts, to) = match self {
            Self::Any => (true, false, Null),
            Self::Bool => (false, false, DataType::Boolean),
            Self::Int => (false, from.is_numeric(), DataType::Int32),
            Self::Long => (false, from.is_numeric(), DataType::Int64),
            Self::Double => (false, from.is_numeric(), DataType::Float64),
            Self::Number => (from.is_numeric(), false, DataType::Float64),
            Self::Integer => (from.is_integer(), false, DataType::Int32),
            Self::Text => (false, is_atom, Utf8),
            Self::Binary => (false, false, DataType::Binary),
            Self::Bytes => (*from == DataType::Binary, is_atom, Utf8),
            Self::Date => (false, types::is_datetime(from), DataType::Date32),
            Self::Time => (matches!(from, DataType::Timestamp(..)), types::is_datetime(from), timestamp()),
            Self::Texts => (false, types::element_type(from).is_some_and(|element| !element.is_nested()), array(Utf8)),
            Self::Array => (types::element_type(from).is_some(), false, array(Null)),
            Self::Map => (types::entry_types(from).is_some(), false, crate::columnar::types::map(Utf8, Null)),
        };
        let is_readable = *from == Null || (*from == Utf8 && !to.is_nested());
        if is_kept { Some(from.clone()) } else { (converts || is_readable || *from == to).then_some(to) }
    }

    fn describe(self) -> String {
        match self {
            Self::Number => "a number".to_owned(),
            Self::Array => "an ARRAY".to_owned(),
            Self::Map => "a MAP".to_owned(),
            _ => sql_name(&self.adopt(&DataType::Null).unwrap_or(DataType::Null)),
        }
    }
}

#[derive(Clone, Copy)]
enum Body {
    ByRow(Kind, fn(&Row) -> Result<Value>),
    Custom(fn(Call) -> Result<Typed>),
}

#[derive(Clone, Copy)]
pub struct Function {
    /// Parted by commas.
    names: &'static str,
    parameters: &'static [Kind],
    optional: usize,
    repeats: bool,
    defaults: &'static [&'static str],
    /// Spark's name for a call. `{f}` is the function, `{0}` an argument and `{*}` all of them.
    shown: &'static str,
    sees_nulls: bool,
    body: Body,
}

/// A function that works a row at a time, and gives null for a null argument.
pub const fn by_row(
    names: &'static str,
    parameters: &'static [Kind],
    returns: Kind,
    body: fn(&Row) -> Result<Value>,
) -> Function {
    Function::new(names, parameters, Body::ByRow(returns, body))
}

/// A function that looks at its arguments' types to decide what to do. It may name its result itself.
pub const fn custom(names: &'static str, parameters: &'static [Kind], body: fn(Call) -> Result<Typed>) -> Function {
    Function::new(names, parameters, Body::Custom(body))
}

impl Function {
    const fn new(names: &'static str, parameters: &'static [Kind], body: Body) -> Self {
        Self {
            names,
            parameters,
            optional: 0,
            repeats: false,
            defaults: &[],
            shown: "{f}({*})",
            sees_nulls: false,
            body,
        }
    }

    /// The last `count` parameters may be left out.
    pub const fn optional(self, count: usize) -> Self {
        Self { optional: count, ..self }
    }

    /// Values for the last parameters, which Spark also prints in the call's name.
    pub const fn defaults(self, defaults: &'static [&'static str]) -> Self {
        Self { optional: defaults.len(), defaults, ..self }
    }

    /// The last parameter may be given many times.
    pub const fn repeating(self) -> Self {
        Self { repeats: true, ..self }
    }

    /// An empty template leaves the naming to a custom function.
    pub const fn shown(self, shown: &'static str) -> Self {
        Self { shown, ..self }
    }

    pub const fn sees_nulls(self) -> Self {
        Self { sees_nulls: true, ..self }
    }

    pub fn is_called(&self, name: &str) -> bool {
        self.names.split(", ").any(|own| own == name)
    }

    pub fn apply(&self, name: &str, mut arguments: Vec<Typed>) -> Result<Typed> {
        let most = if self.repeats { usize::MAX } else { self.parameters.len() };
        check_count(name, arguments.len(), self.parameters.len() - self.optional, most)?;
        let given = arguments.len();
        let given_defaults = (arguments.len() + self.defaults.len()).saturating_sub(self.parameters.len());
        arguments.extend(
            self.defaults
                .iter()
                .skip(given_defaults)
                .map(|text| Typed::scalar(ScalarValue::from(Some(*text).filter(|text| *text != "NULL"))).named(*text)),
        );

        let shown = self.name_of_call(name, &arguments);
        let kinds = self.parameters.iter().chain(self.parameters.last().into_iter().cycle());
        let arguments = arguments.into_iter().zip(kinds).map(|(argument, kind)| coerce(name, argument, *kind));
        let call =
            Call { name: name.to_owned(), arguments: arguments.collect::<Result<_>>()?, sees_nulls: self.sees_nulls };
        let nulls: Vec<_> = call.arguments.iter().take(given).map(|argument| argument.nulls.clone()).collect();
        let mut value = match self.body {
            Body::Custom(build) => build(call)?,
            Body::ByRow(kind, body) => {
                let returns = kind.adopt(if kind == Kind::Any { call.data_type(0) } else { &DataType::Null });
                call.by_row(returns.unwrap_or(DataType::Null), body)?
            }
        };
        value.bounded = None;
        value.nulls = nullability::of(name, &nulls).unwrap_or(value.nulls);
        Ok(if self.shown.is_empty() { value } else { value.named(shown) })
    }

    fn name_of_call(&self, name: &str, arguments: &[Typed]) -> String {
        let mut pieces = self.shown.split(['{', '}']);
        let mut shown = String::new();
        while let Some(text) = pieces.next() {
            shown += text;
            match pieces.next().unwrap_or_default() {
                "f" => shown += name,
                "F" => shown += &name.to_uppercase(),
                "*" => shown += &names(arguments),
                index => shown.extend(
                    index.parse().ok().and_then(|index: usize| arguments.get(index)).map(|found| found.name.as_str()),
                ),
            }
        }
        shown
    }
}

pub fn coerce(function: &str, argument: Typed, kind: Kind) -> Result<Typed> {
    match kind.adopt(&argument.data_type) {
        Some(to) => argument.cast(&to),
        None => Err(wrong_type(function, &kind.describe(), &argument)),
    }
}

pub fn wrong_type(function: &str, wanted: &str, found: &Typed) -> Error {
    let message = format!("{function} needs {wanted} here, but `{}` is {}.", found.name, sql_name(&found.data_type));
    mismatch("UNEXPECTED_INPUT_TYPE", message)
}

/// Brings values to one type, and gives it.
pub fn unify<'a>(function: &str, values: impl IntoIterator<Item = &'a mut Typed>) -> Result<DataType> {
    let values: Vec<_> = values.into_iter().collect();
    let common = types::common_of(values.iter().map(|value| &value.data_type), Strings::Convert).ok_or_else(|| {
        let types: Vec<_> = values.iter().map(|value| sql_name(&value.data_type)).collect();
        mismatch(
            "DATA_DIFF_TYPES",
            format!("{function} needs values of one type, but has {}.", crate::words::list(&types, 6)),
        )
    })?;
    limits::check_plan_bytes(size::of_lone_values(values.len(), &common)?)?;
    for value in values.into_iter().filter(|value| value.data_type != common) {
        *value = value.clone().cast(&common)?;
    }
    Ok(common)
}

/// One use of a function.
pub struct Call {
    pub name: String,
    pub arguments: Vec<Typed>,
    sees_nulls: bool,
}

impl Call {
    pub fn data_type(&self, index: usize) -> &DataType {
        self.arguments.get(index).map_or(&DataType::Null, |argument| &argument.data_type)
    }

    pub fn argument(&self, index: usize) -> Result<Typed> {
        self.arguments.get(index).cloned().ok_or_else(|| Error::internal(format!("{} lost an argument", self.name)))
    }

    pub fn cast(&mut self, index: usize, to: &DataType) -> Result<()> {
        self.change(index, |_, argument| argument.cast(to))
    }

    pub fn coerce(&mut self, index: usize, kind: Kind) -> Result<()> {
        self.change(index, |name, argument| coerce(name, argument, kind))
    }

    fn change(&mut self, index: usize, change: impl FnOnce(&str, Typed) -> Result<Typed>) -> Result<()> {
        if let Some(argument) = self.arguments.get_mut(index) {
            *argument = change(&self.name, std::mem::replace(argument, Typed::scalar(0)))?;
        }
        Ok(())
    }

    pub fn unify(&mut self) -> Result<DataType> {
        unify(&self.name, &mut self.arguments)
    }

    pub fn constant(&self, index: usize) -> Result<Value> {
        let argument = self.argument(index)?;
        let message = || format!("{} needs a constant here, and `{}` is not one.", self.name, argument.name);
        argument.value()?.ok_or_else(|| mismatch("NON_FOLDABLE_INPUT", message()))
    }

    pub fn wrong_type(&self, index: usize, wanted: &str) -> Error {
        self.argument(index).map_or_else(|lost| lost, |argument| wrong_type(&self.name, wanted, &argument))
    }

    /// A function whose name starts with `try_` gives null where the plain one fails.
    pub fn by_row(
        self,
        returns: DataType,
        body: impl Fn(&Row) -> Result<Value> + Send + Sync + 'static,
    ) -> Result<Typed> {
        let tries = self.name.starts_with("try_");
        let kernel = Kernel::by_row(&self.name, &returns, self.sees_nulls, move |row| match body(row) {
            Err(error) if tries && !error.is_the_labs_own() => Ok(Value::Null),
            result => result,
        });
        Typed::apply(kernel, self.arguments)
    }
}
