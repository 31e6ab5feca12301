//! Names that statements have defined: a view's fixed columns, variables, and functions written in SQL.

use std::{cell::Cell, sync::Arc};

use arrow::datatypes::{DataType, Schema};
use sqlparser::ast;

use super::{
    Attribute, Binder, Bound, Clause, TREE_BYTES_A_BYTE, same_name,
    scope::{fields, find},
    surroundings::Surroundings,
};
use crate::{
    Error, Result,
    columnar::zone::Zone,
    error::{ErrorKind, Span},
    sql::{
        catalog::Catalog,
        definitions::{Definitions, Parameter, Returns, Routine, SchemaMode, ViewSchema},
        functions, limits,
        run::{self, Kernel, Rows},
        statement::{Name, Statement},
        syntax::{self, parse_expression, parse_type, tree},
        typed::{Bulk, Typed},
        values::{
            Value,
            types::{self, sql_name},
        },
    },
    words,
};

/// What a call of a function costs a plan, besides the function's text.
const CALL_BYTES: usize = 10_000;

impl Binder<'_> {
    /// Gives a view's own columns, from those that its query has now.
    pub(super) fn conform(&mut self, bound: Bound, view: &Name, schema: &ViewSchema) -> Result<Bound> {
        if schema.mode == SchemaMode::Evolution {
            return Ok(bound);
        }
        let (view, mut values) = (view.parts.join("."), Vec::new());
        let help = "A view's columns are fixed when it is made. Make it again, with CREATE OR REPLACE VIEW.";
        for (position, column) in schema.columns.iter().enumerate() {
            let alike = |count| schema.columns.iter().take(count).filter(|it| it.source == column.source).count();
            let found: Vec<_> = bound.attributes.iter().filter(|it| same_name(&it.name, &column.source)).collect();
            let Some(found) = found.get(alike(position)) else {
                let message =
                    format!("The view {view} needs a column `{}`, and its query no longer has one.", column.source);
                return Err(Error::new("INCOMPATIBLE_VIEW_SCHEMA_CHANGE", message).help(help));
            };
            let own = column.data_type.as_ref().filter(|_| schema.mode != SchemaMode::TypeEvolution);
            let own = own.map_or(found.data_type.clone(), |own| types::canonical(&own.arrow()));
            if schema.mode == SchemaMode::Binding && !types::can_up_cast(&found.data_type, &own) {
                let (now, own) = (sql_name(&found.data_type), sql_name(&own));
                let message = format!("The view {view} has `{}` as {own}, and its query now gives {now}.", column.name);
                return Err(Error::new("CANNOT_UP_CAST_DATATYPE", message).help(help));
            }
            values.push(found.value().cast(&own)?.named(&column.name));
        }
        self.project(bound.plan, values)
    }

    /// A parameter of the table function that is being bound, or else a variable.
    pub(super) fn defined_value(&mut self, name: &Name) -> Result<Option<Typed>> {
        let parameters: Vec<_> = self.parameters.iter().map(|(parameter, _)| parameter.clone()).collect();
        if let Some((found, length)) = find(&parameters, name)?
            && let Some((_, value)) = self.parameters.iter().find(|(parameter, _)| parameter.id == found.id)
        {
            return fields(value.clone().named(&found.name), &name.parts, length).map(Some);
        }
        let Some(definitions) = self.outside.definitions else { return Ok(None) };
        for qualifier in [&["system", "session"][..], &["session"], &[]] {
            if qualifier.iter().zip(&name.parts).all(|(word, part)| same_name(word, part))
                && let Some(own) = name.parts.get(qualifier.len())
                && let Some(variable) = definitions.variable(&own.to_lowercase())
            {
                let value = self.apart(None, &variable.value, |binder| binder.stored_expression(&variable.value))?;
                let value = Typed { label: Some(own.clone()), ..value.named(own) };
                return fields(value, &name.parts, qualifier.len() + 1).map(Some);
            }
        }
        Ok(None)
    }

    /// Spark's own functions come first.
    pub(super) fn routine(&self, written: &ast::ObjectName) -> Option<Routine> {
        let routine = self.outside.definitions?.routine(&tree::object_name(written))?;
        (!self.is_built_in(&tree::function_name(written))).then_some(routine)
    }

    pub fn is_built_in(&self, name: &str) -> bool {
        let outside = Surroundings { definitions: None, seed: Cell::new(0), ..*self.outside };
        let call = tree::call(name, Span { start: 0, end: 0 }, Vec::new());
        let bound = Binder::new(&outside).over(Vec::new(), Clause::Value, &call);
        !bound.is_err_and(|error| error.kind() == ErrorKind::UnresolvedRoutine)
    }

    /// Binds a function as a call would, with its defaults and nulls for arguments.
    pub fn check_routine(&mut self, routine: &Routine) -> Result<()> {
        let needed = routine.parameters.iter().filter(|parameter| parameter.default.is_none());
        let nulls = needed.map(|_| Typed::literal(&Value::Null, &DataType::Null)).collect::<Result<_>>()?;
        match routine.returns {
            Returns::Table(_) => self.table_routine(routine, nulls).map(drop),
            _ => self.scalar_routine(routine, nulls).map(drop),
        }
    }

    /// Each argument is worked out once, and the body then reads it as a column.
    pub(super) fn scalar_routine(&mut self, routine: &Routine, arguments: Vec<Typed>) -> Result<Typed> {
        let returns = match &routine.returns {
            Returns::Inferred => None,
            Returns::Value(data_type) => Some(parse_type(data_type)?),
            Returns::Table(_) => {
                let message = format!("{} gives a table, so it belongs in a FROM.", routine.name);
                return Err(Error::new("NOT_A_SCALAR_FUNCTION", message));
            }
        };
        let shown = format!("{}({})", routine.name, functions::names(&arguments));
        let (parameters, arguments): (Vec<_>, Vec<_>) = self.pass(routine, arguments)?.into_iter().unzip();
        let schema = Arc::new(Schema::new(parameters.iter().map(Attribute::field).collect::<Vec<_>>()));
        let zone = Zone::named(&routine.time_zone).unwrap_or_default();
        let body = self.inside(routine, |binder| {
            let _zone = zone.clone().enter();
            let body = binder.over(parameters, Clause::Value, &parse_expression(&routine.body)?.tree)?;
            if let Some(returns) = &returns { body.cast(returns) } else { Ok(body) }
        })?;
        let Typed { expr, data_type, bulk, .. } = body;
        let is_volatile = expr.is_volatile();
        let kernel = Kernel::new(
            &if is_volatile { self.id() } else { routine.name.clone() },
            &data_type,
            move |arguments, rows| {
                let arguments = run::batch(&schema, rows.columns(arguments)?, rows.count())?;
                let _zone = zone.clone().enter();
                rows.context.on(&arguments).column(&expr)
            },
        );
        let call = match is_volatile {
            true => Typed::unfolded(arguments, data_type, |arguments| kernel.volatile().call(arguments)),
            false => Typed::apply(kernel, arguments),
        }?;
        Ok(Typed { bulk: call.bulk.max(Bulk { depth: bulk.depth, ..Bulk::LEAF }), ..call.named(shown) })
    }

    pub(super) fn table_routine(&mut self, routine: &Routine, arguments: Vec<Typed>) -> Result<Bound> {
        let Returns::Table(columns) = &routine.returns else {
            let message = format!("{} gives one value, and not a table.", routine.name);
            return Err(Error::new("NOT_A_TABLE_FUNCTION", message));
        };
        if routine.time_zone != Zone::session().name() {
            return Err(Error::unsupported("a table function that was made in another time zone"));
        }
        let mut parameters = self.pass(routine, arguments)?;
        for (_, value) in &mut parameters {
            *value = Typed::from_array(&Rows::constant(&value.expr)?)?;
        }
        let bound = self.inside(routine, |binder| {
            binder.parameters = parameters;
            match syntax::parse(&routine.body)? {
                Statement::Query(query) => binder.query(&query.tree),
                _ => Err(Error::new("USER_DEFINED_FUNCTIONS.SQL_TABLE_UDF_BODY_MUST_BE_A_QUERY", "It needs a query.")),
            }
        })?;
        if columns.is_empty() {
            return Ok(bound);
        }
        if columns.len() != bound.attributes.len() {
            let (declared, given) = (words::count(columns.len(), "column"), bound.attributes.len());
            let message = format!("{} is declared with {declared}, and its query gives {given}.", routine.name);
            return Err(Error::new("USER_DEFINED_FUNCTIONS.RETURN_COLUMN_COUNT_MISMATCH", message));
        }
        let values = bound.values().into_iter().zip(columns);
        let values = values.map(|(value, column)| Ok(value.cast(&parse_type(&column.data_type)?)?.named(&column.name)));
        self.project(bound.plan, values.collect::<Result<_>>()?)
    }

    /// Each parameter, with its argument or its default.
    fn pass(&mut self, routine: &Routine, arguments: Vec<Typed>) -> Result<Vec<(Attribute, Typed)>> {
        let least = routine.parameters.iter().filter(|parameter| parameter.default.is_none()).count();
        functions::check_count(&routine.name, arguments.len(), least, routine.parameters.len())?;
        let qualifier: Vec<_> = routine.name.rsplit('.').take(1).map(str::to_owned).collect();
        let (mut arguments, mut passed) = (arguments.into_iter(), Vec::new());
        for Parameter { name, data_type, default } in &routine.parameters {
            let (data_type, default) = (parse_type(data_type)?, default.as_deref().unwrap_or("NULL"));
            let value = match arguments.next() {
                Some(value) => value,
                None => self.inside(routine, |binder| binder.stored_expression(default))?,
            };
            let parameter = Attribute { qualifier: qualifier.clone(), ..self.attribute(name, data_type.clone()) };
            passed.push((parameter, value.cast(&data_type)?));
        }
        Ok(passed)
    }

    fn stored_expression(&mut self, text: &str) -> Result<Typed> {
        self.over(Vec::new(), Clause::Value, &parse_expression(text)?.tree)
    }

    fn inside<T>(&mut self, routine: &Routine, bind: impl FnOnce(&mut Binder) -> Result<T>) -> Result<T> {
        self.charge(CALL_BYTES)?;
        let definitions = self.outside.definitions.map(|definitions| definitions.inside(routine));
        self.apart(definitions.as_deref(), &routine.body, bind)
    }

    /// Binds a stored `text`, which sees nothing of the query around it, and still counts towards that query's limits.
    pub(super) fn apart<T>(
        &mut self,
        definitions: Option<&dyn Definitions>,
        text: &str,
        bind: impl FnOnce(&mut Binder) -> Result<T>,
    ) -> Result<T> {
        self.charge(text.len().saturating_mul(TREE_BYTES_A_BYTE))?;
        limits::check(self.depth + 1, limits::QUERY_NESTING, "levels of queries, counting views and functions")?;
        let catalog = definitions.map_or(self.outside.catalog, |definitions| definitions as &dyn Catalog);
        let outside = Surroundings { catalog, definitions, now: self.outside.now, seed: self.outside.seed.clone() };
        let Self { may_scan, ids, queries, bytes, depth, calls, .. } = *self;
        let mut inner = Binder { may_scan, ids, queries, bytes, depth: depth + 1, calls, ..Binder::new(&outside) };
        let bound = bind(&mut inner);
        (self.ids, self.queries, self.bytes) = (inner.ids, inner.queries, inner.bytes);
        self.outside.seed.set(outside.seed.get());
        bound.map_err(|error| Error { span: None, ..error })
    }
}
