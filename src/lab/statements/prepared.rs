//! The two ends of a write to a Delta table: starting its transaction, and packing up its proposal.

use std::sync::Arc;

use arrow::array::RecordBatch;

use crate::{
    Result,
    delta::transaction::{Proposal, Transaction},
    lab::{
        binding::{Scope, row_plan},
        query::{Command, Resolver},
    },
    sql::statement::Name,
};

/// A write whose files are stored, and whose commit is still to come.
pub struct Prepared {
    pub root: Arc<str>,
    pub proposal: Proposal,
    /// The condition that limited what it read.
    pub scope: Option<Scope>,
    pub rows: Option<RecordBatch>,
}

/// A transaction on the named table, with its constraints ready to enforce.
pub fn start<'a>(resolver: &Resolver, name: &Name, command: impl Into<Command<'a>>) -> Result<Transaction> {
    let mut transaction = Transaction::start(&resolver.delta_table(name, command)?.table)?;
    transaction.checks = row_plan::checks(&resolver.session(), &transaction)?;
    Ok(transaction)
}

impl Prepared {
    pub fn new(
        Resolver { lab, trace, .. }: &Resolver,
        transaction: &Transaction,
        mut proposal: Proposal,
        mut scope: Option<Scope>,
        rows: Option<RecordBatch>,
    ) -> Self {
        // A write that selects from its own table has read it, whatever its own condition says.
        if let Some(base) = transaction.base() {
            let name = lab.catalog.name_of(&base.root);
            if trace.get().scans.iter().any(|scan| scan.table == name && scan.version == base.version) {
                let opened = trace.get().files_weighed.clone();
                let read = base.files().into_iter().filter(|file| opened.get(&base.locate(&file.path)) == Some(&true));
                proposal.files_read.get_or_insert_default().extend(read.map(|file| file.path.clone()));
                scope = None;
            }
            transaction.selections.iter().for_each(|selection| trace.record_scan(&name, base, selection));
        }
        Self { root: transaction.root.clone(), proposal, scope, rows }
    }
}
