//! The script of an embedded sandbox. Such a sandbox gets nothing else, so the lesson's files go in as commands.

use leptos::prelude::*;

use super::{fields::Tick, manuscript::Manuscript};
use crate::{lesson::DataFile, teaching::confidential::Confidential, words};

#[derive(Clone, Copy)]
pub struct Script {
    manuscript: Manuscript,
    typed: RwSignal<String>,
    /// Whether `typed` takes the place of the lesson's setup.
    is_own: RwSignal<bool>,
    omits_files: RwSignal<bool>,
    /// Each file's path, and the command that writes it if one can.
    files: Memo<Vec<(String, Option<String>)>>,
}

impl Script {
    pub fn of(manuscript: Manuscript) -> Self {
        let files = Memo::new(move |_| {
            let lesson = manuscript.lesson.read();
            let files = lesson.iter().flat_map(|it| &it.files).filter(|it| Confidential::of(&it.bytes).is_none());
            files.map(|file| (file.path.clone(), put_command(file))).collect()
        });
        let (is_own, omits_files) = (manuscript.choice("own-script"), manuscript.choice("omits-files"));
        Self { manuscript, typed: manuscript.choice("script"), is_own, omits_files, files }
    }

    fn text(self) -> String {
        let setup = || self.manuscript.lesson.with(|it| Some(it.as_ref()?.setup.as_ref()?.text.clone()));
        if self.is_own.get() { self.typed.get() } else { setup().unwrap_or_default() }
    }

    pub fn whole(self) -> String {
        let files = self.files.get().into_iter().filter(|_| !self.omits_files.get());
        files.filter_map(|(_, command)| command).chain([self.text()]).collect()
    }
}

fn put_command(file: &DataFile) -> Option<String> {
    let quoted = |text: &str| text.replace('\\', r"\\").replace('"', r#"\""#).replace('\n', r"\n").replace('\t', r"\t");
    let text = str::from_utf8(&file.bytes).ok().filter(|text| !text.contains(['\r', '\0']))?;
    Some(format!("%fs put \"{}\" \"{}\"\n", quoted(&file.path), quoted(text)))
}

#[component]
pub fn ScriptFields(script: Script) -> impl IntoView {
    let left_out = move || {
        let paths: Vec<_> = script.files.get().into_iter().filter(|it| it.1.is_none()).map(|it| it.0).collect();
        let text = format!(
            "A script can write only text files, so it lacks {}. Embed the lesson to keep every file.",
            words::list(&paths, 4)
        );
        (!paths.is_empty() && !script.omits_files.get()).then(|| view! { <p class="note">{text}</p> })
    };
    let set = move |event| {
        script.typed.set(event_target_value(&event));
        script.is_own.set(true);
    };
    view! {
        <label class="entry">
            "Script" <textarea rows="5" prop:value=move || script.text() on:input=set></textarea>
        </label>
        <Tick
            label="Use the lesson's setup as the script"
            is_on=Signal::derive(move || !script.is_own.get())
            set=move |is_on| script.is_own.set(!is_on)
        />
        <Show when=move || !script.files.read().is_empty()>
            <Tick
                label="Start it with commands that write the lesson's data files"
                is_on=Signal::derive(move || !script.omits_files.get())
                set=move |is_on| script.omits_files.set(!is_on)
            />
        </Show>
        {left_out}
    }
}
