// Light or dark: the reader's last choice, or else the system's.
const KEY = "pinocchio-theme";
const system = matchMedia("(prefers-color-scheme: dark)");
let choice = null;
try {
  choice = localStorage.getItem(KEY);
} catch {
  // Storage is refused. The tab's name lasts through a reload too.
  choice = window.name.match(/^pinocchio-theme=(dark|light)$/)?.[1];
}

function isDark() {
  return choice ? choice === "dark" : system.matches;
}

function apply() {
  document.documentElement.classList.toggle("dark", isDark());
}

addEventListener("click", (event) => {
  if (event.target.id !== "theme") return;
  choice = isDark() ? "light" : "dark";
  apply();
  try {
    localStorage.setItem(KEY, choice);
  } catch {
    window.name = `${KEY}=${choice}`;
  }
});
system.addEventListener("change", apply);
apply();
