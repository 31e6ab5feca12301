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
  await lab.button("Delete them").click();
  await expect(lab.view).toContainText("There is no table yet");
});

test("a read of plain files names no version", async ({ lab }) => {
  await lab.run(`${OVERWRITTEN_TABLE}\n%fs put /a.csv "id\\n1"`);
  for (const source of ["parquet.`/warehouse/t`", "csv.`/a.csv`"]) {
    await lab.run(`SELECT * FROM ${source}`);
    await expect(lab.latest).toContainText(`Read ${source}. Opened`);
  }
  await lab.run("SELECT * FROM delta.`/warehouse/t`");
  await expect(lab.latest).toContainText("Read version 1 of t.");
});

const VACUUM_NOW = `SET ${CHECK} = false; %advance 1 hour\nVACUUM t RETAIN 0 HOURS;`;
const CLONE = "CREATE TABLE c SHALLOW CLONE t;";
const FEED = "ALTER TABLE t SET TBLPROPERTIES ('delta.enableChangeDataFeed' = true); UPDATE t SET id = 9;";

for (const [cause, script, lesson] of [
  ["VACUUM", `${VACUUM_NOW} SELECT * FROM t VERSION AS OF 0`, "how-far-back"],
  ["a slow writer", `%begin w INSERT INTO t VALUES (4, 'x')\n${VACUUM_NOW} %commit w\nSELECT * FROM t`, "zero-hours"],
  ["a clone's source", `${CLONE} DELETE FROM t; ${VACUUM_NOW} SELECT * FROM c`, "what-vacuum-does-not-know"],
  ["a change feed", `${FEED} ${VACUUM_NOW} SELECT * FROM table_changes('t', 2)`, "what-vacuum-does-not-know"],
  ["%fs rm", `${CLONE} %fs rm -r /warehouse/t\nSELECT * FROM c`, "incident-missing-files"],
  ["DROP TABLE", `${CLONE} DROP TABLE t; SELECT * FROM c`, undefined],
]) {
  test(`a file that is missing through ${cause} leads to ${lesson ?? "no lesson"}`, async ({ lab }) => {
    await lab.run(`${OVERWRITTEN_TABLE}\n${script}`);
    await expect(lab.latest).toContainText("FILE_NOT_EXIST");
    // Once a later error has its link, this one has had time for its own.
    await lab.run("%commit nobody");
    await expect(lab.latest.getByRole("link")).toBeVisible();
    const lessons = () => lab.results.nth(1).getByRole("link").evaluateAll((all) => all.map((it) => it.hash.split("/")[2]));
    await expect.poll(lessons).toEqual(lesson ? [lesson] : []);
  });
}

test("Python completes the learner's names, the packages' and the tables', and none of SQL's", async ({ page, lab }) => {
  const complete = async (typed) => {
    await lab.type(typed.slice(0, -1));
    await page.keyboard.type(typed.slice(-1));
    await expect(page.getByRole("listbox").getByRole("option").first()).toBeVisible();
    await expect(page.getByRole("listbox")).not.toContainText("SELECT");
    await page.keyboard.press("Tab");
  };
  await lab.run("CREATE TABLE parcels (weight INT)");
  await expect(lab.totals).toBeVisible();
  await complete("%python\nselected = 1; sel");
  await expect(lab.editor).toContainText("1; selected");
  await lab.button("Python").click();
  await complete("first = dt.file_uris(); dt.fi");
  await expect(lab.editor).toHaveText("first = dt.file_uris(); dt.file_uris");
  for (const [typed, whole] of [
    ["df.dropDup", "df.dropDuplicates"],
    ["F.row_nu", "F.row_number"],
    ["from delta.tables import DeltaTab", "from delta.tables import DeltaTable"],
    ["spark.table('parc", "spark.table('parcels"],
  ]) {
    await complete(typed);
    await expect(lab.editor).toHaveText(whole);
  }
});
