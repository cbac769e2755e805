// Starts Python, and brings each lesson and lab to life when it is first shown.
import { whenLoaded } from "./dom.js";
import { Lab } from "./lab.js";
import { startPython } from "./python.js";
import { showProgress } from "./store.js";
import { Talk } from "./talk.js";

const scenes = JSON.parse(document.getElementById("talk").dataset.scenes);
const waiting = new Map(); // from a section to what it must do when it is first shown

function wake(section) {
  const begin = waiting.get(section);
  waiting.delete(section);
  begin?.();
}

for (const slot of document.querySelectorAll("[data-slot=talk]")) {
  const talk = new Talk(scenes[slot.dataset.stage]);
  slot.append(talk.root);
  waiting.set(slot.closest("section"), () => talk.restart());
}
for (const slot of document.querySelectorAll("[data-slot=lab]")) {
  slot.append(document.querySelector(`#labs [data-card="${slot.dataset.lab}"]`).cloneNode(true));
}
for (const section of document.querySelectorAll("section.lab")) {
  if (section.dataset.about) waiting.set(section, () => whenLoaded.then(() => new Lab(section)));
}
showProgress();
addEventListener("storage", showProgress);
startPython();
document.addEventListener("pagechange", ({ detail }) => wake(detail));
