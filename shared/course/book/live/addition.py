"""Everything that the live book adds to the plain one."""

import base64
import gzip
import re

from shared.course.book.document import Addition, read, script_source
from shared.course.book.live.guest.folders import zipped
from shared.course.book.live.notices import licences_section
from shared.course.book.live.sections import lab_sections, templates
from shared.course.book.live.sources import source_tree
from shared.course.book.live.vendor import ACE, PYODIDE

RUNTIME = (
    "pyodide.mjs",
    "pyodide.asm.mjs",
    "pyodide.asm.wasm",
    "pyodide-lock.json",
    "python_stdlib.zip",
)
EDITOR = [f"src-min-noconflict/{x}.js" for x in ("ace", "mode-python", "ext-searchbox")]
# Each comes after those that it imports.
MODULES = (
    "dom",
    "python",
    "trace",
    "panels",
    "store",
    "playground",
    "talk",
    "editor",
    "copies",
    "lab",
    "own",
    "offers",
    "main",
)


def addition() -> Addition:
    cargo, ace = PYODIDE.files(*RUNTIME), ACE.files(*EDITOR, "LICENSE")
    cargo["sources.json"] = source_tree(cargo["python_stdlib.zip"])
    cargo["python_stdlib.zip"] = zipped({})
    editor = inline(b";\n".join(ace[name] for name in EDITOR).decode())
    licences = licences_section(ace["LICENSE"].decode())
    tail = [
        f"<script>{editor}</script>",
        f'<script type="text/plain" id="worker">{inline(module("worker"))}</script>',
        *(packed(name, data) for name, data in cargo.items()),
    ]
    return Addition(
        style=read("live/talk.css") + read("live/lab.css"),
        script=inline("".join(map(module, MODULES))),
        sections=lab_sections() + licences + templates(),
        nav='<a href="#labs">Labs</a> <a href="#trace">Trace</a>',
        front=read("live/front.html"),
        tail="\n".join(tail),
        policy={
            "script-src": [script_source(editor), "'wasm-unsafe-eval'", "blob:"],
            "worker-src": ["data:"],
            "img-src": ["data:"],  # the editor's icons
        },
    )


def module(name: str) -> str:
    """The modules become one script, so each already has what it would import."""
    return re.sub(
        r"(?m)^import .* from .*\n|^export ", "", read(f"live/script/{name}.js")
    )


def inline(script: str) -> str:
    """A script that HTML's parser will neither end early nor change."""
    return re.sub(r"(?i)<(?=/?script|!--)", r"\\x3C", script).replace("\r", "")


def packed(name: str, data: bytes) -> str:
    text = base64.b64encode(gzip.compress(data, 6, mtime=0)).decode()
    return f'<script type="text/plain" data-cargo="{name}">{text}</script>'
