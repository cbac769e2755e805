// The reader's work, kept in the browser's storage, and in memory if that is refused.

const PREFIX = "pinocchio-lab:";
const unsaved = new Map();

// What any tab last stored.
export function storedWork(name) {
  try {
    return JSON.parse(localStorage.getItem(PREFIX + name));
  } catch {
    return null;
  }
}

export const loadWork = (name) => unsaved.get(name)?.work ?? storedWork(name);

// False if the work will not survive a reload. `room` is in characters.
export function saveWork(name, work, { isPrecious = true, room = Infinity } = {}) {
  unsaved.set(name, { work, isPrecious });
  const text = JSON.stringify(work);
  try {
    if (text.length > room) return false;
    localStorage.setItem(PREFIX + name, text);
  } catch {
    return false;
  }
  return unsaved.delete(name);
}

export function onOtherTab(name, changed) {
  addEventListener("storage", ({ key, newValue }) => {
    if (key === PREFIX + name && newValue && !unsaved.has(name)) changed();
  });
}

export function showProgress() {
  for (const card of document.querySelectorAll("[data-card]")) {
    const state = loadWork(card.dataset.card)?.state;
    if (state) card.dataset.state = card.querySelector("i").textContent = state;
  }
}

addEventListener("beforeunload", (event) => {
  if ([...unsaved.values()].some(({ isPrecious }) => isPrecious)) event.preventDefault();
});
