// The diffs: one slide at a time, by an address such as #diff/v2/v3/4.
const FORWARD = ["ArrowRight", "ArrowDown", "PageDown", " "];
const BACK = ["ArrowLeft", "ArrowUp", "PageUp"];
const all = (selector, root) => [...root.querySelectorAll(selector)];
let place = null; // the deck on show, its slides, and which of them the reader is at

function placeOf(section, path) {
  const [, name, digits] = path.match(/^(.*?)(?:\/(\d+))?\/?$/);
  const deck = name === section.id ? `${name}/v1/v2` : name;
  const stored = all(".slide", section);
  const slides = (JSON.parse(section.dataset.decks)[deck] ?? []).map((index) => stored[index]);
  const number = Number(digits ?? 1);
  const slide = slides[number - 1];
  return slide ? { section, deck, slides, number, slide } : null;
}

// The part of the window that neither the bar nor the controls cover.
function clearView() {
  const top = Math.max(document.getElementById("bar").getBoundingClientRect().bottom, 0);
  const bottom = place.section.querySelector(".controls").getBoundingClientRect().top;
  return { top, bottom };
}

function showSlide(section) {
  for (const slide of all(".slide", section)) slide.hidden = slide !== place.slide;
  section.querySelector("output").value = `${place.number} of ${place.slides.length}`;
  // In a small window the list of files makes way for the change.
  if (place.slide.getBoundingClientRect().bottom > clearView().bottom) place.slide.scrollIntoView();
}

function showChoices(section) {
  all(".choice", section).forEach((choice, index) => {
    for (const link of all("a", choice)) {
      const wanted = place.deck.split("/");
      link.ariaCurrent = wanted[index + 1] === link.dataset.stage;
      wanted[index + 1] = link.dataset.stage;
      link.href = `#${wanted.join("/")}`;
    }
  });
  for (const list of all(".files", section)) {
    list.hidden = list.dataset.of !== place.deck;
    const links = all("a", list);
    const here = links.findLast((link) => link.dataset.first <= place.number);
    for (const link of links) link.ariaCurrent = link === here;
  }
}

// A slide that is taller than the window is shown to its end first.
function step(by) {
  const [slide, view] = [place.slide.getBoundingClientRect(), clearView()];
  const unseen = by > 0 ? slide.bottom - view.bottom : view.top - slide.top;
  if (unseen > 1) return scrollBy(0, by * Math.min(unseen + 50, (view.bottom - view.top) * 0.7));
  const number = Math.min(Math.max(place.number + by, 1), place.slides.length);
  if (number === place.number) return;
  history.replaceState(null, "", `#${place.deck}/${number}`);
  dispatchEvent(new Event("hashchange"));
}

function stepFor({ key, target, shiftKey, altKey, ctrlKey, metaKey }) {
  if (altKey || ctrlKey || metaKey) return 0;
  if (target.closest("input, textarea, select, [contenteditable], #contents")) return 0;
  if (BACK.includes(key) || (key === " " && shiftKey)) return -1;
  if (key === " " && target.closest("button, summary")) return 0; // Space presses those.
  return FORWARD.includes(key) ? 1 : 0;
}

// Decks share their slides, so those of one deck are copied, to be printed in its order.
function fillHandout({ section, deck, slides }) {
  const [, start, end] = deck.split("/");
  const title = section.querySelector("h1").cloneNode(true);
  title.append(`, from ${start} to ${end}`);
  const copies = slides.map((slide) => slide.cloneNode(true));
  for (const copy of copies) copy.hidden = false;
  section.querySelector(".handout").replaceChildren(title, ...copies);
}

addEventListener("arrive", (event) => {
  const section = event.target;
  place = null;
  if (!section.matches(".deck")) return;
  place = placeOf(section, event.detail.path);
  if (!place) return event.preventDefault();
  showChoices(section);
  showSlide(section);
});
addEventListener("keydown", (event) => {
  const by = place && stepFor(event);
  if (!by) return;
  event.preventDefault();
  step(by);
});
addEventListener("click", ({ target, detail: clicks }) => {
  if (!place) return;
  // After the mouse, Space should step, and not press the same button again.
  if (clicks) target.closest("button, summary")?.blur();
  if (target.matches("[data-step]")) step(Number(target.dataset.step));
});
addEventListener("beforeprint", () => place && fillHandout(place));
addEventListener("afterprint", () => place?.section.querySelector(".handout").replaceChildren());
