// What each release left in a browser, a course page or a learning platform must open whole. See tests/released.

import { readFileSync } from "node:fs";

import { FOLDER, launch, publish } from "./scorm.js";
import { ANSWERS, Exercise, download, expect, spliceHost, test } from "./teaching.js";

const RELEASES = ["83fdfe0"];

/* global messages, answer */

for (const release of RELEASES) {
  const path = (name) => `tests/released/${release}/${name}`;
  const text = (name) => readFileSync(path(name), "utf8");
  const json = (name) => JSON.parse(text(name));
  const releasedState = () => json("embed-messages.json").findLast((it) => it.state).state;
  const serveLesson = (context) =>
    context.route("https://example.edu/**", (route) =>
      route.fulfill({ body: text("graded.md"), headers: { "Access-Control-Allow-Origin": "*" } }),
    );

  test.describe(`the browser's storage, as ${release} left it`, () => {
    test.use({
      storageState: ({ baseURL }, use) =>
        use({ cookies: [], origins: [{ origin: new URL(baseURL).origin, ...json("browser-storage.json") }] }),
    });

    test("is saved to the same workspace file", async ({ page, lab }) => {
      await page.goto("#/my-work");
      await lab.button("Save to a file").click();
      const saved = JSON.parse(await download(page, lab.button("Save it anyway")));
      expect(saved).toMatchObject(json("workspace.json"));
    });

    test("opens its sandbox, its lesson and its draft", async ({ page, lab, desk }) => {
      await lab.open("sandbox");
      await expect(lab.editor).toHaveText("SELECT 'not run yet'");
      await expect(lab.results.nth(1)).toContainText("%use spark");
      await lab.run("%commit merger\nSELECT upper(note) FROM shop.orders WHERE id = 3");
      await expect(lab.latest).toContainText("KETTLE");

      await lab.open("lessons/vacuum/1");
      await expect(lab.guide).toContainText("passed this step earlier");
      await page.getByRole("link", { name: "Next step" }).click();
      await expect(lab.guide).toContainText("Your lab is as you left it");
      await expect(lab.editor).toHaveText("RESTORE TABLE stock");

      await lab.open(json("links.json").carried.slice(2));
      await expect(page.getByRole("status", { name: "Score" })).toContainText("3.25 of 4 points");

      await page.goto("#/teach");
      await page.getByRole("link", { name: "Recover from a bad delete" }).click();
      expect(await desk.markdown()).toBe(text("graded.md"));
    });

    test("gives an embed its lab back", async ({ page, host, baseURL }) => {
      await serveLesson(page.context());
      const frame = `<iframe width="900" height="900" src="${baseURL}${json("links.json").embed}"></iframe>`;
      host.files.set("/host.html", spliceHost(frame));
      await page.goto(`${host.origin}/host.html`);
      const lab = new Exercise(page.frameLocator("iframe"));
      await expect(lab.guide).toContainText("Step 2 of");
      await expect(lab.latest).toContainText("mine");
    });
  });

  test(`an embed sends the messages that ${release} sent, and resumes from its state`, async ({ page, host, baseURL }) => {
    await serveLesson(page.context());
    const frame = `<iframe width="900" height="900" src="${baseURL}${json("links.json").embed}"></iframe>`;
    host.files.set("/host.html", spliceHost(frame));
    await page.goto(`${host.origin}/host.html`);
    const lab = new Exercise(page.frameLocator("iframe"));
    await lab.button("Hint").click();
    await lab.pass(ANSWERS[0]);
    await lab.next(2);
    const withoutIds = (list) => JSON.parse(JSON.stringify(list, (key, value) => (/attempt|_id$/.test(key) ? "" : value)));
    const sent = async () => withoutIds(await page.evaluate(() => messages.filter((it) => it.subject !== "lti.frameResize")));
    await expect.poll(sent).toMatchObject(withoutIds(json("embed-messages.json")));

    await page.reload();
    await page.waitForFunction(() => messages.some((it) => it.subject === "SPLICE.getState"));
    await page.evaluate((state) => answer(state), releasedState());
    await expect(lab.guide).toContainText("Step 2 of");
    await lab.pass(ANSWERS[1]);
  });

  test(`the element takes the HTML that ${release} gave to copy`, async ({ page, host, baseURL }) => {
    await serveLesson(page.context());
    host.files.set("/course.html", `<!doctype html>${text("element.html").replace("SITE/", baseURL)}`);
    await page.goto(`${host.origin}/course.html`);
    const lab = new Exercise(page.frameLocator("iframe"));
    await lab.pass(ANSWERS[0]);
    await expect(lab.page.locator("body")).toHaveCSS("background-color", "rgb(17, 21, 28)");
  });

  test(`the receipts of ${release} earn what they earned`, async ({ page, desk }) => {
    for (const [name, score] of Object.entries({ graded: "81.25%, passed", python: "100%, passed" })) {
      await desk.open(text(`${name}.md`));
      await desk.button("Receipts").click();
      await page.getByLabel("Choose receipts").setInputFiles(path(`${name}.receipt.json`));
      await expect(page.getByRole("row", { name: "Learner é" })).toContainText(score);
    }
  });

  test(`a package resumes from the unit.json and suspend_data of ${release}`, async ({ page, desk, host }) => {
    await desk.open(text("graded.md"));
    await desk.button("SCORM").click();
    await publish(desk, host);
    host.files.set(`${FOLDER}unit.json`, text("unit.json"));
    const { lab, grade } = await launch(page, host, json("cmi.json"));
    await expect(lab.guide).toContainText("Step 2 of");
    await lab.pass(ANSWERS[1]);
    await expect.poll(grade).toEqual(["81.25", "passed"]);
  });
}
