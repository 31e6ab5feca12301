//! Functions with an `OVER` clause.

use arrow::datatypes::DataType;
use datafusion_common::ScalarValue;
use datafusion_expr::{
    Expr, SortExpr, WindowFrame, WindowFrameBound, WindowFrameUnits, WindowFunctionDefinition,
    expr::{NullTreatment, WindowFunction},
};
use datafusion_functions_window::{cume_dist, lead_lag, nth_value, ntile, rank, row_number};
use sqlparser::ast;

use super::{Binder, Clause, calls::remember, same_name, select::sort_key};
use crate::{
    Error, Result,
    columnar::types::timestamp,
    sql::{
        functions::{self, aggregates},
        syntax::tree,
        typed::Typed,
        values::{Value, types},
    },
};

pub const FUNCTIONS: [&str; 9] =
    ["row_number", "rank", "dense_rank", "percent_rank", "cume_dist", "ntile", "lag", "lead", "nth_value"];

struct Window {
    partition_by: Vec<Expr>,
    order_by: Vec<SortExpr>,
    frame: WindowFrame,
    /// As Spark prints them.
    keys_text: String,
    frame_text: String,
}

impl Binder<'_> {
    pub(super) fn window(&mut self, name: &str, function: &ast::Function, over: &ast::WindowType) -> Result<Typed> {
        if self.frame.in_aggregate || !matches!(self.frame.clause, Clause::Select | Clause::Qualify) {
            return Err(Error::new(
                "UNSUPPORTED_EXPR_FOR_OPERATOR",
                format!("The window function {name} cannot stand here."),
            )
            .help("Give it a name in a subquery's SELECT, and use that name outside."));
        }
        if tree::is_distinct(function) {
            return Err(Error::new("DISTINCT_WINDOW_FUNCTION_UNSUPPORTED", "A window function cannot take DISTINCT."));
        }
        if function.filter.is_some() {
            return Err(Error::new("LAB_WINDOW_WITH_FILTER", "Spark's window functions take no FILTER.")
                .help("Put a CASE inside the function."));
        }
        let was_inside = std::mem::replace(&mut self.frame.in_window, true);
        let value = self.over_window(name, function, over);
        self.frame.in_window = was_inside;
        value
    }

    fn over_window(&mut self, name: &str, function: &ast::Function, over: &ast::WindowType) -> Result<Typed> {
        let definition = self.definition(over)?;
        let mut window = self.specification(&definition)?;
        let written_frame = definition.window_frame.is_some().then(|| window.frame_text.clone());
        let value = if FUNCTIONS.contains(&name) {
            let arguments = self.arguments(tree::arguments(function))?;
            self.positional(name, arguments, function.null_treatment.is_some(), &mut window)?
        } else if aggregates::exists(name) {
            aggregates::build(self.aggregate_call(name, function)?, &mut |reduction| {
                let definition = match reduction.function.name() {
                    "first_value" => nth_value::first_value_udwf().into(),
                    "last_value" => nth_value::last_value_udwf().into(),
                    _ => reduction.function.into(),
                };
                Ok(self.windowed(definition, reduction.arguments, reduction.ignores_nulls, reduction.returns, &window))
            })?
        } else {
            functions::call(name, self.arguments(tree::arguments(function))?)?;
            return Err(Error::new(
                "UNSUPPORTED_EXPR_FOR_WINDOW",
                format!("{name} is neither an aggregate nor a window function."),
            ));
        };
        if written_frame.is_some_and(|written| written != window.frame_text) {
            return Err(Error::new(
                "LAB_WINDOW_FRAME_NOT_ALLOWED",
                format!("{name} has a frame of its own, and takes no other."),
            )
            .help("Leave out ROWS or RANGE."));
        }
        let name = format!("{} OVER ({}{})", value.name, window.keys_text, window.frame_text);
        Ok(value.named(name))
    }

    fn windowed(
        &mut self,
        definition: WindowFunctionDefinition,
        arguments: Vec<Typed>,
        ignores_nulls: bool,
        returns: DataType,
        window: &Window,
    ) -> Typed {
        let mut function =
            WindowFunction::new(definition, arguments.into_iter().map(|argument| argument.expr).collect());
        function.params.partition_by = window.partition_by.clone();
        function.params.order_by = window.order_by.clone();
        function.params.window_frame = window.frame.clone();
        function.params.null_treatment = ignores_nulls.then_some(NullTreatment::IgnoreNulls);
        let fresh = self.attribute("", returns);
        remember(&mut self.frame.windows, fresh, function.into())
    }

    /// A function of a row's place in its partition.
    fn positional(
        &mut self,
        name: &str,
        arguments: Vec<Typed>,
        ignores_nulls: bool,
        window: &mut Window,
    ) -> Result<Typed> {
        if window.order_by.is_empty() {
            return Err(Error::new("LAB_WINDOW_NOT_ORDERED", format!("{name} needs its rows in an order."))
                .help("Add ORDER BY inside the OVER clause."));
        }
        let count = |position: usize| match arguments.get(position).map(Typed::value).transpose()? {
            None => Ok(1),
            Some(Some(Value::Int(count))) if i32::try_from(count).is_ok() && (count > 0 || name.starts_with('l')) => {
                Ok(count)
            }
            Some(Some(_)) => {
                Err(Error::new("DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE", format!("{name} needs a positive INT.")))
            }
            Some(None) => {
                Err(Error::new("DATATYPE_MISMATCH.NON_FOLDABLE_INPUT", format!("{name} needs a constant number.")))
            }
        };
        let (least, most) = match name {
            "lag" | "lead" => (1, 3),
            "nth_value" => (2, 2),
            "ntile" => (0, 1),
            _ => (0, 0),
        };
        functions::check_count(name, arguments.len(), least, most)?;
        if let Some(value) = arguments.first().filter(|_| least > 0) {
            if name != "nth_value" {
                return self.neighbour(name, value, count(1)?, arguments.get(2), ignores_nulls, window);
            }
            let (arguments, returns) = (vec![value.clone(), Typed::scalar(count(1)?)], value.data_type.clone());
            let nth = self.windowed(nth_value::nth_value_udwf().into(), arguments, ignores_nulls, returns, window);
            return Ok(nth.named(format!("nth_value({}, {})", value.name, count(1)?)));
        }
        let (function, shown, is_fraction) = match name {
            "row_number" => (row_number::row_number_udwf(), "row_number()".to_owned(), false),
            "rank" => (rank::rank_udwf(), "RANK()".to_owned(), false),
            "dense_rank" => (rank::dense_rank_udwf(), "DENSE_RANK()".to_owned(), false),
            "percent_rank" => (rank::percent_rank_udwf(), "PERCENT_RANK()".to_owned(), true),
            "cume_dist" => (cume_dist::cume_dist_udwf(), "cume_dist()".to_owned(), true),
            _ => (ntile::ntile_udwf(), format!("ntile({})", count(0)?), false),
        };
        if name != "cume_dist" {
            window.frame_text = "ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW".to_owned();
        }
        let arguments = if name == "ntile" { vec![Typed::scalar(count(0)?)] } else { Vec::new() };
        let returns = if is_fraction { DataType::Float64 } else { DataType::UInt64 };
        let value = self.windowed(function.into(), arguments, false, returns, window);
        Ok(if is_fraction { value } else { value.cast(&DataType::Int32)? }.named(shown))
    }

    fn neighbour(
        &mut self,
        name: &str,
        value: &Typed,
        offset: i64,
        default: Option<&Typed>,
        ignores_nulls: bool,
        window: &mut Window,
    ) -> Result<Typed> {
        let ahead = if name == "lag" { -offset } else { offset };
        window.frame_text = format!("ROWS BETWEEN {ahead} FOLLOWING AND {ahead} FOLLOWING");
        let shown = format!("{name}({}, {offset}, {})", value.name, default.map_or("NULL", |default| &default.name));
        let mut shifted = |value: Typed| {
            let function = if ahead < 0 { lead_lag::lag_udwf() } else { lead_lag::lead_udwf() };
            let returns = value.data_type.clone();
            self.windowed(function.into(), vec![value, Typed::scalar(ahead.abs())], ignores_nulls, returns, window)
        };
        let found = shifted(value.clone());
        let Some(default) = default else { return Ok(found.named(shown)) };
        // A null in the other row is a value. The default is for when there is no such row.
        let row = if ignores_nulls { found.clone() } else { shifted(Typed::scalar(true)) };
        let arguments = vec![functions::call("isnull", vec![row])?, default.clone().cast(&value.data_type)?, found];
        Ok(Typed { nulls: value.nulls.clone().or(&default.nulls), ..functions::call("if", arguments)?.named(shown) })
    }

    fn definition(&self, over: &ast::WindowType) -> Result<ast::WindowSpec> {
        let mut name = match over {
            ast::WindowType::WindowSpec(spec @ ast::WindowSpec { window_name: None, .. }) => return Ok(spec.clone()),
            ast::WindowType::WindowSpec(ast::WindowSpec {
                window_name: Some(name),
                partition_by,
                order_by,
                window_frame,
            }) => {
                if !partition_by.is_empty() || !order_by.is_empty() || window_frame.is_some() {
                    return Err(Error::new(
                        "PARSE_SYNTAX_ERROR",
                        "In Spark, OVER cannot add clauses to a named window.",
                    )
                    .help("Write the whole window out.")
                    .at(tree::span(name.span)));
                }
                name
            }
            ast::WindowType::NamedWindow(name) => name,
        };
        for _ in &self.frame.named_windows {
            match self
                .frame
                .named_windows
                .iter()
                .find(|window| same_name(&window.0.value, &name.value))
                .map(|window| &window.1)
            {
                Some(ast::NamedWindowExpr::WindowSpec(spec)) => return Ok(spec.clone()),
                Some(ast::NamedWindowExpr::NamedWindow(other)) => name = other,
                None => break,
            }
        }
        Err(Error::new("MISSING_WINDOW_SPECIFICATION", format!("No WINDOW clause defines `{}`.", name.value)))
    }

    fn specification(&mut self, spec: &ast::WindowSpec) -> Result<Window> {
        let partitions = self.arguments(&spec.partition_by)?;
        let mut keys = self.arguments(spec.order_by.iter().map(|key| &key.expr))?;
        let (frame, frame_text) = self.frame_of(spec, &mut keys)?;
        let order_by = keys.iter().zip(&spec.order_by).map(|(key, written)| sort_key(key.clone(), &written.options));
        let order_by = order_by.collect::<Result<Vec<_>>>()?;
        let mut keys_text = String::new();
        if !partitions.is_empty() {
            keys_text += &format!("PARTITION BY {} ", functions::names(&partitions));
        }
        if !keys.is_empty() {
            let described = keys.iter().zip(&order_by).map(|(key, order)| {
                format!(
                    "{} {} NULLS {}",
                    key.name,
                    if order.asc { "ASC" } else { "DESC" },
                    if order.nulls_first { "FIRST" } else { "LAST" }
                )
            });
            keys_text += &format!("ORDER BY {} ", described.collect::<Vec<_>>().join(", "));
        }
        Ok(Window {
            partition_by: partitions.into_iter().map(|key| key.expr).collect(),
            order_by,
            frame,
            keys_text,
            frame_text,
        })
    }

    fn frame_of(&mut self, spec: &ast::WindowSpec, keys: &mut [Typed]) -> Result<(WindowFrame, String)> {
        use ast::WindowFrameBound::{CurrentRow, Following, Preceding};
        let (is_rows, start, end) = match &spec.window_frame {
            Some(frame) => (
                frame.units == ast::WindowFrameUnits::Rows,
                &frame.start_bound,
                frame.end_bound.as_ref().unwrap_or(&CurrentRow),
            ),
            None if keys.is_empty() => (true, &Preceding(None), &Following(None)),
            None => (false, &Preceding(None), &CurrentRow),
        };
        let mut offsets = Vec::new();
        for bound in [start, end] {
            offsets.push(match bound {
                Preceding(Some(offset)) | Following(Some(offset)) => Some(self.expression(offset)?),
                _ => None,
            });
        }
        if is_rows && offsets.iter().flatten().any(|offset| offset.data_type != DataType::Int32) {
            let class = "DATATYPE_MISMATCH.SPECIFIED_WINDOW_FRAME_UNACCEPTED_TYPE";
            return Err(Error::new(class, "A ROWS frame counts its rows with an INT."));
        }
        let measure = if is_rows { DataType::UInt64 } else { measure_range(keys, &mut offsets)? };
        let mut bounds = [start, end].into_iter().zip(offsets).map(|(bound, offset)| {
            let name = offset.as_ref().map_or("UNBOUNDED".to_owned(), |offset| offset.name.clone());
            let distance = match offset.map(|offset| offset.expr) {
                None => ScalarValue::try_from(&measure).ok(),
                Some(Expr::Literal(distance, _)) => {
                    distance.cast_to(&measure).ok().filter(|distance| !distance.is_null())
                }
                Some(_) => None,
            };
            let distance =
                distance.ok_or_else(|| Error::unsupported("a window frame whose offset is not a positive constant"))?;
            Ok::<_, Error>(match bound {
                CurrentRow => (WindowFrameBound::CurrentRow, "CURRENT ROW".to_owned()),
                Preceding(_) => (WindowFrameBound::Preceding(distance), format!("{name} PRECEDING")),
                Following(_) => (WindowFrameBound::Following(distance), format!("{name} FOLLOWING")),
            })
        });
        let mut next = || bounds.next().unwrap_or_else(|| Err(Error::internal("a frame lost a bound")));
        let ((start, start_text), (end, end_text)) = (next()?, next()?);
        if place(&start) > place(&end) || place(&start) == f64::INFINITY || place(&end) == f64::NEG_INFINITY {
            return Err(Error::new(
                "DATATYPE_MISMATCH.SPECIFIED_WINDOW_FRAME_WRONG_COMPARISON",
                "This frame ends before it starts.",
            ));
        }
        let (units, word) = if is_rows { (WindowFrameUnits::Rows, "ROWS") } else { (WindowFrameUnits::Range, "RANGE") };
        Ok((WindowFrame::new_bounds(units, start, end), format!("{word} BETWEEN {start_text} AND {end_text}")))
    }
}

