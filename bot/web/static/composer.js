// The box at the foot of Now and Chat: what Strix understands so far, and staying at the newest message.

const form = document.querySelector(".composer");
const box = form?.elements.text;

function previewTimes() {
  const hint = form.querySelector(".understood");
  let timer;
  async function preview() {
    const text = box.value;
    const body = new URLSearchParams({ text });
    const answer = await fetch(box.dataset.preview, { method: "POST", body }).then((r) => r.json()).catch(() => ({}));
    if (box.value === text) hint.textContent = answer.text ?? "";
  }
  box.addEventListener("input", () => {
    form.querySelector(".problem").replaceChildren();
    clearTimeout(timer);
    timer = setTimeout(preview, 200);
  });
  form.addEventListener("reset", () => hint.replaceChildren());
  form.addEventListener("restored", preview);
}

function chat() {
  const toEnd = () => scrollTo(0, document.documentElement.scrollHeight);
  const isAtEnd = () => scrollY + innerHeight > document.documentElement.scrollHeight - 120;
  let atEnd = !location.hash; // a link from an earlier page names the message to go on from
  box.addEventListener("keydown", (event) => {
    // A phone's keyboard has no Shift+Enter, so there Enter makes a new line.
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || matchMedia("(pointer: coarse)").matches) return;
    event.preventDefault();
    form.requestSubmit();
  });
  form.addEventListener("sent", toEnd);
  for (const name of ["drawing", "growing"]) document.addEventListener(name, () => (atEnd = isAtEnd()));
  for (const name of ["drawn", "grown"]) document.addEventListener(name, () => atEnd && toEnd());
  document.addEventListener("load", () => atEnd && toEnd(), true); // a picture has made the page longer
  if (atEnd) toEnd();
}

// The page ends above the box, however tall a draft or the queue makes it.
function makeRoom() {
  document.dispatchEvent(new Event("growing"));
  document.documentElement.style.setProperty("--composer", `${form.offsetHeight}px`);
  document.dispatchEvent(new Event("grown"));
}

if (box?.dataset.preview) previewTimes();
else if (box) chat();
if (form) new ResizeObserver(makeRoom).observe(form);
