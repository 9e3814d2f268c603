// Installs the service worker, and turns Web Push on. Where there is none, an open page shows the notifications.
// Browsers offer all this only on https and on this machine's own address.
import { refresh } from "./live.js";
import { toast } from "./toast.js";

const worker = "signedIn" in document.body.dataset && navigator.serviceWorker?.register("/worker.js");
const permission = () => (worker && window.Notification ? Notification.permission : "unavailable");
const post = async (path, fields) => (await fetch(path, { method: "POST", body: new URLSearchParams(fields) })).json();

function showPermission() {
  for (const part of document.querySelectorAll("[data-permission]")) {
    part.hidden = !part.dataset.permission.split(" ").includes(permission());
  }
}

async function subscribe() {
  const { pushManager } = await navigator.serviceWorker.ready;
  const { fields } = await post("/setup/webpush/key");
  await (await pushManager.getSubscription())?.unsubscribe(); // it may be for another key, as after a restore
  const subscription = await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: fields.key });
  const { endpoint, keys } = subscription.toJSON();
  return post("/setup/webpush", { endpoint, ...keys });
}

async function turnOn() {
  const allowed = (await Notification.requestPermission()) === "granted";
  showPermission();
  if (!allowed) return;
  const failed = { text: "This browser could not set up push, so it rings only while Strix is open in it." };
  toast(await subscribe().catch(() => failed));
  refresh();
}

// The service worker then sends the presses that it has kept, and closes what has been answered.
async function catchUp() {
  if (permission() === "granted") (await navigator.serviceWorker.ready).active.postMessage("catch up");
}

document.addEventListener("ring", async ({ detail: { id, text, pushed } }) => {
  if (pushed || permission() !== "granted") return;
  const icon = document.querySelector("[rel=apple-touch-icon]").href;
  // The tag makes one notification of it, however many tabs are open.
  (await navigator.serviceWorker.ready).showNotification("Strix", { body: text, tag: `ring-${id}`, icon, requireInteraction: true });
});
document.addEventListener("click", (event) => event.target.closest("[data-ask-permission]") && turnOn());
document.addEventListener("drawn", showPermission);
document.addEventListener("drawn", catchUp);
showPermission();
catchUp();
