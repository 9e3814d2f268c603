// Counts down each [data-until] by the server's clock, and shrinks its ring.

let skew = 0;
const setClock = () => (skew = document.body.dataset.now - Date.now() / 1000);
const two = (number) => String(number).padStart(2, "0");

function tick() {
  for (const timer of document.querySelectorAll("[data-until]")) {
    const { since, until } = timer.dataset;
    const left = Math.max(0, Math.ceil(until - skew - Date.now() / 1000));
    const [hours, minutes] = [Math.floor(left / 3600), Math.floor(left / 60) % 60];
    timer.querySelector(".left").textContent = `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(left % 60)}`;
    timer.querySelector(".ring")?.setAttribute("stroke-dasharray", `${(100 * left) / (until - since)} 100`);
  }
}

setClock();
tick();
setInterval(tick, 500);
document.addEventListener("drawn", () => {
  setClock();
  tick();
});
