//! Who may vacuum when, and the words for what a VACUUM did.

use super::RedshiftResolver;
use crate::{
    Error, Result,
    lab::state::{SharedTrace, State, Task},
    redshift::{
        Cluster, Table,
        settings::ONE_VACUUM_PER_CLUSTER,
        vacuum::{self, Mode, Plan, Request},
    },
    sql::statement::{Name, RedshiftStatement},
    time::Millis,
    words::count,
};

/// Each VACUUM that is under way, by its name, with the tables that it holds.
fn running(lab: &State) -> impl Iterator<Item = (&String, &Vec<String>)> {
    lab.waiting.writers().filter_map(|(name, writer)| match &writer.task {
        Task::Vacuum { tables, .. } => Some((name, tables)),
        _ => None,
    })
}

pub fn pause(resolver: &RedshiftResolver, statement: &RedshiftStatement) -> Result<Task> {
    let RedshiftStatement::Vacuum { table, request } = statement else {
        return Err(Error::unsupported("pausing anything but a VACUUM in its Redshift model"));
    };
    resolver.trace.get().is_outside_storage = true;
    Ok(Task::Vacuum { tables: claim(resolver, table.as_ref())?, request: *request })
}

pub fn check_not_running(resolver: &RedshiftResolver, key: &str) -> Result<()> {
    let Some((name, _)) = running(resolver.lab).find(|(_, held)| held.iter().any(|held| held == key)) else {
        return Ok(());
    };
    let table = resolver.lab.cluster.short_name(key);
    Err(Error::new("LAB_VACUUM_RUNNING", format!("{name} is already vacuuming {table}."))
        .help(format!("Try again when that has finished. %commit {name} lets it.")))
}

/// The keys of the tables that a VACUUM is for, unless another is in its way.
pub fn claim(resolver: &RedshiftResolver, name: Option<&Name>) -> Result<Vec<String>> {
    let tables = match name {
        Some(name) => vec![resolver.table(name)?.0],
        None => resolver.lab.cluster.tables.keys().cloned().collect(),
    };
    tables.iter().try_for_each(|key| check_not_running(resolver, key))?;
    match running(resolver.lab).next() {
        Some((other, _)) if resolver.settings()?.one_vacuum_per_cluster => {
            let message = format!("{other} is running a VACUUM, and this cluster allows only one at a time.");
            Err(Error::new("LAB_VACUUM_RUNNING", message)
                .help(format!("That is the older rule, which {ONE_VACUUM_PER_CLUSTER} has switched on.")))
        }
        _ => Ok(tables),
    }
}

pub fn run(trace: &SharedTrace, now: Millis, cluster: &mut Cluster, keys: &[String], request: Request) -> Result<()> {
    let mut sentences = Vec::new();
    for key in keys {
        let before = cluster.table(key)?;
        let plan = vacuum::plan(before, request, now)?;
        let after = vacuum::apply(before, &plan)?;
        if request.mode == Mode::Reindex && !before.key.is_interleaved {
            trace.note("REINDEX is for interleaved sort keys. On this table it is a FULL to 100 percent.");
        }
        sentences.extend((keys.len() > 1).then(|| format!("{}:", cluster.short_name(key))));
        sentences.extend(
            [tell_of_sort(before, request, &plan), tell_of_reclaim(before, &after, request)].into_iter().flatten(),
        );
        sentences.push(match (plan.rewritten, before.blocks().len(), after.blocks().len()) {
            (0, ..) => "No block was rewritten.".to_owned(),
            (rewritten, old, new) => format!("It rewrote {rewritten} of {}, and left {new}.", count(old, "block")),
        });
        super::keep(trace, cluster, key, after);
    }
    trace.summarize(if keys.is_empty() { "There is no table to vacuum.".to_owned() } else { sentences.join(" ") });
    Ok(())
}

fn tell_of_sort(table: &Table, request: Request, plan: &Plan) -> Option<String> {
    let (total, sorted) = (table.rows().num_rows(), table.sorted_rows());
    Some(match request.mode {
        Mode::DeleteOnly => return None,
        _ if table.key.columns.is_empty() => "It has no sort key to sort by.".to_owned(),
        Mode::Reindex if table.key.is_interleaved => {
            "Analysed the interleaved key afresh, and sorted by it.".to_owned()
        }
        _ if sorted == total => "Every row was sorted already.".to_owned(),
        _ if plan.sorts => format!("Sorted {} into place.", count(total - sorted, "row")),
        _ => format!("Skipped the sort: {sorted} of {total} rows are sorted, which meets {}%.", request.percent),
    })
}

fn tell_of_reclaim(before: &Table, after: &Table, request: Request) -> Option<String> {
    let (left, total) = (after.marked_rows(), after.rows().num_rows());
    let reclaimed = (before.marked_rows() > left)
        .then(|| format!("Reclaimed {}.", count(before.marked_rows() - left, "marked row")));
    let kept = (left > 0).then(|| match request.mode {
        Mode::SortOnly => format!("Kept {}.", count(left, "marked row")),
        _ => format!(
            "Kept {}: {} of {total} are unmarked, which meets {}%.",
            count(left, "marked row"),
            total - left,
            request.percent
        ),
    });
    reclaimed.into_iter().chain(kept).reduce(|reclaimed, kept| format!("{reclaimed} {kept}"))
}
