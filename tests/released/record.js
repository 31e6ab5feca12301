// Uses the page as its users do, and keeps a sample of each thing that it stores or hands out. See README.md.

import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";

import { untilSaved } from "../browser/lab.js";
import { writeLog } from "../browser/logs.js";
import { FOLDER, launch, publish } from "../browser/scorm.js";
import { ANSWERS, Exercise, download, expect, file, spliceHost, template, test } from "../browser/teaching.js";

const commit = process.env.DELTALAB_SAMPLES_OF ?? String(execFileSync("git", ["rev-parse", "--short=7", "HEAD"])).trim();
const script = (name) => readFileSync(new URL(name, import.meta.url), "utf8");

function keep(name, content) {
  mkdirSync(`tests/released/${commit}`, { recursive: true });
  const text = typeof content === "string" || content instanceof Uint8Array ? content : `${JSON.stringify(content, null, 1)}\n`;
  writeFileSync(`tests/released/${commit}/${name}`, text);
}

async function fillSandbox(lab, info) {
  const { page } = lab;
  await lab.open("sandbox");
  await lab.run("CREATE TABLE linked AS SELECT '<b>é/#%' AS k;");
  await lab.type("SELECT k FROM linked");
  await lab.button("Copy a share link").click();
  const link = await page.getByLabel("Share link").inputValue();

  const log = writeLog(info.outputPath("imported"), { commits: 3, files: 1, millisApart: 60_000 });
  await page.getByLabel("Folder to import").setInputFiles(log);
  await expect(lab.latest).toContainText("Imported imported");
  await page.getByLabel("Files to import").setInputFiles(file("prices.csv", "item;price\r\ntea;2,5\r\n"));
  await expect(lab.latest).toContainText("prices.csv");
  await lab.run("%python\nspark.range(2).write.saveAsTable('from_python')\nprint('written')");
  await lab.button("SQL").click();
  await lab.run(script("sandbox.sql"));
  await expect(lab.latest).toContainText("%rules");
  await lab.run("SELECT * FROM absent");
  await lab.run("DROP TABLE linked");
  await lab.press("Undo");
  await lab.run(script("probes.sql"));
  await expect(lab.latest).toContainText("%use spark");
  await lab.type("SELECT 'not run yet'");
  return link;
}

async function handIn(lab, name) {
  await lab.page.getByText("Hand in a receipt").click();
  await lab.page.getByLabel("Your name").fill("Learner é");
  keep(`${name}.receipt.json`, await download(lab.page, lab.button("Download the receipt")));
}

/** Plays each of Teach's templates from its link, and gives the graded one's link. */
async function playTemplates(lab, desk) {
  for (const name of ["python", "practice", "graded"]) {
    await desk.open(await template(name));
    keep(`${name}.md`, await desk.markdown());
    const link = await desk.link();
    await untilSaved(lab.page);
    await lab.page.goto(link);
    await expect(lab.clock).toContainText("2026");
    if (name === "graded") {
      await lab.pass(ANSWERS[0]);
      await lab.next(2);
      await lab.button("Hint").click();
      await lab.pass(ANSWERS[1]);
      await handIn(lab, name);
      return link;
    }
    if (name === "practice") {
      await lab.page.getByRole("combobox", { name: "Rules" }).selectOption("delta-4.0");
      await lab.press("+1 day");
      await lab.button("Solution").click();
      await lab.button("Put it in the editor").click();
    } else {
      await lab.type(/Solution\s+```python\n([^`]+)/.exec(await template(name))[1]);
    }
    await lab.pass();
    await handIn(lab, name);
  }
}

async function playEmbed(page, host, url) {
  host.files.set("/host.html", spliceHost(`<iframe width="900" height="900" src="${url}"></iframe>`));
  await page.goto(`${host.origin}/host.html`);
  const lab = new Exercise(page.frameLocator("iframe"));
  await lab.button("Hint").click();
  await lab.pass(ANSWERS[0]);
  await lab.next(2);
  await lab.run("SELECT 'mine'");
  await untilSaved(lab.page);
  /* global messages */
  const sent = await page.evaluate(() => messages.filter((it) => it.subject !== "lti.frameResize"));
  keep("embed-messages.json", sent);
}

async function playPackage(page, desk, host) {
  await desk.button("SCORM").click();
  await publish(desk, host);
  for (const name of ["unit.json", "imsmanifest.xml"]) keep(name, host.files.get(FOLDER + name));
  keep("files.json", readFileSync("target/site/files.json"));
  const { lab, grade, close } = await launch(page, host);
  await lab.pass(ANSWERS[0]);
  await lab.next(2);
  await lab.button("Hint").click();
  await lab.run("SELECT 'mine'");
  await expect.poll(grade).toEqual(["25", "incomplete"]);
  keep("cmi.json", (await close()).kept);
}

test("samples", async ({ page, lab, desk, host, baseURL, context }, info) => {
  test.slow();
  const relative = (url) => url.replace(baseURL, "");
  const links = { script: await fillSandbox(lab, info) };

  await lab.open("lessons/vacuum");
  await lab.run();
  await page.getByRole("link", { name: "Next step" }).click();
  await lab.button("Hint").click();
  await lab.button("Solution").click();
  await lab.type("RESTORE TABLE stock");

  await page.goto("#/planner");
  await page.getByRole("button", { name: /erasure/i }).click();
  await lab.button("Compare with a second policy").click();
  await page.getByLabel("Rulebook, policy B").selectOption("delta-4.0");
  await expect(page).toHaveURL(/delta-4\.0/);
  links.planner = page.url();

  links.carried = await playTemplates(new Exercise(page), desk);
  await page.goto("#/teach");
  await page.getByRole("link", { name: "Recover from a bad delete" }).click();
  const draft = page.url();
  const served = { body: await template("graded"), headers: { "Access-Control-Allow-Origin": "*" } };
  await context.route("https://example.edu/**", (route) => route.fulfill(served));
  await desk.button("Share").click();
  await page.getByLabel("URL of the lesson's file").fill("https://example.edu/week 4.md");
  await page.keyboard.press("Enter");
  links.remote = await desk.copy("Share", "Link to that URL");
  await desk.button("Embed").click();
  await page.getByLabel("Theme").selectOption("dark");
  const snippet = (name) => page.getByRole("textbox", { name, exact: true }).inputValue();
  const iframe = await snippet("Iframe");
  keep("element.html", (await snippet("Element")).replace(baseURL, "SITE/"));
  links.embed = /src="(.+?)"/.exec(iframe)[1].replaceAll("&amp;", "&");
  keep("links.json", Object.fromEntries(Object.entries(links).map(([name, url]) => [name, relative(url)])));
  await untilSaved(page);
  await playEmbed(page, host, links.embed);

  await page.goto(`${baseURL}#/my-work`);
  await lab.button("Save to a file").click();
  keep("workspace.json", await download(page, lab.button("Save it anyway")));
  const { origins } = await context.storageState({ indexedDB: true });
  const { localStorage, indexedDB } = origins.find(({ origin }) => baseURL.startsWith(origin));
  keep("browser-storage.json", `${JSON.stringify({ localStorage, indexedDB })}\n`);

  await page.goto(draft);
  await playPackage(page, desk, host);
});
