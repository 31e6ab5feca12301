// From an empty cache to a first result, on a slow link, beside other engines that run in a page.

import { mkdirSync, writeFileSync } from "node:fs";

import { build } from "esbuild";

import { medians, report } from "./figures.js";

const PEERS = { PGlite: "pglite", "DuckDB-wasm": "duckdb", Pyodide: "pyodide" };
export const PEER_PAGES = "target/bench";
const LESSON = "site/#/lessons/a-table-is-a-folder";
const SLOW = { bytesAMillisecond: 20_000 / 8, roundTrip: 40 };

async function buildPeerPages() {
  mkdirSync(PEER_PAGES, { recursive: true });
  for (const name of Object.values(PEERS)) {
    const options = { bundle: true, minify: true, format: "esm", external: ["/modules/*", "/pyodide/*"] };
    await build({ entryPoints: [`bench/peers/${name}.js`], outdir: PEER_PAGES, ...options });
    writeFileSync(`${PEER_PAGES}/${name}.html`, `<!doctype html><body><script type="module" src="${name}.js"></script>`);
  }
}

/** Runs in the page. It presses Run as soon as there is one, and notes the first frame that shows the text. */
function watchFor({ selector, text }) {
  let hasPressed = false;
  window.seen = new Promise((resolve) => {
    new MutationObserver(() => {
      const run = document.querySelector(".console button.primary");
      if (run && !hasPressed && document.querySelector("[aria-label='Shared script']")) {
        hasPressed = true;
        run.click();
      }
      if (document.querySelector(selector)?.textContent.includes(text)) {
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now() / 1000)));
      }
    }).observe(document, { childList: true, subtree: true, characterData: true });
  });
}

export async function measureStart({ browser, link }) {
  const visit = async (path, selector, text) => {
    const page = await browser.newPage();
    await page.addInitScript(watchFor, { selector, text });
    link.sent = 0;
    await page.goto(link.url(path), { waitUntil: "commit" });
    const seconds = await page.evaluate(() => window.seen);
    const megabytes = link.sent / 1e6;
    await page.context().close();
    return { seconds, megabytes };
  };
  const visits = {
    lab: () => visit(`site/#/sandbox/1/${encodeURIComponent("SELECT 6 * 7 AS answer")}/end`, "[role=log] td", "42"),
    lesson: () => visit(LESSON, "main", "Make your prediction, then press Run"),
    whole: () => visit(LESSON, "[aria-label=Goals]", "exists"),
  };
  for (const [name, page] of Object.entries(PEERS)) visits[name] = () => visit(`peers/${page}.html`, "body", "answer 42");

  await buildPeerPages();
  // This visit has the server compress everything.
  for (const each of Object.values(visits)) await each();
  link.shape = SLOW;
  const { lab, lesson, whole, ...peers } = await medians(visits);
  link.shape = undefined;

  for (const [name, peer] of Object.entries(peers)) {
    report(`${name}: first result`, `${peer.seconds.toFixed(2)} s, ${peer.megabytes.toFixed(2)} MB`);
  }
  const quickest = Math.min(...Object.values(peers).map((peer) => peer.seconds));
  report("First result", `${lab.seconds.toFixed(2)} s`, lab.seconds / quickest, 0.6);
  report("Readable lesson", `${lesson.seconds.toFixed(2)} s`, lesson.seconds / quickest, 0.1);
  report("The same, with its goals and editor", `${whole.seconds.toFixed(2)} s`);
  report("Download before the first result", `${lab.megabytes.toFixed(2)} MB`, lab.megabytes / peers.PGlite.megabytes, 1);
}
