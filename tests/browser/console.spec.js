import { CHECK, OVERWRITTEN_TABLE, expect, test } from "./lab.js";

test.beforeEach(({ lab }) => lab.open("sandbox"));

test("Undo brings back what VACUUM deleted, and says that real life cannot", async ({ lab }) => {
  await lab.run(`${OVERWRITTEN_TABLE} SET ${CHECK} = false; VACUUM t RETAIN 0 HOURS`);
  await lab.run("SELECT * FROM t VERSION AS OF 0");
  await expect(lab.latest).toContainText("FAILED_READ_FILE.FILE_NOT_EXIST");

  await lab.press("Undo");
  await expect(lab.latest).toContainText(/Undid VACUUM t.*Real life has no undo/s);
  await expect(lab.results.filter({ hasText: "Undone" })).toContainText("VACUUM t");
  await expect(lab.totals).toContainText("1 of 2");
  await lab.run("SELECT * FROM t VERSION AS OF 0");
  await expect(lab.latest.getByRole("cell", { name: "first" })).toBeVisible();

  await lab.press("Undo");
  await expect(lab.latest).toContainText("Undid SET");
  await expect(lab.latest).not.toContainText("Real life");
});

test("an error is marked in place, and what already ran leaves the editor", async ({ page, lab }) => {
  const mark = page.locator(".cm-lintRange-error");
  await lab.run(`${OVERWRITTEN_TABLE}\nSELECT 'é🍵', wrod FROM t`);
  await expect(lab.latest).toContainText("UNRESOLVED_COLUMN");
  await expect(lab.editor).toHaveText("SELECT 'é🍵', wrod FROM t");
  await expect(mark).toHaveText("wrod");

  await lab.editor.press("End");
  await page.keyboard.type(" ");
  await expect(mark).toHaveCount(0);
});

test("the rulebook decides whether an old version can be read", async ({ page, lab }) => {
  await lab.run(OVERWRITTEN_TABLE);
  await lab.press("+1 week");
  await lab.press("+1 day");
  await expect(lab.clock).toContainText("Tue 13 Jan");
  await expect(lab.view.getByRole("button", { name: /^v0,.* not readable/ })).toBeVisible();
  await lab.run("SELECT * FROM t VERSION AS OF 0");
  await expect(lab.latest).toContainText("RETENTION");

  await page.getByRole("combobox", { name: "Rules" }).selectOption("delta-4.0");
  await expect(lab.totals).toContainText("v0–v1");
  await lab.run();
  await expect(lab.latest.getByRole("cell", { name: "first" })).toBeVisible();

  await lab.press("Undo");
  await expect(page.getByRole("combobox", { name: "Rules" })).toHaveValue("delta-4.4");
});

test("a long result comes in pages, and values stay text", async ({ lab }) => {
  await lab.run("SELECT id, '<b>bold</b>' AS html FROM range(1000) ORDER BY id");
  await expect(lab.latest).toContainText("The first 500 of 1000 rows");
  await expect(lab.latest.getByRole("cell").nth(1)).toHaveText("<b>bold</b>");
  await lab.latest.getByRole("button", { name: "Next" }).click();
  await expect(lab.latest.getByRole("cell").first()).toHaveText("12");
});

test("OPTIMIZE's metrics are listed, with all but the first few folded away", async ({ lab }) => {
  await lab.run("CREATE TABLE t AS SELECT 1 AS id; INSERT INTO t VALUES (2); OPTIMIZE t");
  const metric = (name) => lab.latest.getByRole("row", { name }).getByRole("cell");
  await expect(metric("metrics.numFilesRemoved")).toHaveText("2");
  await expect(metric("metrics.numBins")).toHaveCount(0);
  await lab.latest.getByText("more fields").click();
  await expect(metric("metrics.numBins")).toHaveText("1");
});

test("each of the sandbox's ideas runs, and the lab outlasts a look at the lessons", async ({ page, lab }) => {
  for (const idea of await page.getByRole("list", { name: "Things to try" }).getByRole("listitem").all()) {
    await idea.getByRole("button").click();
    await lab.run();
  }
  await expect(page.getByRole("log")).not.toContainText("Error:");
  await page.getByRole("link", { name: "Lessons" }).click();
  await page.getByRole("link", { name: "Sandbox", exact: true }).click();
  await expect(page.getByRole("region", { name: "Writer nightly" })).toBeVisible();
  await lab.button("Empty the lab").click();
  await expect(lab.view).toContainText("There is no table yet");
});
