//! How a write fills each column of a new row: from its input, an expression, a default, or the other columns.

use std::sync::Arc;

use arrow::{
    array::{Array, ArrayRef, AsArray, RecordBatch, StructArray, UInt32Array, new_null_array},
    compute::take,
    datatypes::DataType,
};

use crate::{
    Error, Result,
    columnar::{
        self, ExpressionRef, Field, Schema, Type,
        constraints::Check,
        key,
        physical::{self, ColumnMapping},
        same_name,
    },
    delta::{features, operations::RowMaker, transaction::Transaction},
    error::ErrorKind,
    sql::{self, Input, Session, statement::Assignment},
    words,
};

#[derive(Clone)]
pub enum Fill {
    /// The input's column at this position.
    Input(usize),
    Expression(ExpressionRef),
    /// One value for every row.
    Constant(ArrayRef),
    /// The column's default, its generated value, or NULL.
    Absent,
}

pub struct RowPlan {
    schema: Arc<Schema>,
    pub fills: Vec<Fill>,
    /// Struct fields to set afterwards, by position.
    inner: Vec<(Vec<usize>, ExpressionRef)>,
    /// Whether structs line up by their fields' names, or else by position.
    pub by_name: bool,
    /// The class of an overflow, where it is not INSERT's.
    overflow_class: Option<&'static str>,
}

impl RowPlan {
    pub fn empty(schema: &Arc<Schema>) -> Self {
        Self {
            schema: schema.clone(),
            fills: vec![Fill::Absent; schema.fields.len()],
            inner: Vec::new(),
            by_name: false,
            overflow_class: None,
        }
    }

    /// For UPDATE and MERGE. With `keeps_row`, the input starts with the old row, whose values stay unless set.
    pub fn changing(schema: &Arc<Schema>, keeps_row: bool) -> Self {
        let fill = |(at, field): (usize, &Field)| {
            if keeps_row && field.text(key::GENERATION).is_none() { Fill::Input(at) } else { Fill::Absent }
        };
        let fills = schema.fields.iter().enumerate().map(fill).collect();
        Self { fills, by_name: true, overflow_class: Some("DELTA_CAST_OVERFLOW_IN_TABLE_WRITE"), ..Self::empty(schema) }
    }

    /// `qualifier` is what the statement calls the table.
    pub fn assign(
        &mut self,
        session: &Session,
        assignments: &[Assignment],
        qualifier: &[String],
        inputs: &[Input],
    ) -> Result<()> {
        let mut assigned: Vec<Vec<usize>> = Vec::new();
        for Assignment { target, value } in assignments {
            let path = target_path(&self.schema, qualifier, &target.parts)
                .ok_or_else(|| unknown_column(&self.schema, &target.parts.join(".")).at(target.span))?;
            let positions = self.schema.positions(path);
            if assigned.iter().any(|other| other.starts_with(&positions) || positions.starts_with(other)) {
                return Err(Error::new("DELTA_CONFLICT_SET_COLUMN", format!("{} is set twice.", path.join(".")))
                    .at(target.span));
            }
            match positions[..] {
                [at] if sql::is_default_keyword(value) => self.fills[at] = Fill::Absent,
                [at] => self.fills[at] = Fill::Expression(session.expression(value, inputs)?.0),
                _ => self.inner.push((positions.clone(), session.expression(value, inputs)?.0)),
            }
            assigned.push(positions);
        }
        Ok(())
    }

    pub fn compile(mut self, session: &Session) -> Result<RowMaker> {
        let mut generated = Vec::new();
        for (at, (field, fill)) in self
            .schema
            .fields
            .iter()
            .zip(&mut self.fills)
            .enumerate()
            .filter(|(_, (_, fill))| matches!(fill, Fill::Absent))
        {
            if let Some(text) = field.text(key::GENERATION) {
                generated.push((at, stored_expression(session, text, &self.schema)?.0));
            } else if let Some(text) = field.text(key::DEFAULT) {
                *fill = Fill::Expression(stored_expression(session, text, &Schema::default())?.0);
            }
        }
        Ok(Box::new(move |input| self.make(input, &generated)))
    }

