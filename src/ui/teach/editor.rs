//! The Markdown editor, kept in step with the draft.

use leptos::{html, prelude::*, task::spawn_local};
use wasm_bindgen::prelude::*;

use super::{
    bridge::{LessonEditor, open_lesson_editor},
    manuscript::Manuscript,
};
use crate::{Error, ui::bridge::describe};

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
    let button = move |label: &'static str, command: fn(&LessonEditor)| {
        let press = move |_| mounted.read_untracked().iter().for_each(|Mounted(editor)| command(editor));
        view! { <button class="quiet" on:click=press>{label}</button> }
    };
    view! {
        <div class="card lesson-editor" node_ref=parent></div>
        <div class="actions">
            {button("Undo", LessonEditor::undo)}
            {button("Redo", LessonEditor::redo)}
            <span class="muted" role="status" aria-label="Draft">
                {move || manuscript.news().unwrap_or_else(|| "The draft is saved as you type.".to_owned())}
            </span>
        </div>
    }
}
