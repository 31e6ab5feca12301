//! Aggregates. Each is an expression over a few of DataFusion's, so that it works in a `GROUP BY` and a window alike.

mod numbers;

use std::{collections::BTreeMap, sync::Arc};

use arrow::datatypes::DataType::{self, Float64, Int64};
use datafusion_expr::AggregateUDF;
use datafusion_functions_aggregate::{
    array_agg, bit_and_or_xor, correlation, count, covariance, first_last, min_max, variance,
};

use super::{
    call, check_count, collections,
    conditions::check_order,
    definition::{Kind, coerce},
    field_at, mismatch, names, strings,
};
use crate::{
    Error, Result,
    columnar::types::array,
    sql::{
        run::{Kernel, Row},
        typed::Typed,
        values::{Value, types},
    },
};

/// Each with the least and the most arguments that it takes.
const FUNCTIONS: [(&str, usize, usize); 9] = [
    ("count", 1, usize::MAX),
    ("sum try_sum avg mean try_avg min max count_if bool_and every bool_or any some bit_and bit_or bit_xor", 1, 1),
    ("collect_list array_agg collect_set median mode percentile_cont percentile_disc", 1, 1),
    ("variance var_samp var_pop stddev std stddev_samp stddev_pop skewness kurtosis", 1, 1),
    ("first first_value last last_value any_value approx_count_distinct", 1, 2),
    ("listagg string_agg", 1, 2),
    ("max_by min_by percentile", 2, 2),
    ("corr covar_samp covar_pop", 2, 2),
    ("percentile_approx approx_percentile", 2, 3),
];

/// One use of an aggregate.
pub struct Call {
    pub name: String,
    pub arguments: Vec<Typed>,
    pub distinct: bool,
    pub ignores_nulls: bool,
    pub filter: Option<Typed>,
    /// The keys of `WITHIN GROUP`, each with whether it ascends.
    pub order: Vec<(Typed, bool)>,
}

/// One of DataFusion's aggregates, for the binder to find a column for.
pub struct Reduction {
    pub function: Arc<AggregateUDF>,
    pub arguments: Vec<Typed>,
    pub distinct: bool,
    pub ignores_nulls: bool,
    pub returns: DataType,
}

fn arity(name: &str) -> Option<(usize, usize)> {
    FUNCTIONS.iter().find(|(names, ..)| names.split(' ').any(|own| own == name)).map(|(_, least, most)| (*least, *most))
}

pub fn exists(name: &str) -> bool {
    arity(name).is_some()
}

pub fn build(call: Call, reduce: &mut dyn FnMut(Reduction) -> Result<Typed>) -> Result<Typed> {
    if call.name == "mode" && !call.order.is_empty() {
        return Err(Error::unsupported("mode with WITHIN GROUP"));
    }
    let (least, most) = arity(&call.name).unwrap_or_default();
    check_count(&call.name, call.arguments.len(), least, most)?;
    let is_ordered = matches!(call.name.as_str(), "percentile_cont" | "percentile_disc" | "listagg" | "string_agg");
    if !is_ordered && !call.order.is_empty() {
        return Err(Error::new(
            "INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX",
            format!("{} takes no WITHIN GROUP.", call.name),
        ));
    }
    let name = call.shown();
    Ok(Builder { call, reduce }.aggregate()?.named(name))
}

impl Call {
    fn shown(&self) -> String {
        let (name, defaults) = match (self.name.as_str(), self.arguments.len()) {
            ("array_agg", _) => ("collect_list", ""),
            (name @ "percentile", _) => (name, ", 1"),
            (name @ ("percentile_approx" | "approx_percentile"), 2) => (name, ", 10000"),
            (name @ ("listagg" | "string_agg"), 1) => (name, ", NULL"),
            (name, _) => (name, ""),
        };
        let has_flag =
            matches!(name, "first" | "first_value" | "last" | "last_value" | "any_value" | "approx_count_distinct");
        let arguments = names(self.arguments.get(..1).filter(|_| has_flag).unwrap_or(&self.arguments));
        let mut shown = format!("{name}({}{arguments}{defaults})", if self.distinct { "DISTINCT " } else { "" });
        if !self.order.is_empty() {
            let keys =
                self.order.iter().map(|(key, ascends)| format!("{}{}", key.name, if *ascends { "" } else { " DESC" }));
            shown += &format!(" WITHIN GROUP (ORDER BY {})", keys.collect::<Vec<_>>().join(", "));
        }
        shown.extend(self.filter.iter().map(|condition| format!(" FILTER (WHERE {})", condition.name)));
        shown
    }
}

