// The trace of a conversation, or of a file that the reader drops on the page.
import { takeDrops } from "./dom.js";
import { callPython } from "./python.js";

const MAX_SESSION = 30e6; // bytes
const tracePage = document.getElementById("trace");
const frame = tracePage.querySelector("iframe");

function frameShows(html) {
  frame.srcdoc = html.replace("<title>", '<base href="about:srcdoc"><title>'); // for its links
  frame.hidden = false;
}

export async function showTrace(name, text) {
  location.hash = "trace";
  frameShows("Reading…");
  frameShows(await callPython("trace.page", { name, text }).catch(() => "Python stopped."));
}

async function traceFile(file) {
  if (file.size <= MAX_SESSION) return showTrace(file.name, await file.text());
  location.hash = "trace";
  frameShows("A session of over 30 MB needs a terminal: pinocchio trace FILE");
}

tracePage.querySelector("input").onchange = ({ target }) => target.files[0] && traceFile(target.files[0]);
frame.onload = () => takeDrops(frame.contentDocument, traceFile);
takeDrops(document, traceFile);
