//! Functions of arrays.

use std::collections::HashSet;

use arrow::datatypes::DataType;

use super::{
    conditions::{check_order, membership},
    definition::{Call, Function, Kind::*, by_row, custom},
    mismatch,
    structures::element,
};
use crate::{
    Error, Result,
    columnar::types::{array, timestamp_ntz},
    sql::{
        limits,
        run::Row,
        typed::Typed,
        values::{
            Value, calendar, cast,
            types::{self, Strings, YEAR_MONTH, element_type, is_datetime, is_interval, sql_name},
        },
    },
};

type Body = fn(&Row) -> Result<Value>;

pub const FUNCTIONS: &[Function] = &[
    custom("array_contains", &[Array, Any], |call| {
        with_element(call, Some(DataType::Boolean), |row| {
            Ok(membership(row.list(0).contains(row.value(1)), row.list(0).contains(&Value::Null)))
        })
    }),
    custom("array_position", &[Array, Any], |call| {
        with_element(call, Some(DataType::Int64), |row| {
            Ok(row.list(0).iter().position(|item| item == row.value(1)).map_or(0, |at| at + 1).into())
        })
    }),
    custom("array_remove", &[Array, Any], |call| {
        with_element(call, None, |row| Ok(row.list(0).iter().filter(|item| *item != row.value(1)).collect()))
    }),
    custom("array_append", &[Array, Any], |call| with_element(call, None, |row| Ok(inserted(row, row.list(0).len()))))
        .sees_nulls(),
    custom("array_prepend", &[Array, Any], |call| with_element(call, None, |row| Ok(inserted(row, 0)))).sees_nulls(),
    custom("array_insert", &[Array, Int, Any], |mut call| {
        call.arguments.swap(1, 2);
        with_element(call, None, insert_at)
    })
    .sees_nulls(),
    by_row("array_distinct", &[Array], Any, |row| Ok(distinct(row.list(0)))),
    by_row("array_compact", &[Array], Any, |row| Ok(present(row.list(0)).collect())),
    custom("array_union", &[Array, Array], |call| {
        on_two(call, None, |row| Ok(distinct(row.list(0).iter().chain(row.list(1)))))
    }),
    custom("array_intersect", &[Array, Array], |call| on_two(call, None, |row| Ok(distinct(shared(row, true))))),
    custom("array_except", &[Array, Array], |call| on_two(call, None, |row| Ok(distinct(shared(row, false))))),
    custom("arrays_overlap", &[Array, Array], |call| {
        on_two(call, Some(DataType::Boolean), |row| {
            let sides = [row.list(0), row.list(1)];
            let has_null =
                sides.iter().all(|side| !side.is_empty()) && sides.iter().any(|side| side.contains(&Value::Null));
            Ok(membership(shared(row, true).any(|item| !item.is_null()), has_null))
        })
    }),
    custom("array_min", &[Array], |call| extreme(call, |row| Ok(present(row.list(0)).min().into()))),
    custom("array_max", &[Array], |call| extreme(call, |row| Ok(present(row.list(0)).max().into()))),
    custom("flatten", &[Array], |call| match element_type(&element(&call)) {
        Some(_) => {
            to_element(call, |row| Ok((!row.list(0).contains(&Value::Null)).then(|| flatten(row.list(0))).into()))
        }
        None => Err(call.wrong_type(0, "an ARRAY of arrays")),
    }),
    custom("sort_array", &[Array, Bool], |call| {
        sorted(call, |row| {
            let mut items = row.list(0).to_vec();
            items.sort_by(|left, right| if row.value(1).is_true() { left.cmp(right) } else { right.cmp(left) });
            Ok(Value::List(items))
        })
    })
    .defaults(&["true"]),
    custom("array_sort", &[Array], |call| {
        sorted(call, |row| {
            let mut items = row.list(0).to_vec();
            items.sort_by(|left, right| (left.is_null(), left).cmp(&(right.is_null(), right)));
            Ok(Value::List(items))
        })
    }),
    by_row("array_join", &[Texts, Text, Text], Text, |row| {
        let items = row.list(0).iter().map(|item| if item.is_null() { row.value(2) } else { item });
        super::strings::join(items.filter(|item| !item.is_null()).map(Value::text), row.text(1))
    })
    .optional(1),
    by_row("slice", &[Array, Int, Int], Any, slice),
    custom("array_repeat", &[Any, Int], |call| {
        let returns = array(call.data_type(0).clone());
        call.by_row(returns, |row| {
            let count = row.int(1).max(0) as usize;
            limits::check_elements(count)?;
            limits::check_step_bytes(count.saturating_mul(row.value(0).weight()))?;
            Ok((!row.value(1).is_null()).then(|| Value::List(vec![row.value(0).clone(); count])).into())
        })
    })
    .sees_nulls(),
    custom("arrays_zip", &[Array], zip).repeating(),
    custom("sequence", &[Any, Any, Any], sequence).optional(1),
];

