// Downloads the engine and starts workers that run it.
//
// A worker starts from a `data:` URL, so it has no origin: it can reach neither this site's storage nor its files.
// The page fetches what it needs and posts it in.

import { unpack } from "./brotli.js";
import { asModuleUrl, fetchFile, fetchPacked } from "./download.js";
import { afterPress } from "./press.js";

/** @type {RequestInit} */
const BEHIND_THE_PAGE = { priority: "low" };

/** @typedef {{ host: string, bindings: string, wasm: ArrayBuffer }} EngineFiles */

/** @type {Promise<EngineFiles> | undefined} */
let download;

/** @type {(fraction: number) => void} */
let reportProgress = () => {};

/** @param {(fraction: number) => void} listener Told how much of the engine has arrived. */
export function watchDownload(listener) {
  reportProgress = listener;
}

/** @type {(fraction?: number) => void} */
let reportPython = () => {};

/** @param {(fraction?: number) => void} listener Told how much of Python has arrived, and nothing once it has started. */
export function watchPython(listener) {
  reportPython = listener;
}

export function packageIndex() {
  return document.querySelector("meta[name=package-index]")?.getAttribute("content") || undefined;
}

/** @param {string} name */
export async function loadPackage(name) {
  await (await import("./python.js")).downloadPackage(packageIndex() ?? "", name);
}

/** Fetches the engine once, however many workers use it. */
export function downloadEngine() {
  download ??= Promise.all([
    fetchFile("host.js", BEHIND_THE_PAGE).then(asModuleUrl),
    fetchFile("worker.js", BEHIND_THE_PAGE).then(asModuleUrl),
    fetchEngine(),
  ]).then(
    ([host, bindings, wasm]) => ({ host, bindings, wasm }),
    (error) => {
      download = undefined;
      throw error;
    },
  );
  return download;
}

async function fetchEngine() {
  const wasm = await unpack(fetchPacked("worker_bg.wasm", (fraction) => reportProgress(fraction), BEHIND_THE_PAGE));
  if (!wasm) throw new Error("The engine did not arrive whole.");
  return wasm;
}

export async function startWorker() {
  const { host, bindings, wasm } = await downloadEngine();
  const worker = new EngineWorker(host);
  await worker.send({ bindings, wasm });
  return worker;
}

/** A worker that answers its messages in order. After any failure it is ended for good. */
class EngineWorker {
  #worker;
  /** @type {{ resolve: (reply: Uint8Array) => void, reject: (error: Error) => void }[]} */
  #unanswered = [];
  /** @type {((error: Error) => void) | undefined} */
  #giveUpDownload;
  /** @type {Error | undefined} */
  #ended;
  /** @type {((reason: string) => void) | undefined} */
  #onDeath;
  /** @type {number | undefined} How many extra wheels its Python has, once it has Python. */
  #wheels;

  /** @param {string} url */
  constructor(url) {
    this.#worker = new Worker(url, { type: "module" });
    this.#worker.onmessage = ({ data }) => afterPress(() => this.#hear(data));
    this.#worker.onerror = (event) => this.#die(event.message ?? "The browser refused to run the worker.");
    this.#worker.onmessageerror = () => this.#die("Its reply could not be read.");
  }

  /** @param {(reason: string) => void} listener Told if the worker ends unasked, before any request hears of it. */
  watchDeath(listener) {
    this.#onDeath = listener;
  }

  /** @param {unknown} data A reply, or the worker's last words. */
  #hear(data) {
    if (data instanceof Uint8Array) this.#unanswered.shift()?.resolve(data);
    else this.#die(String(data));
  }

  /** @param {string} reason */
  #die(reason) {
    if (this.#ended) return;
    this.terminate(reason);
    this.#onDeath?.(reason);
  }

  /**
   * @param {unknown} message
   * @returns {Promise<Uint8Array>}
   */
  send(message) {
    return new Promise((resolve, reject) => {
      if (this.#ended) throw this.#ended;
      this.#worker.postMessage(message);
      this.#unanswered.push({ resolve, reject });
    });
  }

  countUnanswered() {
    return this.#unanswered.length;
  }

  /** Gives the worker Python, and the packages that the user has agreed to, unless it has them. */
  async loadPython() {
    const { agreedWheels, downloadPython } = await import("./python.js");
    const wheels = [...agreedWheels.values()];
    if (this.#wheels === wheels.length) return;
    let isWanted = true;
    try {
      let files;
      if (this.#wheels === undefined) {
        reportPython(0);
        // Stop does not wait for the download, which goes on for the next worker.
        files = await new Promise((resolve, reject) => {
          if (this.#ended) throw this.#ended;
          this.#giveUpDownload = reject;
          downloadPython((fraction) => isWanted && reportPython(fraction)).then(resolve, reject);
        });
      }
      reportPython(1);
      await this.send({ files, wheels: wheels.slice(this.#wheels) });
      this.#wheels = wheels.length;
    } finally {
      isWanted = false;
      reportPython();
    }
  }

  terminate(reason = "It was told to.") {
    this.#worker.terminate();
    this.#ended ??= new Error(reason);
    this.#giveUpDownload?.(this.#ended);
    for (const { reject } of this.#unanswered.splice(0)) reject(this.#ended);
  }
}