/// How far after the current row a bound lies.
fn place(bound: &WindowFrameBound) -> f64 {
    let size =
        |distance: &ScalarValue| distance.cast_to(&DataType::Float64).ok().and_then(|size| f64::try_from(size).ok());
    match bound {
        WindowFrameBound::CurrentRow => 0.0,
        WindowFrameBound::Preceding(distance) => -size(distance).unwrap_or(f64::INFINITY),
        WindowFrameBound::Following(distance) => size(distance).unwrap_or(f64::INFINITY),
    }
}

/// Turns a RANGE frame's sort key and offsets into plain numbers of one type, and gives that type.
fn measure_range(keys: &mut [Typed], offsets: &mut [Option<Typed>]) -> Result<DataType> {
    let Some(has_interval) = offsets.iter().flatten().next().map(|offset| types::is_interval(&offset.data_type)) else {
        return Ok(DataType::Int64);
    };
    let mismatch = |why: &str, message: &str| Err(Error::new(&format!("DATATYPE_MISMATCH.RANGE_FRAME_{why}"), message));
    let key = match keys {
        [key] => key,
        [] => return mismatch("WITHOUT_ORDER", "A RANGE frame needs an ORDER BY."),
        _ => return mismatch("MULTI_ORDER", "A RANGE frame with an offset needs just one ORDER BY key."),
    };
    if offsets.iter().flatten().any(|offset| offset.data_type == types::YEAR_MONTH) {
        return Err(Error::unsupported("a window frame measured in months"));
    }
    match &key.data_type {
        time if has_interval && types::is_datetime(time) => *key = key.clone().cast(&timestamp())?,
        other if !has_interval && (other.is_numeric() || *other == DataType::Date32) => {}
        _ => return mismatch("INVALID_TYPE", "This frame's offset does not suit the type of its ORDER BY key."),
    }
    let measure =
        if key.data_type.is_numeric() && !key.data_type.is_integer() { DataType::Float64 } else { DataType::Int64 };
    for value in offsets.iter_mut().flatten().chain([key]) {
        let number = if value.data_type.is_numeric() {
            value.clone().cast(&measure)
        } else {
            value.clone().map("ticks", &measure, |row| Ok(row.int(0).into()))
        };
        *value = number?.named(&value.name);
    }
    Ok(measure)
}
