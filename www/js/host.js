// The worker. Its first message brings the engine, and each later one is a request for it.
// A message that is not bytes brings Python, or more packages for it.
// It answers with bytes, or with text if it has failed.

/** @typedef {(request: Uint8Array) => Uint8Array<ArrayBuffer>} Handler */
/** @type {{ handle: Handler, handleWithoutPython: Handler, warmUp: () => boolean } | undefined} */
let engine;

/** @param {{ bindings: string, wasm: ArrayBuffer }} files */
async function load({ bindings, wasm }) {
  const module = await import(bindings);
  await module.default({ module_or_path: wasm });
  engine = module;
  return new Uint8Array();
}

/** @type {typeof import("./python-host.js") | undefined} */
let python;

/** @param {{ files?: import("./python.js").PythonFiles, wheels: ArrayBuffer[] }} message */
async function loadPython({ files, wheels }) {
  if (files) {
    python = await import(files.modules["python-host.js"]);
    await python?.start(files);
  }
  python?.install(wheels);
  return new Uint8Array();
}

/** After this many milliseconds with no request, the page has what it wanted. */
const IDLE = 100;

/** @type {ReturnType<typeof setTimeout> | undefined} */
let nextWarmUp;

function warmUp() {
  if (engine?.warmUp()) nextWarmUp = setTimeout(warmUp);
}

self.onmessage = async ({ data }) => {
  clearTimeout(nextWarmUp);
  try {
    const handle = "runPythonCell" in self ? engine?.handle : engine?.handleWithoutPython;
    const reply = handle && data instanceof Uint8Array ? handle(data) : await (engine ? loadPython : load)(data);
    self.postMessage(reply, { transfer: [reply.buffer] });
    nextWarmUp = setTimeout(warmUp, IDLE);
  } catch (error) {
    self.postMessage(error instanceof Error ? error.message : String(error));
  }
};
