//! Files that are for the instructor alone, and so never go out as a lesson's data.
//!
//! Each is known by what is in it, whatever it is called, and even if it is cut short.

use std::{borrow::Cow, fmt, ops::Range};

use base64::{Engine, engine::general_purpose::STANDARD};
use pulldown_cmark::{Event, Parser, Tag, TagEnd};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Confidential {
    Receipt,
    /// As a platform gives a class's submissions.
    ZipOfReceipts,
    Grades,
    Workspace,
    Solutions,
}

impl Confidential {
    pub(crate) fn of(bytes: &[u8]) -> Option<Self> {
        let text = crate::text::decode(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Owned);
        let (heads, is_lesson) = (text.lines().next().unwrap_or_default(), text.trim_start().starts_with("---"));
        let tests = [
            // A zip's names are not compressed.
            (Self::ZipOfReceipts, bytes.starts_with(b"PK\x03\x04") && text.contains(".receipt")),
            (Self::Solutions, is_lesson && text.to_ascii_lowercase().contains("\n### solution")),
            (Self::Workspace, text.contains("\"deltalab-workspace\"")),
            (Self::Receipt, text.contains("\"deltalab-receipt\"")),
            (Self::Grades, heads.contains("steps_passed") && heads.contains("solutions_revealed")),
        ];
        tests.into_iter().find_map(|(kind, is_it)| is_it.then_some(kind))
    }
}

impl fmt::Display for Confidential {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Receipt => "a learner's receipt",
            Self::ZipOfReceipts => "a zip of receipts",
            Self::Grades => "a table of grades",
            Self::Workspace => "a file of saved work",
            Self::Solutions => "a lesson with its solutions",
        })
    }
}

/// A `### File` part that holds one.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Withheld {
    path: String,
    kind: Confidential,
    place: Range<usize>,
}

impl fmt::Display for Withheld {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} is {}", self.path, self.kind)
    }
}

/// The lesson need not be sound, since a draft with faults can be downloaded too.
pub(crate) fn withheld(markdown: &str) -> Vec<Withheld> {
    let (mut found, mut part, mut block) = (Vec::new(), None, String::new());
    for (event, range) in Parser::new(markdown).into_offset_iter() {
        let written = &markdown[range.clone()];
        match event {
            // With a no-break space in it, a heading is a paragraph to Markdown, and still a heading to a lesson.
            Event::Start(Tag::Heading { .. } | Tag::Paragraph) if written.starts_with('#') => {
                part = file_path(written).map(|path| (path, range.start));
            }
            Event::Start(Tag::CodeBlock(_)) => block.clear(),
            Event::Text(text) if part.is_some() => block.push_str(&text),
            Event::End(TagEnd::CodeBlock) => {
                let Some((path, start)) = &mut part else { continue };
                let decoded = STANDARD.decode(block.split_whitespace().collect::<String>());
                if let Some(kind) = Confidential::of(decoded.as_deref().unwrap_or(block.as_bytes())) {
                    let end = markdown.len() - markdown[range.end..].trim_start_matches(['\r', '\n']).len();
                    found.push(Withheld { path: (*path).to_owned(), kind, place: *start..end });
                    *start = end;
                }
            }
            _ => {}
        }
    }
    found
}

fn file_path(heading: &str) -> Option<&str> {
    let (name, path) = heading.lines().next()?.trim_start_matches('#').split_once(':')?;
    name.trim().eq_ignore_ascii_case("file").then(|| path.trim().trim_matches('`'))
}

/// The lesson without the parts that `withheld` finds.
pub(crate) fn removed_from(markdown: &str) -> Cow<'_, str> {
    let mut kept = Cow::Borrowed(markdown);
    for Withheld { place, .. } in withheld(markdown).into_iter().rev() {
        kept.to_mut().replace_range(place, "");
    }
    kept
}
