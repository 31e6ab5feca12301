// The licences of all that the site or the command line ships, as one text.

import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";

const LICENCE_FILE = /^(licen[cs]e|copying|copyright|notice|unlicense)/i;

const PREFACE = `Delta Lab is under the Apache License 2.0. It ships the packages below, each under its own licence.`;

const ON_PYTHON = `Pyodide is unmodified, and its source is at https://github.com/pyodide/pyodide. It includes CPython, under the Python
Software Foundation License, at https://docs.python.org/3/license.html. Each Python wheel carries its own licence.`;

function crates(features, platform) {
  const flags = `--locked --no-default-features --features ${features} --filter-platform ${platform}`;
  const json = execFileSync("cargo", ["metadata", "--format-version", "1", ...flags.split(" ")], { maxBuffer: 1e8 });
  const { packages, resolve } = JSON.parse(json);
  const nodes = new Map(resolve.nodes.map((node) => [node.id, node]));
  // A set visits what is added to it on the way.
  const shipped = new Set([resolve.root]);
  for (const id of shipped) {
    for (const { pkg, dep_kinds } of nodes.get(id).deps) if (dep_kinds.some(({ kind }) => kind === null)) shipped.add(pkg);
  }
  return packages.filter(({ id }) => shipped.has(id)).map((it) => ({ ...it, folder: dirname(it.manifest_path) }));
}

function npmPackages() {
  const { packages } = JSON.parse(readFileSync("package-lock.json", "utf8"));
  const shipped = Object.entries(packages).filter(([folder, { dev, optional }]) => folder && !dev && !optional);
  return shipped.map(([folder, it]) => ({ ...it, name: folder.replace(/.*node_modules\//, ""), folder }));
}

export const siteLicences = () =>
  licences([PREFACE, ON_PYTHON], [...crates("ui,worker", "wasm32-unknown-unknown"), ...npmPackages()]);

export const commandLineLicences = (platform) => licences([PREFACE], crates("cli", platform));

function licences(opening, all) {
  // Many packages have the same text, which is given once.
  const usersOfText = new Map();
  for (const { name, folder } of all) {
    const files = readdirSync(folder, { withFileTypes: true }).filter((it) => it.isFile() && LICENCE_FILE.test(it.name));
    for (const file of files) {
      const text = readFileSync(join(folder, file.name), "utf8").replaceAll("\r", "").trim();
      usersOfText.set(text, [...(usersOfText.get(text) ?? []), name]);
    }
  }
  const list = all.map(({ name, version, license }) => `${name} ${version}: ${license ?? "see below"}`).join("\n");
  const texts = [...usersOfText].map(([text, users]) => `${"=".repeat(80)}\n${users.join(", ")}\n\n${text}`);
  // The mark tells a browser that this is UTF-8, where the host does not.
  return `\ufeff${[...opening, list, ...texts].join("\n\n")}\n`;
}
