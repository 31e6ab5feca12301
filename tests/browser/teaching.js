// The page as an instructor uses it, a lab in a frame, and a site of the instructor's own on another origin.

import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname } from "node:path";

import { Lab, test as base, expect } from "./lab.js";

export { expect };

/** The answers to the graded template, whose steps are worth 1 and 3. */
export const ANSWERS = ["SELECT * FROM orders VERSION AS OF 1", "RESTORE TABLE orders TO VERSION AS OF 1"];

export const template = (name) => readFile(new URL(`../../src/teaching/templates/${name}.md`, import.meta.url), "utf8");

export const file = (name, content) => ({ name, mimeType: "application/octet-stream", buffer: Buffer.from(content) });

/** Presses a button, and gives the bytes that it downloads. */
export async function download(page, button) {
  const [started] = await Promise.all([page.waitForEvent("download"), button.click()]);
  return readFile(await started.path());
}

/** A lab in a page or a frame. */
export class Exercise extends Lab {
  type(code) {
    return this.editor.fill(code);
  }

  async pass(code) {
    await this.run(code);
    await expect(this.guide).toContainText("Step passed");
  }

  async next(step) {
    await this.page.getByRole("link", { name: "Next step" }).click();
    await expect(this.guide).toContainText(`Step ${step} of`);
  }
}

class Desk {
  constructor(page) {
    this.page = page;
    this.editor = page.getByRole("textbox", { name: "Lesson's Markdown" });
    this.tools = page.getByRole("region", { name: "Tools" });
    this.verdict = page.getByRole("status", { name: "Verdict" });
    this.problems = page.getByRole("list", { name: "Problems" });
  }

  button(name) {
    return this.page.getByRole("button", { name, exact: true });
  }

  async open(markdown) {
    await this.page.goto("#/teach");
    await this.page.getByLabel("Open a lesson's file").setInputFiles(file("lesson.md", markdown));
    await expect(this.editor).toBeVisible();
  }

  async write(markdown) {
    await this.editor.click();
    await this.page.keyboard.press("ControlOrMeta+a");
    await this.page.keyboard.insertText(markdown);
  }

  async copy(tool, field) {
    await this.button(tool).click();
    return this.page.getByRole("textbox", { name: field, exact: true }).inputValue();
  }

  link() {
    return this.copy("Share", "Link that carries the lesson");
  }

  async markdown() {
    await this.button("Share").click();
    return String(await download(this.page, this.button("Download the lesson")));
  }
}

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };

export const test = base.extend({
  desk: ({ lab }, use) => use(new Desk(lab.page)),

  /** It serves what is put in `files`, uncompressed, and knows few types. Other sites may read only Markdown and `/index/`. */
  // eslint-disable-next-line no-empty-pattern
  host: async ({}, use) => {
    const files = new Map([["/favicon.ico", ""]]);
    const server = createServer((request, response) => {
      const { pathname } = new URL(request.url, "http://localhost");
      response.setHeader("Content-Type", TYPES[extname(pathname)] ?? "application/octet-stream");
      if (/^\/index\/|\.md$/.test(pathname)) response.setHeader("Access-Control-Allow-Origin", "*");
      response.writeHead(files.has(pathname) ? 200 : 404).end(files.get(pathname));
    });
    await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
    const { port } = server.address();
    // Under `otherSite` the lab's frame is a third party, and a test's browser denies it storage.
    await use({ files, origin: `http://127.0.0.1:${port}`, otherSite: `http://localhost:${port}` });
    server.closeAllConnections();
    server.close();
  },
});

/** As in a third-party frame, where merely touching storage throws. */
export function denyStorage(context) {
  return context.addInitScript(() => {
    for (const name of ["localStorage", "sessionStorage", "indexedDB"]) {
      Object.defineProperty(window, name, {
        get() {
          throw new DOMException("Access is denied for this document.", "SecurityError");
        },
      });
    }
  });
}

/** A host that records each message, and answers `getState` only when a test says so. */
export const spliceHost = (frames) => `<!doctype html><script>
  const messages = [];
  addEventListener("message", ({ data }) => messages.push(data));
  const last = (subject) => messages.findLast((it) => it.subject === subject);
  const response = (state) => ({ subject: "SPLICE.getState.response", message_id: last("SPLICE.getState").message_id, state });
  const answer = (state) => frames[0].postMessage(response(state), "*");
</script>${frames}`;
