//! Arithmetic on numbers, dates and intervals. Overflow and division by zero are errors, as in Spark's ANSI mode.

use Operation::*;
use arrow::datatypes::{DataType, i256};

use super::{
    call,
    conditions::different_types,
    definition::{Call, Function, Kind::*, by_row, custom},
    mismatch,
};
use crate::{
    Error, Result,
    columnar::types::{timestamp, timestamp_ntz},
    sql::{
        run::Row,
        typed::Typed,
        values::{
            Value, calendar, cast,
            number::{self, Exact, Rounding},
            types::{self, DAY_TIME, DAYS, Strings, YEAR_MONTH, is_datetime, is_interval, sql_name},
        },
    },
};

#[derive(Clone, Copy, PartialEq)]
enum Operation {
    Add,
    Subtract,
    Multiply,
    Divide,
    WholeDivide,
    Remainder,
    PositiveRemainder,
}

pub const FUNCTIONS: &[Function] = &[
    custom("+, try_add", &[Any, Any], |call| operate(call, Add)).shown(""),
    custom("-, try_subtract", &[Any, Any], |call| operate(call, Subtract)).shown(""),
    custom("*, try_multiply", &[Any, Any], |call| operate(call, Multiply)).shown(""),
    custom("/, try_divide", &[Any, Any], |call| operate(call, Divide)).shown(""),
    custom("%, mod, try_mod", &[Any, Any], |call| operate(call, Remainder)).shown(""),
    custom("div", &[Any, Any], |call| operate(call, WholeDivide)).shown("({0} div {1})"),
    custom("pmod", &[Any, Any], |call| operate(call, PositiveRemainder)),
    custom("unary -", &[Any], |call| signed(call, negate)).shown("(- {0})"),
    custom("negative", &[Any], |call| signed(call, negate)),
    custom("positive", &[Any], |call| signed(call, |row| Ok(row.value(0).into()))).shown("(+ {0})"),
    custom("abs", &[Any], |call| {
        signed(call, |row| {
            if row.value(0).exact() < 0 || row.float(0).is_sign_negative() {
                negate(row)
            } else {
                Ok(row.value(0).into())
            }
        })
    }),
    custom("&", &[Integer, Integer], |call| bitwise(call, |row| Ok((row.int(0) & row.int(1)).into())))
        .shown("({0} & {1})"),
    custom("|", &[Integer, Integer], |call| bitwise(call, |row| Ok((row.int(0) | row.int(1)).into())))
        .shown("({0} | {1})"),
    custom("^", &[Integer, Integer], |call| bitwise(call, |row| Ok((row.int(0) ^ row.int(1)).into())))
        .shown("({0} ^ {1})"),
    by_row("~", &[Integer], Any, |row| Ok((!row.int(0)).into())).shown("~{0}"),
    custom("<<, >>, >>>", &[Integer, Int], shift).shown("({0} {f} {1})"),
    custom("shiftleft, shiftright, shiftrightunsigned", &[Integer, Int], shift),
    custom("bit_get, getbit", &[Integer, Int], |call| {
        call.by_row(DataType::Int8, |row| {
            let bits = 8 * row.data_type(0).primitive_width().unwrap_or(8) as i64;
            let bit = (0..bits).contains(&row.int(1)).then(|| (row.int(0) >> row.int(1) & 1).into());
            let message = || format!("This number has bits 0 to {}, and no bit {}.", bits - 1, row.int(1));
            bit.ok_or_else(|| Error::new("INVALID_PARAMETER_VALUE.BIT_POSITION_RANGE", message()))
        })
    }),
    by_row("bit_count", &[Integer], Int, |row| Ok(row.int(0).count_ones().into())),
];

pub fn overflow(data_type: &DataType) -> Error {
    let class = match data_type {
        DataType::Int8 | DataType::Int16 => "BINARY_ARITHMETIC_OVERFLOW",
        _ if is_interval(data_type) => "INTERVAL_ARITHMETIC_OVERFLOW.WITHOUT_SUGGESTION",
        _ => "ARITHMETIC_OVERFLOW",
    };
    Error::new(class, format!("The result is out of the range of {}.", sql_name(data_type)))
        .help("Cast to a wider type first.")
}

