// Plays a lesson and an exam with reloads, Undo, Back and changes of step at random points. Nothing typed or passed may
// be lost, and the receipt must earn what the screen showed. WANDER_SEEDS=7,8 tries other seeds.

import { PARTS, graded, handIn, lesson, runPart, score } from "./exams.js";
import { untilSaved } from "./lab.js";
import { Exercise, expect, test } from "./teaching.js";

const SEEDS = (process.env.WANDER_SEEDS ?? "1,2").split(",").map(Number);

/** Park and Miller's generator. */
function chooser(seed) {
  let state = seed * 7919;
  return (list) => list[(state = (state * 48271) % 2147483647) % list.length];
}

const settled = (lab) => expect(lab.goals).toHaveAttribute("aria-busy", "false");
const stepLink = (lab, index) => lab.page.getByRole("link", { name: new RegExp(`^Step ${index + 1}:`) });

async function reload(lab) {
  await untilSaved(lab.page);
  await lab.page.reload();
}

/** Each leaves the learner in the same step, with the same tables and variables. */
const DETOURS = {
  reload,
  async reference({ page }) {
    await page.getByRole("link", { name: "Reference" }).click();
    await expect(page.getByRole("searchbox")).toBeVisible();
    await page.goBack();
  },
  async bareAddress({ page }, { link }) {
    await page.goto(link);
  },
  async reset(lab) {
    await lab.button("Reset step").click();
    await lab.button("Take back the reset").click();
  },
  async otherStep(lab, { step, choose, isExam }) {
    const other = choose([0, 1, 2].filter((it) => it !== step));
    if (isExam) return lab.page.goto(lab.page.url().replace(/\d$/, String(other === step + 1 ? 99 : other + 1)));
    await stepLink(lab, other).click();
    await expect(lab.guide).toContainText(`Step ${other + 1} of`);
    if (choose([true, false])) await settled(lab).then(() => reload(lab));
    await lab.page.goBack();
  },
};

/** Each does harm, and takes it back. */
const BLUNDERS = ["DELETE FROM orders", "%python\ndf = first = None\nspark.sql('DELETE FROM orders')"];

async function wander(lab, where) {
  const { choose, step } = where;
  const blunder = choose([...BLUNDERS, undefined, undefined]);
  if (blunder) await runPart(lab, blunder);
  const [name, draft] = [choose(Object.keys(DETOURS)), `draft ${choose([1, 2, 3, 4, 5, 6, 7, 8, 9])}`];
  await test.step(`step ${step + 1}: ${name}, after ${blunder ?? "no blunder"}`, async () => {
    await settled(lab);
    await lab.type(draft);
    const [results, points] = [await lab.results.count(), await score(lab).textContent()];
    await DETOURS[name](lab, where);
    await expect(lab.guide).toContainText(`Step ${step + 1} of`);
    await settled(lab);
    await expect(lab.editor).toHaveText(draft);
    await expect(lab.results).toHaveCount(results);
    await expect(score(lab)).toHaveText(points);
    if (blunder) await lab.press("Undo");
  });
}

for (const [kind, isExam] of [
  ["a lesson", false],
  ["an exam", true],
]) {
  for (const seed of SEEDS) {
    test(`${kind} loses nothing on the way, with seed ${seed}`, async ({ desk, page }) => {
      test.slow();
      const [markdown, choose, lab] = [lesson(`exam: ${isExam}`), chooser(seed + (isExam ? 1000 : 0)), new Exercise(page)];
      await desk.open(markdown);
      const link = await desk.link();
      await page.goto(link);
      let earned = 0;
      for (const [step, parts] of PARTS.entries()) {
        const takesHint = choose([true, false]);
        if (takesHint) await lab.button("Hint").click();
        for (const part of parts) {
          await runPart(lab, part);
          await expect(lab.latest).not.toContainText("Error:");
          if (part === parts.at(-1)) await expect(lab.guide).toContainText("Step passed");
          await wander(lab, { link, step, choose, isExam });
        }
        earned += takesHint ? 0.75 : 1;
        await expect(lab.guide).toContainText("Step passed");
        await expect(score(lab)).toContainText(`${earned} of 3`);
        if (step + 1 < PARTS.length) await lab.next(step + 2);
      }
      const [, percent] = (await score(lab).textContent()).match(/\((.*%)\)/);
      await expect(await graded(desk, markdown, await handIn(lab, "Learner One"))).toContainText(`${percent}, passed`);
    });
  }
}
