//! A frame whose rows have been worked out, or of which only the columns are wanted. It has no plan, so a new column
//! costs the same however many steps and columns came before.

use std::{ops::ControlFlow, sync::Arc};

use arrow::{
    array::{Array, ArrayRef, AsArray, RecordBatch, new_empty_array},
    datatypes::{Int32Type, Schema},
};
use serde_json::{Value, json};
use sqlparser::ast::{self, visit_expressions};

use super::{Framed, columns::Item, projection::named_items};
use crate::{
    Result,
    columnar::{Expression, bounded},
    error::Span,
    sql::{
        bind::{
            Attribute, Binder, Bound,
            flow::Flow,
            projection, same_name,
            scope::{Visibility, as_reference, find},
        },
        frame::{Column, FrameId, LocalRows, Origin},
        limits,
        run::{self, Compiled, Slot},
        statement::Name,
        typed::{Bulk, Typed},
        values::{interval::Interval, types::type_name},
    },
};

#[derive(Clone)]
pub struct Settled {
    pub(super) attributes: Vec<Arc<Attribute>>,
    /// One for each attribute, or none if only the columns are wanted.
    pub(super) values: Vec<ArrayRef>,
    pub(super) rows: usize,
    pub partitions: usize,
    flow: Flow,
    bytes: usize,
}

impl Binder<'_> {
    pub(super) fn settle(&mut self, Framed { bound, partitions }: Framed) -> Result<Settled> {
        let (mut values, mut rows, flow) = (Vec::new(), 0, Flow::of(&bound.plan));
        self.check_flow(&bound.plan)?;
        if self.may_scan {
            let batch = run::run(projection(bound.plan, bound.attributes.iter().map(Attribute::expr).collect())?)?;
            (values, rows) = (batch.columns().to_vec(), batch.num_rows());
        }
        // The plans so far are gone, and what they took is free again.
        (self.bytes, self.queries) = (0, 0);
        let bytes = values.iter().map(size).sum();
        Ok(Settled {
            attributes: bound.attributes.into_iter().map(Arc::new).collect(),
            values,
            rows,
            partitions,
            flow,
            bytes,
        })
    }

    pub(super) fn resume(&mut self, settled: Settled) -> Result<Framed> {
        let mut attributes: Vec<_> = settled.attributes.iter().map(|column| self.renewed(column)).collect();
        attributes.iter_mut().for_each(|column| column.id = settled.flow.mark(&column.id));
        let values = match self.may_scan {
            true => settled.values,
            false => attributes.iter().map(|column| new_empty_array(&column.data_type)).collect(),
        };
        Ok(Framed { bound: Bound::of_columns(attributes, values, settled.rows)?, partitions: settled.partitions })
    }

    fn renewed(&mut self, column: &Attribute) -> Attribute {
        Attribute { id: self.id(), bulk: Bulk::LEAF, is_scanned: false, ..column.clone() }
    }

    /// `withColumn`, looking only at the columns that it names. It says no to one that needs more than its own row.
    pub(super) fn extend_settled(
        &mut self,
        frame: FrameId,
        input: &mut Settled,
        new: &[(String, Column)],
    ) -> Result<bool> {
        let [item] = &named_items(new)?[..] else { return Ok(false) };
        let Some(read) = input.read_by(item) else { return Ok(false) };
        let attributes: Vec<_> = read.iter().map(|at| self.renewed(&input.attributes[*at])).collect();
        let bound = self.within(attributes.clone(), |binder| {
            binder.add_item(item)?;
            let frame = &mut binder.frame;
            let is_plain = frame.aggregates.is_empty() && frame.windows.is_empty() && frame.generators.is_empty();
            Ok(frame.aliases.pop().filter(|_| is_plain))
        });
        // An error is left to the long way, which can suggest any of the columns.
        let Ok(Some(value)) = bound else { return Ok(false) };
        let is_namesake = |at: &usize| {
            let column = &input.attributes[*at];
            column.visibility != Visibility::ByName && same_name(&column.name, &value.name)
        };
        let namesakes: Vec<_> = (0..input.attributes.len()).filter(is_namesake).collect();
        let source = attributes.iter().find(|column| column.expr() == value.expr);
        let replaced = match namesakes[..] {
            [] => None,
            [at] if input.attributes[at].visibility == Visibility::Shown && source.is_none() => Some(at),
            _ => return Ok(false),
        };
        let shown = |columns: &[Arc<Attribute>]| columns.iter().filter(|it| it.visibility == Visibility::Shown).count();
        let width = shown(&input.attributes);
        limits::check(width + usize::from(replaced.is_none()), limits::COLUMNS, "columns in one DataFrame")?;
        let values = self.may_scan.then(|| input.evaluate(&value, &attributes, &read)).transpose()?;
        let (mut column, _) = self.output(value);
        column.origin = Some(Origin(frame, replaced.map_or(width, |at| shown(&input.attributes[..at]))));
        source.inspect(|source| column.inherit(source, false));
        self.bytes = 0;
        input.put(column, values, replaced).map(|()| true)
    }
}

fn size(values: &ArrayRef) -> usize {
    values.to_data().get_slice_memory_size().unwrap_or_else(|_| values.get_array_memory_size())
}

