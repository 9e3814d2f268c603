// Offers the time zones that the browser knows, and points out when this device is in another.

const list = document.querySelector("#zones");
if (list) {
  list.append(...Intl.supportedValuesOf("timeZone").map((zone) => new Option(zone)));
  const here = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const note = document.querySelector("#device-zone");
  note.textContent = `This device is set to ${here}.`;
  note.hidden = here === document.querySelector("[name=zone]").value;
}
