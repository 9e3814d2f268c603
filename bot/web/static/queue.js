// What was sent from a form with data-queue, or tapped while Strix was away, and has not arrived: shown,
// kept across reloads, and sent in order. Every open tab works on the one queue.
// That is safe, since an item's key makes it act once.
import { namesAttachedTo } from "./attachments.js";
import { dropDraft, fill, keepDraft } from "./drafts.js";
import { element, quietButton } from "./elements.js";
import { dropFiles, filesOf } from "./files.js";
import { isReachable, pause, refresh } from "./live.js";
import { attempt, newKey } from "./sending.js";
import { toast } from "./toast.js";

const PATIENCE = 30_000; // for the answer to words alone; files may take any time
const LOST_FILES = { problem: true, text: "This browser could not keep the files." };
let isSending = false;

const read = (name) => localStorage.getItem(name) && { ...JSON.parse(localStorage.getItem(name)), name };
const items = () => Object.keys(localStorage).filter((name) => name.startsWith("unsent:")).map(read).sort((a, b) => a.at - b.at);
const valueOf = (item, name) => new Map(item.fields).get(name) ?? "";
const formOf = (item) => document.getElementById(item.form);
const isEmpty = (form) => !form.elements.text.value && !form.elements.attached?.value;

function keep(item) {
  localStorage.setItem(item.name, JSON.stringify(item));
  draw();
}

function remove(item) {
  localStorage.removeItem(item.name);
  dropFiles(valueOf(item, "attached"));
  draw();
}

export function enqueue(form) {
  const [key, files] = [newKey(), namesAttachedTo(form)];
  if (!form.elements.text.value.trim() && !files.length) return;
  const fields = [...[...new FormData(form)].filter(([name]) => name !== "files"), ["key", key]];
  const where = { name: `unsent:${key}`, form: form.getAttribute("id"), action: form.getAttribute("action") };
  try {
    keep({ ...where, fields, files, at: Date.now() });
  } catch {
    form.querySelector(".problem").textContent = "That is too long to send. Attach it as a file in Chat.";
    return;
  }
  form.reset();
  form.querySelector(".problem").replaceChildren();
  dropDraft(form);
  sendAll();
}

// The same tap again is someone who saw nothing happen, and must not log a second dose.
export function enqueueTap(request, label) {
  const isQueued = items().some((item) => valueOf(item, "command") === valueOf(request, "command"));
  if (!isQueued) keep({ ...request, name: `unsent:${valueOf(request, "key")}`, label, tried: true });
  toast({ text: `Kept until Strix is back, with the time of your tap: ${label}` });
  sendAll();
}

export async function sendAll() {
  draw();
  if (isSending || !("signedIn" in document.body.dataset)) return;
  isSending = true;
  const first = () => items().find((item) => !item.refusal);
  try {
    while (first()) {
      // Nothing leaves until Strix is known to be there, so what is withdrawn meanwhile has surely not arrived.
      const isDone = (await isReachable()) && (!first() || (await deliver(first())));
      if (!isDone) await pause(1000);
    }
  } finally {
    isSending = false;
  }
}

// Returns whether Strix answered.
async function deliver(item) {
  keep({ ...item, tried: true });
  const files = await filesOf(valueOf(item, "attached"));
  const request = { ...item, fields: [...item.fields, ...files.map((file) => ["files", file])] };
  const isWhole = files.length === (item.files ?? []).length;
  const answer = isWhole ? await attempt(request, files.length ? null : AbortSignal.timeout(PATIENCE)) : LOST_FILES;
  if (!answer) return false;
  if (!answer.problem || item.label) {
    remove(item);
    if (answer.text) toast(answer);
    formOf(item)?.dispatchEvent(new Event("sent", { bubbles: true }));
    refresh();
  } else if (read(item.name)) refuse({ ...item, refusal: answer.text });
  return true;
}

// It goes back into its box if that is free. Otherwise it stays in sight, and holds up nothing behind it.
function refuse(item) {
  if (formOf(item) && isEmpty(formOf(item)) && !document.hidden) putBack(item);
  else keep(item);
}

function putBack(item) {
  const form = formOf(item);
  const again = item.files?.length ? ` No longer attached: ${item.files.join(", ")}.` : "";
  fill(form, [["text", [valueOf(item, "text"), form.elements.text.value].filter(Boolean).join(" ")]]);
  keepDraft(form);
  form.querySelector(".problem").textContent = item.refusal + again;
  remove(item);
}

function withdraw({ name }) {
  const item = read(name);
  if (item) remove(item);
  if (!item) toast({ text: "Too late: it has just arrived." });
  else if (item.tried && !item.refusal) toast({ text: "It will not be sent again, but it may have arrived already." });
  else toast({ text: "Withdrawn." });
}

function row(item) {
  const words = [item.label, valueOf(item, "text"), ...(item.files ?? [])].filter(Boolean).join(" · ");
  const state = item.refusal ? `Not sent. ${item.refusal}` : "Waiting to be sent";
  const lines = [element("span", { className: "said" }, words), element("span", { className: "note" }, state)];
  return element(
    "li",
    { id: item.name, className: item.refusal ? "refused" : "" },
    element("span", { className: "words" }, ...lines),
    item.refusal && formOf(item) && quietButton("Edit", words, () => putBack(item)),
    quietButton("Withdraw", words, () => withdraw(item)),
  );
}

function draw() {
  const form = document.querySelector("form[data-queue]");
  if (!form) return;
  if (!form.querySelector(".queue")) form.prepend(element("ol", { className: "queue", ariaLabel: "Not sent yet" }));
  form.querySelector(".queue").replaceChildren(...items().map(row));
}

addEventListener("storage", ({ key }) => {
  if (!key?.startsWith("unsent:")) return;
  draw();
  setTimeout(sendAll, 5000); // in case the tab that queued it is closed first
});
