"""`pinocchio diff`: what one stage adds to another, or how two files differ, made
for a projector."""

import contextlib
import functools
import os
import sys
import textwrap
from collections.abc import Sequence
from itertools import chain, starmap, zip_longest
from pathlib import Path

from rich.console import Console
from rich.syntax import Syntax
from rich.text import Text

from shared.cli import stages
from shared.cli.flags import Parser
from shared.course import changes as model
from shared.course.changes import MINIMAL, Change, Hunk, Line
from shared.course.lab.catalogue import work_folder
from shared.course.patches import patch
from shared.errors import UsageError
from shared.text import count, visible
from shared.ui.terminal import Screen, wait_for_enter

MARKS = {"+": "bold green reverse", "-": "bold red reverse", " ": ""}


def main(argv: Sequence[str]) -> int:
    parser = Parser("pinocchio diff", "Show how the source of B differs from A's.")
    add = parser.add_argument
    add("a", metavar="A", help="a stage, a lab, a folder or a file")
    add("b", metavar="B", nargs="?", help="without it, show what the stage A adds")
    add("--minimal", action="store_true", help="compare minimal.py, and nothing else")
    add("--side-by-side", action="store_true", help="two columns, for a wide screen")
    add("--step", action="store_true", help="a hunk at a time, with its docstring")
    add("--patch", action="store_true", help="a plain patch, for `git apply`")
    args = parser.parse_intermixed_args(argv)
    if args.patch and (args.step or args.side_by_side or args.minimal):
        parser.error("--patch goes with no other option")
    a, b = sides(args.a, args.b, args.minimal)
    if args.patch:
        write_patch(patch(a, b))
        return 0
    if a and b.is_file():
        changed = [model.between_files(a, b)]
    else:
        changed = [model.minimal(a, b)] if args.minimal else model.changes(a, b)
    console = Screen().console
    os.environ.setdefault("LESS", "FRX")  # It keeps colours, and skips a short text.
    is_paged = sys.stdin.isatty() and sys.stdout.isatty() and not args.step
    with console.pager(styles=True) if is_paged else contextlib.nullcontext():
        console.print(Text(visible(f"{label(a)} -> {label(b)}"), "bold"))
        show(
            [c for c in changed if c.before != c.after],
            console,
            args.side_by_side,
            args.step,
        )
    return 0


def sides(first: str, second: str | None, is_minimal: bool) -> tuple[Path | None, Path]:
    """Two files or two folders. Before the first stage there is nothing."""
    b = file_or_folder(second or first)
    if second:
        a: Path | None = file_or_folder(first)
    elif b.is_file():
        raise UsageError(f"Name a file or a stage to compare {first} with, such as v3.")
    else:
        a = [None, *stages.STAGES][stages.number_of(b) - 1]
    folders = [side for side in (a, b) if side and side.is_dir()]
    if is_minimal and not all((folder / MINIMAL).is_file() for folder in folders):
        raise UsageError(f"--minimal needs a {MINIMAL} on each side.")
    if a and (a.is_file() or b.is_file()):
        return as_file(a, is_minimal), as_file(b, is_minimal)
    return a, b


def file_or_folder(name: str) -> Path:
    with contextlib.suppress(UsageError):
        return locate(name)
    path = Path(name)
    if path.is_file():
        return path
    if path.is_dir():
        raise UsageError(f"{name} is a folder with no agent.py. Name a file in it.")
    if path.exists():
        raise UsageError(f"{name} is not an ordinary file. Save it as one first.")
    raise UsageError(f"There is no file, folder, stage or started lab '{name}'.")


def as_file(side: Path, is_minimal: bool) -> Path:
    """Beside a file, a stage means its minimal.py."""
    if side.is_file():
        return side
    if side in stages.STAGES or is_minimal:
        return side / MINIMAL
    raise UsageError(
        f"A file cannot be compared with the folder {side.name}. Name a file in it, "
        "such as its agent.py."
    )


def locate(name: str) -> Path:
    try:
        return stages.find(name)
    except UsageError:
        for folder in (Path(name), work_folder() / name):
            if (folder / "agent.py").is_file():
                return folder.resolve()
    raise UsageError(f"'{name}' is not v1 to v5, a started lab or an agent's folder.")


