"""`python -m shared.course.authoring.regenerate [PAGE ...]` writes again each block
of code, diff and transcript in the Markdown, and the README's picture.

A generated block is a fenced block straight after one of these comments:

    <!-- code: PATH [NAME ...] -->      a file, or those pieces of it
    <!-- diff: STAGE NAME ... -->       what that stage changed in those pieces
    <!-- minimal: STAGE -->             what that stage changed in minimal.py
    <!-- run: COMMAND :: LINE ... -->   a real run, with those lines typed
    <!-- end: COMMAND :: LINE ... -->   the same, showing only its last turn
    <!-- fail: COMMAND :: LINE ... -->  a run that must end with an error
    <!-- do: COMMAND :: LINE ... -->    a step that the prose describes; no block
    <!-- file: PATH -->                 a file that the page's runs have left behind

A stage's minimal.py stands in for the reader's own agent, and is shown as mine.py. So
does unfixed/NAME, which is one of them with a fault from docs/examples/unfixed.toml.
The line ^C is typed as Ctrl-C.
"""

import ast
import contextlib
import difflib
import re
import shlex
import subprocess
import sys
import tempfile
import textwrap
import tomllib
from pathlib import Path
from subprocess import PIPE, STDOUT

from shared.cli import stages
from shared.course import changes, demo
from shared.course.authoring.screenshot import PICTURE, picture
from shared.course.definitions import name_of, pieces, text_of
from shared.course.player import child_environment
from shared.errors import Failure, NotInstalled
from shared.launch import as_program
from shared.ui.drawing import PROMPT

KINDS = "code|diff|minimal|run|end|fail|do|file"
BLOCK = re.compile(rf"(<!-- ({KINDS}): (.*) -->\n)(?:```.*\n(?:.*\n)*?```\n)?")
LANGUAGES = {".py": "python", ".diff": "diff"}
MINE = re.compile(r"v\d_\w+/minimal\.py|unfixed/[\w-]+|docs/\w+/one_file_agent\.py")
# Runs a script, and shows each line as the script reads it, as if it were typed then.
ECHO = """import io, sys
class Keyboard(io.BytesIO):
    def readline(self):
        print(end=(line := super().readline()).decode())
        if line.startswith(b"^C"):
            raise KeyboardInterrupt
        return line
sys.stdin = io.TextIOWrapper(Keyboard(sys.stdin.buffer.read()))
exec(sys.argv[1])"""


def pages() -> list[Path]:
    found = [stages.ROOT / "README.md", *sorted(stages.ROOT.glob("docs/*.md"))]
    return found + [page for s in stages.STAGES for page in sorted(s.rglob("*.md"))]


def refreshed(page: Path) -> str:
    """A page's runs share one folder, in order, as they do for its reader."""

    def fresh(found: re.Match[str]) -> str:
        if demo.why_unavailable(found[3].removeprefix("pinocchio demo ")):
            return found[0]  # This machine cannot play it, so it keeps what it has.
        try:
            return found[1] + block(found[2], found[3])
        except NotInstalled:
            raise
        except (Failure, LookupError, OSError, SyntaxError) as error:
            line = found.string.count("\n", 0, found.start()) + 1
            why = f"There is no {error}." if isinstance(error, KeyError) else error
            raise Failure(f"{page}, line {line}, `{found[3]}`: {why}") from error

    text = page.read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory() as checkout, contextlib.chdir(checkout):
        Path(stages.NAMES[0]).mkdir()
        Path("pyproject.toml").touch()
        return BLOCK.sub(fresh, text)


def block(kind: str, what: str) -> str:
    if kind == "code":
        suffix = Path(what.split()[0]).suffix
        language, text = LANGUAGES.get(suffix, "text"), code(*what.split())
    elif kind == "file":
        language, text = "json", Path(what).read_text(encoding="utf-8").strip()
    elif kind in ("diff", "minimal"):
        language, text = "diff", (diff if kind == "diff" else minimal)(*what.split())
    else:
        language, text = "console", transcript(kind, *what.split(" :: "))
    rows = [row.rstrip() for row in text.rstrip().split("\n")]
    return "" if kind == "do" else "\n".join([f"```{language}", *rows, "```\n"])


