// An exam in both languages, and the way from its link to its receipt's grade.

import { download, expect, file } from "./teaching.js";

const goal = (label, query) => `### Goal: ${label}\n\`\`\`sql\n${query}\n\`\`\`\n`;

/** Each step's answer, in parts that are run one at a time. A part that ran twice would fail its step. */
export const PARTS = [
  [
    "%python\ndf = spark.read.csv('/data/new.csv', header=True, inferSchema=True)",
    "%python\ndf.write.mode('append').saveAsTable('orders')",
  ],
  ["UPDATE orders SET qty = qty + 10 WHERE id = 1", "INSERT INTO orders VALUES (4, 4)"],
  ["%python\nfirst = df.count()", "%python\ntotal = first + spark.table('orders').count()"],
];

export const lesson = (settings) => `---
format: 1
title: Loading orders
rules: delta-4.4
pass_mark: 60
hint_cost: 25
${settings}
---
### File: /data/new.csv
\`\`\`csv
id,qty
2,2
3,3
\`\`\`
### Setup
\`\`\`sql
CREATE TABLE orders AS SELECT 1 AS id, 1 AS qty;
\`\`\`
${[
  goal("Three rows", "SELECT count(*) = 3 FROM orders"),
  goal("Twenty in all", "SELECT sum(qty) = 20 FROM orders"),
  goal("The total is kept", "SELECT value = '6' FROM lab.variables WHERE name = 'total'"),
]
  .map((text, at) => `## Part ${at + 1}\n${text}### Hint\nThink.\n${solution(PARTS[at])}`)
  .join("")}`;

function solution(parts) {
  const isPython = parts[0].startsWith("%python");
  const code = isPython ? parts.map((part) => part.replace("%python\n", "")).join("\n") : parts.join(";\n");
  return `### Solution\n\`\`\`${isPython ? "python" : "sql"}\n${code}\n\`\`\`\n`;
}

export const score = (lab) => lab.page.getByRole("status", { name: "Score" });

/** Runs code in its own language, whichever the editor was in. */
export async function runPart(lab, part) {
  await lab.button(part.startsWith("%python") ? "Python" : "SQL").click();
  await lab.run(part.replace("%python\n", ""));
}

export async function handIn(lab, name, page = lab.page) {
  const field = lab.page.getByLabel("Your name");
  if (!(await field.isVisible())) await lab.page.getByText("Hand in a receipt").click();
  await field.fill(name);
  return download(page, lab.button("Download the receipt"));
}

/** The receipt's row in the instructor's table. */
export async function graded(desk, markdown, receipt) {
  await desk.open(markdown);
  await desk.button("Receipts").click();
  await desk.page.getByLabel("Choose receipts").setInputFiles(file("a.receipt.json", receipt));
  const row = desk.page.getByRole("row", { name: JSON.parse(receipt).name });
  await expect(row).toContainText("%");
  return row;
}
