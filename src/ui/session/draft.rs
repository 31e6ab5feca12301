//! What is in the editor.
//!
//! Statements that changed the lab leave it once they have run, so that a second Run cannot repeat a write by
//! accident. Queries stay, to be adjusted.

use std::ops::Range;

use leptos::prelude::*;

use crate::{
    Error,
    script::{self, PYTHON_MARK, Piece, PieceKind},
};

#[derive(Clone, Copy, Default)]
pub struct Draft {
    pub text: RwSignal<String>,
    pub is_python: RwSignal<bool>,
    pub mark: RwSignal<Option<Mark>>,
    /// Fires when the editor should take the keyboard.
    pub wanted: Trigger,
}

/// An error's place in the text, in UTF-16 units as the editor counts.
#[derive(Clone, PartialEq)]
pub struct Mark {
    pub range: Range<usize>,
    pub message: String,
}

/// How far a script got.
#[derive(Default)]
pub struct Reached<'a> {
    /// Whether the statements that finished changed the lab.
    pub changed: bool,
    /// The statement that failed or was stopped.
    pub unfinished: Option<&'a Piece>,
    pub error: Option<Error>,
}

impl Draft {
    pub fn replace(self, text: &str) {
        self.text.set(text.to_owned());
        self.mark.set(None);
    }

    /// Takes a script in either language.
    pub fn load(self, script: &str) {
        let python = script.strip_prefix(PYTHON_MARK);
        self.is_python.set(python.is_some());
        self.replace(python.unwrap_or(script));
    }

    /// The text as `load` takes it.
    pub fn script(self) -> String {
        let mark = if self.is_python.get() { PYTHON_MARK } else { "" };
        self.text.with(|text| format!("{mark}{text}"))
    }

    /// What Run would run. A lab command is one in either language.
    pub fn pieces(self) -> Vec<Piece> {
        let text = self.text.get_untracked();
        match text.trim_start().chars().next() {
            Some(first) if first != '%' && self.is_python.get_untracked() => {
                vec![Piece { kind: PieceKind::Python, text: text.trim_end().to_owned(), start: 0 }]
            }
            _ => script::split(&text),
        }
    }

    /// Puts code in the editor for the learner to run.
    pub fn offer(self, text: &str) {
        self.load(text);
        self.wanted.notify();
    }

    /// Drops the part of `script` that is spent, and marks its error.
    pub fn after_run(self, script: &str, reached: &Reached) {
        // The learner may have typed on while it ran.
        if self.text.try_with_untracked(|text| text == script) != Some(true) {
            return;
        }
        let spent = if reached.changed { reached.unfinished.map_or(script.len(), |piece| piece.start) } else { 0 };
        let kept = script.get(spent..).unwrap_or(script);
        self.replace(kept);
        if let (Some(piece), Some(error)) = (reached.unfinished, &reached.error) {
            let units = |in_piece: usize| {
                let offset = piece.start - spent + in_piece.min(piece.text.len());
                kept.char_indices().take_while(|(at, _)| *at < offset).map(|(_, letter)| letter.len_utf16()).sum()
            };
            let (start, end) = error.span.map_or((0, piece.text.len()), |span| (span.start, span.end));
            self.mark.set(Some(Mark { range: units(start)..units(end.max(start)), message: error.message.clone() }));
        }
    }
}

/// A link's script may mix SQL with `%python` cells, and the editor tells them apart only when it is set to SQL.
pub fn put_in_editor(draft: Draft, script: &str) {
    draft.is_python.set(false);
    draft.replace(script);
}
