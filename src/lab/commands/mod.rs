//! Lab commands. They start with `%`, take one line and no lab time, and exist on no real engine.

pub mod clock;
pub mod files;
pub mod writers;

use arrow::array::RecordBatch;

use super::work::Work;
use crate::{Error, Result};

/// A command's first word, and the rest.
fn split_word(text: &str) -> (&str, &str) {
    let text = text.trim();
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim()))
}

pub fn usage(how: &str) -> Error {
    Error::new("LAB_COMMAND_USAGE", format!("This command is written: {how}"))
}

impl Work {
    pub fn command(&mut self, line: &str) -> Result<Option<RecordBatch>> {
        let (word, rest) = split_word(line);
        let word = word.to_lowercase();
        self.trace.get().kind.clone_from(&word);
        match word.as_str() {
            "%advance" => self.advance(rest).map(|()| None),
            "%fs" => self.file_command(rest),
            "%begin" => self.begin(rest).map(|()| None),
            "%commit" => self.commit_writer(rest).map(|()| None),
            "%crash" => self.crash(rest).map(|()| None),
            "%rules" => self.switch_rules(rest).map(|()| None),
            "%use" => self.switch_dialect(rest).map(|()| None),
            "%job" => self.job_command(rest),
            "%sh" | "%scala" | "%r" | "%run" | "%pip" => Err(Error::unsupported(line.trim())),
            _ => Err(Error::new("LAB_UNKNOWN_COMMAND", format!("There is no lab command {word}."))
                .help("The commands are %advance, %fs, %begin, %commit, %crash, %rules, %use and %job.")),
        }
    }

    fn switch_rules(&mut self, id: &str) -> Result<()> {
        if id.is_empty() {
            return Err(usage("%rules delta-4.4 or %rules delta-4.0."));
        }
        self.lab.choose_rulebook(id.to_lowercase().parse()?)?;
        self.summarize(format!("The lab now follows the rules of {}.", self.lab.rulebook.title()));
        Ok(())
    }
}
