// The address holds all the state: #v2_tools/README.md, #diff/v2/v3/4 or #replay/v4/7.
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const root = document.documentElement;
let current = null; // the section on show
let place = null; // in a deck: its name, the slide's number, and how many there are

function route() {
  const address = location.hash.slice(1);
  const [name, ...rest] = address.split("/");
  const isDeck = name === "diff" || name === "replay";
  const target = document.getElementById(isDeck ? name : address);
  const section = target?.closest("main > section") ?? document.getElementById("start");
  for (const other of all("main > section")) other.hidden = other !== section;
  for (const link of all("nav a")) {
    link.ariaCurrent = (link.dataset.deck ?? link.hash.slice(1)) === section.id;
  }
  place = isDeck ? showSlide(section, rest) : null;
  // From lesson 3, Diff and Replay open at stage 3.
  const stage = Number((place?.deck ?? section.id).match(/.*\bv(\d)/)?.[1] ?? 1);
  const later = Math.max(stage, 2);
  all("[data-deck=diff]")[0].hash = `diff/v${later - 1}/v${later}`;
  all("[data-deck=replay]")[0].hash = `replay/v${stage}`;
  document.title = `${section.querySelector("h1")?.textContent ?? name} - Pinocchio`;
  if (current && current !== section) all("main")[0].focus({ preventScroll: true });
  if (current !== section) {
    document.dispatchEvent(new CustomEvent("pagechange", { detail: section }));
  }
  current = section;
  if (target && target !== section) target.scrollIntoView();
  else scrollTo(0, 0);
}

function showSlide(section, parts) {
  const decks = JSON.parse(section.dataset.decks);
  const choices = all(".choice", section);
  let deck = [section.id, ...parts.slice(0, choices.length)].join("/");
  if (!(deck in decks)) deck = section.id === "diff" ? "diff/v1/v2" : "replay/v1";
  const total = decks[deck].length;
  const number = Math.min(Math.max(parseInt(parts[choices.length]) || 1, 1), total);
  const slides = all(".slide", section);
  const slide = slides[decks[deck][number - 1]];
  for (const other of slides) other.hidden = other !== slide;
  for (const list of all("pre, ol", slide)) list.scrollTop = list.scrollHeight;
  section.querySelector("output").value = `${number} of ${total}`;
  choices.forEach((choice, index) => {
    for (const link of all("a", choice)) {
      const wanted = deck.split("/");
      link.ariaCurrent = wanted[index + 1] === link.dataset.stage;
      wanted[index + 1] = link.dataset.stage;
      link.href = `#${wanted.join("/")}`;
    }
  });
  return { deck, number, total };
}

function step(by) {
  const number = Math.min(Math.max(place.number + by, 1), place.total);
  history.replaceState(null, "", `#${place.deck}/${number}`);
  route();
}

addEventListener("keydown", (event) => {
  if (event.target.closest("input, textarea, select, [contenteditable]")) return;
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!by || !place || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  step(by);
});
for (const button of all("[data-step]")) {
  button.addEventListener("click", () => step(Number(button.dataset.step)));
}
root.classList.toggle("dark", matchMedia("(prefers-color-scheme: dark)").matches);
all("#theme")[0].addEventListener("click", () => root.classList.toggle("dark"));
addEventListener("hashchange", route);
route();
