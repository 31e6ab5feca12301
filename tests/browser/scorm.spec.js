// Packages that are made in the page, and played on a platform.

import { audit } from "./audit.js";
import { untilSaved } from "./lab.js";
import { FOLDER, launch, publish } from "./scorm.js";
import { ANSWERS, Exercise, denyStorage, expect, template, test } from "./teaching.js";

test("a five-lesson unit: partial score, close, resume in a fresh profile with storage denied, pass", async ({
  page,
  desk,
  host,
  browser,
}) => {
  // 40% of its 84 points, with all of the others' 27, is the unit's pass mark.
  const graded = (await template("graded")).replace("pass_mark: 70", "pass_mark: 40");
  await desk.open(graded.replace("Points: 1", "Points: 4").replace("Points: 3", "Points: 80"));
  await desk.button("SCORM").click();
  const others = [
    "VACUUM and its safety check",
    "A table is a folder",
    "Time travel and RESTORE",
    "Small files and OPTIMIZE",
  ];
  for (const label of others) {
    await page.getByLabel("Lesson to add").selectOption({ label });
    await desk.button("Add it").click();
  }
  await page.getByLabel("Title").fill("Week <4> & after");
  expect((await publish(desk, host)).filter((path) => path.includes("/python/"))).toEqual([]);

  const inFreshProfile = async (cmi) => {
    const context = await browser.newContext({ viewport: { width: 1100, height: 900 } });
    await denyStorage(context);
    return { context, ...(await launch(await context.newPage(), host, cmi)) };
  };
  const first = await inFreshProfile();
  await expect(first.sco.getByRole("heading", { name: "Week <4> & after" })).toBeVisible();
  await first.lab.pass(ANSWERS[0]);
  await first.lab.next(2);
  await first.lab.button("Hint").click();
  await expect(first.lab.guide).toContainText("RESTORE TABLE");
  await first.sco.getByRole("button", { name: "Time travel" }).click();
  await first.lab.pass("DESCRIBE HISTORY prices");
  // 4 + 1 of 84 + 27 points.
  await expect.poll(first.grade).toEqual(["4.5", "incomplete"]);
  const { kept, exit, calls } = await first.close();
  await first.context.close();
  expect(exit).toBe("suspend");
  expect(calls.slice(-5).map(({ name, key }) => key || name)).toEqual([
    "cmi.core.score.raw",
    "cmi.core.lesson_status",
    "LMSCommit",
    "cmi.core.session_time",
    "LMSFinish",
  ]);

  const second = await inFreshProfile(kept);
  await expect(second.lab.guide).toContainText("Time travel and RESTORE");
  await expect(second.lab.page.getByRole("link", { name: "(passed)" })).toHaveCount(1);
  await second.sco.getByRole("button", { name: "Recover from a bad delete · 1/2" }).click();
  await expect(second.lab.guide).toContainText(/Step 2 of 2.*Hint 1/s);
  await second.lab.pass(ANSWERS[1]);
  await expect.poll(second.grade).toEqual(["58.56", "incomplete"]);
  await second.finish();
  await expect.poll(second.grade).toEqual(["58.56", "passed"]);
  const suspendData = (await second.close()).calls
    .filter(({ key }) => key === "cmi.suspend_data")
    .map(({ value }) => value);
  await second.context.close();
  expect(Math.max(...suspendData.map((text) => text.length))).toBeLessThanOrEqual(4096);
  expect(suspendData.join()).not.toMatch(/SELECT|RESTORE/);
});

test("two learners at one computer stay apart, and a review changes no grade, then or later", async ({
  page,
  desk,
  host,
}) => {
  await desk.open(await template("graded"));
  await desk.button("SCORM").click();
  await publish(desk, host);

  const one = await launch(page, host);
  await one.lab.pass(ANSWERS[0]);
  await expect.poll(one.grade).toEqual(["25", "incomplete"]);
  await untilSaved(one.lab.page);
  const { kept } = await one.close();

  const other = await launch(page, host);
  await expect(other.lab.goals.getByRole("img", { name: "Not met" })).toBeVisible();
  await expect(other.lab.clock).toContainText("2026");
  await expect(other.lab.results).toHaveCount(0);
  expect((await other.close()).kept.core.score.raw).toBe("0");

  const review = await launch(page, host, { ...kept, core: { ...kept.core, lesson_mode: "review" } });
  await expect(review.sco.getByRole("alert")).toContainText("This is a review");
  await review.lab.page.getByRole("link", { name: "Step 2" }).click();
  await expect(review.lab.goals).toContainText("Rows found: 1.");
  await review.lab.pass(ANSWERS[1]);
  await untilSaved(review.lab.page);
  expect((await review.close()).calls.map(({ name }) => name)).toEqual(["LMSFinish"]);

  const again = await launch(page, host, kept);
  await expect(again.lab.guide).toContainText(/1 of 4 points.*as you left it.*Step passed/s);
  expect((await again.close()).kept.core.score.raw).toBe("25");

  const damaged = await launch(page, host, { ...kept, suspend_data: kept.suspend_data.slice(0, 20) });
  await expect(damaged.sco.getByRole("alert")).toContainText("Your saved progress is damaged");
  expect((await damaged.close()).kept.core.score.raw).toBe("25");

  await page.goto(`${host.origin}${FOLDER}scorm.html`);
  await expect(page.getByRole("alert")).toContainText("No learning platform answered");
  await expect(page.frameLocator("iframe").getByText("Hand in a receipt")).toBeVisible();
  await audit(page);
});

