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
    /// The script that a button last replaced before it had run.
    pub aside: RwSignal<Option<String>>,
    /// Text that can be had again: it came from a button, or is in the results.
    spare: StoredValue<String>,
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
        self.aside.set(None);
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
        let aside = self.unspent().filter(|typed| typed != text).or(self.aside.get_untracked());
        self.load(text);
        self.aside.set(aside);
        self.spare.set_value(self.text.get_untracked());
        self.wanted.notify();
    }

    /// Comes before a button replaces the text.
    pub fn set_aside(self) {
        self.unspent().into_iter().for_each(|typed| self.aside.set(Some(typed)));
    }

    fn unspent(self) -> Option<String> {
        let text = self.text.get_untracked();
        (!text.trim().is_empty() && *self.spare.read_value() != text).then(|| untrack(|| self.script()))
    }

    /// Drops the part of `script` that is spent, and marks its error.
    pub fn after_run(self, script: &str, reached: &Reached) {
        // The learner may have typed on while it ran.
        if self.text.try_with_untracked(|text| text == script) != Some(true) {
            return;
        }
        // A cell among SQL needs the mark before it.
        let start = |piece: &Piece| {
            let before = script.get(..piece.start).unwrap_or_default().trim_end();
            let unmarked = before.strip_suffix(PYTHON_MARK.trim_end()).filter(|_| piece.kind == PieceKind::Python);
            unmarked.map_or(piece.start, str::len)
        };
        let spent = if reached.changed { reached.unfinished.map_or(script.len(), start) } else { 0 };
        if reached.unfinished.is_none() {
            self.spare.set_value(script.to_owned());
        }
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