pub fn integer(number: i128, data_type: &DataType) -> Result<Value> {
    number::fit_integer(number, data_type).map(Value::Int).ok_or_else(|| overflow(data_type))
}

fn signed(mut call: Call, body: fn(&Row) -> Result<Value>) -> Result<Typed> {
    if !is_interval(call.data_type(0)) {
        call.coerce(0, Number)?;
    }
    let returns = call.data_type(0).clone();
    call.by_row(returns, body)
}

fn negate(row: &Row) -> Result<Value> {
    match row.value(0) {
        Value::Float(float) => Ok((-float).into()),
        Value::Decimal(digits) => Ok(Value::Decimal(-digits)),
        other => integer(-other.exact(), row.returns),
    }
}

fn bitwise(mut call: Call, body: fn(&Row) -> Result<Value>) -> Result<Typed> {
    let returns = call.unify()?;
    call.by_row(returns, body)
}

fn shift(call: Call) -> Result<Typed> {
    let (returns, bits) =
        if *call.data_type(0) == DataType::Int64 { (DataType::Int64, 64) } else { (DataType::Int32, 32) };
    let name = call.name.clone();
    call.by_row(returns, move |row| {
        let (value, distance) = (row.int(0), row.int(1).rem_euclid(bits));
        Ok(Value::Int(match name.as_str() {
            "<<" | "shiftleft" => value << distance,
            ">>" | "shiftright" => value >> distance,
            _ => ((value as u64 & u64::MAX >> (64 - bits)) >> distance) as i64,
        }))
    })
}

fn operate(call: Call, operation: Operation) -> Result<Typed> {
    let [left, right] = [0, 1].map(|side| call.arguments.get(side).map_or("", |side| &side.name));
    let is_operator = !call.name.starts_with(char::is_alphabetic);
    let name =
        if is_operator { format!("({left} {} {right})", call.name) } else { format!("{}({left}, {right})", call.name) };
    let is_about_time = call.arguments.iter().any(|side| is_datetime(&side.data_type) || is_interval(&side.data_type));
    let value = if is_about_time { on_times(call, operation) } else { on_numbers(call, operation) }?;
    Ok(if is_operator && !value.name.is_empty() { value } else { value.named(name) })
}

fn on_numbers(mut call: Call, operation: Operation) -> Result<Typed> {
    let common = types::common(call.data_type(0), call.data_type(1), Strings::Convert)
        .ok_or_else(|| different_types(&call.name, call.data_type(0), call.data_type(1)))?;
    let common = match common {
        DataType::Decimal128(..) => return on_decimals(call, operation),
        _ if operation == WholeDivide && (common.is_integer() || common.is_null()) => DataType::Int64,
        _ if common.is_null() || (operation == Divide && common.is_numeric()) => DataType::Float64,
        _ if common.is_numeric() && operation != WholeDivide => common,
        _ => {
            let kind =
                if call.data_type(0) == call.data_type(1) { "BINARY_OP_WRONG_TYPE" } else { "BINARY_OP_DIFF_TYPES" };
            return Err(mismatch(kind, format!("{} does not work on {}.", call.name, sql_name(&common))));
        }
    };
    (0..2).try_for_each(|side| call.cast(side, &common))?;
    let is_float = common.is_floating();
    call.by_row(common, move |row| if is_float { on_floats(row, operation) } else { on_integers(row, operation) })
}

fn check_divisor(is_zero: bool, operation: Operation) -> Result<()> {
    if !is_zero || matches!(operation, Add | Subtract | Multiply) {
        return Ok(());
    }
    Err(Error::new("DIVIDE_BY_ZERO", "A number was divided by zero.").help("try_divide gives NULL there instead."))
}

fn on_integers(row: &Row, operation: Operation) -> Result<Value> {
    let (left, right) = (row.value(0).exact(), row.value(1).exact());
    check_divisor(right == 0, operation)?;
    let result = match operation {
        Add => left + right,
        Subtract => left - right,
        Multiply => left * right,
        Divide | WholeDivide => left / right,
        PositiveRemainder if left % right < 0 => (left % right + right) % right,
        Remainder | PositiveRemainder => left % right,
    };
    integer(result, row.returns)
}

