//! Choosing the files that a condition needs, from the log alone.
//!
//! ```text
//! WHERE day = 'tue' AND id = 42
//!   day=mon/a   id 1–90     pruned: its partition value fails
//!   day=tue/b   id 1–30     skipped: 42 is outside its range
//!   day=tue/c   id 20–70    opened, though it may hold no 42
//! ```

use std::{cell::RefCell, collections::BTreeMap, sync::Arc};

use arrow::{
    array::{ArrayRef, AsArray, BooleanArray, Datum, Scalar, StringArray, new_null_array},
    buffer::BooleanBuffer,
    compute::{cast, kernels::cmp},
    datatypes::{DataType, TimestampMicrosecondType},
    error::ArrowError,
};

use super::{partition, stats};
use crate::{
    Result,
    columnar::{
        self, Bounds, ColumnPath, Comparison, Expression, bounded, floats::with_normal_floats, holds, true_where,
    },
    delta::{Snapshot, features::type_widening, log::actions::Add, metadata::indexed_columns},
};

#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub needed: Vec<Arc<Add>>,
    pub skipped: Vec<Arc<Add>>,
}

pub fn select(snapshot: &Snapshot, condition: Option<&dyn Expression>, use_stats: bool) -> Result<Selection> {
    let files = snapshot.files();
    let Some(condition) = condition else { return Ok(Selection { needed: files, skipped: Vec::new() }) };
    let mut keep = in_partitions(snapshot, &files, condition)?;
    if use_stats {
        let statistics = Statistics { snapshot, files: &files, parsed: RefCell::default() };
        keep = &keep & &statistics.may_match(&condition.bounds())?;
    }
    let mut selection = Selection::default();
    for (file, keep) in files.into_iter().zip(&keep) {
        if keep { selection.needed.push(file) } else { selection.skipped.push(file) }
    }
    Ok(selection)
}

/// Whether a condition looks only at partition values, and so takes or leaves whole files.
pub fn is_about_partitions(snapshot: &Snapshot, condition: &dyn Expression) -> bool {
    let partitions = partition::columns(&snapshot.metadata, &snapshot.schema);
    condition.is_repeatable() && condition.columns().iter().all(|column| partitions.contains(column))
}

/// For each file, whether its partition meets the parts of a condition that are about partitions.
pub fn in_partitions(snapshot: &Snapshot, files: &[Arc<Add>], condition: &dyn Expression) -> Result<BooleanBuffer> {
    let mut keep = BooleanBuffer::new_set(files.len());
    let mut parts = condition.conjuncts();
    parts.retain(|part| is_about_partitions(snapshot, part.as_ref()));
    if parts.is_empty() || files.is_empty() {
        return Ok(keep);
    }
    let mapping = snapshot.metadata.column_mapping();
    let columns = snapshot.schema.fields.iter().map(|field| match snapshot.metadata.is_partition_column(&field.name) {
        true => partition::values(field, mapping, files.iter().map(|file| &file.partition_values)),
        false => Ok(new_null_array(&field.data_type.arrow(), files.len())),
    });
    let one_row_a_file = columnar::batch(snapshot.schema.arrow(), columns.collect::<Result<_>>()?, files.len())?;
    for part in parts {
        keep = &keep & holds(part.as_ref(), &one_row_a_file)?.values();
    }
    Ok(keep)
}

struct Statistics<'a> {
    snapshot: &'a Snapshot,
    files: &'a [Arc<Add>],
    /// A long `IN` list asks for the same statistics once for each of its values.
    parsed: RefCell<BTreeMap<(&'static str, ColumnPath), StringArray>>,
}

type Kernel = fn(&dyn Datum, &dyn Datum) -> Result<BooleanArray, ArrowError>;

