//! `lab.files`, `lab.versions` and the rest: the panels as tables, for a lesson's goals to query.

use arrow::{
    array::RecordBatch,
    datatypes::DataType::{Boolean, Int64, Utf8},
};
use serde_json::{Value, json};

use super::{files::Folder, versions::Readability};
use crate::{
    Error, Result,
    columnar::types,
    delta::Table,
    lab::{
        iceberg, jobs,
        reasons::FileReason,
        redshift,
        rows::{self, instant},
        state::State,
    },
    time::HOUR,
    view::{FileKind, FileView},
    words,
};

type View = fn(&State) -> Result<RecordBatch>;

pub const VIEWS: &[(&str, View)] = &[
    ("files", files),
    ("versions", versions),
    ("runs", runs),
    ("tables", tables),
    ("settings", |lab| rows::texts(&["key", "value"], lab.settings.in_force().into_iter().map(|pair| json!(pair)))),
    ("writers", writers),
    ("streams", super::streams::rows),
    ("variables", variables),
    ("blocks", redshift::views::block_list),
    ("jobs", jobs::views::job_rows),
    ("job_runs", jobs::views::job_run_rows),
];

pub fn read(lab: &State, name: &str) -> Result<RecordBatch> {
    let Some((_, view)) = VIEWS.iter().find(|(known, _)| *known == name) else {
        let names: Vec<&str> = VIEWS.iter().map(|(name, _)| *name).collect();
        return Err(Error::new("TABLE_OR_VIEW_NOT_FOUND", format!("There is no view lab.{name}."))
            .help(format!("The lab's views are {}.", words::list(&names, names.len()))));
    };
    view(lab)
}

fn for_each_table(lab: &State, rows: impl Fn(&str, &Table) -> Vec<Value>) -> Vec<Value> {
    lab.tables.all().flat_map(|table| rows(&lab.catalog.name_of(&table.root), table)).collect()
}

fn files(lab: &State) -> Result<RecordBatch> {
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
        ("reason", Utf8),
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
            file_row(
                name,
                &folder.view(&facts),
                folder.reason(&facts),
                facts.is_stored(),
                Some(versions.collect::<Vec<_>>().join(", ")),
            )
        };
        folder.all().into_iter().map(row).collect()
    });
    let iceberg = iceberg::views::files(lab);
    rows.extend(
        iceberg
            .iter()
            .map(|(name, file, reason)| file_row(name, file, *reason, lab.env.store.contains(&file.path), None)),
    );
    rows::build(&columns, rows)
}

fn file_row(table: &str, file: &FileView, reason: FileReason, is_stored: bool, versions: Option<String>) -> Value {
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
        reason,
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

fn versions(lab: &State) -> Result<RecordBatch> {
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
        ("reason", Utf8),
    ];
    let rows = for_each_table(lab, |name, table| {
        let readability = Readability::new(lab, table);
        let row = |version| {
            let view = readability.view(version);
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
                view.why,
                readability.verdict(version).1
            ])
        };
        readability.all().map(row).collect()
    });
    rows::build(&columns, rows)
}

fn runs(lab: &State) -> Result<RecordBatch> {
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
        ("language", Utf8),
    ];
    let listed = lab.runs.iter().enumerate().flat_map(|(at, piece)| {
        piece.actions.iter().chain([piece.as_ref()]).map(move |run| (at >= lab.step_start, piece, run))
    });
    let rows = (1..).zip(listed).map(|(id, (is_this_step, piece, run))| {
        json!([
            id,
            is_this_step,
            instant(run.timestamp),
            if run.statement.is_empty() { &piece.statement } else { &run.statement },
            run.kind,
            run.table.as_ref().map(|table| lab.name_of(table)),
            run.versions_read,
            run.error_class,
            run.rows,
            run.output,
            run.files_opened,
            run.files_skipped,
            run.rulebook,
            run.blocks.0,
            run.blocks.1,
            if piece.is_python() { "python" } else { "sql" },
        ])
    });
    rows::build(&columns, rows)
}

fn tables(lab: &State) -> Result<RecordBatch> {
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

fn writers(lab: &State) -> Result<RecordBatch> {
    let columns =
        [("name", Utf8), ("table_name", Utf8), ("statement", Utf8), ("read_version", Int64), ("files_written", Int64)];
    let rows = lab.waiting.writers().map(|(name, writer)| {
        let table = writer.table.as_ref().map(|table| lab.name_of(table));
        let read_version = writer.delta_write().and_then(|write| write.proposal.read_version);
        json!([name, table, writer.statement, read_version, writer.files_written().len()])
    });
    rows::build(&columns, rows)
}

fn variables(lab: &State) -> Result<RecordBatch> {
    let variables = lab.variables.iter().flat_map(|variables| variables.iter());
    rows::texts(&["name", "type", "value"], variables.map(|it| json!([it.name, it.type_name, it.value])))
}
