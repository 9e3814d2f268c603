// What becomes of the text that this browser keeps, once it is signed out or has to move to another address.

// Over plain http, browsers ignore the server's Clear-Site-Data.
if (document.body.classList.contains("signed-out")) {
  localStorage.clear();
  sessionStorage.clear();
  indexedDB.deleteDatabase("strix");
}

// Storage belongs to an address, so drafts cannot come along.
const drafts = document.querySelector("[data-drafts]");
for (const [name, kept] of drafts ? Object.entries(localStorage) : []) {
  const textContent = name.startsWith("draft:") && new Map(JSON.parse(kept).fields).get("text");
  if (!textContent) continue;
  drafts.append(Object.assign(document.createElement("pre"), { textContent }));
  drafts.hidden = false;
}
