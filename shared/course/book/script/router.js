// Shows what the address names: #v2_tools/README.md, #diff/v2/v3/4 or #search?q=gate.
// The section gets an `arrive` event, which it cancels if it has no such address.
const main = document.querySelector("main");
const missing = document.getElementById("missing");
// The live parts come and go, so a place is counted without them.
const inPage = (selector) => [...current.querySelectorAll(`${selector}:not(.talk, .talk *, [data-slot=own] *, .specimen, .specimen *)`)];
let current = null; // the section on show
let shownHash = null;

function route() {
  const before = current;
  const [path, query] = location.hash.slice(1).split("?");
  const target = find(path || "start");
  show(target?.closest("main > section") ?? missing);
  if (current !== before) announce(before); // First, since a page may then grow.
  if (target && target !== current) target.scrollIntoView();
  else scrollTo(0, 0);
  const detail = { path, target, words: new URLSearchParams(query).get("q") ?? "" };
  const options = { detail, bubbles: true, cancelable: true };
  if (!current.dispatchEvent(new CustomEvent("arrive", options))) {
    show(missing);
    announce(before);
  }
  shownHash = location.hash;
  missing.querySelector("code").textContent = location.hash;
  if (history.state) restorePlace(history.state);
}

function find(path) {
  const deck = document.getElementById(path.split("/")[0]);
  if (deck?.matches(".deck")) return deck;
  try {
    return document.getElementById(decodeURIComponent(path));
  } catch {
    return null; // a stray %
  }
}

function show(section) {
  for (const other of main.children) other.hidden = other !== section;
  current = section;
  document.body.dataset.shows = section.id === "start" ? "front" : section.classList[0];
}

function announce(before) {
  const title = current.querySelector("h1")?.textContent ?? current.id;
  document.title = current.id === "start" ? title : `${title} - Pinocchio`;
  if (before && document.activeElement.id !== "query") main.focus({ preventScroll: true });
  document.dispatchEvent(new CustomEvent("pagechange", { detail: current }));
}

// The browser would restore the place while the page that it belongs to is still hidden.
function rememberPlace() {
  if (location.hash !== shownHash) return;
  const open = inPage("details").map((fold) => fold.open);
  const focus = inPage("a").indexOf(document.activeElement);
  const boxes = inPage(":scope > *").map((each) => each.getBoundingClientRect());
  const block = boxes.findIndex((box) => box.bottom > 0);
  history.replaceState({ block, top: boxes[block]?.top, open, focus }, "");
}

function restorePlace({ block, top, open = [], focus }) {
  inPage("details").forEach((fold, index) => (fold.open = open[index]));
  inPage("a")[focus]?.focus({ preventScroll: true });
  scrollBy(0, inPage(":scope > *")[block]?.getBoundingClientRect().top - top);
}

history.scrollRestoration = "manual";
for (const kind of ["scrollend", "click", "toggle"]) addEventListener(kind, rememberPlace, true);
addEventListener("hashchange", route);
route();
