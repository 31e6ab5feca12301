//! Functions that take a lambda, such as `transform(xs, x -> x + 1)`.

use std::sync::Arc;

use arrow::{
    array::{ArrayRef, UInt32Array},
    datatypes::{DataType, Schema},
};
use datafusion_expr::Expr;
use sqlparser::ast;

use super::{Attribute, Binder};
use crate::{
    Error, Result,
    columnar::types::{array, map},
    sql::{
        functions::{self, wrong_type},
        nulls::Nulls,
        run::{self, Kernel, Rows},
        typed::Typed,
        values::{
            Value, size,
            types::{element_type, entry_types, sql_name},
        },
    },
};

/// What evaluating a lambda for one item alone costs, in rows.
const FOLD_STEP_WORK: usize = 100;

impl Binder<'_> {
    pub(super) fn higher_order(&mut self, name: &str, arguments: &[&ast::Expr]) -> Result<Typed> {
        use ast::Expr::Lambda;
        match (name, arguments) {
            ("transform" | "filter" | "exists" | "forall", [items, Lambda(lambda)]) => {
                self.over_array(name, items, lambda)
            }
            ("transform_keys" | "transform_values" | "map_filter", [entries, Lambda(lambda)]) => {
                self.over_map(name, entries, lambda)
            }
            ("aggregate" | "reduce", [items, start, Lambda(step)]) => self.fold(name, items, start, step, None),
            ("aggregate" | "reduce", [items, start, Lambda(step), Lambda(finish)]) => {
                self.fold(name, items, start, step, Some(finish))
            }
            ("zip_with" | "map_zip_with", [left, right, Lambda(lambda)]) => self.zip(name, [left, right], lambda),
            ("array_sort", [items, Lambda(comparator)]) => self.sort(name, items, comparator),
            _ => self.arguments(arguments.iter().copied()).and_then(|arguments| functions::call(name, arguments)),
        }
    }

    /// Binds a lambda whose variables have the first `least` or more of `types`. Gives them, and its body.
    fn lambda(
        &mut self,
        lambda: &ast::LambdaFunction,
        types: &[&DataType],
        least: usize,
    ) -> Result<(Vec<Attribute>, Typed)> {
        if !(least..=types.len()).contains(&lambda.params.len()) {
            let message = format!("This lambda needs {}.", crate::words::count(least, "variable"));
            return Err(Error::new("INVALID_LAMBDA_FUNCTION_CALL.NUM_ARGS_MISMATCH", message));
        }
        let known = self.frame.variables.len();
        let variables = (known..).zip(lambda.params.iter().zip(types));
        let variables: Vec<_> =
            variables.map(|(depth, (own, data_type))| variable(depth, &own.name.value, data_type)).collect();
        self.frame.variables.extend(variables.clone());
        let body = self.expression(&lambda.body);
        self.frame.variables.truncate(known);
        let body = body?;
        let name = format!("lambdafunction({}{})", body.name, ", namedlambdavariable()".repeat(variables.len()));
        Ok((variables, body.named(name)))
    }

    fn over_array(&mut self, name: &str, items: &ast::Expr, lambda: &ast::LambdaFunction) -> Result<Typed> {
        let items = self.expression(items)?;
        let element = element_type(&items.data_type).ok_or_else(|| wrong_type(name, "an ARRAY", &items))?;
        let (variables, body) = self.lambda(lambda, &[element, &DataType::Int32], 1)?;
        let nulls = match name {
            "filter" => items.nulls.clone(),
            "transform" => Nulls::around(items.nulls.is_nullable, [body.nulls.clone()]),
            _ => Nulls::ANYWHERE,
        };
        let (returns, finish): (_, Finish) = match name {
            "transform" => (array(body.data_type.clone()), |_, results| Ok(Value::List(results))),
            _ if body.data_type != DataType::Boolean => return Err(wrong_type(name, "a BOOLEAN", &body)),
            "filter" => (items.data_type.clone(), keep),
            "exists" => (DataType::Boolean, |_, results| Ok(decide(&results, true))),
            _ => (DataType::Boolean, |_, results| Ok(decide(&results, false))),
        };
        Ok(Typed { nulls, ..Self::each(name, [items, body], variables, returns, finish)? })
    }

    fn over_map(&mut self, name: &str, entries: &ast::Expr, lambda: &ast::LambdaFunction) -> Result<Typed> {
        let entries = self.expression(entries)?;
        let (key, value) = entry_types(&entries.data_type).ok_or_else(|| wrong_type(name, "a MAP", &entries))?;
        let (variables, body) = self.lambda(lambda, &[key, value], 2)?;
        let (returns, finish): (_, Finish) = match name {
            "transform_keys" => (map(body.data_type.clone(), value.clone()), |entries, keys| {
                functions::make_map(keys.into_iter().zip(entries.iter().map(|entry| entry.item(1).clone())))
            }),
            "transform_values" => (map(key.clone(), body.data_type.clone()), |entries, values| {
                functions::make_map(entries.iter().map(|entry| entry.item(0).clone()).zip(values))
            }),
            _ if body.data_type != DataType::Boolean => return Err(wrong_type(name, "a BOOLEAN", &body)),
            _ => (entries.data_type.clone(), keep),
        };
        Self::each(name, [entries, body], variables, returns, finish)
    }

    /// Lines up two arrays by position, or two maps by key. What one side lacks is null.
    fn zip(&mut self, name: &str, sides: [&ast::Expr; 2], lambda: &ast::LambdaFunction) -> Result<Typed> {
        let sides = self.arguments(sides)?;
        let shown = functions::names(&sides);
        let rows = functions::call(if name == "zip_with" { "arrays_zip" } else { "maps_zip by key" }, sides)?;
        let Some(DataType::Struct(fields)) = element_type(&rows.data_type) else {
            return Err(Error::internal("a zip gave no structs"));
        };
        let types: Vec<_> = fields.iter().map(|field| field.data_type()).collect();
        let (variables, body) = self.lambda(lambda, &types, types.len())?;
        let (returns, finish): (_, Finish) = match types.as_slice() {
            [key, _, _] => (map((*key).clone(), body.data_type.clone()), |rows, values| {
                functions::make_map(rows.iter().map(|row| row.item(0).clone()).zip(values))
            }),
            _ => (array(body.data_type.clone()), |_, results| Ok(Value::List(results))),
        };
        Self::each(name, [rows.named(shown), body], variables, returns, finish)
    }

    fn sort(&mut self, name: &str, items: &ast::Expr, comparator: &ast::LambdaFunction) -> Result<Typed> {
        let items = self.expression(items)?;
        let element = element_type(&items.data_type).ok_or_else(|| wrong_type(name, "an ARRAY", &items))?;
        let (variables, comparator) = self.lambda(comparator, &[element, element], 2)?;
        if comparator.data_type != DataType::Int32 {
            let message = format!("A comparator must give an INT, and not {}.", sql_name(&comparator.data_type));
            return Err(Error::new("DATATYPE_MISMATCH.UNEXPECTED_RETURN_TYPE", message));
        }
        let returns = items.data_type.clone();
        let kernel = Kernel::new("array_sort by comparator", &returns.clone(), move |arguments, rows| {
            let [items, comparator] = arguments else { return Err(Error::internal("a lambda lost its body")) };
            let items = rows.column(items)?;
            let _held = rows.context.budget.hold(size::unpacked(&items).saturating_mul(2))?;
            let sorted = (0..).zip(Value::read(&items)?).map(|(row, list)| {
                let Value::List(items) = list else { return Ok(list) };
                let is_before = |later: &Value, earlier: &Value| {
                    rows.context.budget.spend(FOLD_STEP_WORK)?;
                    let pair = [Value::pair(later.clone(), earlier.clone())];
                    match Value::read(&apply(comparator, &variables, &pair, vec![row], rows)?)?.pop() {
                        Some(Value::Int(order)) => Ok(order < 0),
                        _ => Err(Error::new("COMPARATOR_RETURNS_NULL", "The comparator of array_sort gave NULL.")),
                    }
                };
                merge_sort(items, &is_before).map(Value::List)
            });
            Value::array(&sorted.collect::<Result<Vec<_>>>()?, &returns)
        });
        let arguments = vec![items, comparator];
        let shown = format!("{name}({})", functions::names(&arguments));
        Ok(closed(kernel, arguments)?.named(shown))
    }

    /// Evaluates the body for all the items of all the rows at once.
    fn each(
        name: &str,
        arguments: [Typed; 2],
        variables: Vec<Attribute>,
        returns: DataType,
        finish: Finish,
    ) -> Result<Typed> {
        let shown = format!("{name}({})", functions::names(&arguments));
        let is_zip = name.ends_with("zip_with");
        let kernel = Kernel::new(name, &returns.clone(), move |arguments, rows| {
            let [items, body] = arguments else { return Err(Error::internal("a lambda lost its body")) };
            let items = rows.column(items)?;
            // Each item is unpacked, and then again in a pair with its index.
            let _held = rows.context.budget.hold(size::unpacked(&items).saturating_mul(4))?;
            let (is_map, lists) = (entry_types(items.data_type()).is_some(), Value::read(&items)?);
            let (mut parents, mut values) = (Vec::new(), Vec::new());
            for (row, list) in (0..).zip(&lists) {
                for (index, item) in list.list().iter().enumerate() {
                    parents.push(row);
                    values.push(if is_map || is_zip { item.clone() } else { Value::pair(item.clone(), index.into()) });
                }
            }
            let mut results = Value::read(&apply(body, &variables, &values, parents, rows)?)?.into_iter();
            let finished = lists.iter().map(|list| match list {
                Value::List(items) => finish(items, results.by_ref().take(items.len()).collect()),
                _ => Ok(Value::Null),
            });
            Value::array(&finished.collect::<Result<Vec<_>>>()?, &returns)
        });
        Ok(closed(kernel, arguments.into())?.named(shown))
    }

    fn fold(
        &mut self,
        name: &str,
        items: &ast::Expr,
        start: &ast::Expr,
        step: &ast::LambdaFunction,
        finish: Option<&ast::LambdaFunction>,
    ) -> Result<Typed> {
        let (items, start) = (self.expression(items)?, self.expression(start)?);
        let element = element_type(&items.data_type).ok_or_else(|| wrong_type(name, "an ARRAY", &items))?;
        let (variables, step) = self.lambda(step, &[&start.data_type, element], 2)?;
        if step.data_type != start.data_type {
            return Err(wrong_type(name, &sql_name(&start.data_type), &step));
        }
        let (last, finish) = match finish {
            Some(finish) => self.lambda(finish, &[&start.data_type], 1)?,
            None => {
                let same = variable(self.frame.variables.len(), "", &start.data_type);
                (
                    vec![same.clone()],
                    same.parameter().named("lambdafunction(namedlambdavariable(), namedlambdavariable())"),
                )
            }
        };
        let returns = finish.data_type.clone();
        let kernel = Kernel::new(name, &returns.clone(), move |arguments, rows| {
            let [items, start, step, finish] = arguments else { return Err(Error::internal("a lambda lost its body")) };
            let (items, start) = (rows.column(items)?, rows.column(start)?);
            let _held = rows.context.budget.hold(size::unpacked(&items).saturating_add(size::unpacked(&start)))?;
            let (mut results, mut finished) = (Vec::new(), rows.context.budget.hold(0)?);
            for ((row, list), mut so_far) in (0..).zip(Value::read(&items)?).zip(Value::read(&start)?) {
                let once = |body, variables, values| {
                    Ok::<_, Error>(Value::read(&apply(body, variables, &[values], vec![row], rows)?)?.pop())
                };
                for item in list.list() {
                    rows.context.budget.spend(FOLD_STEP_WORK)?;
                    so_far = once(step, &variables, Value::pair(so_far, item.clone()))?.into();
                }
                let result = if list.is_null() { list } else { once(finish, &last, Value::List(vec![so_far]))?.into() };
                finished.add_to_step(result.weight())?;
                results.push(result);
            }
            Value::array(&results, &returns)
        });
        let arguments = vec![items, start, step, finish];
        let shown = format!("{name}({})", functions::names(&arguments));
        Ok(closed(kernel, arguments)?.named(shown))
    }
}

