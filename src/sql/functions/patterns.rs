//! `LIKE` and regular expressions.

use std::{cell::RefCell, rc::Rc};

use arrow::datatypes::DataType;
use regex::{Captures, Regex};

use super::{
    definition::{Function, Kind::*, by_row, custom},
    make_map,
};
use crate::{
    Error, Result,
    columnar::types::map,
    sql::{limits, run::Row, values::Value},
};

pub const FUNCTIONS: &[Function] = &[
    by_row("like", &[Text, Text, Text], Bool, |row| like(row, "(?s)")).optional(1).shown("{0} LIKE {1}"),
    by_row("ilike", &[Text, Text, Text], Bool, |row| like(row, "(?si)")).optional(1).shown("ilike({0}, {1})"),
    by_row("rlike, regexp, regexp_like", &[Text, Text], Bool, |row| Ok(searcher(row)?.is_match(row.text(0)).into()))
        .shown("{F}({*})"),
    by_row("regexp_count", &[Text, Text], Int, |row| Ok(searcher(row)?.find_iter(row.text(0)).count().into())),
    by_row("regexp_substr", &[Text, Text], Text, |row| {
        Ok(searcher(row)?.find(row.text(0)).map(|found| found.as_str()).filter(|found| !found.is_empty()).into())
    }),
    by_row("regexp_instr", &[Text, Text, Int], Int, |row| {
        let before = searcher(row)?.find(row.text(0)).and_then(|found| row.text(0).get(..found.start()));
        Ok(before.map_or(0, |before| before.chars().count() + 1).into())
    })
    .defaults(&["0"]),
    by_row("regexp_extract", &[Text, Text, Int], Text, |row| {
        searcher(row)?.captures(row.text(0)).map_or(Ok(""), |found| group(&found, row.int(2))).map(Value::from)
    })
    .defaults(&["1"]),
    by_row("regexp_extract_all", &[Text, Text, Int], Texts, |row| {
        let regex = searcher(row)?;
        let matches = regex.captures_iter(row.text(0)).enumerate();
        matches.map(|(at, found)| limits::check_elements(at + 1).and_then(|()| group(&found, row.int(2)))).collect()
    })
    .defaults(&["1"]),
    by_row("regexp_replace", &[Text, Text, Text, Int], Text, replace).defaults(&["1"]),
    by_row("split", &[Text, Text, Int], Texts, |row| {
        searcher(row)?;
        Ok(split(row.text(0), row.text(1), row.int(2))?.into_iter().collect())
    })
    .defaults(&["-1"]),
    custom("str_to_map", &[Text, Text, Text], |call| {
        call.by_row(map(DataType::Utf8, DataType::Utf8), |row| {
            let pairs = split(row.text(0), row.text(1), -1)?.into_iter().map(|pair| split(pair, row.text(2), 2));
            let pairs = pairs.collect::<Result<Vec<_>>>()?;
            make_map(pairs.iter().map(|pair| (pair.first().copied().into(), pair.get(1).copied().into())))
        })
    })
    .defaults(&[",", ":"]),
];

const MAX_KEPT: usize = 64;
const SHORT_PATTERN_BYTES: usize = 1000;

thread_local! {
    /// A pattern is nearly always the same for every row.
    static COMPILED: RefCell<Vec<(String, Rc<Regex>)>> = const { RefCell::new(Vec::new()) };
}

fn compiled(key: String, translate: impl FnOnce() -> Result<String>) -> Result<Rc<Regex>> {
    COMPILED.with_borrow_mut(|kept| {
        if let Some((_, regex)) = kept.iter().find(|(known, _)| *known == key) {
            return Ok(regex.clone());
        }
        limits::check_bytes(key.len(), limits::PATTERN_BYTES, "in one pattern")?;
        let pattern = translate()?;
        let regex = Rc::new(Regex::new(&pattern).map_err(|error| refusal(&pattern, &error))?);
        // Matching takes memory for each group in each state of the pattern.
        limits::check(regex.captures_len() - 1, limits::PATTERN_GROUPS, "groups in one pattern")?;
        kept.truncate(MAX_KEPT);
        kept.insert(0, (key, regex.clone()));
        Ok(regex)
    })
}

fn refusal(pattern: &str, error: &regex::Error) -> Error {
    let only_in_java =
        ["(?=", "(?!", "(?<=", "(?<!", "(?>", "\\1", "\\2", "\\3", "\\k", "\\Q", "\\p{", "\\h", "\\R", "\\Z"];
    match (error, only_in_java.iter().find(|syntax| pattern.contains(**syntax))) {
        (regex::Error::CompiledTooBig(_), _) => limits::exceeded("10 MB for a compiled pattern".to_owned()),
        (_, Some(syntax)) => Error::unsupported(format!("{syntax} in a regular expression")),
        _ => Error::new("INVALID_PARAMETER_VALUE.PATTERN", format!("'{pattern}' is not a valid regular expression.")),
    }
}

