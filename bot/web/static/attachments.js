// The files that will go with the next message. The form's "attached" field holds their key, so a draft has them too.
import { element, quietButton } from "./elements.js";
import { dropFiles, filesOf, keepFiles } from "./files.js";
import { newKey } from "./sending.js";

const picker = document.querySelector(".composer [type=file]");
const form = picker?.form;
let attached = [];

export const namesAttachedTo = (other) => (other === form ? attached.map((file) => file.name) : []);

function draw() {
  const row = (file) => {
    const remove = () => change(attached.filter((other) => other !== file));
    return element("li", {}, element("span", { className: "words" }, file.name), quietButton("Remove", file.name, remove));
  };
  form.querySelector(".attached").replaceChildren(...attached.map(row));
}

function change(files) {
  const field = form.elements.attached;
  dropFiles(field.value);
  attached = files;
  field.value = files.length ? newKey() : "";
  if (files.length) keepFiles(field.value, files);
  field.dispatchEvent(new Event("input", { bubbles: true }));
  draw();
}

// A file that Strix would refuse is left out now, so that it cannot hold up the words.
function add(files) {
  const { megabytes, most } = picker.dataset;
  const taken = [...attached];
  const refusals = [];
  for (const file of files) {
    const size = taken.reduce((sum, other) => sum + other.size, file.size);
    if (size > megabytes * 2 ** 20) refusals.push(`${file.name} is too large: files can have ${megabytes} MB together.`);
    else if (taken.length >= most) refusals.push(`${file.name} is not attached: a message can have ${most} files.`);
    else taken.push(file);
  }
  change(taken);
  form.querySelector(".problem").textContent = refusals.join("\n");
}

function addFrom(event, { files }) {
  if (!files.length) return;
  event.preventDefault();
  add(files);
}

async function restore() {
  const field = form.elements.attached;
  attached = await filesOf(field.value);
  if (field.value && !attached.length) {
    change([]);
    form.querySelector(".problem").textContent = "This browser could not keep your files. Attach them again.";
  }
  draw();
}

if (picker) {
  picker.addEventListener("change", () => {
    add(picker.files);
    picker.value = "";
  });
  form.addEventListener("paste", (event) => addFrom(event, event.clipboardData));
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => addFrom(event, event.dataTransfer));
  form.addEventListener("restored", restore);
  form.addEventListener("reset", () => {
    attached = [];
    draw();
  });
}
