//! INSERT into a Delta table.

use super::prepared::{Prepared, start};
use crate::{
    Result,
    delta::{
        operations::{
            Condition,
            insert::{self, Mode},
        },
        transaction::high_water_marks,
    },
    env::Env,
    lab::{
        binding::{
            Scope,
            casting::Structs,
            evolution,
            insert::{arrange, column_names, defaults},
            insert_casts, scope,
        },
        query::Resolver,
    },
    sql::{
        self,
        statement::{Expr, Insert},
    },
    words,
};

pub fn insert(resolver: &Resolver, env: &mut Env, insert: &Insert) -> Result<Prepared> {
    let session = resolver.session();
    let mut transaction = start(resolver, &insert.table, "INSERT")?;
    transaction.tasks.clone_from(&resolver.tasks);
    let given = session.query_for_insert(&insert.query, &defaults(insert, &transaction.schema)?)?;
    let names = column_names(insert, &transaction.metadata.partition_columns, &transaction.schema, &given)?;

    let (incoming, given) = insert_casts::cast(env, &transaction, insert, &names, &given)?;
    let merged = evolution::needed(env, &transaction, &incoming)?;
    if merged != *transaction.schema && !env.options.merge_schema {
        return Err(evolution::refusal(env, &transaction.schema, &merged).help(
            "Delta enforces the schema. Use ALTER TABLE … ADD COLUMNS, or SET spark.databricks.delta.schema.autoMerge.enabled = true.",
        ));
    }
    evolution::evolve(&session, env, &mut transaction, merged)?;
    let mut plan = arrange(&session, insert, &transaction.schema, &names)?;
    plan.casting.structs = Structs::ByName;
    plan.drop_needless(&mut transaction.checks);
    let generator = plan.generator.clone();
    let rows = plan.compile(&session)?(&given)?;

    let inputs = [scope::input(&insert.table, None, &transaction.schema)];
    let mode = match (&insert.replace_where, static_partitions(insert)) {
        (Some(condition), _) => Mode::ReplaceWhere(scope::condition(&session, condition, &inputs, "REPLACE WHERE")?),
        _ if !insert.overwrite => Mode::Append,
        _ if env.options.dynamic_partition_overwrite => Mode::OverwritePartitions,
        (None, Some(text)) => Mode::ReplaceWhere(Condition {
            expression: session.condition(&sql::parse_expression(&text)?, &inputs)?,
            text,
        }),
        (None, None) => Mode::Overwrite,
    };
    let scope = if let Mode::ReplaceWhere(condition) = &mode { Scope::new(&condition.text, &inputs) } else { None };
    let checks_replacement = resolver.lab.settings.checks_replace_where();
    let mut proposal = insert::insert_with(env, &mut transaction, &rows, &mode, checks_replacement)?;
    high_water_marks::record(&transaction, &generator, &mut proposal)?;
    Ok(Prepared::new(resolver, &transaction, proposal, scope, None))
}

/// `PARTITION (day = 'mon')` as a condition.
fn static_partitions(insert: &Insert) -> Option<String> {
    let equal = |(name, value): &(String, Option<Expr>)| {
        Some(format!("{} <=> {}", words::backticked(name), value.as_ref()?.text))
    };
    Some(insert.partition.iter().filter_map(equal).collect::<Vec<_>>().join(" AND ")).filter(|text| !text.is_empty())
}
