//! Transcripts: each `> ` line of a file in `tests/transcripts` is run, and must give the lines below it.
//!
//! With `UPDATE_TRANSCRIPTS=1` the files are rewritten instead. Read the difference before you commit it.

use std::{fmt::Write, fs};

use deltalab::{lab::Lab, rules::Rulebook};

use crate::support::{attempt, on_the_workers_stack, tests_folder};

fn show(cell: Option<String>) -> String {
    cell.unwrap_or("NULL".to_owned()).replace('\n', "\\n")
}

fn replay(transcript: &str) -> String {
    let mut lab = Lab::new(Rulebook::default());
    let mut output = String::new();
    for line in transcript.lines() {
        if let Some(rulebook) = line.strip_prefix("# New lab: ") {
            lab = Lab::new(rulebook.parse().unwrap());
        }
        if line.is_empty() || line.starts_with("# ") || line.starts_with("> ") {
            writeln!(output, "{line}").unwrap();
        }
        let Some(statement) = line.strip_prefix("> ") else { continue };
        let report = attempt(&mut lab, statement).report(50);
        for grid in report.rows.into_iter().chain(report.more) {
            let header = grid.columns.into_iter().map(|column| Some(column.name)).collect();
            for row in std::iter::once(header).chain(grid.rows) {
                writeln!(output, "  | {} |", row.into_iter().map(show).collect::<Vec<_>>().join(" | ")).unwrap();
            }
        }
        match report.error {
            Some(error) => writeln!(output, "  [{}] {}", error.class, error.message).unwrap(),
            None => writeln!(output, "  {}", report.effect).unwrap(),
        }
        report.notes.iter().for_each(|note| writeln!(output, "  Note: {note}").unwrap());
    }
    output
}

#[test]
fn every_transcript_replays() {
    let mut count = 0;
    for entry in fs::read_dir(tests_folder().join("transcripts")).unwrap() {
        let path = entry.unwrap().path();
        let expected = fs::read_to_string(&path).unwrap();
        let found = on_the_workers_stack(|| replay(&expected));
        if std::env::var_os("UPDATE_TRANSCRIPTS").is_some() {
            fs::write(&path, &found).unwrap();
        } else if let Some((number, (expected, found))) =
            (1..).zip(expected.lines().zip(found.lines())).find(|(_, (left, right))| left != right)
        {
            panic!("{}:{number}\nexpected: {expected}\n   found: {found}", path.display());
        } else {
            assert_eq!(expected, found);
        }
        count += 1;
    }
    assert!(count > 0);
}