impl Statistics<'_> {
    /// A file is ruled out only by a statistic that it has.
    fn may_match(&self, bounds: &Bounds) -> Result<BooleanBuffer> {
        let every = BooleanBuffer::new_set(self.files.len());
        Ok(match bounds {
            Bounds::Unknown => every,
            Bounds::All(parts) => {
                parts.iter().try_fold(every, |all, part| self.may_match(part).map(|may| &all & &may))?
            }
            Bounds::Any(parts) => {
                parts.iter().try_fold(!&every, |any, part| self.may_match(part).map(|may| &any | &may))?
            }
            Bounds::IsNull(column) => self.texts("nullCount", column).iter().map(|nulls| nulls != Some("0")).collect(),
            Bounds::IsNotNull(column) => self.has_values(column),
            Bounds::StartsWith { column, prefix } => {
                let (lowest, highest) = (self.texts("minValues", column), self.texts("maxValues", column));
                let not_after = |low: &str| low <= prefix.as_str() || low.starts_with(prefix);
                let not_before = |high: &str| high >= prefix.as_str();
                lowest
                    .iter()
                    .zip(&highest)
                    .map(|(low, high)| low.is_none_or(not_after) && high.is_none_or(not_before))
                    .collect()
            }
            Bounds::Compare { column, comparison, value } => {
                &self.has_values(column) & &!&self.ruled_out(column, *comparison, value)?
            }
        })
    }

    fn ruled_out(&self, column: &[usize], comparison: Comparison, value: &ArrayRef) -> Result<BooleanBuffer> {
        if !indexed_columns::has_bounds(value.data_type()) {
            return Ok(BooleanBuffer::new_unset(self.files.len()));
        }
        let lowest = cast(&self.texts("minValues", column), value.data_type())?;
        let mut highest = cast(&self.texts("maxValues", column), value.data_type())?;
        if let DataType::Timestamp(_, zone) = value.data_type() {
            // Statistics drop the microseconds.
            let micros = highest.as_primitive::<TimestampMicrosecondType>();
            highest = Arc::new(
                micros
                    .unary::<_, TimestampMicrosecondType>(|at| at.saturating_add(1000))
                    .with_timezone_opt(zone.clone()),
            );
        }
        let [lowest, highest, value] = [&lowest, &highest, value].map(with_normal_floats);
        let value = Scalar::new(value);
        let test = |kernel: Kernel, bound: &ArrayRef| kernel(bound, &value).map(|result| true_where(&result));
        Ok(match comparison {
            Comparison::Equal => &test(cmp::gt, &lowest)? | &test(cmp::lt, &highest)?,
            Comparison::NotEqual => &test(cmp::eq, &lowest)? & &test(cmp::eq, &highest)?,
            Comparison::Less => test(cmp::gt_eq, &lowest)?,
            Comparison::LessOrEqual => test(cmp::gt, &lowest)?,
            Comparison::Greater => test(cmp::lt_eq, &highest)?,
            Comparison::GreaterOrEqual => test(cmp::lt, &highest)?,
        })
    }

    fn has_values(&self, column: &[usize]) -> BooleanBuffer {
        let (rows, nulls) = (self.texts("numRecords", &[]), self.texts("nullCount", column));
        rows.iter().zip(&nulls).map(|(rows, nulls)| rows.is_none() || rows != nulls).collect()
    }

    /// One statistic of one column, for each file.
    fn texts(&self, statistic: &'static str, column: &[usize]) -> StringArray {
        let mut parsed = self.parsed.borrow_mut();
        parsed.entry((statistic, column.to_vec())).or_insert_with(|| self.parse(statistic, column)).clone()
    }

    fn parse(&self, statistic: &str, column: &[usize]) -> StringArray {
        let mapping = self.snapshot.metadata.column_mapping();
        let mut parent = Some(&*self.snapshot.schema);
        let names = column.iter().map(|&at| {
            let field = parent?.fields.get(at)?;
            parent = field.data_type.as_struct();
            let misleads = statistic != "nullCount" && (bounded::is_padded(field) || type_widening::was_float(field));
            (!misleads).then(|| mapping.physical_name(field))
        });
        let path: Option<Vec<&str>> = std::iter::once(Some(statistic)).chain(names).collect();
        self.files.iter().map(|file| stats::lookup(file.stats.as_ref()?, path.as_ref()?)).collect()
    }
}
