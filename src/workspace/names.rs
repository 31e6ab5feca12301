//! What each lab is saved under, and what to call it in a sentence.

use sha2::{Digest, Sha256};

pub const SANDBOX: &str = "sandbox";
/// Followed by a lesson's id.
pub const LESSON: &str = "lessons/";
/// Followed by a draft's id. A lesson that is being written is kept as a lab with one record, `MARKDOWN`.
pub const AUTHORED: &str = "drafts/";

const SHARED: &str = "shared-";
const EMBEDDED: &str = "embedded-";
const FINGERPRINT_BYTES: usize = 16;

/// No lesson can be made to get another's.
pub fn fingerprint(parts: &[&str]) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part.as_bytes());
    }
    hasher.finalize().iter().take(FINGERPRINT_BYTES).map(|byte| format!("{byte:02x}")).collect()
}

/// The id of a lesson that comes from a link.
pub fn shared_id(parts: &[&str]) -> String {
    format!("{SHARED}{}", fingerprint(parts))
}

/// The id of one attempt in an embed.
pub fn embedded_id(parts: &[&str]) -> String {
    format!("{EMBEDDED}{}", fingerprint(parts))
}

/// Whether a lab's name means nothing to a person, who then needs its `TITLE`.
pub fn is_opaque(name: &str) -> bool {
    origin(name).is_some()
}

fn origin(name: &str) -> Option<&'static str> {
    let id = name.strip_prefix(LESSON)?;
    let is_fingerprint =
        |rest: &str| rest.len() == 2 * FINGERPRINT_BYTES && rest.bytes().all(|byte| byte.is_ascii_hexdigit());
    let origins = [(SHARED, "from a link"), (EMBEDDED, "in a course page")];
    origins.into_iter().find(|(start, _)| id.strip_prefix(*start).is_some_and(is_fingerprint)).map(|(_, words)| words)
}

/// Words to follow "the lab of". `title` is the lab's `TITLE`, if that is known.
pub fn describe(name: &str, title: Option<&str>) -> String {
    match (origin(name), title, name.strip_prefix(LESSON)) {
        (Some(origin), Some(title), _) => format!("the lesson \"{title}\" {origin}"),
        (Some(origin), None, _) => format!("an exercise {origin}"),
        (None, _, Some(id)) => format!("the lesson {id}"),
        _ if name.starts_with(AUTHORED) => "a lesson that you are writing".to_owned(),
        _ => "the sandbox".to_owned(),
    }
}
