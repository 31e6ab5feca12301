// A learner's progress through a unit, and its short form for `cmi.suspend_data`.
//
// `src/teaching/scorm.rs` refuses a unit for which that form could pass 4,096 characters.

// Points are in hundredths, and steps are counted from 1.
/** @typedef {{ id: string, title: string, steps: number, possible: number, needed: number, exam?: true }} Lesson */
/** @typedef {{ format: number, key: string, title: string, python: boolean, lessons: Lesson[] }} Unit */
/** @typedef {{ passed: number[], revealed: number[], hints: number[] }} Marks */
/** @typedef {{ format: number, attempt: string, step: number } & Marks} State */
/** @typedef {[earned: number, step: number, passed: number[], revealed: number[], hints: number[]]} Entry */

const FORMAT = 1;

/** @param {unknown} value */
const isCount = (value) => Number.isInteger(value) && Number(value) >= 0;

/** @param {any} entry */
const isEntry = (entry) =>
  Array.isArray(entry) &&
  entry.length === 5 &&
  entry.slice(0, 2).every(isCount) &&
  entry.slice(2).every((list) => Array.isArray(list) && list.every(isCount));

export class Record {
  #unit;
  /** @type {Entry[]} */
  #entries;
  /** The lesson that is open. */
  open = 0;

  /**
   * @param {Unit} unit
   * @param {string} attempt
   */
  constructor(unit, attempt) {
    this.#unit = unit;
    this.#entries = unit.lessons.map(() => [0, 1, [], [], []]);
    this.attempt = attempt;
  }

  /** Takes up what `encode` wrote, or throws and changes nothing. @param {string} text */
  resume(text) {
    let saved;
    try {
      saved = JSON.parse(text);
    } catch {
      throw new Error("is damaged");
    }
    if (saved?.format > FORMAT) throw new Error("is from a newer Delta Lab");
    const { format, attempt, open, lessons } = saved ?? {};
    const isSound =
      format === FORMAT && /^\w{1,32}$/.test(attempt ?? "") && Array.isArray(lessons) && lessons.every(isEntry);
    if (!isSound) throw new Error("is damaged");
    if (lessons.length !== this.#entries.length) throw new Error("is for another package");
    this.#entries = lessons;
    this.attempt = String(attempt);
    this.open = isCount(open) && open < lessons.length ? open : 0;
  }

  encode() {
    return JSON.stringify({ format: FORMAT, attempt: this.attempt, open: this.open, lessons: this.#entries });
  }

  /** @returns {State} */
  state() {
    const [, step, passed, revealed, hints] = this.#entries[this.open];
    return { format: FORMAT, attempt: this.attempt, step, passed, revealed, hints };
  }

  /**
   * @param {number} score
   * @param {State} state
   */
  update(score, { step, passed, revealed, hints }) {
    const entry = [Math.round(score * this.#unit.lessons[this.open].possible), step, passed, revealed, hints];
    if (isEntry(entry)) this.#entries[this.open] = /** @type {Entry} */ (entry);
  }

  /** @param {number} index */
  stepsPassed(index) {
    return this.#entries[index][2].length;
  }

  score() {
    const { lessons } = this.#unit;
    const sum = (/** @type {(lesson: Lesson, at: number) => number} */ of) => lessons.map(of).reduce((a, b) => a + b);
    const earned = sum((lesson, at) => Math.min(this.#entries[at][0], lesson.possible));
    const [possible, needed] = [sum((lesson) => lesson.possible), sum((lesson) => lesson.needed)];
    const isOver = lessons.every((lesson, at) => this.stepsPassed(at) >= lesson.steps);
    const percentOf = (/** @type {number} */ points) => Math.round((points / possible) * 10_000) / 100;
    return { percent: percentOf(earned), passMark: percentOf(needed), isEnough: earned >= needed, isOver };
  }
}
