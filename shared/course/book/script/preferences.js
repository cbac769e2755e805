// The theme and the layout of a diff: the reader's last choice, or else what suits the screen.
// This runs before the page is drawn, so that it is never seen in the wrong colours.
const darkSystem = matchMedia("(prefers-color-scheme: dark)");
const wideScreen = matchMedia("(min-width: 1000px)");
const chosen = { theme: recall("theme"), layout: recall("layout") };
const theme = () => chosen.theme ?? (darkSystem.matches ? "dark" : "light");
const layout = () => chosen.layout ?? (wideScreen.matches ? "two" : "one");

function recall(name) {
  try {
    return localStorage.getItem(`pinocchio-${name}`);
  } catch {
    // Storage is refused. The tab's name lasts through a reload too.
    return new URLSearchParams(window.name).get(name);
  }
}

function choose(name, value) {
  chosen[name] = value;
  apply();
  try {
    localStorage.setItem(`pinocchio-${name}`, value);
  } catch {
    const kept = new URLSearchParams(window.name);
    kept.set(name, value);
    window.name = kept;
  }
}

function apply() {
  document.documentElement.classList.toggle("dark", theme() === "dark");
  document.documentElement.classList.toggle("side-by-side", layout() === "two");
  for (const button of document.querySelectorAll("[data-layout]")) {
    button.ariaPressed = button.dataset.layout === layout();
  }
}

addEventListener("click", ({ target }) => {
  if (target.id === "theme") choose("theme", theme() === "dark" ? "light" : "dark");
  if (target.dataset.layout) choose("layout", target.dataset.layout);
});
darkSystem.addEventListener("change", apply);
wideScreen.addEventListener("change", apply);
document.addEventListener("pagechange", apply); // The buttons are there by then.
apply();
