// Listens to the server's events, draws the page again when something changed, and says when Strix is away.
import { morph } from "./morph.js";

const SILENCE = 40_000; // the server sends something every 15 s
const main = document.querySelector("main");
const banner = document.querySelector("#connection");
const isStandIn = document.body.classList.contains("offline");
let source, timer, after, drawing, stale;
let listensWhileHidden = false;

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const announce = (name, detail) => document.dispatchEvent(new CustomEvent(name, { detail }));

export function setAway(away) {
  const text = away && !isStandIn ? "Strix is restarting or out of reach. What you type is kept." : "";
  if (banner.textContent !== text) banner.textContent = text;
}

export function show(html) {
  const page = new DOMParser().parseFromString(html, "text/html");
  const focused = main.contains(document.activeElement) && document.activeElement;
  page.querySelector("noscript")?.remove();
  announce("drawing");
  morph(main, page.querySelector("main"));
  Object.assign(document.body.dataset, page.body.dataset);
  if (focused && !focused.isConnected) main.focus({ preventScroll: true });
  announce("drawn");
}

// However often it is called, one request is under way, and the last one begins after the last call.
export function refresh() {
  stale = true;
  return (drawing ??= (async () => {
    await null;
    while (stale && !document.hidden && main.hasAttribute("data-live")) {
      stale = false;
      try {
        const response = await fetch(location.href, { signal: AbortSignal.timeout(SILENCE) });
        const html = await response.text();
        if (response.status === 401) location.reload();
        else if (response.ok && main.hasAttribute("data-live")) show(html); // a form may have ended that meanwhile
      } catch {
        break; // the stream notices too, and asks again when it is back
      }
    }
    drawing = null;
  })());
}

function connect() {
  source?.close();
  clearTimeout(timer);
  // A browser allows six connections to a server, so the tabs in the background share one.
  if (document.hidden && !listensWhileHidden) return;
  source = new EventSource(after === undefined ? "/events" : `/events?after=${after}`);
  source.onmessage = (event) => hear(JSON.parse(event.data));
  source.onerror = () => {
    source.close();
    clearTimeout(timer);
    timer = setTimeout(recover, 700);
  };
  timer = setTimeout(recover, SILENCE);
}

export async function isReachable() {
  const response = await fetch("/now/ping", { signal: AbortSignal.timeout(5000) }).catch(() => null);
  if (response?.status === 401) location.reload();
  else setAway(!response?.ok);
  return Boolean(response?.ok);
}

// An EventSource does not say why it failed, so ask.
async function recover() {
  await isReachable();
  connect();
}

function hear(news) {
  clearTimeout(timer);
  timer = setTimeout(recover, SILENCE);
  setAway(false);
  if (location.pathname === "/offline") return location.replace("/");
  if (isStandIn || news.signedOut || news.app !== document.documentElement.dataset.app) return location.reload();
  after = news.after ?? after;
  for (const ring of news.rings ?? []) announce("ring", ring);
  if (news.changed) announce("changed");
  refresh(); // also on a beat: the time has moved on
}

// The one page for when Strix is away stands in for Chat too, and what is written there is a message.
if (isStandIn && location.pathname === "/chat") {
  const form = main.querySelector("form");
  form.setAttribute("action", "/chat");
  Object.assign(form.elements.text, { placeholder: "Message Strix", ariaLabel: "Message" });
}

main.querySelector("noscript")?.remove();
if (!document.body.classList.contains("alone") || isStandIn) {
  connect();
  document.addEventListener("visibilitychange", connect);
  addEventListener("online", connect);
  addEventListener("pageshow", (event) => event.persisted && connect());
  addEventListener("pagehide", () => source?.close());
  navigator.locks?.request("listening", () => {
    listensWhileHidden = true;
    if (document.hidden) connect();
    return new Promise(() => {}); // held until this tab closes
  });
}