def label(side: Path | None) -> str:
    if side is None:
        return "nothing"
    if side.parent in stages.STAGES:
        return f"{side.parent.name}/{side.name}"
    return side.as_posix() if side.is_file() else side.name


def write_patch(data: bytes) -> None:
    """A pipe gets every byte. A terminal would obey the control codes among them."""
    if sys.stdout.isatty():
        print(visible(data.decode(errors="backslashreplace")), end="")
    else:
        sys.stdout.buffer.write(data)


def show(
    changed: list[Change], console: Console, wide: bool = False, step: bool = False
) -> None:
    for change in changed:
        console.print(tally(change))
    if not changed:
        console.print("The source is the same.")
    if wide and console.width < 140:
        console.print(
            "Two columns need a wider window, or smaller type.", style="yellow"
        )
    hunks = [hunk for change in changed for hunk in model.hunks(change)]
    if changed and not hunks:
        console.print("Only blank lines, or the order of the definitions, differ.")
    for number, hunk in enumerate(hunks, 1):
        place = f"  ({number} of {len(hunks)})" if step else ""
        rows = [Text(), Text(f"== {visible(hunk.title)}{place}", "bold cyan")]
        if step and (sentence := visible(model.docstring_of(hunk))):
            rows += map(Text, [*textwrap.wrap(sentence, min(console.width, 88)), ""])
        rows += two_columns(hunk, console) if wide else one_column(hunk, console)
        # A step must not push its own heading off the screen.
        page = max(console.height - 1, 5) if console.is_terminal else len(rows)
        for index, row in enumerate(rows):
            if step and index % page == 0 and not wait_for_enter(console):
                return
            console.print(row, soft_wrap=True)


def tally(change: Change) -> Text:
    added, removed = model.totals(change)
    state = f"{count(change.after.count(chr(10)), 'line')} in all"
    state = "new" if not change.before else state if change.after else "gone"
    return Text.assemble(
        f"  {visible(change.file):<16}",
        (f"{added:+5}", "green"),
        (f"{'-' + str(removed):>5}", "red"),
        (f"  {state}", "dim"),
    )


def one_column(hunk: Hunk, console: Console) -> list[Text]:
    rows, width = [], console.width if console.is_terminal else sys.maxsize
    for line in model.near_changes(hunk.lines):
        rows += drawn(hunk, line, console, width) if line else [Text("  ...")]
    return rows


def two_columns(hunk: Hunk, console: Console) -> list[Text]:
    width, rows = max((console.width - 3) // 2, 20), []
    for pair in chain(*starmap(zip_longest, hunk.sides())):
        old, new = (drawn(hunk, x, console, width) if x else [] for x in pair)
        for left, right in zip_longest(old, new, fillvalue=Text()):
            gap = " " * (width - left.cell_len)
            rows.append(Text.assemble(left, gap, (" | ", "dim"), right))
    return rows


def drawn(hunk: Hunk, line: Line, console: Console, width: int) -> list[Text]:
    """One line of code. If it is too long, it goes on below after a backslash."""
    change = hunk.change
    if line.new is None:
        code = Text(highlighted(change.file, change.before)[line.old or 0].plain, "red")
    else:
        code = highlighted(change.file, change.after)[line.new].copy()
    if line.mark == " ":
        code.stylize("dim")
    mark = Text(line.mark, MARKS[line.mark])
    room = max(width - 2, 18)
    if code.cell_len <= room:
        return [Text.assemble(mark, " ", code)]
    indent = min(len(code) - len(code.plain.lstrip()) + 4, room // 2)
    first = code.wrap(console, room - 2, overflow="fold", no_wrap=False)[0]
    tail = code[len(code) - len(code.plain[len(first) :].lstrip()) :]
    rows = [Text.assemble(mark, " ", first)]
    for row in tail.wrap(console, room - indent - 2, overflow="fold"):
        rows[-1].rstrip()
        rows[-1].append(" \\", "dim")
        rows.append(Text.assemble(mark, " " * (indent + 1), row))
    return rows


@functools.cache
def highlighted(file: str, source: str) -> list[Text]:
    syntax = Syntax("", Syntax.guess_lexer(file), theme="ansi_dark")
    text = syntax.highlight(visible(source))
    return list(text.split("\n", allow_blank=True))
