//! Running statements: each is resolved against the catalog, compiled, and handed to a Delta operation.

mod alter;
pub mod create;
pub mod definition;
mod describe;
mod housekeeping;
pub mod insert;
mod merge;
mod namespaces;
mod optimize;
mod parquet_tables;
pub mod row_changes;
pub mod row_plan;
pub mod scope;
mod set;
mod show;

use std::sync::Arc;

use arrow::array::RecordBatch;

use self::scope::Scope;
use super::{sources::Reader, work::Work};
use crate::{
    Result,
    delta::{
        Table,
        transaction::{Proposal, Transaction},
    },
    sql::statement::{Name, Statement},
};

pub const CATALOGS_NOTE: &str = "Catalogs other than spark_catalog need Databricks or a catalog plug-in.";

/// A write whose files are stored, and whose commit is still to come.
pub struct Prepared {
    pub root: Arc<str>,
    pub proposal: Proposal,
    /// The condition that limited what it read.
    pub scope: Option<Scope>,
    pub rows: Option<RecordBatch>,
}

impl Work {
    pub fn execute(&mut self, statement: &Statement) -> Result<Option<RecordBatch>> {
        kind(statement).clone_into(&mut self.trace.get().kind);
        self.dispatch(statement)
    }

    pub fn dispatch(&mut self, statement: &Statement) -> Result<Option<RecordBatch>> {
        if let Some(key) = self.iceberg_target(statement) {
            return self.execute_on_iceberg(&key, statement);
        }
        if let Some(prepared) = self.prepare(statement)? {
            return self.commit(prepared);
        }
        match statement {
            Statement::Query(query) => self.reader().session().query(query).map(Some),
            Statement::Call(call) => self.call(call).map(Some),
            Statement::CreateTable(create) => self.create_table(create),
            Statement::Insert(insert) => self.insert_into_parquet(insert).map(|()| None),
            Statement::AlterTable { table, change } => self.alter_entry(table, change).map(|()| None),
            Statement::Convert { table, partitioned_by, collect_statistics } => {
                self.convert(table, partitioned_by, *collect_statistics).map(|()| None)
            }
            Statement::Restore { table, to } => self.restore(table, to).map(Some),
            Statement::Vacuum { table, retain_hours, dry_run, lite } => {
                self.vacuum(table, *retain_hours, *lite, *dry_run).map(Some)
            }
            Statement::Repair { table, dry_run } => self.repair(table, *dry_run).map(Some),
            Statement::Refresh { table } => self.reader().find(table).map(|_| None),
            Statement::DescribeHistory { table, limit } => self.describe_history(table, *limit).map(Some),
            Statement::DescribeDetail { table } => self.describe_detail(table).map(Some),
            Statement::DescribeTable { table, extended } => self.describe_table(table, *extended).map(Some),
            Statement::DescribeQuery(query) => self.describe_query(query).map(Some),
            Statement::Set { key, value } => self.set(key.as_deref(), value.as_deref()).map(Some),
            Statement::Reset { key } => self.reset(key.as_deref()).map(|()| None),
            other => self.show(other)?.map_or_else(|| self.change_names(other).map(|()| None), |rows| Ok(Some(rows))),
        }
    }

    /// Does all of a statement but its commit. Gives `None` for one that is not a single commit to a Delta table.
    pub fn prepare(&mut self, statement: &Statement) -> Result<Option<Prepared>> {
        match statement {
            Statement::Insert(insert) => self.insert(insert),
            Statement::Update { table, alias, assignments, condition } => {
                self.update(table, alias.as_deref(), assignments, condition.as_ref()).map(Some)
            }
            Statement::Delete { table, alias, condition } => {
                self.delete(table, alias.as_deref(), condition.as_ref()).map(Some)
            }
            Statement::Merge(merge) => self.merge(merge).map(Some),
            Statement::Truncate { table, has_partition_clause } => {
                self.truncate(table, *has_partition_clause).map(Some)
            }
            Statement::Optimize { table, condition, zorder_by, full } => {
                self.optimize(table, condition.as_ref(), zorder_by, *full).map(Some)
            }
            Statement::Reorg { table, condition } => self.reorg(table, condition.as_ref()).map(Some),
            Statement::AlterTable { table, change } => self.alter(table, change),
            _ => Ok(None),
        }
    }

