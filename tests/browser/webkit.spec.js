// The main flows in WebKit, the engine of Safari and of every browser on an iPad.

import { writeFile } from "node:fs/promises";

import { By } from "selenium-webdriver";

import { OVERWRITTEN_TABLE } from "./lab.js";
import { download } from "./teaching.js";
import { GUIDE, LATEST, expect, test } from "./webkit.js";

test("a SQL lesson is played to its end, through a reload, and the risk to saved work is named", async ({ webkit }) => {
  await webkit.open("lessons/vacuum");
  await webkit.shows(GUIDE, "Step 1 of");
  const steps = Number(/Step 1 of (\d+)/.exec(await webkit.text(GUIDE))[1]);
  for (let step = 1; step <= steps; step++) {
    await webkit.shows(GUIDE, `Step ${step} of`);
    await webkit.solve();
    if (step === 2) {
      await webkit.reload();
      await webkit.shows(GUIDE, /Your lab is as you left it.*Step passed/s);
      await webkit.shows(LATEST, "RESTORE");
    }
    await webkit.click(step < steps ? "Next step" : "Finish the lesson");
  }
  await webkit.shows(GUIDE, /At work.*may delete your saved work/s);
});

test("a Python step is passed", async ({ webkit }) => {
  await webkit.open("lessons/small-files-in-python");
  await webkit.solve();
  await webkit.shows("[aria-label=Totals]", /\d+ of \d+/);
});

test("a workspace file from Chromium opens, and its lab goes on", async ({ lab, webkit }, info) => {
  await lab.open("sandbox");
  await lab.run(`${OVERWRITTEN_TABLE}\n%advance 2 days`);
  await lab.page.getByRole("link", { name: "My work" }).click();
  await writeFile(info.outputPath("work.json"), await download(lab.page, lab.button("Save to a file")));

  await webkit.open("my-work");
  await webkit.shows("main", "Load a file");
  await webkit.driver.findElement(By.css("input[type=file]")).sendKeys(info.outputPath("work.json"));
  await webkit.shows("main", "Loaded the file's progress and 1 lab");
  await webkit.reload();
  await webkit.click("Sandbox");
  await webkit.shows("[aria-label='Lab clock']", "7 Jan");
  await webkit.run("SELECT upper(word) FROM t VERSION AS OF 0;");
  await webkit.shows(LATEST, "FIRST");
});

test("an embed on another site reports its score, and resumes from the host's state", async ({ webkit, host, baseURL }) => {
  const { driver } = webkit;
  const visit = async (state) => {
    host.files.set(
      "/course.html",
      `<!doctype html><script src="${baseURL}delta-lab.js"></script><delta-lab lesson="vacuum"></delta-lab><script>
        document.querySelector("delta-lab").state = ${JSON.stringify(state)};
        addEventListener("deltalab:score", ({ detail }) => (window.reported = detail));
      </script>`,
    );
    await driver.get(`${host.otherSite}/course.html?${state?.attempt}`);
    await driver.switchTo().frame(0);
  };
  await visit(null);
  await webkit.shows("[aria-label=Goals][aria-busy=false]", /./);
  await webkit.click("Run");
  await webkit.shows(GUIDE, "Step passed");
  await webkit.click("Next step");
  await webkit.shows(GUIDE, "Step 2 of");
  await driver.switchTo().defaultContent();
  const reported = () => driver.executeScript(() => window.reported);
  await expect.poll(async () => (await reported())?.state).toMatchObject({ step: 2, passed: [1] });
  const { score, state } = await reported();
  expect(score).toBeGreaterThan(0);

  // Another attempt has no lab in this browser.
  await visit({ ...state, attempt: "elsewhere" });
  await webkit.shows(GUIDE, "Step 2 of");
  await webkit.solve();
});
