// What stands beside a conversation: the requests, the files, and the context bar.
import { element, onChoice, pressOnly, rowElements } from "./dom.js";

const SESSION = "chat.jsonl";

export class Panels {
  constructor(parts) {
    this.parts = parts;
    onChoice(parts.tabs, (name) => this.open(name));
    parts.requests.onchange = () => this.drawRequest();
    parts.files.onchange = () => this.drawFile();
    this.clear();
    this.open(parts.tabs.querySelector("button:not([hidden])").value);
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
    const names = Object.keys(files).filter((name) => name !== SESSION);
    const changed = names.find((name) => files[name] !== before[name]);
    const chosen = changed ?? (this.parts.files.value || "greet.py");
    const options = names.map((name) => new Option(name, name, false, name === chosen));
    this.files = files;
    this.parts.files.replaceChildren(...options);
    this.drawFile();
    this.drawSession(files[SESSION] ?? "", before[SESSION] ?? "");
  }

  drawFile() {
    this.parts.file.textContent = this.files?.[this.parts.files.value] ?? "";
  }

  drawSession(text, before) {
    const { session, saved } = this.parts;
    const linesOf = (whole) => whole.match(/[^\n]+/g) ?? [];
    const old = linesOf(before).length;
    const rows = linesOf(text).map((line, index) => [[line, index < old ? "" : "new"]]);
    saved.textContent = text ? `${SESSION}. Click a line to see all of it.` : "Nothing is saved yet";
    session.replaceChildren(...rowElements(rows));
    for (const line of session.children) line.tabIndex = -1; // A click shows all of it.
    session.scrollTop = session.scrollHeight;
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
