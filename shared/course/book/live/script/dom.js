// Small helpers. Text reaches the page only through `textContent`, so it stays text.

// The editor and Python are at the end of the file, so they come after the first page.
export const whenLoaded = new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));

export function element(tag, text = "", className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

export function button(text, value) {
  return Object.assign(element("button", text), { value });
}

// A copy of a template, and its elements by their `data-part`.
export function stamp(id) {
  const root = document.getElementById(id).content.firstElementChild.cloneNode(true);
  const parts = { root };
  for (const part of root.querySelectorAll("[data-part]")) parts[part.dataset.part] = part;
  return parts;
}

// A row is a list of [text, style] pieces, as shared/ui/drawing.py makes them.
export function rowElements(rows) {
  return rows.map((row) => {
    const line = element("div");
    for (const [text, style] of row) {
      line.append(element("span", text, style.replace(/\w+/g, "as-$&")));
    }
    return line;
  });
}

// How many characters fit across a box of rows.
export function columnsOf(box) {
  const size = parseFloat(getComputedStyle(box).fontSize);
  return box.clientWidth ? Math.max(Math.floor(box.clientWidth / (size * 0.61)) - 4, 30) : 72;
}

export function onChoice(group, chosen) {
  group.addEventListener("click", ({ target }) => {
    if (target.matches("button")) chosen(target.value);
  });
}

export function pressOnly(group, value) {
  for (const tab of group.children) tab.setAttribute("aria-pressed", tab.value === value);
}

// `take` is given a file that is dropped on `target`, and nothing around it is.
export function takeDrops(target, take) {
  target.addEventListener("dragover", (event) => event.preventDefault());
  target.addEventListener("drop", (event) => {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    event.stopPropagation();
    take(event.dataTransfer.files[0]);
  });
}

export const isSame = (a, b) => JSON.stringify(a) === JSON.stringify(b);

export function saveAs(name, data) {
  const href = URL.createObjectURL(new Blob([data]));
  Object.assign(element("a"), { href, download: name }).click();
}
