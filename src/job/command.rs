//! The `%job` command: reading one, and writing the one that a change to the form stands for.

use super::{FIELDS, Field, Job};

/// What follows `%job`.
#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Set { name: String, changes: Vec<(String, String)> },
    Run(String),
    Show(String),
    Drop(String),
}

impl Command {
    pub fn parse(text: &str) -> Option<Self> {
        let words = split_words(text)?;
        let [verb, name, pairs @ ..] = &words[..] else { return None };
        let pair = |word: &String| word.split_once('=').map(|(key, value)| (key.to_owned(), value.to_owned()));
        let name = name.trim().to_owned();
        Some(match (verb.to_lowercase().as_str(), pairs) {
            ("set", _) => Self::Set { name, changes: pairs.iter().map(pair).collect::<Option<_>>()? },
            ("run", []) => Self::Run(name),
            ("show", []) => Self::Show(name),
            ("drop", []) => Self::Drop(name),
            _ => return None,
        })
    }
}

/// Splits at spaces, except inside quotes or square brackets, or after a comma.
pub(crate) fn split_words(text: &str) -> Option<Vec<String>> {
    let (mut words, mut word, mut closer) = (Vec::new(), String::new(), None);
    for letter in text.chars() {
        match (closer, letter) {
            (None, '"' | '\'') => closer = Some(letter),
            (None, _) if letter.is_whitespace() && !word.ends_with(',') => words.push(std::mem::take(&mut word)),
            (Some('"'), '"') | (Some('\''), '\'') => closer = None,
            (None, '[') | (Some(']'), ']') => {
                word.push(letter);
                closer = (letter == '[').then_some(']');
            }
            _ => word.push(letter),
        }
    }
    words.push(word);
    words.retain(|word| !word.is_empty());
    closer.is_none().then_some(words)
}

impl Job {
    /// The lab command that does `verb` to this job.
    pub fn command(&self, verb: &str) -> String {
        format!("%job {verb} {}", quoted(&self.name))
    }

    /// The command that turns `earlier` into this job.
    pub fn command_from(&self, earlier: &Self) -> String {
        let differs = |field: &&Field| field.applies_to(self.platform) && self.get(field.key) != earlier.get(field.key);
        let pairs =
            FIELDS.iter().filter(differs).map(|field| format!(" {}={}", field.key, quoted(&self.get(field.key))));
        self.command("set") + &pairs.collect::<String>()
    }
}

fn quoted(text: &str) -> String {
    if text.contains(' ') || text.starts_with('-') { format!("\"{text}\"") } else { text.to_owned() }
}
