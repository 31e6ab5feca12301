//! A package has its own lessons under new ids, and none of the site's. This makes a lesson's links agree.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use crate::{
    lesson::is_lesson_id,
    links::route::{Route, lesson_url},
};

/// `packed` gives the id in the package of a lesson of the course. A link to any other keeps only its words.
pub(super) fn relink<'a>(markdown: &str, packed: impl Fn(&str) -> Option<&'a str>) -> String {
    let target = |url: &str| match Route::parse(url) {
        _ if !url.starts_with("#/") => None,
        // A link with no target is drawn as its words.
        Route::Home => Some(String::new()),
        Route::Lesson(id, place) if is_lesson_id(&id) => {
            Some(packed(&id).map(|id| lesson_url(id, place)).unwrap_or_default())
        }
        _ => None,
    };
    let (mut relinked, mut copied) = (String::new(), 0);
    // The new target of the link that is being read, and where its words end.
    let mut link = None;
    for (event, range) in Parser::new(markdown).into_offset_iter() {
        match (event, &mut link) {
            (Event::Start(Tag::Link { dest_url, .. }), _) => link = target(&dest_url).map(|url| (url, range.start + 1)),
            (Event::End(TagEnd::Link), Some((url, end))) => {
                relinked.extend([markdown.get(copied..*end).unwrap_or_default(), "](", url, ")"]);
                (copied, link) = (range.end, None);
            }
            (_, Some((_, end))) => *end = range.end,
            (_, None) => {}
        }
    }
    relinked + &markdown[copied..]
}
