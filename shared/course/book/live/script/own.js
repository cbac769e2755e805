// A bench for an agent of one file, which the capstone's steps judge.
import { element, saveAs } from "./dom.js";
import { Lab } from "./lab.js";
import { Playground } from "./playground.js";
import { callPython } from "./python.js";
import { Talk } from "./talk.js";

const FILE = "mine.py";
const STYLES = { passed: "green", FAILED: "bold red", "needs a terminal": "yellow", "not run": "dim" };
export const COURSE = JSON.parse(document.getElementById("bench").dataset.course);

// The steps that these flags of `pinocchio capstone` choose.
function stepsFor(flags) {
  const [name, stage = 5] = [/--step (\S+)/, /--stage (\d)/].map((flag) => flags.match(flag)?.[1]);
  if (name) return COURSE.steps.filter((step) => step.name === name);
  return COURSE.steps.filter((step) => step.stage <= stage && (step.isCore || !flags.includes("--core")));
}

// It is green only when every step was played, and passed.
function headline(results, flags) {
  const having = (outcome) => results.filter((result) => result.outcome === outcome);
  const [passed, failed, left] = ["passed", "FAILED", "needs a terminal"].map(having);
  const score = `Passed ${passed.length} of ${results.length} ${results.length === 1 ? "step" : "steps"}.`;
  if (!left.length) return [score, failed.length ? "bold red" : "bold green"];
  const cannot = `this page cannot ${[...new Set(left.map(({ why }) => why))].join(", or ")}`;
  const there = `In a terminal, run: pinocchio capstone ${flags}-- python ${FILE}`;
  if (left.length === results.length) return [`There is no verdict, because ${cannot}. ${there}`, "bold yellow"];
  const rest = `There is no verdict on ${left.length}, because ${cannot}. ${there}`;
  return failed.length ? [`${score} ${rest}`, "bold red"] : [`${score} None failed. ${rest}`, "bold"];
}

class Judged extends Lab {
  constructor(name, kind, file) {
    super(element("div"), { name, kind, hints: [], edited: [file] });
    this.parts.step.onchange = ({ target }) => {
      this.perform("check", `--step ${target.value} `);
      target.value = "";
    };
  }

  get text() {
    return this.work.files[this.about.edited[0]];
  }

  // With no stage, as in the chapters after lesson 5, every step counts.
  setStage(stage) {
    this.stage = stage;
    this.flags = stage ? `--stage ${stage} --core ` : "";
    this.parts.check.textContent = stage ? `Check stage ${stage}` : "Check every step";
    const steps = stepsFor(this.flags).map(({ name }) => new Option(name));
    this.parts.step.replaceChildren(new Option("Check one step", ""), ...steps);
  }

  async check(flags = this.flags) {
    const [steps, results, { text }] = [stepsFor(flags), [], this];
    const seed = Math.floor(Math.random() * 1e6);
    this.say("Checking…", "dim");
    for (const { name } of steps) {
      const isOver = results.some((result) => result.isStuck);
      const call = isOver ? { outcome: "not run" } : callPython("own.play", { text, name, seed, is_first: !results.length });
      results.push({ name, ...(await this.unlessHalted(call)) });
      this.parts.status.textContent = `Checking… ${results.length} of ${steps.length}`;
    }
    const rows = results.map(({ name, outcome }) => [[`  ${name.padEnd(15)}`, ""], [outcome, STYLES[outcome]]]);
    const failure = results.find(({ outcome }) => outcome === "FAILED");
    if (failure) rows.push([[`\nStep ${failure.name}\n${failure.why}`, ""]]);
    this.report([[headline(results, flags)], ...rows], { verdict: failure ? "failed" : "passed" });
  }

  async answer() {
    return { files: { [this.about.edited[0]]: await callPython("own.answer", { stage: this.stage }) } };
  }

  download() {
    saveAs(this.about.edited[0], this.text);
  }
}

// A stage's minimal.py, for the workshop to break.
export class Specimen extends Judged {
  constructor(stage) {
    super(`workshop-v${stage}`, "workshop", "minimal.py");
    this.setStage(stage);
  }

  fresh() {
    return this.answer();
  }

  point(code) {
    this.editor.ace.find(code, { caseSensitive: true });
    this.editor.centre();
  }
}

// The reader's own agent: one bench, which moves to whichever lesson is open.
export class Own extends Judged {
  constructor() {
    super(FILE, "own", FILE);
  }

  moveTo(slot) {
    if (this.section.parentElement === slot) return;
    this.halt?.("You went to another lesson");
    this.setStage(Number(slot.dataset.stage) || null);
    this.parts.solution.hidden = !this.stage;
    this.parts.outcome.hidden = true;
    this.verdict = null;
    this.conversation?.root.remove();
    slot.append(this.section);
    this.editor.centre();
  }

  fresh() {
    return { files: { [FILE]: document.getElementById("bench").dataset.first } };
  }

  compare() {
    return callPython("own.compare", { text: this.text, stage: this.stage });
  }

  async apply() {
    this.replace({ ...(await this.answer()), edited: true }, "This is our answer to this lesson.");
  }

  talk(command, place = this.parts.root, suggestions = {}) {
    const options = ["", "", "", "--budget 750 "][this.stage - 1] ?? "--session mine.jsonl ";
    const usual = `pinocchio serve ${options}-- python ${FILE}`;
    this.conversation ??= new Talk({ stage: 3, command: "" }, () => this.work.files, new Playground());
    this.conversation.runBelow(place, command ?? usual, suggestions);
    // Such a command only changes a file. Start again should then start the agent.
    if (command?.startsWith("python -c")) this.conversation.parts.command.value = usual;
  }

  trace() {
    if (this.conversation?.history) this.conversation.trace();
    else this.say("There is no run to trace yet. Talk to your agent first.", "bold yellow");
  }
}
