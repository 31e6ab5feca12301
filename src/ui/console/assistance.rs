//! What the editor completes and recalls, as the JSON that `www/js/assistance.js` reads.

use std::sync::LazyLock;

use leptos::prelude::*;
use serde_json::json;

use crate::{
    reference::Reference,
    script::{PYTHON_MARK, PieceKind},
    ui::session::{Event, Session},
};

/// Properties, settings and the lab's views, each with what it does.
static KEYS: LazyLock<Vec<(String, String)>> = LazyLock::new(|| {
    let reference = Reference::built_in().unwrap_or_default();
    let keys =
        reference.entries().filter(|it| ["delta.", "spark.", "lab."].iter().any(|start| it.name.starts_with(start)));
    keys.map(|entry| (entry.name.clone(), entry.about.clone())).collect()
});

pub fn vocabulary(session: Session) -> String {
    let overview = session.overview.read_untracked();
    let tables =
        overview.iter().flat_map(|it| it.tables.iter().chain(it.systems.tables.iter().map(|(_, table)| table)));
    let tables: Vec<_> = tables.map(|table| (&table.name, &table.columns)).collect();
    let entries = session.transcript.entries.read_untracked();
    let cells = entries.iter().filter_map(|entry| match &*entry.event {
        Event::Ran { piece, report } if report.cell.is_some() && report.error.is_none() => Some(&piece.text),
        _ => None,
    });
    json!({ "tables": tables, "keys": *KEYS, "cells": cells.collect::<Vec<_>>() }).to_string()
}

/// Newest first, each only once, and as the editor's language would run it.
pub fn earlier_commands(session: Session) -> String {
    let mut commands = Vec::new();
    for entry in session.transcript.entries.read_untracked().iter() {
        let Event::Ran { piece, .. } = &*entry.event else { continue };
        let command = match (piece.kind, session.draft.is_python.get_untracked()) {
            (PieceKind::Sql, true) => continue,
            (PieceKind::Sql, false) => format!("{};", piece.text),
            (PieceKind::Python, false) => format!("{PYTHON_MARK}{}", piece.text),
            _ => piece.text.clone(),
        };
        if !commands.contains(&command) {
            commands.push(command);
        }
    }
    json!(commands).to_string()
}
