//! A table's definition as a statement gives it.

use std::collections::BTreeSet;

use arrow::{array::RecordBatch, datatypes::DataType};

use super::row_plan;
use crate::{
    Error, Result,
    columnar::{self, Field, Schema, Type, key},
    delta::{
        Snapshot,
        features::identity_columns::Identity,
        metadata::{
            Properties,
            properties::{FEATURE_PREFIX, MAX_COLUMN_ID, MIN_READER, MIN_WRITER},
        },
        operations::create::NewTable,
    },
    error::ErrorKind,
    sql::{
        self, Session,
        statement::{ColumnDefinition, Content, CreateTable},
    },
};

pub fn field(column: &ColumnDefinition) -> Result<Field> {
    let mut field =
        Field { nullable: !column.not_null, ..Field::new(&column.name, Type::from_arrow(&column.data_type)?) };
    declare_fields(&mut field.data_type, &column.data_type);
    let text = |expr: &Option<sql::statement::Expr>| expr.as_ref().map(|expr| expr.text.clone());
    let facts = [
        (key::COMMENT, column.comment.clone()),
        (key::BOUNDED_STRING, column.bounded_string.clone()),
        (key::GENERATION, text(&column.generated).filter(|_| column.identity().is_none())),
        (key::DEFAULT, text(&column.default)),
    ];
    field.metadata.extend(facts.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?.into()))));
    if let Some((start, step, allows_explicit)) = column.identity() {
        if column.data_type != DataType::Int64 {
            let message = format!("The identity column {} must be a BIGINT.", column.name);
            return Err(Error::new("DELTA_IDENTITY_COLUMNS_UNSUPPORTED_DATA_TYPE", message));
        }
        Identity { start, step, allows_explicit }.declare(&mut field);
    }
    Ok(field)
}

/// Gives each struct field the NOT NULL and COMMENT that it was declared with.
fn declare_fields(data_type: &mut Type, declared: &DataType) {
    match (data_type, declared) {
        (Type::Struct(schema), DataType::Struct(declared)) => {
            for (field, declared) in schema.fields.iter_mut().zip(declared) {
                field.nullable = declared.is_nullable();
                let comment = declared.metadata().get(key::COMMENT);
                field.metadata.extend(comment.map(|comment| (key::COMMENT.to_owned(), comment.as_str().into())));
                declare_fields(&mut field.data_type, declared.data_type());
            }
        }
        (Type::Array { element, .. }, DataType::List(declared)) => declare_fields(element, declared.data_type()),
        (Type::Map { key, value, .. }, DataType::Map(entry, _)) if let DataType::Struct(sides) = entry.data_type() => {
            [key, value].into_iter().zip(sides).for_each(|(side, declared)| declare_fields(side, declared.data_type()));
        }
        _ => {}
    }
}

/// For a table that is not Delta's, which has its own check.
pub fn check_distinct<'a>(names: impl IntoIterator<Item = &'a str>) -> Result<()> {
    let mut seen = BTreeSet::new();
    match names.into_iter().find(|name| !seen.insert(name.to_lowercase())) {
        Some(name) => Err(Error::new("COLUMN_ALREADY_EXISTS", format!("There are two columns named {name}."))),
        None => Ok(()),
    }
}

/// The table that a statement spells out, and its first rows.
pub fn describe_new(
    session: &Session,
    statement: &CreateTable,
    managed: bool,
) -> Result<(NewTable, Option<RecordBatch>)> {
    if !statement.cluster_by.is_empty() && !statement.partitioned_by.is_empty() {
        return Err(Error::new("LAB_CLUSTER_BY_WITH_PARTITIONED_BY", "A table is partitioned or clustered, not both."));
    }
    let mut new = NewTable {
        schema: Schema { fields: statement.columns.iter().map(field).collect::<Result<_>>()? },
        partition_columns: statement.partitioned_by.clone(),
        cluster_by: statement.cluster_by.clone(),
        description: statement.comment.clone(),
        managed,
        ..NewTable::default()
    };
    match &statement.content {
        Content::Query(_) if !statement.columns.is_empty() => Err(Error::new(
            "LAB_COLUMNS_WITH_AS_SELECT",
            "AS SELECT takes its columns from the query, so the statement cannot list them too.",
        )
        .help("Name and CAST them in the SELECT.")),
        Content::Query(query) => {
            let rows = session.query(query)?;
            new.schema = Schema::from_arrow(rows.schema_ref().fields())?;
            check_distinct(new.schema.names())?;
            let rows = columnar::batch(new.schema.arrow(), rows.columns().to_vec(), rows.num_rows())?;
            Ok((new, Some(rows)))
        }
        Content::Empty | Content::Like(_) | Content::Clone { .. } => Ok((new, None)),
    }
}

