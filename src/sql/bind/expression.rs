//! Expressions.

use arrow::datatypes::DataType;
use datafusion_common::ScalarValue;
use sqlparser::ast;

use super::{
    Binder, Clause,
    literal::literal,
    same_name,
    scope::{Attribute, Visibility, as_reference},
};
use crate::{
    Error, Result,
    columnar::types::timestamp,
    sql::{
        catalog::Moment,
        functions,
        statement::Name,
        syntax::tree,
        typed::Typed,
        values::{Value, types::sql_name},
    },
};

/// Functions that need no brackets, unless a column has their name.
const BARE_FUNCTIONS: [&str; 5] = ["current_date", "current_timestamp", "current_user", "user", "session_user"];

impl Binder<'_> {
    pub(super) fn in_clause(&mut self, clause: Clause, expr: &ast::Expr) -> Result<Typed> {
        self.frame.clause = clause;
        let value = self.expression(expr)?;
        let class = match clause {
            Clause::On => "JOIN_CONDITION_IS_NOT_BOOLEAN_TYPE",
            Clause::Where | Clause::Having | Clause::Qualify => "DATATYPE_MISMATCH.FILTER_NOT_BOOLEAN",
            _ => return Ok(value),
        };
        if value.data_type != DataType::Boolean {
            let message =
                format!("A condition must be true or false, but `{}` is {}.", value.name, sql_name(&value.data_type));
            return Err(Error::new(class, message));
        }
        Ok(value)
    }

    pub(super) fn expression(&mut self, expr: &ast::Expr) -> Result<Typed> {
        let value = match expr {
            ast::Expr::Value(value) => literal(value),
            ast::Expr::Function(function) => self.call(function),
            _ if let Some(reference) = as_reference(expr) => self.referenced(&reference),
            ast::Expr::Identifier(name) => self.column(&tree::name([name])),
            ast::Expr::CompoundIdentifier(parts) => self.column(&tree::name(parts)),
            _ => self.rare_expression(expr),
        }?;
        // A call's arguments are paid for already.
        let is_call = matches!(expr, ast::Expr::Function(_)) && !value.is_constant();
        self.charge(if is_call { value.name.len() } else { value.footprint() })?;
        Ok(value)
    }

    /// Apart from `expression`, whose stack frame is paid for at each level of a deep tree.
    fn rare_expression(&mut self, expr: &ast::Expr) -> Result<Typed> {
        match expr {
            ast::Expr::Prefixed { prefix, value } => {
                let text = self.expression(value)?.name;
                self.typed_literal(&prefix.value, &text).map_err(|error| error.at(tree::span(prefix.span)))
            }
            ast::Expr::Named { expr, name } => Ok(self.expression(expr)?.aliased(&name.value)),
            ast::Expr::Tuple(members) => functions::call("in brackets", self.arguments(members)?),
            ast::Expr::Subquery(query) => self.scalar_subquery(query),
            ast::Expr::Exists { subquery, .. } => self.exists(subquery),
            ast::Expr::InSubquery { expr, subquery, .. } => self.in_subquery(expr, subquery),
            ast::Expr::Lambda(_) => {
                let class = "INVALID_LAMBDA_FUNCTION_CALL.NON_HIGHER_ORDER_FUNCTION";
                Err(Error::new(class, "Only functions such as transform and filter take a lambda."))
            }
            ast::Expr::Wildcard(_) | ast::Expr::QualifiedWildcard(..) => {
                Err(Error::new("INVALID_USAGE_OF_STAR_OR_REGEX", "A * cannot stand here."))
            }
            _ => Err(Error::new("PARSE_SYNTAX_ERROR", "GROUPING SETS belongs in GROUP BY.")),
        }
    }

    /// A `*` among them stands for all the columns.
    pub(super) fn arguments<'e>(&mut self, exprs: impl IntoIterator<Item = &'e ast::Expr>) -> Result<Vec<Typed>> {
        let mut values = Vec::new();
        for expr in exprs {
            match expr {
                ast::Expr::Wildcard(_) => values.extend(self.star(None)?),
                ast::Expr::QualifiedWildcard(name, _) => values.extend(self.star(Some(&tree::object_name(name)))?),
                _ => values.push(self.expression(expr)?),
            }
        }
        Ok(values)
    }

    /// The columns of the query or of one of its tables, or the fields of a struct.
    pub(super) fn star(&mut self, of: Option<&Name>) -> Result<Vec<Typed>> {
        let is_included = |attribute: &&Attribute| match of {
            None => attribute.visibility == Visibility::Shown,
            Some(table) => {
                matches!(attribute.visibility, Visibility::Shown | Visibility::Qualified)
                    && attribute.is_under(&table.parts)
            }
        };
        let columns: Vec<_> = self.frame.attributes.iter().filter(is_included).map(Attribute::value).collect();
        columns.iter().try_for_each(|column| self.charge(column.footprint()))?;
        let Some(name) = of.filter(|_| columns.is_empty()) else { return Ok(columns) };
        let message =
            format!("`{}` is no table or struct here, so it has no columns for * to list.", name.parts.join("."));
        match self.resolve(name)? {
            Some(ref value @ Typed { data_type: DataType::Struct(ref fields), .. }) => fields
                .iter()
                .map(|field| {
                    self.charge(value.footprint())?;
                    Ok(functions::field(value.clone(), field.name())?.aliased(field.name()))
                })
                .collect(),
            _ => Err(Error::new("CANNOT_RESOLVE_STAR_EXPAND", message).at(name.span)),
        }
    }

    fn column(&mut self, name: &Name) -> Result<Typed> {
        if let Some(value) = self.resolve(name).map_err(|error| error.at(name.span))? {
            return Ok(value);
        }
        let function =
            BARE_FUNCTIONS.iter().find(|function| matches!(name.parts.as_slice(), [only] if same_name(only, function)));
        match function {
            Some(function) => self.session_function(function, &[])?,
            None => self.defined_value(name).map_err(|error| error.at(name.span))?,
        }
        .ok_or_else(|| self.unresolved(name).at(name.span))
    }

    /// The value at `position` of a row on its way into a table, where it may be `DEFAULT`.
    pub(super) fn value_or_default(&mut self, expr: &ast::Expr, position: usize) -> Result<Typed> {
        if self.defaults.is_empty() || !tree::is_word(expr, "DEFAULT") {
            return self.expression(expr);
        }
        match self.defaults.get(position).and_then(Option::as_ref) {
            Some(default) => self.over(Vec::new(), Clause::Value, &default.tree),
            None => Ok(Typed::scalar(ScalarValue::Null).named("NULL")),
        }
    }

    /// Works out a `TIMESTAMP AS OF`.
    pub fn instant(&mut self, expr: &ast::Expr) -> Result<Moment> {
        let value = self.over(Vec::new(), Clause::Value, expr)?;
        let invalid = |why: &str, fault: &str| {
            let message = format!("Time travel cannot go to `{}`: {fault}.", value.name);
            Error::new(&format!("INVALID_TIME_TRAVEL_TIMESTAMP_EXPR.{why}"), message)
        };
        if value.expr.is_volatile() {
            return Err(invalid("NON_DETERMINISTIC", "it is different each time"));
        }
        match value.clone().cast(&timestamp()).and_then(|instant| instant.value()) {
            Ok(Some(Value::Int(micros))) => Ok(Moment::Timestamp(micros.div_euclid(1000))),
            Ok(None) => Err(invalid("UNEVALUABLE", "it is not a constant")),
            _ => {
                Err(invalid("INPUT", "it is not a timestamp")
                    .help("Write it as '2026-01-05' or '2026-01-05 09:30:00'."))
            }
        }
    }
}
