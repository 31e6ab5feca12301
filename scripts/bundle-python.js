// Puts Python in the app's `python` folder: Pyodide from npm, the wheels that tools.sh fetched, and `www/python`.

import { build } from "esbuild";
import { execFileSync } from "node:child_process";
import { copyFile, mkdir, readFile, readdir, stat, writeFile } from "node:fs/promises";
import { join, sep } from "node:path";
import { version } from "pyodide";

const PYODIDE = ["pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json"];
const PYODIDES_OWN_INDEX = `https://cdn.jsdelivr.net/pyodide/v${version}/full/`;
const INDEX_SETTING = /name="package-index" content(="[^"]*")?/;

export async function bundlePython(site, app) {
  const folder = join(app, "python");
  await mkdir(folder, { recursive: true });
  await build({ entryPoints: ["www/js/python-host.js"], outdir: folder, format: "esm", minify: true });
  for (const name of PYODIDE) await copyFile(join("node_modules/pyodide", name), join(folder, name));
  // Some learning platforms refuse a package with a `.zip` inside it.
  await copyFile("node_modules/pyodide/python_stdlib.zip", join(folder, "python_stdlib.bin"));

  const wheels = process.env.DELTALAB_WHEELS;
  if (!wheels) throw new Error("Build the site through `make`, which fetches Python's wheels.");
  for (const name of await readdir(wheels)) await copyFile(join(wheels, name), join(folder, name));

  const packages = {};
  for (const name of (await readdir("www/python", { recursive: true })).sort()) {
    if (name.endsWith(".py")) packages[name.replaceAll(sep, "/")] = await readFile(join("www/python", name), "utf8");
  }
  await writeFile(join(folder, "packages.json"), JSON.stringify(packages));

  await writeFile(join(folder, "names.json"), execFileSync("python3", ["-B", "scripts/python_names.py"]));

  // The page fetches what this lists, and draws its progress bar from the sizes.
  const sizes = {};
  for (const name of await readdir(folder)) {
    if (!["sizes.json", "names.json"].includes(name)) sizes[name] = (await stat(join(folder, name))).size;
  }
  await writeFile(join(folder, "sizes.json"), JSON.stringify(sizes));
  await nameIndex(join(site, "index.html"), process.env.DELTALAB_PACKAGE_INDEX ?? PYODIDES_OWN_INDEX);
}

/** Tells the page where pandas and pyarrow are. An empty name switches them off. */
async function nameIndex(page, index) {
  const html = await readFile(page, "utf8");
  await writeFile(page, html.replace(INDEX_SETTING, () => `name="package-index" content="${encodeURI(index)}"`));
}