/// Known by its depth alone, so that a lambda written twice is one expression to `GROUP BY`.
fn variable(depth: usize, name: &str, data_type: &DataType) -> Attribute {
    Attribute::new(format!("#variable {depth}"), name, data_type.clone())
}

/// Makes a row's result from its items and what the lambda gave for each.
type Finish = fn(&[Value], Vec<Value>) -> Result<Value>;

/// Works the call out now if it reads nothing but its own variables, so that it can stand where a constant must.
fn closed(kernel: Kernel, arguments: Vec<Typed>) -> Result<Typed> {
    let call = Typed::unfolded(arguments, kernel.returns.clone(), |arguments| kernel.call(arguments))?;
    let value =
        (!call.expr.any_column_refs() && !call.expr.is_volatile()).then(|| Rows::constant(&call.expr).ok()).flatten();
    value.map_or(Ok(call), |value| Typed::from_array(&value))
}

/// Evaluates `body` for each of `values`, a list with one item for each variable, in the row that `parents` gives.
fn apply(body: &Expr, variables: &[Attribute], values: &[Value], parents: Vec<u32>, rows: &Rows) -> Result<ArrayRef> {
    rows.context.budget.spend(values.len())?;
    let captured = rows.subset(body, &UInt32Array::from(parents))?.batch;
    let (mut fields, mut columns) = (captured.schema_ref().fields().to_vec(), captured.columns().to_vec());
    for (position, variable) in variables.iter().enumerate() {
        fields.push(variable.field());
        columns.push(Value::build(
            &values.iter().map(|value| value.item(position)).collect::<Vec<_>>(),
            &variable.data_type,
        )?);
    }
    let _held = rows.context.budget.hold(columns.iter().map(|column| size::of(column)).sum())?;
    rows.context.on(&run::batch(&Arc::new(Schema::new(fields)), columns, values.len())?).column(body)
}

/// The standard library's sorts take no comparison that can fail, and may panic at one that is not a true order.
fn merge_sort(mut items: Vec<Value>, is_before: &dyn Fn(&Value, &Value) -> Result<bool>) -> Result<Vec<Value>> {
    if items.len() < 2 {
        return Ok(items);
    }
    let mut later = merge_sort(items.split_off(items.len() / 2), is_before)?.into_iter().peekable();
    let mut merged = Vec::new();
    for item in merge_sort(items, is_before)? {
        while later.peek().map_or(Ok(false), |next| is_before(next, &item))? {
            merged.extend(later.next());
        }
        merged.push(item);
    }
    Ok(merged.into_iter().chain(later).collect())
}

fn keep(items: &[Value], tests: Vec<Value>) -> Result<Value> {
    Ok(items.iter().zip(tests).filter(|(_, test)| test.is_true()).map(|(item, _)| item).collect())
}

fn decide(tests: &[Value], decisive: bool) -> Value {
    if tests.contains(&decisive.into()) {
        decisive.into()
    } else {
        (!tests.contains(&Value::Null)).then_some(!decisive).into()
    }
}
