// Fetches from other sites: a lesson at a URL, or a package that the user has agreed to load.
//
// The page's security policy allows no such request, and its workers inherit that. So the request is made from
// `fetch.html`, an empty frame with a policy of its own.

/** @typedef {(url: string | URL, options?: RequestInit) => Promise<Response>} RemoteFetch */

/**
 * Lends `use` a way to fetch, which says what went wrong, and does not tell the other site who asks.
 * @template T
 * @param {(fetch: RemoteFetch) => Promise<T>} use
 */
export async function withRemoteFetch(use) {
  const frame = Object.assign(document.createElement("iframe"), { src: "fetch.html", hidden: true });
  try {
    await new Promise((resolve) => {
      frame.onload = resolve;
      document.body.append(frame);
    });
    return await use(async (url, options) => {
      const anonymous = /** @type {const} */ ({ credentials: "omit", referrerPolicy: "no-referrer", ...options });
      const response = await frame.contentWindow?.fetch(url, anonymous).catch(() => undefined);
      if (!response) {
        throw new Error("its site did not answer, or does not let other sites read it (Access-Control-Allow-Origin).");
      }
      if (!response.ok) throw new Error(`the server answered ${response.status}.`);
      return response;
    });
  } finally {
    frame.remove();
  }
}

/**
 * @param {string} url
 * @param {number} most It stops reading once it has more bytes than this.
 */
export function fetchRemote(url, most) {
  return withRemoteFetch(async (fetch) => readUpTo(await fetch(url, { cache: "no-cache" }), most));
}

/**
 * @param {Response} response
 * @param {number} most
 */
async function readUpTo(response, most) {
  const bytes = new Uint8Array(most + 1);
  const reader = response.body?.getReader();
  let length = 0;
  while (reader && length <= most) {
    const { value } = await reader.read();
    if (!value) break;
    const kept = value.subarray(0, bytes.length - length);
    bytes.set(kept, length);
    length += kept.length;
  }
  return bytes.subarray(0, length);
}
