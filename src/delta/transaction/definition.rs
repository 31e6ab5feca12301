//! Every change of metadata passes through here: it is checked, and the protocol is raised to what it now needs.

use arrow::datatypes::DataType;

use crate::{
    Error, Result,
    columnar::{Field, Schema, Type, bounded, same_name, types::VARIANT},
    delta::{
        Snapshot,
        features::{
            self, column_mapping,
            protocol::{self, Protocol},
        },
        metadata::{
            Metadata, indexed_columns,
            properties::{
                DELETION_VECTORS, FEATURE_PREFIX, IGNORE_PROTOCOL_DEFAULTS, MANIFESTS, MIN_READER, MIN_WRITER,
                is_about_protocol,
            },
        },
    },
    env::Env,
    words,
};

/// A table's definition, checked.
#[derive(Clone, Debug)]
pub struct Definition {
    pub protocol: Protocol,
    pub metadata: Metadata,
    pub schema: Schema,
}

/// `current` is the table as it stands, if there is one. When `keeps_files`, its files must stay readable.
pub fn define(
    env: &mut Env,
    current: Option<&Snapshot>,
    keeps_files: bool,
    mut metadata: Metadata,
    mut schema: Schema,
) -> Result<Definition> {
    let mapping_before = current.filter(|_| keeps_files).map(|snapshot| snapshot.metadata.column_mapping());
    column_mapping::apply(env, mapping_before, &mut metadata, &mut schema)?;
    bounded::normalize(&mut schema);
    check_columns(env, &metadata, &schema)?;
    check_partitioning(&mut metadata, &schema)?;
    indexed_columns::check_named_columns(&metadata, &schema)?;
    check_manifests(current, &metadata)?;
    let protocol = raise_protocol(current.map(|snapshot| &*snapshot.protocol), &mut metadata, &schema)?;
    features::check_definition(&metadata, &schema, |name| protocol.has(name))?;
    metadata.set_schema(&schema)?;
    Ok(Definition { protocol, metadata, schema })
}

fn raise_protocol(current: Option<&Protocol>, metadata: &mut Metadata, schema: &Schema) -> Result<Protocol> {
    let first_writer = if metadata.is_on(IGNORE_PROTOCOL_DEFAULTS) { 1 } else { 2 };
    let (reader, writer) =
        current.map_or((1, first_writer), |protocol| (protocol.min_reader_version, protocol.min_writer_version));
    let asked =
        |key, otherwise| metadata.number(key).and_then(|number| u32::try_from(number).ok()).unwrap_or(otherwise);
    let numbered = Protocol::numbered(asked(MIN_READER, reader), asked(MIN_WRITER, writer));
    let mut features = protocol::features_used(metadata, schema);
    // A table that has a feature's preview stays open to the clients that know only that.
    features.retain(|name| current.is_none_or(|protocol| !protocol.has(&format!("{name}-preview"))));
    features.extend(numbered.features());
    for (key, status) in &metadata.configuration {
        if let Some(name) = key.strip_prefix(FEATURE_PREFIX) {
            features.push(protocol::feature_asked(name, status)?);
        }
    }
    features.extend(features::required_by(&features));
    metadata.configuration.retain(|key, _| !is_about_protocol(key));
    Ok(current.cloned().unwrap_or_else(|| numbered.normalized()).with(features))
}

fn check_columns(env: &Env, metadata: &Metadata, schema: &Schema) -> Result<()> {
    let fields = schema.all_fields();
    for group in fields.iter().flat_map(|field| field.data_type.structs()).chain([schema]) {
        let repeats = |(at, field): &(usize, &Field)| group.position(&field.name) != Some(*at);
        if let Some((_, field)) = group.fields.iter().enumerate().find(repeats) {
            return Err(Error::new("DELTA_DUPLICATE_COLUMNS_FOUND", format!("Two columns are named {}.", field.name))
                .help("Column names ignore case. Give one of them another name."));
        }
    }
    let awkward = awkward_names(schema);
    if !awkward.is_empty() && !env.rules.habits.allows_any_column_name && !metadata.column_mapping().is_on() {
        let message = format!(
            "A column's name cannot hold a space or any of ,;{{}}()= but these do: {}.",
            words::list(&awkward, 5)
        );
        return Err(Error::new("DELTA_INVALID_CHARACTERS_IN_COLUMN_NAMES", message)
            .help("Name the column with AS, or set 'delta.columnMapping.mode' = 'name', which allows any name."));
    }
    let holds_void = |field: &&&Field| {
        matches!(field.data_type, Type::Array { .. } | Type::Map { .. }) && field.data_type.contains(&DataType::Null)
    };
    if let Some(field) = fields.iter().find(holds_void) {
        return Err(Error::new(
            "DELTA_COMPLEX_TYPE_COLUMN_CONTAINS_NULL_TYPE",
            format!("The values inside {} have no type.", field.name),
        )
        .help("Give them one with CAST, as in CAST(array() AS ARRAY<INT>)."));
    }
    Ok(())
}

