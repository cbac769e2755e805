// The files and sessions of the reader's own agent, which every tab shares.
import { loadWork, onOtherTab, saveWork, storedWork } from "./store.js";

export const UNNAMED = "new.jsonl"; // the session of a command that names none
const NAME = "playground";
const ROOM = 1_500_000; // characters, so that the browser always has room for code

const asMap = (files) => new Map(Object.entries(files ?? {}));

export class Playground {
  known = new Map(); // this tab's files, when it last loaded or stored them
  notice = "";

  onChange(told) {
    onOtherTab(NAME, () => told("Another tab has changed these files. Press Start again to see them."));
  }

  load() {
    if (this.isUnsaved) return null; // This tab has the only copy.
    const files = storedWork(NAME);
    this.known = asMap(files);
    return files;
  }

  // Stores only what this tab has changed. It returns anything that the reader must be told.
  save(files) {
    const [mine, merged] = [asMap(files), asMap(storedWork(NAME))];
    for (const name of new Set([...this.known.keys(), ...mine.keys()])) {
      const [before, now, theirs] = [this.known, mine, merged].map((each) => each.get(name));
      if (now === before) continue;
      if (![undefined, before, now].includes(theirs) && name !== UNNAMED) this.setAside(merged, name);
      if (mine.has(name)) merged.set(name, now);
      else merged.delete(name);
    }
    this.isUnsaved = !saveWork(NAME, Object.fromEntries(merged), { room: ROOM });
    if (this.isUnsaved) return whyUnsaved(mine);
    this.known = mine;
    return this.notice;
  }

  setAside(files, name) {
    let [copy, number] = [name, 1];
    while (files.has(copy)) copy = name.replace(/[^/]*$/, `other-tab-${number++}-$&`);
    files.set(copy, files.get(name));
    this.notice = `Another tab changed ${name} too. Its version is kept as ${copy}, which you will see after Start again.`;
  }

  get beforeReset() {
    return loadWork(`${NAME}-before-reset`);
  }

  set beforeReset(files) {
    saveWork(`${NAME}-before-reset`, files, { room: ROOM });
  }
}

function whyUnsaved(files) {
  const risk = "Your changes to these files will be lost when you close or reload the page";
  if (JSON.stringify([...files]).length <= ROOM) return `${risk}, since this browser refuses to store them. Download what you need.`;
  const [[largest]] = [...files].sort(([, a], [, b]) => b.length - a.length);
  return `${risk}, since they are over ${ROOM / 1e6} MB in all. Under Files and session, download and delete ${largest}, the largest.`;
}
