// The copies of a learner's code that a bench keeps. They are stored as `attempts`.
import { button, element, isSame } from "./dom.js";

// The list, with a copy of `work` at its head unless it holds that code already.
export function withCopy(copies, work, label = work.label) {
  const { files, applied, state, edited } = work;
  const twin = copies.find((copy) => isSame(copy.files, files));
  if (twin && (!label || twin.label === label)) return copies;
  const date = work.date ?? new Date().toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  return [{ files, applied, state, edited, label, date }, ...copies];
}

export function drawCopies(fold, copies, actions) {
  fold.hidden = !copies.length;
  fold.firstElementChild.textContent = `Copies of your code (${copies.length})`;
  const items = copies.map((copy) => {
    const item = element("li");
    const name = [copy.label ?? "What you had before", copy.date].filter(Boolean).join(", ");
    const open = Object.assign(button("Open"), { onclick: () => actions.open(copy) });
    const erase = button("Delete");
    erase.onclick = () => confirm(`Delete the copy “${name}” for good?`) && actions.erase(copy);
    item.append(element("span", name), open, erase);
    return item;
  });
  fold.lastElementChild.replaceChildren(...items);
}