fn present(items: &[Value]) -> impl Iterator<Item = &Value> {
    items.iter().filter(|item| !item.is_null())
}

pub fn distinct<'a>(items: impl IntoIterator<Item = &'a Value>) -> Value {
    let mut seen = HashSet::new();
    items.into_iter().filter(|item| seen.insert(*item)).collect()
}

pub fn flatten<'a>(lists: impl IntoIterator<Item = &'a Value>) -> Value {
    lists.into_iter().flat_map(Value::list).collect()
}

/// The items of the first array that are, or are not, in the second.
fn shared<'a>(row: &Row<'a>, wanted: bool) -> impl Iterator<Item = &'a Value> + use<'a> {
    let others: HashSet<_> = row.list(1).iter().collect();
    row.list(0).iter().filter(move |item| others.contains(item) == wanted)
}

fn inserted(row: &Row, position: usize) -> Value {
    let mut items = row.list(0).to_vec();
    items.insert(position, row.value(1).clone());
    if row.value(0).is_null() { Value::Null } else { Value::List(items) }
}

/// A position beyond either end is reached by padding with nulls.
fn insert_at(row: &Row) -> Result<Value> {
    let (mut items, position) = (row.list(0).to_vec(), row.int(2));
    if row.value(0).is_null() || row.value(2).is_null() {
        return Ok(Value::Null);
    }
    let before = (position.unsigned_abs() as usize).checked_sub(1);
    let before =
        before.ok_or_else(|| Error::new("INVALID_INDEX_OF_ZERO", "Positions count from 1, or back from -1."))?;
    limits::check_elements(before)?;
    let turn = |items: &mut [Value]| {
        if position < 0 {
            items.reverse()
        }
    };
    turn(&mut items);
    items.resize(items.len().max(before), Value::Null);
    items.insert(before, row.value(1).clone());
    turn(&mut items);
    Ok(Value::List(items))
}

fn sorted(call: Call, body: Body) -> Result<Typed> {
    let returns = call.data_type(0).clone();
    check_order(&call.name, &returns)?;
    call.by_row(returns, body)
}

fn extreme(call: Call, body: Body) -> Result<Typed> {
    check_order(&call.name, call.data_type(0))?;
    to_element(call, body)
}

fn to_element(call: Call, body: Body) -> Result<Typed> {
    let returns = element(&call);
    call.by_row(returns, body)
}

/// For a function of an array and one element. It gives an array, unless `returns` says otherwise.
fn with_element(mut call: Call, returns: Option<DataType>, body: Body) -> Result<Typed> {
    let common = types::common(&element(&call), call.data_type(1), Strings::Stay).ok_or_else(|| {
        let (items, item) = (sql_name(call.data_type(0)), sql_name(call.data_type(1)));
        mismatch("ARRAY_FUNCTION_DIFF_TYPES", format!("{} cannot use {item} as an element of {items}.", call.name))
    })?;
    call.cast(0, &array(common.clone()))?;
    call.cast(1, &common)?;
    call.by_row(returns.unwrap_or_else(|| array(common)), move |row| {
        row.spend(row.list(0).len()).and_then(|()| body(row))
    })
}

