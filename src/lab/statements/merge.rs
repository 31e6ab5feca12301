//! MERGE: compiling its clauses.

use std::sync::Arc;

use arrow::{array::RecordBatch, datatypes::DataType};
use serde_json::json;

use super::prepared::{Prepared, start};
use crate::{
    Error, Result,
    columnar::{Schema, key},
    delta::{
        operations::{
            Condition,
            merge::{self, Clause},
        },
        transaction::definition,
    },
    env::Env,
    error::ErrorKind,
    lab::{
        binding::{Fill, RowPlan, Scope, scope},
        query::Resolver,
        rows,
    },
    sql::{
        Input, Session,
        statement::{Expr, Merge, MergeAction, MergeClause, When},
    },
};

const UNRESOLVED: &str = "DELTA_MERGE_UNRESOLVED_EXPRESSION";

pub fn merge(resolver: &Resolver, env: &mut Env, statement: &Merge) -> Result<Prepared> {
    let session = resolver.session();
    let mut transaction = start(resolver, &statement.table, "MERGE")?;
    check_clause_order(&statement.clauses)?;
    let source = session.query(&statement.source)?;
    let source_schema = Schema::from_arrow(source.schema_ref().fields())?;
    let evolves = statement.schema_evolution || env.options.merge_schema;
    if evolves {
        let merged = definition::merge_schemas(&transaction.schema, &columns_written(statement, &source_schema));
        if merged != *transaction.schema {
            transaction.alter(env, (*transaction.metadata).clone(), merged)?;
        }
    }
    let inputs = [
        scope::input(&statement.table, statement.alias.as_deref(), &transaction.schema),
        Input { qualifier: statement.source_alias.iter().cloned().collect(), schema: source.schema() },
    ];
    let compiler = Compiler {
        session: &session,
        inputs: &inputs,
        schema: &transaction.schema,
        source_schema: &source_schema,
        evolves,
    };
    let on = compiler.condition(&statement.on, &inputs)?;
    let clauses = |when| -> Result<Vec<Clause>> {
        statement.clauses.iter().filter(|clause| clause.when == when).map(|clause| compiler.clause(clause)).collect()
    };
    let join = |table: &RecordBatch, source: &RecordBatch| {
        session.matches(&statement.on, (&inputs[0], table), (&inputs[1], source))
    };
    let mut merge = merge::Merge {
        source,
        on: on.text.clone(),
        table_condition: None,
        join: &join,
        matched: clauses(When::Matched)?,
        not_matched: clauses(When::NotMatched)?,
        not_matched_by_source: clauses(When::NotMatchedBySource)?,
    };
    let narrowing = if env.rules.commits().clauses_narrow_merge { narrowing_conditions(&merge) } else { Vec::new() };
    merge.table_condition = Some(scope::about_table(&on, &narrowing, transaction.schema.fields.len()));
    let proposal = merge::merge(env, &mut transaction, &merge)?;

    let [updated, deleted, inserted] =
        ["Updated", "Deleted", "Inserted"].map(|what| proposal.operation.metric(&format!("numTargetRows{what}")));
    let columns = ["num_affected_rows", "num_updated_rows", "num_deleted_rows", "num_inserted_rows"]
        .map(|name| (name, DataType::Int64));
    let counts = rows::build(&columns, [json!([updated + deleted + inserted, updated, deleted, inserted])])?;
    let scope = Scope::new(&on.text, &inputs)
        .map(|it| it.narrowed_by(&narrowing))
        .filter(|_| merge.not_matched_by_source.is_empty());
    Ok(Prepared::new(resolver, &transaction, proposal, scope, Some(counts)))
}

/// If a MERGE acts only on matched rows, and only on a condition, it need not read where no condition can hold.
fn narrowing_conditions(merge: &merge::Merge) -> Vec<Condition> {
    let conditions: Option<_> = merge.matched.iter().map(|clause| clause.condition.clone()).collect();
    conditions.filter(|_| merge.not_matched.is_empty() && merge.not_matched_by_source.is_empty()).unwrap_or_default()
}

