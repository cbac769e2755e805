// Paper cannot be unfolded, so every fold is open while the page is printed.
let opened = [];

addEventListener("beforeprint", () => {
  const folds = "main > section:not([hidden]) details:not([open])";
  opened.push(...document.querySelectorAll(folds));
  for (const fold of opened) fold.open = true;
});
addEventListener("afterprint", () => {
  for (const fold of opened) fold.open = false;
  opened = [];
});
