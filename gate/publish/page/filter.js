const buttons = [...document.querySelectorAll("[data-filter]")];
const isPressed = (button) => button.getAttribute("aria-pressed") === "true";
for (const button of buttons) {
  button.addEventListener("click", () => {
    button.setAttribute("aria-pressed", !isPressed(button));
    const wanted = new Set(buttons.filter(isPressed).map((one) => one.dataset.filter));
    for (const row of document.querySelectorAll("tr[data-status]")) {
      row.hidden = wanted.size > 0 && !wanted.has(row.dataset.status);
    }
    for (const section of document.querySelectorAll("section")) {
      section.hidden = wanted.size > 0 && !section.querySelector("tr[data-status]:not([hidden])");
    }
  });
}
