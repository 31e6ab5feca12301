//! JSON values that keep their text, since `serde_json`'s own round a long number and have no `NaN`.

use std::{borrow::Cow, collections::BTreeMap, fmt};

use regex::{Captures, Regex};
use serde::de::{Deserializer as _, MapAccess, Visitor};
use serde_json::{Deserializer, value::RawValue};

use super::{Text, line_after, malformed};
use crate::{Error, Result};

/// Arrays and objects inside one another.
const MAX_DEPTH: usize = 128;

pub struct Node<'a> {
    pub text: &'a str,
    pub kind: Kind<'a>,
}

pub enum Kind<'a> {
    Null,
    Boolean(bool),
    Number,
    Text(String),
    Array(Vec<Node<'a>>),
    Object(BTreeMap<String, Node<'a>>),
}

impl<'a> Node<'a> {
    pub fn items(&self) -> Option<&[Self]> {
        if let Kind::Array(items) = &self.kind { Some(items) } else { None }
    }

    pub fn entries(&self) -> Option<&BTreeMap<String, Self>> {
        if let Kind::Object(entries) = &self.kind { Some(entries) } else { None }
    }
}

/// A file's records: its objects, and those in its arrays.
pub fn objects(file: &Text) -> Result<Vec<Node<'_>>> {
    let strict = standard(&file.content)?;
    let (parser, mut objects) = (Parser { file, strict: &strict }, Vec::new());
    let not_json = |cause| {
        malformed(&file.path, format!("it is not JSON ({cause})"))
            .help("JSON has no comments, no code fence, no single quotes and no comma after the last item.")
    };
    for raw in Deserializer::from_str(&strict).into_iter() {
        match parser.node(raw.map_err(not_json)?, 0)? {
            Node { kind: Kind::Array(items), .. } => objects.extend(items),
            one => objects.push(one),
        }
    }
    match objects.iter().position(|value| value.entries().is_none()) {
        Some(at) => Err(malformed(&file.path, format!("record {} is not a JSON object", at + 1))),
        None => Ok(objects),
    }
}

/// Python writes `NaN` and `Infinity`, and Spark reads them. The parser gets a number of the same length in their place.
fn standard(content: &str) -> Result<Cow<'_, str>> {
    if !content.contains("NaN") && !content.contains("Infinity") {
        return Ok(content.into());
    }
    let words = Regex::new(r#""(?:[^"\\]|\\.)*"|NaN|Infinity"#).map_err(Error::internal)?;
    Ok(words.replace_all(content, |found: &Captures| match &found[0] {
        word if word.starts_with('"') => word.to_owned(),
        word => format!("0e{}", "0".repeat(word.len() - 2)),
    }))
}

struct Parser<'a, 'b> {
    file: &'a Text,
    /// The file's text as standard JSON, with every value in the same place.
    strict: &'b str,
}

impl<'a> Parser<'a, '_> {
    fn node(&self, raw: &RawValue, depth: usize) -> Result<Node<'a>> {
        let (raw, content) = (raw.get(), self.file.content.as_str());
        let start = raw.as_ptr().addr() - self.strict.as_ptr().addr();
        let fault = |what: String| malformed(&self.file.path, format!("line {} {what}", line_after(&content[..start])));
        let not_json = |cause| fault(format!("holds a value that is not JSON ({cause})"));
        let kind = match raw.as_bytes() {
            _ if depth > MAX_DEPTH => return Err(fault(format!("nests values more than {MAX_DEPTH} deep"))),
            b"null" => Kind::Null,
            b"true" | b"false" => Kind::Boolean(raw == "true"),
            [b'"', ..] => Kind::Text(serde_json::from_str(raw).map_err(not_json)?),
            [b'[', ..] => {
                let items: Vec<&RawValue> = serde_json::from_str(raw).map_err(not_json)?;
                Kind::Array(items.into_iter().map(|item| self.node(item, depth + 1)).collect::<Result<_>>()?)
            }
            [b'{', ..] => {
                let mut entries = BTreeMap::new();
                for (key, value) in Deserializer::from_str(raw).deserialize_map(Entries).map_err(not_json)? {
                    if entries.contains_key(&key) {
                        return Err(fault(format!("starts an object that has the key \"{key}\" twice")));
                    }
                    entries.insert(key, self.node(value, depth + 1)?);
                }
                Kind::Object(entries)
            }
            _ => Kind::Number,
        };
        Ok(Node { text: &content[start..start + raw.len()], kind })
    }
}

/// An object's entries, of which a map would keep only the last for each key.
struct Entries;

impl<'de> Visitor<'de> for Entries {
    type Value = Vec<(String, &'de RawValue)>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}
