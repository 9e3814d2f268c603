// One request to Strix. Each has a key, so one that is sent again because its answer was lost acts once.
import { pause, setAway } from "./live.js";

export const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

const REFUSALS = { 413: "That is too large to send.", 500: "That did not work. Strix's log has the cause." };

// Returns Strix's answer, or nothing if Strix is away.
export async function attempt({ action, fields, at }, signal) {
  const body = new FormData();
  for (const [name, value] of fields) body.append(name, value);
  body.set("waited", Math.max(0, Math.floor((Date.now() - at) / 1000)));
  try {
    const response = await fetch(action, { method: "POST", body, signal });
    const text = await response.text();
    setAway(response.status > 500); // as a proxy answers for a server that is down
    if (response.status > 500) return null;
    if (response.headers.get("Content-Type")?.includes("json")) return JSON.parse(text);
    if (response.ok) return { html: text };
    return { problem: true, text: response.status === 403 ? text : (REFUSALS[response.status] ?? REFUSALS[500]) };
  } catch {
    setAway(true);
    return null;
  }
}

// Tries until Strix answers.
export async function send(request) {
  for (;; await pause(1000)) {
    const answer = await attempt(request);
    if (answer) return answer;
  }
}
