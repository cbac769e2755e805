// Runs Python, away from the page. The first message brings its files. Each later one
// is a call for `guest.answer`.

const SIGINT = 2;
let deadline = Infinity;
let looks = 0;

// Python reads item 0 of this very often, and takes it as a signal's number.
const signals = {
  get 0() {
    if (++looks % 16 || performance.now() < deadline) return 0;
    deadline = performance.now() + 500; // The code may catch the first.
    return SIGINT;
  },
  set 0(_) {},
};

function alarm(seconds) {
  deadline = seconds ? performance.now() + seconds * 1000 : Infinity;
  postMessage({ alarm: seconds });
}

function unpacked(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream, { headers: { "Content-Type": "application/wasm" } });
}

function writeAll(FS, texts) {
  const encoder = new TextEncoder();
  for (const [path, text] of Object.entries(texts)) {
    FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
    FS.writeFile(path, encoder.encode(text), { canOwn: true });
  }
}

async function boot(cargo) {
  const file = (name) => unpacked(cargo[name]);
  const load = async (name) => {
    const source = new Blob([await file(name).text()], { type: "text/javascript" });
    return import(URL.createObjectURL(source));
  };
  // Pyodide fetches its parts. They come from memory, and nothing else can be had.
  self.fetch = async (address) => file(String(address).split("/").pop());
  const [loader, runtime] = await Promise.all(["pyodide.mjs", "pyodide.asm.mjs"].map(load));
  const pyodide = await loader.loadPyodide({
    indexURL: "file:///pyodide/",
    createPyodideModule: runtime.default,
    env: {
      HOME: "/home/you",
      PYTHONPATH: "/library:/packages:/course",
      PYTHONDONTWRITEBYTECODE: "1",
      PYTHONBREAKPOINT: "0", // Nobody could type to a debugger.
    },
    fsInit: async (FS) => writeAll(FS, await file("sources.json").json()),
    stdin: () => null,
    stdout() {},
    stderr() {},
  });
  pyodide.registerJsModule("worker", { alarm });
  pyodide.pyimport("shared.course.book.live.guest.talk");
  pyodide.setInterruptBuffer(signals);
  return pyodide.pyimport("shared.course.book.live.guest").answer;
}

let answer;
onmessage = async ({ data }) => {
  try {
    answer ??= await boot(data.cargo);
    postMessage({ result: data.cargo ? "null" : answer(data.name, data.json) });
  } catch (error) {
    postMessage({ error: String(error.message ?? error) });
  }
};
