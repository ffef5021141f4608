// Tells the benchmark where on the screen the visible elements with an id are.
let reported = "";
setInterval(() => {
  const left = screenX + (outerWidth - innerWidth) / 2;
  const top = screenY + outerHeight - innerHeight;
  const places = [...document.querySelectorAll("[id]")]
    .filter((element) => element.checkVisibility())
    .map((element) => {
      const { x, y, width, height } = element.getBoundingClientRect();
      return [element.id, [left + x + width / 2, top + y + height / 2].map(Math.round)];
    });
  const body = JSON.stringify(Object.fromEntries(places));
  if (body !== reported) fetch("/report", { method: "POST", body });
  reported = body;
}, 250);
