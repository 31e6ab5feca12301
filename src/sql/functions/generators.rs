//! Functions that make rows, such as `explode`. Each is an expression for an array of structs, one for each row.

use arrow::datatypes::DataType;

use super::{
    call, check_count,
    definition::{unify, wrong_type},
    mismatch,
};
use crate::{
    Result,
    columnar::types::array,
    sql::{
        nulls::Nulls,
        run::Kernel,
        typed::Typed,
        values::{
            Value,
            types::{element_type, entry_types, structure},
        },
    },
};

type Columns = Vec<(String, DataType)>;

pub fn exists(name: &str) -> bool {
    matches!(name.trim_end_matches("_outer"), "explode" | "posexplode" | "inline" | "variant_explode")
        || matches!(name, "stack" | "json_tuple")
}

/// An outer generator makes a row of nulls where it would make none.
pub fn rows(name: &str, arguments: Vec<Typed>, is_outer: bool) -> Result<(Typed, Columns)> {
    let (is_outer, base) = (is_outer || name.ends_with("_outer"), name.trim_end_matches("_outer"));
    let several = matches!(base, "stack" | "json_tuple");
    check_count(name, arguments.len(), if several { 2 } else { 1 }, if several { usize::MAX } else { 1 })?;
    let mut arguments = arguments.into_iter();
    let first = arguments.next().unwrap_or_else(|| Typed::scalar(0));
    let items = match base {
        "stack" => stack(&first, arguments.collect())?,
        "json_tuple" => first.check_copies(arguments.len()).and_then(|()| json_tuple(&first, arguments))?,
        "variant_explode" => call("variant_explode members", vec![first])?,
        _ => first,
    };
    let base = if base == "variant_explode" { "inline" } else { base };
    let mut columns: Columns =
        match (element_type(&items.data_type), entry_types(&items.data_type), base.ends_with("explode")) {
            (Some(element), _, true) => vec![("col".to_owned(), element.clone())],
            (_, Some((key, value)), true) => vec![("key".to_owned(), key.clone()), ("value".to_owned(), value.clone())],
            (Some(DataType::Struct(fields)), ..) => {
                fields.iter().map(|field| (field.name().clone(), field.data_type().clone())).collect()
            }
            (.., true) => return Err(wrong_type(name, "an ARRAY or a MAP", &items)),
            _ => return Err(wrong_type(name, "an ARRAY of structs", &items)),
        };
    let (wraps, numbers, width) =
        (base.ends_with("explode") && columns.len() == 1, base == "posexplode", columns.len());
    if numbers {
        columns.insert(0, ("pos".to_owned(), DataType::Int32));
    }
    let kernel = Kernel::by_row(&format!("{base} {is_outer}"), &array(structure(columns.clone())), true, move |row| {
        let made = row.list(0).iter().enumerate().map(|(position, item)| {
            let fields = (0..width).map(|field| if wraps { item } else { item.item(field) }.clone());
            numbers.then(|| position.into()).into_iter().chain(fields).collect::<Value>()
        });
        Ok(if is_outer && row.list(0).is_empty() { Value::List(vec![Value::Null]) } else { made.collect() })
    });
    let (never, element) = (Nulls::at_top(false), items.nulls.part(0));
    let values = match entry_types(&items.data_type) {
        Some(_) => vec![never.clone(), element],
        None if wraps => vec![element],
        None => (0..width).map(|field| element.part(field).or_if(element.is_nullable)).collect(),
    };
    let nulls = Nulls::around(false, [Nulls::around(is_outer, numbers.then_some(never).into_iter().chain(values))]);
    Ok((Typed { nulls, ..Typed::apply(kernel, vec![items])? }, columns))
}

fn labelled(prefix: &str, values: impl Iterator<Item = Typed>) -> Result<Typed> {
    call(
        "struct",
        (0..)
            .zip(values)
            .map(|(position, value)| Typed { label: Some(format!("{prefix}{position}")), ..value })
            .collect(),
    )
}

fn stack(count: &Typed, mut values: Vec<Typed>) -> Result<Typed> {
    let Some(Value::Int(count @ 1..=10_000)) = count.value()? else {
        return Err(mismatch("VALUE_OUT_OF_RANGE", "stack needs a small, constant number of rows first."));
    };
    let width = values.len().div_ceil(count as usize);
    values.resize(width * count as usize, Typed::literal(&Value::Null, &DataType::Null)?);
    for column in 0..width {
        unify("stack", values.iter_mut().skip(column).step_by(width))?;
    }
    call("array", values.chunks(width).map(|row| labelled("col", row.iter().cloned())).collect::<Result<_>>()?)
}

fn json_tuple(json: &Typed, keys: impl Iterator<Item = Typed>) -> Result<Typed> {
    let members = keys.map(|key| call("json member", vec![json.clone(), key])).collect::<Result<Vec<_>>>()?;
    call("array", vec![labelled("c", members.into_iter())?])
}
