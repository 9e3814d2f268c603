// The box at the foot of Now and Chat: what Strix understands so far, chosen files, and staying at the newest message.

const form = document.querySelector(".composer");
const box = form?.elements.text;
const hint = form?.querySelector(".understood");

function previewTimes() {
  let timer;
  async function preview() {
    const text = box.value;
    const body = new URLSearchParams({ text });
    const answer = await fetch(box.dataset.preview, { method: "POST", body }).then((r) => r.json(), () => ({}));
    if (box.value === text) hint.textContent = answer.text ?? "";
  }
  box.addEventListener("input", () => {
    form.querySelector(".problem").replaceChildren();
    clearTimeout(timer);
    timer = setTimeout(preview, 200);
  });
  form.addEventListener("submit", () => hint.replaceChildren());
  if (box.value) preview();
}

function chat() {
  const picker = form.elements.files;
  const toEnd = () => scrollTo(0, document.documentElement.scrollHeight);
  const nameFiles = () => (hint.textContent = [...picker.files].map((file) => file.name).join(", "));
  const attach = (event, files) => {
    if (!files.length) return;
    event.preventDefault();
    picker.files = files;
    nameFiles();
  };
  let atEnd = true;
  picker.addEventListener("change", nameFiles);
  box.addEventListener("paste", (event) => attach(event, event.clipboardData.files));
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => attach(event, event.dataTransfer.files));
  box.addEventListener("keydown", (event) => {
    // A phone's keyboard has no Shift+Enter, so there Enter makes a new line.
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || matchMedia("(pointer: coarse)").matches) return;
    event.preventDefault();
    form.requestSubmit();
  });
  form.addEventListener("sent", () => {
    nameFiles();
    toEnd();
  });
  document.addEventListener("drawing", () => (atEnd = scrollY + innerHeight > document.documentElement.scrollHeight - 120));
  document.addEventListener("drawn", () => atEnd && toEnd());
  document.addEventListener("load", () => atEnd && toEnd(), true); // a picture has made the page longer
  toEnd();
}

if (box?.dataset.preview) previewTimes();
else if (box) chat();
