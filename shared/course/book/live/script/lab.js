// One lab's bench. The learner's text lives here and in the store, never only in Python.
import { drawCopies, withCopy } from "./copies.js";
import { columnsOf, element, isSame, rowElements, saveAs, stamp, takeDrops } from "./dom.js";
import { Editor } from "./editor.js";
import { busyWith, callPython } from "./python.js";
import { loadWork, onOtherTab, saveWork, showProgress, storedWork } from "./store.js";
import { Talk } from "./talk.js";

const ACTIONS = ["check", "talk", "solution", "apply", "reset", "keep", "download"];
const MAX_OPENED = 200_000; // bytes

export class Lab {
  constructor(section, about = JSON.parse(section.dataset.about)) {
    Object.assign(this, { section, about });
    const parts = (this.parts = stamp("bench"));
    section.append(parts.root);
    for (const part of parts.root.querySelectorAll(`[data-only~=${about.kind ?? "lab"}]`)) part.hidden = false;
    parts.hints = section.querySelector(".hints") ?? element("ol");
    parts.hint.onclick = () => this.work && this.hint();
    parts.halt.onclick = () => this.halt?.("The check was stopped");
    this.editor = new Editor(parts, {
      changed: (file, text) => this.edited(file, text),
      check: () => parts.check.click(),
    });
    for (const name of ACTIONS) parts[name].onclick = () => this.perform(name);
    parts.browse.onclick = () => parts.chooser.click();
    parts.chooser.onchange = () => {
      if (parts.chooser.files[0]) this.perform("openFile", parts.chooser.files[0]);
      parts.chooser.value = "";
    };
    takeDrops(parts.root, (file) => this.perform("openFile", file));
    onOtherTab(about.name, () => this.work && this.show((this.stored = storedWork(about.name))));
    this.perform("open");
  }

  // One action at a time. Any of them ends a check that is under way.
  perform(action, ...values) {
    const { parts } = this;
    this.halt?.("The check was stopped");
    parts.root.ariaBusy = "true";
    const mine = Promise.resolve(this.latest).then(async () => {
      parts.status.textContent = busyWith(action === "check" ? "Checking…" : "");
      try {
        if (!this.work) await this.open(); // again, if Python failed the first time
        if (action !== "open") await this[action](...values);
      } catch (error) {
        this.report([[[error.message, "bold yellow"]]], { staysPut: error.cause === "halt" });
      }
      parts.status.textContent = "";
      parts.root.ariaBusy = this.latest !== mine;
    });
    this.latest = mine;
  }

  ask(name, values) {
    return callPython(name, { name: this.about.name, ...values });
  }

  // Code that was never edited is made again, since it may be from an older book.
  async open() {
    const { name } = this.about;
    const first = loadWork(name);
    const fresh = first?.edited ? {} : await this.fresh(first?.state === "applied");
    const saved = loadWork(name); // Another tab may have typed meanwhile.
    this.stored = storedWork(name);
    this.show({ hints: 0, attempts: [], ...saved, ...(saved?.edited ? {} : fresh) });
    this.update({});
    if (this.about.talk) callPython("checks.prepare").catch(() => {}); // Check would say why.
  }

  async fresh(solved) {
    const made = await this.ask("labs.start", { solved });
    return { ...made, edited: false, state: solved ? "applied" : "started" };
  }

  show(work) {
    const isNew = !isSame(work.files, this.work?.files);
    this.work = work;
    if (isNew) this.editor.load(work.files, this.about.edited);
    if (isNew) this.outdate();
    this.drawHelp();
  }

  update(changes) {
    const { name } = this.about;
    const work = (this.work = { ...this.work, ...changes });
    const theirs = storedWork(name);
    if (theirs && !isSame(theirs, this.stored)) {
      // Another tab has saved, and this one never heard of it.
      const others = [...(theirs.attempts ?? []), { ...theirs, label: "From another tab" }];
      for (const other of others) if (other.edited) work.attempts = withCopy(work.attempts, other);
    }
    const isPrecious = work.edited || work.attempts.length > 0;
    this.parts.unsaved.hidden = saveWork(name, work, { isPrecious });
    this.stored = storedWork(name);
    if (this.shownState !== work.state) showProgress();
    this.shownState = work.state;
    this.drawHelp();
  }

  edited(file, text) {
    this.outdate();
    this.update({ files: { ...this.work.files, [file]: text }, edited: true, state: "started" });
  }

  // A verdict is only ever about the code that is on the screen. A failure stays, to work from.
  outdate() {
    const { outcome, report } = this.parts;
    const words = "You have changed the code since it was checked.";
    this.halt?.("You changed the code during the check");
    if (this.verdict === "passed") this.say(words, "dim");
    if (this.verdict !== "failed") return;
    this.verdict = null;
    report.prepend(element("div", words, "as-bold"));
    outcome.classList.add("stale");
  }

