//! The lessons at hand: this browser's drafts, and the site's course.

use std::cmp::Reverse;

use futures::future::join_all;
use js_sys::Date;

use crate::{
    lesson::Lesson,
    time::{MINUTE, Millis},
    ui::{
        library,
        saving::{Kept, Shelf},
    },
    words,
    workspace::{AUTHORED, MARKDOWN},
};

/// The record of when a draft's text last changed. An older draft may lack it.
const EDITED: &str = "page/edited";

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub id: String,
    pub title: String,
    pub markdown: String,
    edited: Option<Millis>,
}

impl Entry {
    pub fn new(id: &str, markdown: &str) -> Self {
        // A draft with a fault in it must still be found.
        let written =
            || markdown.lines().find_map(|line| line.strip_prefix("title:")).unwrap_or_default().trim().to_owned();
        let title = Lesson::parse(markdown).map_or_else(|_| written(), |lesson| lesson.title);
        let title = if title.is_empty() { "Untitled".to_owned() } else { title };
        Self { id: id.to_owned(), title, markdown: markdown.to_owned(), edited: None }
    }

    /// When it was last edited, in the browser's time zone.
    pub fn date(&self) -> Option<String> {
        let edited = self.edited?;
        let offset = Date::new(&(edited as f64).into()).get_timezone_offset() as Millis * MINUTE;
        Some(words::time(edited.saturating_sub(offset), "%-d %b %Y, %H:%M"))
    }
}

pub fn write_draft(kept: &Kept, markdown: &str) {
    if kept.journal().text(MARKDOWN) != Some(markdown) {
        kept.note(MARKDOWN, Some(markdown.to_owned()));
        kept.note(EDITED, Some((Date::now() as Millis).to_string()));
    }
}

/// The last to be edited is first.
pub async fn drafts(shelf: Shelf) -> Vec<Entry> {
    let mut entries = Vec::new();
    for name in shelf.names().await.0 {
        let Some(id) = name.strip_prefix(AUTHORED) else { continue };
        let kept = shelf.load(&name).await;
        let edited = kept.journal().text(EDITED).and_then(|text| text.parse().ok());
        entries.extend(kept.journal().text(MARKDOWN).map(|markdown| Entry { edited, ..Entry::new(id, markdown) }));
    }
    entries.sort_by_key(|entry| (Reverse(entry.edited), entry.title.to_lowercase()));
    entries
}

/// The front page is what tells of a lesson that cannot be fetched.
pub async fn course() -> Vec<Entry> {
    let Ok(course) = library::course().await else { return Vec::new() };
    let fetch = async |id: &str| Some(Entry::new(id, &library::markdown(id).await.ok()?));
    join_all(course.lessons().map(fetch)).await.into_iter().flatten().collect()
}