struct Builder<'a> {
    call: Call,
    reduce: &'a mut dyn FnMut(Reduction) -> Result<Typed>,
}

impl Builder<'_> {
    fn aggregate(&mut self) -> Result<Typed> {
        let name = self.call.name.clone();
        match name.as_str() {
            "count" => self.reduce(count::count_udaf(), self.call.arguments.clone(), Int64),
            "count_if" => self.count(call("case when", vec![self.argument(0, Kind::Bool)?, Typed::scalar(1)])?),
            "approx_count_distinct" => {
                self.call.distinct = true;
                self.count(self.argument(0, Kind::Any)?)
            }
            "sum" | "avg" | "mean" if types::is_interval(&self.argument(0, Kind::Any)?.data_type) => {
                self.of_intervals()
            }
            "sum" | "try_sum" => self.sum(),
            "avg" | "mean" | "try_avg" => self.average(),
            "min" => self.same(min_max::min_udaf(), Kind::Any),
            "max" => self.same(min_max::max_udaf(), Kind::Any),
            "bool_and" | "every" => self.same(min_max::min_udaf(), Kind::Bool),
            "bool_or" | "any" | "some" => self.same(min_max::max_udaf(), Kind::Bool),
            "bit_and" => self.same(bit_and_or_xor::bit_and_udaf(), Kind::Integer),
            "bit_or" => self.same(bit_and_or_xor::bit_or_udaf(), Kind::Integer),
            "bit_xor" => self.same(bit_and_or_xor::bit_xor_udaf(), Kind::Integer),
            "first" | "first_value" | "any_value" => self.end(first_last::first_value_udaf()),
            "last" | "last_value" => self.end(first_last::last_value_udaf()),
            "variance" | "var_samp" => self.statistic(variance::var_samp_udaf()),
            "var_pop" => self.statistic(variance::var_pop_udaf()),
            "stddev" | "std" | "stddev_samp" => call("sqrt", vec![self.statistic(variance::var_samp_udaf())?]),
            "stddev_pop" => call("sqrt", vec![self.statistic(variance::var_pop_udaf())?]),
            "skewness" | "kurtosis" => self.shape(name == "skewness"),
            "corr" => self.statistic(correlation::corr_udaf()),
            "covar_samp" => self.statistic(covariance::covar_samp_udaf()),
            "covar_pop" => self.statistic(covariance::covar_pop_udaf()),
            "collect_list" | "array_agg" | "collect_set" | "mode" | "max_by" | "min_by" => self.of_all_values(&name),
            "listagg" | "string_agg" => self.joined(),
            _ => self.percentile(&name),
        }
    }

    fn argument(&self, index: usize, kind: Kind) -> Result<Typed> {
        let argument =
            self.call.arguments.get(index).ok_or_else(|| Error::internal("an aggregate lost an argument"))?;
        coerce(&self.call.name, argument.clone(), kind)
    }

    /// Every reduction skips nulls, so a `FILTER` need only turn the other rows' values into those.
    fn reduce(&mut self, function: Arc<AggregateUDF>, mut arguments: Vec<Typed>, returns: DataType) -> Result<Typed> {
        if let Some(condition) = &self.call.filter {
            condition.check_copies(arguments.len())?;
            let filtered = arguments.into_iter().map(|argument| call("case when", vec![condition.clone(), argument]));
            arguments = filtered.collect::<Result<_>>()?;
        }
        let ignores_nulls = matches!(function.name(), "first_value" | "last_value" | "array_agg");
        (self.reduce)(Reduction { function, arguments, distinct: self.call.distinct, ignores_nulls, returns })
    }

    fn count(&mut self, value: Typed) -> Result<Typed> {
        self.reduce(count::count_udaf(), vec![value], Int64)
    }

    fn same(&mut self, function: Arc<AggregateUDF>, kind: Kind) -> Result<Typed> {
        let value = self.argument(0, kind)?;
        let returns = value.data_type.clone();
        check_order(&self.call.name, &returns)?;
        if returns.is_nested() || returns.is_null() {
            let is_least = function.name() == "min";
            return self.finish(vec![value], returns, move |row| {
                Ok(if is_least { firsts(row).min() } else { firsts(row).max() }.into())
            });
        }
        self.reduce(function, vec![value], returns)
    }

    fn statistic(&mut self, function: Arc<AggregateUDF>) -> Result<Typed> {
        let arguments = (0..self.call.arguments.len()).map(|index| self.argument(index, Kind::Double));
        self.reduce(function, arguments.collect::<Result<_>>()?, Float64)
    }

    /// The value is wrapped in a struct, so that a null can count as the first or the last.
    fn end(&mut self, function: Arc<AggregateUDF>) -> Result<Typed> {
        let flag = self.call.arguments.get(1).map(Typed::value).transpose()?.flatten();
        let value = self.argument(0, Kind::Any)?;
        let mut wrapped = call("struct", vec![value.clone()])?;
        if self.call.ignores_nulls || flag.is_some_and(|flag| flag.is_true()) {
            wrapped = call("case when", vec![call("isnotnull", vec![value])?, wrapped])?;
        }
        let returns = wrapped.data_type.clone();
        field_at(self.reduce(function, vec![wrapped], returns)?, 0)
    }

    /// Gathers a struct of `values` from each row, and has `body` make the result from the array of them.
    fn finish(
        &mut self,
        values: Vec<Typed>,
        returns: DataType,
        body: impl Fn(&Row) -> Result<Value> + Send + Sync + 'static,
    ) -> Result<Typed> {
        let row = call("struct", values.into_iter().map(|value| value.named("")).collect())?;
        let gathered = array(row.data_type.clone());
        let rows = self.reduce(array_agg::array_agg_udaf(), vec![row], gathered)?;
        Typed::apply(Kernel::by_row(&self.call.shown(), &returns, true, body), vec![rows])
    }

    fn of_all_values(&mut self, name: &str) -> Result<Typed> {
        let (values, own) = (self.call.arguments.clone(), self.argument(0, Kind::Any)?.data_type);
        fn keyed<'a>(row: &Row<'a>) -> impl Iterator<Item = &'a Value> {
            row.list(0).iter().filter(|pair| !pair.item(1).is_null())
        }
        match name {
            "collect_set" => self.finish(values, array(own), |row| Ok(collections::distinct(firsts(row)))),
            "max_by" => self.finish(values, own, |row| {
                Ok(keyed(row).max_by_key(|pair| pair.item(1)).map(|pair| pair.item(0)).into())
            }),
            "min_by" => self.finish(values, own, |row| {
                Ok(keyed(row).max_by_key(|pair| std::cmp::Reverse(pair.item(1))).map(|pair| pair.item(0)).into())
            }),
            "mode" => self.finish(values, own, |row| {
                let mut counts = BTreeMap::new();
                firsts(row).for_each(|value| *counts.entry(value).or_insert(0) += 1);
                Ok(counts.into_iter().rev().max_by_key(|(_, count)| *count).map(|(value, _)| value).into())
            }),
            _ => self.finish(values, array(own), |row| Ok(firsts(row).collect())),
        }
    }

    fn joined(&mut self) -> Result<Typed> {
        if self.call.arguments.first().is_some_and(|values| values.data_type == DataType::Binary) {
            return Err(Error::unsupported(format!("{} of BINARY values", self.call.name)));
        }
        let separator = if self.call.arguments.len() > 1 { self.constant(1, Kind::Text)? } else { Value::Null };
        let (keys, ascents): (Vec<_>, Vec<_>) = self.call.order.iter().cloned().unzip();
        self.finish([self.argument(0, Kind::Text)?].into_iter().chain(keys).collect(), DataType::Utf8, move |row| {
            let mut rows: Vec<_> = row.list(0).iter().filter(|row| !row.item(0).is_null()).collect();
            for (position, ascends) in ascents.iter().enumerate().rev() {
                rows.sort_by(|a, b| {
                    if *ascends { a } else { b }.item(position + 1).cmp(if *ascends { b } else { a }.item(position + 1))
                });
            }
            if rows.is_empty() {
                Ok(Value::Null)
            } else {
                strings::join(rows.iter().map(|row| row.item(0).text()), separator.text())
            }
        })
    }

    fn constant(&self, index: usize, kind: Kind) -> Result<Value> {
        let message = || format!("{} needs a constant here.", self.call.name);
        self.argument(index, kind)?.value()?.ok_or_else(|| mismatch("NON_FOLDABLE_INPUT", message()))
    }
}

/// The first field of each gathered struct, unless it is null.
fn firsts<'a>(row: &Row<'a>) -> impl Iterator<Item = &'a Value> + use<'a> {
    row.list(0).iter().map(|gathered| gathered.item(0)).filter(|value| !value.is_null())
}
