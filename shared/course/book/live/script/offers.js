// Beside each command on the path: a way to do it in the page, or the news that there is none.
import { element } from "./dom.js";
import { Specimen } from "./own.js";
import { sessionIn } from "./talk.js";

const NOT_HERE = /--cwd|--provider|--with|--storm|--html|"Run |--deny read_file/;
const NEEDS_A_SHELL = /^Run |^Fix the failing test/; // lines to type
const ONLY_A_NAME = /^(pinocchio (serve|capstone)|python mine\.py)$/;
const specimens = new Map();

// `own` is a promise of the reader's bench, on a page that has it.
export function offerAll(section, talk, own) {
  for (const command of section.querySelectorAll(".typed[data-prompt^='$'] kbd, code:not(a *, .bench *)")) {
    const text = command.textContent;
    const isCommand = command.matches("kbd") || /^(pinocchio|python|curl|git) /.test(text) || NEEDS_A_SHELL.test(text);
    if (!isCommand || ONLY_A_NAME.test(text)) continue;
    const onclick = NOT_HERE.test(text) ? null : wayToDo(command, talk, own);
    const mark = element(onclick ? "button" : "i", onclick ? "Do it here" : "needs a terminal", "here");
    command.after(Object.assign(mark, { onclick }));
  }
}

function wayToDo(command, talk, own) {
  const text = command.textContent;
  const block = command.closest("table") ?? command.closest("ol, ul") ?? command.closest("pre, p");
  const suggestions = suggestionsFor(command);
  const yours = (...action) => own && (async () => (await own).perform(...action));
  const ways = [
    [/^pinocchio v\d/, () => talk.runBelow(block, text, suggestions)],
    [/^pinocchio serve.* (mine|docs\/examples\/\w+)\.py$|^python -c /, yours("talk", text, block, suggestions)],
    [/^pinocchio capstone .*mine\.py$/, yours("check", text.match(/capstone (.*)-- /)?.[1])],
    [/^pinocchio diff mine\.py/, yours("solution")],
    [/^pinocchio trace playground\/(cache|run)/, yours("trace")],
    [/^pinocchio trace /, () => talk.trace(sessionIn(text))],
    [/^pinocchio lab($| start| check)/, () => (location.hash = text.split(" ")[3]?.replace(/^/, "lab/") ?? "labs")],
    [/^python -m pytest tests\/test_minimal\.py -k v\d/, () => showSpecimen(text.match(/-k v(\d)/)[1], block)],
  ];
  return ways.find(([pattern]) => pattern.test(text))?.[1];
}

// What to type is in the rest of a table's cell, or of a transcript. A row stands alone.
function suggestionsFor(command) {
  const cell = command.closest("td");
  const typed = cell?.querySelectorAll("code") ?? command.closest("pre")?.querySelectorAll("[data-prompt^=you] kbd");
  const texts = [...(typed ?? [])].filter((each) => each !== command).map((each) => each.textContent);
  const lines = [...new Set(texts)].filter((line) => !/^[yn]$/.test(line));
  const quoted = (node) => (node.nodeName === "CODE" ? `“${node.textContent}”` : node.textContent);
  if (cell) return { lines, task: [...cell.childNodes].map(quoted).join(""), isFresh: true };
  return lines.length ? { lines } : {};
}

// The paragraph begins with the code that is to be changed.
function showSpecimen(stage, block) {
  if (!specimens.has(stage)) specimens.set(stage, new Specimen(Number(stage)));
  const specimen = specimens.get(stage);
  block.after(Object.assign(specimen.section, { className: "specimen" }));
  block.scrollIntoView();
  specimen.perform("point", block.querySelector("code").textContent);
}
