// A conversation with an agent. guest/talk.py runs it from a tape of all the input so
// far, and gives back frames, which are played here.
import { button, columnsOf, element, onChoice, rowElements, stamp } from "./dom.js";
import { Panels } from "./panels.js";
import { busyWith, callPython } from "./python.js";

const MAX_INPUTS = 100; // Each one runs all the earlier ones again.
const PROMPTS = { message: "Type a message", answer: "Or say no, with a reason" };

export class Talk {
  // `code` gives a learner's files. Without it, the agent is the stage's own.
  constructor(scene, code = () => null) {
    const parts = (this.parts = stamp("talk"));
    Object.assign(this, { firstScene: scene, getCode: code, root: parts.root });
    for (const part of parts.root.querySelectorAll("[data-since]")) {
      part.hidden = scene.stage < part.dataset.since;
    }
    this.panels = new Panels(parts);
    parts.title.textContent = code() ? "Talk to your agent" : `Talk to v${scene.stage}`;
    parts.lines.append(...scene.lines.map((line) => button(line, line)));
    this.listen(parts);
  }

  listen({ answers, lines, form, line, budget, fault, stop, kill, restart }) {
    onChoice(answers, (answer) => this.give("line", answer));
    onChoice(lines, (text) => this.give("line", text));
    form.onsubmit = (event) => {
      event.preventDefault();
      if (this.give("line", line.value)) line.value = "";
    };
    budget.onchange = () => budget.reportValidity() && this.give("budget", budget.valueAsNumber);
    fault.onchange = () => {
      this.give("fault", fault.value);
      fault.value = "";
    };
    stop.onclick = () => {
      this.tape.stops.push(this.tape.seen);
      this.advance();
    };
    kill.onclick = () => this.killAndResume();
    restart.onclick = () => this.restart();
  }

  restart() {
    this.parts.screen.replaceChildren();
    this.panels.clear();
    this.code = this.getCode();
    this.launch(this.firstScene);
  }

  // The tape is all that the agent's memory is made from. Only the files outlive it.
  killAndResume() {
    this.draw({ rows: [[["(kill -9)", "bold red"]], []] });
    this.launch({ ...this.scene, files: this.panels.files, resumes: true });
  }

  launch(scene) {
    this.scene = scene;
    this.tape = { inputs: [], stops: [], seen: 0 };
    this.advance();
  }

  give(kind, value) {
    if (!this.waits) return false;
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
    const { scene, code } = this;
    const tape = { ...this.tape, width: columnsOf(this.parts.screen) };
    this.setState("running");
    const run = await callPython("talk.run", { scene, tape, code }).catch((error) => ({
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
    if (run.waits) this.setState(run.waits);
    else this.end(run.ending);
  }

  end(why) {
    this.draw({ rows: [[[why, "bold red"]], [["Press Start again to go on.", "dim"]]] });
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
