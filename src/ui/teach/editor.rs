//! The Markdown editor, kept in step with the draft, and the data files that are put into it.

use leptos::{html, prelude::*, task::spawn_local};
use wasm_bindgen::prelude::*;

use super::{
    bridge::{LessonEditor, open_lesson_editor},
    manuscript::Manuscript,
};
use crate::{
    Error, Result,
    lesson::{LARGEST_FILE, Problem},
    teaching::slug,
    ui::{bridge::describe, transfer::Picked},
    words,
};

const MAX_ATTACHED: usize = 50;

struct Mounted(LessonEditor);

impl Drop for Mounted {
    fn drop(&mut self) {
        self.0.destroy();
    }
}

#[component]
pub fn Editor(manuscript: Manuscript) -> impl IntoView {
    let parent = NodeRef::<html::Div>::new();
    let mounted = RwSignal::new_local(None::<Mounted>);
    parent.on_load(move |parent| {
        let on_edit = Closure::<dyn Fn(String)>::new(move |text| _ = manuscript.text.try_set(text)).into_js_value();
        let on_line = Closure::<dyn Fn(usize)>::new(move |line| _ = manuscript.line.try_set(line)).into_js_value();
        let text = manuscript.text.get_untracked();
        spawn_local(async move {
            match open_lesson_editor(&parent, &text, on_edit.unchecked_ref(), on_line.unchecked_ref()).await {
                Ok(editor) => drop(mounted.try_set(Some(Mounted(editor)))),
                Err(thrown) => {
                    let error =
                        Error::new("LAB_EDITOR_UNAVAILABLE", format!("The editor did not load. {}", describe(&thrown)));
                    manuscript.failure.try_set(Some(error.help("Reload the page to try again.")));
                }
            }
        });
    });
    Effect::new(move || {
        if let Some(Mounted(editor)) = &*mounted.read() {
            editor.set_text(&manuscript.text.get());
            editor.mark_problems(&serde_json::to_string(&manuscript.problems()).unwrap_or_default());
        }
    });
    Effect::new(move || {
        if let (Some(line), Some(Mounted(editor))) = (manuscript.sought.get(), &*mounted.read_untracked()) {
            editor.go_to_line(line);
        }
    });
    view! { <div class="card lesson-editor" node_ref=parent></div> }
}

/// Writes each file into the lesson, under `/data`.
pub fn attach(manuscript: Manuscript, picked: Picked) {
    spawn_local(async move {
        manuscript.failure.try_set(attach_all(manuscript, &picked).await.err());
    });
}

async fn attach_all(manuscript: Manuscript, picked: &Picked) -> Result<()> {
    let items = picked.listing(MAX_ATTACHED).await?;
    if items.len() > MAX_ATTACHED {
        return Err(Error::limit(format!("Attach up to {MAX_ATTACHED} files at once.")));
    }
    let limit = words::size(LARGEST_FILE as u64);
    for (at, item) in items.iter().enumerate() {
        let too_large =
            || Error::limit(format!("{} was not attached: a lesson with its files may be up to {limit}.", item.path));
        if item.size > LARGEST_FILE as u64 {
            return Err(too_large());
        }
        let (bytes, path) = (picked.bytes(at).await?, format!("/data/{}", plain_name(item.name())));
        manuscript.edit(|document| {
            document.with_file(&path, &bytes).map_err(|problem| Problem { message: too_large().message, ..problem })
        })?;
    }
    Ok(())
}

/// One that needs no quoting in SQL or Markdown.
fn plain_name(name: &str) -> String {
    let is_plain = name.chars().all(|letter| letter.is_alphanumeric() || "._-".contains(letter));
    if is_plain { name.to_owned() } else { name.split('.').map(slug).collect::<Vec<_>>().join(".") }
}
