// An exam's grade, whatever the learner does on the way, and whoever sits down next.

import { PARTS, graded, handIn, lesson, runPart, score } from "./exams.js";
import { untilSaved } from "./lab.js";
import { ANSWERS, Exercise, expect, spliceHost, template, test } from "./teaching.js";

const EXAM = lesson("exam: true");
const sqlExam = async () => (await template("graded")).replace("pass_mark:", "exam: true\npass_mark:");

async function sit(desk, markdown) {
  await desk.open(markdown);
  const link = await desk.link();
  await desk.page.goto(link);
  return { lab: new Exercise(desk.page), link };
}

async function reload(lab) {
  await untilSaved(lab.page);
  await lab.page.reload();
  await expect(lab.goals).toHaveAttribute("aria-busy", "false");
}

async function startAgain(lab) {
  await lab.button("Start a new attempt").click();
  await lab.button("Go back to step 1").click();
  await expect(lab.guide).toContainText("Step 1 of");
}

test("variables outlast a reload and Undo, and the receipt earns what the screen showed", async ({ desk }) => {
  test.slow();
  const { lab } = await sit(desk, EXAM);
  await runPart(lab, PARTS[0][0]);
  await reload(lab);
  await runPart(lab, PARTS[0][1]);
  await runPart(lab, PARTS[0][1]);
  await reload(lab);
  await lab.press("Undo");
  await lab.next(2);

  await runPart(lab, "DELETE FROM orders");
  await reload(lab);
  await lab.button("Reset step").click();
  await expect(lab.guide).toContainText("your own earlier commands");
  for (const part of PARTS[1]) await runPart(lab, part);
  await lab.next(3);
  for (const part of PARTS[2]) await runPart(lab, part);
  await expect(score(lab)).toContainText("(100%)");
  await expect(await graded(desk, EXAM, await handIn(lab, "Learner One"))).toContainText("100%, passed");
});

test("a SQL exam that was answered in Python resets its step after a reload", async ({ desk }) => {
  const { lab } = await sit(desk, await sqlExam());
  await runPart(lab, `%python\nspark.sql("${ANSWERS[0]}").show()`);
  await runPart(lab, ANSWERS[0]);
  await lab.next(2);
  await reload(lab);
  await lab.button("Reset step").click();
  await expect(lab.guide).toContainText("your own earlier commands");
  await lab.pass(ANSWERS[1]);
  await expect(score(lab)).toContainText("4 of 4");
});

test("the next learner is asked, starts with nothing, and spoils nothing", async ({ desk, page, context }) => {
  const markdown = await sqlExam();
  const { lab, link } = await sit(desk, markdown);
  await lab.pass(ANSWERS[0]);
  await untilSaved(page);

  const second = new Exercise(await context.newPage());
  await second.page.goto(link);
  await expect(second.page.getByRole("listitem")).toContainText("Attempt 1, not handed in");
  await expect(second.results).toHaveCount(0);
  await second.button("Start a new attempt").click();
  await expect(score(second)).toContainText("0 of 4");
  expect(JSON.parse(await handIn(second, "Learner Two"))).toMatchObject({ attempt: 2, steps: [{ commands: null }, {}] });
  await second.page.close();

  await handIn(lab, "Learner One");
  await untilSaved(page);
  await page.reload();
  await expect(page.getByRole("listitem").first()).toContainText("Attempt 1, handed in as Learner One");
  await lab.button("Continue attempt 1").click();
  await expect(score(lab)).toContainText("1 of 4");
  const row = await graded(desk, markdown, await handIn(lab, "Learner Three"));
  await expect(row).toContainText('first handed in as "Learner One"');
});

test("an exam that a VACUUM made unwinnable has a new attempt, which the receipt records", async ({ desk }) => {
  const markdown = await sqlExam();
  const { lab } = await sit(desk, markdown);
  await lab.pass(`${ANSWERS[0]};\n%advance 8 days\nVACUUM orders`);
  await lab.next(2);
  await lab.run(ANSWERS[1]);
  await expect(lab.latest).toContainText("Error:");
  await startAgain(lab);
  await expect(score(lab)).toContainText("0 of 4");
  await lab.pass(ANSWERS[0]);
  await lab.next(2);
  await lab.pass(ANSWERS[1]);
  await expect(await graded(desk, markdown, await handIn(lab, "Learner One"))).toContainText(/100%.*attempt 2/s);
});

/* global messages, answer, last */

async function embed(desk, host, markdown) {
  await desk.open(markdown);
  host.files.set("/host.html", spliceHost(await desk.copy("Embed", "Iframe")));
  await desk.page.goto(`${host.origin}/host.html`);
  return new Exercise(desk.page.frameLocator("iframe"));
}

test("under a course, a new attempt keeps the points and what hints have cost", async ({ desk, host, page }) => {
  const lab = await embed(desk, host, await sqlExam());
  await expect(lab.guide).toContainText("Step 1 of");
  await page.evaluate(() => answer(null));
  await lab.button("Hint").click();
  await lab.pass(ANSWERS[0]);
  await lab.next(2);
  await lab.run("DROP TABLE orders");
  await startAgain(lab);
  await expect(lab.guide).toContainText(/0.75 of 4.*passed this step earlier/s);
  await lab.pass(ANSWERS[0]);
  await lab.next(2);
  await lab.pass(ANSWERS[1]);
  await expect.poll(() => page.evaluate(() => last("SPLICE.reportScoreAndState").score)).toBe(0.9375);
  expect(JSON.parse(await handIn(lab, "Learner One", page)).attempt).toBe(2);
});

test("an embedded exam with no course to name the learner asks too", async ({ desk, host, page, context }) => {
  const lab = await embed(desk, host, await sqlExam());
  await lab.pass(ANSWERS[0]);
  await untilSaved(lab.page);
  const other = await context.newPage();
  await other.goto(page.url());
  const second = new Exercise(other.frameLocator("iframe"));
  await second.button("Start a new attempt").click();
  await expect(score(second)).toContainText("0 of 4");
});

test("ready comes once, with the score of the learner whom the course names", async ({ desk, host, page }) => {
  const lab = await embed(desk, host, await template("graded"));
  await lab.pass(ANSWERS[0]);
  await page.reload();
  await expect(score(lab)).toContainText("1 of 4");
  await page.evaluate(() => answer({ format: 1, attempt: "next", step: 2, passed: [2], revealed: [], hints: [] }));
  await lab.pass(ANSWERS[1]);
  const ready = await page.evaluate(() => messages.filter((it) => it.name === "ready").map((it) => it.data));
  expect(ready).toEqual([{ format: 1, step: 2, score: 0.75 }]);
});

test("an embed keeps a save that a reload cuts short", async ({ desk, host, page }) => {
  const lab = await embed(desk, host, await template("graded"));
  await lab.run("SELECT 1");
  await untilSaved(lab.page);
  // This holds each save open, with its writes made and not committed.
  await lab.page.locator("body").evaluate(() => {
    const { put } = IDBObjectStore.prototype;
    IDBObjectStore.prototype.put = function (value, key) {
      const stall = () => this.count().addEventListener("success", stall);
      if (typeof key === "string") stall();
      return put.call(this, value, key);
    };
  });
  await lab.run("CREATE TABLE mine AS SELECT 'kept' AS word");
  await lab.type("SELECT word FROM mine");
  await page.reload();
  await expect(lab.latest).toContainText("CREATE TABLE mine");
  await lab.run();
  await expect(lab.latest.getByRole("cell")).toHaveText("kept");
});