def code(path: str, *names: str) -> str:
    source = (stages.ROOT / path).read_text(encoding="utf-8")
    found = pieces(Path(path).name, source)

    def text(name: str) -> str:
        if name in found:
            return text_of(source, found[name])
        constants = {name_of(node): node for node in ast.parse(source).body}
        return f"{ast.get_source_segment(source, constants[name])}\n"

    return "\n".join(textwrap.dedent(text(name)) for name in names) or source


def with_earlier(name: str) -> tuple[Path, Path]:
    stage = stages.find(name)
    return stages.STAGES[stages.number_of(stage) - 2], stage


def diff(name: str, *wanted: str) -> str:
    hunks = {h.name: h for h in changes.hunks(changes.changes(*with_earlier(name))[0])}
    rows = []
    for hunk in (hunks[name] for name in wanted):
        for line in changes.near_changes(hunk.lines):
            rows.append(line.mark + hunk.change.text(line) if line else " ...")
        rows.append("")
    return "\n".join(rows)


def minimal(name: str) -> str:
    old, new = ((s / "minimal.py").read_text("utf-8") for s in with_earlier(name))
    rows = difflib.unified_diff(old.split("\n"), new.split("\n"), n=1, lineterm="")
    return "\n".join(" ..." if row[0] == "@" else row for row in list(rows)[3:])


def transcript(kind: str, command: str, *lines: str) -> str:
    typed = "".join(f"{line}\n" for line in lines).encode()
    if "capstone" in command and (mine := MINE.search(command)):  # It shows no typing.
        Path("mine.py").write_text(own_agent(mine[0]), encoding="utf-8")
        command = MINE.sub("mine.py", command)
    argv = [part for word in shlex.split(command) for part in expanded(word)]
    env = child_environment() | {"COLUMNS": "80", "FORCE_COLOR": "", "NO_COLOR": "1"}
    done = subprocess.run(argv, input=typed, env=env, stdout=PIPE, stderr=STDOUT)
    output = done.stdout.decode().replace(str(Path.cwd()), "...")
    output = output.replace(f"{shlex.quote(sys.executable)} -u", "python")
    output = re.sub(r"(?m)(?<=call last\):\n)(  .*\n)+", "  ...\n", output)
    if MINE.search(command):  # It is shown as it stands before the reader leaves it.
        output = re.split(r"(?:you> )?\n(?:Tokens in \d|Your command ended)", output)[0]
    if done.returncode and NotInstalled.ADVICE in output:
        raise NotInstalled(argv[-1])
    if bool(done.returncode) != (kind == "fail"):
        raise Failure(f"It ended with status {done.returncode}: {output}")
    if kind == "end":
        output = f"...\n{output[output.rindex(PROMPT) :]}"
    rows = [f"$ {MINE.sub('mine.py', command)}"]
    for row in output.splitlines():  # as a terminal of 80 columns would show it
        wrapped = textwrap.wrap(row, 80, break_long_words=False, break_on_hyphens=False)
        rows += wrapped if len(row) > 80 else [row]
    return "\n".join(rows)


def expanded(word: str) -> list[str]:
    """A word of a command as the reader types it, in this checkout and this Python."""
    if word in ("python", "pinocchio"):
        return [sys.executable, "-u", *(["-m", "shared"] if word != "python" else [])]
    if MINE.fullmatch(word):
        return ["-c", ECHO, own_agent(word)]
    return [str(stages.ROOT / word) if word.startswith("docs/") else word]


def own_agent(name: str) -> str:
    if not name.startswith("unfixed/"):
        return (stages.ROOT / name).read_text(encoding="utf-8")
    fault = tomllib.loads(stages.example("unfixed.toml"))[name.partition("/")[2]]
    source = own_agent(fault["file"])
    if source.count(fault["old"]) != 1:
        raise Failure(f"The fault no longer fits {fault['file']}.")
    return source.replace(fault["old"], fault["new"])


def main() -> int:
    named = [Path(name).resolve() for name in sys.argv[1:]]
    for path in named or [*pages(), PICTURE]:
        try:
            text = picture() if path == PICTURE else refreshed(path)
        except NotInstalled as missing:
            print(f"Left {path} as it is. {missing}")
            continue
        if not path.exists() or path.read_bytes() != text.encode():
            path.write_bytes(text.encode())
            print(path)
    return 0


if __name__ == "__main__":
    sys.exit(as_program(main))
