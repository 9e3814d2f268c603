// Makes the few elements that the server does not draw. Words go in as text, never as HTML.

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

// `about` tells a screen reader which of several such buttons this is.
export function quietButton(label, about, onclick) {
  const button = element("button", { type: "button", className: "quiet", onclick }, label);
  button.setAttribute("aria-label", `${label}: ${about}`);
  return button;
}
