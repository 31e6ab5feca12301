//! Committing the high-water marks of identity columns.

use serde_json::json;

use super::{Operation, Proposal, Transaction};
use crate::{
    Result,
    delta::{features::identity_columns::Generator, log::actions::Action},
};

/// Marks a commit whose metadata differs in nothing else.
const TAG: &str = "delta.identity.schemaUpdate";

pub(crate) fn tag(operation: &mut Operation) {
    operation.extras.insert("tags".to_owned(), json!({TAG: "true"}));
}

/// Adds to a write's proposal the marks that it has reached.
pub(crate) fn record(transaction: &Transaction, generator: &Generator, proposal: &mut Proposal) -> Result<()> {
    let Some(schema) = generator.advanced(&transaction.schema)? else { return Ok(()) };
    let mut metadata = (*transaction.metadata).clone();
    metadata.set_schema(&schema)?;
    if !transaction.redefined {
        tag(&mut proposal.operation);
    }
    proposal.actions.retain(|action| !matches!(action, Action::Metadata(_)));
    proposal.actions.insert(0, Action::Metadata(metadata.into()));
    Ok(())
}
