// Offers the time zones that the browser knows, and this device's own in one tap.

const here = Intl.DateTimeFormat().resolvedOptions().timeZone;

function offerDeviceZone() {
  for (const field of document.querySelectorAll("[name=device_zone]")) field.value = here;
  for (const form of document.querySelectorAll("[data-zone]")) {
    form.querySelector(".name").textContent = here.replaceAll("_", " ");
    // The browser's own name for Strix's zone, since one zone can have several.
    form.hidden = here === new Intl.DateTimeFormat("en", { timeZone: form.dataset.zone }).resolvedOptions().timeZone;
  }
}

document.querySelector("#zones")?.append(...Intl.supportedValuesOf("timeZone").map((zone) => new Option(zone)));
document.addEventListener("drawn", offerDeviceZone);
offerDeviceZone();
