// The service worker. It keeps the app's own files and a page for when Strix is away, and nothing of the person's.
// VERSION and KEPT come from the script that imports this one, and PRESSES from pushes.js.

addEventListener("install", (event) => {
  event.waitUntil(caches.open(VERSION).then((cache) => cache.addAll(KEPT)).then(() => skipWaiting()));
});

addEventListener("activate", (event) => {
  const dropOld = (names) => Promise.all(names.filter((name) => ![VERSION, PRESSES].includes(name)).map((name) => caches.delete(name)));
  event.waitUntil(caches.keys().then(dropOld).then(() => clients.claim()));
});

addEventListener("fetch", (event) => {
  const { request } = event;
  const path = new URL(request.url).pathname;
  const standIn = () => caches.match("/offline");
  if (request.mode === "navigate" && !["enter", "files", "temporal"].includes(path.split("/")[1])) {
    event.respondWith(fetch(request).then((response) => (response.status > 501 ? standIn() : response), standIn));
  } else if (path.startsWith("/static/")) {
    event.respondWith(caches.match(path).then((kept) => kept ?? fetch(request)));
  }
});
