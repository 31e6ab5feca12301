// Rows that were unsaved as a page went. IndexedDB drops a write that has not ended by then; `localStorage` needs no
// waiting.

/** Followed by a lab's name. The number is the format. */
const KEY = "deltalab.unsaved.1.";

/** @typedef {import("./store.js").Row} Row */

/**
 * @param {string} lab
 * @param {string[]} follows The revisions that the rows may be written on.
 * @param {Row[]} rows
 */
export function keepLastRows(lab, follows, rows) {
  const plain = rows.map(([key, text, bytes]) => ({ key, text, bytes: bytes && [...bytes] }));
  try {
    localStorage.setItem(KEY + lab, JSON.stringify({ follows, rows: plain }));
  } catch {
    // They are too many, or storage is denied. The lab stays as its last whole save left it.
  }
}

/**
 * @param {string} lab
 * @returns {{ follows: string[], rows: Row[], forget: () => void } | undefined}
 */
export function findLastRows(lab) {
  try {
    const { follows, rows } = JSON.parse(localStorage.getItem(KEY + lab) ?? "");
    const row = (/** @type {any} */ { key, text, bytes }) => [key, text, bytes && Uint8Array.from(bytes)];
    return { follows, rows: rows.map(row), forget: () => localStorage.removeItem(KEY + lab) };
  } catch {
    return undefined;
  }
}
