// Saved labs in IndexedDB, and files on the user's disk.
//
// A lab is a set of rows and a revision. A write names the revision that it follows and fails if another tab got
// there first, much as a Delta commit does.

import { openDB } from "idb";

import { findLastRows, keepLastRows } from "./last-rows.js";

export * from "./persistence.js";

/** @typedef {[key: string, text: string | undefined, bytes: Uint8Array | undefined]} Row A row with no text is gone. */

/** The format of what is stored. A browser refuses to open a newer one, so an older page cannot spoil it. */
const FORMAT = 1;

const ROWS_A_TASK = 50;

/** @type {Promise<import("idb").IDBPDatabase> | undefined} */
let opened;

async function database() {
  const forget = () => (opened = undefined);
  opened ??= openDB("deltalab", FORMAT, {
    upgrade(created) {
      created.createObjectStore("revisions");
      created.createObjectStore("rows");
    },
    blocking() {
      opened?.then((open) => open.close());
      forget();
    },
    terminated: forget,
  });
  opened.catch(forget);
  return opened;
}

/** @param {string} lab */
const rowsOf = (lab) => IDBKeyRange.bound([lab], [lab, []]);

export async function labNames() {
  return (await database()).getAllKeys("revisions");
}

/** For each lab, the revision of this page's latest write, which may have ended unseen. @type {Map<string, string>} */
const attempted = new Map();

/**
 * @param {string} lab
 * @param {string} follows
 * @param {Row[]} rows
 */
export function putBy(lab, follows, rows) {
  keepLastRows(lab, [follows, attempted.get(lab) ?? follows], rows);
}

/** @param {string} lab */
async function saveLastRows(lab) {
  const last = findLastRows(lab);
  if (!last) return;
  const revision = (await (await database()).get("revisions", lab)) ?? "";
  if (last.follows.includes(revision)) await writeLab(lab, revision, last.rows);
  last.forget();
}

/** @param {string} lab */
export async function readLab(lab) {
  // If the store is full, the lab still opens as its last whole save left it.
  await saveLastRows(lab).catch(() => {});
  const reading = (await database()).transaction(["revisions", "rows"]);
  const revision = reading.objectStore("revisions").get(lab);
  const [found, rows] = await Promise.all([revision, reading.objectStore("rows").getAll(rowsOf(lab)), reading.done]);
  return [found ?? "", rows];
}

/**
 * Writes all of the rows or none. It gives the new revision, or nothing if `follows` is no longer the latest.
 *
 * @param {string} lab
 * @param {string | undefined} follows With none, the rows replace whatever is stored.
 * @param {Row[]} rows
 */
export async function writeLab(lab, follows, rows) {
  const writing = (await database()).transaction(["revisions", "rows"], "readwrite");
  const [revisions, stored] = [writing.objectStore("revisions"), writing.objectStore("rows")];
  // A request that fails aborts the transaction, whose own error names the cause.
  const queue = (/** @type {Promise<unknown>} */ request) => void request.catch(() => {});
  queue(writing.done);
  if (follows !== undefined && follows !== ((await revisions.get(lab)) ?? "")) return undefined;

  const isGone = follows === undefined && rows.length === 0;
  const revision = isGone ? "" : crypto.getRandomValues(new Uint32Array(2)).join("-");
  attempted.set(lab, revision);
  try {
    if (follows === undefined) queue(stored.delete(rowsOf(lab)));
    for (const [index, row] of rows.entries()) {
      const request = row[1] === undefined ? stored.delete([lab, row[0]]) : stored.put(row, [lab, row[0]]);
      // Waiting for a request lets the page draw, and keeps the transaction open.
      if ((index + 1) % ROWS_A_TASK === 0) await request;
      else queue(request);
    }
    queue(isGone ? revisions.delete(lab) : revisions.put(revision, lab));
  } catch (error) {
    if (!writing.error) writing.abort();
    throw writing.error ?? error;
  }
  await writing.done;
  return revision;
}

/** Lets the page draw. A timer would do, but a tab in the background gets one a second. */
export function nextTask() {
  const { port1, port2 } = new MessageChannel();
  port2.postMessage(undefined);
  return new Promise((resolve) => (port1.onmessage = resolve)).then(() => port1.close());
}

/** @param {() => boolean} hasUnsavedWork */
export function warnBeforeLeaving(hasUnsavedWork) {
  addEventListener("beforeunload", (event) => hasUnsavedWork() && event.preventDefault());
}

/** Empties the field, so that the same file can be chosen again. @param {HTMLInputElement} field */
export function takeFile(field) {
  const file = field.files?.[0];
  field.value = "";
  return file;
}
