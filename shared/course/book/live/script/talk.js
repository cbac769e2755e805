// A conversation with an agent. guest/talk.py runs it from a tape of all the input so
// far, and gives back frames, which are played here.
import { button, columnsOf, element, onChoice, rowElements, stamp } from "./dom.js";
import { isSession, Panels } from "./panels.js";
import { busyWith, callPython } from "./python.js";
import { loadWork, saveWork } from "./store.js";
import { showTrace } from "./trace.js";

const MAX_INPUTS = 100; // Each one runs all the earlier ones again.
const PROMPTS = { message: "Type a message", answer: "Or say no, with a reason" };
const MAX_KEPT = 500_000; // characters of a playground, so that code always has room

export const sessionIn = (command) => command.match(/[\w.-]+\.jsonl/)?.[0] ?? "new.jsonl";

export class Talk {
  // `code` gives a learner's files. Without it, the agent is the stage's own.
  constructor(scene, code = () => null) {
    const parts = (this.parts = stamp("talk"));
    Object.assign(this, { scene, getCode: code, root: parts.root });
    this.panels = new Panels(parts, (name, text) => this.saveFile(name, text));
    if (scene.keptAs && loadWork(scene.keptAs)) this.panels.setFiles(loadWork(scene.keptAs));
    parts.command.value = scene.command.trim();
    parts.lines.append(...scene.lines.map((line) => button(line || "(start again)", line)));
    this.listen(parts);
  }

  listen({ command, answers, lines, form, line, budget, fault, stop, kill, restart, reset, trace }) {
    onChoice(answers, (answer) => this.give("line", answer));
    onChoice(lines, (text) => (text ? this.give("line", text) : this.launch("(It starts again.)")));
    command.onkeydown = ({ key }) => key === "Enter" && this.launch();
    form.onsubmit = (event) => {
      event.preventDefault();
      if (this.give("line", line.value)) line.value = "";
    };
    budget.onchange = () => {
      if (!budget.reportValidity() || !this.give("budget", budget.valueAsNumber)) return;
      command.value = `${command.value.replace(/ --budget[ =]\S+/, "")} --budget ${budget.value}`;
    };
    fault.onchange = () => {
      this.give("fault", fault.value);
      fault.value = "";
    };
    stop.onclick = () => {
      this.tape.stops.push(this.tape.seen);
      this.advance();
    };
    kill.onclick = () => this.launch("(kill -9)");
    restart.onclick = () => this.launch();
    reset.onclick = () => this.reset();
    trace.onclick = () => this.trace(this.tape.session);
  }

  trace(name) {
    const saved = this.panels.files?.[name];
    showTrace(saved ? name : "the latest conversation", saved || this.history || "");
  }

  runBelow(block, command) {
    block.after(this.root);
    this.parts.command.value = command;
    this.launch();
    this.root.scrollIntoView({ block: "nearest" });
    this.parts.line.focus({ preventScroll: true });
  }

  reset() {
    this.panels.clear();
    this.launch();
  }

  // The tape is all that the agent's memory is made from. Only the files outlive it.
  launch(why) {
    const { root, command, screen } = this.parts;
    if (why) this.draw({ rows: [[[why, "bold red"]], []] });
    else screen.replaceChildren();
    const files = this.panels.files ?? this.scene.files ?? {};
    this.start = { command: command.value, files, code: this.getCode() };
    this.tape = { inputs: [], stops: [], seen: 0, session: sessionIn(command.value), fresh: !this.panels.files };
    const stage = this.scene.stage ?? command.value.match(/ v(\d)/)?.[1];
    for (const part of root.querySelectorAll("[data-since]")) part.hidden = stage < part.dataset.since;
    this.advance();
  }

  saveFile(name, text) {
    if (!isSession(name) && this.give("files", { [name]: text })) return;
    this.panels.setFiles({ ...this.panels.files, [name]: text });
    this.launch(`(It starts again, with ${name} as you saved it.)`);
  }

  give(kind, value) {
    if (!this.waits) return false;
    if (JSON.stringify(this.getCode()) !== JSON.stringify(this.start.code)) {
      this.launch("(Your code has changed, so it starts again.)");
    }
    if (this.tape.inputs.length >= MAX_INPUTS) {
      this.end(`A conversation here holds ${MAX_INPUTS} lines.`);
      return false;
    }
    this.tape.inputs.push([kind, value]);
    this.advance();
    return true;
  }

  async advance() {
    const mine = (this.latest = Symbol()); // Stop, Kill and Start again overtake a run.
    const tape = { ...this.tape, width: columnsOf(this.parts.screen) };
    this.setState("running");
    const run = await callPython("talk.run", { ...this.start, tape }).catch((error) => ({
      frames: [],
      ending: error.message,
    }));
    for (const frame of run.frames) {
      if (this.latest !== mine) return;
      this.tape.seen += 1;
      this.draw(frame);
      this.panels.follow(frame);
      if (frame.wait) {
        this.setState("playing");
        await new Promise((resume) => setTimeout(resume, frame.wait * 1000));
      }
    }
    if (this.latest !== mine) return;
    this.panels.follow(run);
    const { keptAs } = this.scene;
    if (keptAs && JSON.stringify(this.panels.files).length < MAX_KEPT) saveWork(keptAs, this.panels.files);
    this.history = run.history ?? "";
    if (run.waits) this.setState(run.waits);
    else this.end(run.ending);
  }

  end(why) {
    this.draw({ rows: [[[why, "bold"]], [["Press Start again to go on.", "dim"]]] });
    this.setState("ended");
  }

  draw({ rows = [], stream, text }) {
    const { screen } = this.parts;
    if (!rows.length && !stream) return;
    screen.append(...rowElements(rows));
    if (stream && screen.lastChild?.className !== `as-${stream}`) {
      screen.append(element("div", "", `as-${stream}`));
    }
    if (stream) screen.lastChild.append(text);
    screen.scrollTop = screen.scrollHeight;
  }

  setState(state) {
    const { answers, lines, line, send, budget, fault, stop, kill, status } = this.parts;
    if (state === "running" && answers.contains(document.activeElement)) {
      this.parts.screen.focus({ preventScroll: true }); // The buttons are about to go.
    }
    this.root.dataset.state = state;
    this.waits = state in PROMPTS;
    status.textContent = state === "running" ? busyWith("") : "";
    line.placeholder = PROMPTS[state] ?? "";
    answers.hidden = state !== "answer";
    for (const control of [send, budget, fault]) control.disabled = !this.waits;
    for (const offer of lines.children) offer.disabled = state !== "message";
    stop.disabled = state !== "playing" && state !== "answer";
    kill.disabled = !this.panels.files;
    this.parts.screen.scrollTop = this.parts.screen.scrollHeight;
  }
}
