// The editor for a lesson's Markdown.

import { defaultKeymap, history, historyKeymap, isolateHistory, redo, undo } from "@codemirror/commands";
import { markdown } from "@codemirror/lang-markdown";
import { pythonLanguage } from "@codemirror/lang-python";
import { syntaxHighlighting } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { Annotation } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { tagHighlighter, tags } from "@lezer/highlight";

import { SHARED_THEME } from "./editor-theme.js";
import { TOKENS, language as sqlLanguage } from "./language.js";

/** Marks a change that the page made, and so need not be told of. */
const fromPage = Annotation.define();

const theme = EditorView.theme({
  "&": { height: "100%" },
  ".cm-content": { caretColor: "var(--text)" },
  ".cm-gutters": { color: "var(--muted)", background: "var(--ground)", border: "0" },
  ".heading": { fontWeight: "700" },
});

/** @param {string} info */
const languageOf = (info) => (/^sql/i.test(info) ? sqlLanguage : /^python/i.test(info) ? pythonLanguage : null);

/** Markdown would take the settings, with the `---` under them, for a heading. */
const extensions = { remove: ["SetextHeading"] };

export class LessonEditor {
  #view;

  /**
   * @param {HTMLElement} parent
   * @param {string} doc
   * @param {(text: string) => void} onEdit
   * @param {(line: number) => void} onLine
   */
  constructor(parent, doc, onEdit, onLine) {
    // In a shadow root CodeMirror needs no <style> element, which the security policy would refuse.
    const root = parent.attachShadow({ mode: "open" });
    this.#view = new EditorView({
      doc,
      root,
      parent: root,
      extensions: [
        keymap.of([...defaultKeymap, ...historyKeymap]),
        history(),
        lineNumbers(),
        markdown({ codeLanguages: languageOf, extensions, completeHTMLTags: false }),
        syntaxHighlighting(tagHighlighter([...TOKENS, { tag: tags.heading, class: "heading" }])),
        theme,
        SHARED_THEME,
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ "aria-label": "Lesson's Markdown", tabindex: "0" }),
        EditorView.updateListener.of(({ state, transactions, selectionSet, docChanged }) => {
          if (transactions.some((it) => it.docChanged && !it.annotation(fromPage))) onEdit(state.doc.toString());
          if (selectionSet || docChanged) onLine(state.doc.lineAt(state.selection.main.head).number);
        }),
      ],
    });
  }

  /** @param {string} text */
  setText(text) {
    const old = this.#view.state.doc.toString();
    if (old === text) return;
    const shorter = Math.min(old.length, text.length);
    let [from, kept] = [0, 0];
    while (from < shorter && old[from] === text[from]) from++;
    while (from + kept < shorter && old.at(-1 - kept) === text.at(-1 - kept)) kept++;
    this.#view.dispatch({
      changes: { from, to: old.length - kept, insert: text.slice(from, text.length - kept) },
      selection: { anchor: from },
      effects: EditorView.scrollIntoView(from, { yMargin: 120 }),
      annotations: [fromPage.of(true), isolateHistory.of("full")],
    });
  }

  undo() {
    undo(this.#view);
  }

  redo() {
    redo(this.#view);
  }

  /** @param {string} problemsJson */
  markProblems(problemsJson) {
    /** @type {{ line: number, message: string }[]} */
    const problems = JSON.parse(problemsJson);
    const diagnostics = problems.map(({ line, message }) => {
      const { from, to } = this.#line(line);
      return { from, to, message, severity: /** @type {const} */ ("error") };
    });
    this.#view.dispatch(setDiagnostics(this.#view.state, diagnostics));
  }

  /** @param {number} line */
  goToLine(line) {
    const { from } = this.#line(line);
    this.#view.dispatch({ selection: { anchor: from }, effects: EditorView.scrollIntoView(from, { y: "center" }) });
    this.#view.focus();
  }

  /** @param {number} number */
  #line(number) {
    const { doc } = this.#view.state;
    return doc.line(Math.max(1, Math.min(number, doc.lines)));
  }

  destroy() {
    this.#view.destroy();
  }
}
