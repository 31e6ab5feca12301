//! The two optional files beside a course file: its glossary, and the lesson that explains each error.

use std::collections::BTreeSet;

use serde::Serialize;
use yaml_rust2::Yaml;

use super::{
    Problem, is_lesson_id, normalise,
    yaml::{Settings, scalar},
};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Glossary {
    pub terms: Vec<Term>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Term {
    pub term: String,
    /// Other spellings and plurals.
    pub also: Vec<String>,
    pub definition: String,
}

impl Glossary {
    pub const FILE: &str = "glossary.yaml";

    pub fn parse(text: &str) -> Result<Self, Problem> {
        let text = normalise(text)?;
        let settings = Settings::read(&text, 1, &["terms"])?;
        let terms = settings.list("terms", "a `term` and a `definition`, and may have a list `also`", term)?;
        let mut spellings = BTreeSet::new();
        for spelling in terms.iter().flat_map(|term| term.also.iter().chain([&term.term])) {
            if !spellings.insert(spelling.to_lowercase()) {
                return Err(last_mention(&text, spelling, format!("`{spelling}` is defined twice.")));
            }
        }
        Ok(Self { terms })
    }
}

fn term(yaml: &Yaml) -> Option<Term> {
    let words = |yaml: &Yaml| scalar(yaml).filter(|text| !text.trim().is_empty());
    let also = match &yaml["also"] {
        Yaml::BadValue => Vec::new(),
        list => list.as_vec()?.iter().map(words).collect::<Option<_>>()?,
    };
    Some(Term { term: words(&yaml["term"])?, also, definition: words(&yaml["definition"])? })
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ErrorIndex {
    /// A class without its prefix, which may end in `*`, and a lesson's id.
    entries: Vec<(String, String)>,
}

impl ErrorIndex {
    pub const FILE: &str = "errors.yaml";

    pub fn parse(text: &str) -> Result<Self, Problem> {
        let text = normalise(text)?;
        let settings = Settings::read(&text, 1, &["errors"])?;
        let entry =
            |yaml: &Yaml| Some((scalar(&yaml["class"])?, scalar(&yaml["lesson"]).filter(|id| is_lesson_id(id))?));
        let entries = settings.list("errors", "a `class`, and the id of a `lesson`", entry)?;
        for (index, (class, _)) in entries.iter().enumerate() {
            let overlaps = |(other, _): &&(String, String)| covers(other, class) || covers(class, other);
            let message = if without_prefix(class) != class {
                format!("Write `{class}` without its prefix, as `{}`.", without_prefix(class))
            } else if class.trim_end_matches('*').contains('*') {
                format!("A `*` can only end a class: not `{class}`.")
            } else if let Some((other, _)) = entries[..index].iter().find(overlaps) {
                format!("One error could match both `{other}` and `{class}`.")
            } else {
                continue;
            };
            return Err(last_mention(&text, class, message));
        }
        Ok(Self { entries })
    }

    pub fn lesson_for(&self, class: &str) -> Option<&str> {
        let class = without_prefix(class);
        self.entries.iter().find(|(pattern, _)| covers(pattern, class)).map(|(_, lesson)| lesson.as_str())
    }

    pub fn lessons(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().map(|(_, lesson)| lesson.as_str())
    }
}

/// The prefix of one error can differ by rulebook.
fn without_prefix(class: &str) -> &str {
    class.strip_prefix("DELTA_").or_else(|| class.strip_prefix("LAB_")).unwrap_or(class)
}

fn covers(pattern: &str, class: &str) -> bool {
    pattern.strip_suffix('*').map_or(pattern == class, |start| class.starts_with(start))
}

fn last_mention(text: &str, words: &str, message: String) -> Problem {
    let lines = text.lines().zip(1..).filter(|(line, _)| line.contains(':') && line.contains(words));
    Problem::new(lines.last().map_or(1, |(_, number)| number), message)
}
