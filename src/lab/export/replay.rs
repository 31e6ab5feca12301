//! The commands that have been run, spelled so that another lab comes out the same.
//!
//! Every run is there. One that failed took lab time, moved the seed of `rand()`, and may have committed.

use crate::{
    lab::{
        commands::BY_MENU,
        state::{Run, State},
    },
    rules::Rulebook,
    script::{self, EXPECTED_FAILURE, NO_VARIABLES, PYTHON_MARK},
};

const CELL_BREAK: &str = "\n\n-- COMMAND ----------\n\n";

pub fn lab_script(lab: &State) -> String {
    let switch = |from: Rulebook, to: Rulebook| match from == to {
        true => String::new(),
        false => format!("%rules {to} {BY_MENU}\n"),
    };
    let (mut script, mut rulebook) = (String::new(), Rulebook::default());
    for run in &lab.runs {
        script += &switch(rulebook, run.rulebook);
        if run.error_class.is_some() {
            script += &format!("{EXPECTED_FAILURE}\n");
        }
        script += &if run.is_python() { cell(run) } else { statement(&run.statement) };
        rulebook = chosen_by(run).unwrap_or(run.rulebook);
    }
    script + &switch(rulebook, lab.rulebook)
}

fn chosen_by(run: &Run) -> Option<Rulebook> {
    let id = run.statement.split_whitespace().nth(1).filter(|_| run.kind == "%rules")?;
    id.to_lowercase().parse().ok().filter(|_| run.error_class.is_none())
}

fn cell(run: &Run) -> String {
    let code = &run.statement;
    let first_line = match () {
        _ if run.lost_variables && !code.starts_with(NO_VARIABLES) => NO_VARIABLES,
        // A script's cell loses its margin, and the margin may be why this one failed.
        _ if code.trim_start_matches('\n').starts_with(' ') => "#\n",
        _ => "",
    };
    format!("{PYTHON_MARK}{first_line}{code}{CELL_BREAK}")
}

/// One with an open quote would swallow the next, unless its cell ends first.
fn statement(text: &str) -> String {
    let line = if text.starts_with('%') { format!("{text}\n") } else { format!("{text};\n") };
    match &script::split(&format!("{line}SELECT 1"))[..] {
        [first, _] if first.text == text => line,
        _ => format!("{text}{CELL_BREAK}"),
    }
}
