//! The `deltalake` package stores a constraint in standard SQL, where `"Amt"` is a column. To Spark it is a string.

use regex::{Captures, Regex};

use crate::{columnar::Schema, words};

/// A name in double quotes, a string, or a word.
const TOKEN: &str = r#""(?<name>(?:[^"]|"")*)"|'(?<text>(?:[^']|'')*)'|(?<word>[A-Za-z0-9_]+)"#;

/// A stored condition in Spark's spelling.
pub fn respell(condition: &str, schema: &Schema) -> String {
    let tokens =
        Some(condition).filter(|it| it.contains('"') && !it.contains('`')).and_then(|_| Regex::new(TOKEN).ok());
    let Some(tokens) = tokens.filter(|tokens| is_standard(tokens, condition, schema)) else {
        return condition.to_owned();
    };
    let respelled = tokens.replace_all(condition, |token: &Captures| match (token.name("name"), token.name("text")) {
        (Some(name), _) => words::backticked(&name.as_str().replace("\"\"", "\"")),
        (_, Some(text)) => format!("'{}'", text.as_str().replace('\\', r"\\").replace("''", r"\'")),
        _ => token[0].to_owned(),
    });
    respelled.into_owned()
}

/// Whether all that is in double quotes names a column exactly, and some of it makes no sense as a string. It does
/// make sense after a column of strings, as in `kind <> "Amt"`, and there Spark's meaning stands.
fn is_standard(tokens: &Regex, condition: &str, schema: &Schema) -> bool {
    let (mut follows_strings, mut needs_column) = (false, false);
    for token in tokens.captures_iter(condition) {
        if let Some(name) = token.name("name") {
            if !schema.names().contains(&name.as_str().replace("\"\"", "\"").as_str()) {
                return false;
            }
            needs_column |= !follows_strings;
        } else if let Some(word) = token.name("word").map(|word| word.as_str())
            && !["NOT", "IN", "LIKE"].iter().any(|keyword| keyword.eq_ignore_ascii_case(word))
        {
            follows_strings = schema.field(word).is_some_and(|field| field.data_type.arrow().is_string());
        }
    }
    needs_column
}
