// The part of the service worker that shows pushes and sends the presses of their buttons.
// A press is stored before it is sent, since Strix's machine may be asleep. Its key makes it act once.

const PRESSES = "presses"; // the name of the cache that holds them
const PATIENCE = 10_000;

async function post(path, fields) {
  const body = new URLSearchParams(fields);
  const response = await fetch(path, { method: "POST", body, signal: AbortSignal.timeout(PATIENCE) });
  if (response.status >= 500) throw new Error("Strix is away");
  return response.json();
}

const say = (body, tag, page) => registration.showNotification("Strix", { body, tag, icon: ICON, data: { page } });

// A nudge has a new tag, so that it sounds, and takes the place of what was shown for its subject.
async function show({ tag, text, subject, page, silent, buttons }) {
  for (const earlier of await registration.getNotifications()) {
    if (subject && earlier.data?.subject === subject && earlier.tag !== tag) earlier.close();
  }
  const actions = buttons.map(([title, action]) => ({ title, action }));
  const options = { body: text, tag, icon: ICON, silent, actions, requireInteraction: true, data: { subject, page } };
  await registration.showNotification("Strix", options);
}

async function press({ tag, body, data }, command) {
  const key = `${tag}-${command}`;
  const kept = { command, key, body, page: data.page, at: Date.now() };
  await (await caches.open(PRESSES)).put(`/presses/${encodeURIComponent(key)}`, Response.json(kept));
  await sendPresses().catch(() =>
    say(`Strix is out of reach. Your answer is kept, and goes out when you next open Strix or it rings here.\n${body}`, key, data.page),
  );
}

async function sendPresses() {
  const cache = await caches.open(PRESSES);
  for (const request of await cache.keys()) {
    const kept = await (await cache.match(request))?.json();
    if (!kept) continue; // another event has sent it meanwhile
    const waited = Math.max(0, Math.floor((Date.now() - kept.at) / 1000));
    const answer = await post("/do", { command: kept.command, key: kept.key, waited, notification: "yes" });
    await cache.delete(request);
    for (const apology of await registration.getNotifications({ tag: kept.key })) apology.close();
    if (answer.problem) await say(`${answer.text}\n${kept.body}`, `refused-${kept.key}`, kept.page);
  }
}

// Browsers allow no push that shows nothing, so what was answered elsewhere is closed only at the next chance.
async function catchUp() {
  await sendPresses();
  const shown = (await registration.getNotifications()).filter((notification) => notification.data?.subject);
  if (!shown.length) return;
  const answer = await post("/now/answered", { subjects: shown.map(({ data }) => data.subject).join(" ") });
  const answered = answer.problem ? [] : answer.text.split(" ");
  for (const notification of shown) if (answered.includes(notification.data.subject)) notification.close();
}

async function openPage(page) {
  const [tab] = await clients.matchAll({ type: "window" });
  return tab ? (await tab.focus()).navigate(page) : clients.openWindow(page);
}

async function receive(alerts) {
  for (const alert of alerts) await show(alert);
  await catchUp().catch(() => {}); // a push arrives also where Strix cannot be reached
}

async function renew({ newSubscription, oldSubscription }) {
  const subscription = newSubscription ?? (await registration.pushManager.subscribe(oldSubscription.options));
  const { endpoint, keys } = subscription.toJSON();
  await post("/setup/webpush", { endpoint, ...keys, renewal: "yes" });
}

addEventListener("push", (event) => event.waitUntil(receive(event.data.json())));
addEventListener("pushsubscriptionchange", (event) => event.waitUntil(renew(event)));
addEventListener("message", (event) => event.waitUntil(catchUp().catch(() => {})));
addEventListener("notificationclick", (event) => {
  const { notification, action } = event;
  notification.close();
  event.waitUntil(action ? press(notification, action) : openPage(notification.data?.page ?? "/"));
});
