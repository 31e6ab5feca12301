//! How a write fills each column of a new row: from its input, an expression, a default, or the other columns.

use std::sync::Arc;

use arrow::{
    array::{ArrayRef, RecordBatch, StructArray, UInt32Array, new_empty_array, new_null_array},
    compute::take,
    datatypes::DataType,
};

use super::casting::Casting;
use crate::{
    Error, Result,
    columnar::{self, ExpressionRef, Field, Schema, Type, constraints::Check, key, nested, same_name},
    delta::{
        features::{
            self, generated_columns,
            identity_columns::{self, Generator},
        },
        operations::RowMaker,
        transaction::Transaction,
    },
    sql::{self, Input, Session, statement::Assignment},
    words,
};

#[derive(Clone)]
pub enum Fill {
    /// The input's column at this position.
    Input(usize),
    /// The same, laid over the old row's value: a struct keeps the fields that this input lacks.
    Overlay(usize),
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
    pub casting: Casting,
    /// Numbers the rows, for identity columns.
    pub generator: Generator,
    /// Whether it changes rows that are there, or else makes new ones.
    keeps_row: bool,
}

impl RowPlan {
    pub fn empty(schema: &Arc<Schema>) -> Self {
        Self {
            schema: schema.clone(),
            fills: vec![Fill::Absent; schema.fields.len()],
            inner: Vec::new(),
            casting: Casting::INSERT,
            generator: Generator::default(),
            keeps_row: false,
        }
    }

    /// For UPDATE and MERGE. With `keeps_row`, the input starts with the old row, whose values stay unless set.
    pub fn changing(schema: &Arc<Schema>, keeps_row: bool) -> Self {
        let fill = |(at, field): (usize, &Field)| {
            if keeps_row && field.text(key::GENERATION).is_none() { Fill::Input(at) } else { Fill::Absent }
        };
        let fills = schema.fields.iter().enumerate().map(fill).collect();
        Self { fills, casting: Casting::UPDATE, keeps_row, ..Self::empty(schema) }
    }

    /// Fills the column at `at` with values of the type `given`. A wrong type fails even if no row comes.
    pub fn give(&mut self, at: usize, fill: Fill, given: &DataType) -> Result<()> {
        identity_columns::check_given(&self.schema.fields[at], self.keeps_row)?;
        self.fit(&new_empty_array(given), &self.schema.fields[at])?;
        self.fills[at] = fill;
        Ok(())
    }

    /// A generated column that the plan works out itself needs no check.
    pub fn drop_needless(&self, checks: &mut Vec<Check>) {
        let absent = self.schema.fields.iter().zip(&self.fills).filter(|(_, fill)| matches!(fill, Fill::Absent));
        for (name, text) in absent.filter_map(|(field, _)| generated_columns::row_check(field)) {
            checks.retain(|check| check.name != name || check.text != text);
        }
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
                .ok_or_else(|| unknown_target(&self.schema, qualifier, &target.parts).at(target.span))?;
            let positions = self.schema.positions(path);
            if assigned.iter().any(|other| other.starts_with(&positions) || positions.starts_with(other)) {
                return Err(Error::new("DELTA_CONFLICT_SET_COLUMN", format!("{} is set twice.", path.join(".")))
                    .at(target.span));
            }
            match (&positions[..], self.schema.follow(path).and_then(|mut fields| fields.pop())) {
                (&[at], _) if sql::is_default_keyword(value) => self.give(at, Fill::Absent, &DataType::Null)?,
                (&[at], _) => {
                    let (expression, given) = session.expression(value, inputs)?;
                    self.give(at, Fill::Expression(expression), &given).map_err(|error| error.at(value.span))?;
                }
                (_, field) => {
                    let (expression, given) = session.expression(value, inputs)?;
                    field.map(|field| self.fit(&new_empty_array(&given), field)).transpose()?;
                    self.inner.push((positions.clone(), expression));
                }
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
        for (own, (field, fill)) in self.schema.fields.iter().zip(&self.fills).enumerate() {
            columns.push(match fill {
                Fill::Overlay(at) => {
                    self.casting.cast(input.column(*at), &field.data_type, Some(input.column(own)), &field.name)?
                }
                Fill::Input(at) => self.fit(input.column(*at), field)?,
                Fill::Expression(expression) => self.fit(&expression.evaluate(input)?, field)?,
                Fill::Constant(value) => take(&self.fit(value, field)?, &UInt32Array::from_value(0, count), None)?,
                Fill::Absent => self
                    .generator
                    .next(field, count)?
                    .unwrap_or_else(|| new_null_array(&field.data_type.arrow(), count)),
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
        let mut children = nested::fields_of(old)?;
        children[at] = self.set_inside(&children[at], &inner.fields[at], rest, values)?;
        Ok(Arc::new(StructArray::try_new(inner.arrow_fields(), children, None)?))
    }

    fn fit(&self, values: &ArrayRef, field: &Field) -> Result<ArrayRef> {
        self.casting.cast(values, &field.data_type, None, &field.name)
    }
}

/// The column path in a typed name, which may begin with some of the table's own name.
pub fn target_path<'a>(schema: &Schema, qualifier: &[String], parts: &'a [String]) -> Option<&'a [String]> {
    let qualifies = |length: usize| {
        qualifier.iter().rev().zip(parts[..length].iter().rev()).all(|(known, typed)| same_name(known, typed))
    };
    let lengths = (0..parts.len().min(qualifier.len() + 1)).rev();
    lengths
        .filter(|&length| qualifies(length))
        .map(|length| &parts[length..])
        .find(|path| schema.follow(path).is_some())
}

/// Why [`target_path`] found nothing.
pub fn unknown_target(schema: &Schema, qualifier: &[String], parts: &[String]) -> Error {
    let name = parts.join(".");
    let parent = (1..parts.len()).rev().find_map(|end| schema.type_at(target_path(schema, qualifier, &parts[..end])?));
    match parent {
        None => unknown_column(schema, &name),
        Some(Type::Struct(parent)) => Error::new("FIELD_NOT_FOUND", format!("There is no field {name}."))
            .help(format!("The struct's fields are {}.", words::list(&parent.names(), 12))),
        Some(Type::Primitive(_)) => {
            Error::new("INVALID_EXTRACT_BASE_FIELD_TYPE", format!("There is no {name}: only a struct has fields."))
        }
        Some(_) => Error::new(
            "LAB_SET_INSIDE_COLLECTION",
            format!("{name} is inside an array or a map, where SET cannot reach."),
        )
        .help("Set the whole column, with transform or transform_values."),
    }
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