  drawHelp() {
    const { hints, attempts } = this.work;
    const shown = this.about.hints.slice(0, hints);
    if (shown.length !== this.parts.hints.children.length) {
      this.parts.hints.replaceChildren(...shown.map((hint) => element("li", hint)));
    }
    this.parts.hint.textContent = `Hint (${this.about.hints.length - shown.length} left)`;
    drawCopies(this.parts.copies, attempts, {
      open: (copy) => this.perform("replace", copy, "That copy is open."),
      erase: (copy) => this.update({ attempts: this.work.attempts.filter((other) => other !== copy) }),
    });
  }

  say(words, style = "") {
    this.report([[[words, style]]]);
  }

  report(rows, { verdict = null, notRun = [], staysPut = false } = {}) {
    const { outcome, report, skipped, apply } = this.parts;
    this.verdict = verdict;
    report.replaceChildren(...rowElements(rows));
    skipped.querySelector("b").textContent = notRun.length;
    skipped.lastChild.textContent = notRun.join("\n");
    skipped.hidden = !notRun.length;
    apply.hidden = true;
    const opens = outcome.hidden;
    outcome.hidden = false;
    outcome.classList.remove("stale");
    if (opens && this.work) this.editor.centre(); // It has just lost half of its room.
    outcome.scrollTop = 0;
    if (staysPut) return;
    for (const part of [outcome, report.firstChild]) part?.scrollIntoView({ block: "nearest" });
  }

  // Python's answer, unless `halt` is called first.
  async unlessHalted(call) {
    const halted = new Promise((_, reject) => {
      this.halt = (why) => reject(new Error(`${why}, so there is no verdict.`, { cause: "halt" }));
    });
    this.parts.halt.hidden = false;
    try {
      return await Promise.race([call, halted]);
    } finally {
      this.halt = null;
      this.parts.halt.hidden = true;
    }
  }

  async check() {
    const { files, applied } = this.work;
    const call = this.ask("checks.run", { files, applied, width: columnsOf(this.parts.editor) });
    const { state, rows, notRun } = await this.unlessHalted(call);
    this.update(state ? { state } : {});
    this.report(rows, { notRun, verdict: ["solved", "applied"].includes(state) ? "passed" : "failed" });
  }

  hint() {
    this.update({ hints: this.work.hints + 1 });
    this.parts.hints.lastChild.scrollIntoView({ block: "nearest" });
  }

  talk() {
    this.conversation ??= new Talk(this.about.talk, () => this.work.files);
    this.conversation.runBelow(this.parts.root, this.about.talk.command.trim(), { isFresh: true });
  }

  async solution() {
    this.report([[["From your code (-) to ours (+):", "dim"]], ...(await this.compare())]);
    this.parts.apply.hidden = false;
  }

  compare() {
    return this.ask("labs.compare", { files: this.work.files });
  }

  async apply() {
    this.replace(await this.fresh(true), "This is our solution. It does not count as solved.");
  }

  async reset() {
    this.replace(await this.fresh(false), "The code is as it was at the start.");
  }

  keep() {
    const label = prompt("A name for this copy", `Copy ${this.work.attempts.length + 1}`);
    if (label === null) return;
    this.update({ attempts: withCopy(this.work.attempts, this.work, label.trim() || "A copy") });
    this.parts.copies.open = true;
  }

  // A lab has many files, so there the name says which one is meant.
  async openFile(file) {
    const names = Object.keys(this.work.files);
    const name = names.length === 1 ? names[0] : file.name;
    if (!names.includes(name)) throw new Error(`This lab has no file called ${name}. Give yours the name of the one that it replaces.`);
    if (file.size > MAX_OPENED) throw new Error(`${file.name} is over ${MAX_OPENED / 1000} kB, which is the editor's limit.`);
    const text = (await file.text()).replace(/\r\n?/g, "\n");
    if (/[\0\ufffd]/.test(text)) throw new Error(`${file.name} is not text in UTF-8. Save it as that, and open it again.`);
    const files = { ...this.work.files, [name]: text };
    this.replace({ files, applied: this.work.applied, state: "started", edited: true }, `${file.name} is open.`);
  }

  // Text that the learner typed is never dropped. It joins the copies.
  replace({ files, applied, state, edited }, words) {
    const old = this.work;
    const isKept = old.edited && !isSame(old.files, files);
    this.show({ ...old, files, applied, state, edited });
    this.update({ attempts: isKept ? withCopy(old.attempts, old) : old.attempts });
    this.say(isKept ? `${words} What you had is under Copies.` : words);
  }

  async download() {
    const { files, applied } = this.work;
    const zip = await this.ask("labs.download", { files, applied });
    const { name } = this.about;
    saveAs(`${name}.zip`, Uint8Array.from(atob(zip), (char) => char.charCodeAt(0)));
    this.say(`Unzip it, and run: pinocchio lab check ./${name}`);
  }
}