    fn make(&self, input: &RecordBatch, generated: &[(usize, ExpressionRef)]) -> Result<RecordBatch> {
        let count = input.num_rows();
        let mut columns = Vec::new();
        for (field, fill) in self.schema.fields.iter().zip(&self.fills) {
            columns.push(match fill {
                Fill::Input(at) => self.fit(input.column(*at), field)?,
                Fill::Expression(expression) => self.fit(&expression.evaluate(input)?, field)?,
                Fill::Constant(value) => take(&self.fit(value, field)?, &UInt32Array::from_value(0, count), None)?,
                Fill::Absent => new_null_array(&field.data_type.arrow(), count),
            });
        }
        for (path, expression) in &self.inner {
            columns[path[0]] = self.set_inside(
                &columns[path[0]],
                &self.schema.fields[path[0]],
                &path[1..],
                &expression.evaluate(input)?,
            )?;
        }
        let rows = columnar::batch(self.schema.arrow(), columns.clone(), count)?;
        for (at, expression) in generated {
            columns[*at] = self.fit(&expression.evaluate(&rows)?, &self.schema.fields[*at])?;
        }
        columnar::batch(rows.schema(), columns, count)
    }

    fn set_inside(&self, old: &ArrayRef, field: &Field, path: &[usize], values: &ArrayRef) -> Result<ArrayRef> {
        let (Some((&at, rest)), Some(inner)) = (path.split_first(), field.data_type.as_struct()) else {
            return self.fit(values, field);
        };
        // Setting a field of a NULL struct makes a struct whose other fields are NULL.
        let (_, mut children) = old.as_struct().flatten();
        children[at] = self.set_inside(&children[at], &inner.fields[at], rest, values)?;
        Ok(Arc::new(StructArray::try_new(inner.arrow_fields(), children, None)?))
    }

    fn fit(&self, values: &ArrayRef, field: &Field) -> Result<ArrayRef> {
        let wanted = field.data_type.arrow();
        if *values.data_type() == wanted {
            return Ok(values.clone());
        }
        if self.by_name && wanted.is_nested() && names_fit(&Type::from_arrow(values.data_type())?, &field.data_type) {
            return physical::to_logical(values, &field.data_type, ColumnMapping::None).map_err(|cause| {
                Error::new("CAST_INVALID_INPUT", format!("A value does not fit the column {} ({cause}).", field.name))
            });
        }
        sql::cast_for_column(values, &wanted, &field.name).map_err(|error| match self.overflow_class {
            Some(class) if error.kind() == ErrorKind::CastOverflow => Error { class: class.to_owned(), ..error },
            _ => error,
        })
    }
}

/// Whether both are structs, or arrays of them, and `wanted` has every field that `given` has.
fn names_fit(given: &Type, wanted: &Type) -> bool {
    match (given, wanted) {
        (Type::Struct(given), Type::Struct(wanted)) => {
            given.fields.iter().all(|field| wanted.field(&field.name).is_some())
        }
        (Type::Array { element: given, .. }, Type::Array { element: wanted, .. }) => names_fit(given, wanted),
        _ => false,
    }
}

/// The column path in a typed name, which may begin with some of the table's own name.
fn target_path<'a>(schema: &Schema, qualifier: &[String], parts: &'a [String]) -> Option<&'a [String]> {
    let qualifies = |length: usize| {
        qualifier.iter().rev().zip(parts[..length].iter().rev()).all(|(known, typed)| same_name(known, typed))
    };
    let lengths = (0..parts.len().min(qualifier.len() + 1)).rev();
    lengths
        .filter(|&length| qualifies(length))
        .map(|length| &parts[length..])
        .find(|path| schema.follow(path).is_some())
}

pub fn unknown_column(schema: &Schema, name: &str) -> Error {
    Error::new("UNRESOLVED_COLUMN.WITH_SUGGESTION", format!("The table has no column {name}."))
        .help(format!("Its columns are {}.", words::list(&schema.names(), 12)))
}

/// An expression kept in a table's metadata. Its spans mean nothing in the statement that is running.
pub fn stored_expression(session: &Session, text: &str, schema: &Schema) -> Result<(ExpressionRef, DataType)> {
    let inputs = [Input { qualifier: Vec::new(), schema: schema.arrow() }];
    sql::parse_expression(text)
        .and_then(|expr| session.expression(&expr, &inputs))
        .map_err(|error| Error { span: None, ..error })
}

/// The table's CHECK constraints, its old-style invariants, and one check for each generated column.
pub fn checks(session: &Session, transaction: &Transaction) -> Result<Vec<Check>> {
    let compile = |(name, text): (String, String)| {
        let respelled = super::quoted_names::respell(&text, &transaction.schema);
        Ok(Check { condition: stored_expression(session, &respelled, &transaction.schema)?.0, name, text })
    };
    features::row_checks(&transaction.metadata, &transaction.schema).into_iter().map(compile).collect()
}
