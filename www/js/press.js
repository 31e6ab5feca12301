// A click is lost if its control moves between the press and the release, so what would move it waits.

const CONTROLS = "a, button, label, summary";
/** A release can go unheard, as when a menu opens. */
const LONGEST_PRESS_MS = 1000;

/** @type {(() => void)[] | undefined} */
let waiting;
let timer = 0;

/** @param {number} delay */
function endPressIn(delay) {
  clearTimeout(timer);
  timer = setTimeout(() => {
    const held = waiting ?? [];
    waiting = undefined;
    for (const action of held) action();
  }, delay);
}

/** @param {PointerEvent} event */
function beginPress({ target }) {
  if (!(target instanceof Element && target.closest(CONTROLS))) return;
  waiting ??= [];
  endPressIn(LONGEST_PRESS_MS);
}

addEventListener("pointerdown", beginPress, true);
// The click comes after the release, so the press ends a task later.
for (const type of ["pointerup", "pointercancel"]) addEventListener(type, () => endPressIn(0), true);

/** @param {() => void} action Done at once, or in its turn when the control that is being pressed has been let go. */
export function afterPress(action) {
  if (waiting) waiting.push(action);
  else action();
}
