//! Comparisons, logic and choices.

use std::collections::HashSet;

use arrow::{
    array::{Array, ArrayRef, AsArray},
    datatypes::DataType::{self, Boolean},
};
use datafusion_expr::{Expr, Operator, binary_expr};

use super::{
    call,
    definition::{Call, Function, Kind::*, custom, unify},
    mismatch, names,
};
use crate::{
    Error, Result,
    sql::{
        limits,
        run::{Kernel, Row, Rows, SEALED, scatter},
        syntax::tree::balance,
        typed::Typed,
        values::{
            Value, size,
            types::{self, Strings, sql_name},
        },
    },
};

/// The optimizer rebuilds a chain of `AND` or `OR` as a tree as deep as the chain is long. So the terms past these
/// are sealed inside a function, where it leaves them alone.
const LOOSE_TERMS: usize = 32;

pub const FUNCTIONS: &[Function] = &[
    custom("=, <, <=, >, >=, <=>", &[Any, Any], compare).shown("({0} {f} {1})"),
    custom("!=", &[Any, Any], compare).shown("(NOT ({0} = {1}))"),
    custom("equal_null", &[Any, Any], compare),
    custom("and, or", &[Any], logic).repeating().shown(""),
    custom("not", &[Bool], |call| test(call, Expr::Not)).shown("(NOT {0})"),
    custom("isnull", &[Any], |call| test(call, Expr::IsNull)).shown("({0} IS NULL)"),
    custom("isnotnull", &[Any], |call| test(call, Expr::IsNotNull)).shown("({0} IS NOT NULL)"),
    custom("in", &[Any, Any], among).repeating().sees_nulls().shown(""),
    custom("between", &[Any, Any, Any], between),
    custom("case when", &[Any, Any], case).repeating().shown(""),
    custom("case of", &[Any, Any, Any], case_of).repeating().shown(""),
    custom("if", &[Bool, Any, Any], case).shown("(IF({*}))"),
    custom("coalesce", &[Any], coalesce).repeating(),
    custom("nvl, ifnull", &[Any, Any], coalesce),
    custom("nvl2", &[Any, Any, Any], |choice| {
        call("if", vec![call("isnotnull", vec![choice.argument(0)?])?, choice.argument(1)?, choice.argument(2)?])
    }),
    custom("nullif", &[Any, Any], |pair| null_if(pair.argument(0)?, pair.argument(1)?)),
    custom("nullifzero", &[Any], |value| null_if(value.argument(0)?, Typed::scalar(0))),
    custom("zeroifnull", &[Any], |value| call("coalesce", vec![value.argument(0)?, Typed::scalar(0)])),
    custom("greatest", &[Any, Any], |call| extreme(call, |row| Ok(present(row).max().into()))).repeating().sees_nulls(),
    custom("least", &[Any, Any], |call| extreme(call, |row| Ok(present(row).min().into()))).repeating().sees_nulls(),
    custom("raise_error", &[Text], |call| call.by_row(DataType::Null, |row| Err(raised(row.text(0)))))
        .shown("{f}({0})"),
    custom("assert_true", &[Bool, Text], |call| {
        call.by_row(
            DataType::Null,
            |row| if row.value(0).is_true() { Ok(Value::Null) } else { Err(raised(row.text(1))) },
        )
    })
    .defaults(&["The condition is not true."])
    .sees_nulls(),
];

fn raised(message: &str) -> Error {
    Error::new("USER_RAISED_EXCEPTION", message)
}

fn test(call: Call, build: fn(Box<Expr>) -> Expr) -> Result<Typed> {
    Typed::combine(call.arguments, Boolean, |mut arguments| build(Box::new(arguments.pop().unwrap_or_default())))
}

fn binary(arguments: Vec<Typed>, operator: Operator) -> Result<Typed> {
    Typed::combine(arguments, Boolean, |sides| {
        balance(sides, |left, right| binary_expr(left, operator, right)).unwrap_or_default()
    })
}

pub fn different_types(operator: &str, left: &DataType, right: &DataType) -> Error {
    let (left, right) = (sql_name(left), sql_name(right));
    mismatch(
        "BINARY_OP_DIFF_TYPES",
        format!("The two sides of {operator} do not go together: they are {left} and {right}."),
    )
}

/// Brings the arguments to one type. Structs compare by position, whatever their fields are called.
fn comparable(call: &mut Call) -> Result<DataType> {
    super::padding::pad_alike(&mut call.arguments)?;
    let common =
        call.arguments.iter().map(|argument| &argument.data_type).try_fold(DataType::Null, |left, right| {
            let alike = || (left.is_nested() && left.equals_datatype(right)).then(|| left.clone());
            types::common(&left, right, Strings::Convert)
                .or_else(alike)
                .ok_or_else(|| different_types(&call.name, &left, right))
        })?;
    let common = if common.is_null() { Boolean } else { common };
    limits::check_plan_bytes(size::of_lone_values(call.arguments.len(), &common)?)?;
    (0..call.arguments.len()).try_for_each(|index| call.cast(index, &common))?;
    Ok(common)
}

