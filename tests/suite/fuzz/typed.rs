//! What people type: statements, lab commands and durations.

use deltalab::{
    lab::Lab,
    rules::Rulebook,
    script::{self, PieceKind},
};

use super::{Fuzzer, texts};
use crate::support::{run, tests_folder};

/// Runs the text on a copy of the lab, and looks at what it leaves.
fn try_out(fuzzer: &mut Fuzzer, lab: &Lab, text: &str) {
    fuzzer.attempt(text, || {
        let mut lab = lab.clone();
        let errors = lab.run_script(text).into_iter().filter_map(|outcome| outcome.report(5).error).collect();
        lab.overview(None);
        errors
    });
}

#[test]
fn statements_and_lab_commands() {
    Fuzzer::run(|fuzzer| {
        for script in texts(&tests_folder().join("conformance/sql"), "sql") {
            let mut lab = Lab::new(Rulebook::default());
            for piece in script::split(&script) {
                for _ in 0..fuzzer.effort * if piece.kind == PieceKind::Command { 3 } else { 1 } {
                    let text = fuzzer.mangle(&piece.text);
                    try_out(fuzzer, &lab, &text);
                }
                lab.run(&piece);
            }
        }
    });
}

#[test]
fn iceberg_redshift_and_jobs() {
    Fuzzer::run(|fuzzer| {
        for pieces in crate::systems::scripts() {
            let mut lab = Lab::new(Rulebook::default());
            for piece in pieces {
                for _ in 0..3 * fuzzer.effort {
                    let text = fuzzer.mangle(&piece.text);
                    try_out(fuzzer, &lab, &text);
                }
                lab.run(&piece);
            }
        }
    });
}

#[test]
fn durations() {
    let mut lab = Lab::new(Rulebook::default());
    run(&mut lab, "CREATE TABLE t AS SELECT 1 AS id; INSERT OVERWRITE t VALUES (2)");
    Fuzzer::run(|fuzzer| {
        for _ in 0..20 * fuzzer.effort {
            for seed in ["interval 7 days", "2 weeks 1 day 0.5 seconds", "168 hours"] {
                let duration = fuzzer.mangle(seed);
                for text in [
                    format!("%advance {duration}\nVACUUM t"),
                    format!("VACUUM t RETAIN {duration} DRY RUN"),
                    format!(
                        "ALTER TABLE t SET TBLPROPERTIES ('delta.deletedFileRetentionDuration' = '{duration}', \
                         'delta.logRetentionDuration' = '{duration}', 'delta.checkpointInterval' = '1'); VACUUM t"
                    ),
                ] {
                    try_out(fuzzer, &lab, &text);
                }
            }
        }
    });
}