/// For CREATE TABLE LIKE. As in Delta, the clustering feature comes along, and its columns do not.
pub fn copy_definition(model: &Snapshot, new: &mut NewTable) {
    (new.schema, new.partition_columns) = ((*model.schema).clone(), model.metadata.partition_columns.clone());
    new.description = new.description.take().or(model.metadata.description.clone());
    new.properties = model.metadata.configuration.clone().into_iter().chain(model.protocol.as_properties()).collect();
    new.properties.retain(|key, _| key != MAX_COLUMN_ID && !key.starts_with("delta.inCommitTimestampEnablement"));
}

/// Naming a table that is already in storage must not misdescribe it.
pub fn check_same_table(stored: &Snapshot, new: &NewTable) -> Result<()> {
    let columns = |schema: &Schema| {
        let column = |field: &Field| {
            format!(
                "{} {}{}",
                field.name,
                sql::type_name(&field.data_type.arrow()),
                if field.nullable { "" } else { " NOT NULL" }
            )
        };
        schema.fields.iter().map(column).collect::<Vec<_>>().join(", ")
    };
    let own = |properties: &Properties| {
        let kept = properties.iter().filter(|(key, _)| {
            ![MAX_COLUMN_ID, MIN_READER, MIN_WRITER].contains(&key.as_str()) && !key.starts_with(FEATURE_PREFIX)
        });
        kept.map(|(key, value)| format!("{key} = {value}"))
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect::<Vec<_>>()
            .join(", ")
    };
    let paths = |paths: &[Vec<String>]| paths.iter().map(|path| path.join(".")).collect::<Vec<_>>().join(", ");
    let lists_columns = !new.schema.fields.is_empty();
    let aspects = [
        (lists_columns, "SCHEME_MISMATCH", "columns", columns(&stored.schema), columns(&new.schema)),
        (
            lists_columns,
            "WITH_DIFFERENT_PARTITIONING",
            "partition columns",
            stored.metadata.partition_columns.join(", "),
            new.partition_columns.join(", "),
        ),
        (
            lists_columns,
            "WITH_DIFFERENT_CLUSTERING",
            "clustering columns",
            paths(&stored.clustering_columns()),
            paths(&new.cluster_by),
        ),
        (
            !new.properties.is_empty(),
            "WITH_DIFFERENT_PROPERTY",
            "properties",
            own(&stored.metadata.configuration),
            own(&new.properties),
        ),
    ];
    match aspects.into_iter().find(|(given, _, _, stored, new)| *given && stored != new) {
        Some((_, class, aspect, was, asked)) => {
            let message =
                format!("The table at {} has the {aspect} ({was}), and the statement says ({asked}).", stored.root);
            Err(Error::new(&format!("DELTA_CREATE_TABLE_{class}"), message)
                .help("Give only the name and the LOCATION, and Delta reads the rest from the log."))
        }
        None => Ok(()),
    }
}

/// A default must fit its column, and a generated column must have its expression's type.
pub fn check_expressions(session: &Session, schema: &Schema) -> Result<()> {
    let plain = Schema {
        fields: schema.fields.iter().filter(|field| field.text(key::GENERATION).is_none()).cloned().collect(),
    };
    for field in &schema.fields {
        let wanted = field.data_type.arrow();
        if let Some(text) = field.text(key::DEFAULT) {
            let value = sql::parse_expression(text)
                .and_then(|expr| session.constant(&expr))
                .and_then(|value| sql::cast(&value, &wanted));
            value.map_err(|cause| {
                Error::new(
                    "INVALID_DEFAULT_VALUE.DATA_TYPE",
                    format!("{text} cannot be the default of {}. {}", field.name, cause.message),
                )
            })?;
        }
        let Some(text) = field.text(key::GENERATION) else { continue };
        let (_, given) = row_plan::stored_expression(session, text, &plain).map_err(|cause| {
            match cause.kind() == ErrorKind::UnresolvedColumn {
                true => Error::new(
                    "DELTA_INVALID_GENERATED_COLUMN_REFERENCES",
                    format!("{} may use only columns that exist and are not generated.", field.name),
                ),
                false => cause,
            }
        })?;
        if given != wanted && given != DataType::Null {
            let message =
                format!("{} is {}, and {text} gives {}.", field.name, sql::type_name(&wanted), sql::type_name(&given));
            return Err(Error::new("DELTA_GENERATED_COLUMNS_EXPR_TYPE_MISMATCH", message).help("CAST the expression."));
        }
    }
    Ok(())
}