/// The names that a Parquet file cannot give a column.
pub(crate) fn awkward_names(schema: &Schema) -> Vec<&str> {
    let names = schema.all_fields().into_iter().map(|field| &*field.name);
    names.filter(|name| name.contains([' ', ',', ';', '{', '}', '(', ')', '\n', '\t', '='])).collect()
}

fn check_manifests(current: Option<&Snapshot>, metadata: &Metadata) -> Result<()> {
    let has_vectors = |snapshot: &Snapshot| snapshot.state.files.values().any(|file| file.deletion_vector.is_some());
    let which = match metadata.is_on(MANIFESTS) {
        true if metadata.is_on(DELETION_VECTORS) => "PERSISTENT",
        true if current.is_some_and(has_vectors) => "EXISTING",
        _ => return Ok(()),
    };
    let class = format!(
        "DELTA_VIOLATE_TABLE_PROPERTY_VALIDATION_FAILED.{which}_DELETION_VECTORS_WITH_INCREMENTAL_MANIFEST_GENERATION"
    );
    let message =
        "A table cannot have both deletion vectors and automatic manifests, whose readers would see the deleted rows.";
    Err(Error::new(&class, message).help(format!(
        "Set {MANIFESTS} to false. Or set {DELETION_VECTORS} to false, and run REORG TABLE … APPLY (PURGE)."
    )))
}

fn check_partitioning(metadata: &mut Metadata, schema: &Schema) -> Result<()> {
    for name in &mut metadata.partition_columns {
        let field = schema.field(name).ok_or_else(|| {
            let message = format!(
                "There is no column {name} to partition by. The columns are {}.",
                words::list(&schema.names(), 20)
            );
            Error::new("DELTA_PARTITION_COLUMN_NOT_FOUND", message)
        })?;
        if !matches!(&field.data_type, Type::Primitive(primitive) if !matches!(*primitive, DataType::Null | VARIANT)) {
            let message = format!("A partition's value names a folder, which the type of {name} cannot.");
            return Err(Error::new("DELTA_INVALID_PARTITION_COLUMN_TYPE", message));
        }
        name.clone_from(&field.name);
    }
    let columns = &metadata.partition_columns;
    if let Some((_, name)) =
        columns.iter().enumerate().find(|(at, name)| columns[..*at].iter().any(|other| same_name(other, name)))
    {
        return Err(Error::new("COLUMN_ALREADY_EXISTS", format!("PARTITIONED BY names {name} twice.")));
    }
    Ok(())
}

/// `schema` with the columns and struct fields that only `incoming` has, added at the end.
pub fn merge_schemas(schema: &Schema, incoming: &Schema) -> Schema {
    let mut merged = schema.clone();
    for field in &incoming.fields {
        match merged.fields.iter_mut().find(|known| same_name(&known.name, &field.name)) {
            Some(known) => merge_types(&mut known.data_type, &field.data_type),
            None => merged.fields.push(Field::new(&field.name, field.data_type.clone())),
        }
    }
    merged
}

fn merge_types(known: &mut Type, incoming: &Type) {
    match (known, incoming) {
        (Type::Struct(known), Type::Struct(incoming)) => *known = merge_schemas(known, incoming),
        (Type::Array { element, .. }, Type::Array { element: incoming, .. }) => merge_types(element, incoming),
        (Type::Map { key, value, .. }, Type::Map { key: incoming_key, value: incoming_value, .. }) => {
            merge_types(key, incoming_key);
            merge_types(value, incoming_value);
        }
        (known @ Type::Primitive(DataType::Null), _) => *known = incoming.clone(),
        _ => {}
    }
}
