// Keeps what is typed into a form with data-draft, none of which holds a secret.
// Each tab has drafts of its own, in its session. A copy outlives the tab, and the next one to show that form takes it over.
import { element } from "./elements.js";
import { dropFiles } from "./files.js";
import { pause } from "./live.js";
import { newKey } from "./sending.js";

const ROLL_CALL = 300; // milliseconds in which the open tabs answer
const tab = sessionStorage.getItem("tab") ?? newKey();
const tabs = new BroadcastChannel("tabs");
const openTabs = new Set();

const nameOf = (form) => `draft:${form.getAttribute("id")}`;
const copyOf = (form) => `${nameOf(form)}\n${tab}`;
const draftOf = (form) => JSON.parse(sessionStorage.getItem(nameOf(form)));
const isTyped = (field) => field.name && field.matches("textarea, select, input:not([type=hidden], [type=file])");

function shown(field) {
  if (field.type !== "checkbox") return field.value;
  return field.checked ? "on" : "";
}

// What the server put in the field.
function saved(field) {
  if (field.type === "checkbox") return field.defaultChecked ? "on" : "";
  if (field.options) return (field.querySelector("[selected]") ?? field.options[0])?.value;
  return field.defaultValue;
}

export function fill(form, fields) {
  for (const [name, value] of fields) {
    const field = form.elements.namedItem(name);
    if (field?.type === "checkbox") field.checked = Boolean(value);
    else if (field) field.value = value;
  }
}

// A draft has only the fields that were changed, so it hides nothing newer in the others. Returns its key.
export function keepDraft(form) {
  if (!form || !("draft" in form.dataset)) return undefined;
  const changed = [...form.elements].filter((field) => isTyped(field) && shown(field) !== saved(field));
  if (!changed.length) return dropDraft(form);
  const earlier = draftOf(form);
  const draft = {
    key: earlier?.key ?? newKey(),
    at: Date.now(),
    fields: changed.map((field) => [field.name, shown(field)]),
    // What it began from stays as it was, so a conflict is still one after a reload.
    began: { ...Object.fromEntries(changed.map((field) => [field.name, saved(field)])), ...earlier?.began },
    version: earlier?.version ?? form.elements.version?.value,
  };
  try {
    sessionStorage.setItem(nameOf(form), JSON.stringify(draft));
    localStorage.setItem(copyOf(form), JSON.stringify(draft));
  } catch {
    // It is too long to keep, which must not stop it from being sent.
  }
  return draft.key;
}

export function dropDraft(form) {
  sessionStorage.removeItem(nameOf(form));
  localStorage.removeItem(copyOf(form));
}

function restore(form, draft) {
  fill(form, draft.fields);
  if (draft.version) fill(form, [["version", draft.version]]);
  form.closest("details")?.setAttribute("open", "");
  if (form.querySelector("[data-discard]")) sayItIsADraft(form, draft);
  form.dispatchEvent(new Event("restored"));
}

function sayItIsADraft(form, { at, began = {} }) {
  const when = at ? ` from ${new Date(at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })}` : "";
  const notice = element("div", { className: "notice draft" }, `This is your unsaved draft${when}.`);
  const newer = [...form.elements].filter((field) => field.name in began && saved(field) !== began[field.name]);
  if (newer.length) notice.append(" What is saved has changed since, and saving replaces it. It now says:");
  notice.append(...newer.map((field) => element("pre", { tabIndex: 0 }, saved(field) || "Nothing")));
  form.prepend(notice);
}

async function takeOverFromClosedTab(form) {
  const copies = () => Object.keys(localStorage).filter((name) => name.split("\n")[0] === nameOf(form));
  if (!copies().length) return;
  tabs.postMessage(null);
  await pause(ROLL_CALL);
  const left = copies().filter((name) => !openTabs.has(name.split("\n")[1]));
  const [newest] = left.map((name) => ({ name, ...JSON.parse(localStorage.getItem(name)) })).sort((a, b) => b.at - a.at);
  if (!newest || draftOf(form)) return;
  sessionStorage.setItem(nameOf(form), localStorage.getItem(newest.name));
  localStorage.removeItem(newest.name);
  restore(form, newest);
  keepDraft(form);
}

// Strix no longer knows the words that it forgot, so all drafts go. What was sent and has not arrived stays.
function dropDraftsAfterForget() {
  const last = document.body.dataset.forgotten;
  for (const storage of last ? [localStorage, sessionStorage] : []) {
    if (Number(last) <= Number(storage.getItem("forgotten"))) continue; // the offline page has an old value
    for (const name of Object.keys(storage).filter((name) => name.startsWith("draft:"))) {
      dropFiles(new Map(JSON.parse(storage.getItem(name)).fields).get("attached"));
      storage.removeItem(name);
    }
    storage.setItem("forgotten", last);
  }
}

export function restoreDrafts() {
  dropDraftsAfterForget();
  for (const form of document.querySelectorAll("form[data-draft]")) {
    const draft = draftOf(form);
    if (draft) restore(form, draft);
    else takeOverFromClosedTab(form);
  }
}

sessionStorage.setItem("tab", tab);
tabs.onmessage = ({ data }) => (data ? openTabs.add(data) : tabs.postMessage(tab));
document.addEventListener("input", (event) => keepDraft(event.target.form));
document.addEventListener("click", (event) => event.target.closest("[data-discard]") && dropDraft(event.target.closest("form")));
document.addEventListener("drawn", dropDraftsAfterForget);