impl Settled {
    /// The positions of the columns that `item` may read, unless that is all of them.
    fn read_by(&self, item: &Item) -> Option<Vec<usize>> {
        let (mut names, mut origins) = (Vec::new(), Vec::new());
        let has_star = visit_expressions(&item.expr, |expr| {
            match expr {
                _ if let Some(reference) = as_reference(expr) => origins.push(Some(reference.origin)),
                ast::Expr::Identifier(name) => names.push(name.value.clone()),
                ast::Expr::CompoundIdentifier(parts) => names.extend(parts.iter().map(|part| part.value.clone())),
                ast::Expr::Wildcard(_) | ast::Expr::QualifiedWildcard(..) => return ControlFlow::Break(()),
                _ => {}
            }
            ControlFlow::Continue(())
        });
        let is_read = |column: &Attribute| match column.visibility {
            Visibility::Dropped => false,
            Visibility::ByName | Visibility::Partition => true,
            _ => origins.contains(&column.origin) || names.iter().any(|name| same_name(name, &column.name)),
        };
        has_star.is_continue().then(|| (0..self.attributes.len()).filter(|at| is_read(&self.attributes[*at])).collect())
    }

    fn evaluate(&self, value: &Typed, attributes: &[Attribute], read: &[usize]) -> Result<ArrayRef> {
        let slots = attributes.iter().enumerate().map(|(position, column)| Slot { position, field: column.field() });
        let schema = Arc::new(Schema::new(attributes.iter().map(Attribute::field).collect::<Vec<_>>()));
        let rows = run::batch(&schema, read.iter().map(|at| self.values[*at].clone()).collect(), self.rows)?;
        Compiled::new(value.expr.clone(), &slots.collect::<Vec<_>>()).evaluate(&rows)
    }

    /// A column that is replaced stays in reach of a filter, as it does in a short chain.
    fn put(&mut self, column: Attribute, values: Option<ArrayRef>, replaced: Option<usize>) -> Result<()> {
        self.bytes += values.as_ref().map_or(0, size);
        self.attributes.push(Arc::new(column));
        self.values.extend(values);
        let last = self.attributes.len() - 1;
        if let Some(at) = replaced {
            self.attributes.swap(at, last);
            let old = Arc::make_mut(&mut self.attributes[last]);
            (old.visibility, old.name) = (Visibility::Dropped, String::new());
            if !self.values.is_empty() {
                self.values.swap(at, last);
            }
            let is_replaced = |at: &usize| {
                self.attributes[*at].visibility == Visibility::Dropped && self.attributes[*at].name.is_empty()
            };
            if let Some(oldest) = (0..=last).rev().filter(is_replaced).nth(super::projection::MAX_REPLACED) {
                self.attributes.remove(oldest);
                self.bytes -= if self.values.is_empty() { 0 } else { size(&self.values.remove(oldest)) };
            }
        }
        limits::check_step_bytes(self.bytes)
    }

    fn shown(&self) -> impl Iterator<Item = (usize, &Attribute)> {
        self.attributes.iter().map(Arc::as_ref).enumerate().filter(|(_, it)| it.visibility == Visibility::Shown)
    }

    /// Each column's name and type.
    pub fn columns(&self) -> Vec<(String, String)> {
        self.shown().map(|(_, column)| (column.name.clone(), type_name(&column.data_type))).collect()
    }

    /// Each column as PySpark's `StructField.jsonValue()` has it, with its origin and the name that qualifies it.
    pub fn describe(&self) -> Value {
        let field = |(_, column): (usize, &Attribute)| {
            json!({
                "name": column.name,
                "type": column.units.map_or_else(|| column.nulls.spell(&column.data_type), |it| it.type_name().into()),
                "nullable": column.nulls.is_nullable,
                "metadata": column.metadata.as_deref().and_then(|json| json.parse::<Value>().ok()),
                "origin": column.origin,
                "qualifier": column.qualifier.last(),
            })
        };
        self.shown().map(field).collect()
    }

    /// The column that a dotted name starts with, its own spelling, and how many of the name's parts it takes.
    pub fn find(&self, parts: Vec<String>) -> Result<Option<(Origin, String, usize)>> {
        let is_named = |column: &&Arc<Attribute>| {
            column.visibility != Visibility::Dropped && parts.iter().any(|part| same_name(part, &column.name))
        };
        let named: Vec<_> = self.attributes.iter().filter(is_named).map(|column| (**column).clone()).collect();
        let found = find(&named, &Name { parts, span: Span { start: 0, end: 0 } })?;
        Ok(found.and_then(|(column, length)| Some((column.origin?, column.name.clone(), length))))
    }

    pub fn batch(&self) -> Result<RecordBatch> {
        let field =
            |(_, it): (_, &Attribute)| bounded::arrow_field(&it.name, it.data_type.clone(), it.bounded.as_deref());
        let schema = Arc::new(Schema::new(self.shown().map(field).collect::<Vec<_>>()));
        let values =
            |(at, it): (_, &Attribute)| self.values.get(at).cloned().unwrap_or_else(|| new_empty_array(&it.data_type));
        run::batch(&schema, self.shown().map(values).collect(), self.rows)
    }

    pub fn is_streaming(&self) -> bool {
        self.flow != Flow::Static
    }

    /// For each interval column, the units that it was written in.
    pub fn units(&self) -> Vec<Option<Interval>> {
        self.shown().map(|(_, column)| column.units).collect()
    }

    /// Each row's partition.
    pub(super) fn partition_numbers(&self) -> Option<&[i32]> {
        let at = self.attributes.iter().position(|column| column.visibility == Visibility::Partition)?;
        Some(self.values.get(at)?.as_primitive_opt::<Int32Type>()?.values())
    }

    /// How many rows each partition has.
    pub fn partition_sizes(&self) -> Vec<usize> {
        let Some(numbers) = self.partition_numbers() else { return vec![self.rows] };
        let mut sizes = vec![0; self.partitions];
        numbers.iter().for_each(|number| sizes.get_mut(*number as usize).into_iter().for_each(|size| *size += 1));
        sizes
    }
}

impl LocalRows {
    pub fn of(settled: &Settled) -> Result<Self> {
        Ok(Self { rows: settled.batch()?, schema: json!({"fields": settled.describe()}), failure: None })
    }
}
