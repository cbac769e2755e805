// Starts Python, and brings each lesson and lab to life when it is first shown.
import { whenLoaded } from "./dom.js";
import { Lab } from "./lab.js";
import { offerAll } from "./offers.js";
import { COURSE, Own } from "./own.js";
import { startPython } from "./python.js";
import { showProgress } from "./store.js";
import { Talk } from "./talk.js";

const scenes = JSON.parse(document.getElementById("talk").dataset.scenes);
const awake = new Set();
const own = whenLoaded.then(() => new Own());

function wake(section) {
  const slot = section.querySelector("[data-slot=own]");
  if (slot) own.then((bench) => bench.moveTo(slot));
  if (awake.has(section)) return;
  awake.add(section);
  if (section.dataset.about) whenLoaded.then(() => new Lab(section));
  if (!COURSE.pages.includes(section.id)) return;
  const place = section.querySelector("[data-slot=talk]");
  const talk = new Talk(scenes[place?.dataset.stage - 1] ?? { command: "" });
  offerAll(section, talk, slot && own);
  place?.append(talk.root);
  if (place) talk.launch();
}

for (const slot of document.querySelectorAll("[data-slot=lab]")) {
  slot.append(document.querySelector(`#labs [data-card="${slot.dataset.lab}"]`).cloneNode(true));
}
showProgress();
addEventListener("storage", showProgress);
startPython();
document.addEventListener("pagechange", ({ detail }) => wake(detail));
