// Search over every page. A result leads to its heading, and marks the words there.
const BLOCKS = "h1, h2, h3, p, li:not(:has(p)), tr, pre";
const LIMIT = 60;
const box = document.getElementById("query");
const page = document.getElementById("search");

const textOf = (block) => block.textContent.replace(/\s+/g, " ");
// "What is paired()?" is a search for paired.
const QUESTION = /^((what|where|how|why|is|are|does|do|an?|the)\s+)+(?=\S)|\(\)|[`?]/g;
const QUOTES = /["“”]|(?<!\w)['‘’]|['‘’](?!\w)/g;
// Either spelling finds both: summarize and summarise, color and colour, license and licence.
const SPELLINGS = [
  [/(?<=[a-z]{3}[iy])[sz]/g, "[sz]"],
  [/(?<=[a-z]{3})ou?r/g, "ou?r"],
  [/(?<=licen)[cs]/g, "[cs]"],
];

// A regular expression for each word of the query.
function split(query) {
  const words = query.toLowerCase().replace(QUOTES, " ").trim().replace(QUESTION, "");
  return words.split(/\s+/).filter(Boolean).map(patternFor);
}

function patternFor(word) {
  let pattern = word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  for (const [letters, either] of SPELLINGS) pattern = pattern.replace(letters, either);
  return new RegExp(pattern, "i");
}

// The first block under each heading that has all the words.
function hitsIn(section, words) {
  const hits = [];
  let heading = section;
  for (const block of section.querySelectorAll(BLOCKS)) {
    if (block.matches(":is(h2, h3)[id]")) heading = block;
    if (hits.at(-1)?.heading === heading || block.closest("nav, .cards")) continue;
    const text = textOf(block);
    if (words.every((word) => word.test(text))) hits.push({ section, heading, block });
  }
  return hits;
}

function showResults(query) {
  const words = split(query);
  const sections = document.querySelectorAll("main > .page:not(#search, #missing)");
  const hits = words.length ? [...sections].flatMap((each) => hitsIn(each, words)) : [];
  const isHeading = (hit) => hit.block.matches("h1, h2, h3");
  hits.sort((a, b) => isHeading(b) - isHeading(a));
  const list = page.querySelector("ol");
  list.replaceChildren(...hits.slice(0, LIMIT).map((hit) => result(hit, query)));
  page.querySelector("p").textContent = words.length
    ? tally(hits.length, query.trim())
    : "Type in the box above to search every page.";
  mark(list, words);
}

function tally(found, query) {
  if (!found) return `No page has “${query}”.`;
  const rest = found > LIMIT ? ` These are the first ${LIMIT}.` : "";
  return `“${query}” is in ${found} ${found === 1 ? "place" : "places"}.${rest}`;
}

function result({ section, heading, block }, query) {
  const item = document.createElement("li");
  const link = item.appendChild(document.createElement("a"));
  link.href = `#${heading.id}?${new URLSearchParams({ q: query })}`;
  link.textContent = section.querySelector("h1")?.textContent ?? section.id;
  if (heading !== section) link.append(` › ${heading.textContent}`);
  if (!block.matches("h1, h2, h3")) {
    item.appendChild(document.createElement("p")).textContent = excerpt(block, query);
  }
  return item;
}

function excerpt(block, query) {
  const words = textOf(block).trim().split(" ");
  const [wanted] = split(query);
  const start = Math.max(words.findIndex((word) => wanted.test(word)) - 10, 0);
  const end = start + 28;
  return `${start ? "… " : ""}${words.slice(start, end).join(" ")}${words[end] ? " …" : ""}`;
}

// Highlights the words without changing the page, and returns where they are.
function mark(root, words) {
  const ranges = [];
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode;
    for (const word of words) {
      for (const found of node.data.matchAll(new RegExp(word, "gi"))) {
        const range = new Range();
        range.setStart(node, found.index);
        range.setEnd(node, found.index + found[0].length);
        ranges.push(range);
      }
    }
  }
  CSS.highlights?.set("found", new Highlight(...ranges));
  return ranges;
}

function reveal(section, target, words) {
  const block = hitsIn(section, words).find((hit) => hit.heading === target)?.block;
  if (!block) return;
  block.closest("details")?.setAttribute("open", "");
  const [first] = mark(block, words);
  scrollBy(0, (first ?? block).getBoundingClientRect().top - innerHeight / 3);
}

addEventListener("arrive", ({ target: section, detail }) => {
  CSS.highlights?.delete("found");
  if (box.value !== detail.words) box.value = detail.words;
  if (section === page) showResults(detail.words);
  else if (detail.words) reveal(section, detail.target, split(detail.words));
});
box.addEventListener("input", () => {
  const address = `#search?${new URLSearchParams({ q: box.value })}`;
  if (page.hidden) history.pushState(null, "", address);
  else history.replaceState(null, "", address);
  dispatchEvent(new Event("hashchange"));
});
box.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || page.hidden) return;
  box.blur();
  page.querySelector("ol a")?.click();
});
addEventListener("keydown", (event) => {
  if (event.target.closest("input, textarea, select, [contenteditable]")) return;
  if (event.key !== "/" || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  box.focus();
  box.select();
});
