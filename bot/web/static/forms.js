// Sends forms so that they act once, however often they are sent, and keeps what was typed until it has arrived.
import { pause, refresh, setAway, show } from "./live.js";

const toastBox = document.querySelector("#toast");
const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
const stored = (name) => JSON.parse(localStorage.getItem(name));
const draftName = (form) => `draft:${form.getAttribute("id")}`;
const texts = (entries) => [...entries].filter(([, value]) => typeof value === "string");
const anchor = ([textContent, href]) => Object.assign(document.createElement("a"), { textContent, href, target: "_blank" });
let toastTimer;

export function toast({ text, undo, label }) {
  clearTimeout(toastTimer);
  toastBox.replaceChildren(...(text ? [text] : []));
  if (undo) {
    const button = Object.assign(document.createElement("button"), { textContent: label || "Undo" });
    const request = { action: "/do", fields: [["command", undo], ["key", newKey()]], at: Date.now() };
    button.onclick = () => send(request).then(toast).then(refresh);
    toastBox.append(button);
  }
  const fade = () => (toastBox.matches(":hover, :focus-within") ? (toastTimer = setTimeout(fade, 2000)) : toast({}));
  if (text) toastTimer = setTimeout(fade, undo ? 15_000 : 4000 + 50 * text.length);
}

// Tries until Strix answers. The key is the same each time, so a request that did arrive is not done again.
async function send({ action, fields, at }) {
  for (;; await pause(1000)) {
    const body = new FormData();
    for (const [name, value] of fields) body.append(name, value);
    body.set("waited", Math.max(0, Math.floor((Date.now() - at) / 1000)));
    try {
      const response = await fetch(action, { method: "POST", body });
      if (response.status <= 500) {
        const type = response.headers.get("Content-Type") ?? "";
        const text = await response.text();
        setAway(false);
        if (type.includes("json")) return JSON.parse(text);
        if (response.ok) return { html: text };
        return { problem: true, text: response.status === 403 ? text : "That did not work. Strix's log has the cause." };
      }
    } catch {
      // as for a proxy's 502: Strix is away
    }
    setAway(true);
  }
}

async function submit(form, submitter) {
  if (form.hasAttribute("aria-busy")) return;
  const problem = form.querySelector(".problem");
  const entries = [...new FormData(form, submitter)].filter(([, value]) => value.name !== "");
  const key = keepDraft(form) ?? newKey();
  const request = { action: form.getAttribute("action"), fields: [...entries, ["key", key]], at: Date.now() };
  if ("queue" in form.dataset && texts(entries).length === entries.length) {
    localStorage.setItem(`unsent:${key}`, JSON.stringify({ ...request, draft: draftName(form) }));
  }
  form.setAttribute("aria-busy", "true");
  for (const said of form.querySelectorAll(".problem, .verdict")) said.replaceChildren();
  const answer = await send(request);
  localStorage.removeItem(`unsent:${key}`);
  form.removeAttribute("aria-busy");
  if (answer.html) {
    show(answer.html);
    document.querySelector("[data-focus]")?.focus();
  } else if (answer.problem) {
    fill(form, Object.entries(answer.fields ?? {}));
    keepDraft(form);
    if (problem?.isConnected) {
      problem.textContent = answer.text;
      problem.scrollIntoView({ block: "nearest" });
    } else toast(answer);
  } else succeed(form, new Map(entries), answer);
}

function succeed(form, sent, answer) {
  localStorage.removeItem(draftName(form));
  if (answer.go) {
    sessionStorage.setItem("toast", JSON.stringify(answer));
    return location.assign(answer.go);
  }
  clear(form, sent.get("text"));
  form.closest("details.adder, details.react")?.removeAttribute("open");
  const verdict = form.querySelector(".verdict"); // for an answer that takes longer to read than a toast stays
  if (verdict && !answer.label) verdict.replaceChildren(answer.text, ...Object.entries(answer.links).map(anchor));
  else toast(answer);
  form.dispatchEvent(new Event("sent", { bubbles: true }));
  refresh();
}

// What was typed into a composer while its last words were on their way stays.
function clear(form, sentText) {
  const typed = "queue" in form.dataset ? form.elements.text.value : "";
  form.reset();
  if (!typed || typed === sentText) return;
  form.elements.text.value = typed.startsWith(sentText) ? typed.slice(sentText.length).trimStart() : typed;
  keepDraft(form);
}

function fill(form, fields) {
  for (const [name, value] of fields) {
    const field = form.elements.namedItem(name);
    if (field?.type === "checkbox") field.checked = true;
    else if (field) field.value = value;
  }
}

// Only forms with data-draft, and none of those holds a secret. Returns the draft's key.
function keepDraft(form) {
  if (!form || !("draft" in form.dataset)) return;
  const key = stored(draftName(form))?.key ?? newKey();
  try {
    localStorage.setItem(draftName(form), JSON.stringify({ key, fields: texts(new FormData(form)) }));
  } catch {
    // too long to keep, which must not stop it from being sent
  }
  return key;
}

// Strix no longer knows the words that it forgot, so all drafts go. What was sent and has not arrived stays.
function dropDraftsAfterForget() {
  const last = document.body.dataset.forgotten;
  if (!last || last === (localStorage.getItem("forgotten") ?? "0")) return;
  for (const name of Object.keys(localStorage)) if (name.startsWith("draft:")) localStorage.removeItem(name);
  localStorage.setItem("forgotten", last);
}

// What an earlier page could not send before it was closed.
async function sendLeftovers() {
  const names = Object.keys(localStorage).filter((name) => name.startsWith("unsent:"));
  for (const [name, request] of names.map((name) => [name, stored(name)]).sort((a, b) => a[1].at - b[1].at)) {
    const answer = await send(request);
    const sentText = new Map(request.fields).get("text");
    localStorage.removeItem(name);
    toast(answer);
    if (answer.problem || new Map(stored(request.draft)?.fields).get("text") !== sentText) continue;
    localStorage.removeItem(request.draft);
    const form = document.getElementById(request.draft.slice("draft:".length));
    if (form) clear(form, sentText);
  }
}

document.addEventListener("submit", (event) => {
  if (event.target.getAttribute("method") !== "post" || "native" in event.target.dataset) return;
  event.preventDefault();
  submit(event.target, event.submitter);
});
document.addEventListener("input", (event) => keepDraft(event.target.form));
document.addEventListener("click", (event) => {
  // The second half of a double tap may land on the next row's button, which has moved up meanwhile.
  if (event.detail > 1 && event.target.closest("button")) {
    event.preventDefault();
    event.stopPropagation();
  }
  if (event.target.closest("[data-print]")) print();
  if (event.target.closest("[data-discard]")) localStorage.removeItem(draftName(event.target.closest("form")));
}, true);

document.addEventListener("drawn", dropDraftsAfterForget);

dropDraftsAfterForget();
for (const form of document.querySelectorAll("form[data-draft]")) {
  const draft = stored(draftName(form));
  if (draft) {
    for (const box of form.querySelectorAll("[type=checkbox]")) box.checked = false; // a draft names only those that are on
    fill(form, draft.fields);
    form.closest("details")?.setAttribute("open", "");
  }
}
toast(JSON.parse(sessionStorage.getItem("toast")) ?? {});
sessionStorage.removeItem("toast");
if ("signedIn" in document.body.dataset) sendLeftovers();
