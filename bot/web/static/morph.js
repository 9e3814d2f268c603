// Makes the page match a newer copy of it, and leaves alone what the person is in the middle of.
// An element with data-own belongs to the scripts; one with an id is never reused for another thing.

export function morph(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  if (old.hasAttribute("data-own") || old.isEqualNode(fresh)) return;
  copyAttributes(old, fresh);
  const wanted = [...fresh.childNodes];
  const ids = new Set(wanted.map(idOf));
  for (const child of [...old.children]) if (idOf(child) && !ids.has(idOf(child))) child.remove();
  const named = new Map([...old.children].filter(idOf).map((child) => [idOf(child), child]));
  let here = old.firstChild;
  for (const child of wanted) {
    const match = idOf(child) ? named.get(idOf(child)) : here && !idOf(here) ? here : null;
    if (match?.nodeName !== child.nodeName) {
      old.insertBefore(child, here);
      continue;
    }
    // What lies before a named element goes, rather than the element being moved, which would cost its focus.
    while (here !== match && !idOf(here)) here = removed(here);
    if (here === match) here = here.nextSibling;
    else old.insertBefore(match, here);
    morph(match, child);
  }
  while (here) here = removed(here);
}

// A form's .id can be a field named "id". What the scripts own goes by its class, so it outlives a change around it.
const idOf = (node) =>
  node.getAttribute?.("id") ?? (node.hasAttribute?.("data-own") ? `.${node.getAttribute("class") ?? ""}` : "");

function removed(node) {
  const next = node.nextSibling;
  node.remove();
  return next;
}

function copyAttributes(old, fresh) {
  const theirs = (name) => name !== "open" && name !== "aria-busy";
  for (const name of old.getAttributeNames().filter(theirs)) {
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const name of fresh.getAttributeNames().filter(theirs)) {
    if (old.getAttribute(name) !== fresh.getAttribute(name)) old.setAttribute(name, fresh.getAttribute(name));
  }
}
