//! UPDATE, DELETE and TRUNCATE.

use std::sync::Arc;

use arrow::datatypes::DataType;
use serde_json::json;

use super::{
    Prepared,
    row_plan::RowPlan,
    scope::{self, Scope},
};
use crate::{
    Error, Result,
    columnar::{expression::ExpressionRef, schema::Schema},
    delta::operations::{RowMaker, delete, update},
    lab::{rows, work::Work},
    sql::{
        Session,
        statement::{Assignment, Expr, Name, Statement},
    },
};

const AFFECTED: [(&str, DataType); 1] = [("num_affected_rows", DataType::Int64)];

/// An UPDATE or a DELETE, compiled for a table that is not Delta's.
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

impl Work {
    pub(super) fn update(
        &mut self,
        table: &Name,
        alias: Option<&str>,
        assignments: &[Assignment],
        condition: Option<&Expr>,
    ) -> Result<Prepared> {
        let reader = self.reader();
        let session = reader.session();
        let mut transaction = self.start(&reader, table, "UPDATE")?;
        let inputs = [scope::input(table, alias, &transaction.schema)];
        let condition = condition.map(|expr| scope::condition(&session, expr, &inputs, "UPDATE")).transpose()?;
        let mut plan = RowPlan::changing(&transaction.schema, true);
        plan.assign(&session, assignments, &inputs[0].qualifier, &inputs)?;
        let proposal =
            update::update(&mut self.lab.env, &mut transaction, condition.as_ref(), &plan.compile(&session)?)?;
        let affected = rows::build(&AFFECTED, [json!([proposal.operation.metric("numUpdatedRows")])])?;
        let scope = condition.and_then(|condition| Scope::new(&condition.text, &inputs));
        Ok(self.prepared(&transaction, proposal, scope, Some(affected)))
    }

    pub(super) fn delete(&mut self, table: &Name, alias: Option<&str>, condition: Option<&Expr>) -> Result<Prepared> {
        let reader = self.reader();
        let mut transaction = self.start(&reader, table, "DELETE")?;
        let inputs = [scope::input(table, alias, &transaction.schema)];
        let condition =
            condition.map(|expr| scope::condition(&reader.session(), expr, &inputs, "DELETE")).transpose()?;
        let proposal = delete::delete(&mut self.lab.env, &mut transaction, condition.as_ref())?;
        // Whole files with no statistics were removed unopened, so Delta does not know how many rows went.
        let deleted = match (proposal.operation.metric("numDeletedRows"), proposal.operation.metric("numRemovedFiles"))
        {
            (0, 1..) => json!([-1]),
            (deleted, _) => json!([deleted]),
        };
        let scope = condition.and_then(|condition| Scope::new(&condition.text, &inputs));
        Ok(self.prepared(&transaction, proposal, scope, Some(rows::build(&AFFECTED, [deleted])?)))
    }

    pub(super) fn truncate(&mut self, table: &Name, has_partition_clause: bool) -> Result<Prepared> {
        let mut transaction = self.start(&self.reader(), table, "TRUNCATE")?;
        if has_partition_clause {
            return Err(Error::new(
                "DELTA_TRUNCATE_TABLE_PARTITION_NOT_SUPPORTED",
                "Delta cannot TRUNCATE one partition.",
            )
            .help("DELETE FROM … WHERE with the partition's value does the same."));
        }
        if !self.lab.env.rules.has_truncate {
            self.trace
                .note("Under these rules TRUNCATE works only on Databricks. Open-source Delta needs DELETE FROM.");
        }
        let proposal = delete::truncate(&mut self.lab.env, &mut transaction)?;
        Ok(self.prepared(&transaction, proposal, None, None))
    }
}