    /// A transaction on the named table, with its constraints ready to enforce.
    fn start(&self, reader: &Reader, name: &Name, command: &str) -> Result<Transaction> {
        let mut transaction = Transaction::start(&reader.delta_table(name, command)?.table)?;
        transaction.checks = row_plan::checks(&reader.session(), &transaction)?;
        Ok(transaction)
    }

    fn prepared(
        &self,
        transaction: &Transaction,
        mut proposal: Proposal,
        mut scope: Option<Scope>,
        rows: Option<RecordBatch>,
    ) -> Prepared {
        // A write that selects from its own table has read it, whatever its own condition says.
        if let Some(base) = transaction.base() {
            let name = self.lab.catalog.name_of(&base.root);
            if self.trace.get().scans.iter().any(|scan| scan.table == name && scan.version == base.version) {
                let opened = self.trace.get().files_weighed.clone();
                let read = base.files().into_iter().filter(|file| opened.get(&base.locate(&file.path)) == Some(&true));
                proposal.files_read.get_or_insert_default().extend(read.map(|file| file.path.clone()));
                scope = None;
            }
            transaction.selections.iter().for_each(|selection| self.trace.record_scan(&name, base, selection));
        }
        Prepared { root: transaction.root.clone(), proposal, scope, rows }
    }

    /// For a commit that no writer can pause in, and that no compaction follows.
    fn commit_to(&mut self, mut table: Table, proposal: Proposal) -> Result<()> {
        table.commit(&mut self.lab.env, proposal, None)?;
        self.lab.tables.insert(table.root.clone(), table);
        Ok(())
    }

    fn commit(&mut self, prepared: Prepared) -> Result<Option<RecordBatch>> {
        let mut table = self.lab.table(&prepared.root);
        if table.commit(&mut self.lab.env, prepared.proposal, None)?.is_none() {
            self.trace.get().summary.get_or_insert_with(|| "No row changed, so Delta made no commit.".to_owned());
        }
        self.lab.tables.insert(table.root.clone(), table);
        Ok(prepared.rows)
    }
}

/// What `lab.runs` calls a statement.
pub fn kind(statement: &Statement) -> &'static str {
    use Statement::*;
    match statement {
        Query(_) => "SELECT",
        CreateTable(_) => "CREATE TABLE",
        Insert(_) => "INSERT",
        Update { .. } => "UPDATE",
        Delete { .. } => "DELETE",
        Merge(_) => "MERGE",
        Truncate { .. } => "TRUNCATE",
        AlterTable { .. } => "ALTER TABLE",
        DropTable { .. } => "DROP TABLE",
        Convert { .. } => "CONVERT",
        Restore { .. } => "RESTORE",
        Vacuum { dry_run: true, .. } => "VACUUM DRY RUN",
        Vacuum { .. } => "VACUUM",
        Optimize { .. } => "OPTIMIZE",
        Reorg { .. } => "REORG",
        Repair { dry_run: true, .. } => "FSCK DRY RUN",
        Repair { .. } => "FSCK",
        Refresh { .. } => "REFRESH",
        DescribeHistory { .. } => "DESCRIBE HISTORY",
        DescribeDetail { .. } => "DESCRIBE DETAIL",
        DescribeTable { .. } | DescribeQuery(_) | DescribeDatabase { .. } => "DESCRIBE",
        ShowProperties { .. } => "SHOW TBLPROPERTIES",
        ShowTables { .. } | ShowViews { .. } | ShowDatabases { .. } | ShowCatalogs { .. } => "SHOW",
        ShowColumns { .. } | ShowPartitions { .. } | ShowCreateTable { .. } => "SHOW",
        CreateDatabase { .. } => "CREATE DATABASE",
        DropDatabase { .. } => "DROP DATABASE",
        CreateCatalog { .. } => "CREATE CATALOG",
        DropCatalog { .. } => "DROP CATALOG",
        Use { .. } | UseCatalog { .. } => "USE",
        CreateView { .. } => "CREATE VIEW",
        DropView { .. } => "DROP VIEW",
        Set { .. } => "SET",
        Reset { .. } => "RESET",
        Call(_) => "CALL",
    }
}