fn on_floats(row: &Row, operation: Operation) -> Result<Value> {
    let (left, right) = (row.float(0), row.float(1));
    check_divisor(right == 0.0, operation)?;
    Ok(Value::Float(match operation {
        Add => left + right,
        Subtract => left - right,
        Multiply => left * right,
        Divide | WholeDivide => left / right,
        PositiveRemainder if left % right < 0.0 => (left % right + right) % right,
        Remainder | PositiveRemainder => left % right,
    }))
}

fn on_decimals(call: Call, operation: Operation) -> Result<Typed> {
    // An integer constant counts only the digits that it has.
    let digits = |side: usize| -> Result<_> {
        let (value, other) = (call.argument(side)?, call.data_type(1 - side));
        Ok(match value.is_constant().then(|| value.value()).transpose()?.flatten() {
            Some(Value::Int(int)) if value.name == int.to_string() => {
                (int.unsigned_abs().checked_ilog10().unwrap_or(0) as i32 + 1, 0)
            }
            _ => types::digits(&value.data_type).or(types::digits(other)).unwrap_or((1, 0)),
        })
    };
    let ((left, left_scale), (right, right_scale)) = (digits(0)?, digits(1)?);
    let (left_whole, right_whole, scale) = (left - left_scale, right - right_scale, left_scale.max(right_scale));
    let (whole, scale) = match operation {
        Add | Subtract => (left_whole.max(right_whole) + 1, scale),
        Multiply => (left_whole + right_whole + 1, left_scale + right_scale),
        Divide | WholeDivide => (left_whole + right_scale, 6.max(left_scale + right + 1)),
        Remainder | PositiveRemainder => (left_whole.min(right_whole), scale),
    };
    // Past 38 digits, the fraction gives way, but keeps at least 6.
    let scale = scale.min((38 - whole).max(6));
    let returns = if operation == WholeDivide { DataType::Int64 } else { types::decimal(whole + scale, scale) };
    call.by_row(returns, move |row| {
        let [left, right] = [0, 1].map(|side| Exact::new(row.value(side).exact(), types::scale(row.data_type(side))));
        check_divisor(right.digits == i256::ZERO, operation)?;
        let result = calculate(left, right, operation, types::scale(row.returns));
        let result = result.ok_or_else(|| number::out_of_range("The result", row.returns))?;
        match operation {
            WholeDivide => integer(result.digits.to_i128().unwrap_or(i128::MAX), row.returns),
            _ => result.fit(row.returns).map(Value::Decimal),
        }
    })
}

fn calculate(left: Exact, right: Exact, operation: Operation, result_scale: i32) -> Option<Exact> {
    let scale = left.scale.max(right.scale);
    let at = |number: Exact, scale| Some(number.rescale(scale, Rounding::HalfUp)?.digits);
    let (a, b) = (at(left, scale)?, at(right, scale)?);
    let (digits, scale) = match operation {
        Add => (a.checked_add(b)?, scale),
        Subtract => (a.checked_sub(b)?, scale),
        Multiply => (left.digits.checked_mul(right.digits)?, left.scale + right.scale),
        Divide => return quotient(left, right, result_scale),
        WholeDivide => (a.checked_div(b)?, 0),
        PositiveRemainder if a.checked_rem(b)?.is_negative() => {
            (a.checked_rem(b)?.checked_add(b)?.checked_rem(b)?, scale)
        }
        Remainder | PositiveRemainder => (a.checked_rem(b)?, scale),
    };
    Some(Exact { digits, scale })
}

pub fn quotient(dividend: Exact, divisor: Exact, scale: i32) -> Option<Exact> {
    let common = dividend.scale.max(scale + divisor.scale);
    let (dividend, divisor) =
        (dividend.rescale(common, Rounding::HalfUp)?, divisor.rescale(common - scale, Rounding::HalfUp)?);
    Some(Exact { digits: number::divide(dividend.digits, divisor.digits, Rounding::HalfUp)?, scale })
}

