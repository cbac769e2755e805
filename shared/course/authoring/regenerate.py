"""`python -m shared.course.authoring.regenerate [PAGE ...]` writes again each block
of code, diff and transcript in the Markdown, and the README's picture.

A generated block is a fenced block straight after one of these comments:

    <!-- code: PATH [NAME ...] -->     a source file, or those pieces (or LIST[N])
    <!-- diff: STAGE NAME ... -->      what that stage changed in those pieces
    <!-- run: COMMAND :: LINE ... -->  a real run, with those lines typed
    <!-- end: COMMAND :: LINE ... -->  the same, showing only its last turn
    <!-- file: PATH -->                a file that the page's runs have left behind
"""

import ast
import contextlib
import gc
import io
import re
import shlex
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

from shared.cli import dispatch, stages
from shared.course import changes, demo
from shared.course.definitions import name_of, pieces, text_of
from shared.course.player import child_environment, own_settings
from shared.errors import Failure, NotInstalled
from shared.launch import as_program
from shared.mock.engine import Mock
from shared.mock.server import DEFAULT_URL, serving
from shared.ui.drawing import PROMPT

BLOCK = re.compile(
    r"(<!-- (code|diff|run|end|file): (.*) -->\n)(?:```.*\n(?:.*\n)*?```\n)?"
)


def pages() -> list[Path]:
    found = [stages.ROOT / "README.md", *sorted(stages.ROOT.glob("docs/*.md"))]
    return found + [page for s in stages.STAGES for page in sorted(s.rglob("*.md"))]


def refreshed(page: Path) -> str:
    """A page's runs share one folder, in order, as they do for its reader."""
    with tempfile.TemporaryDirectory() as temporary:
        checkout = Path(temporary).resolve()
        (checkout / stages.NAMES[0]).mkdir()
        (checkout / "pyproject.toml").touch()
        with contextlib.chdir(checkout), own_settings():
            text = page.read_text(encoding="utf-8")
            return BLOCK.sub(fresh, text)


def fresh(found: re.Match[str]) -> str:
    """A demo that this machine cannot play keeps the transcript that it has."""
    if demo.why_unavailable(found[3].removeprefix("pinocchio demo ")):
        return found[0]
    return found[1] + block(found[2], found[3])


def block(kind: str, what: str) -> str:
    makers = {"code": code, "diff": diff, "run": run, "end": end, "file": file}
    language = {"code": "python", "diff": "diff", "file": "json"}.get(kind, "console")
    return f"```{language}\n{makers[kind](what).rstrip()}\n```\n"


def code(what: str) -> str:
    path, *names = what.split()
    source = (stages.ROOT / path).read_text(encoding="utf-8")
    found = pieces(Path(path).name, source)

    def text(name: str) -> str:
        if item := re.fullmatch(r"(\w+)\[(\d+)\]", name):
            node = found[item[1]].node
            assert isinstance(node, ast.Assign) and isinstance(node.value, ast.List)
            element = node.value.elts[int(item[2])]
            return f"{ast.get_source_segment(source, element, padded=True)}\n"
        if name not in found:  # a constant at the top of the file
            named = [node for node in ast.parse(source).body if name_of(node) == name]
            return f"{ast.get_source_segment(source, named[0])}\n"
        return text_of(source, found[name])

    return "\n".join(textwrap.dedent(text(name)) for name in names) or source


def diff(what: str) -> str:
    name, *wanted = what.split()
    stage = stages.find(name)
    earlier = stages.STAGES[stages.number_of(stage) - 2]
    hunks = {h.name: h for h in changes.hunks(changes.changes(earlier, stage)[0])}
    rows = []
    for hunk in (hunks[name] for name in wanted):
        for line in changes.near_changes(hunk.lines):
            rows.append(line.mark + hunk.change.text(line) if line else " ...")
        rows.append("")
    return "\n".join(row.rstrip() for row in rows)


def file(what: str) -> str:
    return Path(what).read_text(encoding="utf-8")


def run(what: str) -> str:
    command, *lines = what.split(" :: ")
    program, *argv = shlex.split(command)
    status, output = python(argv) if program == "python" else pinocchio(argv, lines)
    if status and NotInstalled.ADVICE in output:
        raise NotInstalled(argv[-1])
    if status:
        raise Failure(f"`{command}` ended with status {status}: {output}")
    rows = []
    for row in output.replace(str(Path.cwd()), "...").split("\n"):
        # As a terminal of 80 columns would show it.
        wrapped = textwrap.wrap(row, 80, break_long_words=False, break_on_hyphens=False)
        rows += wrapped if len(row) > 80 else [row.rstrip()]
    return f"$ {command}\n" + "\n".join(rows)


def end(what: str) -> str:
    command, _, output = run(what).partition("\n")
    return f"{command}\n...\n{output[output.rindex(PROMPT) :]}"


def pinocchio(argv: list[str], lines: list[str]) -> tuple[int, str]:
    output, keyboard = io.StringIO(), sys.stdin
    sys.stdin = io.TextIOWrapper(io.BytesIO("\n".join(lines).encode()), "utf-8")
    try:
        with contextlib.redirect_stdout(output), contextlib.redirect_stderr(output):
            return dispatch.main(argv), output.getvalue()
    finally:
        sys.stdin = keyboard
        gc.collect()  # frees the session's lock, as the end of a process would


def python(argv: list[str]) -> tuple[int, str]:
    """Run an example, with a mock where `pinocchio serve` would be."""
    with serving(Mock().handle) as server:
        rest = [word.replace(DEFAULT_URL, server.url) for word in argv[1:]]
        done = subprocess.run(
            [sys.executable, stages.ROOT / argv[0], *rest],
            env=child_environment(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
    return done.returncode, done.stdout


def main() -> int:
    from shared.course.authoring.screenshot import PICTURE, picture

    named = [Path(name).resolve() for name in sys.argv[1:]]
    for path in named or [*pages(), PICTURE]:
        try:
            text = picture() if path == PICTURE else refreshed(path)
        except NotInstalled as missing:
            print(f"Left {path.relative_to(stages.ROOT)} as it is. {missing}")
            continue
        if not path.exists() or path.read_bytes() != text.encode():
            path.write_bytes(text.encode())
            print(path.relative_to(stages.ROOT))
    return 0


if __name__ == "__main__":
    sys.exit(as_program(main))