fn compare(mut call: Call) -> Result<Typed> {
    let common = comparable(&mut call)?;
    check_order(&call.name, &common)?;
    let operator = match call.name.as_str() {
        "=" => Operator::Eq,
        "!=" => Operator::NotEq,
        "<" => Operator::Lt,
        "<=" => Operator::LtEq,
        ">" => Operator::Gt,
        ">=" => Operator::GtEq,
        _ => Operator::IsNotDistinctFrom,
    };
    binary(call.arguments, operator)
}

pub fn check_order(function: &str, data_type: &DataType) -> Result<()> {
    let message =
        || format!("{function} cannot compare values of {}: maps and variants have no order.", sql_name(data_type));
    if types::has_order(data_type) { Ok(()) } else { Err(mismatch("INVALID_ORDERING_TYPE", message())) }
}

fn logic(mut call: Call) -> Result<Typed> {
    let (word, operator) = if call.name == "and" { ("AND", Operator::And) } else { ("OR", Operator::Or) };
    if let Some(other) =
        call.arguments.iter().find(|term| !matches!(term.data_type, Boolean | DataType::Null | DataType::Utf8))
    {
        let is_alike = call.arguments.iter().all(|term| term.data_type == other.data_type);
        let message = format!("{word} joins conditions, but `{}` is {}.", other.name, sql_name(&other.data_type));
        return Err(mismatch(if is_alike { "BINARY_OP_WRONG_TYPE" } else { "BINARY_OP_DIFF_TYPES" }, message));
    }
    (0..call.arguments.len()).try_for_each(|term| call.cast(term, &Boolean))?;
    let name = chain_name(&call.arguments, word);
    let mut loose = 0;
    let (mut terms, rest): (Vec<_>, Vec<_>) = call.arguments.into_iter().partition(|term| {
        loose += count_terms(&term.expr);
        loose <= LOOSE_TERMS
    });
    if !rest.is_empty() {
        terms.push(Typed::apply(Kernel::identity(SEALED, &Boolean), vec![binary(rest, operator)?])?);
    }
    Ok(binary(terms, operator)?.named(name))
}

fn count_terms(condition: &Expr) -> usize {
    match condition {
        Expr::BinaryExpr(both) if both.op.is_logic_operator() => count_terms(&both.left) + count_terms(&both.right),
        _ => 1,
    }
}

/// Spark halves a chain of terms, and halves it again.
fn chain_name(terms: &[Typed], word: &str) -> String {
    match terms.split_at(terms.len().div_ceil(2)) {
        (only, []) => names(only),
        (left, right) => format!("({} {word} {})", chain_name(left, word), chain_name(right, word)),
    }
}

fn between(mut range: Call) -> Result<Typed> {
    // Two comparisons are what data skipping understands, but they would draw a random value twice.
    if range.argument(0)?.expr.is_volatile() {
        comparable(&mut range)?;
        return range.by_row(Boolean, |row| Ok((row.value(1)..=row.value(2)).contains(&row.value(0)).into()));
    }
    let side = |operator, bound| call(operator, vec![range.argument(0)?, range.argument(bound)?]);
    call("and", vec![side(">=", 1)?, side("<=", 2)?])
}

/// The unknown of three-valued logic: no item is equal, but a null might be.
pub fn membership(is_found: bool, has_null: bool) -> Value {
    (is_found || !has_null).then_some(is_found).into()
}

fn among(mut call: Call) -> Result<Typed> {
    let common = comparable(&mut call)
        .map_err(|error| Error { class: "DATATYPE_MISMATCH.DATA_DIFF_TYPES".to_owned(), ..error })?;
    check_order("IN", &common)?;
    let (value, items) = call.arguments.split_at(1);
    let name = format!("({} IN ({}))", names(value), names(items));
    if !items.iter().all(Typed::is_constant) {
        let value = call.by_row(Boolean, |row| {
            let is_found = !row.value(0).is_null() && row.values.iter().skip(1).any(|item| *item == row.value(0));
            Ok(membership(is_found, row.values.iter().any(|item| item.is_null())))
        });
        return Ok(value?.named(name));
    }
    let set = items.iter().map(|item| item.value().map(Option::unwrap_or_default)).collect::<Result<HashSet<_>>>()?;
    // The items stay as arguments, unread, for data skipping to see.
    let kernel = Kernel::new("in", &Boolean, move |arguments, rows| {
        let test = |value: &Value| {
            if value.is_null() { Value::Null } else { membership(set.contains(value), set.contains(&Value::Null)) }
        };
        Value::array(&Value::read(&rows.argument(arguments, 0)?)?.iter().map(test).collect::<Vec<_>>(), &Boolean)
    });
    Ok(Typed::apply(kernel, call.arguments)?.named(name))
}

