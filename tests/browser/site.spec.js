import { pathToFileURL } from "node:url";

import { expect, holdBack, test } from "./lab.js";

test("the site asks for nothing outside its own sub-folder, and its worker has no origin", async ({
  page,
  lab,
  baseURL,
}) => {
  const requests = [];
  page.on("request", (request) => requests.push(request.url()));
  await lab.open("lessons/vacuum");
  await lab.run();
  await expect(lab.guide).toContainText("Step passed");
  expect(requests).toContainEqual(expect.stringContaining("worker_bg.wasm"));
  expect(requests.filter((url) => !url.startsWith(baseURL) && !url.startsWith("data:"))).toEqual([]);
  expect(await page.workers()[0].evaluate(() => self.origin)).toBe("null");
});

test("the lesson shows before the engine has loaded, and an early Run waits for it", async ({ page, lab }) => {
  const release = await holdBack(page, "**/worker_bg.wasm.bin");
  await page.goto("#/lessons/a-table-is-a-folder");
  await expect(page.getByRole("heading", { name: "Create a table" })).toBeVisible();
  await lab.button("Run").click();
  await expect(page.getByText("Will run when the engine has loaded")).toBeVisible();
  release();
  await expect(lab.guide).toContainText("Step passed");
});

for (const place of ["a-table-is-a-folder", "three-vacuums", "vacuum/3", "python-vacuum/2"]) {
  test(`the text of ${place} shows before the page has loaded, just as the page then has it`, async ({ page, lab }) => {
    const release = await holdBack(page, "**/page_bg.wasm.bin");
    await page.goto(`#/lessons/${place}`, { waitUntil: "commit" });
    const text = page.locator(".guide").locator("> h1, > .introduction, > .prose");
    await expect(text.first()).toBeVisible();
    await expect(page.getByRole("status")).toContainText("Loading Delta Lab");
    const early = await text.allTextContents();
    release();
    await expect(lab.editor).toBeVisible();
    await expect(page.getByRole("main")).toHaveCount(1);
    const unspaced = (all) => all.map((it) => it.replace(/\s/g, ""));
    expect(unspaced(await text.allTextContents())).toEqual(unspaced(early));
  });
}

test("the early text keeps HTML as text, and is not shown for an exam", async ({ page }) => {
  const lesson = (setting) =>
    `\ufeff---\r\ntitle: Own\r\n${setting}\r\n---\r\n## One\r\nText <img src=x> ![a picture](x.png) [a link](javascript:void(0))`;
  await holdBack(page, "**/page_bg.wasm.bin");
  await page.route("**/lessons/*.md", (route) =>
    route.fulfill({ body: lesson(route.request().url().endsWith("exam.md") ? "exam: true" : "minutes: 1") }),
  );
  await page.goto("#/lessons/own", { waitUntil: "commit" });
  await expect(page.locator(".prose")).toHaveText("Text <img src=x> a picture a link");
  await expect(page.locator(".prose").locator("a, img")).toHaveCount(0);

  await page.goto("about:blank");
  const fetched = page.waitForEvent("requestfinished", (request) => request.url().endsWith("exam.md"));
  await page.goto("#/lessons/exam", { waitUntil: "commit" });
  await fetched;
  await page.evaluate(() => new Promise((resolve) => setTimeout(resolve, 200)));
  await expect(page.getByRole("heading")).toHaveCount(0);
});

test("a failed download says so, and can be tried again", async ({ page, lab }) => {
  lab.expectedErrors.push(/503/);
  await page.route("**/worker_bg.wasm.bin", (route) => route.fulfill({ status: 503 }));
  await page.goto("#/sandbox");
  await expect(page.getByRole("alert")).toContainText("The server answered 503 for worker_bg.wasm.bin.");
  await page.unroute("**/worker_bg.wasm.bin");
  await lab.button("Try again").click();
  await expect(lab.clock).toContainText("5 Jan 2026");
});

test("a page or an engine that arrives cut short can be tried again", async ({ page, lab }) => {
  await page.goto("#/sandbox");
  for (const [file, message] of [
    ["**/page_bg.wasm.bin", "Delta Lab could not start."],
    ["**/worker_bg.wasm.bin", "The engine did not arrive whole."],
  ]) {
    await page.route(file, async (route) => route.fulfill({ body: (await (await route.fetch()).body()).subarray(0, 9999) }));
    await page.reload();
    await expect(page.getByText(message)).toBeVisible();
    await page.unroute(file);
    await lab.button("Try again").click();
    await expect(lab.clock).toContainText("5 Jan 2026");
  }
});

test("an instructor's own course needs no rebuild, and its HTML stays text", async ({ page, lab }) => {
  const course = "format: 1\ntitle: Ours\nunits:\n  - title: Week 1\n    lessons: [own]\n";
  const lesson = `---\nformat: 1\ntitle: <i>Own</i> lesson\nrules: delta-4.0\n---\n## Count\n
Text <img src=x> and [a link](javascript:void(0)).\n
### Goal: Ran\n\`\`\`sql\nSELECT count(*) > 0 FROM lab.runs WHERE this_step\n\`\`\``;
  await page.route("**/lessons/course.yaml", (route) => route.fulfill({ body: course }));
  await page.route("**/lessons/own.md", (route) => route.fulfill({ body: lesson }));
  await page.goto("");
  await page.getByRole("link", { name: "<i>Own</i> lesson" }).click();
  await expect(lab.guide).toContainText("Text <img src=x> and a link.");
  await expect(lab.guide.getByRole("link", { name: "a link" })).toHaveCount(0);
  await lab.run("SELECT 1");
  await expect(lab.guide).toContainText("Step passed");
  await expect(page.getByRole("combobox", { name: "Rules" })).toHaveValue("delta-4.0");
});

test("a malformed lesson names the line at fault", async ({ page, lab }) => {
  const lesson = "---\nformat: 1\ntitle: Bad\nrules: delta-4.4\n---\n## One\n### Gaol: oops\n";
  await page.route("**/lessons/bad.md", (route) => route.fulfill({ body: lesson }));
  await lab.page.goto("#/lessons/bad");
  await expect(page.getByRole("alert")).toContainText("lessons/bad.md, line 7: A step has no part `Gaol: oops`");
});

test("a page that is opened from disk says how to serve it", async ({ page }) => {
  await page.goto(pathToFileURL("target/site/index.html").href);
  await expect(page.getByRole("status")).toContainText(/cannot start from a file on disk.*python3 -m http.server/);
});
