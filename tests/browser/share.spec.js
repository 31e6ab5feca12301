// A share link gives its reader the rows that its author had.

import { Lab, expect, test } from "./lab.js";

const ROW = "INSERT INTO t SELECT uuid(), current_timestamp()";
const field = (page) => page.getByLabel("Share link");
const rows = (lab) => lab.latest.getByRole("cell");

test.beforeEach(({ lab }) => lab.open("sandbox"));

async function expectSameRows(lab, browser) {
  await lab.run("SELECT * FROM t ORDER BY ALL");
  await lab.button("Copy a share link").click();
  const reader = new Lab(await browser.newPage());
  await reader.page.goto(await field(lab.page).inputValue());
  await reader.button("Run").click();
  await expect(reader.latest).toContainText("ORDER BY ALL", { timeout: 120_000 });
  await expect(rows(reader)).toHaveText(await rows(lab).allTextContents());
  await reader.page.close();
}

test("the reader gets past SQL that failed, and a switch of rules", async ({ page, lab, browser }) => {
  await lab.run("CREATE TABLE t (k STRING, at TIMESTAMP)");
  for (const code of ["SELECT nonsense", ROW, "SELECT 'open", ROW]) await lab.run(code);
  await page.getByRole("combobox", { name: "Rules" }).selectOption("delta-4.0");
  await expect(lab.latest).toContainText("Delta 4.0");
  await lab.run(ROW);
  await expectSameRows(lab, browser);
  await expect(rows(lab)).toHaveCount(6);
});

test("the reader gets past cells that committed and raised, or found no variables", async ({ lab, browser }) => {
  test.slow();
  await lab.run("CREATE TABLE t (k STRING, at TIMESTAMP)");
  await lab.button("Python").click();
  await lab.type(`row = "${ROW}"\nspark.sql(row)\n1 / 0`);
  await lab.button("Run").click();
  await expect(lab.latest).toContainText("If you run the whole cell again, they happen twice", { timeout: 120_000 });
  await lab.run("spark.sql(row)");
  await lab.press("Undo");
  await lab.run("spark.sql(row)");
  await expect(lab.latest).toContainText("NameError");
  await expect(lab.latest).not.toContainText("happen twice");
  await lab.button("SQL").click();
  await expectSameRows(lab, browser);
  await expect(rows(lab)).toHaveCount(2);
});

test("the link's field follows the lab and the editor", async ({ page, lab }) => {
  await lab.run("CREATE TABLE first (id INT)");
  await lab.button("Copy a share link").click();
  await expect(field(page)).toHaveValue(/first/);
  await lab.run("CREATE TABLE second (id INT)");
  await expect(field(page)).toHaveValue(/first.*second/);
  await expect(page.getByText("Copied.")).toHaveCount(0);
  await lab.press("Undo");
  await expect(field(page)).not.toHaveValue(/second/);
  await lab.type("third");
  await expect(field(page)).toHaveValue(/first.*third/);
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.press("Delete");
  await lab.press("Undo");
  await expect(field(page)).toHaveCount(0);
});

test("a reader whose lab is not new is told so, and can start from a new one", async ({ page, lab }) => {
  await lab.run("%rules delta-4.0\nCREATE TABLE t (id INT)");
  await page.goto(`#/sandbox/1/${encodeURIComponent("CREATE TABLE t AS SELECT 1 AS id")}/end`);
  await lab.button("Start from a new lab").click();
  await lab.button("Delete them").click();
  await expect(page.getByRole("note", { name: "Shared script" })).not.toContainText("may differ");
  await expect(page.getByRole("combobox", { name: "Rules" })).toHaveValue("delta-4.4");
  await lab.run();
  await expect(lab.totals).toContainText("1 of 1");
});