fn check_clause_order(clauses: &[MergeClause]) -> Result<()> {
    for (at, clause) in clauses.iter().enumerate() {
        if clause.condition.is_none() && clauses[at + 1..].iter().any(|later| later.when == clause.when) {
            let kind = match clause.when {
                When::Matched => "MATCHED",
                When::NotMatched => "NOT_MATCHED",
                When::NotMatchedBySource => "NOT_MATCHED_BY_SOURCE",
            };
            let message = format!(
                "Only the last WHEN {} clause may have no condition, or those after it could never run.",
                kind.replace('_', " ")
            );
            return Err(Error::new(&format!("NON_LAST_{kind}_CLAUSE_OMIT_CONDITION"), message));
        }
    }
    Ok(())
}

/// The source's columns that some clause writes to, which schema evolution adds to the table.
fn columns_written(statement: &Merge, source: &Schema) -> Schema {
    let writes = |name: &str, clause: &MergeClause| match &clause.action {
        MergeAction::AllColumns => true,
        MergeAction::Assign(assignments) => assignments
            .iter()
            .flat_map(|assignment| &assignment.target.parts)
            .any(|part| part.eq_ignore_ascii_case(name)),
        MergeAction::Delete => false,
    };
    Schema {
        fields: source
            .fields
            .iter()
            .filter(|field| statement.clauses.iter().any(|clause| writes(&field.name, clause)))
            .cloned()
            .collect(),
    }
}

struct Compiler<'a> {
    session: &'a Session<'a>,
    /// The table, then the source.
    inputs: &'a [Input; 2],
    schema: &'a Arc<Schema>,
    source_schema: &'a Schema,
    evolves: bool,
}

impl Compiler<'_> {
    fn condition(&self, expr: &Expr, inputs: &[Input]) -> Result<Condition> {
        let condition = scope::condition(self.session, expr, inputs, "MERGE").map_err(unresolved)?;
        if !condition.expression.is_repeatable() {
            let message = "MERGE reads its rows twice, so its conditions cannot draw random numbers.";
            return Err(Error::new("DELTA_NON_DETERMINISTIC_FUNCTION_NOT_SUPPORTED", message).at(expr.span));
        }
        Ok(condition)
    }

    fn clause(&self, clause: &MergeClause) -> Result<Clause> {
        let (inputs, source_start) = match clause.when {
            When::Matched => (&self.inputs[..], self.schema.fields.len()),
            When::NotMatched => (&self.inputs[1..], 0),
            When::NotMatchedBySource => (&self.inputs[..1], 0),
        };
        let condition = clause.condition.as_ref().map(|expr| self.condition(expr, inputs)).transpose()?;
        let mut plan = RowPlan::changing(self.schema, clause.when != When::NotMatched);
        match &clause.action {
            MergeAction::Delete => return Ok(Clause { condition, new_rows: None }),
            MergeAction::Assign(assignments) => {
                plan.assign(self.session, assignments, &self.inputs[0].qualifier, inputs).map_err(unresolved)?
            }
            MergeAction::AllColumns => {
                for (field, fill) in self.schema.fields.iter().zip(&mut plan.fills) {
                    match self.source_schema.position(&field.name) {
                        Some(at) => *fill = Fill::Input(source_start + at),
                        None if self.evolves || field.text(key::GENERATION).is_some() => {}
                        None => {
                            let message = format!(
                                "`*` takes every column of the table from the source, which has no {}.",
                                field.name
                            );
                            return Err(Error::new(UNRESOLVED, message));
                        }
                    }
                }
            }
        }
        Ok(Clause { condition, new_rows: Some(plan.compile(self.session)?) })
    }
}

/// Delta resolves a MERGE's names itself, and has its own class for one that it cannot find.
fn unresolved(error: Error) -> Error {
    if error.kind() == ErrorKind::UnresolvedColumn { Error { class: UNRESOLVED.to_owned(), ..error } } else { error }
}
