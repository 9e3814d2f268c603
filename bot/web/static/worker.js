// The service worker. It keeps the app's own files and a page for when Strix is away, and nothing of the person's.
// VERSION and KEPT come from the script that imports this one, and PRESSES from pushes.js.

addEventListener("install", (event) => {
  event.waitUntil(caches.open(VERSION).then((cache) => cache.addAll(KEPT)).then(() => skipWaiting()));
});

// Pushes and pages are held until activation ends, and Firefox can stall it for a minute. So it waits for nothing.
addEventListener("activate", async () => {
  clients.claim();
  for (const name of await caches.keys()) if (![VERSION, PRESSES].includes(name)) caches.delete(name);
});

addEventListener("fetch", (event) => {
  const { request } = event;
  const path = new URL(request.url).pathname;
  const standIn = () => caches.match("/offline", { cacheName: VERSION });
  if (request.mode === "navigate" && !["enter", "files", "temporal"].includes(path.split("/")[1])) {
    event.respondWith(fetch(request).then((response) => (response.status > 501 ? standIn() : response), standIn));
  } else if (path.startsWith("/static/")) {
    event.respondWith(caches.match(path).then((kept) => kept ?? fetch(request)));
  }
});
