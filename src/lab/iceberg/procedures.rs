//! `CALL`: Spark's two clean-ups for Iceberg, and Db2's one.
//!
//! Spark's `remove_orphan_files` and Db2's `DELETE_ORPHAN_FILES` do the same search. They differ in their defaults,
//! and in that Db2 reports a failure as a row.

use arrow::{array::RecordBatch, datatypes::DataType};
use serde_json::json;

use super::{
    arguments::Arguments,
    pointer::{self, open_in, point_to},
};
use crate::{
    Error, Result,
    iceberg::{self, expire, orphans, reach::Role},
    lab::{
        rows,
        state::{Context, Task},
    },
    sql::{self, Session, statement::Call},
    storage::path,
    time::{DAY, Millis},
    words::{self, count},
};

#[rustfmt::skip]
const EXPIRE_SNAPSHOTS: [&str; 7] = [
    "table", "older_than", "retain_last", "max_concurrent_deletes", "stream_results", "snapshot_ids",
    "clean_expired_metadata",
];
#[rustfmt::skip]
const REMOVE_ORPHAN_FILES: [&str; 11] = [
    "table", "older_than", "location", "dry_run", "max_concurrent_deletes", "file_list_view", "equal_schemes",
    "equal_authorities", "prefix_mismatch_mode", "prefix_listing", "stream_results",
];
const DELETE_ORPHAN_FILES: [&str; 5] = ["schema_name", "table_name", "older_than", "delete_files", "num_threads"];

const SPARK_ORPHAN_AGE: Millis = 3 * DAY;
const DB2_ORPHAN_AGE: Millis = DAY;
const DB2_THREADS: i64 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Procedure {
    ExpireSnapshots,
    RemoveOrphanFiles,
    DeleteOrphanFiles,
}

impl Procedure {
    fn of(call: &Call) -> Result<Self> {
        let name = call.procedure.parts.join(".").to_lowercase();
        match name.split('.').collect::<Vec<_>>()[..] {
            ["system", "expire_snapshots"] | [_, "system", "expire_snapshots"] => Ok(Self::ExpireSnapshots),
            ["system", "remove_orphan_files"] | [_, "system", "remove_orphan_files"] => Ok(Self::RemoveOrphanFiles),
            ["delete_orphan_files"] | ["syshadoop", "delete_orphan_files"] => Ok(Self::DeleteOrphanFiles),
            _ => Err(Error::unsupported(format!("the procedure {name}"))
                .help("It has system.expire_snapshots, system.remove_orphan_files and SYSHADOOP.DELETE_ORPHAN_FILES.")
                .at(call.procedure.span)),
        }
    }
}

pub fn call(session: &Session, context: &mut Context, call: &Call) -> Result<RecordBatch> {
    let procedure = Procedure::of(call)?;
    context.trace.get().kind =
        format!("CALL {}", call.procedure.parts.last().map_or("", String::as_str).to_uppercase());
    match procedure {
        Procedure::ExpireSnapshots => {
            let (doomed, counts) = commit_expiry(session, context, call)?;
            iceberg::delete(context.env, &doomed, expire::CAUSE);
            Ok(counts)
        }
        Procedure::RemoveOrphanFiles => remove_orphan_files(session, context, call),
        Procedure::DeleteOrphanFiles => delete_orphan_files(session, context, call),
    }
}

pub fn pause(session: &Session, context: &mut Context, call: &Call) -> Result<Task> {
    if Procedure::of(call)? != Procedure::ExpireSnapshots {
        return Err(Error::unsupported("pausing any procedure but expire_snapshots"));
    }
    Ok(Task::Expiry { doomed: commit_expiry(session, context, call)?.0 })
}

