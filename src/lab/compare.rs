//! One script under both rulebooks, each on its own copy of the lab.

use arrow::array::RecordBatch;

use super::{Lab, Outcome};
use crate::{
    Error, Result,
    rules::Rulebook,
    script::{Piece, PieceKind},
    view::{Compared, Report},
};

const MAX_PIECES: usize = 500;
const ROWS_SHOWN: usize = 8;

impl Lab {
    /// Both sides go on after a failure, since what follows it is often the point.
    pub fn compare_rulebooks(&self, pieces: &[Piece]) -> Result<Vec<Compared>> {
        if pieces.len() > MAX_PIECES {
            return Err(Error::limit(format!("A comparison takes at most {MAX_PIECES} statements.")));
        }
        if pieces.iter().any(|piece| piece.kind == PieceKind::Python) {
            return Err(Error::unsupported("Python in a comparison of rulebooks").help("Write those steps in SQL."));
        }
        if pieces.iter().any(|piece| piece.text.to_lowercase().starts_with("%rules")) {
            let message = "%rules would put both sides of the comparison under one rulebook.";
            return Err(Error::new("LAB_INVALID_ARGUMENT", message).help("Take that line out."));
        }
        let mut labs = Rulebook::ALL.map(|rulebook| {
            let mut lab = self.clone();
            lab.set_rulebook(rulebook);
            lab
        });
        let compare = |piece: &Piece| {
            let outcomes = labs.each_mut().map(|lab| lab.run(piece));
            let reports = outcomes.each_ref().map(|outcome| outcome.report(ROWS_SHOWN));
            Compared { piece: piece.clone(), difference: difference(&outcomes, &reports), reports }
        };
        Ok(pieces.iter().map(compare).collect())
    }
}

fn difference([first, second]: &[Outcome; 2], reports: &[Report; 2]) -> Option<String> {
    let [one, other] = Rulebook::ALL.map(Rulebook::title);
    Some(match (&first.result, &second.result) {
        (Err(_), Ok(_)) => format!("{one} refuses it, and {other} runs it."),
        (Ok(_), Err(_)) => format!("{other} refuses it, and {one} runs it."),
        (Err(left), Err(right)) if left.class != right.class => "Both refuse it, with different errors.".to_owned(),
        (Ok(left), Ok(right)) if unsigned(left) != unsigned(right) => "They return different rows.".to_owned(),
        _ if reports[0].effect != reports[1].effect => "It has a different effect.".to_owned(),
        _ if reports[0].notes != reports[1].notes => "The result is the same, for different reasons.".to_owned(),
        _ => return None,
    })
}

/// Rows without the history's `engineInfo`, which names the rulebook and so always differs.
fn unsigned(rows: &Option<RecordBatch>) -> Option<RecordBatch> {
    let mut rows = rows.clone()?;
    if let Ok(at) = rows.schema_ref().index_of("engineInfo") {
        rows.remove_column(at);
    }
    Some(rows)
}
