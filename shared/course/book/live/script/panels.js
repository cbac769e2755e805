// What stands beside a conversation: the requests, the files, and the context bar.
import { element, onChoice, pressOnly, rowElements, saveAs } from "./dom.js";

export const isSession = (name) => name.endsWith(".jsonl");

// Why no file can have this name, or nothing if one can.
function objectionTo(name, others) {
  const isPlain = (part) => /^[^\\\p{Cc}]{1,60}$/u.test(part) && !/^\.\.?$/.test(part);
  if (!name.split("/").every(isPlain)) return "Use a name such as todo.txt or src/app.py, with up to 60 letters in each part.";
  const file = others.find((other) => name.startsWith(`${other}/`));
  if (file) return `${file} is a file, so it cannot hold another.`;
  if (others.some((other) => other.startsWith(`${name}/`))) return `${name} is a folder already.`;
}

export class Panels {
  // `saved` is told of a file that the reader has changed. Its text is null if it is deleted.
  constructor(parts, saved) {
    Object.assign(this, { parts, saved });
    onChoice(parts.tabs, (name) => this.open(name));
    parts.requests.onchange = () => this.drawRequest();
    parts.files.onchange = () => this.choose(parts.files.value);
    parts.save.onclick = () => this.save();
    parts.fetch.onclick = () => saveAs(this.name, parts.file.value);
    parts.create.onclick = () => this.create(prompt("The new file's name")?.trim());
    parts.erase.onclick = () => {
      if (!this.name || !confirm(`Delete ${this.name}?`)) return;
      parts.file.value = this.shown;
      saved(this.name, null);
    };
    this.clear();
    this.open("request");
  }

  clear() {
    this.files = this.name = null;
    this.forgetRequests();
  }

  forgetRequests() {
    this.requests = [];
    this.parts.requests.replaceChildren(new Option("Nothing has been sent yet"));
    this.parts.request.replaceChildren();
  }

  get isTyping() {
    return Boolean(this.name) && this.parts.file.value !== this.shown;
  }

  save() {
    this.shown = this.parts.file.value;
    if (this.name) this.saved(this.name, this.shown);
  }

  choose(name) {
    if (this.isTyping && confirm(`Save your changes to ${this.name}?`)) this.save();
    this.drawFile(name);
  }

  create(name) {
    if (!name || !this.files) return;
    const objection = objectionTo(name, Object.keys(this.files));
    if (objection) return alert(objection);
    if (!Object.hasOwn(this.files, name)) this.saved(name, "");
    this.choose(name);
  }

  open(name) {
    pressOnly(this.parts.tabs, name);
    for (const pane of this.parts.root.querySelectorAll("[data-pane]")) {
      pane.hidden = pane.dataset.pane !== name;
    }
    this.drawRequest();
  }

  follow({ request, files, context }) {
    if (request) this.addRequest(request);
    if (files) this.setFiles(files);
    if (context) this.drawContext(context);
  }

  addRequest(rows) {
    const { requests } = this.parts;
    const fresh = rows.filter(([[, style]]) => style === "new").length;
    const label = `Request ${this.requests.push(rows)}: ${rows.length - 2} ${rows.length === 3 ? "message" : "messages"}, ${fresh} new`;
    requests[this.requests.length - 1] = new Option(label);
    requests.selectedIndex = this.requests.length - 1;
    this.drawRequest();
  }

  drawRequest() {
    const { request, requests } = this.parts;
    request.replaceChildren(...rowElements(this.requests[requests.selectedIndex] ?? []));
    request.scrollTop = (request.querySelector(".as-new")?.offsetTop ?? 0) - 60;
  }

  // It shows the file that has changed, unless the reader is typing in another.
  setFiles(files) {
    const before = this.files ?? files;
    const names = Object.keys(files);
    const changed = names.find((name) => files[name] !== before[name] && !isSession(name));
    this.files = files;
    this.parts.files.replaceChildren(...names.map((name) => new Option(name, name)));
    if (this.isTyping) this.parts.files.value = this.name;
    else this.drawFile([changed, this.name, "greet.py", ...names].find((name) => names.includes(name)));
  }

  drawFile(name = "") {
    const { file, files } = this.parts;
    files.value = this.name = name;
    file.value = this.files[name] ?? "";
    file.scrollTop = isSession(name) ? file.scrollHeight : 0;
    this.shown = file.value;
  }

  drawContext({ sizes, budget }) {
    const { meter, legend, used } = this.parts;
    const total = sizes.reduce((sum, [, size]) => sum + size, 0);
    const pieces = sizes.map(([, size]) => {
      const piece = element("span");
      piece.style.width = `${(100 * size) / Math.max(total, budget)}%`;
      return piece;
    });
    meter.replaceChildren(...pieces);
    legend.replaceChildren(...sizes.map(([name, size]) => element("span", `${name} ${size}`)));
    used.textContent = `${total} of ${budget} tokens`;
    this.parts.budget.value = budget;
  }
}
