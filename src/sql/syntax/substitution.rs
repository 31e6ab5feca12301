//! `${key}`, which Spark replaces with a setting's value before it reads a statement, inside quotes too.

use std::borrow::Cow;

use crate::Result;

/// These may stand before a key, and change nothing.
const PREFIXES: [&str; 4] = ["spark", "sparkconf", "hivevar", "hiveconf"];

pub fn substitute<'a>(text: &'a str, mut value_of: impl FnMut(&str) -> String) -> Result<Cow<'a, str>> {
    let mut pieces = text.split("${");
    let mut replaced = Cow::Borrowed(pieces.next().unwrap_or_default());
    for piece in pieces {
        let reference = piece.split_once('}').filter(|(key, _)| !key.is_empty() && !key.contains(char::is_whitespace));
        let reference = reference.and_then(|(key, rest)| match key.split_once(':') {
            Some((prefix, key)) => PREFIXES.contains(&prefix).then_some((key, rest)),
            None => Some((key, rest)),
        });
        match reference {
            Some((key, rest)) => replaced.to_mut().extend([value_of(key).as_str(), rest]),
            None => replaced.to_mut().extend(["${", piece]),
        }
        super::check_length(&replaced)?;
    }
    Ok(replaced)
}
