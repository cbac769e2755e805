// The reader's own agent: one bench, which moves to whichever lesson is open.
import { element, saveAs } from "./dom.js";
import { Lab } from "./lab.js";
import { callPython } from "./python.js";
import { Talk } from "./talk.js";

const FILE = "mine.py";

export class Own extends Lab {
  constructor() {
    super(element("div"), { name: FILE, hints: [], edited: [FILE] });
    for (const button of this.parts.root.querySelectorAll("[data-lab]")) button.hidden = true;
    this.parts.guide.hidden = false;
  }

  moveTo(slot) {
    this.stage = Number(slot.dataset.stage);
    this.parts.check.textContent = `Check stage ${this.stage}`;
    if (this.section.parentElement === slot) return;
    this.parts.outcome.hidden = true;
    this.conversation?.root.remove();
    slot.append(this.section);
    this.editor.centre();
  }

  fresh() {
    return { files: { [FILE]: document.getElementById("bench").dataset.first } };
  }

  async check() {
    this.report(await callPython("own.check", { text: this.work.files[FILE], stage: this.stage }));
  }

  talk(command, place = this.parts.root) {
    const options = ["", "", "", "--budget 750 ", "--session mine.jsonl "][this.stage - 1];
    const scene = { stage: 3, command: "", lines: [], keptAs: "playground" };
    this.conversation ??= new Talk(scene, () => this.work.files);
    this.conversation.runBelow(place, command ?? `pinocchio serve ${options}-- python ${FILE}`);
  }

  download() {
    saveAs(FILE, this.work.files[FILE]);
  }
}
