// How the page feels: from Run to painted views, and its longest task with 10,000 files.

import { median, medians, report } from "./figures.js";

const LESSONS = ["a-table-is-a-folder", "time-travel-and-restore", "vacuum", "small-files", "changing-rows"];
const WIDE = { viewport: { width: 1440, height: 900 } };
const QUIET = 400;
/** The least that a learner would spend on a first step. The worker warms up meanwhile. */
const READING = 2000;

/** Runs in the page. It presses Run, and gives the milliseconds to the frame after the last change to what is shown. */
function timeRun(quiet) {
  return new Promise((resolve) => {
    let painted, timer;
    const observer = new MutationObserver(() => {
      requestAnimationFrame(() => setTimeout(() => (painted = performance.now())));
      clearTimeout(timer);
      timer = setTimeout(() => (observer.disconnect(), resolve(painted - start)), quiet);
    });
    for (const part of document.querySelectorAll(".views, [role=log]")) {
      observer.observe(part, { childList: true, subtree: true, characterData: true });
    }
    const start = performance.now();
    document.querySelector(".console button.primary").click();
  });
}

async function timeSolutions(page) {
  const button = (name) => page.getByRole("button", { name, exact: true });
  const results = page.getByRole("log").getByRole("article");
  const times = [];
  const steps = await page.getByRole("navigation", { name: "Steps" }).getByRole("link").count();
  for (let step = 1; step <= steps; step++) {
    await page.getByText(`Step ${step} of`).waitFor();
    await button("Solution").click();
    await button("Put it in the editor").click();
    await page.waitForTimeout(QUIET);
    const before = await results.count();
    const time = await page.evaluate(timeRun, QUIET);
    if ((await results.count()) === before + 1) times.push(time);
    await page.getByRole("link", { name: /Next step|Finish the lesson/ }).click();
  }
  return times;
}

async function longestTask(page) {
  await page.evaluate(() => {
    window.longest = 0;
    new PerformanceObserver((list) => {
      for (const task of list.getEntries()) window.longest = Math.max(window.longest, task.duration);
    }).observe({ type: "longtask" });
  });
  const results = page.getByRole("log").getByRole("article");
  for (const statement of [
    "CREATE TABLE t PARTITIONED BY (part) AS SELECT id, id AS part FROM range(10000)",
    "SELECT count(*), max(id) FROM t",
    "DELETE FROM t WHERE part < 5000",
    "%advance 8 days",
    "VACUUM t",
  ]) {
    const before = await results.count();
    await page.getByRole("textbox", { name: "Code" }).fill(statement);
    await page.keyboard.press("Control+Enter");
    await results.nth(before).waitFor({ timeout: 120_000 });
    for (const tab of await page.getByRole("tab").all()) {
      await tab.click();
      await page.waitForTimeout(QUIET);
    }
  }
  await page.getByRole("log").getByText("Deleted 5,000 files").or(page.getByText("Deleted 5000 files")).waitFor();
  return page.evaluate(() => window.longest);
}

export async function measurePage({ browser, link }) {
  const page = await browser.newPage(WIDE);
  const open = async (page, route) => {
    await page.goto(link.url(`site/#/${route}`));
    await page.getByRole("group", { name: "Lab clock" }).getByText("2026").waitFor();
    await page.waitForTimeout(READING);
  };
  const times = [];
  for (const id of LESSONS) {
    await open(page, `lessons/${id}`);
    times.push(...(await timeSolutions(page)));
  }
  report(`Run to painted views: median of ${times.length}`, `${median(times).toFixed(0)} ms`, median(times) / 50, 1);

  await page.context().close();

  const inNewSandbox = async () => {
    const sandbox = await browser.newPage(WIDE);
    await open(sandbox, "sandbox");
    const longest = await longestTask(sandbox);
    await sandbox.context().close();
    return { longest };
  };
  const { longest } = (await medians({ lab: inNewSandbox })).lab;
  report("Longest task with 10,000 files", longest ? `${longest} ms` : "under 50 ms", longest ? longest / 50 : undefined, 1);
}
