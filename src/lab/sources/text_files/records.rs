//! A CSV's text as records. The `csv` crate's reader drops a misplaced quote or backslash without a word, and takes no
//! space before a quote, so the splitting is done here.

use csv::{Position, StringRecord};

/// A doubled quote stands for one quote in every dialect.
#[derive(Clone, Copy)]
pub struct Dialect {
    pub separator: char,
    pub quote: char,
    /// Inside quotes, it makes a quote or itself plain.
    pub escape: Option<char>,
    pub comment: Option<char>,
    pub allows_space_before_quote: bool,
    /// Both are for values with no quotes around them.
    pub trims_start: bool,
    pub trims_end: bool,
}

#[derive(Default)]
pub struct Split {
    /// Without the lines that are empty.
    pub records: Vec<StringRecord>,
    /// The line of each value that holds a quote and is not inside quotes. Such a value is kept as it was typed.
    pub stray_quotes: Vec<usize>,
    /// The line of a quote that never closes. Nothing after it is read.
    pub open_quote: Option<usize>,
    /// How many separators have a space after them.
    pub spaced: usize,
}

/// The line that a record starts on.
pub fn line_of(record: &StringRecord) -> usize {
    record.position().map_or(0, |position| position.line() as usize)
}

/// How many of a record's values are not blank.
pub fn filled(record: &StringRecord) -> usize {
    record.iter().filter(|value| !value.trim().is_empty()).count()
}

impl Dialect {
    /// At most `limit` records of `rest`, whose first line is `line`.
    pub fn split(&self, mut rest: &str, mut line: usize, limit: usize) -> Split {
        let mut split = Split::default();
        while !rest.is_empty() && split.records.len() < limit {
            let (first, below) = rest.split_once('\n').unwrap_or((rest, ""));
            let is_empty = first.trim().is_empty() && !first.contains(self.separator);
            let after = if is_empty || self.comment.is_some_and(|mark| first.starts_with(mark)) {
                below
            } else if let Some(after) = self.record(rest, line, &mut split) {
                after
            } else {
                split.open_quote = Some(line);
                break;
            };
            line += rest[..rest.len() - after.len()].matches('\n').count();
            rest = after;
        }
        split
    }

    /// Adds a record to `split`, and gives the text after it.
    fn record<'a>(&self, mut rest: &'a str, line: usize, split: &mut Split) -> Option<&'a str> {
        let (mut record, mut position) = (StringRecord::new(), Position::new());
        position.set_line(line as u64);
        record.set_position(Some(position));
        let ends = [self.separator, '\n'];
        let is_space = |letter: char| letter == ' ' && letter != self.separator;
        loop {
            let start = if self.allows_space_before_quote { rest.trim_start_matches(is_space) } else { rest };
            let quoted = match start.strip_prefix(self.quote) {
                Some(inside) => Some(self.quoted(inside)?),
                None => None,
            };
            rest = match quoted.map(|(value, after)| (value, after.trim_start_matches(is_space))) {
                Some((value, after)) if after.is_empty() || after.starts_with(ends) => {
                    record.push_field(&value);
                    after
                }
                _ => {
                    let (value, after) = rest.split_at(rest.find(ends).unwrap_or(rest.len()));
                    split.stray_quotes.extend(value.contains(self.quote).then_some(line));
                    let value = if self.trims_start { value.trim_start() } else { value };
                    record.push_field(if self.trims_end { value.trim_end() } else { value });
                    after
                }
            };
            let Some(next) = rest.strip_prefix(self.separator) else { break };
            split.spaced += usize::from(next.starts_with(' '));
            rest = next;
        }
        split.records.push(record);
        Some(rest.strip_prefix('\n').unwrap_or(rest))
    }

    /// The value up to the closing quote, and the text after that.
    fn quoted<'a>(&self, inside: &'a str) -> Option<(String, &'a str)> {
        let (mut value, mut letters) = (String::new(), inside.chars());
        while let Some(letter) = letters.next() {
            let is_mark = letter == self.quote || Some(letter) == self.escape;
            if is_mark && letters.as_str().starts_with([self.quote, letter]) {
                value.extend(letters.next());
            } else if letter == self.quote {
                return Some((value, letters.as_str()));
            } else {
                value.push(letter);
            }
        }
        None
    }
}