/// The arguments of one of Spark's procedures, and the key of its table, which is in the procedure's own catalog.
fn spark_arguments(
    session: &Session,
    context: &Context,
    call: &Call,
    parameters: &[&'static str],
) -> Result<(Arguments, String)> {
    let arguments = Arguments::bind(session, call, parameters, 1)?;
    if arguments.number("max_concurrent_deletes")?.is_some_and(|threads| threads < 1) {
        return Err(Error::new("LAB_INVALID_ARGUMENT", "max_concurrent_deletes must be 1 or more."));
    }
    for tuning in ["max_concurrent_deletes", "stream_results", "prefix_listing", "clean_expired_metadata"] {
        if arguments.has(tuning) {
            context.trace.note(format!("In the lab, {tuning} makes no difference to the result."));
        }
    }
    let catalog = &*context.catalog;
    let key = sql::parse_name(&arguments.text("table")?.unwrap_or_default()).and_then(|mut name| {
        if let [within, _, _] = &call.procedure.parts[..] {
            let home = [catalog.require_catalog(within)?, catalog.current_database.clone()];
            name.parts.splice(..0, home.into_iter().take(3_usize.saturating_sub(name.parts.len())));
        }
        catalog.find(&name).and_then(|_| catalog.key(&name))
    });
    // Spans in the argument are not spans in the statement.
    Ok((arguments, key.map_err(|error| Error { span: None, ..error })?))
}

/// The first half of an expiry. It gives the files that are left to delete, and the procedure's result.
fn commit_expiry(session: &Session, context: &mut Context, call: &Call) -> Result<(Vec<String>, RecordBatch)> {
    let (arguments, key) = spark_arguments(session, context, call, &EXPIRE_SNAPSHOTS)?;
    let request = expire::Request {
        older_than: arguments.instant("older_than")?,
        retain_last: arguments.number("retain_last")?,
        snapshot_ids: arguments.numbers("snapshot_ids")?,
    };
    let mut table = open_in(context, &key)?;
    let plan = expire::plan(context.env, &table, &request)?;
    let (expired, cutoff) = (count(plan.expired, "snapshot"), words::timestamp(plan.cutoff));
    let kept = table.metadata.snapshots.len() - plan.expired;
    context.trace.summarize(format!("The cutoff was {cutoff}. Expired {expired}, and kept {kept}."));
    let counts = [
        ("deleted_data_files_count", plan.count(Role::Data)),
        ("deleted_position_delete_files_count", 0),
        ("deleted_equality_delete_files_count", 0),
        ("deleted_manifest_files_count", plan.count(Role::Manifest)),
        ("deleted_manifest_lists_count", plan.count(Role::ManifestList)),
        ("deleted_statistics_files_count", 0),
    ];
    let result = rows::build(&counts.map(|(name, _)| (name, DataType::Int64)), [json!(counts.map(|(_, n)| n))])?;
    let doomed = plan.commit(context.env, &mut table)?;
    point_to(context, &key, &table);
    Ok((doomed, result))
}

/// Finds a table's orphans, deletes them if `deleted_by` names a cause, and gives their paths.
fn sweep(
    context: &mut Context,
    key: &str,
    folder: Option<String>,
    cutoff: Millis,
    deleted_by: Option<&str>,
) -> Result<Vec<String>> {
    let table = open_in(context, key)?;
    let folder = folder.map_or_else(|| table.root(), |typed| path::normalize(&typed));
    let plan = orphans::plan(context.env, &table, &folder, cutoff)?;
    let spared = match plan.too_young {
        0 => String::new(),
        young => format!(" The cutoff spares {} written since.", count(young, "unreferenced file")),
    };
    let (listed, found) = (count(plan.files_listed, "file"), count(plan.doomed.len(), "orphan"));
    context
        .trace
        .summarize(format!("Listed {listed}, and found {found} from before {}.{spared}", words::timestamp(cutoff)));
    let paths: Vec<String> = plan.doomed.into_iter().map(|(path, _)| path).collect();
    if let Some(cause) = deleted_by {
        context.tables.change_files(context.env, |env| {
            iceberg::delete(env, &paths, cause);
            Ok(())
        })?;
    }
    Ok(paths)
}

fn remove_orphan_files(session: &Session, context: &mut Context, call: &Call) -> Result<RecordBatch> {
    let (arguments, key) = spark_arguments(session, context, call, &REMOVE_ORPHAN_FILES)?;
    let lacking = ["file_list_view", "equal_schemes", "equal_authorities", "prefix_mismatch_mode"];
    if let Some(parameter) = lacking.into_iter().find(|parameter| arguments.has(parameter)) {
        return Err(Error::unsupported(format!("the parameter {parameter}")));
    }
    let cutoff = arguments.instant("older_than")?.unwrap_or(context.env.now - SPARK_ORPHAN_AGE);
    let deleted_by = (arguments.flag("dry_run")? != Some(true)).then_some("remove_orphan_files");
    let paths = sweep(context, &key, arguments.text("location")?, cutoff, deleted_by)?;
    rows::texts(&["orphan_file_location"], paths.into_iter().map(|path| json!([path])))
}

fn delete_orphan_files(session: &Session, context: &mut Context, call: &Call) -> Result<RecordBatch> {
    let arguments = Arguments::bind(session, call, &DELETE_ORPHAN_FILES, 2)?;
    let schema = arguments.text("schema_name")?.unwrap_or_default();
    let name = arguments.text("table_name")?.unwrap_or_default();
    let cutoff = arguments.db2_instant("older_than")?.unwrap_or(context.env.now - DB2_ORPHAN_AGE);
    let deletes = arguments.flag("delete_files")?.unwrap_or(false);
    let threads = arguments.number("num_threads")?.unwrap_or(DB2_THREADS);
    context
        .trace
        .note("This is Db2's procedure, and Spark does not have it. Db2 grants it to DASHDB_ENTERPRISE_ADMIN.");

    let key = format!("{}.{schema}.{name}", context.catalog.current_catalog).to_lowercase();
    let shown = format!("{schema}.{name}").to_uppercase();
    let swept = if !pointer::keys(context.catalog).any(|known| *known == key) {
        Err(format!("There is no Iceberg table {shown}."))
    } else if threads < 1 {
        Err(format!("NUM_THREADS must be 1 or more, not {threads}."))
    } else {
        sweep(context, &key, None, cutoff, deletes.then_some("DELETE_ORPHAN_FILES")).map_err(|error| error.message)
    };
    let (code, message) = match swept {
        Ok(paths) => {
            let found = count(paths.len(), "orphan file");
            let message = match deletes {
                _ if paths.is_empty() => format!("{shown} has no orphan file from before the cutoff."),
                true => format!("Deleted {found} of {shown}, using {}.", count(threads, "thread")),
                false => format!("{shown} has {found}. To delete, call again with DELETE_FILES set to true."),
            };
            let locations = rows::texts(&["ORPHAN_FILE_LOCATION"], paths.into_iter().map(|path| json!([path])))?;
            let mut trace = context.trace.get();
            trace.more.push(locations);
            trace.summary.get_or_insert_default().insert_str(0, "Return Status = 0. ");
            (0, message)
        }
        Err(reason) => {
            context.trace.summarize("The procedure refused. That is a STATUS_CODE of -1, and no SQL error.");
            (-1, reason)
        }
    };
    rows::build(&[("STATUS_CODE", DataType::Int32), ("STATUS_MESSAGE", DataType::Utf8)], [json!([code, message])])
}
