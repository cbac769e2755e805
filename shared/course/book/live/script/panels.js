// What stands beside a conversation: the requests, the files, and the context bar.
import { element, onChoice, pressOnly, rowElements, saveAs } from "./dom.js";

export const isSession = (name) => name.endsWith(".jsonl");

export class Panels {
  // `saved` is told of a file that the reader has changed.
  constructor(parts, saved) {
    this.parts = parts;
    onChoice(parts.tabs, (name) => this.open(name));
    parts.requests.onchange = () => this.drawRequest();
    parts.files.onchange = () => this.drawFile();
    parts.save.onclick = () => saved(parts.files.value, (this.shown = parts.file.value));
    parts.fetch.onclick = () => saveAs(parts.files.value, parts.file.value);
    parts.create.onclick = () => {
      const name = prompt("The new file's name")?.trim();
      if (name) saved(name, this.files[name] ?? "");
    };
    this.clear();
    this.open("request");
  }

  clear() {
    this.files = null;
    this.requests = [];
    this.parts.requests.replaceChildren(new Option("Nothing has been sent yet"));
    this.parts.request.replaceChildren();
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
    const label = `Request ${this.requests.push(rows)}: ${rows.length - 2} messages, ${fresh} new`;
    requests[this.requests.length - 1] = new Option(label);
    requests.selectedIndex = this.requests.length - 1;
    this.drawRequest();
  }

  drawRequest() {
    const { request, requests } = this.parts;
    request.replaceChildren(...rowElements(this.requests[requests.selectedIndex] ?? []));
    request.scrollTop = (request.querySelector(".as-new")?.offsetTop ?? 0) - 60;
  }

  setFiles(files) {
    const before = this.files ?? files;
    const names = Object.keys(files);
    const changed = names.find((name) => files[name] !== before[name] && !isSession(name));
    const chosen = changed ?? (this.parts.files.value || "greet.py");
    const isTyping = this.files && this.parts.file.value !== this.shown;
    this.files = files;
    if (isTyping) return;
    this.parts.files.replaceChildren(...names.map((n) => new Option(n, n, false, n === chosen)));
    this.drawFile();
  }

  drawFile() {
    const { file, files } = this.parts;
    file.value = this.files?.[files.value] ?? "";
    file.scrollTop = isSession(files.value) ? file.scrollHeight : 0;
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
