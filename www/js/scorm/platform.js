// The learning platform, through SCORM 1.2's API.

/** @typedef {Record<string, (...values: string[]) => unknown>} Api */
/** @typedef {{ percent: number, status: "incomplete" | "passed" | "failed" }} Result */

/**
 * @param {Window} start
 * @returns {Api | undefined}
 */
function apiAbove(start) {
  for (let frame = start; ; frame = frame.parent) {
    try {
      const { API } = /** @type {{ API?: Api }} */ (frame);
      if (API) return API;
    } catch {
      // A frame of another origin may lie between this one and the platform's.
    }
    if (!frame.parent || frame.parent === frame) return undefined;
  }
}

export class Platform {
  #api;
  #started = Date.now();
  #isOver = false;

  /** It gives nothing if there is no platform, or if that refuses to start. */
  static connect() {
    const opener = window.opener ?? window.top?.opener;
    const api = apiAbove(window) ?? (opener ? apiAbove(opener) : undefined);
    return api && String(api.LMSInitialize("")) === "true" ? new Platform(api) : undefined;
  }

  /** @param {Api} api */
  constructor(api) {
    this.#api = api;
    this.suspendData = this.#get("cmi.suspend_data");
    /** In review or preview, nothing is written. */
    this.isForCredit =
      !["review", "browse"].includes(this.#get("cmi.core.lesson_mode")) && this.#get("cmi.core.credit") !== "no-credit";
    this.earlierPercent = Number(this.#get("cmi.core.score.raw")) || 0;
    this.hadPassed = this.#get("cmi.core.lesson_status") === "passed";
  }

  /**
   * Says whether the platform took all of it.
   * @param {string} suspendData
   * @param {Result} result
   */
  save(suspendData, { percent, status }) {
    if (!this.isForCredit || this.#isOver) return true;
    const values = {
      "cmi.suspend_data": suspendData,
      "cmi.core.exit": "suspend",
      "cmi.core.score.min": "0",
      "cmi.core.score.max": "100",
      "cmi.core.score.raw": String(percent),
      // Last, since a platform may publish the grade as the status arrives.
      "cmi.core.lesson_status": status,
    };
    const answers = Object.entries(values).map(([key, value]) => this.#api.LMSSetValue(key, value));
    return [...answers, this.#api.LMSCommit("")].every((answer) => String(answer) === "true");
  }

  finish() {
    if (this.#isOver) return;
    this.#isOver = true;
    if (this.isForCredit) {
      const seconds = Math.max(0, Math.round((Date.now() - this.#started) / 1000));
      const parts = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, seconds % 60];
      this.#api.LMSSetValue("cmi.core.session_time", parts.map((part) => String(part).padStart(2, "0")).join(":"));
    }
    this.#api.LMSFinish("");
  }

  /** @param {string} key */
  #get(key) {
    return String(this.#api.LMSGetValue(key) ?? "");
  }
}
