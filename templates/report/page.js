// Shows a shape's <title> at once, and on a touch too, which browsers do not.
const tip = document.getElementById("tip");
for (const title of document.querySelectorAll(".chart title")) {
  title.parentNode.dataset.tip = title.textContent;
  title.parentNode.setAttribute("aria-label", title.textContent);
  title.remove();
}
function show({ target, clientX, clientY }) {
  tip.hidden = !target.dataset?.tip;
  if (tip.hidden) return;
  tip.textContent = target.dataset.tip;
  tip.style.left = "0";
  const room = document.documentElement.clientWidth - tip.offsetWidth - 4;
  const above = clientY - tip.offsetHeight - 12;
  tip.style.left = `${Math.max(4, Math.min(clientX + 12, room))}px`;
  tip.style.top = `${above < 0 ? clientY + 20 : above}px`;
}
addEventListener("pointermove", show);
addEventListener("pointerdown", show);
addEventListener("scroll", () => (tip.hidden = true));

// On paper, nothing can be unfolded.
let folded = [];
addEventListener("beforeprint", () => {
  folded = [...document.querySelectorAll("details:not([open])")];
  for (const details of folded) details.open = true;
});
addEventListener("afterprint", () => {
  for (const details of folded) details.open = false;
});
