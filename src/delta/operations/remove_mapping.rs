//! Switching column mapping off. The files know each column by its physical name, so every one is written again.

use std::sync::Arc;

use arrow::compute::concat_batches;

use crate::{
    Error, Result,
    delta::{
        data::scan,
        features::clustering,
        log::actions::{Action, Add},
        metadata::properties::{COLUMN_MAPPING, MAX_COLUMN_ID},
        transaction::{CommitMode, Operation, Proposal, Transaction, definition, total_size},
    },
    env::Env,
    words,
};

/// `mode` is what is left of the property: `none`, or nothing.
pub fn remove_mapping(env: &mut Env, transaction: &mut Transaction, mode: Option<&str>) -> Result<Proposal> {
    let snapshot = transaction.snapshot()?;
    let awkward = definition::awkward_names(&snapshot.schema);
    if !awkward.is_empty() {
        let message = format!("Only column mapping allows these names: {}.", words::list(&awkward, 5));
        return Err(Error::new("DELTA_INVALID_COLUMN_NAMES_WHEN_REMOVING_COLUMN_MAPPING", message)
            .help("Rename those columns first."));
    }
    let old = transaction.read(env, None)?;
    let present = scan::require_present(&env.store, &snapshot, old.clone(), env.options.ignore_missing_files)?;
    let parts = present.iter().map(|file| Ok(scan::read(&env.store, &snapshot, file)?.rows));
    let rows = concat_batches(&snapshot.schema.arrow(), &parts.collect::<Result<Vec<_>>>()?)?;

    let mut metadata = (*snapshot.metadata).clone();
    metadata.configuration.retain(|key, _| key != COLUMN_MAPPING && key != MAX_COLUMN_ID);
    metadata.configuration.extend(mode.map(|mode| (COLUMN_MAPPING.to_owned(), mode.to_owned())));
    transaction.redefine(definition::define(env, Some(&snapshot), false, metadata, (*snapshot.schema).clone())?)?;
    let clustered_by = snapshot.clustering_columns();
    if !clustered_by.is_empty() {
        let domain = clustering::domain(&transaction.metadata, &transaction.schema, &clustered_by)?;
        transaction.push(Action::DomainMetadata(domain));
    }

    let max_rows = std::mem::take(&mut env.options.max_rows_per_file);
    let written = transaction.writer().write(env, &rows);
    env.options.max_rows_per_file = max_rows;
    let new: Vec<Arc<Add>> = written?.into_iter().map(|file| Add { data_change: false, ..file }.into()).collect();
    old.iter().for_each(|file| transaction.push(Action::Remove(file.tombstone(env.now, false).into())));
    new.iter().for_each(|file| transaction.push(Action::Add(file.clone())));
    let operation = Operation::new("REMOVE COLUMN MAPPING").counting([
        ("numRewrittenFiles", new.len() as u64),
        ("numOutputBytes", total_size(&new)),
        ("numRemovedBytes", total_size(&old)),
        ("numCopiedRows", rows.num_rows() as u64),
        ("numDeletionVectorsRemoved", old.iter().filter(|file| file.deletion_vector.is_some()).count() as u64),
    ]);
    Ok(transaction.propose(operation, CommitMode::Always))
}
