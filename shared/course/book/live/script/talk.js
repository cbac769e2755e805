// A conversation with an agent. guest/talk.py runs it from a tape of all the input so
// far, and gives back frames, which are played here.
import { button, columnsOf, element, isSame, onChoice, rowElements, stamp } from "./dom.js";
import { isSession, Panels } from "./panels.js";
import { busyWith, callPython } from "./python.js";
import { UNNAMED } from "./playground.js";
import { showTrace } from "./trace.js";

const MAX_INPUTS = 100; // Each one runs all the earlier ones again.
const PROMPTS = { message: "Type a message", answer: "Or say no, with a reason" };
const RESET = "Replace your files and sessions with new ones? Undo Reset brings them back, until the next Reset.";

export const sessionIn = (command) =>
  command.replace(/--record[ =]\S+/, "").match(/[\w.-]+\.jsonl/)?.[0] ?? UNNAMED;

export class Talk {
  // `code` gives a learner's files. Without it, the agent is the stage's own.
  // With a `playground`, the agent is the reader's own, and its files outlive the page.
  constructor(scene, code = () => null, playground = null) {
    const parts = (this.parts = stamp("talk"));
    Object.assign(this, { scene, getCode: code, playground, root: parts.root });
    this.panels = new Panels(parts, (name, text) => this.saveFile(name, text));
    parts.finish.hidden = parts.keys.hidden = !playground;
    playground?.onChange((news) => parts.warning.hidden && this.warn(news));
    parts.stop.hidden = parts.passing.hidden = Boolean(playground);
    parts.undo.hidden = !playground?.beforeReset;
    parts.command.value = scene.command.trim();
    this.suggest(scene);
    this.listen(parts);
  }

  listen({ command, answers, lines, form, line, budget, fault, stop, finish, kill, restart, reset, undo, trace }) {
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
    finish.onclick = () => this.give("end", null);
    kill.onclick = () => this.launch("(kill -9)");
    restart.onclick = () => this.launch();
    reset.onclick = () => this.reset();
    undo.onclick = () => this.replaceFiles(this.playground?.beforeReset ?? this.beforeReset);
    trace.onclick = () => this.trace(this.tape.session);
  }

  // What to type stands beside the box, since the page that says it may be out of sight.
  suggest({ lines = [], task = "" }) {
    this.parts.lines.replaceChildren(...lines.map((line) => button(line || "(start again)", line)));
    Object.assign(this.parts.task, { textContent: task, hidden: !task });
  }

  trace(name) {
    if (this.playground) return showTrace("your agent's latest run", this.history ?? "");
    const saved = this.panels.files?.[name];
    showTrace(saved ? name : "the latest conversation", saved || this.history || "");
  }

  runBelow(block, command, { isFresh, ...suggestions } = {}) {
    block.after(this.root);
    this.parts.command.value = command;
    this.suggest({ ...this.scene, ...suggestions });
    if (!isFresh || !this.reset()) this.launch();
    this.root.scrollIntoView({ block: "nearest" });
    this.parts.line.focus({ preventScroll: true });
  }

  // It asks first, if any of the files is the reader's own work.
  reset() {
    const isPrecious = this.playground || this.isEdited || this.panels.isTyping;
    if (isPrecious && !confirm(RESET)) return false;
    this.replaceFiles(null, isPrecious);
    this.isEdited = false;
    return true;
  }

  replaceFiles(files, isPrecious = true) {
    const { panels, playground } = this;
    if (panels.isTyping) panels.save();
    this.catchUp();
    const before = panels.files;
    if (isPrecious && before) {
      (playground ?? this).beforeReset = before;
      this.parts.undo.hidden = false;
    }
    this.isEdited = true;
    panels.clear();
    if (files) panels.setFiles({ ...before, ...files }); // Any made since Reset stay.
    this.begin();
  }

  // `why` marks a start that goes on from the last, so a -p line is not said twice.
  launch(why) {
    const { command } = this.parts;
    if (why) command.value = command.value.replace(/ -p ("[^"]*"|'[^']*'|\S+)/, "");
    this.catchUp();
    this.begin(why);
  }

  // Store this tab's files, and take up what other tabs have done.
  catchUp() {
    this.keep();
    const files = this.playground?.load();
    if (files) this.panels.setFiles(files);
  }

  // The tape is all that the agent's memory is made from. Only the files outlive it.
  begin(why) {
    const { root, command, screen } = this.parts;
    if (why) this.draw({ rows: [[[why, "bold red"]], []] });
    else screen.replaceChildren();
    const files = this.panels.files ?? this.scene.files ?? {};
    this.panels.forgetRequests();
    this.start = { command: command.value, files, code: this.getCode() };
    this.tape = { inputs: [], stops: [], seen: 0, session: sessionIn(command.value), fresh: !this.panels.files };
    const stage = this.scene.stage ?? command.value.match(/ v(\d)/)?.[1];
    for (const part of root.querySelectorAll("[data-since]")) part.hidden = stage < part.dataset.since;
    if (this.playground) this.parts.kill.hidden = false;
    this.advance();
  }

  keep() {
    if (!this.playground || !this.panels.files) return;
    this.warn(this.playground.save(this.panels.files));
  }

  warn(words) {
    Object.assign(this.parts.warning, { textContent: words, hidden: !words });
  }

  saveFile(name, text) {
    const files = { ...this.panels.files, [name]: text };
    if (text === null) delete files[name];
    this.panels.setFiles(files);
    this.isEdited = true;
    this.keep();
    if (text !== null && !isSession(name) && this.give("files", { [name]: text })) return;
    this.launch(`(It starts again, ${text === null ? `without ${name}` : `with ${name} as you saved it`}.)`);
  }

  give(kind, value) {
    if (!this.waits) return false;
    if (!isSame(this.getCode(), this.start.code)) {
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
    this.keep();
    this.history = run.history ?? "";
    this.parts.tokens.textContent = run.tokens ?? "";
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
    const { answers, lines, line, send, budget, fault, stop, finish, kill, status } = this.parts;
    if (state === "running" && answers.contains(document.activeElement)) {
      this.parts.screen.focus({ preventScroll: true }); // The buttons are about to go.
    }
    this.root.dataset.state = state;
    this.waits = state in PROMPTS;
    status.textContent = state === "running" ? busyWith("") : "";
    line.placeholder = PROMPTS[state] ?? "";
    answers.hidden = state !== "answer";
    for (const control of [send, budget, fault, finish]) control.disabled = !this.waits;
    for (const offer of lines.children) offer.disabled = state !== "message";
    stop.disabled = state !== "playing" && state !== "answer";
    kill.disabled = !this.panels.files;
    this.parts.screen.scrollTop = this.parts.screen.scrollHeight;
  }
}
