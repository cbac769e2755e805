// The bar and the list of contents: where the reader is, and the headings of that page.
const menu = document.getElementById("menu");
const contents = document.getElementById("contents");
const headings = document.createElement("ul");
headings.className = "headings";

function markPlace(section) {
  headings.remove();
  for (const link of document.querySelectorAll("#bar a, #contents a")) {
    link.ariaCurrent = (link.dataset.deck ?? link.hash.slice(1)) === section.id;
  }
  const items = [...section.querySelectorAll(":scope > h2[id]")].map((heading) => {
    const item = document.createElement("li");
    const link = item.appendChild(document.createElement("a"));
    link.href = `#${heading.id}`;
    link.textContent = heading.textContent;
    return item;
  });
  headings.replaceChildren(...items);
  const here = contents.querySelector("[aria-current=true]");
  if (!here) return;
  here.after(headings);
  const top = here.offsetTop - contents.scrollTop;
  if (top < 0 || top > contents.clientHeight * 0.8) {
    contents.scrollTop = here.offsetTop - contents.clientHeight / 3;
  }
}

// From lesson 3, the diffs open at stage 3. From one diff, the other has the same stages.
function stagesFor(path) {
  const pair = path.match(/^(?:diff|minimal)\/(\w+\/v[1-5])/);
  if (pair) return pair[1];
  const stage = Number(path.match(/\bv([1-5])/)?.[1] ?? 2);
  return stage === 1 ? "nothing/v1" : `v${stage - 1}/v${stage}`;
}

function aimDecks(path) {
  for (const link of document.querySelectorAll("[data-deck]")) {
    link.hash = `${link.dataset.deck}/${stagesFor(path)}`;
  }
}

document.addEventListener("pagechange", (event) => markPlace(event.detail));
addEventListener("arrive", (event) => aimDecks(event.detail.path));
addEventListener("click", (event) => {
  const opens = event.target === menu && menu.ariaExpanded === "false";
  menu.ariaExpanded = opens;
  if (opens) contents.querySelector("a").focus({ preventScroll: true });
});
contents.addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  menu.ariaExpanded = false;
  menu.focus();
});
