// A learning platform: scorm-again, with the package at a deep path on a host that knows few file types.

import { readFile } from "node:fs/promises";

import { unzipSync } from "fflate";

import { Exercise, download, expect } from "./teaching.js";

export const FOLDER = "/pluginfile.php/81/mod_scorm/content/3/";

/** Makes the open draft's package, and unzips it onto the host. */
export async function publish(desk, host) {
  await desk.button("Make the package").click();
  const summary = desk.page.getByRole("status", { name: "Package" });
  await expect(summary).toContainText(".zip is");
  const zip = await download(desk.page, desk.button("Download the package"));
  await expect(summary).toContainText(`${(zip.length / 1e6).toFixed(1)} MB`);
  const files = unzipSync(zip);
  for (const [path, bytes] of Object.entries(files)) host.files.set(FOLDER + path, bytes);

  const listed = [...String(Buffer.from(files["imsmanifest.xml"])).matchAll(/<file href="(.+?)"/g)].map(
    ([, path]) => path,
  );
  expect(["imsmanifest.xml", ...listed].sort()).toEqual(Object.keys(files).sort());
  expect(listed.filter((path) => /\.(br|gz|zip)$/.test(path))).toEqual([]);
  return listed;
}

/** One session on a platform that has kept `cmi` from the last. */
export async function launch(page, host, cmi = {}) {
  host.files.set("/scorm12.js", await readFile("node_modules/scorm-again/dist/scorm12.min.js"));
  host.files.set(
    "/player.html",
    `<!doctype html><script src="scorm12.js"></script><script>
      window.API = new Scorm12API({ logLevel: 5 });
      API.loadFromJSON(${JSON.stringify(cmi)}, "cmi");
      window.calls = [];
      for (const name of ["LMSSetValue", "LMSCommit", "LMSFinish"]) {
        const original = API[name].bind(API);
        API[name] = (...values) => {
          const answer = original(...values);
          calls.push({ name, key: values[0], value: values[1], answer });
          return answer;
        };
      }
    </script><iframe src="${FOLDER}scorm.html" width="1000" height="850"></iframe>`,
  );
  await page.goto(`${host.origin}/player.html`);
  const sco = page.frameLocator("iframe");
  return {
    sco,
    lab: new Exercise(sco.frameLocator("iframe")),
    grade: () => page.evaluate(() => [window.API.cmi.core.score.raw, window.API.cmi.core.lesson_status]),
    async finish() {
      await sco.getByRole("button", { name: "Finish", exact: true }).click();
      await sco.getByRole("button", { name: "Finish and record my pass" }).click();
    },
    /** Gives the calls that were made, and what the platform keeps. */
    async close() {
      await page.locator("iframe").evaluate((frame) => (frame.src = "about:blank"));
      await expect.poll(() => page.evaluate(() => window.calls.at(-1)?.name)).toBe("LMSFinish");
      const { calls, cmi } = await page.evaluate(() => ({
        calls: window.calls,
        cmi: window.API.renderCMIToJSONObject().cmi,
      }));
      expect(calls.filter(({ answer }) => answer !== "true")).toEqual([]);
      const { score, lesson_status, exit } = cmi.core;
      return { calls, exit, kept: { suspend_data: cmi.suspend_data, core: { score, lesson_status, entry: "resume" } } };
    },
  };
}
