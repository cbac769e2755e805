// The page's Python: one worker, which takes calls in turn and is replaced if it breaks.
import { whenLoaded } from "./dom.js";

const GRACE = 3; // seconds for code to heed the alarm, before its worker is ended
const LONGEST = 90; // seconds for anything else, but for the start
let worker = null;
let queue = whenLoaded;

// Call a function in guest/, such as "labs.start".
export function callPython(name, values = {}) {
  const call = startPython().then(async () => {
    await ensureWorker();
    return send({ name, json: JSON.stringify(values) });
  });
  queue = call.catch(() => {});
  return call;
}

export function startPython() {
  return (queue = queue.then(ensureWorker).catch(() => {}));
}

export function busyWith(doing) {
  return document.documentElement.dataset.python === "ready" ? doing : "Starting Python…";
}

async function ensureWorker() {
  if (worker) return;
  const source = encodeURIComponent(document.getElementById("worker").textContent);
  const cargo = {};
  for (const part of document.querySelectorAll("[data-cargo]")) {
    cargo[part.dataset.cargo] = part.textContent;
  }
  worker = new Worker(`data:text/javascript,${source}`, { type: "module" });
  await send({ cargo });
  document.documentElement.dataset.python = "ready";
}

function send(message) {
  return new Promise((resolve, reject) => {
    let timer;
    const giveUp = (why) => {
      clearTimeout(timer);
      worker.terminate();
      worker = null;
      delete document.documentElement.dataset.python;
      reject(new Error(why));
    };
    const broke = (detail) =>
      message.cargo
        ? giveUp(`Python could not start. Try a recent Chrome or Firefox.\n${detail}`)
        : giveUp(`Python stopped, and will start again. Your work is safe.\n${detail}`);
    const stuck = () =>
      giveUp("Your code would not stop, so Python was ended. Is it an endless loop?");
    const allow = (seconds) => (timer = setTimeout(stuck, seconds * 1000));
    worker.onerror = (event) => broke(event.message ?? "");
    worker.onmessage = ({ data }) => {
      clearTimeout(timer);
      if ("alarm" in data) allow(data.alarm ? data.alarm + GRACE : LONGEST);
      if ("result" in data) resolve(JSON.parse(data.result));
      if ("error" in data) broke(data.error.trim().split("\n").at(-1));
    };
    if (!message.cargo) allow(LONGEST);
    worker.postMessage(message);
  });
}
