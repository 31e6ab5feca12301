// The machine's own WebKit. Playwright needs its own build of that, so Selenium drives this one over WebDriver.

import { writeFile } from "node:fs/promises";

import { Builder, By } from "selenium-webdriver";
import { DriverService } from "selenium-webdriver/remote/index.js";
import { findFreePort } from "selenium-webdriver/net/portprober.js";

import { test as base, expect } from "./teaching.js";

export { expect };

export const GUIDE = "[aria-label=Lesson]";
export const LATEST = "[role=log] article";

class WebKit {
  constructor(driver, site) {
    Object.assign(this, { driver, site });
  }

  open(route) {
    return this.driver.get(`${this.site}#/${route}`);
  }

  text(selector) {
    return this.driver.executeScript((it) => document.querySelector(it)?.innerText ?? "", selector);
  }

  shows(selector, text) {
    return expect.poll(() => this.text(selector), { timeout: 90_000 }).toMatch(text);
  }

  /** It tries again if the page has drawn the control anew. */
  click(label) {
    const control = By.xpath(`//*[self::a or self::button][starts-with(normalize-space(), "${label}")]`);
    return expect(() => this.driver.findElement(control).click()).toPass({ timeout: 45_000 });
  }

  /** Types in place of the editor's text, key by key, and presses Run. */
  async run(code) {
    const editor = await this.driver.wait(() =>
      this.driver.executeScript(() => document.querySelector(".editor")?.shadowRoot?.querySelector("[role=textbox]")),
    );
    await editor.click();
    await this.driver.executeScript(() => document.execCommand("selectAll"));
    await this.driver.actions().sendKeys(code).perform();
    await this.click("Run");
  }

  async solve() {
    // What the goals first find can move the buttons.
    await this.shows("[aria-label=Goals][aria-busy=false]", /./);
    for (const label of ["Solution", "Put it in the editor", "Run"]) await this.click(label);
    await this.shows(GUIDE, "Step passed");
  }

  async reload() {
    await this.driver.wait(() => this.driver.executeScript(() => dispatchEvent(new Event("beforeunload", { cancelable: true }))));
    await this.driver.navigate().refresh();
  }
}

export const test = base.extend({
  webkit: async ({ baseURL }, use, info) => {
    const port = await findFreePort();
    const service = new DriverService(process.env.DELTALAB_WEBKIT_DRIVER, { port, args: [`--port=${port}`], loopback: true });
    try {
      const builder = new Builder().usingServer(await service.start()).withCapabilities({ browserName: "MiniBrowser" });
      const driver = await builder.build();
      try {
        // An iPad on its side.
        await driver.manage().window().setRect({ width: 1180, height: 820 });
        const webkit = new WebKit(driver, baseURL);
        await use(webkit);
        await writeFile(info.outputPath("webkit.png"), await driver.takeScreenshot(), "base64");
      } finally {
        await driver.quit();
      }
    } finally {
      await service.kill();
    }
  },
});
