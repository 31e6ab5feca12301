//! The warning on a draft that holds a confidential file.

use leptos::prelude::*;

use super::manuscript::Manuscript;
use crate::{teaching::confidential, words};

#[component]
pub fn WithheldFiles(manuscript: Manuscript) -> impl IntoView {
    let found = Memo::new(move |_| {
        confidential::withheld(&manuscript.text.read()).iter().map(ToString::to_string).collect::<Vec<_>>()
    });
    let remove = move |_| {
        let news = format!("Removed {} from the draft.", words::count(found.read().len(), "file"));
        manuscript.announce(confidential::removed_from(&manuscript.text.get()).into_owned(), news);
    };
    view! {
        <Show when=move || !found.read().is_empty()>
            <div class="callout warning" role="alert">
                <p><strong>"This draft holds files that learners must not see."</strong></p>
                <p>
                    {move || words::list(&found.read(), 3)}
                    ". Such files are left out of every download, link, embed and package that you make now. One that \
                     you made earlier may have them, so replace it."
                </p>
                <button on:click=remove>"Remove them from the draft"</button>
            </div>
        </Show>
    }
}
