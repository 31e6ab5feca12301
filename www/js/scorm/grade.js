// The score and the status of an attempt. Neither falls, even if the progress behind it was lost.
//
// Moodle reopens a passed attempt only for review. So the pass mark alone is not a pass: the learner must also have
// done every step, or have chosen to finish.

export class Grade {
  #best;
  #hasPassed;
  #waitsForFinish;
  #isEnough = false;

  /** @param {import("./platform.js").Platform | undefined} platform */
  constructor(platform) {
    this.#best = platform?.earlierPercent ?? 0;
    this.#hasPassed = platform?.hadPassed ?? false;
    this.#waitsForFinish = platform?.isForCredit ?? false;
  }

  finish() {
    this.#hasPassed ||= this.#isEnough;
  }

  /**
   * @param {{ percent: number, passMark: number, isEnough: boolean, isOver: boolean }} score
   * @returns {import("./platform.js").Result & { passMark: number, mayFinish: boolean }}
   */
  result({ percent, passMark, isEnough, isOver }) {
    // Percentages are rounded, so they decide only for a score whose points are no longer known.
    this.#isEnough ||= isEnough || (this.#best > percent && this.#best >= passMark);
    this.#best = Math.max(this.#best, percent);
    if (isOver || !this.#waitsForFinish) this.finish();
    const status = this.#hasPassed ? "passed" : isOver ? "failed" : "incomplete";
    return { percent: this.#best, passMark, status, mayFinish: this.#isEnough && !this.#hasPassed };
  }
}