/// `IN` with a subquery: whether a struct is among an array of them.
pub fn among_rows(wanted: Typed, offered: Typed, id: &str) -> Result<Typed> {
    fn has_null(row: &Value) -> bool {
        row.list().contains(&Value::Null)
    }
    fn might_equal(left: &Value, right: &Value) -> bool {
        left.list().iter().zip(right.list()).all(|(left, right)| left.is_null() || right.is_null() || left == right)
    }
    let Some(Value::List(rows)) = offered.is_constant().then(|| offered.value()).transpose()?.flatten() else {
        let kernel = Kernel::by_row("among rows", &Boolean, false, |row| {
            let (wanted, rows) = (row.value(0), row.list(1));
            Ok(membership(
                !has_null(wanted) && rows.contains(wanted),
                rows.iter().any(|other| might_equal(wanted, other)),
            ))
        });
        return Typed::apply(kernel, vec![wanted, offered]);
    };
    let (partial, whole): (HashSet<_>, HashSet<_>) = rows.into_iter().partition(has_null);
    wanted.map(id, &Boolean, move |row| {
        let wanted = row.value(0);
        let mut candidates = partial.iter().chain(whole.iter().take(if has_null(wanted) { usize::MAX } else { 0 }));
        Ok(membership(whole.contains(wanted), candidates.any(|other| might_equal(wanted, other))))
    })
}

/// Takes each condition followed by its result, and perhaps an `ELSE` last.
fn case(mut call: Call) -> Result<Typed> {
    let count = call.arguments.len();
    let is_condition = |position: usize| position.is_multiple_of(2) && position + 1 < count;
    let mut name = "CASE".to_owned();
    for position in 0..count {
        let word = if is_condition(position) {
            "WHEN"
        } else if position % 2 == 1 {
            "THEN"
        } else {
            "ELSE"
        };
        name.extend(call.arguments.get(position).map(|part| format!(" {word} {}", part.name)));
        if is_condition(position) {
            call.coerce(position, Bool)?;
        }
    }
    let results = call.arguments.iter_mut().enumerate().filter(|(position, _)| !is_condition(*position));
    let returns = unify("CASE", results.map(|(_, result)| result))?;
    let kernel = Kernel::new("case", &returns.clone(), move |arguments, rows| choose(arguments, rows, &returns));
    Ok(Typed::apply(kernel, call.arguments)?.named(name + " END"))
}

fn choose(arguments: &[Expr], rows: &Rows, returns: &DataType) -> Result<ArrayRef> {
    let (mut open, mut parts) = (Vec::from_iter(0..rows.count() as u32), Vec::new());
    let mut held = rows.context.budget.hold(0)?;
    for branch in arguments.chunks(2) {
        let Some(result) = branch.last().filter(|_| !open.is_empty()) else { break };
        let mut taken = std::mem::take(&mut open);
        if let [condition, _] = branch {
            let holds = rows.column_at(condition, &taken)?;
            let mut holds = holds.as_boolean().iter();
            open = taken.extract_if(.., |_| holds.next() != Some(Some(true))).collect();
        }
        parts.push((held.part_of_step(rows.column_at(result, &taken)?)?, taken));
    }
    scatter(&parts, returns, rows.count())
}

fn case_of(case: Call) -> Result<Typed> {
    case.argument(0)?.check_copies(case.arguments.len() / 2)?;
    let mut arguments = Vec::new();
    for branch in case.arguments.get(1..).unwrap_or_default().chunks(2) {
        match branch {
            [value, result] => arguments.extend([call("=", vec![case.argument(0)?, value.clone()])?, result.clone()]),
            otherwise => arguments.extend_from_slice(otherwise),
        }
    }
    call("case when", arguments)
}

fn coalesce(mut call: Call) -> Result<Typed> {
    let returns = call.unify()?;
    let kernel = Kernel::new("coalesce", &returns.clone(), move |arguments, rows| {
        let (mut open, mut parts) = (Vec::from_iter(0..rows.count() as u32), Vec::new());
        let mut held = rows.context.budget.hold(0)?;
        for argument in arguments {
            let values = held.part_of_step(rows.column_at(argument, &open)?)?;
            let nulls = values.logical_nulls();
            let unfilled = open
                .iter()
                .zip(nulls.iter().flatten())
                .filter(|(_, is_valid)| !is_valid)
                .map(|(row, _)| *row)
                .collect();
            parts.push((values, std::mem::replace(&mut open, unfilled)));
        }
        scatter(&parts, &returns, rows.count())
    });
    Typed::apply(kernel, call.arguments)
}

fn null_if(value: Typed, other: Typed) -> Result<Typed> {
    call("if", vec![call("=", vec![value.clone(), other])?, Typed::literal(&Value::Null, &value.data_type)?, value])
}

fn present<'a>(row: &Row<'a>) -> impl Iterator<Item = &'a Value> {
    row.values.clone().into_iter().filter(|value| !value.is_null())
}

fn extreme(mut call: Call, pick: fn(&Row) -> Result<Value>) -> Result<Typed> {
    if types::common_of(call.arguments.iter().map(|argument| &argument.data_type), Strings::Stay).is_none() {
        return Err(mismatch("DATA_DIFF_TYPES", format!("{} needs values of one type.", call.name)));
    }
    let returns = call.unify()?;
    check_order(&call.name, &returns)?;
    call.by_row(returns, pick)
}
