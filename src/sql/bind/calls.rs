//! Calls: sorts them into aggregates, windows, lambdas, and functions of the outside or of their arguments alone.

use arrow::datatypes::DataType;
use datafusion_expr::{
    Expr,
    expr::{AggregateFunction, NullTreatment},
};
use sqlparser::ast;

use super::{
    Binder, Clause,
    scope::{Attribute, Visibility},
};
use crate::{
    Error, Result,
    columnar::{
        types::{timestamp, timestamp_ntz},
        zone::Zone,
    },
    sql::{
        functions::{self, aggregates::Reduction, generators, nullability, random, time_windows},
        limits,
        syntax::tree,
        typed::Typed,
        values::{Value, calendar},
    },
};

impl Binder<'_> {
    pub(super) fn call(&mut self, function: &ast::Function) -> Result<Typed> {
        let name = tree::function_name(&function.name);
        let arguments = tree::arguments(function);
        limits::check_expression_depth(self.calls)?;
        let computed = self.frame.aggregates.len() + self.frame.windows.len();
        limits::check(computed, limits::AGGREGATES, "aggregates and windows in one SELECT")?;
        self.calls += 1;
        let value = if function.over.is_some() || functions::aggregates::exists(&name) {
            self.aggregate_or_window(&name, function)
        } else if arguments.iter().any(|argument| matches!(argument, ast::Expr::Lambda(_))) {
            self.higher_order(&name, &arguments)
        } else {
            self.arguments(arguments).and_then(|arguments| self.scalar(&name, arguments, function))
        };
        self.calls -= 1;
        let value = value.map_err(|error| error.at(tree::object_name(&function.name).span))?;
        Ok(Typed { nulls: nullability::fixed(&name).unwrap_or(value.nulls), ..value })
    }

    fn scalar(&mut self, name: &str, mut arguments: Vec<Typed>, function: &ast::Function) -> Result<Typed> {
        if let Some(function) = self.python_function(name, &mut arguments)? {
            return self.call_python(function, arguments);
        }
        if super::window::FUNCTIONS.contains(&name) {
            return Err(Error::new("WINDOW_FUNCTION_WITHOUT_OVER_CLAUSE", format!("{name} needs an OVER clause."))
                .help("Say how the rows are ordered: OVER (ORDER BY …)."));
        }
        if generators::exists(name) {
            let place = if self.frame.clause == Clause::Select { "NESTED_IN_EXPRESSIONS" } else { "OUTSIDE_SELECT" };
            let message = format!("{name} makes rows, so it has to stand by itself in a SELECT or a FROM.");
            return Err(Error::new(&format!("UNSUPPORTED_GENERATOR.{place}"), message));
        }
        let value = match self.session_function(name, &arguments)? {
            Some(value) => value,
            None if name == time_windows::NAME => self.time_window(arguments)?,
            None if let Some(routine) = self.routine(&function.name) => self.scalar_routine(&routine, arguments)?,
            None if name == "/" && self.divides_whole(&arguments) => functions::call("div", arguments)?,
            None => functions::call(name, arguments)?,
        };
        let has_modifier =
            function.filter.is_some() || function.null_treatment.is_some() || !function.within_group.is_empty();
        if has_modifier || tree::is_distinct(function) {
            let message =
                format!("{name} is no aggregate, so it takes no DISTINCT, FILTER, WITHIN GROUP or IGNORE NULLS.");
            return Err(Error::new("INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX", message));
        }
        Ok(value)
    }

    fn divides_whole(&self, sides: &[Typed]) -> bool {
        self.outside.definitions.is_some_and(|it| it.divides_integers_whole())
            && sides.iter().all(|side| side.data_type.is_integer())
    }

    /// A function that reads the clock, the seed, the catalog or the query around it.
    pub(super) fn session_function(&mut self, name: &str, arguments: &[Typed]) -> Result<Option<Typed>> {
        let (catalog, now, zone) = (self.outside.catalog, self.now(), Zone::session());
        let (shown, value, data_type): (&str, Value, _) = match name {
            "now" | "current_timestamp" => (name, now.into(), timestamp()),
            "localtimestamp" => (name, zone.local(now).into(), timestamp_ntz()),
            "current_date" | "curdate" => {
                ("current_date", zone.local(now).div_euclid(calendar::DAY).into(), DataType::Date32)
            }
            "current_timezone" => (name, zone.name().into(), DataType::Utf8),
            "current_catalog" => (name, catalog.current_catalog().into(), DataType::Utf8),
            "current_database" | "current_schema" => {
                ("current_schema", catalog.current_database().into(), DataType::Utf8)
            }
            "current_user" | "user" | "session_user" => (name, "learner".into(), DataType::Utf8),
            "unix_timestamp" if arguments.is_empty() => {
                let shown = "unix_timestamp(current_timestamp(), yyyy-MM-dd HH:mm:ss)";
                return Ok(Some(Typed::scalar(now.div_euclid(calendar::SECOND)).named(shown)));
            }
            "input_file_name" => {
                return functions::check_count(name, arguments.len(), 0, 0).and_then(|()| self.file_name()).map(Some);
            }
            "grouping" | "grouping_id" => return super::grouping::marker(name, arguments).map(Some),
            "spark_partition_id" => {
                functions::check_count(name, arguments.len(), 0, 0)?;
                return Ok(Some(self.partition_number().named("SPARK_PARTITION_ID()")));
            }
            _ if random::exists(name) => {
                let (seed, partition) = (self.outside.next_seed(), self.partition_number());
                return random::call(name, arguments, seed, partition, &self.id()).map(Some);
            }
            _ => return Ok(None),
        };
        functions::check_count(name, arguments.len(), 0, 0)?;
        Ok(Some(Typed::literal(&value, &data_type)?.named(format!("{shown}()"))))
    }

    fn partition_number(&self) -> Typed {
        let column = self.frame.attributes.iter().find(|attribute| attribute.visibility == Visibility::Partition);
        let is_after_grouping = !self.frame.aggregates.is_empty() && !self.frame.in_aggregate;
        column.filter(|_| !is_after_grouping).map_or(Typed::scalar(0), Attribute::value)
    }

    fn file_name(&self) -> Result<Typed> {
        let mut sources = self.frame.attributes.iter().filter(|attribute| attribute.visibility == Visibility::ByName);
        let path = match (sources.next(), sources.next()) {
            (Some(metadata), None) => functions::field(metadata.value(), "file_path")?,
            (None, _) if self.frame.attributes.is_empty() => Typed::scalar(""),
            (None, _) => {
                return Err(Error::unsupported("input_file_name anywhere but in a SELECT straight from a table"));
            }
            _ => {
                let class = "MULTI_SOURCES_UNSUPPORTED_FOR_EXPRESSION";
                return Err(Error::new(class, "input_file_name cannot tell which of the query's tables is meant.")
                    .help("Use t._metadata.file_path."));
            }
        };
        Ok(path.named("input_file_name()"))
    }

    fn aggregate_or_window(&mut self, name: &str, function: &ast::Function) -> Result<Typed> {
        if let Some(window) = &function.over {
            return self.window(name, function, window);
        }
        let message = format!("The aggregate {name} cannot stand here.");
        match self.frame.clause {
            _ if self.frame.in_aggregate => {
                return Err(Error::new(
                    "NESTED_AGGREGATE_FUNCTION",
                    format!("The aggregate {name} is inside another."),
                )
                .help("Work out the inner one in a subquery."));
            }
            Clause::Where => {
                return Err(Error::new("INVALID_WHERE_CONDITION", message)
                    .help("WHERE sees single rows. Use HAVING for groups."));
            }
            Clause::GroupBy => return Err(Error::new("GROUP_BY_AGGREGATE", message)),
            Clause::Value | Clause::On => return Err(Error::new("UNSUPPORTED_EXPR_FOR_OPERATOR", message)),
            _ => {}
        }
        self.frame.in_aggregate = true;
        let call = self.aggregate_call(name, function);
        self.frame.in_aggregate = false;
        functions::aggregates::build(call?, &mut |reduction| {
            let Reduction { function, arguments, distinct, ignores_nulls, returns } = reduction;
            let arguments = arguments.into_iter().map(|argument| argument.expr).collect();
            let nulls = ignores_nulls.then_some(NullTreatment::IgnoreNulls);
            let expr = Expr::AggregateFunction(AggregateFunction::new_udf(
                function,
                arguments,
                distinct,
                None,
                Vec::new(),
                nulls,
            ));
            let fresh = self.attribute("", returns);
            Ok(remember(&mut self.frame.aggregates, fresh, expr))
        })
    }

    pub(super) fn aggregate_call(
        &mut self,
        name: &str,
        function: &ast::Function,
    ) -> Result<functions::aggregates::Call> {
        let distinct = tree::is_distinct(function);
        self.frame.has_distinct_aggregate |= distinct;
        let arguments = match tree::arguments(function).as_slice() {
            [ast::Expr::Wildcard(_)] if name == "count" && !distinct => vec![Typed::scalar(1).named("1")],
            [ast::Expr::QualifiedWildcard(..)] if name == "count" && !distinct => {
                return Err(Error::new("LAB_COUNT_OF_TABLE_STAR", "Spark does not allow count(table.*).")
                    .help("Write count(*), or name a column."));
            }
            [] if name == "count" => {
                return Err(Error::new("WRONG_NUM_ARGS.WITH_SUGGESTION", "count needs an argument.")
                    .help("count(*) counts rows."));
            }
            arguments => self.arguments(arguments.iter().copied())?,
        };
        let filter = function.filter.as_ref().map(|condition| self.expression(condition)).transpose()?;
        let filter = match (filter, self.frame.pivot_filter.clone()) {
            (Some(own), Some(pivot)) => Some(functions::call("and", vec![own, pivot])?),
            (own, pivot) => own.or(pivot),
        };
        let order = function
            .within_group
            .iter()
            .map(|key| Ok((self.expression(&key.expr)?, super::select::is_ascending(&key.options))));
        let (order, ignores_nulls) = (order.collect::<Result<_>>()?, function.null_treatment.is_some());
        Ok(functions::aggregates::Call { name: name.to_owned(), arguments, distinct, ignores_nulls, filter, order })
    }
}

/// The column that will hold `expr`: an earlier one if the query has asked for the same before.
pub(super) fn remember(known: &mut Vec<(Attribute, Expr)>, fresh: Attribute, expr: Expr) -> Typed {
    if let Some((attribute, _)) = known.iter().find(|(_, earlier)| *earlier == expr) {
        return attribute.value();
    }
    let value = fresh.value();
    known.push((fresh, expr));
    value
}
