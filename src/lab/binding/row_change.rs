//! UPDATE and DELETE, for a table that is not Delta's.

use std::sync::Arc;

use super::{row_plan::RowPlan, scope};
use crate::{
    Result,
    columnar::{ExpressionRef, Schema},
    delta::operations::RowMaker,
    sql::{Session, statement::Statement},
};

pub struct RowChange {
    pub condition: Option<ExpressionRef>,
    /// `None` for a DELETE.
    pub update: Option<RowMaker>,
}

impl RowChange {
    /// Gives `None` for any other statement.
    pub fn of(session: &Session, statement: &Statement, schema: &Arc<Schema>) -> Result<Option<Self>> {
        let (Statement::Update { table, alias, condition, .. } | Statement::Delete { table, alias, condition }) =
            statement
        else {
            return Ok(None);
        };
        let inputs = [scope::input(table, alias.as_deref(), schema)];
        let condition = condition.as_ref().map(|expr| session.condition(expr, &inputs)).transpose()?;
        let Statement::Update { assignments, .. } = statement else {
            return Ok(Some(Self { condition, update: None }));
        };
        let mut plan = RowPlan::changing(schema, true);
        plan.assign(session, assignments, &inputs[0].qualifier, &inputs)?;
        Ok(Some(Self { condition, update: Some(plan.compile(session)?) }))
    }
}
