//! Lab commands. They start with `%`, take one line and no lab time, and exist on no real engine.

pub mod clock;
mod files;
mod streams;
mod writers;

use arrow::array::RecordBatch;

use super::{
    jobs,
    outcome::Outcome,
    state::{SharedTrace, State},
    statements,
};
use crate::{Error, Result, view::Dialect, words};

/// It is given the rest of its line.
type Command = fn(&mut State, &SharedTrace, &str) -> Result<Option<RecordBatch>>;

const COMMANDS: [(&str, Command); 9] = [
    ("%advance", |lab, trace, by| clock::advance(lab, trace, by, run_for_job).map(|()| None)),
    ("%fs", files::run),
    ("%begin", |lab, trace, text| writers::begin(lab, trace, text).map(|()| None)),
    ("%commit", |lab, trace, name| writers::commit(lab, trace, name).map(|()| None)),
    ("%crash", |lab, trace, name| writers::crash(lab, trace, name).map(|()| None)),
    ("%rules", |lab, trace, id| switch_rules(lab, trace, id).map(|()| None)),
    ("%use", |lab, trace, name| switch_dialect(lab, trace, name).map(|()| None)),
    ("%job", |lab, trace, text| jobs::command(lab, trace, text, run_for_job)),
    ("%stream", |lab, trace, text| streams::run(lab, trace, text).map(|()| None)),
];
/// After `%rules`, it leaves no run, as a switch by the page's menu leaves none.
pub const BY_MENU: &str = "--menu";
/// Databricks has these, and the lab does not.
const LACKED: [&str; 5] = ["%sh", "%scala", "%r", "%run", "%pip"];

pub fn run(lab: &mut State, trace: &SharedTrace, line: &str) -> Result<Option<RecordBatch>> {
    let (word, rest) = split_word(line);
    let word = word.to_lowercase();
    trace.get().kind.clone_from(&word);
    match COMMANDS.iter().find(|(name, _)| *name == word) {
        Some((_, command)) => command(lab, trace, rest),
        None if LACKED.contains(&word.as_str()) => Err(Error::unsupported(line.trim())),
        None => Err(Error::new("LAB_UNKNOWN_COMMAND", format!("There is no lab command {word}."))
            .help(format!("The commands are {}.", words::list(&COMMANDS.map(|(name, _)| name), COMMANDS.len())))),
    }
}

/// A command's first word, and the rest.
fn split_word(text: &str) -> (&str, &str) {
    let text = text.trim();
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim()))
}

fn switch_rules(lab: &mut State, trace: &SharedTrace, text: &str) -> Result<()> {
    let id = text.strip_suffix(BY_MENU).map_or(text, str::trim_end);
    if id.is_empty() {
        return Err(Error::usage("%rules delta-4.4 or %rules delta-4.0."));
    }
    lab.choose_rulebook(id.to_lowercase().parse()?)?;
    trace.get().leaves_no_run = id != text;
    trace.summarize(format!("The lab now follows the rules of {}.", lab.rulebook.title()));
    Ok(())
}

fn switch_dialect(lab: &mut State, trace: &SharedTrace, name: &str) -> Result<()> {
    let (dialect, summary) = match name.to_lowercase().as_str() {
        "spark" => (Dialect::Spark, "SQL now goes to Spark."),
        "redshift" => (Dialect::Redshift, "SQL now goes to the lab's model of Redshift, which has its own tables."),
        _ => {
            return Err(Error::usage("%use spark or %use redshift.")
                .help("Iceberg tables, and Db2's DELETE_ORPHAN_FILES, are reached from Spark."));
        }
    };
    lab.dialect = dialect;
    trace.summarize(summary);
    Ok(())
}

fn run_for_job(lab: &mut State, dialect: Dialect, statement: &str) -> Result<String> {
    let (result, after, trace) = lab.attempt(|lab, trace| statements::run(lab, trace, dialect, statement));
    result?;
    let before = std::mem::replace(lab, State { focus: trace.table.clone(), ..after.clone() });
    Ok(Outcome::new(before, after, Ok(None), trace).effect())
}
