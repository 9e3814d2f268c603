// The line at the foot of the screen that says what a button did, and offers to take it back.
import { element } from "./elements.js";
import { refresh } from "./live.js";
import { newKey, send } from "./sending.js";

const box = document.querySelector("#toast");
let timer;

export function toast({ text, undo, label }) {
  clearTimeout(timer);
  box.replaceChildren(...(text ? [text] : []));
  if (undo) {
    const request = { action: "/do", fields: [["command", undo], ["key", newKey()]], at: Date.now() };
    box.append(element("button", { onclick: () => send(request).then(toast).then(refresh) }, label || "Undo"));
  }
  const fade = () => (box.matches(":hover, :focus-within") ? (timer = setTimeout(fade, 2000)) : toast({}));
  if (text) timer = setTimeout(fade, undo ? 15_000 : 4000 + 50 * text.length);
}

box.addEventListener("click", () => toast({})); // it may cover a button

export const toastOnNextPage = (answer) => sessionStorage.setItem("toast", JSON.stringify(answer));

toast(JSON.parse(sessionStorage.getItem("toast")) ?? {});
sessionStorage.removeItem("toast");
