// What the page does when its worker is stopped, or dies.

import { OVERWRITTEN_TABLE, expect, test } from "./lab.js";

const DEATH = "The engine stopped: out of memory";

const liveFile = (lab) => lab.view.getByRole("button", { name: /live/ });

/** Only requests that hold `text` are hit, since the page sends others whenever it likes. */
function sabotage(worker, text, how = "die") {
  return worker.evaluate(
    ({ text, how }) => {
      const answer = self.onmessage;
      self.onmessage = (message) => {
        const isHit = message.data instanceof Uint8Array && new TextDecoder().decode(message.data).includes(text);
        while (isHit && how === "spin");
        if (isHit) self.onmessage = () => {};
        return isHit ? self.postMessage("out of memory") : answer(message);
      };
    },
    { text, how },
  );
}

/** The page may end the worker before it has answered the test, so its end is what counts. */
async function kill(worker) {
  const ended = worker.waitForEvent("close");
  worker.evaluate(() => self.postMessage("out of memory")).catch(() => {});
  await ended;
}

async function expectTableAsItWas(lab) {
  await lab.run("SELECT count(*) AS n FROM t");
  await expect(lab.latest.getByRole("cell")).toHaveText("2");
}

test.beforeEach(({ lab }) => lab.open("sandbox"));

test("Stop ends a runaway query, and the lab carries on from the last finished statement", async ({ page, lab }) => {
  await lab.run(`${OVERWRITTEN_TABLE}\n%advance 2 days`);
  // The engine's limits end every real query sooner or later, so one is made to spin for ever.
  const [worker] = page.workers();
  await sabotage(worker, "endless", "spin");
  await lab.type("INSERT INTO t VALUES (4, 'fourth'); SELECT 'endless'; DELETE FROM t");
  await lab.button("Run").click();
  await expect(lab.totals).toContainText("2 of 3");
  const ended = worker.waitForEvent("close");
  await lab.press("Stop");
  await ended;
  await expect(lab.latest).toContainText("Stopped.");
  await expect(lab.editor).toHaveText("SELECT 'endless'; DELETE FROM t");

  await lab.run("SELECT count(*) AS n FROM t");
  await expect(lab.latest.getByRole("cell")).toHaveText("3");
  await expect(lab.clock).toContainText("7 Jan");
});

test("a worker that dies in a statement is replaced, with the lab as it was", async ({ page, lab }) => {
  await lab.run(OVERWRITTEN_TABLE);
  await sabotage(page.workers()[0], "DELETE FROM t");
  await lab.show("Files");
  await lab.run("DELETE FROM t");
  await expect(lab.latest).toContainText("DELETE FROM t");
  await expect(lab.latest).toContainText(DEATH);
  await expectTableAsItWas(lab);
  await expect(lab.results.filter({ hasText: DEATH })).toHaveCount(1);
});

test("a worker that dies while idle is reported and replaced, with nothing pressed", async ({ page, lab }) => {
  await lab.run(OVERWRITTEN_TABLE);
  const replaced = page.waitForEvent("worker");
  await kill(page.workers()[0]);
  await expect(lab.latest).toContainText(DEATH);
  await expect(lab.button("Undo")).toBeDisabled();
  await replaced;
  await expectTableAsItWas(lab);
  await expect(lab.results.filter({ hasText: DEATH })).toHaveCount(1);
});

test("a view whose question kills the worker is filled by the next", async ({ page, lab }) => {
  await lab.run(OVERWRITTEN_TABLE);
  await sabotage(page.workers()[0], ".parquet");
  await liveFile(lab).click();
  await expect(lab.latest).toContainText(DEATH);
  await expect(page.getByRole("region", { name: "Chosen file" }).getByRole("cell", { name: "second" })).toBeVisible();
});

test("a view that kills every worker does not restart them for ever", async ({ page, lab }) => {
  await lab.run(OVERWRITTEN_TABLE);
  // It has to hit workers that do not exist yet, so it lies in the page.
  await page.evaluate(() => {
    const post = Worker.prototype.postMessage;
    Worker.prototype.postMessage = function (data) {
      const text = data instanceof Uint8Array ? new TextDecoder().decode(data) : "";
      // The saved lab, which a new worker is given, names the file too.
      const isAboutFile = text.includes(".parquet") && !text.includes("_delta_log");
      if (!isAboutFile) return post.call(this, data);
      window.deaths = (window.deaths ?? 0) + 1;
      queueMicrotask(() => this.dispatchEvent(new MessageEvent("message", { data: "out of memory" })));
    };
  });
  const countDeaths = () => page.evaluate(() => window.deaths);
  await liveFile(lab).click();
  await expect.poll(countDeaths).toBe(2);

  await lab.show("Rows");
  await expect(lab.view.getByRole("cell", { name: "second" })).toBeVisible();
  await expect(lab.results.filter({ hasText: DEATH })).toHaveCount(1);
  expect(await countDeaths()).toBe(2);
});

test("a death that follows Stop is reported", async ({ page, lab }) => {
  await lab.run(OVERWRITTEN_TABLE);
  await sabotage(page.workers()[0], "endless", "spin");
  await lab.type("SELECT 'endless'");
  await lab.button("Run").click();
  const replaced = page.waitForEvent("worker");
  await lab.press("Stop");
  await lab.show("Rows");
  await expect(lab.view.getByRole("cell", { name: "second" })).toBeVisible();
  await kill(await replaced);
  await expect(lab.latest).toContainText(DEATH);
});

test("a death says that Python's variables are gone", async ({ page, lab }) => {
  await lab.run("%python\nx = 1");
  await kill(page.workers()[0]);
  await expect(lab.latest).toContainText(DEATH);
  await expect(lab.results.nth(1)).toContainText("variables and imports were cleared");
});
