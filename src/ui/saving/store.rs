//! The browser's IndexedDB, through `www/js/store.js`. A lab is kept as one row for each file and record.

use js_sys::{Array, Function, Reflect, Uint8Array};
use wasm_bindgen::prelude::*;

use crate::{
    messages::Journal,
    ui::bridge,
    view::{Changes, SavedFile},
};

#[wasm_bindgen(raw_module = "./store.js")]
extern "C" {
    #[wasm_bindgen(catch, js_name = labNames)]
    async fn lab_names() -> Result<Array, JsValue>;

    #[wasm_bindgen(catch, js_name = readLab)]
    async fn read_lab(lab: &str) -> Result<Array, JsValue>;

    #[wasm_bindgen(catch, js_name = writeLab)]
    async fn write_lab(lab: &str, follows: Option<String>, rows: Array) -> Result<JsValue, JsValue>;

    #[wasm_bindgen(js_name = putBy)]
    pub fn put_by(lab: &str, follows: &str, rows: Array);

    #[wasm_bindgen(js_name = nextTask)]
    pub async fn next_task();

    #[wasm_bindgen(js_name = warnBeforeLeaving)]
    pub fn warn_before_leaving(has_unsaved_work: &Function);

    pub type ChosenFile;

    #[wasm_bindgen(js_name = takeFile)]
    pub fn take_file(field: &JsValue) -> Option<ChosenFile>;

    #[wasm_bindgen(method, getter)]
    pub fn size(this: &ChosenFile) -> f64;

    #[wasm_bindgen(method, catch, js_name = arrayBuffer)]
    pub async fn array_buffer(this: &ChosenFile) -> Result<JsValue, JsValue>;
}

const FILE: &str = "file:";
const RECORD: &str = "record:";

/// Why a lab is not being saved.
#[derive(Clone, Debug, PartialEq)]
pub enum Obstacle {
    Full,
    Refused(String),
    OtherTab,
}

impl From<JsValue> for Obstacle {
    fn from(thrown: JsValue) -> Self {
        match Reflect::get(&thrown, &"name".into()).ok().and_then(|name| name.as_string()).as_deref() {
            Some("QuotaExceededError") => Self::Full,
            _ => Self::Refused(bridge::describe(&thrown)),
        }
    }
}

/// The keys of the rows that `changes` touches.
pub fn keys(changes: &Changes) -> impl Iterator<Item = String> {
    let files = changes.files.iter().map(|(path, _)| format!("{FILE}{path}"));
    files.chain(changes.records.iter().map(|(key, _)| format!("{RECORD}{key}")))
}

/// A row as the journal now has it. A file's text is its time and size.
pub fn row(journal: &Journal, key: &str) -> Array {
    let file = key.strip_prefix(FILE).and_then(|path| journal.file(path));
    let record = key.strip_prefix(RECORD).and_then(|key| journal.text(key));
    let text = file.map(|file| format!("[{},{}]", file.modified, file.size)).or(record.map(str::to_owned));
    let bytes = file.and_then(|file| file.bytes.as_deref()).map(Uint8Array::from);
    Array::of3(&key.into(), &text.into(), &bytes.into())
}

pub async fn names() -> Result<Vec<String>, Obstacle> {
    Ok(lab_names().await?.iter().filter_map(|name| name.as_string()).collect())
}

/// A lab's revision and content. One that was never saved is empty.
pub async fn read(lab: &str) -> Result<(String, Changes), Obstacle> {
    let found = read_lab(lab).await?;
    let mut saved = Changes::default();
    let damaged = || Obstacle::Refused("What it holds is damaged.".to_owned());
    for row in Array::from(&found.get(1)).iter() {
        let row: Array = row.dyn_into().map_err(|_| damaged())?;
        let (key, text) = row.get(0).as_string().zip(row.get(1).as_string()).ok_or_else(damaged)?;
        if let Some(path) = key.strip_prefix(FILE) {
            let (modified, size) = serde_json::from_str(&text).map_err(|_| damaged())?;
            let bytes = row.get(2).dyn_ref().map(Uint8Array::to_vec);
            saved.files.push((path.to_owned(), Some(SavedFile { modified, size, bytes })));
        } else if let Some(key) = key.strip_prefix(RECORD) {
            saved.records.push((key.to_owned(), Some(text)));
        }
    }
    Ok((found.get(0).as_string().unwrap_or_default(), saved))
}

/// Gives the new revision. With none to follow, the rows replace whatever is stored.
pub async fn write(lab: &str, follows: Option<String>, rows: Array) -> Result<String, Obstacle> {
    write_lab(lab, follows, rows).await?.as_string().ok_or(Obstacle::OtherTab)
}
