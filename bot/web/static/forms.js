// Sends forms so that they act once, however often they are sent, and shows their answers.
import { dropDraft, fill, keepDraft } from "./drafts.js";
import { element } from "./elements.js";
import { refresh, show } from "./live.js";
import { enqueue, enqueueTap } from "./queue.js";
import { attempt, newKey, send } from "./sending.js";
import { toast, toastOnNextPage } from "./toast.js";

const WHILE_CHECKING = [
  [700, "Checking…"],
  [8000, "Still checking. A server that is slow, or does not answer, can take some minutes. You can leave this page."],
];

const anchor = ([label, href]) => element("a", { href, target: "_blank" }, label);

async function submit(form, submitter) {
  if (form.hasAttribute("aria-busy")) return;
  const entries = [...new FormData(form, submitter)].filter(([, value]) => value.name !== "");
  const key = keepDraft(form) ?? newKey();
  const verdict = form.querySelector(".verdict");
  const timers = verdict ? WHILE_CHECKING.map(([ms, text]) => setTimeout(() => verdict.replaceChildren(text), ms)) : [];
  form.setAttribute("aria-busy", "true");
  for (const said of form.querySelectorAll(".problem, .verdict")) said.replaceChildren();
  const request = { action: form.getAttribute("action"), fields: [...entries, ["key", key]], at: Date.now() };
  const answer = await (request.action === "/do" ? attempt(request) : send(request));
  timers.forEach(clearTimeout);
  verdict?.replaceChildren();
  form.removeAttribute("aria-busy");
  if (!answer) enqueueTap(request, submitter.getAttribute("aria-label") ?? submitter.textContent.trim());
  else if (answer.html) {
    show(answer.html);
    document.querySelector("[data-focus]")?.focus();
  } else if (answer.problem) refuse(form, answer);
  else succeed(form, answer);
}

function refuse(form, answer) {
  const problem = form.querySelector(".problem");
  fill(form, Object.entries(answer.fields ?? {}));
  if (!problem?.isConnected) return toast(answer);
  problem.textContent = answer.text;
  problem.scrollIntoView({ block: "nearest" });
}

function succeed(form, answer) {
  dropDraft(form);
  if (answer.go) {
    toastOnNextPage(answer);
    return location.assign(answer.go);
  }
  form.reset();
  form.closest("details.adder, details.react, details.asking")?.removeAttribute("open");
  const verdict = form.querySelector(".verdict"); // for an answer that takes longer to read than a toast stays
  if (verdict && !answer.label) verdict.replaceChildren(answer.text, ...Object.entries(answer.links).map(anchor));
  else toast(answer);
  refresh();
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.getAttribute("method") !== "post" || "native" in form.dataset) return;
  event.preventDefault();
  if ("queue" in form.dataset) enqueue(form);
  else submit(form, event.submitter);
});
document.addEventListener("click", (event) => {
  // The second half of a double tap may land on the next row's button, which has moved up meanwhile.
  if (event.detail > 1 && event.target.closest("button")) {
    event.preventDefault();
    event.stopPropagation();
  }
  if (event.target.closest("[data-print]")) print();
  if (event.target.closest("[data-fold]")) event.target.closest("details").open = false;
}, true);
