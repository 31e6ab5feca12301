// PySpark in the page, beside ourselves at a tenth of the size.

import { medians, report } from "./figures.js";

const chain = (count) => `df = spark.range(100)
for n in range(${count}): df = df.withColumn(f"c{n}", df.id + n)
print("result", df.orderBy("id").first()[-1] + 1)`;

const localRows = (count) => `rows = [(n, f"word {n % 1000}", n / 2) for n in range(${count})]
print("result", spark.createDataFrame(rows, ["id", "word", "half"]).count())`;

export async function measureDataFrames({ browser, link }) {
  const time = (cell, size) => async () => {
    const page = await browser.newPage();
    await page.goto(link.url("site/#/sandbox"));
    await page.getByRole("button", { name: "Python", exact: true }).click();
    const run = async (count) => {
      await page.getByRole("textbox", { name: "Code" }).fill(cell(count));
      const start = performance.now();
      await page.getByRole("button", { name: "Run", exact: true }).click();
      await page.getByRole("log").getByText(`result ${count}`, { exact: true }).waitFor({ timeout: 600_000 });
      return (performance.now() - start) / 1000;
    };
    // This loads Python, which is no part of the measure.
    await run(20);
    const seconds = await run(size);
    await page.context().close();
    return { seconds };
  };

  for (const [what, cell, size] of [
    ["100 to 1,000 withColumn calls", chain, 100],
    ["createDataFrame, 100,000 to a million rows", localRows, 100_000],
  ]) {
    const { small, large } = await medians({ small: time(cell, size), large: time(cell, size * 10) });
    report(what, `${small.seconds.toFixed(2)} to ${large.seconds.toFixed(2)} s`, large.seconds / small.seconds, 12);
  }
}
