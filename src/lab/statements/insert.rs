//! INSERT into a Delta table.

use super::prepared::{Prepared, start};
use crate::{
    Result,
    columnar::Schema,
    delta::{
        operations::{
            Condition,
            insert::{self, Mode},
        },
        transaction::definition,
    },
    env::Env,
    lab::{
        binding::{
            Scope,
            insert::{arrange, column_names, defaults},
            scope,
        },
        query::Resolver,
    },
    sql::{
        self,
        statement::{Expr, Insert},
    },
    words::{self, count},
};

pub fn insert(resolver: &Resolver, env: &mut Env, insert: &Insert) -> Result<Prepared> {
    let session = resolver.session();
    let mut transaction = start(resolver, &insert.table, "INSERT")?;
    let given = session.query_for_insert(&insert.query, &defaults(insert, &transaction.schema)?)?;
    let names = column_names(insert, &transaction.metadata.partition_columns, &transaction.schema, &given)?;

    let mut incoming = Schema::from_arrow(given.schema_ref().fields())?;
    incoming.fields.iter_mut().zip(&names).for_each(|(field, name)| field.name.clone_from(name));
    let extra: Vec<&String> = names.iter().filter(|name| transaction.schema.field(name).is_none()).collect();
    if env.options.merge_schema {
        incoming.fields.retain(|field| insert.by_name || extra.contains(&&field.name));
        let merged = definition::merge_schemas(&transaction.schema, &incoming);
        if merged != *transaction.schema {
            transaction.alter(env, (*transaction.metadata).clone(), merged)?;
        }
    } else if !extra.is_empty() {
        let message = format!(
            "The rows have {}, and the table has no place for {}. Its columns are {}.",
            count(names.len(), "column"),
            words::list(&extra, 5),
            words::list(&transaction.schema.names(), 12)
        );
        return Err(env.rules.newer_error("DELTA_METADATA_MISMATCH", message).help(
            "Delta enforces the schema. Use ALTER TABLE … ADD COLUMNS, or SET spark.databricks.delta.schema.autoMerge.enabled = true.",
        ));
    }
    let rows = arrange(&session, insert, &transaction.schema, &names, &given)?;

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
    let proposal = insert::insert(env, &mut transaction, &rows, &mode)?;
    Ok(Prepared::new(resolver, &transaction, proposal, scope, None))
}

/// `PARTITION (day = 'mon')` as a condition.
fn static_partitions(insert: &Insert) -> Option<String> {
    let equal = |(name, value): &(String, Option<Expr>)| {
        Some(format!("{} <=> {}", words::backticked(name), value.as_ref()?.text))
    };
    Some(insert.partition.iter().filter_map(equal).collect::<Vec<_>>().join(" AND ")).filter(|text| !text.is_empty())
}
