// The main flow in the machine's own Firefox. Playwright needs its own build of Firefox, so Puppeteer drives this one.

import { expect, test } from "@playwright/test";
import puppeteer from "puppeteer-core";

const GUIDE = "[aria-label=Lesson]";

for (const id of ["vacuum", "small-files-in-python"]) {
  test(`the lesson ${id} is played to its end, and survives a reload`, async ({ baseURL }) => {
    const browser = await puppeteer.launch({ browser: "firefox", executablePath: process.env.DELTALAB_FIREFOX });
    const page = await browser.newPage();
    try {
      page.setDefaultTimeout(90_000);
      const errors = [];
      page.on("pageerror", (error) => errors.push(error.message));
      const find = (selector, text) => page.locator(`${selector}::-p-text(${text})`);
      await page.setViewport({ width: 1440, height: 900 });
      await page.goto(`${baseURL}#/lessons/${id}`);
      await find(`${GUIDE} `, "Step 1 of").wait();

      const steps = (await page.$$("[aria-label=Steps] a")).length;
      for (let step = 1; step <= steps; step++) {
        await find(`${GUIDE} `, `Step ${step} of ${steps}`).wait();
        // What the goals first find can move the buttons, and Puppeteer would click where one had been.
        await page.waitForSelector("[aria-label=Goals][aria-busy=false]");
        await find("button", "Solution").click();
        await find("button", "Put it in the editor").click();
        await page.locator(".console button.primary").click();
        await find(`${GUIDE} `, "Step passed").wait();
        if (step < steps) await find("a", "Next step").click();
      }

      await page.waitForFunction(() => dispatchEvent(new Event("beforeunload", { cancelable: true })));
      await page.reload();
      await find(`${GUIDE} `, "Your lab is as you left it").wait();
      await find("a", "Finish the lesson").click();
      await find("h1", "At work").wait();
      expect(errors).toEqual([]);
    } catch (cause) {
      // Playwright keeps no picture of a page that it does not drive.
      throw new Error(`The page said:\n${await page.$eval("body", (body) => body.innerText)}`, { cause });
    } finally {
      await browser.close();
    }
  });
}
