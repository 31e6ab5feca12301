// Streams in the page, beside ourselves at a tenth of the size.

import { medians, report } from "./figures.js";

const setUp = (count) => `SET spark.sql.files.maxRecordsPerFile = 1; CREATE TABLE raw AS SELECT * FROM range(${count})`;

export async function measureStreams({ browser, link }) {
  const time = (before, statement, expected) => async () => {
    const page = await browser.newPage();
    await page.goto(link.url("site/#/sandbox"));
    const run = async (code, shown) => {
      await page.getByRole("textbox", { name: "Code" }).fill(code);
      const start = performance.now();
      await page.getByRole("button", { name: "Run", exact: true }).click();
      await page.getByRole("log").getByText(shown).waitFor({ timeout: 600_000 });
      return (performance.now() - start) / 1000;
    };
    await run(`${before};\nSELECT concat('all', ' set')`, /^all set$/);
    const seconds = await run(statement, expected);
    await page.context().close();
    return { seconds };
  };
  const batches = (count) => time(setUp(count), "%stream start s from=raw to=t maxFilesPerTrigger=1", `in ${count} batches`);
  const idle = (length) => time(`${setUp(1)};\n%stream start s from=raw to=t trigger="1 second"\nSELECT 1`, `%advance ${length}`, "It is now");

  for (const [what, measures, target] of [
    ["100 to 1,000 batches", { small: batches(100), large: batches(1000) }, 12],
    ["An idle stream, for a second and for 52 weeks", { small: idle("1 second"), large: idle("52 weeks") }, 2],
  ]) {
    const { small, large } = await medians(measures);
    report(what, `${small.seconds.toFixed(2)} to ${large.seconds.toFixed(2)} s`, large.seconds / small.seconds, target);
  }
}