/// A search with a long pattern may try all of it at each place in the text.
fn spend_on_search(row: &Row) -> Result<()> {
    if row.text(1).len() > SHORT_PATTERN_BYTES { row.spend_pairs(0, 1) } else { Ok(()) }
}

/// The regular expression in the second argument.
fn searcher(row: &Row) -> Result<Rc<Regex>> {
    java(row.text(1)).and_then(|regex| spend_on_search(row).map(|()| regex))
}

/// In Java, `\d`, `\w` and `\s` match only ASCII.
fn java(pattern: &str) -> Result<Rc<Regex>> {
    compiled(format!("regex {pattern}"), || {
        let (mut translated, mut characters) = (String::new(), pattern.chars());
        while let Some(character) = characters.next() {
            match (character == '\\').then(|| characters.next()).flatten() {
                Some('d') => translated += "[0-9]",
                Some('D') => translated += "[^0-9]",
                Some('w') => translated += "[[:word:]]",
                Some('W') => translated += "[[:^word:]]",
                Some('s') => translated += "[[:space:]]",
                Some('S') => translated += "[[:^space:]]",
                Some(plain @ ('<' | '>')) => translated.push(plain),
                escaped => translated.extend([character].into_iter().chain(escaped)),
            }
        }
        Ok(translated)
    })
}

fn like(row: &Row, flags: &str) -> Result<Value> {
    let (pattern, escape) = (row.text(1), row.text(2).chars().next().unwrap_or('\\'));
    let regex = compiled(format!("{flags}{escape}{pattern}"), || {
        let (mut translated, mut characters) = (format!("{flags}^"), pattern.chars());
        let invalid = |why: &str| {
            Error::new(
                &format!("INVALID_FORMAT.{why}"),
                format!("In the pattern '{pattern}', {escape} must come before %, _ or itself."),
            )
        };
        while let Some(character) = characters.next() {
            translated += &match character {
                _ if character == escape => match characters.next() {
                    Some(next) if next == escape || "%_".contains(next) => regex::escape(&next.to_string()),
                    Some(_) => return Err(invalid("ESC_IN_THE_MIDDLE")),
                    None => return Err(invalid("ESC_AT_THE_END")),
                },
                '%' => ".*".to_owned(),
                '_' => ".".to_owned(),
                other => regex::escape(&other.to_string()),
            };
        }
        Ok(translated + "$")
    })?;
    spend_on_search(row)?;
    Ok(regex.is_match(row.text(0)).into())
}

fn group<'a>(found: &Captures<'a>, index: i64) -> Result<&'a str> {
    match usize::try_from(index).ok().filter(|index| *index < found.len()) {
        Some(index) => Ok(found.get(index).map_or("", |group| group.as_str())),
        None => {
            Err(Error::new("INVALID_PARAMETER_VALUE.REGEX_GROUP_INDEX", format!("The pattern has no group {index}."))
                .help("Brackets make groups, which count from 1. Group 0 is the whole match."))
        }
    }
}

/// In the replacement, `$1` is a group and a backslash escapes.
fn replace(row: &Row) -> Result<Value> {
    let text = row.text(0);
    let start = text.char_indices().nth((row.int(3) - 1).max(0) as usize).map_or(text.len(), |(at, _)| at);
    let (before, text) = text.split_at(start);
    let (mut result, mut copied) = (before.to_owned(), 0);
    for found in searcher(row)?.captures_iter(text) {
        let whole = found.get_match();
        result += text.get(copied..whole.start()).unwrap_or_default();
        copied = whole.end();
        let mut characters = row.text(2).chars().peekable();
        while let Some(character) = characters.next() {
            match (character, characters.peek().and_then(|next| next.to_digit(10))) {
                ('\\', _) => result.extend(characters.next()),
                ('$', Some(index)) => result += characters.next().map_or(Ok(""), |_| group(&found, index.into()))?,
                _ => result.push(character),
            }
            limits::check_value_bytes(result.len())?;
        }
    }
    Ok((result + text.get(copied..).unwrap_or_default()).into())
}

fn split<'a>(text: &'a str, pattern: &str, limit: i64) -> Result<Vec<&'a str>> {
    let (mut parts, mut start) = (Vec::new(), 0);
    let regex = java(pattern)?;
    let cuts = regex.find_iter(text).filter(|cut| cut.end() > 0 && !(pattern.is_empty() && cut.end() == text.len()));
    for cut in cuts.take(usize::try_from(limit - 1).unwrap_or(usize::MAX)) {
        parts.extend(text.get(start..cut.start()));
        start = cut.end();
        limits::check_elements(parts.len())?;
    }
    parts.extend(text.get(start..));
    Ok(parts)
}
