//! A link that carries a script: `#/sandbox/1/SCRIPT/end`.
//!
//! The closing `end` shows that the link came whole. A script cut short could be a DELETE without its WHERE.

use super::{damaged, decode, encode, newer, route::SANDBOX};
use crate::{Error, Result, script, words};

const FORMAT: u32 = 1;
const END: &str = "end";
const LONGEST_SCRIPT: usize = 50_000;

/// What has run, and then what is in the editor, unless that is what ran last.
pub fn compose(ran: &str, draft: &str) -> Result<String> {
    // A quote that never closes takes in the blank lines after it.
    let bare =
        |piece: script::Piece| (piece.kind, piece.text.trim_start_matches(script::NO_VARIABLES).trim_end().to_owned());
    let pieces = |text: &str| script::split(text).into_iter().map(bare).collect::<Vec<_>>();
    let typed = pieces(draft);
    let has_just_run = !typed.is_empty() && pieces(ran).ends_with(&typed);
    let whole = if has_just_run { ran.to_owned() } else { format!("{ran}{draft}") };
    if whole.trim().is_empty() {
        return Err(Error::new("LAB_NOTHING_RUN", "There is no script to share yet. Type or run something first."));
    }
    Ok(whole)
}

/// The link's fragment, with its `#`.
pub fn write(script: &str) -> Result<String> {
    if script.len() > LONGEST_SCRIPT {
        let message = format!("A link holds a script of at most {}.", words::size(LONGEST_SCRIPT as u64));
        return Err(Error::limit(message).help("Pass on a file instead."));
    }
    Ok(format!("{SANDBOX}/{FORMAT}/{}/{END}", encode(script)))
}

/// `None` if the fragment carries nothing.
pub fn read(fragment: &str) -> Option<Result<String>> {
    let carried = Some(fragment.strip_prefix(SANDBOX)?.trim_matches('/')).filter(|it| !it.is_empty())?;
    let parts: Vec<&str> = carried.split('/').collect();
    Some(match (parts.first()?.parse::<u32>(), &parts[1..]) {
        (Ok(FORMAT), &[script, END]) => decode(script).ok_or_else(damaged),
        (Ok(format), _) if format > FORMAT => Err(newer(format)),
        _ => Err(damaged()),
    })
}
