// Installs the service worker, and shows a notification for each reminder while the app is open.
// Browsers offer both only on https and on this machine's own address.
import { toast } from "./forms.js";

const worker = "signedIn" in document.body.dataset && navigator.serviceWorker?.register("/worker.js");
const permission = () => (worker && window.Notification ? Notification.permission : "unavailable");

function showPermission() {
  for (const part of document.querySelectorAll("[data-permission]")) part.hidden = part.dataset.permission !== permission();
}

document.addEventListener("ring", async ({ detail: { id, text } }) => {
  if (!["/", "/chat"].includes(location.pathname)) toast({ text });
  if (permission() !== "granted") return;
  const icon = document.querySelector("[rel=apple-touch-icon]").href;
  // The tag makes one notification of it, however many tabs are open.
  (await navigator.serviceWorker.ready).showNotification("Strix", { body: text, tag: `ring-${id}`, icon, requireInteraction: true });
});
document.addEventListener("click", (event) => {
  if (event.target.closest("[data-ask-permission]")) Notification.requestPermission().then(showPermission);
});
document.addEventListener("drawn", showPermission);
showPermission();
