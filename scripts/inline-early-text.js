// Puts `early-text.js` inside the page, and lets the page's security policy run that one inline script.

import { createHash } from "node:crypto";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";

import { build } from "esbuild";

const SCRIPT = /(?<=<script id="early-text">).*?(?=<\/script>)/s;
const ALLOWED_SCRIPTS = /script-src( 'sha256-[^']*')?/;

export async function inlineEarlyText(site, options) {
  const { outputFiles } = await build({ ...options, entryPoints: ["www/js/early-text.js"], write: false });
  const code = outputFiles[0].text.trim();
  if (/<!--|<\/script/i.test(code)) throw new Error("early-text.js has text that HTML would read as markup.");
  const page = join(site, "index.html");
  const html = await readFile(page, "utf8");
  const hash = createHash("sha256").update(code).digest("base64");
  await writeFile(page, html.replace(ALLOWED_SCRIPTS, `script-src 'sha256-${hash}'`).replace(SCRIPT, () => code));
}
