// A unit's record in `localStorage`, for a package with no platform. Only the lesson that is open reports its score,
// so without this the total would forget the others.

export class BrowserRecord {
  #key;

  /** @param {string} unitKey */
  constructor(unitKey) {
    this.#key = `deltalab.unit.${unitKey}`;
  }

  load() {
    try {
      return localStorage.getItem(this.#key);
    } catch {
      return null;
    }
  }

  /** @param {string} text */
  save(text) {
    try {
      localStorage.setItem(this.#key, text);
    } catch {
      // The lesson says so when the browser stores nothing.
    }
  }
}
