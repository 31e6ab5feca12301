// Loading pandas and pyarrow from a package index. The indexes here are local, and their wheels are stand-ins.

import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";

import { strToU8, zipSync } from "fflate";

import { expect, test } from "./teaching.js";

const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));
const PYODIDES_LOCK = readJson("node_modules/pyodide/pyodide-lock.json");
const PYODIDES_INDEX = `https://cdn.jsdelivr.net/pyodide/v${readJson("package.json").dependencies.pyodide}/full/`;

/** Each imports what the real one does. */
const SOURCES = {
  pandas: "import numpy, dateutil, pytz",
  dateutil: "import six",
  pyarrow: "import numpy, unix_timezones\nOSFile = memory_map = object",
  // The real one fills the folder if it is absent, and then asks for JavaScript that the lab does not give it.
  unix_timezones: "import os\nassert os.path.exists('/usr/share/zoneinfo/Europe/Paris')",
};

/** Pyodide's own list of packages, with stand-ins for pyarrow and all that it needs. */
function index() {
  const [lock, files, needed] = [structuredClone(PYODIDES_LOCK), new Map(), new Set(["pyarrow"])];
  for (const name of needed) {
    const entry = lock.packages[name];
    const [module] = entry.imports;
    const wheel = Buffer.from(zipSync({ [`${module}/__init__.py`]: strToU8(SOURCES[module] ?? "") }));
    entry.sha256 = createHash("sha256").update(wheel).digest("hex");
    files.set(entry.file_name, wheel);
    entry.depends.forEach((dependency) => needed.add(dependency));
  }
  return files.set("pyodide-lock.json", JSON.stringify(lock));
}

/** As an operator does, in `index.html`. */
function nameIndex(page, url) {
  return page.locator("meta[name=package-index]").evaluate((meta, content) => meta.setAttribute("content", content), url);
}

test.beforeEach(async ({ lab }) => {
  await lab.open("sandbox");
  await lab.button("Python").click();
});

test("a default build loads from Pyodide's own distribution, once the user agrees", async ({ page, lab }) => {
  const [files, requests] = [index(), []];
  await page.route(`${PYODIDES_INDEX}*`, (route) => {
    requests.push(route.request());
    const body = files.get(route.request().url().slice(PYODIDES_INDEX.length));
    return route.fulfill({ body, headers: { "Access-Control-Allow-Origin": "*" } });
  });
  for (const [name, downloads] of [["pandas", 6], ["pyarrow", 3]]) {
    await lab.run(`import os, ${name}\nos.listdir('/')`);
    await expect(lab.latest).toContainText(`It can be downloaded from ${PYODIDES_INDEX}, if you agree.`);
    expect(requests).toEqual([]);
    await lab.button(`Load ${name}`).click();
    await expect(lab.latest).toContainText(`${name} is ready`);
    expect(requests.splice(0).map((request) => request.headers().referer || "none")).toEqual(Array(downloads).fill("none"));
    await lab.run();
    await expect(lab.latest.getByRole("group", { name: "Output" })).toHaveText("[]");
  }
});

test("the page and its workers may still reach no other origin", async ({ page, lab, host }) => {
  lab.expectedErrors.push(/Content Security Policy/);
  host.files.set("/index/open", "");
  for (const where of [page, page.workers()[0]]) {
    const reach = (url) => fetch(url).then(() => "reached", (error) => error.name);
    expect(await where.evaluate(reach, `${host.origin}/index/open`)).toBe("TypeError");
  }
  expect(await page.locator("meta[http-equiv]").getAttribute("content")).toContain("connect-src 'self';");
});

test("an operator can switch the index off, or name another", async ({ page, lab, host }) => {
  await nameIndex(page, "");
  await lab.run("import pandas\npandas.__name__");
  await expect(lab.latest).toContainText("names no package index");
  await expect(lab.button("Load pandas")).toHaveCount(0);

  lab.expectedErrors.push(/404|integrity|digest/);
  await nameIndex(page, `${host.origin}/index`);
  await lab.run();
  const files = index();
  const wheel = PYODIDES_LOCK.packages.six.file_name;
  const publish = (changes) => new Map([...files, ...changes]).forEach((body, name) => host.files.set(`/index/${name}`, body));
  for (const [changes, answer] of [
    [undefined, "pyodide-lock.json was not fetched: the server answered 404."],
    [[["pyodide-lock.json", "<html>"]], "is not a list of Pyodide's packages"],
    [[["pyodide-lock.json", '{"info": {"abi_version": "2024_0"}, "packages": {}}']], "are for Pyodide's ABI 2024_0"],
    [[[wheel, "altered"]], "does not match its checksum"],
    [[], "pandas is ready"],
  ]) {
    if (changes) publish(changes);
    await lab.button("Load pandas").click();
    await expect(lab.latest).toContainText(answer);
  }
  await lab.run();
  await expect(lab.latest.getByRole("group", { name: "Output" })).toHaveText("'pandas'");
});
