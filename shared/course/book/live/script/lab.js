// One lab's bench. The learner's text lives here and in the store, never only in Python.
import { columnsOf, element, rowElements, saveAs, stamp } from "./dom.js";
import { Editor } from "./editor.js";
import { busyWith, callPython } from "./python.js";
import { loadWork, onOtherTab, saveWork, showProgress } from "./store.js";
import { Talk } from "./talk.js";

const ACTIONS = ["check", "talk", "solution", "apply", "reset", "restore", "download"];

export class Lab {
  constructor(section, about = JSON.parse(section.dataset.about)) {
    Object.assign(this, { section, about });
    const parts = (this.parts = stamp("bench"));
    section.append(parts.root);
    parts.hints = section.querySelector(".hints") ?? element("ol");
    parts.hint.onclick = () => this.work && this.hint();
    this.editor = new Editor(parts, {
      changed: (file, text) => this.edited(file, text),
      check: () => parts.check.click(),
    });
    for (const name of ACTIONS) parts[name].onclick = () => this.perform(name);
    onOtherTab(this.about.name, () => this.show(loadWork(this.about.name)));
    this.perform("open");
  }

  async perform(action) {
    const { parts } = this;
    if (parts.root.ariaBusy === "true") return;
    parts.root.ariaBusy = "true";
    parts.status.textContent = busyWith(action === "check" ? "Checking…" : "");
    try {
      if (!this.work) await this.open(); // again, if Python failed the first time
      if (action !== "open") await this[action]();
    } catch (error) {
      this.report([[[error.message, "bold red"]]]);
    }
    parts.status.textContent = "";
    parts.root.ariaBusy = "false";
  }

  ask(name, values) {
    return callPython(name, { name: this.about.name, ...values });
  }

  async open() {
    const saved = loadWork(this.about.name);
    const fresh = saved?.files ? {} : await this.fresh(false);
    this.show({ hints: 0, attempts: [], ...fresh, ...loadWork(this.about.name) });
    this.update({});
    if (this.about.talk) callPython("checks.prepare").catch(() => {}); // Check would say why.
  }

  async fresh(solved) {
    const made = await this.ask("labs.start", { solved });
    return { ...made, edited: false, state: solved ? "applied" : "started" };
  }

  show(work) {
    this.work = work;
    this.editor.load(work.files, this.about.edited);
    this.drawHelp();
  }

  update(changes) {
    this.work = { ...this.work, ...changes };
    this.parts.unsaved.hidden = saveWork(this.about.name, this.work);
    if (this.shownState !== this.work.state) showProgress();
    this.shownState = this.work.state;
  }

  edited(file, text) {
    if (this.isPassing) this.report([[["You have changed the code since it was checked.", "dim"]]]);
    this.update({ files: { ...this.work.files, [file]: text }, edited: true, state: "started" });
  }

  drawHelp() {
    const shown = this.about.hints.slice(0, this.work.hints);
    this.parts.hints.replaceChildren(...shown.map((hint) => element("li", hint)));
    this.parts.hint.textContent = `Hint (${this.about.hints.length - shown.length} left)`;
    this.parts.restore.hidden = !this.work.attempts.length;
  }

  report(rows, notRun = []) {
    const { outcome, report, skipped, apply } = this.parts;
    report.replaceChildren(...rowElements(rows));
    this.isPassing = /^(Solved|All|Passed)/.test(report.textContent) && !report.querySelector(".as-red");
    skipped.querySelector("b").textContent = notRun.length;
    skipped.lastChild.textContent = notRun.join("\n");
    skipped.hidden = !notRun.length;
    apply.hidden = true;
    const opens = outcome.hidden;
    outcome.hidden = false;
    if (opens && this.work) this.editor.centre(); // It has just lost half of its room.
    outcome.scrollTop = 0;
    outcome.scrollIntoView({ block: "nearest" });
  }

  async check() {
    const { files, applied } = this.work;
    const width = columnsOf(this.parts.editor);
    const { state, rows, notRun } = await this.ask("checks.run", { files, applied, width });
    if (files === this.work.files) this.update(state ? { state } : {});
    else rows.push([["\nYou have changed the code since this check began.", "yellow"]]);
    this.report(rows, notRun);
  }

  hint() {
    this.update({ hints: this.work.hints + 1 });
    this.drawHelp();
    this.parts.hints.lastChild.scrollIntoView({ block: "nearest" });
  }

  talk() {
    this.conversation ??= new Talk(this.about.talk, () => this.work.files);
    this.section.append(this.conversation.root);
    this.conversation.reset();
    this.conversation.root.scrollIntoView({ block: "nearest" });
    this.conversation.parts.line.focus({ preventScroll: true });
  }

  async solution() {
    const rows = await this.ask("labs.compare", { files: this.work.files });
    this.report([[["From your code (-) to ours (+):", "dim"]], ...rows]);
    this.parts.apply.hidden = false;
  }

  async apply() {
    this.replace(await this.fresh(true), "This is our solution. It does not count as solved.");
  }

  async reset() {
    this.replace(await this.fresh(false), "The lab is as it was at the start.");
  }

  restore() {
    const [latest, ...older] = this.work.attempts;
    this.work.attempts = older;
    this.replace(latest, "Your attempt is back.", "push");
  }

  // Text that the learner typed is never dropped. It joins the attempts that are kept.
  replace(next, words, keep = "unshift") {
    const { files, applied, state, edited, attempts } = this.work;
    if (edited) attempts[keep]({ files, applied, state, edited });
    this.update(next);
    this.show(this.work);
    this.report([[[edited ? `${words} What you had is kept.` : words, ""]]]);
  }

  async download() {
    const { files, applied } = this.work;
    const zip = await this.ask("labs.download", { files, applied });
    const { name } = this.about;
    saveAs(`${name}.zip`, Uint8Array.from(atob(zip), (char) => char.charCodeAt(0)));
    this.report([[[`Unzip it, and run: pinocchio lab check ./${name}`, ""]]]);
  }
}
