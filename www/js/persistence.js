// Whether the browser has promised to keep what the lab saves.

/** Safari, and every browser on an iPad or iPhone, may clear a site that has not been used for seven days. */
export const clearsUnusedSites = () => navigator.vendor.startsWith("Apple");

/** @param {boolean} mayPrompt Firefox puts the request to the user, where other browsers decide in silence. */
export async function requestPersistence(mayPrompt) {
  const wouldInterrupt = !mayPrompt && navigator.userAgent.includes("Firefox/");
  try {
    return (await navigator.storage.persisted()) || (!wouldInterrupt && (await navigator.storage.persist()));
  } catch {
    // There is no such request over plain HTTP, or where storage is denied.
    return false;
  }
}
