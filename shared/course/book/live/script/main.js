// Starts Python, and brings each lesson and lab to life when it is first shown.
import { element, whenLoaded } from "./dom.js";
import { Lab } from "./lab.js";
import { Own } from "./own.js";
import { startPython } from "./python.js";
import { showProgress } from "./store.js";
import { sessionIn, Talk } from "./talk.js";

const scenes = JSON.parse(document.getElementById("talk").dataset.scenes);
const awake = new Set();
const own = whenLoaded.then(() => new Own());

function wake(section) {
  const slot = section.querySelector("[data-slot=own]");
  if (slot) own.then((bench) => bench.moveTo(slot));
  if (awake.has(section)) return;
  awake.add(section);
  if (section.dataset.about) whenLoaded.then(() => new Lab(section));
  if (!slot && !/^docs\/(teaching|wire|real-boy)\.md$/.test(section.id)) return;
  const place = section.querySelector("[data-slot=talk]");
  const talk = new Talk(scenes[place?.dataset.stage - 1] ?? { command: "", lines: [] });
  for (const command of section.querySelectorAll(".typed[data-prompt^='$'] kbd, code")) {
    if (/^(pinocchio|python|curl) /.test(command.textContent)) offer(command, talk, slot);
  }
  place?.append(talk.root);
  if (place) talk.launch();
}

// Beside each command: a way to do it in the page, or the news that there is none.
function offer(command, talk, slot) {
  const text = command.textContent;
  const block = command.closest("pre, p, table, ol, ul");
  const ways = [
    [/--cwd|--provider|--record|trace (playground\/(cache|run)|.*--html)|--with|"Run |--deny read_file|docs\//, null],
    [/^pinocchio v\d/, () => talk.runBelow(block, text)],
    [/^pinocchio serve.* mine\.py/, slot && (async () => (await own).talk(text, block))],
    [/^pinocchio capstone.*--core/, slot && (async () => (await own).parts.check.click())],
    [/^pinocchio trace/, () => talk.trace(sessionIn(text))],
    [/^pinocchio lab (start|check)/, () => (location.hash = `lab/${text.split(" ")[3]}`)],
  ];
  if (command.closest("a") || /^pinocchio [a-z]+$/.test(text)) return; // a link, or only a name
  const onclick = ways.find(([pattern]) => pattern.test(text))?.[1];
  const mark = element(onclick ? "button" : "i", onclick ? "Do it here" : "needs a terminal", "here");
  command.after(Object.assign(mark, { onclick }));
}

for (const slot of document.querySelectorAll("[data-slot=lab]")) {
  slot.append(document.querySelector(`#labs [data-card="${slot.dataset.lab}"]`).cloneNode(true));
}
showProgress();
addEventListener("storage", showProgress);
startPython();
document.addEventListener("pagechange", ({ detail }) => wake(detail));