fn on_two(mut call: Call, returns: Option<DataType>, body: Body) -> Result<Typed> {
    let common = call.unify()?;
    check_order(&call.name, &common)?;
    call.by_row(returns.unwrap_or(common), move |row| {
        row.spend(row.list(0).len() + row.list(1).len()).and_then(|()| body(row))
    })
}

fn slice(row: &Row) -> Result<Value> {
    let (items, start, length) = (row.list(0), row.int(1), row.int(2));
    if start == 0 || length < 0 {
        let class = if start == 0 { "INVALID_PARAMETER_VALUE.START" } else { "INVALID_PARAMETER_VALUE.LENGTH" };
        return Err(Error::new(class, "slice needs a start other than 0, and a length that is not negative."));
    }
    let skip = usize::try_from(if start > 0 { start - 1 } else { start + items.len() as i64 }).unwrap_or(usize::MAX);
    Ok(items.iter().skip(skip).take(length as usize).collect())
}

fn zip(call: Call) -> Result<Typed> {
    let fields = call.arguments.iter().enumerate().map(|(position, items)| {
        (
            items.label.clone().unwrap_or_else(|| position.to_string()),
            element_type(&items.data_type).cloned().unwrap_or(DataType::Null),
        )
    });
    let returns = array(types::structure(fields));
    call.by_row(returns, |row| {
        let length = row.values.iter().map(|items| items.list().len()).max().unwrap_or(0);
        limits::check_step_bytes(length.saturating_mul(row.values.len() * size_of::<Value>()))?;
        Ok((0..length).map(|at| row.values.iter().map(|items| items.item(at)).collect::<Value>()).collect())
    })
}

fn sequence(mut call: Call) -> Result<Typed> {
    let common = types::common(call.data_type(0), call.data_type(1), Strings::Stay).unwrap_or(DataType::Null);
    let (step, is_time) = (call.data_type(2), is_datetime(&common));
    let step_fits = step.is_null() || if is_time { is_interval(step) } else { step.is_integer() };
    if !step_fits || !(is_time || common.is_integer()) {
        return Err(mismatch(
            "SEQUENCE_WRONG_INPUT_TYPES",
            "sequence takes whole numbers, or dates or timestamps and an interval.",
        ));
    }
    let working = if common == DataType::Date32 { timestamp_ntz() } else { common.clone() };
    (0..2).try_for_each(|end| call.cast(end, &working))?;
    call.by_row(array(common.clone()), move |row| {
        let (start, end) = (row.int(0), row.int(1));
        let step = if row.has(2) {
            row.int(2)
        } else {
            (if is_time { calendar::DAY } else { 1 }) * if end < start { -1 } else { 1 }
        };
        if start != end && (step == 0 || (step > 0) != (end > start)) {
            return Err(Error::new("LAB_INVALID_SEQUENCE", "This sequence's step never reaches its end."));
        }
        let (in_months, mut items) = (*row.data_type(2) == YEAR_MONTH, Vec::new());
        let zone = calendar::zone_of(&working);
        for offset in (0..).map_while(|count: i64| count.checked_mul(step)).take(if step == 0 { 1 } else { usize::MAX })
        {
            let next = match (in_months, is_time && step % calendar::DAY == 0) {
                (true, _) => calendar::shift_months(start, offset, &zone).ok(),
                (_, true) => calendar::shift_micros(start, offset, &zone).ok(),
                _ => start.checked_add(offset),
            };
            let Some(next) = next.filter(|next| (start.min(end)..=start.max(end)).contains(next)) else { break };
            items.push(cast::convert(&next.into(), &working, &common)?);
            limits::check_elements(items.len())?;
        }
        Ok(Value::List(items))
    })
}
