// Ace, with a tab for each of a lab's files. Each keeps its own cursor and undo.
import { button, onChoice, pressOnly } from "./dom.js";

const NOT_FOR_EDITING = /^__\w+__\.py$|\.md$/;

export class Editor {
  constructor({ editor, tabs }, { changed, check }) {
    Object.assign(this, { tabs, changed });
    this.ace = window.ace.edit(editor, {
      theme: { cssClass: "ace-book" },
      showPrintMargin: false,
      behavioursEnabled: false, // It adds no bracket or quote that was not typed.
      readOnly: true, // until there is a file to type in
      enableKeyboardAccessibility: true, // Escape leaves it, as Tab indents.
      textInputAriaLabel: "Your code",
    });
    this.ace.commands.addCommand({
      name: "check",
      bindKey: { win: "Ctrl-Enter|Ctrl-S", mac: "Command-Enter|Command-S" },
      exec: check,
    });
    for (const name of ["showSettingsMenu", "openCommandPalette", "goToNextError", "goToPreviousError"]) {
      this.ace.commands.removeCommand(name); // Each would fetch more of Ace.
    }
    onChoice(tabs, (name) => this.open(name));
  }

  // `first` names the files that the lab is about.
  load(files, first) {
    const all = new Set([...first, ...Object.keys(files)]);
    const names = [...all].filter((name) => name in files && !NOT_FOR_EDITING.test(name));
    this.sessions = new Map(names.map((name) => [name, this.session(name, files[name])]));
    this.tabs.replaceChildren(...names.map((name) => button(name, name)));
    for (const tab of this.tabs.children) tab.classList.toggle("yours", first.includes(tab.value));
    this.ace.setReadOnly(false);
    this.open(names.includes(this.current) ? this.current : names[0]);
  }

  session(name, text) {
    const session = window.ace.createEditSession(text, "ace/mode/python");
    session.setOptions({ useWorker: false, newLineMode: "unix", foldStyle: "manual", wrap: true });
    session.on("change", () => this.changed(name, session.getValue()));
    const todo = text.split("\n").findIndex((line) => line.includes("# TODO"));
    session.selection.moveTo(Math.max(todo, 0), 0);
    return session;
  }

  open(name) {
    this.current = name;
    pressOnly(this.tabs, name);
    this.ace.setSession(this.sessions.get(name));
    this.centre();
  }

  centre() {
    this.ace.resize(true);
    this.ace.scrollToLine(this.ace.getCursorPosition().row, true, false);
  }
}
