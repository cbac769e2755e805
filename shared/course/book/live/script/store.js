// Each lab's work, and the reader's own agent, kept in the browser's storage, and in memory if that is refused.

const PREFIX = "pinocchio-lab:";
const unsaved = new Map();

export function loadWork(name) {
  try {
    return unsaved.get(name) ?? JSON.parse(localStorage.getItem(PREFIX + name));
  } catch {
    return null;
  }
}

// False if the work will not survive a reload.
export function saveWork(name, work) {
  try {
    localStorage.setItem(PREFIX + name, JSON.stringify(work));
    unsaved.delete(name);
  } catch {
    unsaved.set(name, work);
  }
  return !unsaved.has(name);
}

// So that this tab does not go on to save older text over another's.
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
  if ([...unsaved.values()].some((work) => work.edited)) event.preventDefault();
});
