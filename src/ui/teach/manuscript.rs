//! The draft that is open: its text, what it reads as, and what is known to be wrong with it.

use leptos::prelude::*;
use serde::{Serialize, de::DeserializeOwned};

use super::catalogue::write_draft;
use crate::{
    Error, Result,
    lesson::{Lesson, Problem, editing::Document},
    teaching::Handout,
    ui::saving::Kept,
    workspace::MARKDOWN,
};

/// Followed by a name. It holds, as JSON, a choice that was made in one of the tools.
const CHOICE: &str = "page/teach/";

#[derive(Clone, Copy)]
pub struct Manuscript {
    kept: StoredValue<Kept, LocalStorage>,
    /// The text that a control last wrote, and what it said of that.
    announced: RwSignal<Option<(String, String)>>,
    pub id: StoredValue<String>,
    pub text: RwSignal<String>,
    pub handout: Memo<Result<Handout, Vec<Problem>>>,
    /// The lesson as it last read without a fault, so that the preview stays while a line is half typed.
    pub lesson: Memo<Option<Lesson>>,
    /// The cursor's line, counted from 1.
    pub line: RwSignal<usize>,
    /// A line for the editor to go to.
    pub sought: RwSignal<Option<usize>>,
    /// The text that was last verified, and what that found.
    pub verified: RwSignal<Option<(String, Vec<Problem>)>>,
    pub failure: RwSignal<Option<Error>>,
    /// Where the instructor has put the lesson's file, if anywhere.
    pub url: RwSignal<String>,
}

impl Manuscript {
    pub fn open(id: String, kept: Kept) -> Self {
        let text = RwSignal::new(kept.journal().text(MARKDOWN).unwrap_or_default().to_owned());
        let kept = StoredValue::new_local(kept);
        Effect::watch(move || text.get(), move |text, _, _| write_draft(&kept.read_value(), text), false);
        let handout = Memo::new(move |_| text.with(|text| Handout::new(text)));
        let lesson = Memo::new(move |last: Option<&Option<Lesson>>| {
            handout.with(|it| it.as_ref().ok().map(|it| it.lesson.clone())).or_else(|| last?.clone())
        });
        let (announced, sought, verified, failure) = Default::default();
        let (id, line, url) = (StoredValue::new(id), RwSignal::new(1), choice(kept, "url"));
        Self { kept, announced, id, text, handout, lesson, line, sought, verified, failure, url }
    }

    /// A choice that is saved with the draft, so that it outlasts its tool and the page.
    pub fn choice<T: Choice>(self, name: &str) -> RwSignal<T> {
        choice(self.kept, name)
    }

    /// Sets the text, with news of the change that shows until the next.
    pub fn announce(self, text: String, news: String) {
        self.announced.set(Some((text.clone(), news)));
        self.text.set(text);
    }

    pub fn news(self) -> Option<String> {
        let announced = self.announced.read();
        let (text, news) = announced.as_ref()?;
        self.text.with(|now| now == text).then(|| news.clone())
    }

    pub fn title(self) -> String {
        self.lesson.with(|lesson| lesson.as_ref().map_or("Untitled", |lesson| &lesson.title).to_owned())
    }

    /// What Verify found, unless the text has changed since.
    pub fn verdict(self) -> Option<Vec<Problem>> {
        let verified = self.verified.read();
        let (text, problems) = verified.as_ref()?;
        self.text.with(|now| now == text).then(|| problems.clone())
    }

    pub fn problems(self) -> Vec<Problem> {
        self.handout.with(|it| it.as_ref().err().cloned()).or_else(|| self.verdict()).unwrap_or_default()
    }

    /// Makes a change to the text, or says why it cannot be made.
    pub fn edit(self, change: impl FnOnce(Document) -> Result<String, Problem>) -> Result<()> {
        let Some(text) = self.text.try_get_untracked() else { return Ok(()) };
        let changed = Document::read(&text).and_then(change);
        self.text.set(changed.map_err(|problem| Error::new("LAB_INVALID_LESSON", problem.message))?);
        Ok(())
    }
}

pub trait Choice: Default + Serialize + DeserializeOwned + Send + Sync + 'static {}

impl<T: Default + Serialize + DeserializeOwned + Send + Sync + 'static> Choice for T {}

fn choice<T: Choice>(kept: StoredValue<Kept, LocalStorage>, name: &str) -> RwSignal<T> {
    let key = format!("{CHOICE}{name}");
    let saved = kept.read_value().journal().text(&key).and_then(|json| serde_json::from_str(json).ok());
    let value = RwSignal::new(saved.unwrap_or_default());
    let json = move || serde_json::to_string(&*value.read()).ok();
    Effect::watch(json, move |json, _, _| kept.read_value().note(&key, json.clone()), false);
    value
}
