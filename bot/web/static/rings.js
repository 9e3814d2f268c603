// A bar at the top of any screen for what has just rung. It stays until that is answered, or the bar is closed.
import { element, quietButton } from "./elements.js";

const bar = document.querySelector("#ring");
let rings = [];

function draw(waiting) {
  rings = waiting;
  if (!rings.length) return bar.replaceChildren();
  const { about } = rings.at(-1);
  const more = rings.length > 1 && element("small", {}, `and ${rings.length - 1} more`);
  const link = element("a", { href: "/" }, element("span", { className: "said" }, `Now: ${about}`), more);
  bar.replaceChildren(link, quietButton("Close", about, () => draw([])));
}

async function dropAnswered() {
  for (const ring of rings) {
    const answer = await fetch(`/chat/waits?id=${ring.id}`).then((response) => response.json()).catch(() => ({}));
    if (answer.waits === false) draw(rings.filter((other) => other !== ring));
  }
}

document.addEventListener("ring", ({ detail }) => {
  const isInSight = location.pathname === "/" && scrollY < 80; // Now puts it first
  if (!isInSight) draw([...rings, detail]);
});
document.addEventListener("changed", dropAnswered);
