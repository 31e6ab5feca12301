// Keeps one build of the site for use offline.
//
// A build's code is in a folder named by its content, so what is kept from there is always right. The page and the
// lessons can change, so the network is asked for them first.

/** The build fills this in. @type {{ folder: string, files: string[], lessons: string[] }} */
// @ts-expect-error Only the bundler defines it.
const BUILD = THIS_BUILD; // eslint-disable-line no-undef

/** @type {any} The DOM's types, which the other scripts use, have no service worker. */
const worker = self;
const SITE = worker.registration.scope;
// One origin may have several copies of the site.
const CACHE_PREFIX = `deltalab ${SITE} `;
const CACHE = CACHE_PREFIX + BUILD.folder;

async function keepBuild() {
  const page = await fetch(SITE + "index.html", { cache: "no-cache" });
  const html = await page.text();
  if (!html.includes(BUILD.folder)) throw new Error("The site is in the middle of an update.");
  const cache = await caches.open(CACHE);
  await cache.addAll(BUILD.files);
  // An instructor may have replaced these.
  await Promise.allSettled(BUILD.lessons.map((lesson) => cache.add(new Request(lesson, { cache: "no-cache" }))));
  // Made anew, since a response that was redirected cannot answer a visit.
  await cache.put(SITE, new Response(html, { headers: { "Content-Type": "text/html; charset=utf-8" } }));
  await worker.skipWaiting();
}

async function dropOtherBuilds() {
  const others = (await caches.keys()).filter((name) => name.startsWith(CACHE_PREFIX) && name !== CACHE);
  await Promise.all(others.map((name) => caches.delete(name)));
  await worker.clients.claim();
}

/** @param {Request | string} request */
const kept = (request) => caches.match(request, { cacheName: CACHE, ignoreVary: true });

/** @param {any} event */
async function fetchAndKeep(event) {
  const response = await fetch(event.request);
  if (response.status === 200) {
    const copy = response.clone();
    // A full store only costs the offline copy.
    event.waitUntil(caches.open(CACHE).then((cache) => cache.put(event.request, copy).catch(() => {})));
  }
  return response;
}

/** @param {any} event */
function answer(event) {
  const { request } = event;
  const url = request.url.replace(/[?#].*/s, "");
  if (request.method !== "GET" || !url.startsWith(SITE)) return;
  const path = url.slice(SITE.length);
  const orKept = (/** @type {Request | string} */ key) => async () => (await kept(key)) ?? Response.error();
  if (path === "" || path === "index.html") {
    // A newer page is not kept here: it would name code that this cache lacks.
    event.respondWith(fetch(request).catch(orKept(SITE)));
  } else if (path.startsWith(`${BUILD.folder}/`)) {
    event.respondWith(kept(request).then((response) => response ?? fetchAndKeep(event)));
  } else if (path.startsWith("lessons/")) {
    event.respondWith(fetchAndKeep(event).catch(orKept(request)));
  }
}

worker.addEventListener("install", (/** @type {any} */ event) => event.waitUntil(keepBuild()));
worker.addEventListener("activate", (/** @type {any} */ event) => event.waitUntil(dropOtherBuilds()));
worker.addEventListener("fetch", answer);
