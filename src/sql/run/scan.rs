//! Reads a [`Source`], with the columns, filter and limit that the optimizer pushed down to it.

use std::sync::{Arc, OnceLock};

use arrow::{array::RecordBatch, datatypes::SchemaRef};
use datafusion_common::DataFusionError;
use datafusion_expr::{Expr, Operator, TableProviderFilterPushDown, TableScan, TableSource, binary_expr};

use super::{Compiled, Context, Slot, batch_size, compiled::names_in};
use crate::{
    Error, Result,
    columnar::ExpressionRef,
    sql::{catalog::Source, syntax::tree::balance},
};

/// The hidden column that tells which file a row is from.
pub const METADATA: &str = "_metadata";

/// One use of a source in a plan.
pub struct Table {
    pub(super) source: Arc<dyn Source>,
    /// The source's columns under their names in the plan, and then `_metadata`, if it has that.
    schema: SchemaRef,
    /// What a correlated subquery read, kept for the next outer row.
    kept: OnceLock<RecordBatch>,
}

impl Table {
    pub fn new(source: Arc<dyn Source>, schema: SchemaRef) -> Self {
        Self { source, schema, kept: OnceLock::new() }
    }

    pub(super) fn of(scan: &TableScan) -> Result<&Self> {
        scan.source.downcast_ref().ok_or_else(|| Error::internal("a scan is not of one of the lab's tables"))
    }

    fn slots(&self) -> Vec<Slot> {
        let fields = self.schema.fields().iter().take(self.source.schema().fields().len());
        fields.enumerate().map(|(position, field)| Slot { position, field: field.clone() }).collect()
    }
}

impl TableSource for Table {
    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    fn supports_filters_pushdown(
        &self,
        filters: &[&Expr],
    ) -> Result<Vec<TableProviderFilterPushDown>, DataFusionError> {
        let slots = self.slots();
        let support = filters.iter().map(|filter| {
            let is_own = names_in(filter).iter().all(|name| slots.iter().any(|slot| slot.field.name() == name));
            if is_own { TableProviderFilterPushDown::Inexact } else { TableProviderFilterPushDown::Unsupported }
        });
        Ok(support.collect())
    }
}

impl Context<'_> {
    pub(super) fn scan(self, scan: &TableScan) -> Result<RecordBatch> {
        let table = Table::of(scan)?;
        if let Some(rows) = table.kept.get() {
            return Ok(rows.clone());
        }
        let columns = scan.projection.clone().unwrap_or_else(|| (0..table.schema.fields().len()).collect());
        let filter = balance(scan.filters.clone(), |left, right| binary_expr(left, Operator::And, right));
        let filter = filter.map(|filter| Arc::new(Compiled::new(filter, &table.slots())) as ExpressionRef);
        let batches = table.source.scan(&columns, filter, scan.fetch)?;
        let rows = self.gather(scan.projected_schema.inner(), batches.into_iter().map(Ok))?;
        if self.outer.is_empty() {
            return Ok(rows);
        }
        self.budget.keep(batch_size(&rows))?;
        Ok(table.kept.get_or_init(|| rows).clone())
    }
}
