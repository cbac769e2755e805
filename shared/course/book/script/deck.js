// The diffs: one slide at a time, by an address such as #diff/v2/v3/4.
const STEPS = { ArrowLeft: -1, PageUp: -1, ArrowRight: 1, PageDown: 1 };
const all = (selector, root) => [...root.querySelectorAll(selector)];
let place = null; // the deck's name, the slide's number, and how many there are

function placeOf(section, path) {
  const [, name, digits] = path.match(/^(.*?)(?:\/(\d+))?\/?$/);
  const deck = name === section.id ? `${name}/v1/v2` : name;
  const slides = JSON.parse(section.dataset.decks)[deck] ?? [];
  const number = Number(digits ?? 1);
  const slide = all(".slide", section)[slides[number - 1]];
  return slide ? { deck, number, total: slides.length, slide } : null;
}

function showSlide(section) {
  for (const slide of all(".slide", section)) slide.hidden = slide !== place.slide;
  section.querySelector("output").value = `${place.number} of ${place.total}`;
  // In a small window the controls make way for the change.
  if (place.slide.getBoundingClientRect().bottom > innerHeight) place.slide.scrollIntoView();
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
  const { top, bottom } = place.slide.getBoundingClientRect();
  const unseen = by > 0 ? bottom - innerHeight : -top;
  if (unseen > 1) return scrollBy(0, by * Math.min(unseen + 50, innerHeight * 0.6));
  const number = Math.min(Math.max(place.number + by, 1), place.total);
  if (number === place.number) return;
  history.replaceState(null, "", `#${place.deck}/${number}`);
  dispatchEvent(new Event("hashchange"));
}

function chooseLayout(layout) {
  document.body.classList.toggle("side-by-side", layout === "two");
  for (const button of all("[data-layout]", document)) {
    button.ariaPressed = button.dataset.layout === layout;
  }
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
  if (event.target.closest("input, textarea, select, [contenteditable]")) return;
  if (!place || !STEPS[event.key] || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  step(STEPS[event.key]);
});
addEventListener("click", ({ target }) => {
  if (target.matches(".deck [data-step]")) step(Number(target.dataset.step));
  if (target.matches(".deck [data-layout]")) chooseLayout(target.dataset.layout);
});
// A zoom or a turned phone changes which layout can be read.
const wide = matchMedia("(min-width: 1000px)");
const fitLayout = () => chooseLayout(wide.matches ? "two" : "one");
wide.addEventListener("change", fitLayout);
fitLayout();