test("the pass mark is a pass only once the learner finishes, and a pass stays", async ({ page, desk, host }) => {
  await desk.open((await template("graded")).replace("pass_mark: 70", "pass_mark: 25"));
  await desk.button("SCORM").click();
  await publish(desk, host);
  const finishButton = page.frameLocator("iframe").getByRole("button", { name: "Finish", exact: true });

  const first = await launch(page, host);
  await expect(first.lab.guide).toContainText("Step 1 of 2");
  await expect(finishButton).toBeHidden();
  await first.lab.pass(ANSWERS[0]);
  await first.lab.next(2);
  await finishButton.dblclick();
  await expect(first.sco.getByRole("dialog")).toContainText("Finish with 25%?");
  await first.sco.getByRole("button", { name: "Keep working" }).click();
  await untilSaved(first.lab.page);
  const { kept, calls } = await first.close();
  expect([kept.core.score.raw, calls.filter(({ value }) => value === "passed")]).toEqual(["25", []]);

  const refused = await launch(page, host, kept);
  await expect(refused.lab.guide).toContainText("Step 2 of 2");
  await page.evaluate(() => {
    const { LMSCommit } = window.API;
    window.API.LMSCommit = () => "false";
    window.reconnect = () => (window.API.LMSCommit = LMSCommit);
  });
  await refused.finish();
  await expect(refused.sco.getByRole("alert")).toContainText("did not take your latest score");
  await page.evaluate(() => window.reconnect());
  await refused.sco.getByRole("button", { name: "Send it again" }).click();
  await expect(refused.sco.getByRole("alert")).toBeHidden();
  expect((await refused.close()).kept.core.lesson_status).toBe("passed");

  // As a package that reported a pass at the pass mark left it.
  const passed = await launch(page, host, { ...kept, core: { ...kept.core, lesson_status: "passed" } });
  await expect(passed.sco.getByRole("status", { name: "Score" })).toContainText("✓ Passed.");
  await expect(finishButton).toBeHidden();
  expect((await passed.close()).calls.filter(({ value }) => value === "incomplete")).toEqual([]);

  const damaged = await launch(page, host, { ...kept, suspend_data: "{" });
  await damaged.finish();
  await expect.poll(damaged.grade).toEqual(["25", "passed"]);

  const improved = await launch(page, host, kept);
  await improved.lab.pass(ANSWERS[1]);
  await expect.poll(improved.grade).toEqual(["100", "passed"]);
  await expect(finishButton).toBeHidden();
});

test("a unit's links stay inside it, and with no platform its total outlasts a reload", async ({ page, desk, host }) => {
  const links = "See [folders](#/lessons/a-table-is-a-folder) and [cleaning](#/lessons/vacuum). Someone ran";
  await desk.open((await template("graded")).replace("Someone ran", links));
  await desk.button("SCORM").click();
  await page.getByLabel("Lesson to add").selectOption({ label: "A table is a folder" });
  await desk.button("Add it").click();
  await publish(desk, host);

  await page.goto(`${host.origin}${FOLDER}scorm.html`);
  const [lab, score] = [new Exercise(page.frameLocator("iframe")), page.getByRole("status", { name: "Score" })];
  await expect(lab.guide).toContainText("See folders and cleaning.");
  await expect(lab.guide.getByRole("link", { name: "cleaning" })).toHaveCount(0);
  await lab.pass(ANSWERS[0]);
  await expect(score).not.toContainText("Score: 0%");
  const total = await score.textContent();
  await lab.guide.getByRole("link", { name: "folders" }).click();
  await expect(lab.guide).toContainText("A table is a folder");
  expect(page.context().pages()).toHaveLength(1);

  await page.reload();
  await expect(lab.guide).toContainText("A table is a folder");
  await expect(score).toHaveText(total);
  await expect(page.getByRole("button", { name: "Recover from a bad delete · 1/2" })).toBeVisible();
});

test("with no platform, the next learner at a computer starts an exam afresh", async ({ page, desk, host }) => {
  await desk.open((await template("graded")).replace("pass_mark", "exam: true\npass_mark"));
  await desk.button("SCORM").click();
  await publish(desk, host);
  const sit = async (tab) => {
    await tab.goto(`${host.origin}${FOLDER}scorm.html`);
    return new Exercise(tab.frameLocator("iframe"));
  };
  const first = await sit(page);
  await first.pass(ANSWERS[0]);
  await untilSaved(first.page);

  const tab = await page.context().newPage();
  const next = await sit(tab);
  await next.button("Start a new attempt").click();
  await expect(next.guide).toContainText("0 of 4 points");
  await next.button("Hint").click();
  await expect(tab.getByRole("status", { name: "Score" })).toContainText("Score: 0%");
});

test("a package whose lesson needs Python carries it, and runs it", async ({ page, desk, host }) => {
  await desk.open(await template("python"));
  await desk.button("SCORM").click();
  await publish(desk, host);
  await denyStorage(page.context());
  const { lab, grade } = await launch(page, host);
  await lab.editor.click();
  await page.keyboard.press("ControlOrMeta+End");
  await page.keyboard.insertText('\nwrite_deltalake("/orders", rows)');
  await lab.pass();
  await expect.poll(grade).toEqual(["100", "passed"]);
});
