//! UPDATE, DELETE and TRUNCATE.

use arrow::datatypes::DataType;
use serde_json::json;

use super::prepared::{Prepared, start};
use crate::{
    Error, Result,
    delta::operations::{delete, update},
    env::Env,
    lab::{
        binding::{Casting, RowPlan, Scope, scope},
        query::{Command, Resolver, Target},
        rows,
    },
    sql::statement::{Assignment, Expr, Name},
};

const AFFECTED: [(&str, DataType); 1] = [("num_affected_rows", DataType::Int64)];

pub fn update(
    resolver: &Resolver,
    env: &mut Env,
    table: &Name,
    alias: Option<&str>,
    assignments: &[Assignment],
    condition: Option<&Expr>,
) -> Result<Prepared> {
    let session = resolver.session();
    let mut transaction = start(resolver, table, "UPDATE")?;
    let inputs = [scope::input(table, alias, &transaction.schema)];
    let condition = condition.map(|expr| scope::condition(&session, expr, &inputs, "UPDATE")).transpose()?;
    let mut plan = RowPlan::changing(&transaction.schema, true);
    plan.casting = Casting::assignment(&env.rules, false);
    plan.assign(&session, assignments, &inputs[0].qualifier, &inputs)?;
    let proposal = update::update(env, &mut transaction, condition.as_ref(), &plan.compile(&session)?)?;
    let affected = rows::build(&AFFECTED, [json!([proposal.operation.metric("numUpdatedRows")])])?;
    let scope = condition.and_then(|condition| Scope::new(&condition.text, &inputs));
    Ok(Prepared::new(resolver, &transaction, proposal, scope, Some(affected)))
}

pub fn delete(
    resolver: &Resolver,
    env: &mut Env,
    table: &Name,
    alias: Option<&str>,
    condition: Option<&Expr>,
) -> Result<Prepared> {
    let mut transaction = start(resolver, table, "DELETE")?;
    let inputs = [scope::input(table, alias, &transaction.schema)];
    let condition = condition.map(|expr| scope::condition(&resolver.session(), expr, &inputs, "DELETE")).transpose()?;
    let proposal = delete::delete(env, &mut transaction, condition.as_ref())?;
    // Whole files with no statistics were removed unopened, so Delta does not know how many rows went.
    let deleted = match (proposal.operation.metric("numDeletedRows"), proposal.operation.metric("numRemovedFiles")) {
        (0, 1..) => json!([-1]),
        (deleted, _) => json!([deleted]),
    };
    let scope = condition.and_then(|condition| Scope::new(&condition.text, &inputs));
    Ok(Prepared::new(resolver, &transaction, proposal, scope, Some(rows::build(&AFFECTED, [deleted])?)))
}

pub fn truncate(resolver: &Resolver, env: &mut Env, table: &Name, has_partition_clause: bool) -> Result<Prepared> {
    let command = Command { lacked_for: &[Target::ParquetTable], .."TRUNCATE".into() };
    let mut transaction = start(resolver, table, command)?;
    if has_partition_clause {
        return Err(Error::new("DELTA_TRUNCATE_TABLE_PARTITION_NOT_SUPPORTED", "Delta cannot TRUNCATE one partition.")
            .help("DELETE FROM … WHERE with the partition's value does the same."));
    }
    if !env.rules.has_truncate {
        resolver
            .trace
            .note("Under these rules TRUNCATE works only on Databricks. Open-source Delta needs DELETE FROM.");
    }
    let proposal = delete::truncate(env, &mut transaction)?;
    Ok(Prepared::new(resolver, &transaction, proposal, None, None))
}
