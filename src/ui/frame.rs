//! Whether the page is in another site's frame, and what that site has asked for.

use std::sync::LazyLock;

use leptos::prelude::*;

use super::bridge;
use crate::{Result, teaching::embedding::Options};

/// A change to the URL's query loads the page anew, so this holds for the page's life.
pub static ASKED: LazyLock<Option<Result<Options>>> = LazyLock::new(|| Options::read(&location().search().ok()?));

pub fn is_embedded() -> bool {
    ASKED.is_some()
}

/// Outside an embed, everything is on offer.
pub fn options() -> &'static Options {
    static USUAL: LazyLock<Options> = LazyLock::new(Options::default);
    ASKED.as_ref().and_then(|asked| asked.as_ref().ok()).unwrap_or(&USUAL)
}

/// Whether to take the focus, or scroll. An embed that did so unasked would move its host's page.
pub fn may_draw_attention() -> bool {
    !is_embedded() || bridge::is_used()
}