fn on_times(mut sum: Call, operation: Operation) -> Result<Typed> {
    use DataType::{Date32, Utf8};
    let rank =
        |data_type: &DataType| [is_datetime(data_type), *data_type == Utf8 && operation == Add, is_interval(data_type)];
    if matches!(operation, Add | Multiply) && rank(sum.data_type(0)) < rank(sum.data_type(1)) {
        sum.arguments.reverse();
    }
    let (left, right) = (sum.data_type(0).clone(), sum.data_type(1).clone());
    let (is_sum, is_scaling) = (matches!(operation, Add | Subtract), matches!(operation, Multiply | Divide));
    match (&left, &right) {
        (Date32, _) if is_sum && (right.is_numeric() || right.is_null() || (right == Date32 && operation == Add)) => {
            call(if operation == Add { "date_add" } else { "date_sub" }, sum.arguments)
        }
        _ if is_sum && is_interval(&right) && (is_datetime(&left) || left == Utf8) => shift_time(sum, operation),
        _ if is_scaling && is_interval(&left) && !is_interval(&right) => {
            sum.coerce(1, Double)?;
            sum.by_row(if left == YEAR_MONTH { YEAR_MONTH } else { DAY_TIME }, move |row| {
                check_divisor(row.float(1) == 0.0, operation)
                    .map_err(|error| Error { class: "INTERVAL_DIVIDED_BY_ZERO".to_owned(), ..error })?;
                integer(on_floats(row, operation)?.float().round() as i128, row.returns)
            })
        }
        _ => {
            let common = types::common(&left, &right, Strings::Convert).ok_or_else(|| {
                different_types(&sum.name, &left, &right).help("To move a time, say the unit, as in INTERVAL 1 DAY.")
            })?;
            let (operands, returns) = match (operation, &common) {
                // As in Spark, this is the difference between what the clocks show.
                (Subtract, Date32) => (timestamp_ntz(), DAYS),
                (Subtract, DataType::Timestamp(..)) => {
                    (0..2).try_for_each(|side| sum.cast(side, &common))?;
                    (timestamp_ntz(), DAY_TIME)
                }
                (Add | Subtract, _) if is_interval(&common) => (common.clone(), common),
                (WholeDivide, _) if is_interval(&common) => (common, DataType::Int64),
                _ => {
                    return Err(mismatch(
                        "BINARY_OP_WRONG_TYPE",
                        format!("{} does not work on {}.", sum.name, sql_name(&common)),
                    ));
                }
            };
            (0..2).try_for_each(|side| sum.cast(side, &operands))?;
            sum.by_row(returns, move |row| on_integers(row, operation))
        }
    }
}

/// A date, a timestamp or a string, moved by an interval.
fn shift_time(mut sum: Call, operation: Operation) -> Result<Typed> {
    let (start, interval) = (sum.argument(0)?, sum.argument(1)?);
    let (sign, symbol) = if operation == Add { (1, "+") } else { (-1, "-") };
    let name = match (&start.data_type, &interval.data_type) {
        (DataType::Date32, &DAYS) if sign < 0 => {
            format!("date_add({}, (- extractansiintervaldays({})))", start.name, interval.name)
        }
        (DataType::Date32, &DAYS) => format!("date_add({}, extractansiintervaldays({}))", start.name, interval.name),
        _ => format!("{} {symbol} {}", start.name, interval.name),
    };
    let returns = if start.data_type == DataType::Date32 && interval.data_type == DAY_TIME {
        timestamp()
    } else {
        start.data_type
    };
    sum.cast(0, &if returns == timestamp() || returns == DataType::Utf8 { timestamp() } else { timestamp_ntz() })?;
    let moved = sum.by_row(returns, move |row| {
        let shift = if *row.data_type(1) == YEAR_MONTH { calendar::shift_months } else { calendar::shift_micros };
        let end = shift(row.int(0), row.int(1).saturating_mul(sign), &calendar::zone_of(row.data_type(0)))?;
        cast::convert(&end.into(), row.data_type(0), row.returns)
    });
    Ok(moved?.named(name))
}
