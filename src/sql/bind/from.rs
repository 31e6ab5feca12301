//! What a `FROM` reads: tables, views, `WITH` queries, `VALUES` and table functions.

use std::sync::Arc;

use arrow::datatypes::DataType;
use datafusion_expr::JoinType;
use sqlparser::ast::{self, TableFactor, TableVersion};

use super::{
    Attribute, Binder, Bound, TREE_BYTES_A_BYTE,
    joins::joined,
    range::Range,
    same_name,
    scope::Visibility,
    select::{generator, rename},
};
use crate::{
    Error, Result,
    columnar::types::timestamp,
    sql::{
        catalog::{Moment, Relation, Source},
        functions::generators,
        nulls::Nulls,
        run::{METADATA, Rows, end_to_end},
        statement::{Name, Statement},
        syntax::{
            self, pivot,
            tree::{self, is_made_up},
        },
        typed::{PART_BYTES, Typed},
        values::{
            cast, size,
            types::{self, Strings},
        },
    },
    words,
};

impl Binder<'_> {
    pub(super) fn from(&mut self, select: &ast::Select) -> Result<Bound> {
        let mut so_far = None;
        for item in &select.from {
            so_far = Some(self.joins(so_far, item)?);
        }
        let mut bound = so_far.map_or_else(Bound::one_row, Ok)?;
        for view in &select.lateral_views {
            let (name, arguments) = generator(&view.lateral_view).ok_or_else(|| {
                Error::new(
                    "UNSUPPORTED_GENERATOR.NOT_GENERATOR",
                    "LATERAL VIEW needs a function that makes rows, such as explode.",
                )
            })?;
            let qualifier = tree::object_name(&view.lateral_view_name).parts;
            bound = self.lateral(bound, &name, arguments, view.outer, qualifier, &view.lateral_col_alias)?;
        }
        Ok(bound)
    }

    /// In Spark a comma is a cross join like any other, so `a, b JOIN c ON a.x = c.x` can see `a`.
    fn joins(&mut self, before: Option<Bound>, item: &ast::TableWithJoins) -> Result<Bound> {
        let mut left = match (before, &item.relation) {
            (Some(before), TableFactor::Function { name, args, alias, .. }) => {
                self.lateral_function(before, name, args, alias.as_ref())?
            }
            (Some(before), first) => joined(before, self.factor(first)?, JoinType::Inner, None)?,
            (None, first) => self.factor(first)?,
        };
        for join in &item.joins {
            if let Some((clause, alias)) = pivot::Clause::of(&join.relation) {
                left = alias.into_iter().try_fold(self.pivot(left, &clause)?, aliased)?;
                continue;
            }
            let right = self.factor(&join.relation)?;
            left = self.join(left, right, &join.join_operator)?;
        }
        Ok(left)
    }

    fn factor(&mut self, factor: &TableFactor) -> Result<Bound> {
        let (bound, alias) = match factor {
            TableFactor::Table { name, alias, args: Some(arguments), .. } => {
                (self.table_function(name, &arguments.args)?, alias)
            }
            TableFactor::Table { name, alias, version, sample: None, .. } => {
                (self.table(name, version.as_ref())?, alias)
            }
            TableFactor::Derived { lateral: false, subquery, alias, sample: None } => (self.query(subquery)?, alias),
            TableFactor::NestedJoin { table_with_joins, alias } => (self.joins(None, table_with_joins)?, alias),
            TableFactor::Derived { .. } | TableFactor::Function { .. } => {
                return Err(Error::unsupported("this use of LATERAL"));
            }
            _ => return Err(Error::new("PARSE_SYNTAX_ERROR", "Spark has no such form of table in FROM.")),
        };
        let column_bytes = PART_BYTES + alias.as_ref().map_or(0, |alias| alias.name.value.len());
        self.charge(bound.attributes.len().saturating_mul(column_bytes))?;
        match alias {
            Some(alias) => aliased(bound, alias).map_err(|error| match factor {
                TableFactor::Table { name, .. } if is_made_up(name) => {
                    Error { class: "INVALID_INLINE_TABLE.NUM_COLUMNS_MISMATCH".to_owned(), ..error }
                }
                _ => error,
            }),
            None => Ok(bound),
        }
    }

    fn table(&mut self, written: &ast::ObjectName, version: Option<&TableVersion>) -> Result<Bound> {
        let name = tree::object_name(written);
        let last = written.0.last().and_then(ast::ObjectNamePart::as_ident);
        if let Some(string) = last.filter(|last| last.quote_style == Some('\'')) {
            return Err(Error::new(
                "PARSE_SYNTAX_ERROR",
                format!("Syntax error at '{}': a string cannot name a table.", string.value),
            )
            .help("A path goes in backticks, after its format: delta.`/data/t`.")
            .at(name.span));
        }
        if last.is_some_and(|last| last.quote_style.is_none() && last.value.contains('@')) {
            let note = "An @ after a table's name works on Databricks. In open-source Delta, write VERSION AS OF or TIMESTAMP AS OF.";
            self.outside.catalog.note(note.to_owned());
        }
        match version {
            Some(TableVersion::TimestampAsOf(ast::Expr::Tuple(rows))) if is_made_up(written) => {
                self.within(Vec::new(), |binder| binder.inline_table(rows))
            }
            _ => self.named_table(&name, version),
        }
        .map_err(|error| error.at(name.span))
    }

    fn named_table(&mut self, name: &Name, version: Option<&TableVersion>) -> Result<Bound> {
        let is_named =
            |cte: &ast::Cte| matches!(name.parts.as_slice(), [only] if same_name(only, &cte.alias.name.value));
        if let Some((position, cte)) = self.ctes.iter().cloned().enumerate().rfind(|(_, cte)| is_named(cte)) {
            if version.is_some() {
                return Err(Error::new(
                    "UNSUPPORTED_FEATURE.TIME_TRAVEL",
                    "A WITH query has no versions to travel to.",
                ));
            }
            let later = self.ctes.split_off(position);
            let bound = self.query(&cte.query);
            self.ctes.extend(later);
            return aliased(bound?, &cte.alias);
        }
        let moment = version.map(|version| self.moment(version)).transpose()?;
        let catalog = self.outside.catalog;
        let frame = self.outside.definitions.and_then(|definitions| definitions.frame(name));
        let mut bound = match frame.filter(|_| moment.is_none()) {
            Some(frame) => self.frame_view(&frame)?,
            None => match catalog.relation(name, moment)? {
                Relation::Table(source) => self.scan(source)?,
                Relation::View { query, columns } => {
                    self.view(&query, &columns).map_err(|error| Error { span: None, ..error })?
                }
            },
        };
        if let Some(schema) = self.outside.definitions.and_then(|definitions| definitions.view_schema(name)) {
            bound = self.conform(bound, name, &schema)?;
        }
        let implied = [catalog.current_catalog(), catalog.current_database()]
            .into_iter()
            .take(3_usize.saturating_sub(name.parts.len()));
        let parts =
            name.parts.iter().map(|part| part.split_once('@').map_or(part.as_str(), |(table, _)| table).to_owned());
        let qualifier: Vec<_> = implied.chain(parts).collect();
        bound.attributes.iter_mut().for_each(|column| column.qualifier.clone_from(&qualifier));
        Ok(bound)
    }

    fn moment(&mut self, version: &TableVersion) -> Result<Moment> {
        match version {
            TableVersion::TimestampAsOf(instant) => return self.instant(instant),
            TableVersion::VersionAsOf(ast::Expr::Value(ast::ValueWithSpan {
                value: ast::Value::Number(digits, _),
                ..
            })) => digits.parse().ok(),
            _ => None,
        }
        .map(Moment::Version)
        .ok_or_else(|| {
            Error::new(
                "PARSE_SYNTAX_ERROR",
                "Time travel takes VERSION AS OF a whole number, or TIMESTAMP AS OF a time.",
            )
        })
    }

    fn scan(&mut self, source: Arc<dyn Source>) -> Result<Bound> {
        let mut attributes = self.attributes(&source.schema(), &[]);
        if source.has_file_metadata() {
            attributes.push(self.file_metadata());
        }
        Bound::of_source(attributes, source)
    }

    pub(super) fn file_metadata(&mut self) -> Attribute {
        let (text, size, time) = (|| DataType::Utf8, DataType::Int64, timestamp());
        let fields =
            [("file_path", text()), ("file_name", text()), ("file_size", size), ("file_modification_time", time)];
        Attribute { visibility: Visibility::ByName, ..self.attribute(METADATA, types::structure(fields)) }
    }

    /// A view sees nothing of the query that reads it.
    fn view(&mut self, text: &str, columns: &[String]) -> Result<Bound> {
        self.charge(text.len().saturating_mul(TREE_BYTES_A_BYTE))?;
        let Statement::Query(query) = syntax::parse(text)? else {
            return Err(Error::internal("a view is not a query"));
        };
        let hidden = (std::mem::take(&mut self.ctes), std::mem::take(&mut self.outer_frames));
        let bound = self.query(&query.tree);
        (self.ctes, self.outer_frames) = hidden;
        let mut bound = bound?;
        bound.attributes.iter_mut().zip(columns).for_each(|(column, name)| column.name.clone_from(name));
        Ok(bound)
    }

    /// `VALUES`. Each row is worked out here, so that the plan holds only a table.
    fn inline_table(&mut self, rows: &[ast::Expr]) -> Result<Bound> {
        let invalid = |why: &str, message: String| Error::new(&format!("INVALID_INLINE_TABLE.{why}"), message);
        let mut columns: Vec<Vec<_>> = Vec::new();
        for (number, row) in (1..).zip(rows) {
            let cells = if let ast::Expr::Tuple(cells) = row { cells.as_slice() } else { std::slice::from_ref(row) };
            if number == 1 {
                columns.resize(cells.len(), Vec::new());
            } else if cells.len() != columns.len() {
                let message = format!(
                    "Row {number} has {}, but the first has {}.",
                    words::count(cells.len(), "value"),
                    columns.len()
                );
                return Err(invalid("NUM_COLUMNS_MISMATCH", message));
            }
            for (position, (cell, column)) in cells.iter().zip(&mut columns).enumerate() {
                let value = self.value_or_default(cell, position)?;
                if value.expr.is_volatile() {
                    let message = format!("VALUES takes only constants, and `{}` is not one.", value.name);
                    return Err(
                        invalid("CANNOT_EVALUATE_EXPRESSION_IN_INLINE_TABLE", message).help("Use a SELECT instead.")
                    );
                }
                column.push(Rows::constant(&value.expr)?);
            }
        }
        let (mut attributes, mut arrays) = (Vec::new(), Vec::new());
        for (name, cells) in (1..).map(|position| format!("col{position}")).zip(columns) {
            let data_type =
                types::common_of(cells.iter().map(|cell| cell.data_type()), Strings::Stay).ok_or_else(|| {
                    invalid(
                        "INCOMPATIBLE_TYPES_IN_INLINE_TABLE",
                        format!("The values in `{name}` have no type in common."),
                    )
                    .help("Write every row's value the same way: all numbers, all strings, or all dates.")
                })?;
            self.charge(size::of_lone_values(cells.len(), &data_type)?)?;
            let cells = cells.iter().map(|cell| cast::cast(cell, &data_type)).collect::<Result<Vec<_>>>()?;
            let values = end_to_end(&cells)?;
            let nulls = Nulls::at_top(values.logical_null_count() > 0);
            arrays.push(values);
            attributes.push(Attribute { nulls, ..self.attribute(&name, data_type) });
        }
        Bound::of_columns(attributes, arrays, rows.len())
    }

    fn table_function(&mut self, written: &ast::ObjectName, arguments: &[ast::FunctionArg]) -> Result<Bound> {
        let (name, span) = (tree::function_name(written), tree::object_name(written).span);
        if generators::exists(&name) {
            return self.lateral_function(Bound::one_row()?, written, arguments, None).map_err(|error| error.at(span));
        }
        if name == super::read_files::NAME {
            let source = self.read_files(arguments).map_err(|error| error.at(span))?;
            return self.scan(source);
        }
        let values =
            self.within(Vec::new(), |binder| binder.arguments(unnamed(arguments)?)).map_err(|error| error.at(span))?;
        if let Some(routine) = self.routine(written).filter(|_| name != "range" && !is_made_up(written)) {
            return self.table_routine(&routine, values).map_err(|error| error.at(span));
        }
        let source = match values.as_slice() {
            [text] if is_made_up(written) => {
                let description =
                    syntax::parse(&text.name).and_then(|statement| self.outside.catalog.describe(&statement));
                self.outside
                    .catalog
                    .note("DESCRIBE inside a FROM works on Databricks, but not in open-source Spark.".to_owned());
                description.map_err(|error| Error { span: None, ..error })
            }
            _ if name == "range" => Range::new(values).map(|range| Arc::new(range) as _),
            _ => self.lab_function(&name, &values),
        };
        self.scan(source.map_err(|error| error.at(span))?)
    }

    fn lab_function(&self, name: &str, arguments: &[Typed]) -> Result<Arc<dyn Source>> {
        let arguments = arguments.iter().map(|argument| Rows::constant(&argument.expr)).collect::<Result<Vec<_>>>()?;
        self.outside.catalog.table_function(name, &arguments)?.ok_or_else(|| match name {
            "cloud_files" | "collations" | "sql_keywords" | "variant_explode" => Error::unsupported(name),
            _ => {
                Error::new("UNRESOLVABLE_TABLE_VALUED_FUNCTION", format!("There is no table function called `{name}`."))
            }
        })
    }

    fn lateral_function(
        &mut self,
        input: Bound,
        name: &ast::ObjectName,
        arguments: &[ast::FunctionArg],
        alias: Option<&ast::TableAlias>,
    ) -> Result<Bound> {
        let name = tree::function_name(name);
        if !generators::exists(&name) {
            return Err(Error::unsupported(format!("LATERAL {name}")));
        }
        let qualifier = alias.iter().map(|alias| alias.name.value.clone()).collect();
        let names: Vec<_> = alias.iter().flat_map(|alias| &alias.columns).map(|column| column.name.clone()).collect();
        self.lateral(input, &name, unnamed(arguments)?, false, qualifier, &names)
    }

    /// Joins each row of `input` to the rows that a generator makes of it.
    fn lateral(
        &mut self,
        input: Bound,
        generator: &str,
        arguments: Vec<&ast::Expr>,
        is_outer: bool,
        qualifier: Vec<String>,
        names: &[ast::Ident],
    ) -> Result<Bound> {
        let Bound { plan, mut attributes } = input;
        let generated = self.within(attributes.clone(), |binder| {
            let values = rename(binder.generate(generator, arguments, is_outer)?, names)?;
            let plan = binder.evaluate_generators(plan)?;
            binder.extend(plan, values)
        })?;
        attributes.extend(
            generated.attributes.into_iter().map(|column| Attribute { qualifier: qualifier.clone(), ..column }),
        );
        Ok(Bound { plan: generated.plan, attributes })
    }
}

fn unnamed(arguments: &[ast::FunctionArg]) -> Result<Vec<&ast::Expr>> {
    arguments
        .iter()
        .map(|argument| tree::unnamed(argument).ok_or_else(|| Error::unsupported("named arguments")))
        .collect()
}

fn aliased(mut bound: Bound, alias: &ast::TableAlias) -> Result<Bound> {
    bound.attributes.retain(|column| column.visibility != Visibility::Qualified);
    bound.attributes.iter_mut().for_each(|column| column.qualifier = vec![alias.name.value.clone()]);
    let shown: Vec<_> = bound.attributes.iter_mut().filter(|column| column.visibility == Visibility::Shown).collect();
    if !alias.columns.is_empty() && alias.columns.len() != shown.len() {
        let (columns, names) = (words::count(shown.len(), "column"), words::count(alias.columns.len(), "name"));
        let message = format!("`{}` has {columns}, but is given {names} for them.", alias.name.value);
        return Err(Error::new("ASSIGNMENT_ARITY_MISMATCH", message).at(tree::span(alias.name.span)));
    }
    shown.into_iter().zip(&alias.columns).for_each(|(column, new)| column.name.clone_from(&new.name.value));
    Ok(bound)
}
