//! `lab.files`, `lab.versions` and the rest: the panels as tables, for a lesson's goals to query.

use arrow::{
    array::RecordBatch,
    datatypes::DataType::{Boolean, Int64, Utf8},
};
use serde_json::{Value, json};

use super::{Standing, files::Folder};
use crate::{
    Error, Result,
    columnar::types,
    delta::Table,
    lab::{
        Lab,
        rows::{self, instant},
    },
    time::HOUR,
    view::{FileKind, FileView},
};

pub fn lab_view(lab: &Lab, name: &str) -> Result<RecordBatch> {
    match name {
        "files" => files(lab),
        "versions" => versions(lab),
        "runs" => runs(lab),
        "tables" => tables(lab),
        "settings" => rows::texts(&["key", "value"], lab.settings.in_force().into_iter().map(|pair| json!(pair))),
        "writers" => writers(lab),
        "blocks" => lab.block_list(),
        "jobs" => lab.job_rows(),
        "job_runs" => lab.job_run_rows(),
        "variables" => {
            let variables = lab.variables.iter().flat_map(|variables| variables.iter());
            rows::texts(&["name", "type", "value"], variables.map(|it| json!([it.name, it.type_name, it.value])))
        }
        "handed_over" if let Some(rows) = &lab.handed_over => Ok(rows.clone()),
        _ => Err(Error::new("TABLE_OR_VIEW_NOT_FOUND", format!("There is no view lab.{name}."))
            .help("The lab's views are files, versions, runs, tables, settings, writers, variables, blocks, jobs and job_runs.")),
    }
}

fn for_each_table(lab: &Lab, rows: impl Fn(&str, &Table) -> Vec<Value>) -> Vec<Value> {
    lab.tables.values().flat_map(|table| rows(&lab.catalog.name_of(&table.root), table)).collect()
}

fn files(lab: &Lab) -> Result<RecordBatch> {
    let columns = [
        ("table_name", Utf8),
        ("path", Utf8),
        ("kind", Utf8),
        ("state", Utf8),
        ("stored", Boolean),
        ("size", Int64),
        ("num_rows", Int64),
        ("modified", types::timestamp()),
        ("versions", Utf8),
        ("vacuum_from", types::timestamp()),
        ("deleted_by", Utf8),
        ("why", Utf8),
    ];
    let mut rows = for_each_table(lab, |name, table| {
        let folder = Folder::new(lab, table);
        let row = |facts| {
            let runs = folder.versions_using(&facts);
            let versions = runs.iter().map(|run| {
                if run.start() == run.end() {
                    run.start().to_string()
                } else {
                    format!("{}-{}", run.start(), run.end())
                }
            });
            file_row(name, &folder.view(&facts), facts.is_stored(), Some(versions.collect::<Vec<_>>().join(", ")))
        };
        folder.all().into_iter().map(row).collect()
    });
    let iceberg = lab.iceberg_files();
    rows.extend(iceberg.iter().map(|(name, file)| file_row(name, file, lab.store().contains(&file.path), None)));
    rows::build(&columns, rows)
}

fn file_row(table: &str, file: &FileView, is_stored: bool, versions: Option<String>) -> Value {
    json!([
        table,
        file.path,
        kind_name(file.kind),
        file.state.name(),
        is_stored,
        file.size,
        file.rows,
        instant(file.modified),
        versions,
        file.vacuum_from.map(instant),
        file.deleted_by,
        format!("{} {}", file.verdict, file.why),
    ])
}

fn kind_name(kind: FileKind) -> &'static str {
    match kind {
        FileKind::Data => "data",
        FileKind::DeletionVector => "deletion vector",
        FileKind::ChangeData => "change data",
        FileKind::Log => "log",
        FileKind::Metadata => "metadata",
        FileKind::ManifestList => "manifest list",
        FileKind::Manifest => "manifest",
        FileKind::Other => "other",
    }
}

fn versions(lab: &Lab) -> Result<RecordBatch> {
    let columns = [
        ("table_name", Utf8),
        ("version", Int64),
        ("timestamp", types::timestamp()),
        ("operation", Utf8),
        ("files_added", Int64),
        ("files_removed", Int64),
        ("has_checkpoint", Boolean),
        ("in_log", Boolean),
        ("readable", Boolean),
        ("why", Utf8),
    ];
    let rows = for_each_table(lab, |name, table| {
        let standing = Standing::new(lab, table);
        let row = |version| {
            let view = standing.view(version);
            json!([
                name,
                version,
                instant(view.timestamp),
                view.operation,
                view.files_added,
                view.files_removed,
                view.has_checkpoint,
                view.in_log,
                view.readable,
                view.why
            ])
        };
        standing.all().map(row).collect()
    });
    rows::build(&columns, rows)
}

fn runs(lab: &Lab) -> Result<RecordBatch> {
    let columns = [
        ("id", Int64),
        ("this_step", Boolean),
        ("timestamp", types::timestamp()),
        ("statement", Utf8),
        ("kind", Utf8),
        ("table_name", Utf8),
        ("versions_read", types::array(Int64)),
        ("error_class", Utf8),
        ("num_rows", Int64),
        ("output", Utf8),
        ("files_opened", Int64),
        ("files_skipped", Int64),
        ("rulebook", Utf8),
        ("blocks_scanned", Int64),
        ("blocks_skipped", Int64),
    ];
    let rows = lab.runs.iter().enumerate().map(|(at, run)| {
        json!([
            at + 1,
            at >= lab.step_start,
            instant(run.timestamp),
            run.statement,
            run.kind,
            run.table.as_ref().map(|root| lab.name_of(root)),
            run.versions_read,
            run.error_class,
            run.rows,
            run.output,
            run.files_opened,
            run.files_skipped,
            run.rulebook,
            run.blocks.0,
            run.blocks.1,
        ])
    });
    rows::build(&columns, rows)
}

fn tables(lab: &Lab) -> Result<RecordBatch> {
    let columns = [
        ("table_name", Utf8),
        ("location", Utf8),
        ("version", Int64),
        ("properties", types::map(Utf8, Utf8)),
        ("file_retention_hours", Int64),
        ("log_retention_hours", Int64),
    ];
    let rows = for_each_table(lab, |name, table| {
        let metadata = table.latest().ok().map(|latest| &latest.metadata);
        let hours =
            metadata.map(|metadata| [metadata.file_retention(), metadata.log_retention()].map(|length| length / HOUR));
        vec![json!([
            name,
            table.root,
            table.listing.latest(),
            metadata.map(|metadata| &metadata.configuration),
            hours.map(|hours| hours[0]),
            hours.map(|hours| hours[1])
        ])]
    });
    rows::build(&columns, rows)
}

fn writers(lab: &Lab) -> Result<RecordBatch> {
    let columns =
        [("name", Utf8), ("table_name", Utf8), ("statement", Utf8), ("read_version", Int64), ("files_written", Int64)];
    let rows = lab.writers.iter().map(|(name, writer)| {
        json!([
            name,
            lab.catalog.name_of(&writer.root),
            writer.statement,
            writer.proposal.read_version,
            writer.files.len()
        ])
    });
    let others = lab.systems.waiting.iter().map(|(name, it)| {
        json!([name, it.root.as_ref().map(|root| lab.name_of(root)), it.statement, null, it.files_written().len()])
    });
    rows::build(&columns, rows.chain(others))
}
