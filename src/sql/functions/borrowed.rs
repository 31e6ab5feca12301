//! Functions that DataFusion already has with Spark's meaning.

use std::sync::{Arc, LazyLock};

use arrow::{
    array::Array as _,
    datatypes::{DataType, Field},
};
use datafusion_common::config::ConfigOptions;
use datafusion_expr::{ColumnarValue, ReturnFieldArgs, ScalarFunctionArgs, ScalarUDF};
use datafusion_functions::crypto;
use datafusion_spark::function::{hash, string, url};

use super::definition::{Call, Function, Kind::*, custom};
use crate::{
    Error, Result,
    sql::{
        limits,
        run::Kernel,
        typed::Typed,
        values::{Value, size},
    },
};

pub const FUNCTIONS: &[Function] = &[
    custom("md5", &[Binary], |call| borrow(call, crypto::md5(), DataType::Utf8)),
    custom("sha, sha1", &[Binary], |call| borrow(call, hash::sha1(), DataType::Utf8)),
    custom("sha2", &[Binary, Int], |call| borrow(call, hash::sha2(), DataType::Utf8)),
    custom("crc32", &[Binary], |call| borrow(call, hash::crc32(), DataType::Int64)),
    custom("xxhash64", &[Any], |call| borrow(call, hash::xxhash64(), DataType::Int64)).repeating(),
    custom("soundex", &[Text], |call| borrow(call, string::soundex(), DataType::Utf8)),
    custom("luhn_check", &[Text], |call| borrow(call, string::luhn_check(), DataType::Boolean)),
    custom("format_string, printf", &[Text, Any], |call| borrow(call, string::format_string(), DataType::Utf8))
        .optional(1)
        .repeating(),
    custom("url_encode", &[Text], |call| borrow(call, url::url_encode(), DataType::Utf8)),
    custom("url_decode", &[Text], |call| borrow(call, url::url_decode(), DataType::Utf8)),
    custom("parse_url", &[Text, Text, Text], |call| borrow(call, url::parse_url(), DataType::Utf8)).optional(1),
];

static OPTIONS: LazyLock<Arc<ConfigOptions>> = LazyLock::new(Arc::default);

fn borrow(call: Call, function: Arc<ScalarUDF>, returns: DataType) -> Result<Typed> {
    let name = call.name.clone();
    let kernel = Kernel::new(&call.name, &returns.clone(), move |arguments, rows| {
        let (mut values, mut held) = (Vec::new(), rows.context.budget.hold(0)?);
        for argument in arguments {
            values.push(match argument.as_literal() {
                Some(constant) => {
                    // DataFusion may copy it for each row.
                    held.add_to_step(constant.size().saturating_mul(rows.count()))?;
                    ColumnarValue::Scalar(constant.clone())
                }
                None => ColumnarValue::Array(held.part_of_step(rows.column(argument)?)?),
            });
        }
        if function.name() == "format_string" {
            check_formats(&values, rows.count())?;
        }
        let arg_fields: Vec<_> = values.iter().map(|value| Arc::new(Field::new("", value.data_type(), true))).collect();
        let scalar_arguments: Vec<_> = arguments.iter().map(|argument| argument.as_literal()).collect();
        let field = function
            .return_field_from_args(ReturnFieldArgs { arg_fields: &arg_fields, scalar_arguments: &scalar_arguments });
        let result = field.and_then(|return_field| {
            let (number_rows, config_options) = (rows.count(), OPTIONS.clone());
            function.invoke_with_args(ScalarFunctionArgs {
                args: values,
                arg_fields,
                number_rows,
                return_field,
                config_options,
            })
        });
        let result = result.map_err(|_| refusal(&name))?;
        Ok(arrow::compute::cast(&result.into_array(rows.count())?, &returns)?)
    });
    Typed::apply(kernel, call.arguments)
}

/// A format may ask for any width, and may repeat an argument any number of times.
fn check_formats(arguments: &[ColumnarValue], rows: usize) -> Result<()> {
    let Some((formats, values)) = arguments.split_first() else { return Ok(()) };
    let unspread =
        |value: &ColumnarValue| value.to_array(if matches!(value, ColumnarValue::Scalar(_)) { 1 } else { rows });
    let mut widest = 0;
    for value in values {
        let array = unspread(value)?;
        widest = widest.max(size::of(&array).div_ceil(array.len().max(1)));
    }
    let mut longest = 0;
    for format in Value::read(&unspread(formats)?)? {
        let mut bytes = format.text().len();
        for directive in format.text().replace("%%", "").split('%').skip(1) {
            let sizes = directive.split(char::is_alphabetic).next().unwrap_or_default();
            let numbers =
                sizes.split(|character: char| !character.is_ascii_digit()).filter(|digits| !digits.is_empty());
            let width = numbers.map(|digits| digits.parse().unwrap_or(usize::MAX)).max().unwrap_or(0);
            limits::check(width, limits::FORMAT_WIDTH, "characters as a width or a precision in a format")?;
            bytes = bytes.saturating_add(width + widest);
        }
        longest = longest.max(bytes);
    }
    limits::check_step_bytes(longest.saturating_mul(rows))
}

fn refusal(function: &str) -> Error {
    let class = match function {
        "url_decode" => "CANNOT_DECODE_URL",
        "parse_url" => "INVALID_URL",
        _ => "LAB_INVALID_ARGUMENT",
    };
    Error::new(class, format!("{function} was given a value that it cannot read."))
}
