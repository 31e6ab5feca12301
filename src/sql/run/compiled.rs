//! An expression as Delta takes it.

use std::{collections::BTreeSet, sync::Arc};

use arrow::{
    array::{ArrayRef, RecordBatch},
    datatypes::{FieldRef, Schema},
};
use datafusion_common::tree_node::{TreeNode, TreeNodeRecursion};
use datafusion_expr::{Expr, utils::split_conjunction};

use super::{Budget, Context, batch, bounds};
use crate::{
    Error, Result,
    columnar::{Bounds, Expression, ExpressionRef},
};

/// Where a column of the plan is in the batches that Delta passes.
#[derive(Clone)]
pub struct Slot {
    pub position: usize,
    pub field: FieldRef,
}

pub struct Compiled {
    expr: Expr,
    slots: Vec<Slot>,
}

impl Compiled {
    pub fn new(expr: Expr, slots: &[Slot]) -> Self {
        let read = names_in(&expr);
        Self { slots: slots.iter().filter(|slot| read.contains(slot.field.name())).cloned().collect(), expr }
    }
}

impl Expression for Compiled {
    fn evaluate(&self, rows: &RecordBatch) -> Result<ArrayRef> {
        let schema = Schema::new(self.slots.iter().map(|slot| slot.field.clone()).collect::<Vec<_>>());
        let columns = self.slots.iter().map(|slot| rows.columns().get(slot.position).cloned()).collect::<Option<_>>();
        let columns = columns.ok_or_else(|| Error::internal("an expression was given too few columns"))?;
        Context { outer: &[], budget: &Budget::default() }
            .on(&batch(&Arc::new(schema), columns, rows.num_rows())?)
            .column(&self.expr)
    }

    fn columns(&self) -> Vec<usize> {
        self.slots.iter().map(|slot| slot.position).collect()
    }

    fn is_repeatable(&self) -> bool {
        !self.expr.is_volatile()
    }

    fn conjuncts(&self) -> Vec<ExpressionRef> {
        let parts = split_conjunction(&self.expr).into_iter().filter(|part| !part.is_volatile());
        parts.map(|part| Arc::new(Self::new(part.clone(), &self.slots)) as _).collect()
    }

    fn bounds(&self) -> Bounds {
        bounds::of(&self.expr, true, &self.slots)
    }
}

/// The columns, outer columns and lambda variables that an expression reads.
pub(super) fn names_in(expr: &Expr) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    // The visitor never fails.
    let _ = expr.apply(|part| {
        match part {
            Expr::Column(column) => names.insert(column.name.clone()),
            Expr::Placeholder(placeholder) => names.insert(placeholder.id.clone()),
            _ => false,
        };
        Ok(TreeNodeRecursion::Continue)
    });
    names
}
