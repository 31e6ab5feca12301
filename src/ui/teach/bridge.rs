//! The page's end of `www/js/teach.js`.

use js_sys::{Function, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::HtmlElement;

#[wasm_bindgen(raw_module = "./teach.js")]
extern "C" {
    pub type LessonEditor;

    #[wasm_bindgen(catch, js_name = openLessonEditor)]
    pub async fn open_lesson_editor(
        parent: &HtmlElement,
        text: &str,
        on_edit: &Function,
        on_line: &Function,
    ) -> Result<LessonEditor, JsValue>;

    /// Changes only what differs, and shows that.
    #[wasm_bindgen(method, js_name = setText)]
    pub fn set_text(this: &LessonEditor, text: &str);

    #[wasm_bindgen(method, js_name = markProblems)]
    pub fn mark_problems(this: &LessonEditor, problems_json: &str);

    #[wasm_bindgen(method, js_name = goToLine)]
    pub fn go_to_line(this: &LessonEditor, line: usize);

    #[wasm_bindgen(method)]
    pub fn undo(this: &LessonEditor);

    #[wasm_bindgen(method)]
    pub fn redo(this: &LessonEditor);

    #[wasm_bindgen(method)]
    pub fn destroy(this: &LessonEditor);

    #[wasm_bindgen(catch, js_name = zipPackage)]
    pub async fn zip_package(package_json: &str) -> Result<Uint8Array, JsValue>;
}
